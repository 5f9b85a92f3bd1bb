"""Discounting, and lifetime value from a purchase model and a spend model."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from clv_assets.models.gamma_gamma import GammaGamma
    from clv_assets.models.purchase_model import PurchaseModel

DAYS_PER_MONTH = 365.25 / 12


def discount_factors(horizon_months: int, annual_discount_rate: float) -> np.ndarray:
    """What 1 received in each of the coming months is worth today, each month discounted from its middle."""
    if not (horizon_months >= 1 and float(horizon_months).is_integer()):
        raise ValueError(f"horizon_months = {horizon_months}: it must be a whole number, 1 or more.")
    if not 0 <= annual_discount_rate < np.inf:
        raise ValueError(f"annual_discount_rate = {annual_discount_rate}: it must be 0 or more, such as 0.1 for 10%.")
    return (1.0 + annual_discount_rate) ** (-(np.arange(horizon_months) + 0.5) / 12)


def lifetime_value(
    model: "PurchaseModel",
    spend: "GammaGamma",
    rfm: pd.DataFrame,
    horizon_months: int = 36,
    annual_discount_rate: float = 0.1,
    margin: float = 1.0,
) -> pd.Series:
    """Each customer's expected revenue over the horizon, times `margin`, discounted. A month is 365.25 / 12 days."""
    if not 0 <= margin <= 1:
        raise ValueError(f"margin = {margin}: it is a share of revenue, between 0 and 1.")
    factors = discount_factors(horizon_months, annual_discount_rate)
    purchases = model.weighted_purchases(rfm, DAYS_PER_MONTH * np.arange(1, horizon_months + 1), factors)
    return (spend.expected_spend(rfm) * purchases * margin).rename("clv")
