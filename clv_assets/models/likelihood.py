"""Fitting a purchase model's likelihood, with or without covariates.

Every such model has four parameters. The second is the scale of purchasing and the fourth that of dropout, and a
covariate z with coefficient g multiplies its scale by exp(-g z): a positive g means more purchases, or more dropout.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from clv_assets.models.collinearity import independent_columns
from clv_assets.models.histories import Histories, Parameter, thinned
from clv_assets.models.optimize import SAMPLE_ROWS, Loss, Optimum, maximize

# Each row's log-likelihood, and its derivatives by the logarithms of the four parameters.
Likelihood = Callable[[Sequence[Parameter], Histories], tuple[np.ndarray, Sequence[np.ndarray]]]
PURCHASING, DROPOUT = 1, 3
LARGEST_EFFECT = 25  # of one covariate, on the log scale; reached where it separates buyers from the rest entirely
BLOCK_ROWS = 8192  # few enough to stay in the processor's cache, which halves the time


def individual_parameters(base: np.ndarray, coefficients: np.ndarray, covariates: np.ndarray) -> list[Parameter]:
    params: list[Parameter] = [float(value) for value in base]
    if len(coefficients):
        for scale, effects in zip((PURCHASING, DROPOUT), coefficients.reshape(2, -1), strict=True):
            params[scale] = base[scale] * np.exp(np.clip(-covariates @ effects, -100, 100))
    return params


def mean_loss(likelihood: Likelihood, histories: Histories) -> Loss:
    """The loss at a point made of the four log parameters, then the purchasing and the dropout coefficients."""
    share = histories.weight / histories.weight.sum()
    spans = [slice(start, start + BLOCK_ROWS) for start in range(0, len(histories), BLOCK_ROWS)]
    blocks = [histories.take(rows, share[rows]) for rows in spans]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = 0.0, np.zeros(len(point))
        for block in blocks:
            values, slopes = likelihood(individual_parameters(np.exp(point[:4]), point[4:], block.covariates), block)
            value -= block.weight @ values
            gradient[:4] -= [block.weight @ slope for slope in slopes]
            if len(point) > 4:
                gradient[4:] += (block.weight * [slopes[PURCHASING], slopes[DROPOUT]] @ block.covariates).ravel()
        return value, gradient

    return loss


def fit_likelihood(
    likelihood: Likelihood, histories: Histories, starts: Sequence[np.ndarray], bounds: np.ndarray
) -> tuple[Optimum, np.ndarray]:
    """The optimum, for covariates in their own units, and which covariates carry information of their own."""
    centre = np.average(histories.covariates, axis=0, weights=histories.weight)
    centred = histories.covariates - centre
    spread = np.sqrt(np.average(centred**2, axis=0, weights=histories.weight))
    used = independent_columns(centred * (spread > 1e-12 * np.abs(centre)), 1e-9)
    standard = replace(histories, covariates=centred[:, used] / spread[used])
    limits = np.tile(LARGEST_EFFECT / np.abs(standard.covariates).max(axis=0), 2)
    sample = standard.take(*thinned(standard.weight, SAMPLE_ROWS)) if len(standard) > 2 * SAMPLE_ROWS else None
    optimum = maximize(
        mean_loss(likelihood, standard),
        [np.concatenate([start, 0 * limits]) for start in starts],
        np.vstack([bounds, np.column_stack([-limits, limits])]),
        histories.weight.sum(),
        mean_loss(likelihood, sample) if sample else None,
    )
    return _in_own_units(optimum, centre, spread, used), used


def _in_own_units(optimum: Optimum, centre: np.ndarray, spread: np.ndarray, used: np.ndarray) -> Optimum:
    """Undo the standardisation. An unused covariate gets a coefficient of 0 and no standard error."""
    count, kept = len(used), np.flatnonzero(used)
    change = np.zeros((4 + 2 * count, len(optimum.point)))
    change[:4, :4] = np.eye(4)
    for block, scale in enumerate((PURCHASING, DROPOUT)):
        columns = 4 + block * len(kept) + np.arange(len(kept))
        change[4 + block * count + kept, columns] = 1 / spread[kept]
        change[scale, columns] = centre[kept] / spread[kept]
    covariance = change @ np.nan_to_num(optimum.covariance) @ change.T
    unknown = (change != 0) @ np.isnan(np.diag(optimum.covariance)) | ~change.any(axis=1)
    covariance[unknown], covariance[:, unknown] = np.nan, np.nan
    return replace(optimum, point=change @ optimum.point, covariance=covariance)
