"""The chance of lapsing from the brand. These models read a panel of single months, so no window holds its outcome."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import logit

from clv_assets.brands.chain import fit_chain, lapse_chances
from clv_assets.brands.features import features
from clv_assets.brands.logit import Logit
from clv_assets.brands.panel import Panel
from clv_assets.brands.saving import SavedAsJson
from clv_assets.brands.transitions import known_moves
from clv_assets.brands.visits import SQL
from clv_assets.core.settings.brand import Brand
from clv_assets.core.sql import RowQuery

FOLLOW_UP_MONTHS, LONGEST_THRESHOLD_MONTHS = 3, 12


def at_risk(rows: pd.DataFrame, churn_after: int) -> pd.DataFrame:
    """Those who have bought the brand, and have left neither it nor the shop."""
    return rows[(rows["periods_without_target"].astype(float) < churn_after) & (rows["periods_away"] < churn_after)]


def months_to_lapse(rows: pd.DataFrame) -> pd.Series:
    return rows["lapse_period"].astype(float).fillna(np.inf) - rows["period"]


@dataclass(frozen=True)
class MarkovChurn(SavedAsJson):
    """What the plain chain implies, given the present segment and the months already spent without the brand."""

    chain: list[list[float]]
    churn_after: int
    horizon_months: int

    @classmethod
    def fit(cls, sample: pd.DataFrame, now: int, brand: Brand) -> Self:
        return cls(fit_chain(known_moves(sample, now, 1)).tolist(), brand.churn_after_months, brand.horizon_months)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        chances = lapse_chances(np.array(self.chain), self.churn_after, self.horizon_months)
        state = rows["segment"].to_numpy(dtype=int), rows["periods_without_target"].to_numpy(dtype=int)
        return pd.DataFrame({"p_churn": chances[state].clip(0, 1)}, rows.index)


@dataclass(frozen=True)
class LogisticChurn(SavedAsJson):
    """Corrects the chain's log odds by each customer's features, as far as the outcomes known so far bear out."""

    markov: MarkovChurn
    logit: Logit
    watched: list[str]

    @classmethod
    def fit(cls, sample: pd.DataFrame, now: int, brand: Brand, watched: list[str]) -> Self:
        markov = MarkovChurn.fit(sample, now, brand)
        rows = at_risk(known_moves(sample, now, brand.horizon_months), brand.churn_after_months)
        rows = rows[markov.predict(rows)["p_churn"] > 0]
        lapsed = (months_to_lapse(rows) <= brand.horizon_months).to_numpy(dtype=int)
        return cls(markov, Logit.fit(_features(rows, watched), lapsed, _offset(markov, rows)), watched)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        chances = self.logit.chances(_features(rows, self.watched), _offset(self.markov, rows))[:, 1]
        # On a short horizon, last month's buyers cannot yet have gone long enough without the brand.
        return (self.markov.predict(rows) > 0).mul(chances, axis=0)

    def parameters(self) -> pd.DataFrame:
        """What a unit of each feature adds to the chain's log odds."""
        effects = np.diff(self.logit.weights)[:, 0] / [1, *self.logit.spreads]
        return pd.DataFrame({"estimate": effects}, ["intercept", *self.logit.encoding.names])


def thresholds(months: Panel, churn_after: int) -> pd.DataFrame:
    """How many of those whom each threshold would have called churned came back."""
    limits = {"follow_up": FOLLOW_UP_MONTHS, "longest": max(LONGEST_THRESHOLD_MONTHS, churn_after)}
    table = RowQuery(SQL / "thresholds.sql", panel=months.rows, now=months.last, **limits).df()
    return table.sort_values("months_without_brand").assign(
        came_back_share=table["came_back"] / table["labelled"],
        came_back_3m_share=table["came_back_3m"] / table["followed_3m"],
    )


def _features(rows: pd.DataFrame, watched: list[str]) -> pd.DataFrame:
    return features(rows, watched).assign(months_without_brand=rows["periods_without_target"].astype(int).astype(str))


def _offset(markov: MarkovChurn, rows: pd.DataFrame) -> np.ndarray:
    return np.outer(logit(markov.predict(rows)["p_churn"].clip(1e-4, 1 - 1e-4)), [0, 1])
