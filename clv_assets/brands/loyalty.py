"""The loyalty behind the segments. One odd month moves a customer's segment, but seldom their hidden state."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.brands.hmm import ENDED, HiddenMarkov
from clv_assets.brands.panel import SEGMENTS, Panel
from clv_assets.brands.saving import SavedAsJson
from clv_assets.brands.visits import SQL
from clv_assets.core.sql import RowQuery, Table

LONGEST_JOURNEY = 24


@dataclass(frozen=True)
class LoyaltyModel(SavedAsJson):
    """Reads `journey`: a digit for each period's segment, with 0 for absence. State 1 is likeliest to buy the brand."""

    start: list[float]
    transition: list[list[float]]
    emission: list[list[float]]
    p_target: list[float]
    log_likelihood: float
    converged: bool

    @classmethod
    def fit(cls, customers: pd.DataFrame, states: int, with_target: np.ndarray) -> Self:
        """`with_target` is the share of each segment that bought the brand."""
        model, log_likelihood, converged = HiddenMarkov.fit(_sequences(customers), states, len(SEGMENTS))
        model = model.reordered(np.argsort(-model.emission @ with_target))
        parts = model.start, model.transition, model.emission, model.emission @ with_target
        start, transition, emission, p_target = (part.tolist() for part in parts)
        return cls(start, transition, emission, p_target, log_likelihood, converged)

    def predict(self, customers: pd.DataFrame) -> pd.DataFrame:
        model = HiddenMarkov(np.array(self.start), np.array(self.transition), np.array(self.emission))
        chances = model.last_states(_sequences(customers))
        columns = {"loyalty_state": chances.argmax(axis=1) + 1, "p_loyalty_state": chances.max(axis=1).clip(0, 1)}
        return pd.DataFrame(columns, customers.index)

    def states(self) -> pd.DataFrame:
        index = pd.RangeIndex(1, len(self.start) + 1, name="loyalty_state")
        table = pd.DataFrame(self.emission, index, SEGMENTS).add_prefix("p_segment_")
        return table.assign(p_brand=self.p_target, p_stay=np.diag(self.transition), p_start=self.start)

    def parameters(self) -> pd.DataFrame:
        moves = {f"state_{i + 1}_to_{j + 1}": chance for (i, j), chance in np.ndenumerate(self.transition)}
        return pd.Series(moves).to_frame("estimate")


def journeys(panel: Panel) -> Table:
    """In the order of the sample that models learn from."""
    limits = {"now": panel.last, "steps_apart": panel.steps_apart, "longest": LONGEST_JOURNEY}
    return RowQuery(SQL / "journeys.sql", panel=panel.rows, **limits).table()


def shares_with_target(panel: Panel) -> np.ndarray:
    """Measured, since under a user's rule any segment may hold buyers of the brand."""
    statement = "SELECT segment, avg(with_target) AS share FROM panel WHERE observed GROUP BY segment"
    return (
        RowQuery(statement, panel=panel.rows)
        .df()
        .set_index("segment")["share"]
        .reindex(SEGMENTS, fill_value=0)
        .to_numpy()
    )


def _sequences(customers: pd.DataFrame) -> np.ndarray:
    codes = customers["journey"].to_numpy(dtype=bytes)
    digits = codes.view(np.int8).reshape(len(codes), -1) - ord("0")
    return np.maximum(digits, ENDED)
