"""Lifetime value under one constant retention rate (Gupta and Lehmann, 2003)."""

import numpy as np
from numpy.typing import ArrayLike


def margin_multiple(annual_retention: float, annual_discount_rate: float, annual_margin_growth: float = 0.0) -> float:
    """What a yearly margin of 1, received at the end of each year that the customer stays, is worth today."""
    if not 0 <= annual_retention <= 1:
        raise ValueError(f"annual_retention = {annual_retention}: it is a share, between 0 and 1.")
    gap = 1 + annual_discount_rate - annual_retention * (1 + annual_margin_growth)
    if not gap > 1e-12:
        raise ValueError(
            f"With an annual retention of {annual_retention:.1%}, annual_margin_growth = {annual_margin_growth:g} and "
            f"annual_discount_rate = {annual_discount_rate:g}, each year is worth as much as the one before or more, "
            "so the series diverges. Lower annual_margin_growth or raise annual_discount_rate."
        )
    return annual_retention / gap


def clv_perpetuity(
    annual_margin: float, annual_retention: float, annual_discount_rate: float, annual_margin_growth: float = 0.0
) -> float:
    """The yearly margin times the margin multiple."""
    return annual_margin * margin_multiple(annual_retention, annual_discount_rate, annual_margin_growth)


def constant_retention(months: ArrayLike, survival: ArrayLike) -> float:
    """The annual retention whose curve has the least absolute error against these points of a survival curve."""
    years, shares = np.asarray(months, dtype=float) / 12, np.asarray(survival, dtype=float)
    if not (years.size and years.shape == shares.shape and (years > 0).all() and (abs(shares - 0.5) <= 0.5).all()):
        raise ValueError("Give one or more months above 0, each with a surviving share between 0 and 1.")
    # The error has a corner wherever the curve meets a point, and is least between the outer corners.
    corners = shares ** (1 / years)
    rates = np.concatenate([corners, np.linspace(corners.min(), corners.max(), 10_001)])
    return float(rates[np.abs(rates[:, None] ** years - shares).sum(axis=1).argmin()])
