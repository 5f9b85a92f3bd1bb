"""What cohorts have been worth: by month of joining, by channel and by what the first order shows."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from clv_assets.core.project import Project
from clv_assets.core.settings.value import Value
from clv_assets.core.sql import Query, Table, quoted
from clv_assets.valuation.customers import OWN_DIMENSIONS, UNKNOWN, first_order_levels
from clv_assets.valuation.panel import SQL, Panel
from clv_assets.valuation.upstream import BUYERS, SUBSCRIBERS, Upstream, stacked, typed

MOST_LEVELS, MOST_ATTRIBUTES = 200, 4


def windows(customer_values: Table, days: Sequence[int] = (30, 90, 180, 365)) -> Query:
    return Query(SQL / "window_values.sql", customer_values=customer_values, lengths=list(days))


def value_by_group(customer_values: Table, upstream: Upstream, project: Project) -> Query:
    levels = [typed(None, business="VARCHAR", customer_id="VARCHAR", dimension="VARCHAR", level="VARCHAR")]
    if project.transactions:
        lines, rfm = upstream.assets["transactions"].table("lines"), upstream.assets["rfm"].table("rfm")
        columns = project.transactions.first_order_by or ["product"] * ("product" in lines.columns)
        levels += [first_order_levels(lines, rfm, column) for column in dict.fromkeys(columns)]
    levels += _subscriber_levels(upstream)
    tables = {"windows": windows(customer_values), "first_orders": stacked(levels)}
    return Query(SQL / "cohort_value.sql", unknown=UNKNOWN, most_levels=MOST_LEVELS, **tables)


def _subscriber_levels(upstream: Upstream) -> list[Query]:
    """A plan or a coupon is a subscriber's first order. Which columns those are, the ones that split retention say."""
    subscribers, tests = upstream.table("subscribers"), upstream.table("subscription_curves", "subscription_log_rank")
    if subscribers is None or tests is None:
        return []
    names = tests.df().sort_values(["p_value", "chi_square", "attribute"], ascending=[True, False, True])["attribute"]
    names = [name for name in names if name in subscribers.columns and name.casefold() not in OWN_DIMENSIONS]
    statement = """
        SELECT $business AS business, customer_id, $name AS dimension, coalesce({}::VARCHAR, '(none)') AS level
        FROM subscribers"""
    return [
        Query(statement.format(quoted(name)), subscribers=subscribers, business=SUBSCRIBERS, name=name)
        for name in names[:MOST_ATTRIBUTES]
    ]


def textbook(customer_values: Table, terms: Value) -> Query:
    margin = terms.share_of_revenue
    return Query(SQL / "historical_clv.sql", customer_values=customer_values, margin=margin, unknown=UNKNOWN)


def subscriber_triangle(customer_values: Table, as_of: date | None) -> Query:
    return Query(SQL / "subscriber_triangle.sql", customer_values=customer_values, as_of=as_of)


def buyer_triangle(panel: Panel, has_amounts: bool) -> pd.DataFrame:
    cohort, month = np.nonzero(np.triu(np.ones((len(panel), len(panel)))) * panel.first_seen[:, None])
    size = panel.first_seen[cohort]
    return pd.DataFrame(
        {
            "business": BUYERS,
            "cohort": panel.starts[cohort],
            "months_since_first": month - cohort,
            "customers": size,
            "retention": (panel.returned + np.diag(panel.first_seen))[cohort, month] / size,
            "cumulative_revenue": panel.revenue.cumsum(axis=1)[cohort, month] / size,
        }
    ).drop(columns=[] if has_amounts else "cumulative_revenue")
