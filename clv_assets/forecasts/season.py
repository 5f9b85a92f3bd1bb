"""The season of the whole business, newcomers included. It shows from the log's first day, and needs no model."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from clv_assets.core.sql import RowQuery
from clv_assets.forecasts.calendar_weights import calendar_weights
from clv_assets.forecasts.gaussian_process import Part, posterior, slope, walk
from clv_assets.forecasts.records import SQL
from clv_assets.models.value import DAYS_PER_MONTH
from clv_assets.purchases.history import History

HALVES_A_YEAR = 24
FEWEST_DAYS, MOST_DAYS = 270, 3 * 365
FEWEST_NEWCOMERS = 0.01
LIKE_NEXT_MONTH = 0.6  # The correlation of a season with itself a month later.
VALUE_SWING = 0.4  # How far the value of an order may swing with the season, beside the number of orders.


@dataclass(frozen=True)
class Season:
    """Logarithms of factors, for each half month from 1 January."""

    orders: np.ndarray
    order_value: np.ndarray
    covariance: np.ndarray  # Of the orders, at today's size of the business.


NO_SEASON = Season(np.zeros(HALVES_A_YEAR), np.zeros(HALVES_A_YEAR), np.zeros((HALVES_A_YEAR, HALVES_A_YEAR)))


def half_months(days: pd.DatetimeIndex) -> np.ndarray:
    """Their number since the year 0. The second half of a month starts on its 16th."""
    return np.asarray(days.year * HALVES_A_YEAR + (days.month - 1) * 2 + (days.day > 15))


def season_shape() -> np.ndarray:
    """How alike any two half months of the year are."""
    apart = np.abs(np.subtract.outer(np.arange(HALVES_A_YEAR), np.arange(HALVES_A_YEAR)))
    return LIKE_NEXT_MONTH ** (np.minimum(apart, HALVES_A_YEAR - apart) / 2)


def value_variation(sales: pd.DataFrame) -> float:
    """The squared coefficient of variation of an order's value."""
    return max(sales.squares.sum() * sales.purchases.sum() / max(sales.revenue.sum() ** 2, 1e-12) - 1, 1e-6)


def daily_sales(history: History, first_day: date, end_day: date) -> pd.DataFrame:
    """For every day up to `end_day`: `purchases`, `revenue`, and the `squares` of the amounts."""
    rows = {"purchases": history.purchases, "refunds": history.refunds}
    sales = RowQuery(SQL / "daily_sales.sql", first_day=first_day, end_day=end_day, **rows).df()
    return sales.set_index("day").reindex(pd.date_range(first_day, end_day, inclusive="left"), fill_value=0.0)


def business_sales(history: History) -> pd.DataFrame:
    return daily_sales(history, history.first_day, history.as_of)


def learn_season(sales: pd.DataFrame, day: date, newcomer_share: float) -> Season:
    """From the rows of `business_sales` before `day`. `newcomer_share` of last quarter's purchases were first ones."""
    first_day, sales = sales.index[0], sales[sales.index < pd.Timestamp(day)].iloc[-MOST_DAYS:]
    # Once newcomers have stopped, all that they add is the burst in which they came, and that is no season.
    if len(sales) < FEWEST_DAYS or newcomer_share < FEWEST_NEWCOMERS:
        return NO_SEASON
    periods = _open_half_months(sales, first_day)
    bought = periods.purchases.to_numpy() + 0.5

    # The points asked for are the half months of a year in which the business stays as it is today.
    half = np.r_[periods.index % HALVES_A_YEAR, np.arange(HALVES_A_YEAR)]
    age = np.pad(periods.age, (0, HALVES_A_YEAR), "edge")
    years, shape = (age - age[-1]) / 12, season_shape()[np.ix_(half, half)]
    passing = np.diag(DAYS_PER_MONTH / 2 / np.pad(periods.days, (0, HALVES_A_YEAR), constant_values=15))
    level = slope(np.ones(len(half)), [3])
    parts = {
        "season": Part(shape, (0, 0.1, 0.2, 0.4)),
        "passing": Part(passing, (0.02, 0.06, 0.15)),
        "drift": walk(years, (0.03, 0.1, 0.3)),
        "growth": slope(years, (0, 0.1, 0.4)),
        # A business that began with its log climbs steeply at first, as its first customers start to come back.
        "start": slope(np.log((age + 3) / (age[-1] + 3)), (0, 1)),
        "level": level,
    }
    orders, covariance = _season_in(parts, np.log(bought / periods.days.to_numpy()), 1 / bought)

    if (usual := periods.revenue.sum() / periods.purchases.sum()) <= 0:
        return Season(orders, NO_SEASON.order_value, covariance)
    parts = {
        "season": Part(shape, [VALUE_SWING * orders.std()]),
        "passing": Part(passing, (0.01, 0.05)),
        "drift": walk(years, (0.02, 0.1)),
        "level": level,
    }
    value = relative_value(periods.revenue.to_numpy() / usual, bought)
    return Season(orders, _season_in(parts, value, value_variation(periods) / bought)[0], covariance)


def relative_value(usual_orders: np.ndarray, bought: np.ndarray) -> np.ndarray:
    """The log of an order's value, from revenue in usual orders. `bought` has half a usual order added."""
    return np.log(np.maximum((usual_orders + 0.5) / bought, 0.2))  # Refunds can outweigh a period's sales.


def _open_half_months(sales: pd.DataFrame, first_day: pd.Timestamp) -> pd.DataFrame:
    """`days` counts ordinary days. Closures are left out, since on a log scale they would outweigh all else."""
    days = pd.DatetimeIndex(sales.index)
    half = half_months(days)
    month_means = sales.purchases.groupby(half // 2).transform("mean").to_numpy()
    weights = calendar_weights(sales.purchases.to_numpy(), month_means, days)
    halves = sales.assign(days=weights, age=((days - first_day).days + 0.5) / DAYS_PER_MONTH).groupby(half)
    periods = halves.sum().assign(age=halves.age.mean())
    ordinary = periods.days * sales.purchases.mean()
    return periods[(periods.days > 0.5) & ((periods.purchases >= 0.1 * ordinary) | (ordinary < 10))]


def _season_in(parts: dict[str, Part], seen: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    means, covariance = posterior(parts, seen - seen.mean(), noise)
    season = means["season"][-HALVES_A_YEAR:]
    return season - np.log(np.exp(season).mean()), covariance
