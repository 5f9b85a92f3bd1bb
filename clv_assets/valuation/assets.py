"""From the forecasts to the figures that a finance or growth lead decides with."""

from collections.abc import Callable
from typing import Any

import dagster as dg
import pandas as pd

from clv_assets.core.checks import Check
from clv_assets.core.domain import Domain, Returned, inputs_if
from clv_assets.core.inputs import read_input
from clv_assets.core.project import Project
from clv_assets.core.reading import accounting
from clv_assets.core.shared_tables import notes
from clv_assets.core.sql import Query, Table
from clv_assets.core.store import Outputs
from clv_assets.valuation import (
    channels,
    cohorts,
    customers,
    deals,
    equity,
    firm,
    future,
    report,
    revenue,
    track_record,
)
from clv_assets.valuation.panel import calendar_panel
from clv_assets.valuation.requirements import check_settings
from clv_assets.valuation.tables import TABLES
from clv_assets.valuation.upstream import Upstream, stacked, typed


def _assets(project: Project) -> list[dg.AssetsDefinition]:
    check_settings(project)
    if not (project.transactions or project.subscriptions):
        return []
    terms, spend = project.value, project.acquisition.spend
    optional = dict.fromkeys(("transactions", "purchases", "rfm", "backtests", "customer_scores"), project.transactions)
    optional |= {"customers": project.customers, "acquisition_spend": spend}

    def asset(*upstream: str) -> Callable[..., dg.AssetsDefinition]:
        """Those of `upstream` that the project has arrive in `**inputs`."""
        ins = inputs_if(**{name: optional.get(name, True) for name in upstream})
        return dg.asset(group_name="valuation", kinds={"duckdb"}, ins=ins)

    @dg.asset(group_name="inputs", kinds={"duckdb"})
    def acquisition_spend() -> Returned:
        """What was spent on each channel, by month."""
        assert spend
        fields = channels.SPEND_FIELDS
        reading = read_input("acquisition.spend", spend, fields, today=project.today(), timezone=project.timezone)
        return {"acquisition_spend": reading.rows} | accounting("acquisition.spend", reading)

    @asset("purchases", "subscribers", "subscription_scores")
    def new_customers(**inputs: Any) -> Returned:
        """How many customers will come each month, and what one is worth, from the recent true cohorts."""
        return future.future_tables(Upstream(inputs), project)

    @asset("transactions", "purchases", "rfm", "customers", "customer_scores", "subscribers", "subscription_scores")
    def customer_values(new_customers: Outputs, **inputs: Any) -> Query:
        """Each customer's cohort, channel and first days, beside their forecast."""
        return customers.customer_values(Upstream(inputs), future.new_since(new_customers))

    @asset("transactions", "rfm", "subscribers", "subscription_curves")
    def cohort_value(customer_values: Table, **inputs: Any) -> Query:
        """Actual and forecast value at 30, 90, 180 and 365 days, by cohort, channel and first order."""
        return cohorts.value_by_group(customer_values, Upstream(inputs), project)

    @asset()
    def historical_clv(customer_values: Table) -> Query:
        """The textbook formula beside the predicted CLV, for everyone and by cohort."""
        return cohorts.textbook(customer_values, terms)

    @asset("acquisition_spend")
    def channel_value(customer_values: Table, new_customers: Outputs, **inputs: Any) -> Returned:
        """Each channel's value a customer against its cost, and the months that it takes to pay back."""
        if new_customers.df("new_customer_value").dropna().empty:
            return {}
        table = channels.appraise_channels(
            customer_values, new_customers, Upstream(inputs).table("acquisition_spend"), project
        )
        return {"channel_value": table, "notes": notes("valuation", channels.cost_warnings(table, project), "warning")}

    @asset("transactions", "purchases", "customer_scores", "subscription_scores")
    def revenue_forecast(new_customers: Outputs, **inputs: Any) -> Returned:
        """The whole business month by month, existing plus new, beside past months and anonymous sales."""
        return revenue.revenue_tables(Upstream(inputs), new_customers, terms.horizon_months)

    @asset("purchases", "backtests", "subscribers", "subscription_backtests")
    def past_cohorts(customer_values: Table, **inputs: Any) -> Returned:
        """Each cohort's retention and revenue by month, and the backtests of new cohorts and of total revenue."""
        upstream = Upstream(inputs)
        triangles: list[Query | pd.DataFrame] = [
            cohorts.subscriber_triangle(customer_values, upstream.subscribers_as_of)
        ]
        panel = calendar_panel(history) if (history := upstream.history) else None
        if history and panel:
            triangles.append(cohorts.buyer_triangle(panel, history.has_amounts))
        return {"cohort_triangle": stacked(triangles), **track_record.backtest_tables(upstream, panel)}

    @asset("customer_segments")
    def customer_equity(
        customer_values: Table, new_customers: Outputs, channel_value: Outputs, revenue_forecast: Outputs, **inputs: Any
    ) -> Returned:
        """The existing base plus the customers to come, less their cost: by cohort, segment, channel and month."""
        segments = typed(Upstream(inputs).table("customer_segments"), customer_id="VARCHAR", rfm_segment="VARCHAR")
        existing = equity.existing_by_group(customer_values, segments)
        return equity.equity_tables(existing, equity.Future.of(new_customers, channel_value, revenue_forecast, terms))

    @asset()
    def firm_valuation(new_customers: Outputs, channel_value: Outputs, revenue_forecast: Outputs) -> Returned:
        """Customer equity less fixed costs and tax, with a terminal value and net cash, and what moves it."""
        ahead = equity.Future.of(new_customers, channel_value, revenue_forecast, terms)
        assert project.valuation
        return firm.valuation_tables(ahead.outlook(), project.valuation, bool(terms.margin)) if ahead else {}

    @asset()
    def deal_appraisals(new_customers: Outputs) -> pd.DataFrame:
        """Each deal's NPV, ROI, payback and break-even conversion, with everyone it wins valued as a new customer."""
        return deals.appraise(project.deals, future.typical_customer(new_customers), terms)

    @asset()
    def retention_targets(customer_values: Table) -> Query:
        """Customers by value at risk and, for a retention offer, whether each is worth contacting."""
        return customers.retention_targets(customer_values, project)

    always = [new_customers, customer_values, cohort_value, historical_clv, channel_value, revenue_forecast]
    always += [past_cohorts, customer_equity, retention_targets]
    asked_for = (
        (acquisition_spend, spend),
        (firm_valuation, project.valuation),
        (deal_appraisals, project.deals),
    )
    return always + [it for it, wanted in asked_for if wanted]


DOMAIN = Domain(_assets, TABLES, [Check("customer_equity", equity.equity_adds_up)], report.headlines, report.sections)
