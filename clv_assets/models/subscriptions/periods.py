"""Tenures as whole periods, each ending in a renewal or a lapse."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.models.inputs import numbers, refuse

LONGEST_TENURE_MONTHS = 1200
SLACK = 0.1  # of a period: billing systems close a subscription some days after the renewal that failed


@dataclass(frozen=True)
class Periods:
    """Each subscriber was seen at risk in the periods after `entered`, up to and including `last`."""

    entered: np.ndarray
    last: np.ndarray
    left: np.ndarray  # in period `last`

    @classmethod
    def of(cls, table: pd.DataFrame, period_months: int = 1) -> Self:
        tenure, churned = tenures(table) / period_months, churn_flags(table)
        # A longer plan is paid for up to its renewal, wherever in the term it is closed.
        at_any_time = period_months == 1 and share_between_renewals(tenure[churned]) > 0.5
        lapse = np.maximum(np.ceil(tenure - (0 if at_any_time else SLACK)), 1)
        if "observed_months" in table:
            # A period that is still running shows those who left but not yet those who stay, so it counts for neither.
            finished = np.maximum(np.ceil(numbers(table, "observed_months") / period_months) - 1, 0)
        else:
            finished = np.where(churned, lapse, np.floor(tenure + 0.5 * at_any_time))
        entry = numbers(table, "entry_months") / period_months if "entry_months" in table else np.zeros(len(table))
        entered = np.maximum(np.ceil(entry) if at_any_time else np.floor(entry), 0)
        last = np.where(churned, np.minimum(lapse, finished), finished)
        left = churned & (lapse <= finished) & (lapse > entered)
        return cls(np.minimum(entered, last).astype(int), last.astype(int), left)

    def take(self, rows: np.ndarray) -> "Periods":
        return Periods(self.entered[rows], self.last[rows], self.left[rows])

    def at_risk(self, weights: np.ndarray | None = None, size: int = 0) -> np.ndarray:
        """The number, or total weight, at risk in each period. Position 0 is before the first period."""
        size = max(size, self.last.max(initial=0) + 1)
        change = np.bincount(self.last, weights, size) - np.bincount(self.entered, weights, size)
        return np.cumsum(change[::-1])[::-1]

    def leavers(self, weights: np.ndarray | None = None, size: int = 0) -> np.ndarray:
        size = max(size, self.last.max(initial=0) + 1)
        return np.bincount(self.last[self.left], None if weights is None else weights[self.left], size)


def tenures(table: pd.DataFrame) -> np.ndarray:
    months = numbers(table, "tenure_months")
    rule = f"it must be between 0 and {LONGEST_TENURE_MONTHS:,}"
    refuse(table, (months < 0) | (months > LONGEST_TENURE_MONTHS), rule, "tenure_months")
    return months


def churn_flags(table: pd.DataFrame) -> np.ndarray:
    flags = numbers(table, "churned")
    refuse(table, (flags != 0) & (flags != 1), "it must be true or false", "churned")
    return flags == 1


def share_between_renewals(periods: np.ndarray) -> float:
    """The share of leavers who went at any time rather than at a renewal, from their tenures in periods."""
    between = np.abs(periods - np.round(periods)) > SLACK
    return min(1.0, between.sum() / max(len(periods), 1) / (1 - 2 * SLACK))
