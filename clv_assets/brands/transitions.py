"""Where customers go next: the transition matrix, and the multinomial logit that tells customers apart."""

from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.brands.chain import AWAY, OUTCOMES, fit_chain, outcomes
from clv_assets.brands.features import features
from clv_assets.brands.logit import Logit
from clv_assets.brands.panel import SEGMENTS, Panel
from clv_assets.brands.saving import SavedAsJson
from clv_assets.brands.visits import SQL
from clv_assets.core.sql import RowQuery

CHANCES = ["p_away", *(f"p_segment_{segment}" for segment in SEGMENTS)]


@dataclass(frozen=True)
class TransitionModel(SavedAsJson):
    """Reads rows of the panel. Staying away from the shop is an outcome beside the seven segments."""

    logit: Logit
    base_log_odds: list[float]
    watched: list[str]

    @classmethod
    def fit(cls, rows: pd.DataFrame, watched: list[str]) -> Self:
        base = np.log(np.bincount(outcomes(rows), minlength=OUTCOMES) + 0.5)
        return cls(
            Logit.fit(features(rows, watched), outcomes(rows), np.tile(base, (len(rows), 1))), base.tolist(), watched
        )

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        chances = self.logit.chances(features(rows, self.watched), np.array(self.base_log_odds))
        return pd.DataFrame(chances, rows.index, CHANCES)

    def odds_against_staying(self, rows: pd.DataFrame) -> pd.DataFrame:
        """For each move: its log odds for the segment's average customer, and what a unit of each feature adds."""
        table, base, weights = features(rows, self.watched), np.array(self.base_log_odds), np.array(self.logit.weights)
        covariance = self.logit.covariance(table, outcomes(rows), base, rows["customer_id"])
        covariance = covariance.reshape(OUTCOMES, len(weights), OUTCOMES, len(weights))
        averages = pd.DataFrame(self.logit.design(table)).groupby(rows["segment"].to_numpy()).mean()
        terms = self.logit.encoding
        per_unit = pd.DataFrame(np.eye(len(weights))[1:] / np.array(self.logit.spreads)[:, None], terms.names)
        per_unit = per_unit[np.array([name != "segment" for name, *_ in terms.terms], dtype=bool)]
        parts = []
        for here, there in permutations(SEGMENTS, 2):
            if here in averages.index:
                picks = np.vstack([averages.loc[here], per_unit])
                spread = sum(
                    a * b * covariance[i, :, j]
                    for i, a in [(there, 1), (here, -1)]
                    for j, b in [(there, 1), (here, -1)]
                )
                log_odds = picks @ (weights[:, there] - weights[:, here])
                log_odds[0] += base[there] - base[here]
                part = {"term": ["intercept", *per_unit.index], "log_odds": log_odds}
                part["std_error"] = np.sqrt((picks @ spread * picks).sum(axis=1))
                parts.append(pd.DataFrame({"from_segment": here, "to_segment": there, **part}))
        return pd.concat(parts, ignore_index=True)


def known_moves(sample: pd.DataFrame, now: int, steps_apart: int) -> pd.DataFrame:
    """The rows whose next period had ended by the end of `now`."""
    return sample[sample["period"] + steps_apart <= now]


def flows(panel: Panel) -> pd.DataFrame:
    moves = RowQuery(SQL / "flows.sql", panel=panel.rows, last_origin=panel.last - panel.steps_apart).df()
    starts = panel.periods["period_start"].to_numpy()
    return moves.assign(period_start=starts[moves["period"]], next_start=starts[moves["period"] + panel.steps_apart])


def transition_matrix(moves: pd.DataFrame) -> pd.DataFrame:
    """Of the moves that ended in a period of shopping. A segment that nobody has moved on from has no rows."""
    counts = moves[moves["to_segment"] != AWAY].groupby(["from_segment", "to_segment"])["customers"].sum()
    counts = counts.reindex(
        pd.MultiIndex.from_product([counts.index.unique(0), SEGMENTS], names=counts.index.names), fill_value=0
    )
    shares = counts / counts.groupby("from_segment").transform("sum")
    return pd.DataFrame({"transitions": counts, "probability": shares})


def log_losses(rows: pd.DataFrame, chances: np.ndarray) -> dict[str, float]:
    """Of the panel's next segment, which absence carries forward; and of the next segment of those who shopped."""
    each, outcome, present = np.arange(len(rows)), outcomes(rows), rows["segment"].to_numpy(dtype=int)
    following, seen = np.where(outcome == AWAY, present, outcome), outcome != AWAY
    carried = chances[each, following] + chances[:, AWAY] * (following == present)
    given_seen = pd.Series(chances[each, outcome] / (1 - chances[:, AWAY]))[seen]
    return {"log_loss": -np.log(carried).mean(), "log_loss_observed": -np.log(given_seen).mean()}


def compare(training: pd.DataFrame, test: pd.DataFrame, watched: list[str]) -> dict[str, dict[str, float]]:
    return {
        "brand_transition_logit": log_losses(test, TransitionModel.fit(training, watched).predict(test).to_numpy()),
        "brand_transition_markov": log_losses(test, fit_chain(training)[test["segment"]]),
    }


def backtest_transitions(panel: Panel) -> dict[pd.Timestamp, dict[str, dict[str, float]]]:
    results = {}
    for now, end in panel.backtest_ends(panel.steps_apart).items():
        sample = panel.sample(now, panel.steps_apart)
        if len(training := known_moves(sample, now, panel.steps_apart)):
            results[end] = compare(training, sample[sample["period"] == now], panel.visits.watched)
    return results
