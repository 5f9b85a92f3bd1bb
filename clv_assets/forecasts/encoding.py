"""Customers' features as the numbers that models read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.forecasts.records import covariate_column, signal_column
from clv_assets.models.collinearity import independent_columns
from clv_assets.models.encoding import Encoding as AttributeEncoding
from clv_assets.models.value import DAYS_PER_MONTH


@dataclass(frozen=True)
class Encoding:
    """Learnt on one date. A customer without covariates counts as average: having a row can give the future away."""

    covariates: list[str]
    attributes: AttributeEncoding | None
    signals: list[str]

    @classmethod
    def learn(cls, customers: pd.DataFrame, covariates: Sequence[str], signals: list[str]) -> Self:
        known = _attributes(customers, covariates).dropna(how="all")
        return cls(list(covariates), AttributeEncoding.learn(known, covariates) if known.size else None, signals)

    @property
    def covariate_labels(self) -> list[str]:
        return [f"{name} (covariate)" for name in self.attributes.names] if self.attributes else []

    def with_covariates(self, customers: pd.DataFrame) -> pd.DataFrame:
        if not self.attributes:
            return customers
        values = self.attributes.matrix(given := _attributes(customers, self.covariates))
        values[given.isna().all(axis=1)] = [mean for *_, mean in self.attributes.terms]
        return customers.assign(**dict(zip(self.covariate_labels, values.T, strict=True)))

    def matrix(self, customers: pd.DataFrame) -> pd.DataFrame:
        """The learners' features, for a table that has been through `with_covariates`."""
        frequency, recency, age = (customers[it].to_numpy(float) for it in ("frequency", "recency_days", "age_days"))
        active, months_known = customers.active_months.to_numpy(np.int64), age // DAYS_PER_MONTH + 1
        value = customers.mean_purchase_value.astype(float).fillna(0).to_numpy()
        lately = customers.purchases_quarter.to_numpy()
        recent_value = (customers.revenue_quarter.astype(float).fillna(0).to_numpy() + value) / (lately + 1)
        gap = np.where(frequency > 0, recency / np.maximum(frequency, 1), age)
        overdue = np.where(frequency > 0, np.log((age - recency + 15) / (gap + 1)), 0)
        columns = {
            "bought_once": (frequency == 0).astype(float),
            "log_frequency": np.log1p(frequency),
            "log_idle_days": np.log(age - recency + 7),
            "log_age_days": np.log(age + 7),
            "log_mean_gap_days": np.log1p(gap),
            "overdue": overdue,
            "off_schedule": np.abs(overdue) * frequency / (frequency + 2),
            "log_purchases_month": np.log1p(customers.purchases_month.to_numpy()),
            "log_purchases_quarter": np.log1p(lately),
            "log_purchases_year": np.log1p(customers.purchases_year.to_numpy()),
            **{
                f"active_share_{months}m": np.bitwise_count(active % 2**months) / (np.minimum(months_known, months) + 1)
                for months in (3, 6, 12)
            },
            "active_a_year_ago": (active >> 11 & 1).astype(float),
            "log_order_value": np.log1p(value),
            "order_value_trend": np.clip(np.log1p(recent_value) - np.log1p(value), -1, 1),
        }
        columns |= {label: customers[label].to_numpy() for label in self.covariate_labels}
        if "variety" in customers:
            # An earlier snapshot lacks the signals that were rare then.
            counts = customers.reindex(columns=["variety", *map(signal_column, self.signals)]).astype(float).fillna(0)
            columns |= zip(["variety", *self.signals], np.log1p(counts.to_numpy().T), strict=True)
        return pd.DataFrame(columns, copy=False)


def with_demand(features: pd.DataFrame, busy: float) -> pd.DataFrame:
    """A season need not move everyone alike: regulars buy anyway, and others only at the peak."""
    return features.assign(demand_by_activity=np.log(np.clip(busy, 0.5, 2)) * (features.active_share_12m - 0.3))


def _attributes(customers: pd.DataFrame, covariates: Sequence[str]) -> pd.DataFrame:
    return customers[[covariate_column(position) for position in range(len(covariates))]].set_axis(covariates, axis=1)


@dataclass(frozen=True)
class Scaling:
    """Standardises the features that vary, and holds them to the range that was learnt from."""

    names: list[str]
    dropped: list[str]
    statistics: np.ndarray  # Rows: mean, standard deviation, lowest, highest.

    @classmethod
    def learn(cls, features: pd.DataFrame) -> Self:
        values = features.to_numpy()
        varies = np.ptp(values, axis=0) > 1e-9
        kept = independent_columns((values - values.mean(axis=0)) * varies, 1e-6)
        names, values = list(features.columns[kept]), values[:, kept]
        statistics = np.array([values.mean(axis=0), values.std(axis=0), values.min(axis=0), values.max(axis=0)])
        return cls(names, [name for name in features if name not in names], statistics)

    def apply(self, features: pd.DataFrame) -> np.ndarray:
        mean, deviation, lowest, highest = self.statistics
        return (features[self.names].to_numpy().clip(lowest, highest) - mean) / deviation
