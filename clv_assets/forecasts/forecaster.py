"""The published forecast of one date. Backtests and today's scores both come from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.forecasts.blend import Blend, Paths
from clv_assets.forecasts.candidates import Candidates, Outlook
from clv_assets.forecasts.dates import HORIZONS
from clv_assets.forecasts.ranges import LOW, customer_range, model_covariance, rate_variation, total_range

CELLS_AT_ONCE = 1_500_000  # Customers times months.


@dataclass(frozen=True)
class Forecaster:
    """Reads rows of `Records.features`. It holds models and monthly factors, and no customer's row."""

    candidates: Candidates
    blend: Blend
    history_months: float
    repeat_buyers: int  # In the sample.

    @classmethod
    def blending(
        cls, candidates: Candidates, weights: Mapping[str, float], sample: Outlook, months: float, repeat_buyers: int
    ) -> Self:
        blend = Blend.plain(weights, sample).calibrated(sample, candidates.demand.order_value.factor)
        used = {name: learner for name, learner in candidates.learners.items() if name in weights}
        return cls(replace(candidates, learners=used), blend, months, repeat_buyers)

    @property
    def has_amounts(self) -> bool:
        return self.candidates.baseline.spend is not None

    def batches(self, customers: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, Outlook, Paths]]:
        size = CELLS_AT_ONCE // len(self.candidates.days)
        for start in range(0, len(customers), size):
            outlook = self.candidates.outlook(batch := customers.iloc[start : start + size], self.blend.weights)
            yield batch, outlook, self.blend.paths(outlook)

    def by_horizon(self, customers: pd.DataFrame, paths: Paths) -> dict[int, dict[str, np.ndarray]]:
        forecasts = {}
        for months in HORIZONS:
            purchases = np.maximum(paths.purchases[:, :months].sum(axis=1), paths.chances[months])
            forecasts[months] = {"p_purchase": paths.chances[months], "expected_purchases": purchases}
            if self.has_amounts:
                revenue = paths.revenue[:, :months].sum(axis=1)
                low, high = self.customer_range(customers, paths, revenue, months)
                forecasts[months] |= {"expected_revenue": revenue, "revenue_low": low, "revenue_high": high}
        return forecasts

    def customer_range(
        self, customers: pd.DataFrame, paths: Paths, amount: np.ndarray, months: int
    ) -> tuple[np.ndarray, np.ndarray]:
        purchases, variation = paths.purchases[:, :months].sum(axis=1), self.candidates.baseline.order_value_variation
        return customer_range(
            amount, purchases, paths.chances[months], customers.frequency.to_numpy(), months, variation
        )

    def sums(self, customers: pd.DataFrame) -> pd.DataFrame:
        """By month, what `totals` needs. The sums of several batches add up."""
        return pd.concat([self.batch_sums(*batch) for batch in self.batches(customers)])

    def totals(self, sums: pd.DataFrame, spans: Mapping[int, slice]) -> pd.DataFrame:
        """The forecast for all customers over each span of months, with its 80% range."""
        sums = sums.sort_values(list(sums.columns)).groupby("month").sum()
        demand = self.candidates.demand
        of_orders = demand.orders.covariance + model_covariance(len(sums), self.history_months, self.repeat_buyers)
        measures = {"purchases": of_orders, "revenue": of_orders + demand.order_value.covariance}
        rows = {}
        for key, span in spans.items():
            part = sums.iloc[span]
            row = {"customers": int(part.customers.iloc[0]), "plain_purchases": part.plain_purchases.sum()}
            for name, covariance in list(measures.items())[: 1 + self.has_amounts]:
                noise = part[f"{name}_scatter"].sum() + np.sqrt(part[f"{name}_doubt"]).sum() ** 2
                low, high = total_range(part[name].to_numpy(), covariance[span, span], noise)
                # A total that may well be nothing at all.
                low *= bool(np.exp(-part.purchases.sum()) < LOW)
                row |= {f"expected_{name}": part[name].sum(), f"{name}_low": low, f"{name}_high": high}
            rows[key] = row
        return pd.DataFrame.from_dict(rows, orient="index")

    def batch_sums(self, customers: pd.DataFrame, outlook: Outlook, paths: Paths) -> pd.DataFrame:
        """`scatter` is variance that is new each month. `doubt`, about each customer's rate, lasts."""
        frequency, variation = customers.frequency.to_numpy(), self.candidates.baseline.order_value_variation
        doubt = rate_variation(frequency, 0)
        value = outlook.order_value * outlook.value_tilt
        return pd.DataFrame(
            {
                "month": np.arange(paths.purchases.shape[1]),
                "customers": len(customers),
                "plain_purchases": outlook.plain.sum(axis=0),
                "purchases": paths.purchases.sum(axis=0),
                "revenue": paths.revenue.sum(axis=0),
                "purchases_scatter": paths.purchases.sum(axis=0),
                "revenue_scatter": value @ paths.revenue * self.blend.value_scale * (1 + variation),
                "purchases_doubt": doubt @ paths.purchases**2,
                "revenue_doubt": doubt @ paths.revenue**2,
            }
        )
