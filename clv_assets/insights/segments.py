"""Each customer's segment, cluster and engagement score, and what the groups look like."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from clv_assets.core.sampling import rows_of
from clv_assets.core.sql import Query, Table, quoted
from clv_assets.insights.buyers import Buyers
from clv_assets.insights.clusters import WORDS, Clusters
from clv_assets.insights.columns import ATTRIBUTE, as_numbers, usable
from clv_assets.insights.customer_table import Customers
from clv_assets.insights.engagement import Engagement
from clv_assets.insights.rfm_segments import buyer_segments, subscriber_segments

SQL = Path(__file__).parent / "sql"
NEWCOMERS = "Not yet a customer"


def segment(customers: Table, sample: pd.DataFrame, clusters: Clusters, engagement: Engagement | None) -> Table:
    def label_batch(batch: pd.DataFrame) -> pd.DataFrame:
        subscribed = "churned" in batch
        labels = (subscriber_segments if subscribed else buyer_segments)(batch, sample)
        if subscribed:
            labels["subscriber_segment"] = labels["rfm_segment"]
        if engagement:
            labels["engagement_score"] = np.where(batch.get("churned", False), 0, engagement.score(batch))
        return labels.assign(customer_id=batch["customer_id"], cluster=clusters.assign(batch))

    signals = set(engagement.weights["column"]) if engagement else set()
    read = [name for name in customers.columns if name in signals or not name.startswith(ATTRIBUTE)]
    return Query(f"SELECT {', '.join(map(quoted, read))} FROM given", given=customers).map(label_batch)


def with_outcomes(customers: Customers, segments: Table) -> pd.DataFrame:
    """The sample with `retained`, and a `segment` that does not follow from it as today's would."""
    today = customers.honest
    if "churned" in today:
        labels = rows_of(today[["customer_id"]], segments).df()
        cluster = today["customer_id"].map(labels.set_index("customer_id")["cluster"])
        active_clv = {"clv": today["clv"].mask(today["churned"])} if "clv" in today else {}
        return today.assign(segment=cluster, retained=~today["churned"], **active_clv)
    if (then := customers.study.latest()).empty:
        return today
    outcomes = then.assign(segment=buyer_segments(then, then)["rfm_segment"], retained=then["stayed"])
    return today.merge(outcomes[["customer_id", "segment", "retained"]], "left", "customer_id")


def moves(buyers: Buyers, then: pd.DataFrame, today: Table, customers: Table) -> pd.DataFrame:
    """From the segments on the date of the snapshot `then`, cut by that date's own fifths, to today's."""
    since = then["observation_end"].iloc[0].date()
    earlier = buyers.on(since).map(lambda batch: buyer_segments(batch, then).assign(customer_id=batch["customer_id"]))
    money = "clv, net_revenue" if "clv" in customers.columns else "NULL::DOUBLE AS clv, NULL::DOUBLE AS net_revenue"
    worth = Query(f"SELECT customer_id, {money} FROM customers", customers=customers)
    return count_moves(earlier, today, worth, since, "transactions")


def count_moves(earlier: Table, today: Table, worth: Query, since: date, business: str) -> pd.DataFrame:
    tables = {"today": today, "earlier": earlier, "worth": worth}
    return Query(SQL / "segment_moves.sql", **tables, since=since, newcomers=NEWCOMERS, business=business).df()


def describe_clusters(sample: pd.DataFrame, clusters: Clusters) -> pd.DataFrame:
    """Each cluster's median member, and the attribute that most sets it apart."""
    members = clusters.assign(sample)
    measures = sample.filter(WORDS)
    texts = measures.groupby(members).median().apply(_typical, axis=1, overall=measures.median())
    levels = as_numbers(sample, [name for name in usable(sample, ("category",)) if name.startswith(ATTRIBUTE)])
    shares, known = levels.groupby(members).mean(), levels.groupby(members).count()
    excess = shares - levels.mean()
    # At least four standard errors, since many attributes may be tried.
    for cluster, row in excess.where((excess > 0.1) & (excess * np.sqrt(known) > 2)).dropna(how="all").iterrows():
        level = row.idxmax()
        texts[cluster] += f" {shares.at[cluster, level]:.0%} have {level}, against {levels[level].mean():.0%} overall."
    return pd.DataFrame({"cluster": texts.index, "description": texts.to_numpy()})


def _typical(median: pd.Series, overall: pd.Series) -> str:
    """Money is given against the median customer's, which needs no currency."""
    if "tenure_months" in median:
        text, money, wording = _count(median["tenure_months"], "month") + " of tenure", "monthly_revenue", "paying"
    else:
        text, money, wording = _count(median["purchases"], "purchase"), "order_value", "with orders"
        text += f" in {_count(median['age_days'], 'day')}, the last" if round(median["purchases"]) > 1 else ","
        text += f" {_count(median['idle_days'] + 1, 'day')} ago"
    if overall.get(money, 0) > 0 and pd.notna(median[money]):
        text += f", {wording} {median[money] / overall[money]:.1f} times the median"
    return f"Typically {text}."


def _count(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'s' * (round(number) != 1)}"
