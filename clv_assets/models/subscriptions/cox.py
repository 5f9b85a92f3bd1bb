import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from clv_assets.models.encoding import Encoding
from clv_assets.models.estimator import Estimator
from clv_assets.models.subscriptions.groups import groups
from clv_assets.models.subscriptions.partial_likelihood import climb
from clv_assets.models.subscriptions.periods import Periods

# On a log hazard ratio, per level or standard deviation. It keeps a level in which nobody has left finite.
PRIOR_SPREAD = 2.5
# Where a price is the sum of its add-ons' prices, they would get huge effects that cancel.
LEAST_OWN_VARIANCE = 0.01
LEAST_P_VALUE = 0.01  # of the check on proportional hazards, shared out among the terms


class CoxRegression(Estimator):
    """How attributes multiply the hazard of leaving. `params_` are log hazard ratios, per level or per unit."""

    name = "cox"
    parameters = ()
    settings = ("attributes",)
    learnt = ("shrinkage_", "proportionality_")

    encoding_: Encoding
    shrinkage_: float  # van Houwelingen's: the share of the fitted effects that is expected to hold for others
    proportionality_: list[float]

    def __init__(self, attributes: Sequence[str] = ()) -> None:
        self.attributes = list(attributes)

    def fit(self, subscribers: pd.DataFrame) -> Self:
        periods, months = _on_one_timeline(subscribers)
        self.encoding_ = Encoding.learn(subscribers, self.attributes, LEAST_OWN_VARIANCE)
        terms = self._centred(subscribers)
        spread = terms.std(axis=0)
        terms /= spread
        is_level = np.array([level is not None for _, level, _ in self.encoding_.terms], dtype=bool)
        penalty = (np.where(is_level, spread, 1) * PRIOR_SPREAD) ** -2.0
        point, top, gain, self.converged_ = climb(terms, periods, penalty)
        covariance = np.linalg.inv(top.information + np.diag(penalty))
        self._set_parameters(point / spread, np.sqrt(np.diag(covariance)) / spread)
        self.log_likelihood_, self.customers_, self.notes_ = top.value, len(subscribers), list(self.encoding_.notes)
        self.shrinkage_ = max(0.0, 1 - len(point) / (2 * gain)) if gain > 0 else 0.0
        self.proportionality_ = _drift_p_values(top.residuals, covariance, periods.leavers(), months)
        return self

    def hazard_ratios(self) -> pd.DataFrame:
        """With 95% intervals. A small `proportionality_p_value` says that the ratio changes with tenure."""
        ratios = np.exp(self.summary()[["estimate", "ci_low", "ci_high"]].clip(-700, 700))
        return ratios.rename(columns={"estimate": "hazard_ratio"}).assign(proportionality_p_value=self.proportionality_)

    def drifting_terms(self) -> list[list[Any]]:
        """The terms of `encoding_` whose hazard ratios clearly change with tenure, clearest first."""
        p_values = np.array(self.proportionality_)
        order = np.argsort(p_values, kind="stable")
        return [self.encoding_.terms[term] for term in order if p_values[term] < LEAST_P_VALUE / len(order)]

    def effects(self, subscribers: pd.DataFrame) -> pd.DataFrame:
        """What each attribute adds to a subscriber's log hazard, against the average subscriber's."""
        owners = pd.get_dummies(pd.Series([name for name, *_ in self.encoding_.terms], dtype=object), dtype=float)
        effects = self._centred(subscribers) @ (owners.to_numpy(dtype=float) * self.params_.to_numpy()[:, None])
        return pd.DataFrame(effects, index=subscribers.index, columns=owners.columns)

    def predict(self, subscribers: pd.DataFrame) -> pd.DataFrame:
        self.encoding_.warn_of_unseen_levels(subscribers)
        return np.exp(self.effects(subscribers).sum(axis=1)).to_frame("relative_hazard")

    def to_json(self) -> str:
        return json.dumps(json.loads(super().to_json()) | {"encoding": asdict(self.encoding_)}, allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        state: dict[str, Any] = json.loads(text)
        model = super().from_json(text)
        model.encoding_ = Encoding(**state["encoding"])
        estimates, errors = ([state[part][name] for name in model.encoding_.names] for part in ("params", "std_errors"))
        model._set_parameters(np.array(estimates), np.array(errors))
        return model

    def _parameter_names(self) -> list[str]:
        return self.encoding_.names if hasattr(self, "encoding_") else []

    def _centred(self, subscribers: pd.DataFrame) -> np.ndarray:
        terms = self.encoding_.matrix(subscribers)
        terms -= [mean for *_, mean in self.encoding_.terms]
        return terms


def _on_one_timeline(subscribers: pd.DataFrame) -> tuple[Periods, np.ndarray]:
    """Each group's periods after the last group's, so that no risk set mixes them, and the tenure at each."""
    size, months = len(subscribers), [0]
    timeline = Periods(np.zeros(size, int), np.zeros(size, int), np.zeros(size, bool))
    for _, step, rows in groups(subscribers):
        own, offset = Periods.of(subscribers.iloc[rows], step), len(months) - 1
        timeline.entered[rows], timeline.last[rows] = own.entered + offset, own.last + offset
        timeline.left[rows] = own.left
        months += range(step, step * own.last.max() + 1, step)
    return timeline, np.array(months)


def _drift_p_values(residuals: np.ndarray, covariance: np.ndarray, leavers: np.ndarray, months: np.ndarray) -> list:
    """Grambsch and Therneau's test of each scaled Schoenfeld residual against the logarithm of tenure."""
    if np.unique(months[leavers > 0]).size < 2:
        return [1.0] * len(covariance)
    time = np.log(np.maximum(months, 1))
    time -= np.average(time, weights=leavers)
    statistic = (time @ residuals @ covariance) ** 2 * leavers.sum() / (np.diag(covariance) * (leavers @ time**2))
    return chdtrc(1, statistic).tolist()
