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


class ParametricTail(Estimator):
    """A Weibull or log-logistic lifetime, whichever lifelines finds more likely, to go on where the data ends.

    With too little data for a shape it is the exponential: one constant hazard.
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
        self.notes_, self.converged_ = [], True
        if not (has_a_shape(at_risk, leavers) and self._fit_shape(at_risk, leavers)):
            # Half a leaver keeps the hazard above 0 where nobody has left yet.
            hazard = -np.log1p(-(leavers.sum() + 0.5) / (at_risk.sum() + 1))
            self.family = "exponential"
            self._set_parameters(np.array([1 / hazard, 1]), np.full(2, np.nan))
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

    def _fit_shape(self, at_risk: np.ndarray, leavers: np.ndarray) -> bool:
        from lifelines import LogLogisticFitter, WeibullFitter
        from lifelines.exceptions import ConvergenceError

        # Two weighted rows a period say all that the subscribers do: those who left in it, and those who outlived it.
        end, weights = np.arange(1.0, len(at_risk) + 1), np.concatenate([leavers, at_risk - leavers])
        rows = np.array([np.r_[end - 1 + 1e-12, end], np.r_[end, end + np.inf], np.r_[end - 1, end - 1], weights])
        lower, upper, entry, weights = rows[:, weights > 0]
        start, fits = np.array([at_risk.sum() / leavers.sum(), 1.0]), {}
        for family, fitter in (("weibull", WeibullFitter()), ("log_logistic", LogLogisticFitter())):
            try:
                # Its warnings are about the far end of the intervals, which is infinite.
                with warnings.catch_warnings(action="ignore"):
                    fitter.fit_interval_censoring(lower, upper, entry=entry, weights=weights, initial_point=start)
            except ConvergenceError:
                continue
            fits[family] = fitter
        if fits:
            self.family = max(fits, key=lambda family: fits[family].log_likelihood_)
            best = fits[self.family]
            variances = np.diag(best.variance_matrix_)
            self._set_parameters(best.params_.to_numpy(), np.sqrt(np.where(variances > 0, variances, np.nan)))
            self.log_likelihood_ = float(best.log_likelihood_)
        return bool(fits)


def has_a_shape(at_risk: np.ndarray, leavers: np.ndarray) -> bool:
    return leavers.sum() >= FEWEST_LEAVERS and np.count_nonzero(leavers[at_risk > 0]) >= FEWEST_PERIODS
