"""Ready lists of customers, from the published tables."""

import math
import re
from dataclasses import dataclass, replace

import duckdb

from clv_assets.core.errors import InputError, closest
from clv_assets.insights.rfm_segments import SEGMENTS

_BUYERS = """
    SELECT customer_id, rfm_segment, cluster, engagement_score, last_purchase, frequency + 1 AS purchases, net_revenue,
        p_alive, p_purchase_3m, expected_purchases_12m, expected_revenue_12m, clv, value_at_risk, lapsed
    FROM customer_scores JOIN rfm USING (customer_id) JOIN customer_segments USING (customer_id)"""
_SUBSCRIBERS = """
    SELECT customer_id, subscriber_segment AS rfm_segment, cluster, engagement_score, tenure_months, monthly_revenue,
        p_churn_12m, expected_remaining_months, expected_revenue_12m, clv, value_at_risk, risk_reasons,
        churned AS lapsed
    FROM subscription_scores JOIN customer_segments USING (customer_id)"""
_BRAND = "SELECT customer_id, status, last_brand_purchase, p_churn, brand_clv, value_if_retained, value_at_risk"
# Who is on each list, and its order for buyers and for subscribers. A later term decides where there are no amounts.
_VALUE = "clv DESC, expected_purchases_12m DESC", "clv DESC, expected_remaining_months DESC"
_RISK = "value_at_risk DESC, expected_purchases_12m * (1 / p_alive - 1) DESC", "value_at_risk DESC, p_churn_12m DESC"
_PAST = "net_revenue DESC, purchases DESC", "monthly_revenue * tenure_months DESC, tenure_months DESC"
READY = {"top-value": ("NOT lapsed", _VALUE), "at-risk": ("NOT lapsed", _RISK), "win-back": ("lapsed", _PAST)}
# Everyone active is somewhere in these, so by default they stop at a tenth.
RANKINGS = ("top-value", "at-risk", "brand-at-risk")
GROUP_PREFIX = "segment:"


@dataclass(frozen=True)
class Members:
    rows: str  # Its first column is the id.
    order: str
    table: str = ""
    needs: str = ""  # The settings without which `table` is not published.
    group: str | None = None


OF_A_SECTION = {
    "brand-at-risk": Members(
        f"{_BRAND} FROM brand_scores WHERE status = 'active'",
        "value_at_risk DESC, p_churn DESC",
        "brand_scores",
        "[brand]",
    ),
    "brand-win-back": Members(
        f"{_BRAND} FROM brand_scores WHERE status IN ('lapsed', 'away')",
        "value_if_retained DESC, last_brand_purchase DESC",
        "brand_scores",
        "[brand]",
    ),
    "retention-offer": Members(
        "SELECT * EXCLUDE (worth_contacting, break_even_margin) FROM retention_targets WHERE worth_contacting",
        "expected_gain DESC",
        "retention_targets WHERE expected_gain IS NOT NULL",
        "[retention_offer], and a margin under [value]",
    ),
    "prospects": Members(
        "SELECT * EXCLUDE (uncorrected_value) FROM prospect_scores WHERE converted IS NOT TRUE",
        "rank",
        "prospect_scores",
        "[prospects] with conversion_features",
    ),
}


def customer_list(
    connection: duckdb.DuckDBPyConnection,
    name: str,
    limit: int | None = None,
    control: float = 0,
    seed: int = 0,
    subscribers: bool = False,
) -> duckdb.DuckDBPyRelation:
    """Most important first. `control` holds each customer back with that chance, decided by their id and `seed`."""
    members = OF_A_SECTION.get(_key(name)) or _of_customers(connection, name, subscribers)
    if members.table and not _has_rows(connection, members.table):
        raise InputError(f"The list {_key(name)} needs {members.needs} in the project file.")
    values: dict[str, object] = {"name": members.group} if members.group else {}
    rows = connection.sql(members.rows, params=values)
    if limit is None and _key(name) in RANKINGS:
        limit = math.ceil(len(rows) / 10)
    columns = [_shown(column, str(kind)) for column, kind in zip(rows.columns, rows.types, strict=True)]
    if control:
        # A draw for each id, not a share of the list: nobody changes group when tomorrow's list is different.
        draw = "('0x' || md5($seed || ':' || #1)[:8])::BIGINT / 2 ** 32"
        columns.append(f"CASE WHEN {draw} < $control THEN 'control' ELSE 'treatment' END AS test_group")
        values |= {"seed": str(seed), "control": control}
    first = f"FROM ({members.rows}) ORDER BY {members.order}, #1 LIMIT $most"
    return connection.sql(f"SELECT {', '.join(columns)} FROM ({first})", params=values | {"most": limit})


def _of_customers(connection: duckdb.DuckDBPyConnection, name: str, subscribers: bool) -> Members:
    buying = _has_rows(connection, "customer_scores") and not subscribers
    if not buying and not _has_rows(connection, "subscription_scores"):
        others = " Try the list prospects." * _has_rows(connection, "prospect_scores")
        raise InputError(f"These results have no {'subscribers' if subscribers else 'customers'} to list.{others}")
    condition, orders = READY.get(_key(name), ("$name IN (rfm_segment, cluster)", _VALUE))
    rows = f"SELECT * EXCLUDE (lapsed) FROM ({_BUYERS if buying else _SUBSCRIBERS}) WHERE {condition}"
    members = Members(rows, orders[not buying])
    return members if _key(name) in READY else replace(members, group=_group(connection, name))


def _has_rows(connection: duckdb.DuckDBPyConnection, rows: str) -> bool:
    tables = {table for (table,) in connection.sql("SHOW TABLES").fetchall()}
    return rows.split()[0] in tables and bool(connection.sql(f"FROM {rows} LIMIT 1").fetchall())


def _shown(column: str, kind: str) -> str:
    """Without the digits that no forecast has."""
    digits = 4 if column.startswith(("p_", "assumed_")) else 2
    return f"round({column}, {digits}) AS {column}" if kind.startswith(("DOUBLE", "DECIMAL")) else column


def _group(connection: duckdb.DuckDBPyConnection, name: str) -> str:
    clusters = [cluster for (cluster,) in connection.sql("SELECT cluster FROM clusters ORDER BY 1").fetchall()]
    groups = {_key(group): group for group in [*SEGMENTS, *clusters]}
    if group := groups.get(_key(name.removeprefix(GROUP_PREFIX))):
        return group
    known = [*READY, *OF_A_SECTION, *(GROUP_PREFIX + key if key in READY else key for key in groups)]
    raise InputError(f'There is no list "{name}". The nearest is {closest(name, known)[0]}.\nAll: {", ".join(known)}.')


def _key(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.lower()))
