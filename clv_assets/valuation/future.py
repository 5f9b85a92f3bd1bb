"""The tables about customers to come, for each business that a project has."""

from collections import defaultdict
from datetime import date

import numpy as np
import pandas as pd

from clv_assets.core.project import Project
from clv_assets.core.shared_tables import notes
from clv_assets.core.sql import Query
from clv_assets.core.store import Outputs
from clv_assets.purchases.history import History
from clv_assets.valuation.arrivals import FEWEST_MONTHS
from clv_assets.valuation.intake import RANGE, Intake, buyer_intake, subscriber_intake
from clv_assets.valuation.panel import SQL, Panel, read_panel
from clv_assets.valuation.trend import MONTHS_TO_SEE_GROWTH
from clv_assets.valuation.upstream import BUYERS, SUBSCRIBERS, Upstream

MONEY = {
    "new_customer_forecast": RANGE,
    "new_customer_totals": RANGE,
    "new_customer_value": ["revenue", "first_order"],
    "future_revenue": ["first", "later", "older"],
}


def future_tables(upstream: Upstream, project: Project) -> dict[str, pd.DataFrame]:
    months, history = project.value.horizon_months, upstream.history
    as_of = history.as_of if history else upstream.subscribers_as_of or project.as_of or project.today()
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    priced: dict[str, bool] = {}

    def add(business: str, intake: Intake, has_amounts: bool) -> None:
        priced[business] = has_amounts
        for name, table in intake.tables(as_of).items():
            unknown = {} if has_amounts else dict.fromkeys(MONEY[name], np.nan)
            parts[name].append(table.assign(business=business, **unknown))

    if history:
        panel = read_panel(history, history.as_of)
        add(BUYERS, intake := buyer_intake(panel, months), history.has_amounts)
        parts["new_customer_history"].append(_first_seen(panel, intake))
        parts["notes"].append(_about_buyers(history, panel, intake))
    if subscribers := upstream.subscribers("spells"):
        forecast = upstream.assets["subscription_scores"].df("subscription_forecast").sort_values("month_number")
        revenue = forecast.reindex(columns=["new_subscriber_revenue"]).iloc[:months, 0]
        starts = Query(SQL / "subscriber_starts.sql", subscribers=subscribers).df()
        per_month = project.acquisition.new_subscribers_per_month
        intake = subscriber_intake(starts, upstream.subscribers_as_of, revenue.fillna(1).to_numpy(), per_month)
        add(SUBSCRIBERS, intake, revenue.notna().all())
        if per_month is None and (starts.empty or not upstream.subscribers_as_of):
            advice = (
                "The subscriptions have no start dates, so no new subscribers are forecast: equity and total revenue "
                "cover today's alone. Set new_subscribers_per_month under [acquisition] to count those to come."
            )
            parts["notes"].append(notes("valuation", [advice], "warning"))
    if len(set(priced.values())) > 1:
        without, alone = (SUBSCRIBERS, "buyers") if priced[BUYERS] else (BUYERS, "subscribers")
        said = f"The {without} have no amounts, so equity and total revenue cover the {alone} alone."
        parts["notes"].append(notes("valuation", [said], "warning"))
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def new_since(new_customers: Outputs) -> date | None:
    """The first day on which a first purchase is taken for a new customer."""
    if "new_customer_history" not in new_customers:
        return None
    return new_customers.df("new_customer_history").query("is_new")["month"].min().date()


def typical_customer(new_customers: Outputs) -> pd.DataFrame:
    """Whom a deal wins: a buyer or, in a project that has none, a subscriber."""
    curves = new_customers.df("new_customer_value").sort_values("month_number")
    return curves[curves["business"] == (BUYERS if (curves["business"] == BUYERS).any() else SUBSCRIBERS)]


def _first_seen(panel: Panel, intake: Intake) -> pd.DataFrame:
    is_new = np.arange(len(panel)) >= intake.arrivals.first_true_cohort
    columns = {"first_seen": panel.first_seen, "older_customers": intake.arrivals.past_unseen, "is_new": is_new}
    return pd.DataFrame({"month": panel.starts[:-1], **columns})


def _about_buyers(history: History, panel: Panel, intake: Intake) -> pd.DataFrame:
    if len(panel) < FEWEST_MONTHS:
        why = f"it takes {FEWEST_MONTHS} months of orders to tell new customers from older ones"
        return notes("valuation", [f"Equity and total revenue leave out the customers to come: {why}."], "warning")
    said = []
    if not intake.first_seen.any():
        said.append("First purchases have stopped: the log follows one cohort, so there are no customers to come.")
    elif first := intake.arrivals.first_true_cohort:
        said.append(
            f"Many of those first seen from {history.first_day} to {panel.starts[first]:%Y-%m-%d} "
            "were customers before "
            "the log began. A new customer's value is learnt from the later cohorts."
        )
    if intake.first_seen.any() and len(panel) < MONTHS_TO_SEE_GROWTH:
        said.append("The log is too short to tell growth from season, so new customers are forecast about level.")
    return notes("valuation", said)
