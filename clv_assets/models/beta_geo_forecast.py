"""Expected purchases of a live customer in the beta-geometric models.

The textbook formula divides by a - 1 and needs a hypergeometric function that overflows for heavy buyers. Given the
dropout chance p the answer is elementary, so this integrates over p, which is finite and smooth for all parameters.
"""

import numpy as np
from numpy.polynomial import chebyshev

from clv_assets.models.histories import distinct_rows

# A trapezoid rule in logit(p): even steps where the integrand bends, then ever longer ones through both tails.
_STEPS = np.arange(-23, 16.1, 0.4)
_RIGHT, _LEFT = np.exp(_STEPS - 4), np.exp(-_STEPS - 11)
_NODES, _LOG_WIDTHS = _STEPS + _RIGHT - _LEFT, np.log(1 + _RIGHT + _LEFT)
_BLOCK = 2**15  # elements worked on at once, to stay in the processor's cache


def purchases_while_alive(
    shape: np.ndarray, elapsed: np.ndarray, a: float, b: np.ndarray, days: np.ndarray, k: int, stage: int
) -> np.ndarray:
    """(rows, days) for a rate from Gamma(shape, elapsed) and dropout from Beta(a, b), with `stage` of k passed."""
    groups, group = distinct_rows(shape)
    # For one shape the answer is smooth in log(1 + reach) and log b, so exact values on a small grid give all the rest.
    pace, log_b = np.maximum(shape, 1) / elapsed, np.log(b)
    longest = np.maximum(_largest(np.log1p(pace * days.max(initial=0)), group, len(groups)), 1e-3)
    lowest = -_largest(-log_b, group, len(groups))
    spread = _largest(log_b, group, len(groups)) - lowest
    times = chebyshev.chebpts1(int(15 + (2.5 + 1.5 * k) * longest.max(initial=0)))
    levels = chebyshev.chebpts1(int(7 + 3 * spread.max()) if spread.any() else 1)
    if len(groups) * len(levels) * len(times) >= len(shape) * len(days):
        return _integrate(shape, a, b, days / elapsed[:, None], k, stage)

    grid_shape = np.repeat(shape[groups], len(levels))
    grid_b = np.exp(lowest[:, None] + np.outer(spread, (levels + 1) / 2)).ravel()
    reach = np.repeat(np.expm1(np.outer(longest, (times + 1) / 2)), len(levels), axis=0)
    exact = _integrate(grid_shape, a, grid_b, reach / np.maximum(grid_shape, 1)[:, None], k, stage) / reach
    series = _to_series(levels) @ exact.reshape(len(groups), len(levels), -1) @ _to_series(times).T
    level = 2 * (log_b - lowest[group]) / np.maximum(spread, 1e-300)[group] - 1

    result = np.empty((len(shape), len(days)))
    step = _BLOCK // max(len(days), len(times)) + 1
    for start in range(0, len(shape), step):
        rows = slice(start, start + step)
        own = np.einsum(
            "rl,rlt->tr", chebyshev.chebvander(level[rows], len(levels) - 1), series[group[rows]], order="C"
        )
        reach = np.outer(days, pace[rows])
        position = np.log1p(reach) * (2 / longest[group[rows]]) - 1
        result[rows] = (reach * chebyshev.chebval(position, own, tensor=False)).T
    return np.maximum(result, 0, out=result)


def _largest(values: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    largest = np.full(groups, -np.inf)
    np.maximum.at(largest, group, values)
    return largest


def _to_series(points: np.ndarray) -> np.ndarray:
    """The matrix that turns values at Chebyshev points into the coefficients of their series."""
    basis = chebyshev.chebvander(points, len(points) - 1).T
    return basis / (basis**2).sum(axis=1, keepdims=True)


def _integrate(shape: np.ndarray, a: float, b: np.ndarray, ahead: np.ndarray, k: int, stage: int) -> np.ndarray:
    """Average over p. `ahead` is (rows, points): the time ahead as a multiple of the rate's `elapsed`."""
    result = np.empty(ahead.shape)
    step = _BLOCK // (ahead.shape[1] * len(_NODES) + 1) + 1
    for start in range(0, len(shape), step):
        rows = slice(start, start + step)
        log_stay, weights = _beta_rule(a, b[rows, None])
        given_p = _given_dropout(shape[rows, None, None], ahead[rows, :, None], log_stay[:, None], k, stage)
        result[rows] = (given_p @ weights[:, :, None])[:, :, 0]
    return np.maximum(result, 0, out=result)


def _beta_rule(a: float, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Nodes, as log(1 - p), and weights for a mean over Beta(a, b)."""
    logit = np.log((a + 1) / (b + 1)) + np.sqrt(1 / (a + 1) + 1 / (b + 1)) * _NODES
    shared = np.log1p(np.exp(-np.minimum(np.abs(logit), 200)))
    log_p, log_stay = np.minimum(logit, 0) - shared, np.minimum(-logit, 0) - shared
    log_weights = a * log_p + b * log_stay + _LOG_WIDTHS
    weights = np.exp(np.maximum(log_weights - log_weights.max(axis=1, keepdims=True), -200))
    matter = weights.max(axis=0) > 1e-18
    return log_stay[:, matter], (weights / weights.sum(axis=1, keepdims=True))[:, matter]


def _given_dropout(shape: np.ndarray, ahead: np.ndarray, log_stay: np.ndarray, k: int, stage: int) -> np.ndarray:
    """The sum over n of (1 - p)^(n - 1) P(the n-th purchase comes in time), with the rate averaged out."""
    if k == 1:
        p = -np.expm1(log_stay)
        return np.expm1(-shape * np.log1p(ahead * p)) / -p
    # The k-th roots of unity pick every k-th stage out of the negative binomial's generating function.
    log_stay = np.maximum(log_stay, -18)  # nearer to p = 1 the terms cancel, and the answer no longer moves
    log_root = log_stay / k
    rest = -np.expm1(log_root)
    total = np.expm1(stage * log_root - shape * np.log1p(ahead * rest)) * (np.exp(log_root) / -rest)
    for turn in range(1, k // 2 + 1):
        angle = 2 * np.pi * turn / k
        root = np.exp(log_root + 1j * angle)
        factor = root / (1 - root) * (1 if 2 * turn == k else 2)  # the other roots are these ones' conjugates
        # factor (1 - root^stage (1 + ahead (1 - root))^-shape), in real numbers, which are several times quicker.
        along, across = ahead * (1 - root.real), ahead * -root.imag
        size = np.exp(stage * log_root - shape / 2 * np.log1p(along * (2 + along) + across * across))
        phase = np.angle(factor) + stage * angle - shape * np.arctan2(across, 1 + along)
        total += factor.real - np.abs(factor) * size * np.cos(phase)
    return total / (k * np.exp(log_stay))
