"""Today's forecast for every customer, and for the base month by month."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.core.settings.value import Value
from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.forecasts.blend import Paths
from clv_assets.forecasts.dates import add_months
from clv_assets.forecasts.forecaster import Forecaster
from clv_assets.forecasts.forecasting import HORIZON_SPANS, sums_over
from clv_assets.models.value import discount_factors

# Someone who is probably gone is for win-back and no longer at risk. One who bought lately must be more
# surely gone, since in many businesses half of all first-time buyers never return.
LAPSED_BELOW, LAPSED_AFTER_DAYS, RECENT_LAPSED_BELOW = 0.5, 90, 0.25


@dataclass(frozen=True)
class Scorer:
    """The published model: from rows of `customer_features` to rows of `customer_scores`."""

    forecaster: Forecaster
    as_of: str
    month_weights: np.ndarray  # What a unit of each month's revenue adds to CLV.

    @classmethod
    def of(cls, forecaster: Forecaster, as_of: date, value: Value) -> Self:
        discounts = discount_factors(value.horizon_months, value.annual_discount_rate)
        return cls(forecaster, as_of.isoformat(), discounts * value.share_of_revenue)

    def predict(self, customers: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([self._scores(batch, paths) for batch, _, paths in self.forecaster.batches(customers)])

    def _scores(self, customers: pd.DataFrame, paths: Paths) -> pd.DataFrame:
        candidates, months = self.forecaster.candidates, len(self.month_weights)
        # Whoever is going to buy has not left, even if the purchase model has given up on them.
        alive = candidates.baseline.p_alive(candidates.encoding.with_covariates(customers))
        alive = np.clip(np.maximum(alive, paths.chances[12]), 1e-12, 1)
        silent = (customers.age_days - customers.recency_days).to_numpy() >= LAPSED_AFTER_DAYS
        scores = {
            "p_alive": alive,
            "p_lapse": 1 - alive,
            "lapsed": alive < np.where(silent, LAPSED_BELOW, RECENT_LAPSED_BELOW),
        }
        for horizon, forecast in self.forecaster.by_horizon(customers, paths).items():
            scores |= {f"{name}_{horizon}m": values for name, values in forecast.items()}
        scores["next_purchase_date"] = np.datetime64(self.as_of, "us") + _days_to_purchase(paths, candidates.days)
        if self.forecaster.has_amounts:
            clv = paths.revenue[:, :months] @ self.month_weights
            low, high = self.forecaster.customer_range(customers, paths, clv, months)
            retained = clv / alive
            at_risk = np.where(scores["lapsed"], 0, retained * (1 - alive))
            scores |= {"clv": clv, "clv_low": low, "clv_high": high}
            scores |= {"value_if_retained": retained, "value_at_risk": at_risk}
        return pd.DataFrame(scores, customers.index)

    def rows(self, customers: pd.DataFrame) -> pd.DataFrame:
        return customers[["customer_id"]].join(self.predict(customers))


def _days_to_purchase(paths: Paths, days: np.ndarray) -> np.ndarray:
    """The median wait for the next purchase, should there be one within a year."""
    month, quarter, year = (paths.chances[months] for months in (1, 3, 12))
    half = year / 2
    # The Poisson rate at which buyers make this many purchases in the month, to within 7%.
    count = np.maximum(paths.purchases[:, 0] / np.maximum(month, 1e-300), 1 + 1e-6)
    rate = count - 1 / count
    early = -np.log1p(np.minimum(half / np.maximum(month, 1e-300), 1 - 1e-9) * np.expm1(-rate)) / rate * days[0]
    middle = days[0] + (days[2] - days[0]) * (half - month) / np.maximum(quarter - month, 1e-300)
    late = days[2] * (days[11] / days[2]) ** np.clip((half - quarter) / np.maximum(year - quarter, 1e-300), 0, 1)
    return np.select([half <= month, half <= quarter], [early, middle], late).astype(int).astype("timedelta64[D]")


def score_everyone(scorer: Scorer, features: Query) -> Table:
    text = "SELECT * REPLACE (next_purchase_date::DATE AS next_purchase_date) FROM scores ORDER BY customer_id"
    return RowQuery(text, scores=features.map(scorer.rows)).table()


def base_forecasts(scorer: Scorer, features: Query) -> dict[str, pd.DataFrame]:
    """The sums over all customers: by month, and from today to each horizon."""
    forecaster, as_of = scorer.forecaster, date.fromisoformat(scorer.as_of)
    sums, demand = sums_over(features, forecaster), forecaster.candidates.demand
    months = range(len(forecaster.candidates.days))
    monthly = forecaster.totals(sums, {month + 1: slice(month, month + 1) for month in months})
    monthly = monthly.assign(
        month_start=[add_months(as_of, month) for month in months],
        demand_factor=monthly.expected_purchases / monthly.pop("plain_purchases").clip(1e-300),
        season_factor=demand.orders.season,
    )
    if forecaster.has_amounts:
        monthly["order_value_factor"] = demand.order_value.factor
    clv_months = len(scorer.month_weights)
    totals = forecaster.totals(sums, HORIZON_SPANS | {clv_months: slice(0, clv_months)}).drop(columns="plain_purchases")
    return {
        "monthly_forecast": monthly.drop(columns="customers").reset_index(names="month_number"),
        "forecast_totals": totals.sort_index().reset_index(names="horizon_months"),
    }
