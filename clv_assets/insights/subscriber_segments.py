"""Subscribers' segments, today and a quarter ago, whether or not the project has buyers too."""

from datetime import date

import numpy as np
import pandas as pd

from clv_assets.core.sql import Query, Table
from clv_assets.forecasts.dates import add_months
from clv_assets.insights.customer_table import sample
from clv_assets.insights.rfm_segments import subscriber_segments
from clv_assets.insights.segments import count_moves
from clv_assets.models.subscriptions import SubscriberSurvival
from clv_assets.subscriptions.tenure import active_rows, months_between

MOVES_OVER_MONTHS = 3


def label(scores: Table | Query) -> Table:
    """From rows with the columns of `subscription_scores`."""
    among = sample(scores)
    return Query("FROM scores", scores=scores).map(
        lambda batch: subscriber_segments(batch, among).assign(customer_id=batch["customer_id"])
    )


def beside_buyers(buyers: Table, subscribers: Table) -> Query:
    """The table `customer_segments`, with a row for everyone who does either."""
    statement = """
        SELECT * REPLACE (coalesce(rfm_segment, subscriber_segment) AS rfm_segment)
        FROM buyers
        FULL JOIN (SELECT customer_id, rfm_segment AS subscriber_segment FROM subscribers) USING (customer_id)"""
    return Query(statement, buyers=buyers, subscribers=subscribers)


def moves(spells: pd.DataFrame, model: SubscriberSurvival, scores: Table, today: Table, as_of: date) -> pd.DataFrame:
    """Today's model judges both dates, so that a move is the subscriber's own and not a change of model."""
    since = add_months(as_of, -MOVES_OVER_MONTHS)
    if (then := _as_they_stood(spells, since))["churned"].all():
        return pd.DataFrame()
    risk = model.forecast(active_rows(then), 12)[0]["p_churn_12m"]
    then = then.filter(["churned", "tenure_months", "monthly_revenue"]).assign(p_churn_12m=risk).reset_index()
    money = "clv, monthly_revenue * tenure_months" if "clv" in scores.columns else "NULL::DOUBLE AS clv, NULL::DOUBLE"
    worth = Query(f"SELECT customer_id, {money} AS net_revenue FROM scores", scores=scores)
    return count_moves(label(Query("FROM given", given=then).table()), today, worth, since, "subscriptions")


def _as_they_stood(spells: pd.DataFrame, day: date) -> pd.DataFrame:
    begun = spells[spells["start_date"] < pd.Timestamp(day)].sort_values("start_date", kind="stable")
    latest = begun[~begun.index.duplicated(keep="last")]
    months = months_between(latest["start_date"], np.datetime64(day))
    churned = latest["end_date"] < pd.Timestamp(day)
    return latest.assign(churned=churned, tenure_months=months, observed_months=months, ends_in_months=np.nan)
