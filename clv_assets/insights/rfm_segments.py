"""The segments that marketers know, from fifths of recency, frequency and money."""

import numpy as np
import pandas as pd

QUIET_DAYS, LOST_DAYS, AWAY_DAYS = 35, 180, 365
# Best first.
SEGMENTS = {
    "Champions": "Bought lately, buy often and spend most",
    "Loyal": "Buy often, and fairly lately",
    "Potential loyalists": "Bought lately, but less often",
    "New": "One purchase, among the latest",
    "Promising": "One purchase, fairly lately",
    "Need attention": "Middling on all three",
    "About to sleep": "Fewer purchases, and less lately than most",
    "Cannot lose": "Once among the best, now quiet",
    "At risk": "Good customers who have gone quiet",
    "Hibernating": "Fewer purchases, and quiet",
    "Lost": "Fewer purchases, and quiet the longest",
}
SUBSCRIBER_SEGMENTS = {
    "Champions": "Not at high risk, in the top two fifths by revenue",
    "Loyal": "Not at high risk, paying less",
    "New": "In their first three months",
    "Cannot lose": "In the riskiest fifth, and the top two by revenue",
    "At risk": "In the riskiest fifth, paying less",
    "Lost": "Have left",
}
# A row for each recency score, and a column for each score of frequency and money together.
GRID = np.array(
    [
        ["Lost", "Lost", "At risk", "At risk", "Cannot lose"],
        ["Hibernating", "Hibernating", "At risk", "At risk", "Cannot lose"],
        ["About to sleep", "About to sleep", "Need attention", "Loyal", "Loyal"],
        ["Promising", "Potential loyalists", "Potential loyalists", "Loyal", "Loyal"],
        ["New", "Potential loyalists", "Potential loyalists", "Champions", "Champions"],
    ],
    dtype=object,
)


def fifths(values: pd.Series, among: pd.Series) -> np.ndarray:
    """1 to 5 by mid-rank. Equal values get one score, however many there are and in whatever order."""
    ordered = np.sort(among.dropna().to_numpy(float))
    known = values.to_numpy(float, na_value=-np.inf)
    twice_rank = np.searchsorted(ordered, known, "left") + np.searchsorted(ordered, known, "right")
    return np.minimum(5 * twice_rank // max(2 * len(ordered), 1) + 1, 5)


def buyer_segments(customers: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """Scores and segments, by where each customer would stand in `sample`."""
    once = customers["purchases"].to_numpy() == 1
    recency = fifths(-customers["idle_days"], -sample["idle_days"])
    frequency = np.where(once, 1, fifths(customers["purchases"], sample["purchases"]))
    scores = pd.DataFrame({"recency_score": recency, "frequency_score": frequency}, customers.index)
    if "net_revenue" in customers:
        scores["monetary_score"] = fifths(customers["net_revenue"], sample["net_revenue"])
    # One large order does not make a loyal customer, and two small ones do not make a new one.
    worth = np.where(once, 1, np.maximum((frequency + scores.get("monetary_score", frequency)) // 2, 2))
    # Ranks are relative. It takes real time to be quiet or lost, and nobody who has been away for years is recent.
    idle = customers["idle_days"]
    least_row = np.select([idle < QUIET_DAYS, idle < LOST_DAYS], [3, 2], 1)
    highest_row = np.where(idle > max(AWAY_DAYS, 2 * typical_gap_days(sample)), 2, 5)
    return scores.assign(rfm_segment=GRID[recency.clip(least_row, highest_row) - 1, worth - 1])


def typical_gap_days(customers: pd.DataFrame) -> float:
    """The median repeat buyer's mean time between purchases."""
    repeat = customers[customers["purchases"] > 1]
    gaps = (repeat["age_days"] - repeat["idle_days"]) / (repeat["purchases"] - 1)
    return float(gaps.median()) if len(gaps) else 0.0


def subscriber_segments(customers: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """Subscribers all pay every period, so the risk of leaving stands in for recency."""
    active = sample[~sample["churned"]]
    risky = fifths(customers["p_churn_12m"], active["p_churn_12m"]) == 5
    scores = pd.DataFrame(index=customers.index)
    if "monthly_revenue" in customers:
        scores["monetary_score"] = fifths(customers["monthly_revenue"], active["monthly_revenue"])
    large = np.asarray(scores.get("monetary_score", 0)) >= 4
    rules = {
        "Lost": customers["churned"],
        "Cannot lose": risky & large,
        "At risk": risky,
        "New": customers["tenure_months"] <= 3,
        "Champions": large,
    }
    return scores.assign(rfm_segment=np.select(list(rules.values()), list(rules), "Loyal").astype(object))
