"""Reads orders or order lines."""

from datetime import date
from functools import partial

import pandas as pd
import pyarrow as pa

from clv_assets.core.errors import InputError
from clv_assets.core.inputs import names
from clv_assets.core.inputs.columns import candidates, named
from clv_assets.core.inputs.conversions import MONEY
from clv_assets.core.inputs.exports import choose_columns
from clv_assets.core.inputs.orders import amount_is_per_order, amounts_by_status, excluded_statuses, single_currency
from clv_assets.core.inputs.parts import Part, folded, literal
from clv_assets.core.inputs.reading import SQL, Field, Reading
from clv_assets.core.inputs.repeats import fingerprint, identical_rows, other_columns, overlap, without
from clv_assets.core.inputs.screening import accounts, set_aside
from clv_assets.core.inputs.sections import with_columns
from clv_assets.core.inputs.sources import opened
from clv_assets.core.inputs.typed import Input
from clv_assets.core.settings.inputs import Transactions
from clv_assets.core.sql import Query, Table, quoted

DETAILS = ("order_id", "quantity", "product", "category", "brand", "channel")
GUEST_ROWS = 10
OUR_COLUMNS = ("customer_id", "day", "amount", "file", "row_number")
WORKING_COLUMNS = ("status", "refunded", "tax", "currency", "outcome", "_worth", "_rest")


def read_transactions(
    source: Transactions,
    *,
    today: date,
    timezone: str | None,
    frame: pd.DataFrame | None = None,
    count_identical: bool = True,
) -> Reading:
    """`frame` stands in for the source's file. Counting identical rows only adds a sentence, and takes time."""
    with opened(source, frame) as parts:
        parts, choice = with_columns(parts, partial(choose_columns, source))
        it = Input("transactions", source, parts, choice, today, timezone)
        lines = _typed_lines(it, source, count_identical)
        said = []
        if count_identical and (copies := identical_rows(lines)):
            said.append(f"{copies:,} rows are identical to an earlier row of their file, and were kept.")
        marks = [_overlap(it, source, lines)] if len(parts) > 1 else []
        lines = _as_orders(it, source, without(lines, marks[0]) if marks else lines, said)
        has_amounts = _amount(it) != "NULL"
        facts = Query(SQL / "line_facts.sql", lines=lines, has_amounts=has_amounts).row()
        guest_id = _guest_id(lines, facts["filler_id"], said) if facts["filler_rows"] >= GUEST_ROWS else ""
        anonymous = {}
        if facts["incomplete"] or guest_id or "outcome" in lines.columns:
            outcome = "outcome" if "outcome" in lines.columns else "NULL::VARCHAR AS outcome"
            judged = Query(f"SELECT {', '.join(OUR_COLUMNS)}, {outcome} FROM lines", lines=lines)
            left = Query(SQL / "not_accepted.sql", lines=judged, has_amounts=has_amounts, guest_id=guest_id).table()
            by_day = "SELECT day, sum(amount) AS amount FROM lines WHERE reason = 'anonymous' GROUP BY day ORDER BY day"
            anonymous["anonymous_sales"] = Query(by_day, lines=left).df()
            marks.append(left)
            lines = without(lines, left)
            facts = Query(SQL / "line_facts.sql", lines=lines, has_amounts=has_amounts).row()
        rejected, summary = accounts(it, set_aside(it, lines, _together(marks), _amount(it)), facts["amount"])
    _check_ids_repeat(it, source, lines)
    currency = single_currency(it, lines)
    said.append(f"Period: {facts['first_day']} to {facts['last_day']}.")
    if not has_amounts:
        said.append("There are no amounts, so only purchases are forecast.")
    rows = _published(lines, source)
    return Reading(rows, rejected, summary, it.understood() + said, choice.columns, currency, **anonymous)


def recognised_columns(source: Transactions) -> dict[str, str]:
    """The main columns that have usual names, even in a file that lacks others."""
    usual = {"customer_id": names.CUSTOMER_ID, "date": names.DATE, "amount": names.AMOUNT}
    with opened(source) as parts:
        try:
            return with_columns(parts, partial(choose_columns, source))[1].columns
        except InputError:
            found = {name: candidates(parts[0], Field(name, "text", usual[name])) for name in usual}
    return {name: columns[0] for name, columns in found.items() if columns}


def _amount(it: Input) -> str:
    if "price" in it.choice.columns:
        return "quantity * price" if "quantity" in it.choice.columns else "price"
    return "amount" if "amount" in it.choice.columns else "NULL"


def _typed_lines(it: Input, source: Transactions, count_identical: bool) -> Table:
    found = it.choice.columns
    columns = ["customer_id", "date AS day", f"try_cast({_amount(it)} AS {MONEY}) AS amount"]
    columns += ["as_id(order_id) AS order_id"] if "order_id" in found else []
    columns += [name for name in (*DETAILS, "currency") if name in found and name != "order_id"]
    if {"order_id", "amount"} <= found.keys():
        # This shows whether the amount is the line's own.
        columns.append(
            f"{'quantity * unit_price' if {'quantity', 'unit_price'} <= found.keys() else 'NULL::DOUBLE'} AS _worth"
        )
    if found.keys() & {"order_id", "status", "refunded"}:
        status = "regexp_replace(lower(status), '^wc-', '')" if "status" in found else "NULL::VARCHAR"
        if "cancelled_at" in found:
            status = f"if(cancelled_at IS NULL, {status}, 'cancelled')"
        if "captured" in found:
            status = f"if(NOT as_flag(captured) AND {status} <> 'failed', 'uncaptured', {status})"
        columns.append(f"{status} AS status")
        columns += [name if name in found else f"NULL::{MONEY} AS {name}" for name in ("refunded", "tax")]
    cohorts = [named(it.parts[0], name, "first_order_by", it.section) for name in source.first_order_by]
    told_apart = len(it.parts) > 1 or "order_id" in found or (count_identical and _has_more_than_fields(it))

    def select(part: Part) -> str:
        own = [f"trimmed({it.column(part, name).text}) AS _by_{at}" for at, name in enumerate(cohorts)]
        return ", ".join([*columns, *own, *([f"{fingerprint(it, part)} AS _rest"] if told_apart else [])])

    def also(part: Part) -> list[str]:
        return [*filter(None, map(part.find, cohorts)), *(other_columns(it, part) if told_apart else [])]

    return it.readable(select, also)


def _has_more_than_fields(it: Input) -> bool:
    """Whether there are other columns, or dates with times."""
    part, column = it.parts[0], it.choice.columns["date"]
    if other_columns(it, part) or part.type(column) != pa.string():
        return True
    starts = (values[0][:100].to_pylist() for values, numbers, _ in part.read([column]) if len(numbers))
    first: list[str | None] = next(starts, [])
    return any(len(text or "") > 10 or (text or "").isdigit() for text in first)


def _overlap(it: Input, source: Transactions, lines: Table) -> Table:
    key = [name for name in lines.columns if name not in ("file", "row_number")]
    if not {"order_id", "status"} <= it.choice.columns.keys():
        return overlap(lines, key)
    # An order moves on between two exports: it is shipped, refunded or cancelled. The later state holds.
    undone = ", ".join(map(literal, [*excluded_statuses(it, source), "refunded"]))
    progress = f"row(coalesce(abs(refunded), 0), coalesce(status IN ({undone}) AND status NOT LIKE 'pending%', false), "
    progress += "coalesce(status NOT LIKE 'pending%', true))::STRUCT(refunded DOUBLE, undone BOOLEAN, paid BOOLEAN)"
    return overlap(lines, [name for name in key if name not in WORKING_COLUMNS], progress)


def _as_orders(it: Input, source: Transactions, lines: Table, said: list[str]) -> Table:
    found = it.choice.columns
    if amount_is_per_order(it, source, lines):
        lines = Query(SQL / "order_totals_once.sql", lines=lines).table()
        said.append(f'"{found["amount"]}" is the order\'s total, and counts once however many lines the order has.')
    if not found.keys() & {"status", "refunded", "tax", "cancelled_at"}:
        return lines
    lines = Query(SQL / "order_outcomes.sql", lines=lines, excluded=excluded_statuses(it, source)).table()
    if "tax" in found:
        said.append(f'"{found["tax"]}" was taken off, since tax is not revenue. Set include_tax = true to keep it.')
    if "refunded" in found:
        said.append(f'"{found["refunded"]}" was taken off each order on the order\'s own day.')
    if "status" in found:
        said.append(amounts_by_status(lines))
    return lines


def _guest_id(lines: Table, filler_id: str, said: list[str]) -> str:
    """Shops book guests under 0 or -1. Elsewhere 0 is just the first customer, who is no busier than the rest."""
    counts = """
        SELECT max(rows) FILTER (customer_id = $id) AS own, coalesce(max(rows) FILTER (customer_id <> $id), 1) AS most
        FROM (SELECT customer_id, count(*) AS rows FROM lines GROUP BY customer_id)"""
    busiest = Query(counts, lines=lines, id=filler_id).row()
    if busiest["own"] < max(GUEST_ROWS, 3 * busiest["most"]):
        return ""
    said.append(
        f'Customer "{filler_id}" has {busiest["own"]:,} rows, far more than any other, and was taken for guests.'
    )
    return filler_id


def _together(marks: list[Table]) -> Table | None:
    if not any(map(len, marks)):
        return None
    tables = {f"marks_{at}": table for at, table in enumerate(marks)}
    each = [f"SELECT file, row_number, reason, amount FROM {name}" for name in tables]
    return Query(" UNION ALL ".join(each), **tables).table()


def _check_ids_repeat(it: Input, source: Transactions, lines: Table) -> None:
    """A column called just "id" is the customer in some logs and the row in others."""
    column = it.choice.columns["customer_id"]
    unsure = source.customer_id is None and folded(column) == "id"
    if unsure and Query("SELECT count(DISTINCT customer_id) = count(*) AS once FROM lines", lines=lines).row()["once"]:
        raise InputError(
            f'{it.parts[0].file}: no value of "{column}" repeats, so it seems to number the rows.\n'
            "Set customer_id under [transactions] in a project file. `clv init` writes one."
        )


def _published(lines: Table, source: Transactions) -> Table:
    """The lines without our working columns. A plain file has none, and is not written again."""
    ours = [name for name in lines.columns if name in (*OUR_COLUMNS, *DETAILS)]
    if ours == lines.columns:
        return lines
    by = [f"_by_{at} AS {quoted(name)}" for at, name in enumerate(source.first_order_by) if name.lower() not in ours]
    return Query(f"SELECT {', '.join(ours + by)} FROM lines", lines=lines).table()
