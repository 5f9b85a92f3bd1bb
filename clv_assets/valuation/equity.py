"""Customer equity: the existing base, plus the customers still to come, less what acquiring them costs."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.core.settings.value import Value
from clv_assets.core.sql import Query, Table
from clv_assets.core.store import Outputs, Store
from clv_assets.models.value import discount_factors
from clv_assets.valuation.channels import ALL
from clv_assets.valuation.customers import UNKNOWN
from clv_assets.valuation.firm import Outlook
from clv_assets.valuation.panel import SQL

TO_COME, OLDER = "(still to come)", "(from before the log)"
_COLUMNS = ["dimension", "level", "customers", "value"]


@dataclass(frozen=True)
class Future:
    """The stored tables about customers to come, for every business."""

    forecast: pd.DataFrame  # new_customer_forecast
    revenue: pd.DataFrame  # future_revenue
    channels: pd.DataFrame  # channel_value
    whole_business: pd.DataFrame  # revenue_forecast
    terms: Value

    @classmethod
    def of(cls, new_customers: Outputs, channels: Outputs, revenue: Outputs, terms: Value) -> Self | None:
        """None where no business has amounts."""
        if "revenue_forecast" not in revenue:
            return None
        forecast, cells = (new_customers.df(name).dropna() for name in ("new_customer_forecast", "future_revenue"))
        return cls(
            forecast, cells, channels.df("channel_value"), revenue.df("revenue_forecast").sort_values("month"), terms
        )

    def costs(self) -> pd.Series:
        """What acquiring each row of `forecast` costs."""
        each = self.channels[self.channels["channel"] == ALL].set_index("business")["cost_weight"]
        return self.forecast["new_customers"] * self.forecast["business"].map(each).fillna(0)

    def outlook(self) -> Outlook:
        months = self.terms.horizon_months
        future = np.zeros((months, months))
        cells = self.revenue["joined"].to_numpy(int), self.revenue["month"].to_numpy(int)
        np.add.at(future, cells, self.revenue[["first", "later", "older"]].sum(axis=1))
        costs = np.bincount(self.forecast["month_number"] - 1, self.costs(), months)
        existing = self.whole_business["existing_revenue"].to_numpy()
        return Outlook(existing, future, costs, self.terms.share_of_revenue, self.terms.annual_discount_rate)

    def breakdown(self) -> pd.DataFrame:
        """By business, cohort, segment and channel: each adds up to the whole."""
        factors = discount_factors(self.terms.horizon_months, self.terms.annual_discount_rate)
        worth = self.revenue[["first", "later", "older"]].mul(factors[self.revenue["month"]], axis=0)
        worth = (worth * self.terms.share_of_revenue).groupby([self.revenue["business"], self.revenue["joined"]]).sum()
        cohorts = self.forecast.assign(joined=self.forecast["month_number"] - 1).join(worth, on=["business", "joined"])
        cohorts["discounted_customers"] = cohorts["new_customers"] * factors[cohorts["joined"]]
        cohorts["value"] = cohorts["first"] + cohorts["later"] - self.costs() * factors[cohorts["joined"]]
        cohorts["customers"] = cohorts["new_customers"]

        sums = cohorts.groupby("business")[["customers", "discounted_customers", "first", "later"]].sum()
        channels = self.channels[self.channels["channel"] != ALL]
        whole = sums.reindex(channels["business"]).set_axis(channels.index)
        gross = channels["share"] * (channels["first"] * whole["first"] + channels["later"] * whole["later"])
        channels = channels.assign(
            customers=channels["share"] * whole["customers"],
            value=gross - channels["cost_weight"].fillna(0) * whole["discounted_customers"],
        )
        older = {"level": OLDER, "customers": 0.0, "value": cohorts["older"].sum()}
        businesses = cohorts.assign(value=cohorts["value"] + cohorts["older"])
        rows = pd.concat(
            [
                cohorts.assign(dimension="cohort", level=cohorts["month"].dt.strftime("%Y-%m"))[_COLUMNS],
                businesses.assign(dimension="business", level=cohorts["business"])[_COLUMNS],
                cohorts.assign(dimension="segment", level=TO_COME)[_COLUMNS],
                channels.assign(dimension="channel", level=channels["channel"])[_COLUMNS],
                pd.DataFrame({"dimension": ["cohort", "segment", "channel"], **older}),
            ]
        )
        rows = rows.groupby(["dimension", "level"], as_index=False).sum().assign(component="future")
        return rows[(rows["customers"] != 0) | (rows["value"] != 0)]


def existing_by_group(customer_values: Table, segments: Query) -> pd.DataFrame:
    return Query(SQL / "existing_equity.sql", customer_values=customer_values, segments=segments, unknown=UNKNOWN).df()


def equity_tables(existing: pd.DataFrame, future: Future | None) -> dict[str, pd.DataFrame]:
    if future and not future.terms.margin:  # Revenue is not set against a cost.
        future = replace(future, channels=future.channels.assign(cost_weight=0.0))
    breakdown = pd.concat([existing, future.breakdown()], ignore_index=True) if future else existing
    parts = breakdown[breakdown["dimension"] == "segment"].groupby("component")[["customers", "value"]].sum()
    parts = parts.reindex(["existing", "future"], fill_value=0).astype(float).round({"customers": 0})
    parts.loc["total"] = parts.sum()
    if not future:
        return {"customer_equity": parts.loc[["existing"], ["customers"]]}
    outlook = future.outlook()
    factors = discount_factors(future.terms.horizon_months, outlook.discount_rate)
    by_month = future.whole_business[["month"]].assign(
        acquisition_cost=outlook.acquisition_costs,
        discount_factor=factors,
        existing_value=outlook.margin * outlook.existing_revenue * factors,
        future_value=(outlook.margin * outlook.future_revenue.sum(axis=0) - outlook.acquisition_costs) * factors,
        total_value=outlook.contribution() * factors,
    )
    return {"customer_equity": parts, "equity_breakdown": breakdown.fillna({"value": 0}), "equity_by_month": by_month}


def equity_adds_up(store: Store) -> list[str]:
    """The customers' values, the months' and each breakdown's all come to the same equity."""
    outputs = store["customer_equity"]
    if "equity_by_month" not in outputs:
        return []
    total = outputs.df("customer_equity").set_index("component")["value"]["total"]
    months = outputs.df("equity_by_month")
    sums = outputs.df("equity_breakdown").groupby("dimension")["value"].sum().to_dict()
    sums["month"] = months["total_value"].sum()
    tolerance = 1e-6 * (1 + months[["existing_value", "future_value"]].abs().to_numpy().sum())
    return [
        f"Customer equity is {total:,.2f}, but by {name} it comes to {value:,.2f}."
        for name, value in sums.items()
        if abs(value - total) > tolerance
    ]
