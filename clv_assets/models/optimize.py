"""Deterministic maximum likelihood within bounds.

A search on a small sample finds the right hill; a few Newton steps on all the data then reach its top.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

# Minus the mean log-likelihood per customer, and its gradient.
Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]

SAMPLE_ROWS = 3000
# A gamma or beta shape at the upper bound means "everyone alike"; beyond it log-gamma differences lose their digits.
LOG_SHAPE_BOUNDS = np.log([1e-4, 1e5])
LOG_SCALE_BOUNDS = np.log([1e-8, 1e9])  # around the scale of the data


@dataclass(frozen=True)
class Optimum:
    point: np.ndarray
    log_likelihood: float
    covariance: np.ndarray  # NaN for a coordinate that the data do not pin down
    converged: bool


def maximize(
    loss: Loss, starts: Sequence[np.ndarray], bounds: np.ndarray, customers: float, sample_loss: Loss | None = None
) -> Optimum:
    rough = sample_loss or loss
    point = _search(rough, starts, bounds)
    point, value, gradient = _descend(loss, point, _hessian(rough, point, rough(point)[1]), bounds)
    hessian = _hessian(loss, point, gradient)
    if sample_loss and not _is_peak(point, gradient, hessian, bounds, customers):
        # On a flat ridge the sample can stop where the whole data would not.
        point = _search(loss, [point, *starts], bounds)
        point, value, gradient = _descend(loss, point, _hessian(loss, point, loss(point)[1]), bounds)
        hessian = _hessian(loss, point, gradient)
    gain = -gradient @ _newton_step(point, gradient, hessian, bounds) * customers
    covariance = _covariance(hessian * customers, (point > bounds[:, 0]) & (point < bounds[:, 1]))
    return Optimum(point, -value * customers, covariance, converged=bool(gain < 0.01))


def _search(loss: Loss, starts: Sequence[np.ndarray], bounds: np.ndarray) -> np.ndarray:
    options = {"ftol": 1e-12, "gtol": 1e-7, "maxiter": 500, "maxcor": 20}
    found = [minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options) for start in starts]
    return min(found, key=lambda result: result.fun).x


def _hessian(loss: Loss, point: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    step = 1e-5
    rows = np.array([(loss(point + step * unit)[1] - gradient) / step for unit in np.eye(len(point))])
    return (rows + rows.T) / 2


def _newton_step(point: np.ndarray, gradient: np.ndarray, hessian: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Downhill even where the surface is flat or a saddle, and not through a bound."""
    free = ~((point <= bounds[:, 0]) & (gradient > 0) | (point >= bounds[:, 1]) & (gradient < 0))
    curvature, axes = np.linalg.eigh(hessian[np.ix_(free, free)])
    step = np.zeros(len(point))
    step[free] = -axes @ (axes.T @ gradient[free] / np.maximum(np.abs(curvature), 1e-8))
    return step


def _descend(
    loss: Loss, point: np.ndarray, hessian: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """BFGS from an approximate Hessian, which L-BFGS-B cannot be given."""
    value, gradient = loss(point)
    curvature, axes = np.linalg.eigh(hessian)
    hessian = axes * np.maximum(np.abs(curvature), 1e-8) @ axes.T
    for _ in range(60):
        step = _newton_step(point, gradient, hessian, bounds)
        if -gradient @ step < 1e-13:
            break
        step /= max(1, np.abs(step).max() / 2)
        for shrink in 0.25 ** np.arange(5):
            trial = np.clip(point + shrink * step, *bounds.T)
            trial_value, trial_gradient = loss(trial)
            if trial_value < value:
                break
        else:
            break
        moved, change = trial - point, trial_gradient - gradient
        expected = hessian @ moved
        if moved @ change > 0 and moved @ expected > 0:
            hessian += np.outer(change, change) / (moved @ change) - np.outer(expected, expected) / (moved @ expected)
        point, value, gradient = trial, trial_value, trial_gradient
    return point, value, gradient


def _is_peak(point: np.ndarray, gradient: np.ndarray, hessian: np.ndarray, bounds: np.ndarray, size: float) -> bool:
    gain = -gradient @ _newton_step(point, gradient, hessian, bounds) * size
    return bool(gain < 1e-3 and np.linalg.eigvalsh(hessian).min() > 1e-6)


def _covariance(information: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The inverse of the observed information, leaving out coordinates at a bound or along a flat direction."""
    covariance = np.full(information.shape, np.nan)
    curvature, axes = np.linalg.eigh(information[np.ix_(inside, inside)])
    block = axes / np.maximum(curvature, 1e-8) @ axes.T
    flat = np.diag(block) > 10**2  # on the log scale: an interval of over eight orders of magnitude either way
    block[flat], block[:, flat] = np.nan, np.nan
    covariance[np.ix_(inside, inside)] = block
    return covariance
