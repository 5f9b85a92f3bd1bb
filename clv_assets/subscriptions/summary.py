"""The base in a few figures, and what more retention would be worth."""

from contextlib import suppress

import numpy as np
import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.settings.value import Value
from clv_assets.models.subscriptions import SubscriberSurvival, constant_retention, margin_multiple
from clv_assets.subscriptions.scores import retention_gain

POINTS = {"1_point": 1, "5_points": 5}
FEWEST_AT_RISK = 10  # for a point of the curve to count


def summarize(
    model: SubscriberSurvival, subscribers: pd.DataFrame, scores: pd.DataFrame, curve: pd.DataFrame, value: Value
) -> pd.DataFrame:
    """`curve` is everyone's Kaplan-Meier curve, by months. A figure that is undefined has no row."""
    active, retention = scores[~scores["churned"]], _annual_retention(curve)
    rates = value.annual_discount_rate, value.annual_margin_growth
    try:
        multiple = margin_multiple(retention, *rates)
    except ValueError as error:
        raise InputError(f"{error} Both are under [value].") from None
    figures = {
        "subscribers": len(scores),
        "active_subscribers": len(active),
        "expected_retention_12m": 1 - active["p_churn_12m"].mean(),
        "last_observed_tenure_months": curve.index[-1],
        "annual_retention": retention,
        "margin_multiple": multiple,
    }
    if "clv" in scores:
        # Some exports set leavers' revenue to 0.
        revenue = 12 * scores["monthly_revenue"][scores["monthly_revenue"] > 0].mean()
        margin, total = revenue * value.share_of_revenue, active["clv"].sum()
        figures |= {
            "monthly_recurring_revenue": active["monthly_revenue"].sum(),
            "mean_annual_revenue": revenue,
            "clv_perpetuity": margin * multiple,
            "total_clv": total,
            "total_clv_extrapolated": active["clv_extrapolated"].sum(),
        }
        for name, points in POINTS.items():
            figures[f"total_clv_plus_{name}"] = total * (1 + retention_gain(model, subscribers, value, points))
            with suppress(ValueError):  # Retention would pass 100%, or the series diverge.
                figures[f"clv_perpetuity_plus_{name}"] = margin * margin_multiple(retention + points / 100, *rates)
    return pd.Series(figures, dtype=float).dropna().rename_axis("metric").to_frame("value")


def _annual_retention(curve: pd.DataFrame) -> float:
    """From the curve at each whole year, or with less than a year of data at its last month."""
    seen = curve[curve.index > 0]
    solid = seen[seen["at_risk"] >= min(FEWEST_AT_RISK, seen["at_risk"].max())]
    points = solid[solid.index % 12 == 0] if np.any(solid.index % 12 == 0) else solid.tail(1)
    return constant_retention(points.index, points["survival"])
