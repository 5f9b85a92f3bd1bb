"""Whether an offer that brings in new customers pays."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.settings.valuation import Deal
from clv_assets.core.settings.value import Value
from clv_assets.models.value import discount_factors


def present_values(revenue: np.ndarray | pd.Series, terms: Value) -> np.ndarray:
    """Each month's revenue as it counts in CLV. Months run along the last axis."""
    factors = discount_factors(terms.horizon_months, terms.annual_discount_rate)
    return np.asarray(revenue, dtype=float) * factors * terms.share_of_revenue


def against_cost(monthly_values: np.ndarray, cost: float, terms: Value) -> dict[str, float]:
    """A cost paid at the start, against the `present_values` that it buys. Without a margin, the margin needed."""
    value = float(monthly_values.sum())
    npv = value - cost if terms.margin else np.nan
    paid_back = np.flatnonzero(np.cumsum(monthly_values) >= cost)
    return {
        "value": value,
        "cost": cost,
        "npv": npv,
        "roi": npv / cost if cost > 0 else np.nan,
        "payback_months": paid_back[0] + 1 if terms.margin and len(paid_back) else np.nan,
        "break_even_margin": cost * terms.share_of_revenue / value if value > 0 else np.nan,
    }


def appraise(deals: Sequence[Deal], new_customer: pd.DataFrame, terms: Value) -> pd.DataFrame:
    """`new_customer` has the `orders` and `revenue` of one customer in each month from their first purchase."""
    rows = []
    for deal in deals:
        customers = deal.audience * deal.reach * deal.conversion
        revenue = new_customer["orders"] * deal.order_value if deal.order_value else new_customer["revenue"]
        if revenue.isna().any():
            raise InputError(f'The input has no amounts, so the deal "{deal.name}" needs an order_value.')
        row = against_cost(customers * present_values(revenue, terms), deal.cost, terms)
        needed = deal.conversion * deal.cost / row["value"] if terms.margin and row["value"] > 0 else np.nan
        rows.append({"deal": deal.name, "customers": customers, **row, "break_even_conversion": needed})
    return pd.DataFrame(rows)
