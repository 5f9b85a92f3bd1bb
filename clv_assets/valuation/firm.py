"""From customer equity to the value of the firm, and what that value hangs on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from clv_assets.core.settings.valuation import Valuation
from clv_assets.models.value import discount_factors


@dataclass(frozen=True)
class Outlook:
    """Everything that the firm's value rests on. Arrays run over the months of the horizon."""

    existing_revenue: np.ndarray
    future_revenue: np.ndarray  # [month of joining, month]
    acquisition_costs: np.ndarray
    margin: float
    discount_rate: float

    def contribution(self) -> np.ndarray:
        return self.margin * (self.existing_revenue + self.future_revenue.sum(axis=0)) - self.acquisition_costs

    def with_retention(self, change: float) -> Self:
        """If the yearly retention rate were higher by this share of itself, from today or from joining."""
        month = np.arange(len(self.existing_revenue))
        return replace(
            self,
            existing_revenue=self.existing_revenue * (1 + change) ** ((month + 0.5) / 12),
            future_revenue=self.future_revenue * (1 + change) ** ((month - month[:, None]) / 12),
        )


def terminal_growth(outlook: Outlook, settings: Valuation) -> float:
    """Unless one is set, none; but a forecast that is still falling when it ends goes on falling."""
    if settings.terminal_growth is not None:
        return settings.terminal_growth
    revenue = outlook.existing_revenue + outlook.future_revenue.sum(axis=0)
    span = min(12, len(revenue) // 2)
    last, before = revenue[len(revenue) - span :].sum(), revenue[-2 * span : -span].sum()
    return min(max(last / before, 0) ** (12 / span) - 1, 0.0) if before > 0 else 0.0


def value_firm(outlook: Outlook, settings: Valuation, growth: float) -> dict[str, float]:
    """Present values that add up to `firm_value`."""
    months, rate = len(outlook.existing_revenue), outlook.discount_rate
    factors, year = discount_factors(months, rate), np.arange(months) // 12
    profit = outlook.contribution() - settings.annual_fixed_costs / 12
    tax = settings.tax_rate * profit * (np.bincount(year, profit) > 0)[year]

    # The last twelve months repeat for ever, growing. Owners would close a business that makes a loss.
    span = min(12, months)
    step = ((1 + growth) / (1 + rate)) ** (span / 12)
    closing = max(profit[-span:] @ factors[-span:], 0) * (1 - settings.tax_rate)
    parts = {
        "customer_equity": outlook.contribution() @ factors,
        "fixed_costs": -settings.annual_fixed_costs / 12 * factors.sum(),
        "tax": -tax @ factors,
        "terminal_value": closing * step / (1 - step),
        "net_cash": settings.net_cash,
    }
    return parts | {"firm_value": sum(parts.values())}


def sensitivity(outlook: Outlook, settings: Valuation) -> pd.DataFrame:
    """The firm's value with one driver moved at a time. A discount rate that growth would outrun is left out."""
    rows = []
    growth = terminal_growth(outlook, settings)
    base = value_firm(outlook, settings, growth)["firm_value"]
    for sign in (-1, 1):
        tenth = 1 + 0.1 * sign
        costs, rate = outlook.acquisition_costs * tenth, outlook.discount_rate + 0.02 * sign
        cases = {
            ("retention", 0.05): outlook.with_retention(0.05 * sign),
            ("new_customers", 0.1): replace(
                outlook, future_revenue=outlook.future_revenue * tenth, acquisition_costs=costs
            ),
            ("acquisition_cost", 0.1): replace(outlook, acquisition_costs=costs),
            ("margin", 0.1): replace(outlook, margin=outlook.margin * tenth),
            ("discount_rate", 0.02): replace(outlook, discount_rate=rate),
        }
        for (driver, size), case in cases.items():
            own_growth = terminal_growth(case, settings)
            if case.discount_rate >= 0 and case.discount_rate > own_growth + 1e-9:
                parts = value_firm(case, settings, own_growth)
                value = parts["firm_value"]
                rows.append((driver, sign * size, parts["customer_equity"], value, value - base))
    return pd.DataFrame(rows, columns=["driver", "change", "customer_equity", "firm_value", "firm_value_change"])


def valuation_tables(outlook: Outlook, settings: Valuation, has_margin: bool) -> dict[str, pd.DataFrame]:
    if not has_margin:  # The outlook is then revenue, and nothing is set against a cost.
        factors = discount_factors(len(outlook.existing_revenue), outlook.discount_rate)
        costs = (outlook.acquisition_costs + settings.annual_fixed_costs / 12) @ factors
        revenue = (outlook.contribution() + outlook.acquisition_costs) @ factors
        return {"firm_valuation": _metrics({"break_even_margin": costs / revenue} if revenue > 0 else {})}
    growth = terminal_growth(outlook, settings)
    figures = value_firm(outlook, settings, growth) | {"terminal_growth": growth}
    return {"firm_valuation": _metrics(figures), "valuation_sensitivity": sensitivity(outlook, settings)}


def _metrics(figures: dict[str, float]) -> pd.DataFrame:
    return pd.DataFrame(figures.items(), columns=["metric", "value"])
