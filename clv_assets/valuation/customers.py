"""One row for each business and customer, with their past beside their forecast: what every grouping starts from."""

from datetime import date

from clv_assets.core.project import Project
from clv_assets.core.sql import Query, RowQuery, Table, quoted
from clv_assets.valuation.panel import SQL
from clv_assets.valuation.upstream import Upstream, stacked, typed

UNKNOWN = "(unknown)"
OWN_DIMENSIONS = ("all", "cohort", "channel")  # of cohort_value, beside the user's columns
BY_HORIZON = [f"{it}_{n}m" for it in ("expected_revenue", "p_purchase", "p_churn") for n in (1, 3, 12)]
SCORES = ["clv", "value_at_risk", "billing_months", "horizon_over_first_year", *BY_HORIZON]


def customer_values(upstream: Upstream, new_since: date | None) -> Query:
    """A customer's channel is that in [customers], else that of their subscription, else that of their first order."""
    facts: list[Query] = []
    channels = [typed(upstream.table("customers"), customer_id="VARCHAR", channel="VARCHAR")]
    if subscribers := upstream.subscribers():
        tables = {"subscribers": subscribers, "subscription_scores": upstream.table("subscription_scores")}
        facts.append(Query(SQL / "subscriber_facts.sql", as_of=upstream.subscribers_as_of, **tables))
        channels.append(subscribers)
    if history := upstream.history:
        rfm, lines = upstream.assets["rfm"].table("rfm"), upstream.assets["transactions"].table("lines")
        tables = {"purchases": history.purchases, "refunds": history.refunds, "rfm": rfm}
        facts.append(RowQuery(SQL / "buyer_facts.sql", new_since=new_since, **tables))
        if "channel" in lines.columns:
            shown = first_order_levels(lines, rfm, "channel")
            channels.append(
                Query("SELECT customer_id, level AS channel FROM shown WHERE level <> '(none)'", shown=shown)
            )

    types = {"customer_id": "VARCHAR", "churned": "BOOLEAN"} | dict.fromkeys(SCORES, "DOUBLE")
    return Query(
        SQL / "customer_values.sql",
        facts=stacked(facts) if len(facts) > 1 else facts[0],
        buyer_scores=typed(upstream.table("customer_scores"), **types),
        subscriber_scores=typed(upstream.table("subscription_scores"), **types),
        channels=stacked(
            Query("SELECT customer_id, channel, $source AS source FROM given", given=given, source=source)
            for source, given in enumerate(channels)
        ),
        unknown=UNKNOWN,
    )


def first_order_levels(lines: Table, rfm: Table, column: str) -> Query:
    """business, customer_id, dimension and level."""
    shown = RowQuery(f"SELECT customer_id, day, amount, {quoted(column)} AS shown FROM lines", lines=lines)
    dimension = f"first_order_{column}" if column in OWN_DIMENSIONS else column
    return RowQuery(SQL / "first_orders.sql", lines=shown, rfm=rfm, dimension=dimension)


def retention_targets(customer_values: Table, project: Project) -> Query:
    offer = project.retention_offer.model_dump() if project.retention_offer else {"cost": None, "save_rate": None}
    return Query(SQL / "retention_targets.sql", customer_values=customer_values, margin=project.value.margin, **offer)
