"""How the whole base departs from the purchase model: a season, a drifting level, and the size of orders."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from clv_assets.forecasts.calendar_weights import calendar_weights
from clv_assets.forecasts.closures import HALVES_A_YEAR, allow_for_closures
from clv_assets.forecasts.dates import days_ahead
from clv_assets.forecasts.gaussian_process import Part, posterior
from clv_assets.models.value import DAYS_PER_MONTH

# Standard deviations, on the log scale, that each kind of departure may have.
SEASON = (0, 0.05, 0.1, 0.2, 0.4, 0.8)
DRIFT = (0, 0.01, 0.03, 0.1, 0.3)
PASSING = (0.01, 0.03, 0.06, 0.12, 0.25)
# All but the season holds for a quarter, and then halves every quarter.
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


def no_demand(months: int) -> Demand:
    """The purchase model as it is, with a level that is taken to be unsure by a quarter."""
    ones = np.ones(months)
    return Demand(Departure(ones, ones, np.full((months, months), 0.25**2)), Departure(ones, ones, np.diag(0 * ones)))


def learn_demand(past: pd.DataFrame, orders: np.ndarray, revenue: np.ndarray, first_day: date, day: date) -> Demand:
    """`orders` and `revenue` are what the purchase model expects in each month from `day`.

    `past` has a row for each day up to `day`: `purchases`, `revenue`, `squares` (of the amounts), and the model's
    `expected_purchases` and `expected_revenue`, spread evenly over their month.
    """
    periods = allow_for_closures(_half_months(past, orders, revenue, first_day, day))
    periods = periods.assign(expected=periods.expected * periods.opening)[~periods.gap]
    known = periods[periods.month < 0]
    bought, expected, value = (known[name].to_numpy() for name in ("purchases", "expected", "value"))
    shared = _shared_parts(periods, len(known))

    # A model that overreacts to a busy spell, or sees a decline too steep, errs in step with its own forecast.
    pace = np.log(periods.pace / periods.pace.iloc[len(known)]).clip(-2, 2).to_numpy()
    surprise = np.log((bought + 0.5) / (expected + 0.5)).clip(-2, 3)
    parts = shared | {"level": Part(np.ones((len(periods),) * 2), [0.3]), "pace": Part(np.outer(pace, pace), [0.5])}
    order_factors, of_orders = _departure(periods, periods.expected, parts, surprise, 1 / expected)

    # Orders tend to be larger when there are more of them.
    busy = np.concatenate([surprise * expected / (expected + 100), np.log(order_factors)])
    parts = shared | {"level": Part(parts["level"].shape, [0.01, 0.1]), "busy": Part(np.outer(busy, busy), [0.3])}
    # Refunds can outweigh a period's sales.
    relative = np.maximum((known.revenue.to_numpy() + value / 2) / ((bought + 0.5) * value), 0.2)
    spread = known.squares.sum() * bought.sum() / max(known.revenue.sum() ** 2, 1e-12) - 1
    shares = periods.expected * periods.value * np.concatenate([np.ones(len(known)), order_factors])
    _, of_value = _departure(periods, shares, parts, np.log(relative), max(spread, 1e-6) / (bought + 0.5))
    sums = (
        periods.assign(plain=periods.pace * periods.days, if_open=periods.expected / periods.opening)
        .iloc[len(known) :]
        .groupby("month")
        .sum()
    )
    trading_days = (sums.expected / sums.plain).to_numpy()
    open_share = (sums.expected / sums.if_open).to_numpy()
    return Demand(
        Departure(of_orders.factor * trading_days, of_orders.season * open_share, of_orders.covariance), of_value
    )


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
        half=days.year * HALVES_A_YEAR + days.month * 2 + (days.day > 15),
        age=((days - pd.Timestamp(first_day)).days + 0.5) / DAYS_PER_MONTH,
        pace=pace,
        value=takings / pace,
        expected=np.maximum(pace * calendar_weights(past.purchases.to_numpy(), pace, days), 1e-12),
        days=1,
    )
    halves = table.groupby(["month", "half"])
    sums = halves[["purchases", "revenue", "squares", "expected", "days"]].sum()
    return sums.join(halves[["age", "pace", "value"]].mean()).reset_index()


def _shared_parts(periods: pd.DataFrame, known: int) -> dict[str, Part]:
    half, age = periods.half.to_numpy(), periods.age.to_numpy()
    apart = np.abs(half[:, None] - half) % HALVES_A_YEAR
    months_apart = np.minimum(apart, HALVES_A_YEAR - apart) / 2
    # A random walk out from today, both ways. On the log of the log's age, it wanders more while a business is young.
    when = np.log(age / age[max(known - 1, 0)])
    walk = np.where(np.outer(when, when) > 0, np.minimum(np.abs(when)[:, None], np.abs(when)), 0)
    # How many ordinary days' orders a period holds.
    length = (periods.expected / periods.opening / periods.pace).to_numpy()
    return {
        "season": Part(0.5**months_apart, SEASON),
        "drift": Part(walk, DRIFT),
        "passing": Part(np.diag(DAYS_PER_MONTH / 2 / np.maximum(length, 1)), PASSING),
    }


def _departure(
    periods: pd.DataFrame, size: pd.Series, parts: dict[str, Part], seen: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, Departure]:
    """The factor for each coming period, and the same by month, where `size` is each period's weight."""
    means, covariance = posterior(parts, seen, noise)
    ahead = slice(len(seen), None)
    month = periods.month.to_numpy()[ahead]
    season = means.pop("season")[ahead]
    fade = 0.5 ** (np.maximum(month + 1 - HOLDS_MONTHS, 0) / HALF_LIFE_MONTHS)
    # The purchase model was fitted to the average season, so the season's own average is a level, and fades.
    average = np.log(np.exp(season[month < 12]).mean())
    season, level = season - average, np.sum(list(means.values()), axis=0)[ahead] + average
    # The parts can add up to more than was ever seen.
    factors = np.exp(np.clip(season + fade * level, min(seen.min(), 0) - 0.1, max(seen.max(), 0) + 0.1))

    weights = (month == np.arange(month[-1] + 1)[:, None]) * size.to_numpy()[ahead]
    weights /= weights.sum(axis=1, keepdims=True)
    shares = weights * factors / (weights @ factors)[:, None]
    return factors, Departure(weights @ factors, weights @ np.exp(season), shares @ covariance @ shares.T)
