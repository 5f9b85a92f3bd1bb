"""What each monthly cohort of subscribers has earned in each calendar month."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.core.sql import Query, Table
from clv_assets.subscriptions.contracts import SQL


def revenue_changes(contracts: Table, spells: pd.DataFrame, as_of: date) -> pd.DataFrame:
    stays = spells[["start_date"]].reset_index()
    return Query(SQL / "revenue_changes.sql", contracts=contracts, stays=stays, as_of=as_of).df()


@dataclass(frozen=True)
class Earnings:
    """Of the calendar months that have ended."""

    starts: pd.DatetimeIndex  # of each month, and of the one after the last
    first_seen: np.ndarray  # stays that began
    revenue: np.ndarray  # [cohort, month], earned day by day
    first_whole_month: int  # Earlier ones lack the revenue of leavers, or of older payers, whom the data does not show.

    @classmethod
    def of(cls, changes: pd.DataFrame, as_of: date, data_begins: date | None = None) -> Self:
        starts = pd.date_range(changes["day"].min().replace(day=1), as_of, freq="MS")
        changes = changes[(changes["day"] < starts[-1]) & (changes["cohort"] < starts[-1])]
        cohort, month = (starts.searchsorted(changes[name], side="right") - 1 for name in ("cohort", "day"))
        passed = (changes["day"].dt.day - 1) / changes["day"].dt.days_in_month
        level, missed = np.zeros((2, len(starts) - 1, len(starts) - 1))
        np.add.at(level, (cohort, month), changes["change"])
        np.add.at(missed, (cohort, month), changes["change"] * passed)
        whole = int(starts.searchsorted(pd.Timestamp(data_begins))) if data_begins else 0
        whole = max(whole, month[changes["older"] > 0].max(initial=-1) + 1)
        return cls(
            starts, np.bincount(cohort, changes["joined"], len(starts) - 1), level.cumsum(axis=1) - missed, whole
        )

    def of_existing(self, day: date) -> np.ndarray:
        """In each month from that month start, of the stays that were known by then."""
        now = self.starts.get_loc(pd.Timestamp(day))
        return self.revenue[:now, now:].sum(axis=0)

    def history(self) -> pd.DataFrame:
        """The table `subscription_history`."""
        columns = {"month": self.starts[:-1], "joined": self.first_seen, "revenue": self.revenue.sum(axis=0)}
        return pd.DataFrame(columns).iloc[self.first_whole_month :]
