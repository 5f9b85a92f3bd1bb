"""The summary that BG/BB reads: purchases counted by calendar year or month."""

from datetime import date
from pathlib import Path

import pandas as pd

from clv_assets.core.sql import Query, RowQuery, Table

SQL = Path(__file__).parent / "sql"
PERIOD_MONTHS = {"year": 12, "month": 1}
NEGLIGIBLE_SHARE = 0.05


def next_opportunity(purchases: Table | Query, as_of: date, period: str) -> date:
    """The start of the first period whose outcome is not known at `as_of`.

    That is the period in progress, unless its chance has passed: after a June appeal, the year is as good as over.
    """
    months = PERIOD_MONTHS[period]
    passed = (as_of.month - 1) % months
    start = date(as_of.year, as_of.month - passed, 1)
    share = RowQuery(
        SQL / "share_still_to_come.sql",
        purchases=purchases,
        months=months,
        position=passed * 100 + as_of.day,
        period_start=start,
    ).row()["share"]
    is_over = share is not None and share < NEGLIGIBLE_SHARE
    return (start + pd.DateOffset(months=months)).date() if is_over else start


def period_rfm(purchases: Table | Query, as_of: date, period: str) -> pd.DataFrame:
    """`frequency`, `recency_periods` and `age_periods` by customer_id, over the periods before `next_opportunity`."""
    months, end = PERIOD_MONTHS[period], next_opportunity(purchases, as_of, period)
    last_period = (end.year * 12 + end.month - 1) // months - 1
    query = RowQuery(
        SQL / "period_rfm.sql", purchases=purchases, months=months, before=min(as_of, end), last_period=last_period
    )
    return query.df().set_index("customer_id").sort_index()
