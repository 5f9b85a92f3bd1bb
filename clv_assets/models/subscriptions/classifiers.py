"""Who has left, told from their attributes and tenure. The label has no horizon, so these rank rather than forecast."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeClassifier

from clv_assets.models.encoding import Encoding
from clv_assets.models.errors import NotEnoughData
from clv_assets.models.estimator import Z_95
from clv_assets.models.subscriptions.periods import churn_flags
from clv_assets.models.subscriptions.rules import tree_rules

KINDS = ("logistic", "decision_tree", "random_forest", "naive_bayes", "boosted_trees")


class ChurnClassifier:
    """One of `KINDS`, on attributes of any type."""

    classes_ = (False, True)

    def __init__(self, kind: str = "logistic", attributes: Sequence[str] = ("tenure_months",)) -> None:
        if kind not in KINDS:
            raise ValueError(f'kind = "{kind}": it must be one of {", ".join(KINDS)}.')
        self.kind, self.attributes = kind, list(attributes)

    def fit(self, subscribers: pd.DataFrame) -> Self:
        churned = churn_flags(subscribers)
        self.encoding_ = Encoding.learn(subscribers, self.attributes)
        if churned.all() or not churned.any() or not self.encoding_.terms:
            raise NotEnoughData("A churn classifier needs leavers, active subscribers, and an attribute that varies.")
        self.notes_ = self.encoding_.notes
        self.estimator_ = _estimator(self.kind, len(churned)).fit(self.encoding_.matrix(subscribers), churned)
        return self

    def predict(self, subscribers: pd.DataFrame) -> pd.DataFrame:
        self.encoding_.warn_of_unseen_levels(subscribers)
        return pd.DataFrame({"churn_propensity": self.predict_proba(subscribers)[:, 1]}, subscribers.index)

    def predict_proba(self, subscribers: pd.DataFrame) -> np.ndarray:
        """The chances of having stayed and of having left."""
        return self.estimator_.predict_proba(self.encoding_.matrix(subscribers))

    def summary(self, subscribers: pd.DataFrame) -> pd.DataFrame:
        """The logistic model's log odds ratios, per level or per unit, given the table that it learnt from."""
        scaler, regression = self.estimator_[0], self.estimator_[1]
        terms = np.column_stack([scaler.transform(self.encoding_.matrix(subscribers)), np.ones(len(subscribers))])
        variance = self.predict_proba(subscribers).prod(axis=1)
        information = terms.T * variance @ terms + np.diag([1 / regression.C] * (terms.shape[1] - 1) + [0])
        estimate = regression.coef_[0] * scaler.scale_
        error = np.sqrt(np.diag(np.linalg.inv(information)))[:-1] * scaler.scale_
        table = {"estimate": estimate, "std_error": error}
        table |= {"ci_low": estimate - Z_95 * error, "ci_high": estimate + Z_95 * error}
        return pd.DataFrame(table, pd.Index(self.encoding_.names, name="parameter"))

    def odds_ratios(self, subscribers: pd.DataFrame) -> pd.DataFrame:
        ratios = np.exp(self.summary(subscribers)[["estimate", "ci_low", "ci_high"]].clip(-700, 700))
        return ratios.rename(columns={"estimate": "odds_ratio"})

    def rules(self) -> pd.DataFrame:
        """The decision tree's leaves in words, with their subscribers and the share who left, worst first."""
        return tree_rules(self.estimator_.tree_, self.encoding_)


class ChurnBlend:
    """The mean log odds of several classifiers, calibrated by a slope and an intercept."""

    classes_ = (False, True)

    def __init__(self, members: Sequence[ChurnClassifier], slope: float, intercept: float) -> None:
        self.members, self.slope, self.intercept = list(members), slope, intercept

    def predict_proba(self, subscribers: pd.DataFrame) -> np.ndarray:
        score = mean_log_odds(np.array([member.predict_proba(subscribers)[:, 1] for member in self.members]))
        chance = expit(self.intercept + self.slope * score)
        return np.column_stack([1 - chance, chance])


def mean_log_odds(chances: np.ndarray) -> np.ndarray:
    return logit(np.clip(chances, 1e-3, 1 - 1e-3)).mean(axis=0)


def _estimator(kind: str, rows: int) -> Any:
    leaf = max(5, min(rows // 50, 20), rows // 1000)
    return {
        "logistic": make_pipeline(MinMaxScaler(), LogisticRegression(solver="newton-cholesky", tol=1e-8)),
        # Few leaves, each a group large enough to write to.
        "decision_tree": DecisionTreeClassifier(
            max_depth=4, max_leaf_nodes=10, min_samples_leaf=max(5, rows // 50), random_state=0
        ),
        "random_forest": RandomForestClassifier(100, min_samples_leaf=leaf, random_state=0),
        # A level in which nobody has left has no variance, and would overrule all other evidence.
        "naive_bayes": make_pipeline(MinMaxScaler(), GaussianNB(var_smoothing=0.01)),
        "boosted_trees": HistGradientBoostingClassifier(
            learning_rate=0.06, max_depth=3, min_samples_leaf=leaf, early_stopping=False, random_state=0
        ),
    }[kind]
