"""The whole business's revenue, existing plus new, and its track record."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import pandas as pd

from clv_assets.core.sql import RowQuery, Table
from clv_assets.core.store import Outputs
from clv_assets.valuation.intake import RANGE, Intake, buyer_intake
from clv_assets.valuation.panel import SQL, Panel
from clv_assets.valuation.upstream import BUYERS, Upstream, typed

CORRELATION = 0.5  # between the errors of the parts, which share the ups and downs of demand but not their models


class CohortMonths(Protocol):
    """What a backtest reads of a business. `Panel` describes each."""

    @property
    def starts(self) -> pd.DatetimeIndex: ...
    @property
    def first_seen(self) -> np.ndarray: ...
    @property
    def revenue(self) -> np.ndarray: ...
    @property
    def first_whole_month(self) -> int: ...


def add_ranges(*parts: pd.DataFrame) -> pd.DataFrame:
    """The sum of forecasts that have the `RANGE` columns and one index."""
    total = sum(part["revenue"] for part in parts)

    def reach(end: str) -> pd.Series:
        each = [(part[end] - part["revenue"]).abs() for part in parts]
        return np.sqrt(CORRELATION * sum(each) ** 2 + (1 - CORRELATION) * sum(it**2 for it in each))

    low, high = total - reach("revenue_low"), total + reach("revenue_high")
    return pd.DataFrame({"revenue": total, "revenue_low": np.minimum(np.maximum(low, 0), total), "revenue_high": high})


def revenue_tables(upstream: Upstream, new_customers: Outputs, months: int) -> dict[str, pd.DataFrame | Table]:
    """A business without amounts is left out."""
    if not (existing := upstream.existing_revenue(months)):
        return {}
    new = new_customers.df("new_customer_forecast")
    forecast = whole_business(existing, new.dropna())
    totals = _totals(upstream, existing, new_customers.df("new_customer_totals").dropna())
    if (lines := upstream.table("transactions", "lines")) is None:
        return {"revenue_forecast": forecast, "revenue_totals": totals}
    anonymous = typed(upstream.table("transactions", "anonymous_sales"), day="DATE", amount="DECIMAL(38, 4)")
    as_of = new["month"].min().date()
    past = RowQuery(SQL / "revenue_history.sql", lines=lines, anonymous_sales=anonymous, as_of=as_of).table()
    last_year = past.df().sort_values("month").tail(12).drop(columns="month").sum()
    known = last_year["books_revenue"] - last_year["anonymous_revenue"]
    ratio = last_year["anonymous_revenue"] / known if known > 0 else 0.0
    history = upstream.history
    # They go with the buyers' sales, where there are any: subscriptions may come from another export.
    beside = (
        whole_business(existing[:1], new[new["business"] == BUYERS]) if history and history.has_amounts else forecast
    )
    forecast["anonymous_revenue"] = ratio * beside["total_revenue"]
    return {"revenue_forecast": forecast, "revenue_totals": totals, "revenue_history": past}


def whole_business(existing: list[pd.DataFrame], new: pd.DataFrame) -> pd.DataFrame:
    months = new.groupby("month_number").agg(month=("month", "first"), new_customers=("new_customers", "sum"))
    return (
        months[["month"]]
        .join([_existing_plus_new(existing, new, "month_number"), months["new_customers"]])
        .reset_index()
    )


def _totals(upstream: Upstream, monthly: list[pd.DataFrame], new: pd.DataFrame) -> pd.DataFrame:
    """From today to each horizon. Subscribers' months err together, so their ranges add up. Buyers' do not."""
    horizons = pd.Index(new["horizon_months"].unique(), name="horizon_months")
    existing = [part[RANGE].cumsum() for part in monthly]
    if upstream.history and upstream.history.has_amounts:
        buyers = upstream.assets["customer_scores"].df("forecast_totals").set_index("horizon_months")
        existing[0] = buyers.rename(columns={"expected_revenue": "revenue"})
    return _existing_plus_new([part.reindex(horizons) for part in existing], new, "horizon_months").reset_index()


def _existing_plus_new(existing: list[pd.DataFrame], new: pd.DataFrame, key: str) -> pd.DataFrame:
    new_parts = [part.set_index(key) for _, part in new.groupby("business")]
    total = add_ranges(*existing, *new_parts)
    return pd.DataFrame(
        {
            "existing_revenue": sum(part["revenue"] for part in existing),
            "new_revenue": sum(part["revenue"] for part in new_parts),
            "total_revenue": total["revenue"],
            "total_low": total["revenue_low"],
            "total_high": total["revenue_high"],
        }
    )


def buyer_backtest(panel: Panel, existing: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return backtest(panel, existing, lambda now, months: buyer_intake(panel.before(now), months))


def backtest(
    panel: CohortMonths, existing: pd.DataFrame, intake_on: Callable[[int, int], Intake]
) -> dict[str, pd.DataFrame]:
    """Adds the new customers that would have been forecast to each row of `existing`, the table backtest_totals.

    `intake_on(now, months)` forecasts them for `months` months, from what was known when month `now` began.
    """
    revenue, rows = panel.revenue, []
    monthly, whole = revenue.sum(axis=0), panel.first_whole_month
    existing = existing.sort_values(["observation_end", "horizon_months"], ignore_index=True)
    for day, horizons in existing.groupby("observation_end")["horizon_months"]:
        now = panel.starts.get_loc(day)
        intake = intake_on(now, horizons.max())
        for months in horizons:
            ahead, size = slice(now, now + months), panel.first_seen[now]
            rows.append(
                dict(zip(RANGE, intake.revenue(0, months), strict=True))
                | {
                    "actual_new_revenue": revenue[ahead, ahead].sum(),
                    "expected_customers": intake.first_seen[:months].sum(),
                    "actual_customers": panel.first_seen[ahead].sum(),
                    "expected_cohort_revenue": intake.revenue_each[0, :months].sum(),
                    "actual_cohort_revenue": revenue[now, ahead].sum() / size if size else np.nan,
                    "last_month_rule": months * monthly[now - 1],
                    "last_year_rule": monthly[now - 12 :][:months].sum() if now - 12 >= whole else np.nan,
                }
            )
    new, key = pd.DataFrame(rows), existing[["observation_end", "horizon_months"]]
    total = add_ranges(existing.rename(columns={"expected_revenue": "revenue"}), new)
    total = total.rename(columns={"revenue": "expected_revenue"}).join(new[["last_month_rule", "last_year_rule"]])
    return {
        "revenue_backtest": key.join(total).assign(
            actual_revenue=existing["actual_revenue"] + new["actual_new_revenue"]
        ),
        "cohort_backtest": key.join(new).rename(columns={"revenue": "expected_new_revenue"}),
    }


def errors_by_horizon(backtests: pd.DataFrame) -> pd.DataFrame:
    """Absolute error as a share of actual revenue, for the forecast and each rule on the dates that the rule has."""
    rows = []
    for months, dates in backtests.groupby("horizon_months"):
        for rule in ("last_month_rule", "last_year_rule"):
            both = dates[dates[rule].notna()]
            if (actual := both["actual_revenue"]).abs().sum() > 0:
                errors = [(both[it] - actual).abs().sum() / actual.abs().sum() for it in ("expected_revenue", rule)]
                covered = actual.between(both["revenue_low"], both["revenue_high"]).mean()
                rows.append((months, rule, len(both), *errors, covered))
    return pd.DataFrame(rows, columns=["horizon_months", "rule", "dates", "forecast_error", "rule_error", "coverage"])
