"""What one new customer will buy, learnt from the recent true cohorts."""

import warnings
from dataclasses import dataclass

import numpy as np

from clv_assets.models import BetaGeoNBD, ModelWarning, NotEnoughData
from clv_assets.models.value import DAYS_PER_MONTH
from clv_assets.valuation.panel import Panel

RECENT_MONTHS = 12
PRIOR_PURCHASES = 100  # at each age, the model counts for as much as this many observed purchases


@dataclass(frozen=True)
class NewCustomer:
    """Everyone acquired, one-time buyers included. Dropping out is already in `repeats`."""

    first_order: float
    repeat_order: float
    repeats: np.ndarray  # cumulative repeat purchases at 0, 0.5, 1, ... months after the first

    def repeats_by_age(self) -> np.ndarray:
        """In each month counted from the first purchase."""
        return np.diff(self.repeats[::2])

    def repeats_by_calendar(self) -> np.ndarray:
        """In the month of joining, of which half is left on average, and each one after."""
        return np.diff(self.repeats[1::2], prepend=0)


def learn_new_customer(panel: Panel, first_cohort: int, season: np.ndarray, months: int) -> NewCustomer:
    """BG/NBD gives the shape. At each age, what the latest twelve cohorts to reach it did corrects that shape."""
    past = len(panel)
    cohorts = first_cohort + np.flatnonzero(panel.first_seen[first_cohort:])
    if not len(cohorts):  # nobody has come since, so the early ones are all there is to go by
        cohorts = np.flatnonzero(panel.first_seen)
    ages = np.arange(2 * max(months, past) + 1) / 2
    shape = _model_repeats(panel, int(cohorts[-2 * RECENT_MONTHS :][0]), ages)

    actual, expected = np.zeros(past), np.zeros(past)
    cohorts_counted = np.zeros(past)
    for cohort in cohorts[::-1]:
        reached, size = past - cohort, panel.first_seen[cohort]
        month_ends = panel.first_days[cohort] / size / DAYS_PER_MONTH + np.arange(reached)
        counts = cohorts_counted[:reached] < RECENT_MONTHS
        actual[:reached] += counts * panel.repeats[cohort, cohort:]
        expected[:reached] += (
            counts * size * np.diff(np.interp(month_ends, ages, shape), prepend=0) * season[cohort:past]
        )
        cohorts_counted[:reached] += 1

    # Beyond the oldest cohort, the correction of its last half year stands, if that is more than a first-year quirk.
    observed = past - cohorts[0]
    late = slice(max(observed - 6, 12), observed)
    correction = np.full(len(ages), _shrunk(actual[late].sum(), expected[late].sum()))
    correction[:observed] = _shrunk(actual, expected)[:observed]
    repeats = np.cumsum(np.diff(shape, prepend=0) * correction[np.arange(len(ages)) // 2])
    return NewCustomer(*_order_values(panel, cohorts), repeats[: 2 * months + 1])


def _shrunk(actual: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return (actual + PRIOR_PURCHASES) / (expected + PRIOR_PURCHASES)


def _model_repeats(panel: Panel, first_cohort: int, ages: np.ndarray) -> np.ndarray:
    try:
        with warnings.catch_warnings(action="ignore", category=ModelWarning):  # the cohort backtest speaks for it
            model = BetaGeoNBD().fit(panel.rfm(first_cohort))
    except NotEnoughData:
        return np.zeros(len(ages))
    return np.asarray(model.new_customer_purchases(ages * DAYS_PER_MONTH))


def _order_values(panel: Panel, cohorts: np.ndarray) -> tuple[float, float]:
    """The mean first and repeat order of the latest cohorts, less the share that they had refunded."""
    recent = cohorts[-RECENT_MONTHS:]
    first_sales, repeat_sales = panel.first_sales[recent].sum(), panel.repeat_sales[recent].sum()
    first = first_sales / panel.first_seen[recent].sum()
    repeat = (repeat_sales + 10 * first) / (panel.repeats[recent].sum() + 10)  # a few repeats say little
    kept = max(1 + panel.refunds[recent].sum() / (first_sales + repeat_sales), 0) if first_sales + repeat_sales else 1
    return first * kept, repeat * kept
