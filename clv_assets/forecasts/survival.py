"""Survival models of the time to a customer's next purchase."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter, KaplanMeierFitter
from sklearn.linear_model import LogisticRegression

from clv_assets.forecasts.encoding import Scaling
from clv_assets.forecasts.learners import require_outcomes
from clv_assets.forecasts.lessons import Waits, log_odds
from clv_assets.models import NotEnoughData
from clv_assets.models.value import DAYS_PER_MONTH

FEWEST_OF_AN_OUTCOME = 20
CURVE_MONTHS = np.concat([np.arange(0, 3, 0.25), np.arange(3, 121)])


@dataclass(frozen=True)
class Hazard:
    """A cumulative hazard by day. Past the last day observed it follows a Weibull tail fitted to the second half."""

    by_day: np.ndarray

    @classmethod
    def of(cls, cumulative: pd.Series) -> Self:
        steps = cumulative.set_axis(cumulative.index.astype(int))
        return cls(steps.reindex(range(max(steps.index.max(), 2) + 1)).ffill().fillna(0).to_numpy())

    def __call__(self, days: np.ndarray | float) -> np.ndarray:
        last = len(self.by_day) - 1
        growth = np.log((self.by_day[last] + 1e-9) / (self.by_day[last // 2] + 1e-9)) / np.log(last / (last // 2))
        tail = (np.maximum(days, last) / last) ** np.clip(growth, 0.1, 1)
        return np.interp(days, np.arange(last + 1), self.by_day) * tail


@dataclass(frozen=True)
class KaplanMeier:
    """The wait after a first purchase, and after a later one, given how long it has lasted so far."""

    after_first: Hazard
    after_repeat: Hazard

    @classmethod
    def learn(cls, waits: pd.DataFrame) -> Self:
        if waits.is_first.all():
            raise NotEnoughData("nobody has bought again")
        curves = [_fit_curve(waits[waits.is_first == first]).survival_function_.iloc[:, 0] for first in (True, False)]
        return cls(*(Hazard.of(-np.log(curve.clip(1e-3))) for curve in curves))

    def p_purchase(self, customers: pd.DataFrame, days: float) -> np.ndarray:
        idle = (customers.age_days - customers.recency_days).to_numpy()
        first, repeat = (hazard(idle + days) - hazard(idle) for hazard in (self.after_first, self.after_repeat))
        return -np.expm1(-np.where(customers.frequency == 0, first, repeat))


def survival_curves(waits: pd.DataFrame) -> pd.DataFrame:
    """Rows of `survival_curves`, up to the longest wait observed."""
    segments = {"all": waits, "after a first purchase": waits[waits.is_first], "after a repeat": waits[~waits.is_first]}
    curves = []
    for segment, rows in segments.items():
        if len(rows):
            months = CURVE_MONTHS[rows.days.max() >= CURVE_MONTHS * DAYS_PER_MONTH]
            days, fit = months * DAYS_PER_MONTH, _fit_curve(rows)
            low, high = fit.confidence_interval_.reindex(days, method="ffill").to_numpy().T
            at_risk = (rows.days.to_numpy() >= days[:, None]) @ rows.waits.to_numpy()
            curve = {"months": months, "survival": fit.survival_function_at_times(days).to_numpy(), "at_risk": at_risk}
            curves.append(pd.DataFrame(curve).assign(curve="next_purchase", segment=segment, ci_low=low, ci_high=high))
    return pd.concat(curves, ignore_index=True)


def _fit_curve(waits: pd.DataFrame) -> KaplanMeierFitter:
    return KaplanMeierFitter().fit(waits.days, waits.ended, weights=waits.waits)


@dataclass(frozen=True)
class Cox:
    """Proportional hazards, on the days from a month start to the next purchase. It keeps no customer's row."""

    scaling: Scaling
    estimates: np.ndarray  # Rows: estimate, standard error, and the ends of the 95% interval.
    hazard: Hazard
    log_likelihood: float

    @classmethod
    def learn(cls, waits: Waits) -> Self:
        require_outcomes(waits.bought, FEWEST_OF_AN_OUTCOME)
        scaling = Scaling.learn(waits.features)
        table = pd.DataFrame(scaling.apply(waits.features)).add_prefix("x").assign(days=waits.days, bought=waits.bought)
        # A light penalty, since the features overlap and a rare level may have no purchase at all.
        fit = CoxPHFitter(penalizer=10 / len(table)).fit(table, "days", "bought", batch_mode=True)
        estimates = np.array([fit.params_, fit.standard_errors_, *fit.confidence_intervals_.to_numpy().T])
        return cls(
            scaling, estimates, Hazard.of(fit.baseline_cumulative_hazard_.iloc[:, 0]), float(fit.log_likelihood_)
        )

    def log_odds(self, features: pd.DataFrame, baseline: np.ndarray, days: float) -> np.ndarray:
        return log_odds(-np.expm1(-self.hazard(days) * np.exp(self.scaling.apply(features) @ self.estimates[0])))

    def coefficients(self) -> pd.DataFrame:
        """The log hazard ratio for one standard deviation of each feature."""
        return pd.DataFrame(self.estimates.T, self.scaling.names, ["estimate", "std_error", "ci_low", "ci_high"])


@dataclass(frozen=True)
class DiscreteSurvival:
    """The chance of buying in each coming month, for one who has not yet: logistic in the features and in log time."""

    scaling: Scaling
    estimator: LogisticRegression

    @classmethod
    def learn(cls, waits: Waits) -> Self:
        # A month that the history cuts short says nothing unless it holds a purchase, and then too much.
        whole = np.floor((waits.watched + 2.5) / DAYS_PER_MONTH).astype(int)
        until = np.ceil((waits.days - 0.6) / DAYS_PER_MONTH).astype(int)
        months = np.where(waits.bought, np.minimum(until, whole), whole)
        require_outcomes(waits.bought & (until <= whole), FEWEST_OF_AN_OUTCOME)
        customer = np.repeat(np.arange(len(months)), months)
        month = np.arange(len(customer)) - np.repeat(np.cumsum(months) - months, months) + 1
        scaling = Scaling.learn(waits.features)
        inputs = np.column_stack([scaling.apply(waits.features)[customer], np.log(month)])
        estimator = LogisticRegression(C=0.1, solver="newton-cholesky", tol=1e-7)
        return cls(scaling, estimator.fit(inputs, waits.bought[customer] & (month == until[customer])))

    def log_odds(self, features: pd.DataFrame, baseline: np.ndarray, days: float) -> np.ndarray:
        *slopes, by_time = self.estimator.coef_[0]
        odds = np.exp(self.scaling.apply(features) @ slopes + self.estimator.intercept_)
        months = range(1, round(days / DAYS_PER_MONTH) + 1)
        return log_odds(-np.expm1(-sum(np.log1p(odds * month**by_time) for month in months)))
