"""The start of the graph: inputs, purchases and RFM."""

import dagster as dg
import pandas as pd

from clv_assets.core.checks import Check
from clv_assets.core.domain import Domain, Returned
from clv_assets.core.inputs import read_customers, read_events, read_transactions
from clv_assets.core.project import Project
from clv_assets.core.reading import accounting
from clv_assets.core.sql import RowQuery
from clv_assets.core.store import Outputs
from clv_assets.purchases import recurring, report
from clv_assets.purchases.checks import money_adds_up, require_repeat_customers
from clv_assets.purchases.history import History
from clv_assets.purchases.input_summary import summary_at
from clv_assets.purchases.other_purchases import apart_from
from clv_assets.purchases.tables import TABLES


@dg.asset(group_name="inputs", kinds={"duckdb"})
def transactions(project: dg.ResourceParam[Project]) -> Returned:
    """The export's order lines, typed, and the rows set aside with the reason for each."""
    assert project.transactions
    today = project.today()
    reading = read_transactions(project.transactions, today=today, timezone=project.timezone)
    tables = accounting("transactions", reading)
    # `purchases` publishes the summary, once it knows which lines come too late.
    tables["line_summary"] = tables.pop("input_summary")
    return tables | {
        "lines": reading.rows,
        "anonymous_sales": reading.anonymous_sales,
        "read_on": pd.DataFrame([{"today": today, "currency": reading.currency or ""}]),
    }


@dg.asset(group_name="inputs", kinds={"duckdb"})
def customers(project: dg.ResourceParam[Project]) -> Returned:
    """One row a customer, with their attributes."""
    assert project.customers
    reading = read_customers(project.customers, today=project.today(), timezone=project.timezone)
    return {"customers": reading.rows} | accounting("customers", reading)


@dg.asset(group_name="inputs", kinds={"duckdb"})
def events(project: dg.ResourceParam[Project]) -> Returned:
    """Dated contacts other than purchases."""
    assert project.events
    reading = read_events(project.events, today=project.today(), timezone=project.timezone)
    return {"events": reading.rows} | accounting("events", reading)


@dg.asset(group_name="purchases", kinds={"duckdb"})
def recurring_payments(transactions: Outputs, project: dg.ResourceParam[Project]) -> Returned:
    """The payments of one amount at a fixed interval, which are valued as subscriptions. A shop has none."""
    assert project.transactions
    lines = transactions.table("lines")
    as_of = project.as_of or recurring.day_after_last_sale(lines, transactions.row("read_on")["today"])
    # With `period`, the user has said that each payment is a choice.
    payments = recurring.recurring_payments(lines, as_of.min if project.transactions.period else as_of)
    return {"recurring_payments": payments, "period": pd.DataFrame([{"as_of": as_of}])}


@dg.asset(group_name="purchases", kinds={"duckdb"})
def purchases(transactions: Outputs, recurring_payments: Outputs, project: dg.ResourceParam[Project]) -> Returned:
    """One row for each customer and day with a purchase, net of that day's refunds, and the later refunds."""
    lines, payments = transactions.table("lines"), recurring_payments.table("recurring_payments")
    if len(payments):
        history, tables = apart_from(payments, lines, recurring_payments.row("period")["as_of"])
    else:
        history, tables = History.from_lines(lines, project.as_of, transactions.row("read_on")["today"]), {}
        require_repeat_customers(history)
    summary = summary_at(history.as_of, lines, transactions.table("line_summary"))
    return history.in_order().tables() | tables | {"input_summary": summary}


@dg.asset(group_name="purchases", kinds={"duckdb"})
def rfm(purchases: Outputs) -> RowQuery:
    """One row a customer, in the order of their ids: how often, how lately and for how much they bought."""
    return RowQuery("SELECT * FROM rfm ORDER BY customer_id", rfm=History.of(purchases).rfm())


def _assets(project: Project) -> list[dg.AssetsDefinition]:
    return [
        *([transactions, recurring_payments, purchases, rfm] if project.transactions else []),
        *([customers] if project.customers else []),
        *([events] if project.events else []),
    ]


DOMAIN = Domain(_assets, TABLES, [Check("rfm", money_adds_up)], report.headlines)
