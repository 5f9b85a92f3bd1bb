"""Subscribers as they stood earlier, by the calendar where the input has dates and by tenure where it has none."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd

from clv_assets.core.sampling import rows_of
from clv_assets.core.sql import Query, Table
from clv_assets.core.store import Outputs
from clv_assets.insights.columns import ATTRIBUTE
from clv_assets.insights.customer_table import (
    Customers,
    event_kinds,
    joined,
    sample,
    with_attributes,
    with_events,
)
from clv_assets.insights.study import Study, choose_window, past_dates
from clv_assets.models.value import DAYS_PER_MONTH

SQL = Path(__file__).parent / "sql"
MOST_YEARS = 10


def subscriber_table(subscribers: Outputs, scores: Table, attributes: Table | None, events: Table | None) -> Customers:
    spells, listed = subscribers.table("spells"), subscribers.df("subscription_attributes").sort_values("position")
    latest = Query("FROM spells WHERE is_latest", spells=spells).table()
    own = listed[listed["attribute"] != "monthly_revenue"]
    rows = Query("SELECT customer_id, churned, tenure_months FROM latest", latest=latest)
    rows = joined(rows, latest, ["monthly_revenue"])
    rows = joined(rows, scores, ["p_churn_12m", "clv"] if "monthly_revenue" in latest.columns else ["p_churn_12m"])
    rows = with_attributes(joined(rows, latest, own["attribute"], ATTRIBUTE), attributes, list(own["attribute"]))
    as_of = subscribers.row("period")["as_of"]
    kinds = event_kinds(events, as_of) if as_of else []
    everyone = (with_events(rows, events, kinds, as_of) if as_of else rows).table()
    today = sample(everyone)
    study = (
        study_by_date(rows_of(today[["customer_id"]], spells), as_of, events, kinds)
        if as_of
        else study_by_tenure(today)
    )
    names = listed["attribute"].map(lambda name: name if name == "monthly_revenue" else ATTRIBUTE + name)
    leaks = list(names[~listed["used"]])
    study = replace(study, rows=study.rows.drop(columns=leaks, errors="ignore"))
    return Customers(everyone, today, study, leaks, list(names[listed["used"]]))


def study_by_date(spells: Table, as_of: date, events: Table | None, kinds: list[str]) -> Study:
    """To stay is not to leave within the window."""
    first_day = Query("SELECT min(start_date)::DATE AS day FROM spells", spells=spells).row()["day"]
    window = choose_window(first_day, as_of)
    snapshots = {}
    for start, end in past_dates(first_day, as_of, window):
        active = Query(SQL / "active_subscribers.sql", spells=spells, start=start, end=end, month=DAYS_PER_MONTH)
        snapshots[start] = sample(with_events(active, events, kinds, start))
    return Study.of_dates(snapshots, window)


def study_by_tenure(today: pd.DataFrame) -> Study:
    """Each subscriber at the start of each year of their tenure. Every second subscriber is held out."""
    window = 12 if today["tenure_months"].max() >= 24 else 3
    years = []
    for start in range(0, MOST_YEARS * window, window):
        further = today["tenure_months"] - start
        left = today["churned"] & (further <= window) & ((further > 0) | (start == 0))
        # As in a life table, those still here but seen for only part of the window count for half: the later half.
        rows = today[left | (further > window / 2)].filter(["customer_id", "monthly_revenue"])
        years.append(rows.assign(tenure_months=start, stayed=~left[rows.index], held_out=rows.index % 2 == 1))
    return Study(pd.concat(years).sort_index(kind="stable").reset_index(drop=True), window)
