"""The chance of lapsing that users get."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.brands.churn import LogisticChurn
from clv_assets.brands.cox import CoxChurn
from clv_assets.brands.saving import SavedAsJson
from clv_assets.core.settings.brand import Brand
from clv_assets.models import NotEnoughData


@dataclass(frozen=True)
class PublishedChurn(SavedAsJson):
    """The mean of two: the logistic has more features, and Cox also learns from months whose outcome is still open."""

    logistic: LogisticChurn
    cox: CoxChurn | None

    @classmethod
    def fit(cls, sample: pd.DataFrame, now: int, brand: Brand, watched: list[str]) -> Self:
        cox = None
        with suppress(NotEnoughData):
            cox = CoxChurn.fit(sample, now, brand, watched)
        return cls(LogisticChurn.fit(sample, now, brand, watched), cox)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        chances = self.logistic.predict(rows).add_suffix("_logistic")
        chances["p_churn_cox"] = self.cox.predict(rows)["p_churn"] if self.cox else np.nan
        return chances.assign(
            p_churn=chances.mean(axis=1), p_churn_markov=self.logistic.markov.predict(rows)["p_churn"]
        )
