"""Reads orders or order lines."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial

import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.inputs import names
from clv_assets.core.inputs.columns import candidates
from clv_assets.core.inputs.exports import choose_columns
from clv_assets.core.inputs.lines import OUR_COLUMNS, amount_sql, overlapping_lines, published, typed_lines
from clv_assets.core.inputs.orders import as_orders, single_currency
from clv_assets.core.inputs.parts import folded
from clv_assets.core.inputs.reading import SQL, Field, Reading
from clv_assets.core.inputs.repeats import identical_rows, without
from clv_assets.core.inputs.screening import accounts
from clv_assets.core.inputs.sections import with_columns
from clv_assets.core.inputs.sources import opened
from clv_assets.core.inputs.typed import Input
from clv_assets.core.inputs.wording import understood
from clv_assets.core.settings.inputs import Transactions
from clv_assets.core.sql import RowQuery, Table, active_spark

GUEST_ROWS = 10


def read_transactions(
    source: Transactions,
    *,
    today: date,
    timezone: str | None,
    frame: pd.DataFrame | None = None,
    count_identical: bool = True,
) -> Reading:
    """`frame` stands in for the source's file. Counting identical rows only adds a sentence, and takes time."""
    with _input(source, today, timezone, frame) as it:
        lines = typed_lines(it, source, count_identical)
        said = []
        if count_identical and (copies := identical_rows(lines)):
            said.append(f"{copies:,} rows are identical to an earlier row of their file, and were kept.")
        marks = [overlapping_lines(it, source, lines)] if len(it.parts) > 1 else []
        lines = as_orders(it, source, without(lines, marks[0]) if marks else lines, said)
        has_amounts = amount_sql(it) != "NULL"
        facts = RowQuery(SQL / "line_facts.sql", lines=lines, has_amounts=has_amounts).row()
        guest_id = _guest_id(lines, *max((facts["rows_of_0"], "0"), (facts["rows_of_minus_1"], "-1")), said)
        anonymous = {}
        if facts["incomplete"] or guest_id or "outcome" in lines.columns:
            outcome = "outcome" if "outcome" in lines.columns else "NULL::VARCHAR AS outcome"
            judged = RowQuery(f"SELECT {', '.join(OUR_COLUMNS)}, {outcome} FROM lines", lines=lines)
            left = RowQuery(SQL / "not_accepted.sql", lines=judged, has_amounts=has_amounts, guest_id=guest_id).table()
            by_day = "SELECT day, sum(amount) AS amount FROM lines WHERE reason = 'anonymous' GROUP BY day ORDER BY day"
            anonymous["anonymous_sales"] = RowQuery(by_day, lines=left).df()
            marks.append(left)
            lines = without(lines, left)
            facts = RowQuery(SQL / "line_facts.sql", lines=lines, has_amounts=has_amounts).row()
        rejected, summary = accounts(it, lines, _together(marks), amount_sql(it), facts["amount"])
    _check_ids_repeat(it, source, lines)
    currency = single_currency(it, lines)
    said.append(f"Period: {facts['first_day']} to {facts['last_day']}.")
    if not has_amounts:
        said.append("There are no amounts, so only purchases are forecast.")
    if "refund_date" in it.choice.columns:
        lines = RowQuery(SQL / "dated_refunds.sql", lines=lines).table()
    rows = published(lines, source)
    return Reading(rows, rejected, summary, understood(it) + said, it.choice.columns, currency, **anonymous)


@contextmanager
def _input(source: Transactions, today: date, timezone: str | None, frame: pd.DataFrame | None) -> Iterator[Input]:
    columns = partial(with_columns, choose_in=partial(choose_columns, source))
    if spark := active_spark():
        from clv_assets.core.inputs.on_spark import SparkInput, staged

        parts, raw = staged(source, spark)
        yield SparkInput("transactions", source, *columns(parts), today, timezone, raw=raw)
    else:
        with opened(source, frame) as parts:
            yield Input("transactions", source, *columns(parts), today, timezone)


def recognised_columns(source: Transactions) -> dict[str, str]:
    """The main columns that have usual names, even in a file that lacks others."""
    usual = {"customer_id": names.CUSTOMER_ID, "date": names.DATE, "amount": names.AMOUNT}
    with opened(source) as parts:
        try:
            return with_columns(parts, partial(choose_columns, source))[1].columns
        except InputError:
            found = {name: candidates(parts[0], Field(name, "text", usual[name])) for name in usual}
    return {name: columns[0] for name, columns in found.items() if columns}


def _guest_id(lines: Table, rows: int, suspect: str, said: list[str]) -> str:
    """Shops book guests under 0 or -1. Elsewhere 0 is just the first customer, who is no busier than the rest."""
    busiest = "SELECT count(*) AS rows FROM lines WHERE customer_id <> $id GROUP BY customer_id ORDER BY 1 DESC LIMIT 1"
    if rows < GUEST_ROWS or rows < 3 * next(iter(RowQuery(busiest, lines=lines, id=suspect).df()["rows"]), rows):
        return ""
    said.append(f'Customer "{suspect}" has {rows:,} rows, far more than any other, and was taken for guests.')
    return suspect


def _together(marks: list[Table]) -> Table | None:
    if not any(map(len, marks)):
        return None
    tables = {f"marks_{at}": table for at, table in enumerate(marks)}
    each = [f"SELECT file, row_number, reason, amount FROM {name}" for name in tables]
    return RowQuery(" UNION ALL ".join(each), **tables).table()


def _check_ids_repeat(it: Input, source: Transactions, lines: Table) -> None:
    """A column called just "id" is the customer in some logs and the row in others."""
    column = it.choice.columns["customer_id"]
    unsure = source.customer_id is None and folded(column) == "id"
    if (
        unsure
        and RowQuery("SELECT count(DISTINCT customer_id) = count(*) AS once FROM lines", lines=lines).row()["once"]
    ):
        raise InputError(
            f'{it.parts[0].file}: no value of "{column}" repeats, so it seems to number the rows.\n'
            "Set customer_id under [transactions] in a project file. `clv init` writes one."
        )
