import warnings
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clv_assets.models.errors import NotEnoughData
from clv_assets.models.estimator import Estimator
from clv_assets.models.inputs import durations
from clv_assets.models.subscriptions.periods import Periods, tenures

FEWEST_LEAVERS, FEWEST_PERIODS = 20, 4  # to learn how the hazard changes with tenure
LEAST_GAIN = 3  # in log-likelihood. A shape that is mere noise would be carried years ahead.


class ParametricTail(Estimator):
    """A Weibull or log-logistic lifetime, whichever lifelines finds more likely, to go on where the data ends.

    Unless one of them fits clearly better, it is the exponential: one constant hazard.
    """

    name = "parametric_tail"
    parameters = ("scale", "shape")
    settings = ("family",)

    def __init__(self, family: str = "weibull") -> None:
        self.family = family  # chosen by `fit`

    def fit(self, subscribers: pd.DataFrame) -> Self:
        periods = Periods.of(subscribers)
        self.customers_ = len(subscribers)
        return self.fit_counts(periods.at_risk()[1:], periods.leavers()[1:])

    def fit_counts(self, at_risk: np.ndarray, leavers: np.ndarray) -> Self:
        """From the numbers at risk and leaving in periods 1, 2, and so on. The period is then the unit of time."""
        if not at_risk.sum() > 0:
            raise NotEnoughData("No subscriber has reached a renewal yet. Retention can be measured once some have.")
        # Half a leaver keeps the hazard above 0 where nobody has left yet.
        chance = (leavers.sum() + 0.5) / (at_risk.sum() + 1)
        self.family, self.notes_, self.converged_ = "exponential", [], True
        self.log_likelihood_ = float(leavers.sum() * np.log(chance) + (at_risk - leavers).sum() * np.log1p(-chance))
        self._set_parameters(np.array([-1 / np.log1p(-chance), 1]), np.full(2, np.nan))
        if has_a_shape(at_risk, leavers):
            self._try_shapes(at_risk, leavers, self.log_likelihood_ + LEAST_GAIN)
        return self

    def cumulative_hazard(self, months: ArrayLike) -> np.ndarray:
        scale, shape = self.params_
        power = np.minimum(shape * np.log(np.maximum(durations(months), 1e-300) / scale), 300)
        return np.logaddexp(0, power) if self.family == "log_logistic" else np.exp(power)

    def survival(self, months: ArrayLike) -> np.ndarray:
        return np.exp(-self.cumulative_hazard(months))

    def predict(self, subscribers: pd.DataFrame) -> pd.DataFrame:
        months = tenures(subscribers)
        chance = -np.expm1(self.cumulative_hazard(months) - self.cumulative_hazard(months + 12))
        return pd.DataFrame({"p_churn_12m": chance}, index=subscribers.index)

    def _try_shapes(self, at_risk: np.ndarray, leavers: np.ndarray, to_beat: float) -> None:
        from lifelines import LogLogisticFitter, WeibullFitter
        from lifelines.exceptions import ConvergenceError

        # Two weighted rows a period say all that the subscribers do: those who left in it, and those who outlived it.
        end, weights = np.arange(1.0, len(at_risk) + 1), np.concatenate([leavers, at_risk - leavers])
        rows = np.array([np.r_[end - 1 + 1e-12, end], np.r_[end, end + np.inf], np.r_[end - 1, end - 1], weights])
        lower, upper, entry, weights = rows[:, weights > 0]
        start = self.params_.to_numpy()
        for family, fitter in (("weibull", WeibullFitter()), ("log_logistic", LogLogisticFitter())):
            try:
                # Its warnings are about the far end of the intervals, which is infinite.
                with warnings.catch_warnings(action="ignore"):
                    fitter.fit_interval_censoring(lower, upper, entry=entry, weights=weights, initial_point=start)
            except ConvergenceError:
                continue
            if fitter.log_likelihood_ > to_beat:
                variances = np.diag(fitter.variance_matrix_)
                self._set_parameters(fitter.params_.to_numpy(), np.sqrt(np.where(variances > 0, variances, np.nan)))
                self.family = family
                self.log_likelihood_ = to_beat = float(fitter.log_likelihood_)


def has_a_shape(at_risk: np.ndarray, leavers: np.ndarray) -> bool:
    return bool(leavers.sum() >= FEWEST_LEAVERS and np.count_nonzero(leavers[at_risk > 0]) >= FEWEST_PERIODS)
