from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaln, hyp2f1

from clv_assets.models.errors import NotEnoughData
from clv_assets.models.estimator import Estimator
from clv_assets.models.inputs import durations
from clv_assets.models.optimize import LOG_SHAPE_BOUNDS, maximize
from clv_assets.models.subscriptions.periods import Periods, tenures


class ShiftedBetaGeometric(Estimator):
    """sBG (Fader and Hardie, 2007): each subscriber has a fixed chance of leaving at a renewal, from Beta(alpha, beta).

    The likeliest leavers go first, so a cohort's retention rises although nobody's loyalty changes.
    """

    name = "sbg"
    parameters = ("alpha", "beta")
    settings = ("period_months",)

    def __init__(self, period_months: int = 1) -> None:
        self.period_months = period_months

    def fit(self, subscribers: pd.DataFrame) -> Self:
        periods = Periods.of(subscribers, self.period_months)
        self.customers_ = len(subscribers)
        return self._fit(periods.at_risk()[1:], periods.leavers()[1:])

    def fit_survivors(self, survivors: ArrayLike, cohort: float = 100) -> Self:
        """From how many of a cohort remain after each period. Percentages give the estimates but not their errors."""
        remaining = np.concatenate([[cohort], np.asarray(survivors, dtype=float)])
        if not ((np.diff(remaining) <= 0).all() and remaining[-1] >= 0):
            raise ValueError(f"The survivors must fall from the cohort of {cohort:g}, and not below 0.")
        return self._fit(remaining[:-1], -np.diff(remaining))

    def survival(self, periods: ArrayLike) -> np.ndarray:
        """The share of a cohort that remains after each number of periods."""
        alpha, beta = self.params_
        return np.exp(betaln(alpha, beta + durations(periods)) - betaln(alpha, beta))

    def discounted_residual_lifetime(self, renewals: int, discount_rate: float) -> float:
        """The periods still to come for one who has renewed so often, just before the next renewal.

        `discount_rate` is per period (Fader and Hardie, 2010).
        """
        if discount_rate < 0 or renewals < 0:
            raise ValueError("renewals and discount_rate must be 0 or more.")
        alpha, stayed = self.params_["alpha"], self.params_["beta"] + renewals
        return float(stayed / (alpha + stayed) * hyp2f1(1, stayed + 1, alpha + stayed + 1, 1 / (1 + discount_rate)))

    def predict(self, subscribers: pd.DataFrame) -> pd.DataFrame:
        """The chance of leaving at the next renewal."""
        alpha, beta = self.params_
        chance = alpha / (alpha + beta + tenures(subscribers) // self.period_months)
        return pd.DataFrame({"p_churn_next_renewal": chance}, index=subscribers.index)

    def _fit(self, at_risk: np.ndarray, leavers: np.ndarray) -> Self:
        if np.count_nonzero(at_risk) < 2 or not 0 < leavers.sum() < at_risk.sum():
            raise NotEnoughData("The shifted beta-geometric model needs two renewals, with some who stay and some not.")
        earlier, stayers, size = np.arange(len(at_risk)), at_risk - leavers, at_risk.max()

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            alpha, beta = np.exp(point)
            stay, both = beta + earlier, alpha + beta + earlier
            value = leavers.sum() * point[0] + stayers @ np.log(stay) - at_risk @ np.log(both)
            slopes = [leavers.sum() - alpha * (at_risk / both).sum(), beta * (stayers / stay - at_risk / both).sum()]
            return -value / size, -np.array(slopes) / size

        start = np.log([1, min(stayers.sum() / leavers.sum(), 1e4)])
        optimum = maximize(loss, [start], np.array([LOG_SHAPE_BOUNDS] * 2), size)
        estimates = np.exp(optimum.point)
        self._set_parameters(estimates, estimates * np.sqrt(np.diag(optimum.covariance)))
        self.log_likelihood_, self.converged_, self.notes_ = optimum.log_likelihood, optimum.converged, []
        return self
