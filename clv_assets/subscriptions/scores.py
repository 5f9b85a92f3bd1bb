"""What each subscriber is worth, and what the base will pay month by month."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtri

from clv_assets.core.settings.value import Value
from clv_assets.models.subscriptions import SubscriberSurvival
from clv_assets.models.subscriptions.baseline import LONGEST_FORECAST_MONTHS
from clv_assets.models.subscriptions.outlook import HORIZONS
from clv_assets.subscriptions.reasons import risk_reasons
from clv_assets.subscriptions.tenure import on_current_plan

CHURN_SPREAD = 0.2  # assumed: the standard deviation of future churn around the past, as a share of it
TYPICAL_ROWS = 10_000  # enough to stand for a base of any size in a ratio or a mean


def score(model: SubscriberSurvival, subscribers: pd.DataFrame, value: Value) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables `subscription_scores` and `subscription_forecast`."""
    active = _active(subscribers)
    terms = value.horizon_months, value.annual_discount_rate
    ahead, by_month = model.forecast(active, LONGEST_FORECAST_MONTHS, *terms)
    by_month = by_month.head(max(value.horizon_months, 12))
    future = ahead[["expected_remaining_months"]]
    if "monthly_revenue" in subscribers:
        revenue = active["monthly_revenue"].fillna(0)
        margin = revenue * value.share_of_revenue
        future = future.assign(
            **{f"expected_revenue_{months}m": revenue * ahead[f"expected_months_{months}m"] for months in HORIZONS},
            clv=margin * ahead["discounted_months"],
            clv_extrapolated=margin * ahead["discounted_months_extrapolated"],
            value_at_risk=margin * ahead["discounted_months_if_retained"] * ahead["p_churn_12m"],
        )
        by_month = by_month.assign(
            new_subscriber_revenue=_new_subscriber_revenue(model, subscribers, len(by_month)),
            **_revenue_range(by_month["expected_revenue"], revenue, subscribers["churned"].sum()),
        )
    else:
        by_month = by_month.drop(columns="expected_revenue")
    facts = subscribers.filter(["churned", "tenure_months", "monthly_revenue", "billing_months"])
    chances = ahead.filter(like="p_churn").assign(risk_reasons=risk_reasons(model, active))
    return pd.concat([facts, chances.reindex(facts.index), future.reindex(facts.index, fill_value=0)], axis=1), by_month


def retention_gain(model: SubscriberSurvival, subscribers: pd.DataFrame, value: Value, points: float) -> float:
    """The share by which CLV rises if everyone's hazard falls alike, so that `points` more in 100 last a year.

    NaN where fewer than that are expected to leave.
    """
    active = _typical(_active(subscribers))

    def outcome(factor: float, months: int = 12) -> pd.DataFrame:
        return model.forecast(active, months, value.horizon_months, value.annual_discount_rate, factor)[0]

    def worth(factor: float) -> float:
        return outcome(factor, max(value.horizon_months, 12))["discounted_months"] @ active["monthly_revenue"].fillna(0)

    wanted = outcome(1)["p_churn_12m"].mean() - points / 100
    if not (outcome(0)["p_churn_12m"].mean() < wanted and (now := worth(1)) > 0):
        return np.nan
    return worth(brentq(lambda factor: outcome(factor)["p_churn_12m"].mean() - wanted, 0, 1, xtol=1e-6)) / now - 1


def _revenue_range(expected: pd.Series, revenue: pd.Series, leavers: int) -> dict[str, pd.Series]:
    """80%, from the luck of who leaves, the error of a rate learnt from so many leavers, and change in that rate."""
    now = max(revenue.sum(), 1e-9)
    kept = (expected / now).clip(1e-12, 1)
    luck = kept * (1 - kept) * (revenue**2).sum()
    rate = (expected * np.log(kept)) ** 2 * (CHURN_SPREAD**2 + 1 / max(leavers, 1))
    reach = ndtri(0.9) * np.sqrt(luck + rate)
    return {"revenue_low": (expected - reach).clip(lower=0), "revenue_high": (expected + reach).clip(upper=now)}


def _new_subscriber_revenue(model: SubscriberSurvival, subscribers: pd.DataFrame, months: int) -> pd.Series:
    """For the mix of plans and attributes that joined in the last year, or ever where there are no dates."""
    joined = subscribers[subscribers["monthly_revenue"] > 0]
    if "observed_months" in joined and (recent := joined["observed_months"] <= 12).sum() >= 30:
        joined = joined[recent]
    new = _typical(joined).assign(tenure_months=0.0, observed_months=0.0, ends_in_months=np.nan, start_known=True)
    return model.forecast(new, months)[1]["expected_revenue"] / max(len(new), 1)


def _active(subscribers: pd.DataFrame) -> pd.DataFrame:
    return on_current_plan(subscribers[~subscribers["churned"]])


def _typical(subscribers: pd.DataFrame) -> pd.DataFrame:
    return subscribers.sample(TYPICAL_ROWS, random_state=0) if len(subscribers) > TYPICAL_ROWS else subscribers
