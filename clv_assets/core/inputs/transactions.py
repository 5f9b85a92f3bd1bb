"""Reads orders or order lines."""

from datetime import date

import pandas as pd

from clv_assets.core.inputs import names
from clv_assets.core.inputs.columns import Choice, choose, named
from clv_assets.core.inputs.conversions import MONEY
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.reading import Field, Reading
from clv_assets.core.inputs.screening import accounts, set_aside
from clv_assets.core.inputs.sections import with_columns
from clv_assets.core.inputs.sources import opened
from clv_assets.core.inputs.typed import Input
from clv_assets.core.settings.inputs import Transactions
from clv_assets.core.sql import Query, quoted

DETAILS = dict(order_id=names.ORDER_ID, product=names.PRODUCT, category=names.CATEGORY, brand=(), channel=names.CHANNEL)


def _choose(source: Transactions, part: Part) -> Choice:
    fields = [
        Field("customer_id", "id", (*names.CUSTOMER_ID, "id"), may_be_blank=True),
        Field("date", "date", names.DATE),
    ]
    if source.price:
        fields += [Field("quantity", "number", names.QUANTITY, required=False), Field("price", "number")]
    else:
        fields += [Field("amount", "money", (*names.AMOUNT, "price"))]
    fields += [Field(name, "text", usual, False, True, may_be_unreadable=True) for name, usual in DETAILS.items()]
    return choose("transactions", source, fields, part)


def read_transactions(
    source: Transactions, *, today: date, timezone: str | None, frame: pd.DataFrame | None = None
) -> Reading:
    with opened(source, frame) as parts:
        parts, choice = with_columns(parts, lambda part: _choose(source, part))
        it = Input("transactions", source, parts, choice, today, timezone)
        amount = "amount" if "amount" in choice.columns else "NULL"
        if "price" in choice.columns:
            amount = "quantity * price" if "quantity" in choice.columns else "price"
        details = [name for name in ("quantity", *DETAILS) if name in choice.columns]
        extra = {name: named(parts[0], name, "first_order_by", "transactions") for name in source.first_order_by}

        def select(part: Part) -> str:
            own = [
                f"trimmed({it.column(part, c).text}) AS {quoted(n)}"
                for n, c in extra.items()
                if n.lower() not in details
            ]
            return ", ".join(["customer_id", "date AS day", f"({amount})::{MONEY} AS amount", *details, *own])

        lines = it.readable(select, lambda part: list(extra.values()))
        marks = Query(
            "SELECT file, row_number, 'anonymous' AS reason, amount, day FROM lines WHERE customer_id IS NULL",
            lines=lines,
        ).table()
        rows = Query("FROM lines WHERE customer_id IS NOT NULL", lines=lines).table() if len(marks) else lines
        total = Query("SELECT sum(amount) AS amount FROM rows", rows=rows).row()["amount"]
        rejected, summary = accounts(it, set_aside(it, rows, marks if len(marks) else None, amount), total)
    anonymous = Query("SELECT day, sum(amount) AS amount FROM marks GROUP BY day ORDER BY day", marks=marks).df()
    return Reading(rows, rejected, summary, it.understood(), choice.columns, None, anonymous)
