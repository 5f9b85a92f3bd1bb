"""Telling new customers from older ones whom the log had not yet seen, and forecasting both."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clv_assets.models.value import DAYS_PER_MONTH
from clv_assets.valuation.panel import Panel
from clv_assets.valuation.trend import project_counts

FEWEST_MONTHS = 3  # in less, nothing tells a new customer from an old one
SETTLED = 0.9  # cohorts are true once the log reaches back far enough to recognise this share of returning customers
UNSEEN_GAP_MONTHS = 36  # how far before the log an older customer's last purchase may lie
GROWTH_PENALTY = (0.15 / 0.05) ** 2  # monthly counts stray by some 15%, and grow by some 5%


@dataclass(frozen=True)
class Arrivals:
    new: np.ndarray  # for each month ahead
    unseen: np.ndarray  # older customers who will buy for the first time since the log began
    log_covariance: np.ndarray
    first_true_cohort: int = 0
    past_unseen: np.ndarray | float = 0.0  # the same among those first seen in each past month

    @classmethod
    def steady(cls, per_month: float, months: int) -> Self:
        return cls(np.full(months, per_month), np.zeros(months), np.zeros((months, months)))


def known_arrivals(joined: np.ndarray, months: int) -> Arrivals:
    """Where the day of joining is recorded, nobody is taken for new. Month 0 may be incomplete."""
    if _is_closed(joined, np.ones(len(joined))):
        return Arrivals.steady(0.0, months)
    new = project_counts(joined[len(joined) > 1 :], months)
    return Arrivals(new.expected, np.zeros(months), new.log_covariance)


def forecast_arrivals(panel: Panel, season: np.ndarray, months: int) -> Arrivals:
    """`season` is that of all purchases, from the log's first month on."""
    first_seen, returns, past, whole = panel.first_seen, panel.returns, len(panel), panel.first_whole_month
    if past < FEWEST_MONTHS or _is_closed(first_seen, returns.sum(axis=1)) or _has_just_closed(panel):
        return Arrivals.steady(0.0, months)

    recognised = _share_recognised(returns, whole, np.arange(past + months) - 1 + panel.opening)
    returning = returns.sum(axis=1) / recognised[:past]
    second = whole + 1  # too little lies behind the months before it to say
    returning[:second] = returning[second] * season[:second] / season[second]
    unrecognised = np.maximum(returning - returns.sum(axis=1), 0)
    early = slice(whole, min(whole + 12, past))
    older = _share_that_predates_log(first_seen[early] / season[early], unrecognised[early] / season[early])
    older *= not _opens_like_any_cohort(panel, season)
    past_unseen = np.minimum(older * unrecognised, 0.9 * first_seen)

    new = project_counts((first_seen - past_unseen)[whole:], months, (0.25 * past_unseen[whole:]) ** 2, season[whole:])
    unseen = older * (returning / season[:past])[-12:].mean() * (1 - recognised[past:]) * season[past:]
    unsettled = int(np.sum(older * (1 - recognised[:past]) > 1 - SETTLED))
    mostly_older = np.flatnonzero(past_unseen > first_seen / 2)
    first_true = min(max(unsettled, whole + 1, *(mostly_older + 1).tolist()), past // 2) if older else 0
    return Arrivals(new.expected, unseen, new.log_covariance, first_true, past_unseen)


def _is_closed(first_seen: np.ndarray, returning: np.ndarray) -> bool:
    """Whether newcomers stopped, for longer than chance or an earlier pause explains, while others went on buying."""
    arrived = np.flatnonzero(first_seen)
    since = len(first_seen) - 1 - arrived[-1]
    missing = since * first_seen[: arrived[-1] + 1][-3:].mean()
    return bool(since >= np.diff(arrived).max(initial=1) and missing > 10 and returning[arrived[-1] + 1 :].any())


def _has_just_closed(panel: Panel) -> bool:
    """The same within the last month, where only a hundred missing newcomers will do."""
    unusual_days = panel.quiet_days[-1] - panel.quiet_days[:-1].max()
    return bool(unusual_days >= 5 and unusual_days * panel.first_seen[-1] / DAYS_PER_MONTH > 100)


def _share_recognised(returns: np.ndarray, whole: int, look_backs: np.ndarray) -> np.ndarray:
    """The share of returning customers whose previous purchase is within each of `look_backs` months.

    Long gaps can be seen only late in the log, so this is Lynden-Bell's (1971) estimate for truncated data.
    Beyond the longest gap that can be seen, gaps thin out by the power law that they followed towards it.
    """
    longest = len(returns) - 1 - whole
    if longest < 2:
        return np.ones(len(look_backs))
    gaps = np.arange(2, longest + 1)
    at_gap = np.array([returns[gap + whole :, gap].sum() for gap in gaps])
    within = np.array([returns[gap + whole :, : gap + 1].sum() for gap in gaps])
    shares = np.diff(np.cumprod(np.r_[1, (within + 1) / (within - at_gap + 1)]), prepend=0)

    span, lengths = max(longest // 3, 1), np.arange(1.0, longest + UNSEEN_GAP_MONTHS + 1)
    last, before = slice(longest - span, longest), slice(longest - 2 * span, longest - span)
    fall = (shares[before].sum() + 1e-9) / (shares[last].sum() + 1e-9)
    power = np.clip(np.log(fall) / np.log(lengths[last].mean() / lengths[before].mean()), 2, 20)
    tail = shares[last].sum() * lengths[longest:] ** -power / np.sum(lengths[last] ** -power)
    by_gap = np.cumsum(np.r_[shares, tail]) / (shares.sum() + tail.sum())
    return np.minimum(np.interp(look_backs, 1 + np.arange(len(by_gap)), by_gap), 1)


def _share_that_predates_log(first_seen: np.ndarray, unrecognised: np.ndarray) -> float:
    """0 for a log that began with the business, up to 1 for one cut from a long-running business.

    In the second, the early months hold a fading surplus of first-seen customers, of the size that the gaps predict.
    """
    time = np.arange(len(first_seen)) - (len(first_seen) - 1) / 2

    def misfit(share: float) -> float:
        logs = np.log(np.maximum(first_seen - share * unrecognised, 0.1 * first_seen) + 0.5)
        growth = time @ logs / (time @ time + GROWTH_PENALTY)
        fitted = np.exp(logs.mean() + growth * time) + share * unrecognised
        return float(np.sum(np.log((first_seen + 0.5) / fitted) ** 2) + GROWTH_PENALTY * growth**2)

    share = float(min(np.linspace(0, 1, 11), key=misfit))
    return share if share > 0.15 else 0.0  # a surplus so slight is chance


def _opens_like_any_cohort(panel: Panel, season: np.ndarray) -> bool:
    """Whether the first month's surplus is only a busy month.

    The first month of a running business catches its regulars, who buy again far more than later cohorts do.
    """
    first, span = panel.first_whole_month, min(3, len(panel) // 3)
    later = [cohort for cohort in range(max(first + 1, len(panel) // 3), len(panel) - span) if panel.first_seen[cohort]]
    if not (span and later) or panel.first_seen[first] > 3 * panel.first_seen[later].mean():
        return False
    # In a short log the later cohorts are older customers too, and a steep fall is likelier that than a season.
    if len(panel) < 12 and panel.first_seen[first] > 1.5 * panel.first_seen[first + 1]:
        return False

    def rate(cohorts: list[int]) -> float:
        months = np.add.outer(cohorts, np.arange(1, span + 1))
        return panel.returned[np.c_[cohorts], months].sum() / (panel.first_seen[cohorts] @ season[months].sum(axis=1))

    return bool(panel.first_seen[first]) and rate([first]) < 1.2 * rate(later)
