"""What each subscriber is worth, and what more retention would add."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from clv_assets.core.settings.value import Value
from clv_assets.models.subscriptions import SubscriberSurvival
from clv_assets.models.subscriptions.baseline import LONGEST_FORECAST_MONTHS
from clv_assets.models.subscriptions.outlook import HORIZONS
from clv_assets.subscriptions.reasons import risk_reasons
from clv_assets.subscriptions.revenue import revenue_outlook, typical
from clv_assets.subscriptions.tenure import active_rows, on_joining


def score(model: SubscriberSurvival, subscribers: pd.DataFrame, value: Value) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables `subscription_scores` and, before it gets its range, `subscription_forecast`."""
    active = active_rows(subscribers)
    terms = value.horizon_months, value.annual_discount_rate
    ahead, by_month = model.forecast(active, LONGEST_FORECAST_MONTHS, *terms)
    by_month = by_month.head(max(value.horizon_months, 12))
    expected = by_month.pop("expected_revenue")
    future = ahead[["expected_remaining_months"]]
    if "monthly_revenue" in subscribers:
        revenue = active["monthly_revenue"].fillna(0)
        margin = revenue * value.share_of_revenue
        future = future.assign(
            **{f"expected_revenue_{months}m": revenue * ahead[f"expected_months_{months}m"] for months in HORIZONS},
            clv=margin * ahead["discounted_months"],
            clv_extrapolated=margin * ahead["discounted_months_extrapolated"],
            value_if_retained=margin * ahead["discounted_months_if_retained"],
            value_at_risk=margin * ahead["discounted_months_if_retained"] * ahead["p_churn_12m"],
        )
        by_month = by_month.join(revenue_outlook(model, subscribers, expected))
    facts = subscribers.filter(["churned", "tenure_months", "monthly_revenue", "billing_months"])
    if "monthly_revenue" in subscribers:
        facts = facts.assign(horizon_over_first_year=_horizon_over_first_year(model, subscribers, value))
    chances = ahead.filter(like="p_churn").assign(risk_reasons=risk_reasons(model, active))
    return pd.concat([facts, chances.reindex(facts.index), future.reindex(facts.index, fill_value=0)], axis=1), by_month


def _horizon_over_first_year(model: SubscriberSurvival, subscribers: pd.DataFrame, value: Value) -> pd.Series:
    """For a new subscriber like each: the months after the first that they are worth, over those of their first year.

    A difference in churn compounds, so a year of a channel's revenue understates how far it is from the others.
    """
    terms = value.horizon_months, value.annual_discount_rate
    new = model.forecast(on_joining(subscribers), max(value.horizon_months, 12), *terms)[0]
    return (new["discounted_months"] - 1).clip(lower=1e-3) / (new["expected_months_12m"] - 1).clip(lower=1e-3)


def retention_gain(model: SubscriberSurvival, subscribers: pd.DataFrame, value: Value, points: float) -> float:
    """The share by which CLV rises if everyone's hazard falls alike, so that `points` more in 100 last a year.

    NaN where fewer than that are expected to leave.
    """
    active = typical(active_rows(subscribers))

    def outcome(factor: float, months: int = 12) -> pd.DataFrame:
        return model.forecast(active, months, value.horizon_months, value.annual_discount_rate, factor)[0]

    def worth(factor: float) -> float:
        return outcome(factor, max(value.horizon_months, 12))["discounted_months"] @ active["monthly_revenue"].fillna(0)

    wanted = outcome(1)["p_churn_12m"].mean() - points / 100
    if not (outcome(0)["p_churn_12m"].mean() < wanted and (now := worth(1)) > 0):
        return np.nan
    return worth(brentq(lambda factor: outcome(factor)["p_churn_12m"].mean() - wanted, 0, 1, xtol=1e-6)) / now - 1
