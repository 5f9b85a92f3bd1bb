"""Signs that the feed or the forecasts have gone wrong. They warn, and do not stop a run."""

from datetime import timedelta

import pandas as pd

from clv_assets.core.sql import RowQuery
from clv_assets.core.store import Store
from clv_assets.operations.continuity import SQL
from clv_assets.purchases.history import History

WEEKS_COMPARED = 8
LONGEST_CLOSURE_DAYS, TYPICAL_GAPS = 25, 8
DRIFT_SHARE = 0.25
# Counts vary by their square root, so a gap within this many of those is no evidence.
STANDARD_DEVIATIONS = 3


def data_is_recent(store: Store) -> list[str]:
    """The purchases reach up to about today, or up to as_of where that was set."""
    history, project = History.of(store["purchases"]), store.project
    last = RowQuery("SELECT max(day) AS day FROM purchases", purchases=history.purchases).row()["day"]
    now = project.as_of or store["transactions"].row("read_on")["today"]
    if last is None or (now - last).days <= project.checks.max_age_days or project.reads_only_from(store.out / "demos"):
        return []
    if project.as_of:
        return [f"The last purchase is on {last}. The days from then to as_of count as days when nobody bought."]
    return [f"The last purchase is on {last}, {(now - last).days:,} days ago. Forecasts start then, not today."]


def last_day_is_complete(store: Store) -> list[str]:
    """The last day has not far fewer purchases than the same weekday has had lately."""
    history = History.of(store["purchases"])
    last = history.as_of - timedelta(days=1)
    same_weekday = pd.date_range(end=last, periods=WEEKS_COMPARED + 1, freq="7D")
    recent = RowQuery(SQL / "recent_days.sql", purchases=history.purchases, since=same_weekday[0].date()).df()
    counts = recent.set_index("day")["purchases"].reindex(same_weekday, fill_value=0)
    count, usual = counts.iloc[-1], counts.iloc[:-1].median()
    if count >= min(usual / 2, usual - STANDARD_DEVIATIONS * usual**0.5):
        return []
    return [
        f"The last day, {last}, has {count:,} purchases where that weekday usually has {usual:,.0f}. "
        f"If the export was made during that day, run with --as-of {last}."
    ]


def no_period_is_missing(store: Store) -> list[str]:
    """There is no long spell without purchases, in a log that is busy on most other days."""
    history = History.of(store["purchases"])
    days = RowQuery(SQL / "recent_days.sql", purchases=history.purchases, since=history.first_day).df()["day"]
    days = days.sort_values(ignore_index=True)
    gaps = days.diff().dt.days.dropna()
    if gaps.empty or gaps.max() <= max(LONGEST_CLOSURE_DAYS, TYPICAL_GAPS * gaps.quantile(0.95)):
        return []
    end = gaps.idxmax()
    return [
        f"There is no purchase between {days[end - 1]:%Y-%m-%d} and {days[end]:%Y-%m-%d}. The forecasts take that "
        "as a time when nobody bought. If an export is missing, add it."
    ]


def forecasts_hold_up(store: Store) -> list[str]:
    """The latest published forecast whose month has ended was not far from what happened."""
    if "score_outcomes" not in (record := store["track_record"]):
        return []
    ended = record.df("score_outcomes").query("horizon_months == 1").sort_values("as_of")
    return [drift for latest in ended.tail(1).to_dict("records") for drift in _drifts(latest)]


def _drifts(outcome: dict) -> list[str]:
    # Order values vary too, which about doubles the variance of revenue.
    noise = {"purchases": 1.0, "revenue": 2.0}
    drifts = []
    for measure, variance in noise.items():
        expected, actual = outcome.get(f"expected_{measure}"), outcome.get(f"actual_{measure}")
        allowed = max(DRIFT_SHARE, STANDARD_DEVIATIONS * (variance / max(outcome["expected_purchases"], 1)) ** 0.5)
        if expected and actual is not None and abs(actual / expected - 1) > allowed:
            drifts.append(
                f"In the month from {outcome['as_of']:%Y-%m-%d}, {measure} came to {actual:,.0f} against a published "
                f"forecast of {expected:,.0f}. Look for a change in the business or in the export."
            )
    return drifts
