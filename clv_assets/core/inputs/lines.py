"""Order lines: their columns while we work on them, and those that are handed on."""

import pyarrow as pa

from clv_assets.core.inputs.columns import named
from clv_assets.core.inputs.conversions import MONEY
from clv_assets.core.inputs.orders import excluded_statuses
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.repeats import fingerprint, other_columns, overlap
from clv_assets.core.inputs.typed import Input
from clv_assets.core.settings.inputs import Transactions
from clv_assets.core.sql import RowQuery, Table, literal, quoted

DETAILS = ("order_id", "quantity", "product", "category", "brand", "channel")
OUR_COLUMNS = ("customer_id", "day", "amount", "file", "row_number")
WORKING_COLUMNS = ("status", "refunded", "refund_date", "tax", "currency", "_worth", "_rest")


def amount_sql(it: Input) -> str:
    if "price" in it.choice.columns:
        return "quantity * price" if "quantity" in it.choice.columns else "price"
    return "amount" if "amount" in it.choice.columns else "NULL"


def typed_lines(it: Input, source: Transactions, count_identical: bool) -> Table:
    found = it.choice.columns
    columns = ["customer_id", "date AS day", f"try_cast({amount_sql(it)} AS {MONEY}) AS amount"]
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
        columns.append("refund_date" if "refund_date" in found else "NULL::DATE AS refund_date")
    cohorts = [named(it.parts[0], name, "first_order_by", it.section) for name in source.first_order_by]
    told_apart = len(it.parts) > 1 or "order_id" in found or (count_identical and _has_more_than_fields(it))

    def select(part: Part) -> str:
        own = [f"as_label({it.column(part, name).text}) AS _by_{at}" for at, name in enumerate(cohorts)]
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


def overlapping_lines(it: Input, source: Transactions, lines: Table) -> Table:
    key = [name for name in lines.columns if name not in ("file", "row_number")]
    if not {"order_id", "status"} <= it.choice.columns.keys():
        return overlap(lines, key)
    # An order moves on between two exports: it is shipped, refunded or cancelled. The later state holds.
    undone = ", ".join(map(literal, [*excluded_statuses(it, source), "refunded"]))
    progress = f"""struct_pack(
        refunded := coalesce(abs(refunded), 0),
        undone := coalesce(status IN ({undone}) AND status NOT LIKE 'pending%', false),
        paid := coalesce(status NOT LIKE 'pending%', true))"""
    return overlap(lines, [name for name in key if name not in WORKING_COLUMNS], progress)


def published(lines: Table, source: Transactions) -> Table:
    """The lines without our working columns. A plain file has none, and is not written again."""
    ours = [name for name in lines.columns if name in (*OUR_COLUMNS, *DETAILS)]
    if ours == lines.columns:
        return lines
    by = [f"_by_{at} AS {quoted(name)}" for at, name in enumerate(source.first_order_by) if name.lower() not in ours]
    return RowQuery(f"SELECT {', '.join(ours + by)} FROM lines", lines=lines).table()
