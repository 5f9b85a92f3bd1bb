"""How orders fall on the days of the week and of the month."""

import numpy as np
import pandas as pd

FEWEST_CYCLES = 3


def calendar_weights(actual: np.ndarray, expected: np.ndarray, days: pd.DatetimeIndex) -> np.ndarray:
    """A weight around 1 for each of `days`, learnt from the last year of the first ones, whose orders are known."""
    year = slice(max(0, len(actual) - 364), len(actual))
    weights = np.ones(len(days))
    # Days of the month go first: where every order is dated the 1st, weekdays would show a pattern by chance.
    for group, size in ((days.day.to_numpy() - 1, 31), (days.dayofweek.to_numpy(), 7)):
        open_days = weights[year].sum() ** 2 / (weights[year] ** 2).sum()
        if open_days >= FEWEST_CYCLES * (size - 1) - 1 and actual[year].any():
            weights *= _shrunken_ratios(actual[year], expected[year] * weights[year], group[year], size)[group]
    return weights


def _shrunken_ratios(actual: np.ndarray, expected: np.ndarray, group: np.ndarray, size: int) -> np.ndarray:
    """Each group's actual over expected, drawn towards 1 unless the groups differ by far more than their noise."""
    expected = np.maximum(expected * actual.sum() / expected.sum(), 1e-12)
    exposure = np.maximum(np.bincount(group, expected, size), 1e-12)
    ratios = np.bincount(group, actual, size) / exposure
    scatter = np.bincount(group, (actual - ratios[group] * expected) ** 2, size) / exposure**2
    days = np.bincount(group, expected, size) ** 2 / np.maximum(np.bincount(group, expected**2, size), 1e-24)
    noise = np.maximum(scatter * days / np.maximum(days - 1, 0.01), 1 / exposure)
    spread = max(0.0, np.average((ratios - 1) ** 2 - 2 * noise, weights=exposure))
    return 1 + (ratios - 1) * spread / (spread + noise)
