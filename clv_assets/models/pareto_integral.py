"""The integral at the heart of Pareto/NBD, by Gauss-Legendre quadrature.

Its closed form is a difference of two hypergeometric functions, which overflows for heavy buyers and has no usable
gradient. Here every term is positive and at most 1, and the same nodes give the derivatives.
"""

import numpy as np
from numpy.polynomial.legendre import leggauss

from clv_assets.models.histories import Parameter

NEGLIGIBLE = 27  # the integrand is cut off where it has fallen by this much on the log scale
_RULES = {hardest: leggauss(nodes) for hardest, nodes in {1: 6, 3: 10, 7: 16, 13: 28, np.inf: 64}.items()}
_BLOCK = 2**15  # elements worked on at once, to stay in the processor's cache


def decay_integrals(
    span: Parameter, scale_a: np.ndarray, power_a: Parameter, scale_b: np.ndarray, power_b: Parameter
) -> tuple[np.ndarray, ...]:
    """With A = 1 + t / scale_a and B alike, the integral of A^-power_a B^-power_b over t from 0 to `span`.

    Followed by the integrals of the same times log A, 1 / A, log B and 1 / B.
    """
    # In v = log(1 + t / the nearer scale) the integrand is log-concave, and smooth however the scales compare.
    a_is_near = scale_a <= scale_b
    near = np.minimum(scale_a, scale_b)
    ratio = near / np.maximum(scale_a, scale_b)
    growth, far_power = 1 - np.where(a_is_near, power_a, power_b), np.where(a_is_near, power_b, power_a)
    end = np.log1p(span / near)
    far_limit = np.minimum((NEGLIGIBLE + np.maximum(growth, 0) * end) / far_power, 100)
    end = np.minimum(end, np.log1p(np.expm1(far_limit) / ratio))
    end = np.minimum(end, NEGLIGIBLE / np.maximum(far_power * ratio - growth, 1e-9))
    difficulty = end + (np.abs(growth) * end + far_power * np.log1p(ratio * np.expm1(end))) / 4

    sums = np.empty((5, len(near)))
    easier = -1.0
    for hardest, (nodes, weights) in _RULES.items():
        chosen, step = np.flatnonzero((difficulty > easier) & (difficulty <= hardest)), _BLOCK // len(nodes)
        for start in range(0, len(chosen), step):
            rows = chosen[start : start + step]
            v = np.outer((nodes + 1) / 2, end[rows])
            stretch = np.expm1(v)
            far = ratio[rows] * stretch
            log_far = np.log1p(far)
            values = np.exp(growth[rows] * v - far_power[rows] * log_far)
            for index, term in enumerate(
                (values, values * v, values / (1 + stretch), values * log_far, values / (1 + far))
            ):
                sums[index, rows] = weights @ term
        easier = hardest
    sums *= near * end / 2
    return sums[0], *np.where(a_is_near, sums[1:3], sums[3:]), *np.where(a_is_near, sums[3:], sums[1:3])
