"""Customers as they stood on past occasions, with whether they then stayed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from typing import Self

import pandas as pd

from clv_assets.forecasts.dates import add_months

HELD_OUT_DATES, TRAINING_DATES = 4, 4
FEWEST_OF_EACH, MOST_ROWS = 10, 50_000
LEAST_HISTORY_DAYS = 28


@dataclass(frozen=True)
class Split:
    observation_end: date | None  # None where customers are held out, for want of dates
    train: pd.DataFrame
    test: pd.DataFrame

    def with_columns(self, columns: pd.DataFrame) -> Self:
        """Joined by `customer_id`, on no more rows than there is need for: the latest come first."""
        train, test = (rows[:MOST_ROWS].merge(columns, "left", "customer_id") for rows in (self.train, self.test))
        return replace(self, train=train, test=test)


@dataclass(frozen=True)
class Study:
    """`rows` has `stayed`, the signals known beforehand, and either `observation_end` or `held_out`.

    Dates lie `window_months` apart, so each one's outcomes are known by the next.
    """

    rows: pd.DataFrame
    window_months: int

    @classmethod
    def of_dates(cls, snapshots: dict[date, pd.DataFrame], window_months: int) -> Self:
        dated = [rows.assign(observation_end=pd.Timestamp(day)) for day, rows in snapshots.items() if len(rows)]
        nobody = pd.DataFrame({"customer_id": pd.Series(dtype="string"), "stayed": False, "held_out": False})
        return cls(pd.concat(dated, ignore_index=True) if dated else nobody, window_months)

    def latest(self) -> pd.DataFrame:
        """The last dated snapshot, if there is one."""
        ends = self.rows.get("observation_end")
        return self.rows[:0] if ends is None else self.rows[ends == ends.max()]

    def splits(self) -> Iterator[Split]:
        """Latest first. Each learns only from outcomes that were known on its date."""
        if "held_out" in self.rows:
            candidates = [Split(None, self.rows[~self.rows["held_out"]], self.rows[self.rows["held_out"]])]
        else:
            ends = self.rows["observation_end"]
            latest = sorted(ends.unique(), reverse=True)[:HELD_OUT_DATES]
            candidates = [Split(end, _latest(self.rows[ends < end]), self.rows[ends == end]) for end in latest]
        return (split for split in candidates if can_learn(split.train) and can_learn(split.test))

    def recent(self) -> pd.DataFrame:
        """What today's scores learn from."""
        return self.rows if "held_out" in self.rows else _latest(self.rows)


def past_dates(first_day: date, as_of: date, window_months: int) -> list[tuple[date, date]]:
    """The start and end of each window, back to back and latest first, with some history before each."""
    edges = [add_months(as_of, -window_months * back) for back in range(HELD_OUT_DATES + TRAINING_DATES + 1)]
    return [(start, end) for end, start in pairwise(edges) if (start - first_day).days >= LEAST_HISTORY_DAYS]


def choose_window(first_day: date, as_of: date, typical_gap_days: float = 0) -> int:
    """Three months, or longer where customers take longer than that; less if the history cannot hold two windows."""
    wanted = 12 if typical_gap_days > 183 else 6 if typical_gap_days > 92 else 3
    return next((it for it in (12, 6, 3) if it <= wanted and len(past_dates(first_day, as_of, it)) >= 2), 1)


def can_learn(rows: pd.DataFrame) -> bool:
    return FEWEST_OF_EACH <= rows["stayed"].sum() <= len(rows) - FEWEST_OF_EACH


def _latest(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["observation_end"].isin(sorted(rows["observation_end"].unique())[-TRAINING_DATES:])]
