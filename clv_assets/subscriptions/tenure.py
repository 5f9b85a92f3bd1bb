"""From the dates of each stay to the months that the models read."""

from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clv_assets.models.subscriptions.groups import groups
from clv_assets.models.subscriptions.periods import SLACK, Periods

# Seeing no leaver where this many were due happens by chance once in a thousand.
MISSING_LEAVERS = 7


def months_between(start: ArrayLike, end: ArrayLike) -> np.ndarray:
    """Calendar months, so that every renewal day is a whole number. From 31 January to 28 February is 1."""
    first, last = (np.asarray(days, dtype="datetime64[D]") for days in (start, end))
    first_month, last_month, day = first.astype("datetime64[M]"), last.astype("datetime64[M]"), np.timedelta64(1, "D")
    length = ((last_month + 1).astype("datetime64[D]") - last_month) / day
    days = (last - last_month) / day - np.minimum((first - first_month) / day, length - 1)
    return (last_month - first_month) / np.timedelta64(1, "M") + days / np.maximum(length, 31 * (days < 0))


def with_tenures(spells: pd.DataFrame, as_of: date, data_begins: date | None) -> tuple[pd.DataFrame, date | None]:
    """Also gives the day before which leavers are missing from the data, if there is one."""
    start, today = spells["start_date"], np.datetime64(as_of)
    spells = spells.assign(
        churned=spells["end_date"].notna(),
        tenure_months=months_between(start, spells["end_date"].fillna(pd.Timestamp(as_of))),
        observed_months=months_between(start, today),
        entry_months=months_between(start, spells["observed_from"]),
        ends_in_months=months_between(today, spells["will_end"]),
        months_before_plan=months_between(start, spells["renews_from"]),
    ).drop(columns=["observed_from", "will_end", "renews_from"])
    if not spells["churned"].any():
        return spells, None
    begins = data_begins or spells["end_date"].min().date()
    entry = np.maximum(spells["entry_months"], months_between(start, np.datetime64(begins) - 1))
    delayed = spells.assign(entry_months=entry)
    return (delayed, begins) if data_begins or _leavers_due(spells, delayed) > MISSING_LEAVERS else (spells, None)


def on_current_plan(spells: pd.DataFrame) -> pd.DataFrame:
    """With time counted from the renewal day of a longer plan, which need not be the day of joining."""
    if "months_before_plan" not in spells:
        return spells
    step, before = spells["billing_months"], spells["months_before_plan"]
    odd_months = np.maximum((before + SLACK) % step - SLACK, 0)
    shift = odd_months.where(step == spells["first_billing_months"], before).where(step > 1, 0)
    shifted = ("tenure_months", "observed_months", "entry_months")
    return spells.assign(**{name: np.maximum(spells[name] - shift, 0) for name in shifted})


def active_rows(spells: pd.DataFrame) -> pd.DataFrame:
    """Those who have not left, as forecasts read them."""
    return on_current_plan(spells[~spells["churned"]])


def on_joining(subscribers: pd.DataFrame) -> pd.DataFrame:
    """The same people, as forecasts would read them if they joined today."""
    return subscribers.assign(tenure_months=0.0, observed_months=0.0, ends_in_months=np.nan, start_known=True)


def learning_rows(spells: pd.DataFrame) -> pd.DataFrame:
    """`on_current_plan`, with the time that those who moved to a longer plan spent safely on their first."""
    if "months_before_plan" not in spells:
        return spells
    moved = spells[(spells["billing_months"] > 1) & (spells["billing_months"] != spells["first_billing_months"])]
    months, step = moved["months_before_plan"], moved["first_billing_months"]
    # Moving on a renewal day is staying, so that renewal counts.
    earlier = moved.assign(tenure_months=months, observed_months=months + SLACK, churned=False, billing_months=step)
    return pd.concat([on_current_plan(spells), earlier]) if len(moved) else on_current_plan(spells)


def months_paid_for(spells: pd.DataFrame) -> pd.Series:
    """Tenure up to the next renewal. The exact one would give leavers away, since only theirs ends on a renewal day."""
    tenure, step = spells["tenure_months"], spells["billing_months"]
    return step * np.maximum(np.ceil(tenure / step - SLACK), np.sign(tenure))


def _leavers_due(spells: pd.DataFrame, delayed: pd.DataFrame) -> float:
    """How many should have left before the first who did, at the rates seen since."""
    due = 0.0
    for _, step, rows in groups(spells):
        whole, since = Periods.of(spells.iloc[rows], step), Periods.of(delayed.iloc[rows], step)
        due += (whole.at_risk() - since.at_risk()) @ (since.leavers() / np.maximum(since.at_risk(), 1))
    return due
