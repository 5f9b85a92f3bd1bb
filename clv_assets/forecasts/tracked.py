"""Today's models as MLflow keeps them. Each predicts from rows of `customer_features`."""

from dataclasses import dataclass, replace

import pandas as pd
from scipy.special import expit

from clv_assets.core.fits import Fit
from clv_assets.core.sklearn_model import SklearnModel
from clv_assets.forecasts.candidates import Candidates, Fitted
from clv_assets.forecasts.dates import HORIZONS
from clv_assets.forecasts.learners import Classifier
from clv_assets.forecasts.scores import Scorer
from clv_assets.forecasts.survival import Cox, KaplanMeier
from clv_assets.models.value import DAYS_PER_MONTH


class TableModel(SklearnModel):
    """For an estimator that reads a whole table and returns one."""

    @classmethod
    def of(cls, estimator: object) -> "TableModel":
        return cls(estimator, [], "")

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        return self.estimator.predict(table)


@dataclass(frozen=True)
class OneLearner:
    candidates: Candidates
    name: str

    def predict(self, customers: pd.DataFrame) -> pd.DataFrame:
        odds = self.candidates.outlook(customers, [self.name]).log_odds[self.name]
        return pd.DataFrame({"p_purchase_1m": expit(odds)}, customers.index)


@dataclass(frozen=True)
class Curves:
    model: KaplanMeier

    def predict(self, rfm: pd.DataFrame) -> pd.DataFrame:
        chances = {f"p_purchase_{it}m": self.model.p_purchase(rfm, it * DAYS_PER_MONTH) for it in HORIZONS}
        return pd.DataFrame(chances, rfm.index)


def learner_fits(fitted: Fitted, waits: pd.DataFrame) -> dict[str, Fit]:
    fits = {}
    if fitted.kaplan_meier:
        metrics = {"waits": waits.waits.sum(), "waits_ended": waits.waits[waits.ended].sum()}
        fits["kaplan_meier"] = Fit(TableModel.of(Curves(fitted.kaplan_meier)), waits, metrics=metrics)
    for name, learner in fitted.candidates.learners.items():
        alone = replace(fitted.candidates, learners={name: learner})
        fit = Fit(
            TableModel.of(OneLearner(alone, name)),
            fitted.training[name],
            metrics={"features": len(learner.scaling.names)},
        )
        if isinstance(learner, Cox):
            fit = replace(fit, parameters=learner.coefficients(), log_likelihood=learner.log_likelihood)
        elif isinstance(learner, Classifier):
            settings = {key: value for key, value in learner.estimator.get_params().items() if value is not None}
            fit = replace(fit, settings=settings, parameters=learner.coefficients() if name == "logistic" else None)
        fits[name] = fit
    return fits


def published_fit(scorer: Scorer, sample: pd.DataFrame, blend: pd.DataFrame, metrics: dict[str, float]) -> Fit:
    weights = pd.DataFrame({"estimate": blend.weight.to_numpy()}, "weight of " + blend.model)
    return Fit(TableModel.of(scorer), sample, weights, metrics=metrics, settings={"as_of": scorer.as_of}, champion=True)
