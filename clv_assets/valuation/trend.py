"""Carrying a monthly series forward, with its trend, its season and its uncertainty."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import linalg

LOOK_BACK_MONTHS = 60
GROWTH_KEPT = 0.5 ** (1 / 12)  # from one month to the next: no business keeps its growth rate, so it halves each year
# Spreads, in logs, from which the data choose: monthly noise, steps in the level, monthly growth, and the season.
SPREADS = np.array(list(product((0.03, 0.1, 0.3), (0.01, 0.08), (0.005, 0.03, 0.1), (0.0, 0.1, 0.3))))


@dataclass(frozen=True)
class Projection:
    expected: np.ndarray  # for each month ahead
    log_covariance: np.ndarray
    season: np.ndarray  # factors that average 1, for the months past and then those ahead


def project(values: np.ndarray, sampling_variance: np.ndarray, months: int) -> Projection:
    """Level, damped growth and season in the logs of positive `values`, whose own error has `sampling_variance`.

    This is a structural time series written as a Gaussian process, averaged over `SPREADS` by their evidence.
    So a pattern counts as a season only as far as the years agree, and a short series is held about level.
    """
    recent = np.log(values[-LOOK_BACK_MONTHS:])
    past, centre = len(recent), recent.mean()
    time = np.arange(past + max(months, 12))
    apart = np.abs(time[:, None] - time)
    growth = (GROWTH_KEPT**apart).cumsum(axis=0).cumsum(axis=1)
    # Neighbouring months are alike, but a December peak can also stand alone.
    seasonal = 0.5 * (apart % 12 == 0) + 0.5 * np.exp(-4 * np.sin(np.pi * apart / 12) ** 2)
    seasonal = seasonal - seasonal[0, :12].mean()
    parts = np.array([apart == 0, np.minimum.outer(time, time), growth, seasonal])

    evidence, means, covariances, seasons = [], [], [], []
    # Within one year, a rising season cannot be told from fast growth, and must not be carried on as that.
    for spread in SPREADS if past > 14 else SPREADS[SPREADS[:, 2] < 0.01]:
        prior = 25 + np.tensordot(spread**2, parts, 1)  # 25 leaves the level to the data
        factor = linalg.cho_factor(prior[:past, :past] + np.diag(sampling_variance[-past:]))
        weights, ahead = linalg.cho_solve(factor, recent - centre), prior[past:, :past]
        evidence.append(-0.5 * weights @ (recent - centre) - np.log(np.diag(factor[0])).sum())
        means.append(ahead @ weights)
        covariances.append(prior[past:, past:] - ahead @ linalg.cho_solve(factor, ahead.T))
        seasons.append(spread[3] ** 2 * seasonal[past : past + 12, :past] @ weights)

    belief = np.exp(evidence - np.max(evidence))
    belief /= belief.sum()
    covariance = np.tensordot(belief, covariances, 1) + np.cov(np.transpose(means), aweights=belief, ddof=0)
    season = np.exp(belief @ seasons)
    return Projection(
        np.exp(centre + belief @ means)[:months],
        covariance[:months, :months],
        (season / season.mean())[np.arange(-len(values), months) % 12],
    )


def project_counts(counts: np.ndarray, months: int, extra_variance: np.ndarray | float = 0.0) -> Projection:
    """`project` for counts, which may be zero."""
    shifted = counts + 0.5  # makes the log of a Poisson count nearly unbiased, except near zero
    typical = np.array([counts[max(n - 1, 0) : n + 2].mean() for n in range(len(counts))]) + 0.5
    projection = project(shifted, 1 / typical + extra_variance / shifted**2, months)
    # Near zero the shift would invent customers.
    invented = 0.5 * np.mean(counts[-12:] == 0) ** 2
    return Projection(np.maximum(projection.expected - invented, 0), projection.log_covariance, projection.season)
