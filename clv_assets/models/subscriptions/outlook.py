"""Active subscribers' coming months, from where each stands between two renewals."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Outlook:
    """One group of subscribers. `hazard` is the baseline's cumulative hazard after 0, 1, 2, ... periods."""

    hazard: np.ndarray
    period_months: int
    tenure: np.ndarray  # months since the first of these periods began
    risk: np.ndarray
    share_at_any_time: float  # of leavers: those who go between renewals
    share_with_notice: float  # of leavers: those known beforehand to be going

    @property
    def renewals(self) -> np.ndarray:
        """Those passed. One that is due today is still to come."""
        return np.maximum(np.ceil(self.tenure / self.period_months) - 1, 0).astype(int)

    def months(self, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each coming month, the hazard run up by its end, and the part of it before the renewal day."""
        step, passed = self.period_months, self.renewals
        wait = (passed + 1) * step - self.tenure
        whole_months = np.minimum(np.floor(wait), step - 1).astype(int)
        elapsed = 1 - wait / step
        # Some of this period's leavers have gone already or said that they will, and whoever is here is not one.
        start = self._after(passed, min(1, self.share_at_any_time + self.share_with_notice) * elapsed)
        drift = self.share_at_any_time * elapsed * (step == 1)
        for month in range(1, count + 1):
            run_up = self._after(passed + (month - 1 - whole_months) // step + 1, drift) - start
            yield self.risk * np.maximum(run_up, 0), wait - whole_months

    def _after(self, periods: np.ndarray, part: np.ndarray) -> np.ndarray:
        before = self.hazard[periods]
        return before + part * (self.hazard[periods + 1] - before)
