"""The log as cohorts by months: small at any number of customers, and cheap to cut at an earlier date."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.forecasts.dates import add_months
from clv_assets.forecasts.season import business_sales
from clv_assets.purchases.history import History

SQL = Path(__file__).parent / "sql"
SAMPLED_PER_COHORT = 2_000


@dataclass(frozen=True)
class Panel:
    """Months count from the one in which the log begins. The square arrays are [cohort, month]."""

    starts: pd.DatetimeIndex  # of each month, and of the one after the last
    opening: float  # the share of month 0 that the log covers
    first_seen: np.ndarray
    first_sales: np.ndarray
    first_days: np.ndarray  # from the first purchase to the end of its month, summed over the cohort
    quiet_days: np.ndarray  # from each month's last newcomer to its last purchase by anyone
    repeats: np.ndarray
    repeat_sales: np.ndarray
    refunds: np.ndarray
    returned: np.ndarray  # customers who bought, in a month after their first
    returns: np.ndarray  # the same customers as [month, months since their previous purchase]
    sales: pd.DataFrame  # everyone's, by day; it reaches past a cut, and `learn_season` stops at its own date
    sample: Callable[[], Table]  # some customers' purchases, drawn when first needed

    def __len__(self) -> int:
        return len(self.first_seen)

    @property
    def first_whole_month(self) -> int:
        """Whole, or nearly so."""
        return int(self.opening < 0.9 and len(self) > 1)

    @property
    def revenue(self) -> np.ndarray:
        return np.diag(self.first_sales) + self.repeat_sales + self.refunds

    def before(self, month: int) -> Self:
        """What was known when that month began."""
        arrays = {name: it for name, it in vars(self).items() if isinstance(it, np.ndarray)}
        cut: dict[str, Any] = {name: it[(slice(month),) * it.ndim] for name, it in arrays.items()}
        return replace(self, starts=self.starts[: month + 1], **cut)

    def rfm(self, first_cohort: int) -> pd.DataFrame:
        before = self.starts[-1].date()
        return Query(SQL / "sample_rfm.sql", sample=self.sample(), first_cohort=first_cohort, before=before).df()


def month_starts(first_day: date, end: date) -> pd.DatetimeIndex:
    """Whole months counted back from `end`, until one holds `first_day`; and `end` itself."""
    most = 12 * (end.year - first_day.year) + end.month - first_day.month + 1
    starts = pd.DatetimeIndex([add_months(end, months) for months in range(-most, 1)])
    return starts[starts.searchsorted(pd.Timestamp(first_day), side="right") - 1 :]


def months_ahead(as_of: date, months: int) -> pd.DatetimeIndex:
    return pd.DatetimeIndex([add_months(as_of, ahead) for ahead in range(months)])


def read_panel(history: History, end: date) -> Panel:
    """The panel whose last month stops just before `end`."""
    starts = month_starts(history.first_day, end)
    days = pd.date_range(history.first_day, end, inclusive="left")
    month = starts.searchsorted(days, side="right") - 1
    calendar = pd.DataFrame({"day": days.date, "month": month, "days_left": (starts[month + 1] - days).days - 1})
    tables = {"purchases": history.purchases, "calendar": calendar}
    activity = RowQuery(SQL / "cohort_activity.sql", **tables).df()
    refunded = RowQuery(SQL / "cohort_refunds.sql", refunds=history.refunds, **tables).df()
    activity = activity.sort_values(["cohort", "month", "gap"])  # so that sums do not depend on the order of rows
    first, repeat = activity[activity["gap"].isna()], activity[activity["gap"].notna()]
    back = repeat[repeat["gap"] > 0]

    def total(rows: pd.DataFrame, value: str, *axes: str) -> np.ndarray:
        array = np.zeros((len(starts) - 1,) * len(axes))
        np.add.at(array, tuple(rows[axis].to_numpy(int) for axis in axes), rows[value].to_numpy(float))
        return array

    last_newcomer, last_purchase = (rows.groupby("month")["fewest_days_left"].min() for rows in (first, activity))
    return Panel(
        starts=starts,
        opening=np.count_nonzero(month == 0) / (starts[1] - starts[0]).days,
        first_seen=total(first, "purchases", "cohort"),
        first_sales=total(first, "sales", "cohort"),
        first_days=total(first, "days_left", "cohort"),
        quiet_days=(last_newcomer - last_purchase).reindex(range(len(starts) - 1)).fillna(0).to_numpy(float),
        repeats=total(repeat, "purchases", "cohort", "month"),
        repeat_sales=total(repeat, "sales", "cohort", "month"),
        refunds=total(refunded, "refunds", "cohort", "month"),
        returned=total(back, "purchases", "cohort", "month"),
        returns=total(back, "purchases", "month", "gap"),
        sales=business_sales(history),
        sample=cache(RowQuery(SQL / "cohort_sample.sql", size=SAMPLED_PER_COHORT, **tables).table),
    )


def calendar_panel(history: History) -> Panel | None:
    """The panel of the calendar months that have ended, if any has."""
    end = history.as_of.replace(day=1)
    return read_panel(history, end) if history.first_day < end else None
