"""Rolling windows of whole months."""

from datetime import date

import pandas as pd


def rolling_periods(first_day: date, as_of: date, window_months: int, step_months: int) -> pd.DataFrame:
    """Windows of calendar months, from the first day's month to the last that has ended by `as_of`."""
    starts = pd.date_range(first_day.replace(day=1), as_of, freq=pd.DateOffset(months=step_months))
    ends = starts + pd.DateOffset(months=window_months)
    finished = ends <= pd.Timestamp(as_of)
    return _numbered(starts[finished], ends[finished])


def months_up_to(first_day: date, as_of: date) -> pd.DataFrame:
    """Months counted back from `as_of`, so that a run in mid-month sees yesterday's purchases."""
    edges = [pd.Timestamp(as_of)]
    while edges[-1].date() > first_day:
        edges.append(edges[0] - pd.DateOffset(months=len(edges)))
    bounds = pd.DatetimeIndex(edges[::-1])
    return _numbered(bounds[:-1], bounds[1:])


def calendar(periods: pd.DataFrame) -> pd.DataFrame:
    """A row for each day of each period, which lets SQL join on equality and do no date arithmetic."""
    days = [pd.date_range(row.period_start, row.period_end, inclusive="left") for row in periods.itertuples()]
    rows = periods.assign(day=days).explode("day").astype({"day": "datetime64[us]"})
    return rows.assign(days_before_end=(rows["period_end"] - rows["day"]).dt.days)[["day", "period", "days_before_end"]]


def _numbered(starts: pd.DatetimeIndex, ends: pd.DatetimeIndex) -> pd.DataFrame:
    starts, ends = starts.as_unit("us"), ends.as_unit("us")  # Spark reads no nanoseconds.
    end_day = (ends - starts.min()).days if len(starts) else []
    return pd.DataFrame({"period": range(len(starts)), "period_start": starts, "period_end": ends, "end_day": end_day})
