"""Active subscribers' coming months, from where each stands between two renewals."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clv_assets.models.subscriptions.baseline import Baseline

HORIZONS = (1, 3, 12)
COLUMNS = [
    *(f"{name}_{months}m" for months in HORIZONS for name in ("p_churn", "expected_months")),
    *("expected_remaining_months", "discounted_months"),
    *("discounted_months_if_retained", "discounted_months_extrapolated"),
]


@dataclass(frozen=True)
class Outlook:
    """Subscribers who share a baseline."""

    baseline: Baseline
    period_months: int
    tenure: np.ndarray  # months since the first of these periods began
    risk: np.ndarray

    @cached_property
    def hazard(self) -> np.ndarray:
        """The baseline's cumulative hazard after 0, 1, 2, ... periods."""
        return np.cumsum([0, *self.baseline.hazards])

    @property
    def renewals(self) -> np.ndarray:
        """Those passed. One that is due today is still to come."""
        return np.maximum(np.ceil(self.tenure / self.period_months) - 1, 0).astype(int)

    def forecast(
        self, months: int, discount: np.ndarray, ends_in: np.ndarray, revenue: np.ndarray
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """`COLUMNS` for each subscriber, and each month's subscribers and revenue. `ends_in` is infinite if unknown."""
        unseen_after = self.baseline.observed_periods * self.period_months - self.tenure
        own, totals, notice = {}, np.zeros((months, 2)), np.flatnonzero(np.isfinite(ends_in))
        alive, kept = np.ones((2, len(revenue)))
        served, value, if_retained, extrapolated = np.zeros((4, len(revenue)))
        for month, (hazard, before_renewal) in enumerate(self._months(months)):
            earlier, alive = alive, np.exp(-hazard)
            share = alive + before_renewal * (earlier - alive)  # of the month, that they are expected to be there
            alive[notice], share[notice] = ends_in[notice] >= month + 1, np.clip(ends_in[notice] - month, 0, 1)
            served += share
            totals[month] = alive.sum(), share @ revenue
            if month + 1 in HORIZONS:
                own[f"p_churn_{month + 1}m"], own[f"expected_months_{month + 1}m"] = 1 - alive, served.copy()
            if month < 12:
                first_year = hazard
            if discount[month]:
                earlier, kept = kept, np.exp(first_year - hazard)
                if_retained += discount[month] * (kept + before_renewal * (earlier - kept))
                value += discount[month] * share
                extrapolated += discount[month] * share * (month > unseen_after)
        own |= {"expected_remaining_months": served, "discounted_months": value}
        own |= {"discounted_months_if_retained": if_retained, "discounted_months_extrapolated": extrapolated}
        return own, totals

    def _months(self, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each coming month, the hazard run up by its end, and the part of it before the renewal day."""
        step, passed, at_any_time = self.period_months, self.renewals, self.baseline.share_at_any_time
        wait = (passed + 1) * step - self.tenure
        whole_months = np.minimum(np.floor(wait), step - 1).astype(int)
        elapsed = 1 - wait / step
        # Some of this period's leavers have gone already or said that they will, and whoever is here is not one.
        start = self._after(passed, min(1, at_any_time + self.baseline.share_with_notice) * elapsed)
        drift = at_any_time * elapsed * (step == 1)
        for month in range(1, count + 1):
            run_up = self._after(passed + (month - 1 - whole_months) // step + 1, drift) - start
            yield self.risk * np.maximum(run_up, 0), wait - whole_months

    def _after(self, periods: np.ndarray, part: np.ndarray) -> np.ndarray:
        before = self.hazard[periods]
        return before + part * (self.hazard[periods + 1] - before)
