"""The dates that forecasts are made on, and how far they look."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

HORIZONS = (1, 3, 12)
DAYS_BEFORE_FIRST_BACKTEST = 90
DAYS_BEFORE_FIRST_SNAPSHOT = 28


def add_months(day: date, months: int) -> date:
    """The same day of a later month, or that month's last day."""
    return (day + pd.DateOffset(months=months)).date()


def days_ahead(day: date, months: int) -> np.ndarray:
    """The days from `day` to the end of each of the coming months."""
    return np.array([(add_months(day, month) - day).days for month in range(1, months + 1)])


def month_starts(first: date, last: date) -> list[date]:
    """The first days of months from `first` to `last`, both included."""
    return list(pd.date_range(first, last, freq="MS").date)


def look_back(first_day: date, day: date, months: int) -> list[date]:
    """The latest month starts before `day` that had some history behind them."""
    return month_starts(first_day + timedelta(DAYS_BEFORE_FIRST_SNAPSHOT), day - timedelta(1))[-months:]


def backtest_dates(first_day: date, as_of: date, latest: int = 24) -> list[date]:
    """The latest month starts with enough history before them and a whole month after."""
    starts = month_starts(first_day + timedelta(DAYS_BEFORE_FIRST_BACKTEST), as_of)
    return [day for day in starts if ended_horizons(day, as_of)][-latest:]


def ended_horizons(day: date, as_of: date) -> list[int]:
    return [months for months in HORIZONS if add_months(day, months) <= as_of]
