"""The classifiers compared by cross-validation, and the propensity that is published from them."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, brier_score_loss, log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from clv_assets.models.errors import NotEnoughData
from clv_assets.models.subscriptions.classifiers import KINDS, ChurnBlend, ChurnClassifier, mean_log_odds
from clv_assets.models.subscriptions.periods import churn_flags

FOLDS, FEWEST_OF_EACH = 5, 10
# Fixed beforehand, so that the published score is not the luckiest of several.
BLENDED = ("logistic", "random_forest", "boosted_trees")


class ChurnPropensity:
    """After `fit`, `out_of_fold_` holds each subscriber's calibrated chance from models that never saw them.

    `comparison_` scores each classifier, and the blend as `churn_propensity`, on the same folds.
    """

    def __init__(self, attributes: Sequence[str] = ("tenure_months",)) -> None:
        self.attributes = list(attributes)

    def fit(self, subscribers: pd.DataFrame) -> Self:
        table = subscribers.sort_index(kind="stable")
        churned = churn_flags(table)
        if min(churned.sum(), (~churned).sum()) < FEWEST_OF_EACH:
            raise NotEnoughData(f"Churn classifiers need {FEWEST_OF_EACH} leavers and as many active subscribers.")
        folds = list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(churned, churned))
        chances = {kind: np.zeros(len(table)) for kind in (*KINDS, "churn_propensity")}
        for learn, held_out in folds:
            for kind in KINDS:
                model = ChurnClassifier(kind, self.attributes).fit(table.iloc[learn])
                chances[kind][held_out] = model.predict_proba(table.iloc[held_out])[:, 1]
        score = mean_log_odds(np.array([chances[kind] for kind in BLENDED]))
        for learn, held_out in folds:
            slope, intercept = _calibration(score[learn], churned[learn])
            chances["churn_propensity"][held_out] = expit(intercept + slope * score[held_out])
        self.out_of_fold_ = pd.Series(chances["churn_propensity"], table.index, name="churn_propensity")
        self.comparison_ = pd.DataFrame({kind: _scores(churned, chance) for kind, chance in chances.items()}).T
        self.classifiers_ = {kind: ChurnClassifier(kind, self.attributes).fit(table) for kind in KINDS}
        self.blend_ = ChurnBlend([self.classifiers_[kind] for kind in BLENDED], *_calibration(score, churned))
        return self

    def predict(self, subscribers: pd.DataFrame) -> pd.DataFrame:
        """For subscribers that the fit did not see."""
        return pd.DataFrame({"churn_propensity": self.blend_.predict_proba(subscribers)[:, 1]}, subscribers.index)


def _calibration(score: np.ndarray, churned: np.ndarray) -> tuple[float, float]:
    fit = LogisticRegression(solver="newton-cholesky", tol=1e-8).fit(score[:, None], churned)
    return float(fit.coef_[0, 0]), float(fit.intercept_[0])


def _scores(churned: np.ndarray, chance: np.ndarray) -> dict[str, float]:
    return {
        "auc": roc_auc_score(churned, chance),
        "accuracy": accuracy_score(churned, chance > 0.5),
        "log_loss": log_loss(churned, chance),
        "brier": brier_score_loss(churned, chance),
    }
