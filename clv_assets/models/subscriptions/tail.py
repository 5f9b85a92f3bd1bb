from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from clv_assets.models.errors import NotEnoughData
from clv_assets.models.estimator import Estimator
from clv_assets.models.inputs import durations
from clv_assets.models.optimize import Loss, maximize
from clv_assets.models.subscriptions.periods import Periods, tenures

FEWEST_LEAVERS, FEWEST_PERIODS = 20, 4  # to learn how the hazard changes with tenure
LEAST_GAIN = 3  # in log-likelihood. A shape that is mere noise would be carried years ahead.
LOG_BOUNDS = np.log([[1e-3, 1e12], [1e-2, 20]])  # of the scale and the shape


class ParametricTail(Estimator):
    """A Weibull or log-logistic lifetime, whichever is more likely, to go on where the data ends.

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
        start, size = np.log(self.params_.to_numpy()), at_risk.max()
        for family in ("weibull", "log_logistic"):
            found = maximize(_loss(family, at_risk / size, leavers / size), [start], LOG_BOUNDS, size)
            if found.converged and found.log_likelihood > to_beat:
                self._set_parameters(np.exp(found.point), np.exp(found.point) * np.sqrt(np.diag(found.covariance)))
                self.family = family
                self.log_likelihood_ = to_beat = found.log_likelihood


def _loss(family: str, at_risk: np.ndarray, leavers: np.ndarray) -> Loss:
    """Of the counts by period, at the logarithms of the scale and the shape."""
    log_ends, stayers = np.log(np.arange(1, len(at_risk) + 1)), at_risk - leavers

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        shape = np.exp(point[1])
        power = np.minimum(shape * (log_ends - point[0]), 300)
        total, slope = (np.logaddexp(0, power), expit(power)) if family == "log_logistic" else (np.exp(power),) * 2
        hazard = np.maximum(np.diff(total, prepend=0), 1e-200)
        chance = -np.expm1(-hazard)
        hazard_slopes = np.diff([-shape * slope, power * slope], prepend=0)
        return stayers @ hazard - leavers @ np.log(chance), hazard_slopes @ (at_risk - leavers / chance)

    return loss


def has_a_shape(at_risk: np.ndarray, leavers: np.ndarray) -> bool:
    return bool(leavers.sum() >= FEWEST_LEAVERS and np.count_nonzero(leavers[at_risk > 0]) >= FEWEST_PERIODS)
