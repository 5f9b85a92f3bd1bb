"""A multinomial logit with a ridge and an offset, which scikit-learn's lacks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import log_softmax

from clv_assets.models.encoding import Encoding

# Prior standard deviations on the log odds: of an intercept, and of the effect of one standard deviation of a feature.
INTERCEPT_SPREAD, EFFECT_SPREAD = 3.0, 0.2
CHUNK_ROWS = 10_000


@dataclass(frozen=True)
class Logit:
    """With few rows the effects shrink to nothing, and with none the forecast is the offset."""

    encoding: Encoding
    spreads: list[float]
    weights: list[list[float]]  # a row for the intercept and for each standardised term; a column for each outcome
    log_likelihood: float
    converged: bool

    @classmethod
    def fit(cls, table: pd.DataFrame, outcome: np.ndarray, offset: np.ndarray) -> Self:
        """`outcome` numbers the columns of `offset`, which holds each row's log odds before any feature."""
        if table.empty:
            return cls(Encoding({}, {}, [], []), [], [[0.0] * offset.shape[1]], 0.0, True)
        encoding = Encoding.learn(table, list(table.columns))
        spreads = encoding.matrix(table).std(axis=0).tolist()
        weights, log_likelihood, converged = _maximize(_design(table, encoding, spreads), outcome, offset)
        return cls(encoding, spreads, weights.tolist(), log_likelihood, converged)

    def design(self, table: pd.DataFrame) -> np.ndarray:
        return _design(table, self.encoding, self.spreads)

    def chances(self, table: pd.DataFrame, offset: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(self.design(table) @ self.weights + offset, axis=1))

    def covariance(
        self, table: pd.DataFrame, outcome: np.ndarray, offset: np.ndarray, customer: pd.Series
    ) -> np.ndarray:
        """Of the weights, outcome after outcome, allowing for one customer's rows being alike. Those rows adjoin."""
        design, chances = self.design(table), self.chances(table, offset)
        residuals = np.eye(chances.shape[1])[outcome] - chances
        prior = np.diag(np.tile(_precisions(design), chances.shape[1]))
        codes, scatter = pd.factorize(customer)[0], prior.copy()
        for rows in _chunks(np.searchsorted(codes, codes[::CHUNK_ROWS]), len(codes)):
            firsts = np.flatnonzero(np.diff(codes[rows], prepend=-1))
            scores = np.add.reduceat(_by_outcome(design[rows], residuals[rows]), firsts)
            scatter += scores.T @ scores
        inverse = np.linalg.inv(_information(design, chances) + prior)
        return inverse @ scatter @ inverse


def _design(table: pd.DataFrame, encoding: Encoding, spreads: list[float]) -> np.ndarray:
    terms = (encoding.matrix(table) - [mean for *_, mean in encoding.terms]) / spreads
    return np.column_stack([np.ones(len(table)), terms])


def _precisions(design: np.ndarray) -> np.ndarray:
    return np.array([INTERCEPT_SPREAD, *[EFFECT_SPREAD] * (design.shape[1] - 1)]) ** -2.0


def _maximize(design: np.ndarray, outcome: np.ndarray, offset: np.ndarray) -> tuple[np.ndarray, float, bool]:
    outcomes, precisions, picked = offset.shape[1], _precisions(design)[:, None], (np.arange(len(design)), outcome)
    # The features are strongly correlated. A search scaled by the curvature at its start takes a fifth of the steps.
    stride = len(design) // CHUNK_ROWS + 1
    curvature = stride * _information(design[::stride], np.exp(log_softmax(offset[::stride], axis=1)))
    scaling = np.linalg.inv(np.linalg.cholesky(curvature + np.diag(np.tile(precisions[:, 0], outcomes)))).T

    def weights_at(point: np.ndarray) -> np.ndarray:
        return (scaling @ point).reshape(outcomes, -1).T

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = weights_at(point)
        logs = log_softmax(design @ weights + offset, axis=1)
        errors = np.exp(logs)
        errors[picked] -= 1
        gradient = design.T @ errors + precisions * weights
        return (precisions * weights**2).sum() / 2 - logs[picked].sum(), gradient.T.ravel() @ scaling

    # The gradient is now in standard errors.
    found = minimize(loss, np.zeros(len(scaling)), jac=True, method="L-BFGS-B", options={"gtol": 1e-3, "ftol": 0})
    weights = weights_at(found.x)
    return weights, float((precisions * weights**2).sum() / 2 - found.fun), bool(np.abs(found.jac).max() < 1e-2)


def _information(design: np.ndarray, chances: np.ndarray) -> np.ndarray:
    total = np.zeros((design.shape[1] * chances.shape[1],) * 2)
    for rows in _chunks(np.arange(0, len(design), CHUNK_ROWS), len(design)):
        weighted = _by_outcome(design[rows], chances[rows])
        total += block_diag(*np.split(weighted.T @ design[rows], chances.shape[1])) - weighted.T @ weighted
    return total


def _by_outcome(design: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return (factors[:, :, None] * design[:, None, :]).reshape(len(design), -1)


def _chunks(starts: np.ndarray, end: int) -> Iterator[slice]:
    return map(slice, starts, [*starts[1:], end])
