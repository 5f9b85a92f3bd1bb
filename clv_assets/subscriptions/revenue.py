"""What the subscriber base will pay month by month, with a range that learns from how past forecasts missed."""

from datetime import date

import numpy as np
import pandas as pd
from scipy.special import ndtri

from clv_assets.models.subscriptions import SubscriberSurvival
from clv_assets.subscriptions.tenure import months_between, on_joining

CHURN_SPREAD = 0.2  # until backtests say otherwise: the standard deviation of future churn, as a share of the past's
PRIOR_BACKTESTS = 2  # how many backtests the assumed width of a range counts for
TYPICAL_ROWS = 10_000  # enough to stand for a base of any size in a ratio or a mean


def revenue_outlook(
    model: SubscriberSurvival, subscribers: pd.DataFrame, expected: pd.Series, scale: float = 1.0
) -> pd.DataFrame:
    """By month, from the revenue `expected` of `subscribers`, who stand for a base `scale` times as large.

    `spread` is a standard deviation: from the luck of who leaves, the error of the fitted rate, and change in it.
    """
    revenue = subscribers["monthly_revenue"][~subscribers["churned"]].fillna(0)
    kept = (expected / max(revenue.sum(), 1e-9)).clip(1e-12, 1)
    luck = kept * (1 - kept) * (revenue**2).sum() * scale
    rate = (scale * expected * np.log(kept)) ** 2 * (CHURN_SPREAD**2 + 1 / max(subscribers["churned"].sum(), 1))
    # Where every renewal is far off nobody can leave, and yet the revenue is not sure to the cent.
    spread = np.maximum(np.sqrt(luck + rate), 1e-3 * scale * expected)
    newcomer = _new_subscriber_revenue(model, subscribers, len(expected))
    return pd.DataFrame({"expected_revenue": scale * expected, "spread": spread, "new_subscriber_revenue": newcomer})


def with_range(outlook: pd.DataFrame, day: date | None = None, past: pd.DataFrame | None = None) -> pd.DataFrame:
    """Adds the 80% range to an outlook made on `day`. Of the `past` outlooks, only months that had ended count."""
    widening = np.ones(len(outlook))
    if day and past is not None:
        ended = past[months_between(past["observation_end"], np.datetime64(day)) >= past["month_number"]]
        widening = _widening(ended[ended["spread"] > 0], len(outlook))
    expected, reach = outlook["expected_revenue"], ndtri(0.9) * outlook["spread"] * widening
    return outlook.assign(revenue_low=(expected - reach).clip(lower=0), revenue_high=expected + reach)


def typical(subscribers: pd.DataFrame) -> pd.DataFrame:
    return subscribers.sample(TYPICAL_ROWS, random_state=0) if len(subscribers) > TYPICAL_ROWS else subscribers


def _widening(past: pd.DataFrame, months: int) -> np.ndarray:
    """The size of past misses over their `spread`, for each month ahead. Where they are few, that of the one before."""
    squares = ((past["actual_revenue"] - past["expected_revenue"]) / past["spread"]) ** 2
    variances = [1.0]
    for month in range(1, months + 1):
        seen = squares[past["month_number"] == month]
        # Forecasts of n months ahead that are made a month apart share most of their miss, so n count as one.
        variances.append((PRIOR_BACKTESTS * variances[-1] + seen.sum() / month) / (PRIOR_BACKTESTS + len(seen) / month))
    return np.sqrt(variances[1:])


def _new_subscriber_revenue(model: SubscriberSurvival, subscribers: pd.DataFrame, months: int) -> pd.Series:
    """For the mix of plans and attributes that joined in the last year, or ever where there are no dates."""
    joined = subscribers[subscribers["monthly_revenue"] > 0]
    if "observed_months" in joined and (recent := joined["observed_months"] <= 12).sum() >= 30:
        joined = joined[recent]
    new = on_joining(typical(joined))
    return model.forecast(new, months)[1]["expected_revenue"] / max(len(new), 1)
