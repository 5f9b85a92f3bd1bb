"""The hazard in each period of tenure: the data's own where there is much, a smooth curve where there is little."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from clv_assets.models.subscriptions.periods import LONGEST_TENURE_MONTHS, Periods
from clv_assets.models.subscriptions.tail import ParametricTail, has_a_shape

LONGEST_FORECAST_MONTHS = 240
ANCHOR_LEAVERS = 50  # the fewest from whom the tail takes its level


@dataclass(frozen=True)
class Baseline:
    hazards: list[float]  # in periods 1, 2, ...
    observed_periods: int  # beyond these it is extrapolated
    share_at_any_time: float
    share_with_notice: float


def baseline_hazards(periods: Periods, risk: np.ndarray, period_months: int, borrowed: np.ndarray | None) -> np.ndarray:
    """For a relative risk of 1, in periods 1, 2, and so on, beyond any tenure that can be asked for.

    `borrowed` is another group's hazard by month, which guides a group too small for a curve of its own.
    """
    leavers, exposure = periods.leavers()[1:], _exposure(periods, risk)[1:]
    if borrowed is not None and not has_a_shape(exposure, leavers):
        guide = by_period(borrowed, period_months)
        guide *= (leavers.sum() + 1) / (exposure @ guide[: len(exposure)] + 1)
    else:
        # The number of alike subscribers, at the baseline's risk, that would give these leavers.
        rate = np.divide(leavers, exposure, out=np.ones(len(leavers)), where=leavers > 0)
        alike = np.where(leavers > 0, leavers / -np.expm1(-rate), exposure)
        tail = ParametricTail().fit_counts(alike, leavers)
        guide = np.diff(tail.cumulative_hazard(np.arange(_period_count(period_months) + 1)))
    return follow_the_data(guide, exposure, leavers)


def by_period(by_month: np.ndarray, period_months: int) -> np.ndarray:
    months = _period_count(period_months) * period_months
    return np.pad(by_month, (0, months), mode="edge")[:months].reshape(-1, period_months).sum(axis=1)


def follow_the_data(guide: np.ndarray, exposure: np.ndarray, leavers: np.ndarray) -> np.ndarray:
    """A smooth hazard, corrected in each observed period as far as the data there bears out."""
    guide = np.clip(guide, 1e-9, 50)
    expected = exposure * guide[: len(exposure)]
    # A curve is drawn mostly by the crowded first periods, so the later ones say at what level it goes on.
    later = np.cumsum(leavers[::-1])[::-1] - leavers < ANCHOR_LEAVERS
    later[len(later) - min(12, len(later) // 3) :] = True
    earlier, level = (_correction(leavers[part].sum(), expected[part].sum()) for part in (~later, later))
    scaled = guide * np.where(np.arange(len(guide)) < (~later).sum(), earlier, level)
    expected = exposure * scaled[: len(exposure)]
    # Each period's departure is gamma with mean 1. How much they vary is chosen by marginal likelihood.
    weight = 2.0 ** np.arange(-1, 13)[:, None]
    evidence = gammaln(weight + leavers) - gammaln(weight) + weight * np.log(weight)
    best = weight[(evidence - (weight + leavers) * np.log(weight + expected)).sum(axis=1).argmax()]
    scaled[: len(exposure)] *= (leavers + best) / (expected + best)
    return scaled


def _correction(observed: float, expected: float) -> float:
    """Their ratio, less as much of it as chance would explain."""
    surprise = (observed - expected) ** 2 / (expected + 1)
    return ((observed + 1) / (expected + 1)) ** (1 - 2 / max(surprise, 2))


def _period_count(period_months: int) -> int:
    return (LONGEST_TENURE_MONTHS + LONGEST_FORECAST_MONTHS) // period_months + 4


def _exposure(periods: Periods, risk: np.ndarray) -> np.ndarray:
    """Time at risk, weighted by relative risk. Leavers count for the part of the period that they probably lasted."""
    leavers, seen = periods.leavers(), periods.at_risk() > 0
    stayers = np.maximum(periods.at_risk(risk) - periods.leavers(risk), 0) * seen
    when, their_risk = periods.last[periods.left], risk[periods.left]
    exposure = stayers + periods.leavers(risk) / 2
    for _ in range(10):
        hazard = np.clip(their_risk * leavers[when] / exposure[when], 1e-6, 50)
        exposure = stayers + np.bincount(when, their_risk * (1 / hazard - 1 / np.expm1(hazard)), len(leavers))
    return exposure
