"""The plain Markov chain over segments, which every model here has to beat."""

import numpy as np
import pandas as pd

AWAY = 0  # the outcome of not being seen in the shop; the others are the segments' numbers
OUTCOMES = 8
WITH_TARGET, WITHOUT_TARGET = [1, 2, 4, 5], [3, 6, 7]


def outcomes(rows: pd.DataFrame) -> np.ndarray:
    return rows["next_segment"].fillna(AWAY).to_numpy(dtype=int)


def fit_chain(rows: pd.DataFrame) -> np.ndarray:
    """The chance of each outcome (column) after each segment (row; row 0 is unused)."""
    counts = np.zeros((OUTCOMES, OUTCOMES))
    np.add.at(counts, (rows["segment"].to_numpy(dtype=int), outcomes(rows)), 1)
    # One imagined move, spread like all moves, keeps a move that has not happened yet possible.
    counts += (counts.sum(axis=0) + 1) / (counts.sum() + OUTCOMES)
    return counts / counts.sum(axis=1, keepdims=True)


def lapse_chances(chain: np.ndarray, churn_after: int, months: int) -> np.ndarray:
    """The chance of lapsing within `months`, by present segment (row) and months of shopping without the brand."""
    lapsed = np.zeros((OUTCOMES, churn_after + 1))
    lapsed[:, -1] = 1
    for _ in range(months):
        lapsed[:, :-1] = (
            chain[:, [AWAY]] * lapsed[:, :-1]
            + chain[:, WITH_TARGET] @ lapsed[WITH_TARGET, :1]
            + chain[:, WITHOUT_TARGET] @ lapsed[WITHOUT_TARGET, 1:]
        )
    return lapsed
