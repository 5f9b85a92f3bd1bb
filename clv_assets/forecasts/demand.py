"""How the whole base departs from the purchase model: a season, a drifting level, and the size of orders."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.forecasts.calendar_weights import calendar_weights
from clv_assets.forecasts.chasing import unforeseen_season
from clv_assets.forecasts.closures import allow_for_closures
from clv_assets.forecasts.dates import days_ahead
from clv_assets.forecasts.gaussian_process import Part, posterior, slope, walk
from clv_assets.forecasts.season import (
    HALVES_A_YEAR,
    Season,
    half_months,
    relative_value,
    season_shape,
    value_variation,
)
from clv_assets.models.value import DAYS_PER_MONTH

# Standard deviations, on the log scale, that each kind of departure may have.
SEASON = (0, 0.05, 0.1, 0.2, 0.4, 0.8)
DRIFT = (0, 0.01, 0.03, 0.1, 0.3)
PASSING = (0.01, 0.03, 0.06, 0.12, 0.25)
# What does not last holds for a quarter, and then halves every quarter.
HOLDS_MONTHS, HALF_LIFE_MONTHS = 3, 3


@dataclass(frozen=True)
class Departure:
    """For each month ahead."""

    factor: np.ndarray
    season: np.ndarray  # The part of the factor that comes back every year.
    covariance: np.ndarray  # Of the factor's logarithm.


@dataclass(frozen=True)
class Demand:
    orders: Departure
    order_value: Departure

    def with_orders_times(self, factor: np.ndarray) -> Self:
        return replace(self, orders=replace(self.orders, factor=self.orders.factor * factor))


def no_demand(months: int) -> Demand:
    """The purchase model as it is, with a level that is taken to be unsure by a quarter."""
    ones = np.ones(months)
    return Demand(Departure(ones, ones, np.full((months, months), 0.25**2)), Departure(ones, ones, np.diag(0 * ones)))


def learn_demand(
    past: pd.DataFrame, orders: np.ndarray, revenue: np.ndarray, season: Season, first_day: date, day: date
) -> Demand:
    """`orders` and `revenue` are what the purchase model expects in each month from `day`.

    `past` has a row for each day up to `day`: `purchases`, `revenue`, `squares` (of the amounts), and the model's
    `expected_purchases` and `expected_revenue`, spread evenly over their month. `season` is the whole business's.
    """
    periods = allow_for_closures(_half_months(past, orders, revenue, first_day, day))
    periods = periods.assign(expected=periods.expected * periods.opening)[~periods.gap]
    ahead = periods[periods.month >= 0]
    factors, yearly, covariance = _orders(periods, season)
    of_orders = _by_month(ahead.month, ahead.expected, factors, yearly, covariance)
    of_value = _by_month(ahead.month, ahead.expected * ahead.value * factors, *_order_value(periods, season))

    sums = ahead.assign(plain=ahead.pace * ahead.days, if_open=ahead.expected / ahead.opening).groupby("month").sum()
    trading_days, open_share = (sums.expected / sums.plain).to_numpy(), (sums.expected / sums.if_open).to_numpy()
    factor = of_orders.factor * trading_days * ahead.restored.iloc[0]
    return Demand(Departure(factor, of_orders.season * open_share, of_orders.covariance), of_value)


def _half_months(
    past: pd.DataFrame, orders: np.ndarray, revenue: np.ndarray, first_day: date, day: date
) -> pd.DataFrame:
    """Past and coming days, gathered by half of the calendar month. `month` counts from 0 ahead, and is -1 before."""
    lengths = np.diff(days_ahead(day, len(orders)), prepend=0)
    month = np.repeat(np.arange(len(orders)), lengths)
    days = pd.date_range(day - timedelta(len(past)), periods=len(past) + len(month))
    pace = np.maximum(np.concatenate([past.expected_purchases, (orders / lengths)[month]]), 1e-9)
    takings = np.maximum(np.concatenate([past.expected_revenue, (revenue / lengths)[month]]), 1e-12)
    table = past[["purchases", "revenue", "squares"]].reset_index(drop=True).reindex(range(len(days)))
    table = table.assign(
        month=np.concatenate([np.full(len(past), -1), month]),
        half=half_months(days),
        age=((days - pd.Timestamp(first_day)).days + 0.5) / DAYS_PER_MONTH,
        pace=pace,
        value=takings / pace,
        expected=np.maximum(pace * calendar_weights(past.purchases.to_numpy(), pace, days), 1e-12),
        days=1,
    )
    halves = table.groupby(["month", "half"])
    sums = halves[["purchases", "revenue", "squares", "expected", "days"]].sum()
    return sums.join(halves[["age", "pace", "value"]].mean()).reset_index()


def _orders(periods: pd.DataFrame, season: Season) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each coming period: its factor, the part of that which is yearly, and the covariance of the logarithms."""
    known = periods[periods.month < 0]
    now, expected = len(known), known.expected.to_numpy()
    month = periods.month.to_numpy()[now:]
    seen = np.log((known.purchases.to_numpy() + 0.5) / (expected + 0.5)).clip(-2, 3)
    surprising = unforeseen_season(periods)
    assumed = surprising @ season.orders
    parts = _restless_parts(periods, now) | {
        "season": Part(surprising @ season_shape() @ surprising.T, SEASON),
        # The whole business's season counts only as far as it explains what the existing customers did.
        "misfit": slope(assumed, (0, 1) if assumed.any() else [0]),
        "level": slope(np.ones(len(periods)), [0.3]),
        # A model that sees a decline too steep errs in step with its own forecast.
        "pace": slope(np.log(periods.pace / periods.pace.iloc[now]).clip(-2, 2).to_numpy(), [0.5]),
    }
    means, covariance = posterior(parts, seen - assumed[:now], 1 / expected)
    yearly, average = _centred((assumed + means["season"] + means["misfit"])[now:], month)
    level, fade = average + (means["level"] + means["drift"])[now:], _fade(month)
    # Until a whole year has been seen, what looks like a new level may be a season.
    lasting = level * (periods.age.iloc[now] > 12)
    logs = yearly + lasting + fade * (level - lasting + means["pace"][now:])
    half = periods.half.to_numpy()[now:] % HALVES_A_YEAR
    return _bounded(logs, seen, assumed), np.exp(yearly), covariance + season.covariance[np.ix_(half, half)]


def _order_value(periods: pd.DataFrame, season: Season) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same for the value of an order."""
    known, half = periods[periods.month < 0], periods.half.to_numpy() % HALVES_A_YEAR
    now, bought = len(known), known.purchases.to_numpy() + 0.5
    month = periods.month.to_numpy()[now:]
    seen, assumed = relative_value((known.revenue / known.value).to_numpy(), bought), season.order_value[half]
    parts = _restless_parts(periods, now) | {
        "season": Part(season_shape()[np.ix_(half, half)], SEASON),
        "level": slope(np.ones(len(periods)), [0.01, 0.1]),
    }
    means, covariance = posterior(parts, seen - assumed[:now], value_variation(known) / bought)
    yearly, average = _centred((assumed + means["season"])[now:], month)
    level = average + means["level"] + means["drift"]
    # What the spend model has missed all along, such as first orders being smaller, it will go on missing.
    lasting = np.average(level[:now], weights=bought)
    logs = yearly + lasting + _fade(month) * (level[now:] - lasting)
    return _bounded(logs, seen, assumed), np.exp(yearly), covariance


def _restless_parts(periods: pd.DataFrame, now: int) -> dict[str, Part]:
    age = periods.age.to_numpy()
    ordinary_days = (periods.expected / periods.opening / periods.pace).to_numpy()
    return {
        # On the log of the log's age, the level wanders more while a business is young.
        "drift": walk(np.log(age / age[max(now - 1, 0)]), DRIFT),
        "passing": Part(np.diag(DAYS_PER_MONTH / 2 / np.maximum(ordinary_days, 1)), PASSING),
    }


def _centred(season: np.ndarray, month: np.ndarray) -> tuple[np.ndarray, float]:
    """A season whose factors average 1 over the coming year, and the level that was taken out of it."""
    average = np.log(np.exp(season[month < 12]).mean())
    return season - average, average


def _fade(month: np.ndarray) -> np.ndarray:
    return 0.5 ** (np.maximum(month + 1 - HOLDS_MONTHS, 0) / HALF_LIFE_MONTHS)


def _bounded(logs: np.ndarray, *seen: np.ndarray) -> np.ndarray:
    """As factors. The parts can add up to more than was ever seen."""
    extremes = np.concatenate([[0], *seen])
    return np.exp(np.clip(logs, extremes.min() - 0.1, extremes.max() + 0.1))


def _by_month(
    month: pd.Series, size: pd.Series, factors: np.ndarray, yearly: np.ndarray, covariance: np.ndarray
) -> Departure:
    weights = (month.to_numpy() == np.arange(month.max() + 1)[:, None]) * size.to_numpy()
    weights /= weights.sum(axis=1, keepdims=True)
    shares = weights * factors / (weights @ factors)[:, None]
    return Departure(weights @ factors, weights @ yearly, shares @ covariance @ shares.T)
