"""Carrying monthly counts forward, with their trend, their season and their uncertainty."""

from dataclasses import dataclass

import numpy as np

from clv_assets.forecasts.gaussian_process import Part, posterior, slope

LOOK_BACK_MONTHS = 48
GROWTH_KEPT = 0.5 ** (1 / 12)  # from one month to the next: no business keeps its growth rate, so it halves each year
# Within one year, a rising season cannot be told from growth, and must not be carried on as that.
MONTHS_TO_SEE_GROWTH = 13


@dataclass(frozen=True)
class Projection:
    expected: np.ndarray  # for each month ahead
    log_covariance: np.ndarray


def project_counts(
    counts: np.ndarray, months: int, extra_variance: np.ndarray | float = 0.0, season: np.ndarray | float = 1.0
) -> Projection:
    """A Poisson rate whose log has a level, a damped growth and a season. The counts may have an error of their own.

    `season` is the business's, for the months past and ahead. The counts may swing more or less than that, and any
    other pattern counts as a season only as far as the years agree. A short series is held about level.
    """
    recent, extra = counts[-LOOK_BACK_MONTHS:], np.broadcast_to(extra_variance, len(counts))[-LOOK_BACK_MONTHS:]
    past, logs = len(recent), np.log(recent + 0.5)
    assumed = np.log(np.broadcast_to(season, len(counts) + months)[-past - months :])
    parts, centre = _parts(past, months) | {"swing": slope(assumed, [0.5])}, logs.mean() + assumed
    for _ in range(10):  # Newton's steps, of which large counts need one or two
        rate = np.exp(logs)
        means, covariance = posterior(parts, logs + recent / rate - 1 - centre[:past], (rate + extra) / rate**2)
        fitted = centre + sum(means.values(), np.zeros(1))
        step = np.clip(fitted[:past] - logs, -1, 1)
        logs = logs + step
        if np.abs(step).max() < 0.1:
            break
    return Projection(np.exp(fitted[past:]), covariance)


def _parts(past: int, ahead: int) -> dict[str, Part]:
    time = np.arange(past + ahead)
    apart = np.abs(time[:, None] - time)
    growth = (GROWTH_KEPT**apart).cumsum(axis=0).cumsum(axis=1)
    # Neighbouring months are alike, but a December peak can also stand alone.
    season = 0.5 * (np.arange(12) == 0) + 0.5 * np.exp(-4 * np.sin(np.pi * np.arange(12) / 12) ** 2)
    long_enough = past >= MONTHS_TO_SEE_GROWTH
    return {
        "mean": Part(np.ones_like(growth), [5]),
        "noise": Part(np.eye(len(time)), [0.03, 0.1, 0.3]),
        "level": Part(np.minimum.outer(time, time), [0.01, 0.08]),
        "growth": Part(growth, [0.005, 0.03] if long_enough else [0.005]),
        "season": Part((season - season.mean())[apart % 12], [0, 0.1, 0.3, 1.5] if long_enough else [0, 0.1, 0.3]),
    }
