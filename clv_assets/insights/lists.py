"""Ready lists of customers, from the published tables."""

import math
import re

import duckdb

from clv_assets.core.errors import InputError, closest
from clv_assets.insights.rfm_segments import SEGMENTS

_BUYERS = """
    SELECT customer_id, rfm_segment, cluster, engagement_score, last_purchase, frequency + 1 AS purchases, net_revenue,
        p_alive, p_purchase_3m, expected_purchases_12m, expected_revenue_12m, clv, value_at_risk, lapsed
    FROM customer_scores JOIN rfm USING (customer_id) JOIN customer_segments USING (customer_id)"""
_SUBSCRIBERS = """
    SELECT customer_id, rfm_segment, cluster, engagement_score, tenure_months, monthly_revenue, p_churn_12m,
        expected_remaining_months, expected_revenue_12m, clv, value_at_risk, risk_reasons, churned AS lapsed
    FROM subscription_scores LEFT JOIN customer_segments USING (customer_id)"""
# Who is on each list, and its order for buyers and for subscribers. A later term decides where there are no amounts.
_VALUE = "clv DESC, expected_purchases_12m DESC", "clv DESC, expected_remaining_months DESC"
_RISK = "value_at_risk DESC, expected_purchases_12m * (1 / p_alive - 1) DESC", "value_at_risk DESC, p_churn_12m DESC"
_PAST = "net_revenue DESC, purchases DESC", "monthly_revenue * tenure_months DESC, tenure_months DESC"
READY = {"top-value": ("NOT lapsed", _VALUE), "at-risk": ("NOT lapsed", _RISK), "win-back": ("lapsed", _PAST)}
RANKINGS = ("top-value", "at-risk")  # Everyone active is somewhere in these, so by default they stop at a tenth.
GROUP_PREFIX = "segment:"


def customer_list(
    connection: duckdb.DuckDBPyConnection,
    name: str,
    limit: int | None = None,
    control: float = 0,
    seed: int = 0,
    subscribers: bool = False,
) -> duckdb.DuckDBPyRelation:
    """Most important first. `control` holds each customer back with that chance, decided by their id and `seed`."""
    tables = {table for (table,) in connection.sql("SHOW TABLES").fetchall()}
    buying = "customer_scores" in tables and not subscribers
    if not buying and "subscription_scores" not in tables:
        raise InputError(f"These results have no {'subscribers' if subscribers else 'customers'} to list.")
    values: dict[str, object] = {}
    if ready := READY.get(_key(name)):
        condition, orders = ready
    else:
        condition, orders, values["name"] = "$name IN (rfm_segment, cluster)", _VALUE, _group(connection, name)
    members = f"FROM ({_BUYERS if buying else _SUBSCRIBERS}) WHERE {condition}"
    if limit is None and _key(name) in RANKINGS:
        limit = math.ceil(connection.sql(f"SELECT count(*) {members}").fetchall()[0][0] / 10)
    arm = ""
    if control:
        # A draw for each id, not a share of the list: nobody changes group when tomorrow's list is different.
        draw = "('0x' || md5($seed || ':' || customer_id)[:8])::BIGINT / 2 ** 32"
        arm = f", CASE WHEN {draw} < $control THEN 'control' ELSE 'treatment' END AS test_group"
        values |= {"seed": str(seed), "control": control}
    order = f"ORDER BY {orders[not buying]}, customer_id LIMIT $most"
    return connection.sql(f"SELECT * EXCLUDE (lapsed){arm} {members} {order}", params=values | {"most": limit})


def _group(connection: duckdb.DuckDBPyConnection, name: str) -> str:
    clusters = [cluster for (cluster,) in connection.sql("SELECT cluster FROM clusters ORDER BY 1").fetchall()]
    groups = {_key(group): group for group in [*SEGMENTS, *clusters]}
    if group := groups.get(_key(name.removeprefix(GROUP_PREFIX))):
        return group
    known = [*READY, *(GROUP_PREFIX + key if key in READY else key for key in groups)]
    raise InputError(f'There is no list "{name}". The nearest is {closest(name, known)[0]}.\nAll: {", ".join(known)}.')


def _key(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.lower()))
