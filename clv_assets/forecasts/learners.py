"""scikit-learn models of the coming month: who buys, how often, and for how much."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from clv_assets.forecasts.encoding import Scaling
from clv_assets.forecasts.lessons import Months, log_odds
from clv_assets.models import NotEnoughData

FEWEST_OF_AN_OUTCOME = 100
BASELINE = "baseline_log_odds"
# The baseline's log-odds are stretched so far that the penalty, which shrinks all else to 0, does not touch them.
STRETCH = 100.0
PENALTY = 1000  # As if each slope of a regression were known to lie within about 0.03 of 0.

CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "logistic": lambda: LogisticRegression(C=0.05, solver="newton-cholesky", tol=1e-7),
    "boosted_trees": lambda: HistGradientBoostingClassifier(
        max_iter=50,
        learning_rate=0.13,
        max_depth=3,
        min_samples_leaf=80,
        l2_regularization=10,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    ),
    "decision_tree": lambda: DecisionTreeClassifier(max_depth=5, min_samples_leaf=100, random_state=0),
    "random_forest": lambda: RandomForestClassifier(60, max_depth=8, min_samples_leaf=50, random_state=0),
    "naive_bayes": GaussianNB,
}


def require_outcomes(happened: np.ndarray, fewest: int = FEWEST_OF_AN_OUTCOME) -> None:
    if min(yes := int(happened.sum()), no := len(happened) - yes) < fewest:
        raise NotEnoughData(f"earlier months show {yes:,} who bought and {no:,} who did not; it needs {fewest} of each")


@dataclass(frozen=True)
class Classifier:
    """Whether a customer buys within a month, from their features and what the baseline says."""

    estimator: Any
    scaling: Scaling

    @classmethod
    def learn(cls, name: str, months: Months) -> Self:
        require_outcomes(bought := months.rows.purchases.to_numpy() > 0)
        model = cls(CLASSIFIERS[name](), Scaling.learn(months.features))
        inputs = model._inputs(months.features, months.rows.log_odds.to_numpy())
        model.estimator.fit(inputs, bought, sample_weight=months.rows.weight.to_numpy())
        return model

    def log_odds(self, features: pd.DataFrame, baseline: np.ndarray, days: float) -> np.ndarray:
        return log_odds(self.estimator.predict_proba(self._inputs(features, baseline))[:, 1])

    def coefficients(self) -> pd.DataFrame:
        """Of the logistic model: the change in log-odds for one standard deviation of each feature."""
        *others, baseline = self.estimator.coef_[0]
        estimates = [*self.estimator.intercept_, baseline * STRETCH, *others]
        return pd.DataFrame({"estimate": estimates}, pd.Index(["intercept", BASELINE, *self.scaling.names]))

    def _inputs(self, features: pd.DataFrame, baseline: np.ndarray) -> np.ndarray:
        # Single precision, so that no tree splits on a difference that only rounding made.
        return np.column_stack([self.scaling.apply(features), baseline * STRETCH]).astype(np.float32).astype(float)


@dataclass(frozen=True)
class Regression:
    """For those who buy: by what factors their further purchases and their order value depart from the baseline's."""

    scaling: Scaling
    further: np.ndarray
    value: np.ndarray

    @classmethod
    def learn(cls, months: Months) -> Self:
        bought = months.rows.purchases.to_numpy() > 0
        if bought.sum() < FEWEST_OF_AN_OUTCOME:
            raise NotEnoughData(f"earlier months show {bought.sum()} who bought; it needs {FEWEST_OF_AN_OUTCOME}")
        rows, scaling = months.rows[bought], Scaling.learn(months.features[bought])
        inputs = scaling.apply(months.features[bought])
        further = _log_ratio_slopes(inputs, rows.purchases - 1, rows.further)
        # In orders of the usual size, so that the penalty means the same in every currency.
        worth = rows.purchases * rows.value
        usual = max(worth.sum() / rows.purchases.sum(), 1e-12)
        return cls(scaling, further, _log_ratio_slopes(inputs, rows.revenue.clip(0) / usual, worth / usual))

    def factors(self, features: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        inputs = self.scaling.apply(features)
        further, value = (slopes[0] + inputs @ slopes[1:] for slopes in (self.further, self.value))
        return np.exp(further.clip(-1, 1)), np.exp(value.clip(-0.5, 0.5))


def _log_ratio_slopes(inputs: np.ndarray, actual: pd.Series, expected: pd.Series) -> np.ndarray:
    """The intercept and slopes of a ridge Poisson regression with `expected` as its exposure."""
    if not actual.sum() > 0:
        return np.zeros(inputs.shape[1] + 1)
    expected = expected.clip(1e-9)
    dispersion = max(1.0, ((actual - expected) ** 2).sum() / expected.sum())
    regression = PoissonRegressor(alpha=PENALTY * dispersion / expected.sum(), solver="newton-cholesky", tol=1e-8)
    regression.fit(inputs, actual / expected, sample_weight=expected)
    return np.concat([[regression.intercept_], regression.coef_])
