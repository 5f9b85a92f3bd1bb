"""A simulated subscriber table. No real customer is in it."""

from datetime import date

import numpy as np
import pandas as pd

PLANS = {"Basic": (9.0, 0.3), "Standard": (15.0, 0.0), "Family": (24.0, -0.4)}  # price, log hazard ratio
CHANNELS = {"Search": 0.0, "Social": 0.5, "Referral": -0.5}
PAYMENTS = {"Card": 0.0, "Direct debit": -0.4}
REASONS = ["Too expensive", "Not using it", "Moved to a rival"]


def simulate_subscribers(
    subscribers: int = 3000, seed: int = 0, as_of: date = date(1998, 7, 1), months: int = 30
) -> pd.DataFrame:
    """Simulated: people who joined in the `months` before `as_of`, each with a chance of leaving at every renewal.

    The chances differ by plan, channel and way of paying, and from person to person. `churn_reason` is there to be
    left out, as it is in real exports.
    """
    rng, today = np.random.default_rng(seed), np.datetime64(as_of)
    start = today - rng.integers(1, int(months * 30.4), subscribers)
    plan, channel, payment = (rng.integers(len(levels), size=subscribers) for levels in (PLANS, CHANNELS, PAYMENTS))
    price, effect = np.array(list(PLANS.values()))[plan].T
    effect = effect + np.array(list(CHANNELS.values()))[channel] + np.array(list(PAYMENTS.values()))[payment]
    hazard = rng.gamma(1.5, 0.05 / 1.5, subscribers) * np.exp(effect)
    months_paid = np.minimum(np.ceil(rng.exponential(1 / hazard)), months + 1).astype(int)
    first_month = start.astype("datetime64[M]")
    last_month = first_month + months_paid
    end = np.minimum(last_month + (start - first_month), (last_month + 1).astype("datetime64[D]") - 1)
    left = end < today
    return pd.DataFrame(
        {
            "customer_id": [f"SIM-{number:07}" for number in range(1, subscribers + 1)],
            "start_date": start,
            "end_date": np.where(left, end, np.datetime64("NaT")),
            "monthly_revenue": price,
            "plan": np.array(list(PLANS))[plan],
            "channel": np.array(list(CHANNELS))[channel],
            "payment_method": np.array(list(PAYMENTS))[payment],
            "churn_reason": pd.Series(rng.choice(REASONS, subscribers)).where(left),
        }
    )
