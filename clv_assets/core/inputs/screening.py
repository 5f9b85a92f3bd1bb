"""Accounts for every row that was not accepted, and stops when too many are unreadable."""

import json
from decimal import Decimal

import pandas as pd

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.conversions import MONEY
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.reading import SQL, UNREADABLE_SHARE
from clv_assets.core.inputs.typed import Input
from clv_assets.core.sql import RowQuery, Table, literal, quoted

# A stray future or placeholder date was read well enough, and does not stop even a small file.
STRAY_DATES = 3


def accounts(
    it: Input, accepted: Table, marks: Table | None, amount_sql: str = "NULL", amount: Decimal | None = None
) -> tuple[Table, pd.DataFrame]:
    """`rejected_rows` and `input_summary`. `marks` gives the reason and amount of the readable rows not accepted."""
    rejected = _set_aside(it, accepted, marks, amount_sql)
    reasons = RowQuery(SQL / "reason_counts.sql", rejected=rejected).rows()
    _check_readable(it, rejected, reasons, len(accepted))
    summary = [("accepted", len(accepted), amount), *((r["reason"], r["rows"], r["amount"]) for r in reasons)]
    rows = 'SELECT $input AS input, file, row_number, reason, "values" FROM rejected ORDER BY file, row_number'
    return (
        RowQuery(rows, input=it.section, rejected=rejected).table(),
        pd.DataFrame([(it.section, *row) for row in summary], columns=["input", "status", "rows", "amount"]),
    )


def _set_aside(it: Input, accepted: Table, marks: Table | None, amount_sql: str) -> Table:
    # A row with a date and an amount is no part of the layout, which spares most rows the slow tests for that.
    typed = [field for field in it.choice.fields if field.required and field.kind in ("date", "money", "number")]
    is_data = " AND ".join(["fault IS NULL", *([f"{quoted(field.name)} IS NOT NULL" for field in typed] or ["false"])])

    def as_read(part: Part) -> str:
        cells = f"[{', '.join(f'{part.sql(name)}::VARCHAR' for name in part.schema.names)}]"
        header = f"[{', '.join(map(literal, part.schema.names))}]"
        has_id = "customer_id IS NOT NULL" if "customer_id" in it.choice.columns else "true"
        return f"""
            fault, broken, try_cast({amount_sql} AS {MONEY}) AS amount, {has_id} AS has_id,
            CASE WHEN NOT ({is_data}) THEN layout_row({cells}, {header}) END AS layout,
            CASE WHEN NOT ({is_data}) THEN list_filter({cells}, lambda it: trimmed(it) IS NOT NULL) END AS filled,
            to_json(map({header}, {cells}))::VARCHAR AS "values"
        """

    others = it.others(as_read, accepted, marks)
    no_marks = f"SELECT '' AS file, 0 AS row_number, '' AS reason, NULL::{MONEY} AS amount WHERE false"
    last_rows = "SELECT file, max(row_number) AS last_row FROM accepted WHERE $any GROUP BY file"
    rejected = RowQuery(
        SQL / "reasons.sql",
        as_read=others,
        marks=RowQuery(no_marks) if marks is None else marks,
        last_rows=RowQuery(last_rows, accepted=accepted, any=len(others) > 0),
    )
    if malformed := it.parts[0].malformed:
        rejected = RowQuery("FROM rejected UNION ALL FROM malformed", rejected=rejected, malformed=malformed)
    return rejected.table()


def _check_readable(it: Input, rejected: Table, reasons: list[dict], accepted: int) -> None:
    files = it.parts[0].file + (f" and {len(it.parts) - 1} more" if len(it.parts) > 1 else "")
    bad = [
        reason
        for reason in reasons
        if reason["reason"].startswith(("bad_", "missing_", "malformed_"))
        or (reason["reason"].startswith(("future_", "placeholder_")) and reason["rows"] > STRAY_DATES)
    ]
    unreadable = sum(reason["counted"] for reason in bad)
    rows = accepted + sum(reason["counted"] for reason in reasons)
    if unreadable > UNREADABLE_SHARE * rows:
        lines = [f"{files}: {unreadable:,} of {rows:,} rows are unreadable, and the limit is 1%."]
        lines += [_examples(it, rejected, reason) for reason in bad[:3] if reason["counted"]]
        remedy = f"Mend these rows, or under [{it.section}] name the right column, date_format or decimal_mark."
        raise InputError("\n".join([*lines, remedy]))
    if not accepted:
        why = ", ".join(f"{reason['rows']:,} {reason['reason']}" for reason in reasons)
        raise InputError(
            f"{files}: it has no rows to use{f' ({why})' if why else ''}. Check the export and its columns."
        )


def _examples(it: Input, rejected: Table, reason: dict) -> str:
    fault, _, name = reason["reason"].partition("_")
    column = it.choice.columns.get(name)
    examples = []
    first = "FROM rejected WHERE reason = $reason AND counts ORDER BY file, row_number LIMIT 3"
    for example in RowQuery(first, rejected=rejected, reason=reason["reason"]).rows():
        part = next((part for part in it.parts if part.file == example["file"]), it.parts[0])
        values = json.loads(example["values"])
        value = values.get(part.find(column)) if column else values.get("row", example["values"])
        where = f"{example['file']} " if [example["file"]] != [part.file for part in it.parts] else ""
        examples.append(f"{where}row {example['row_number']:,}: {(value or '')[:60]!r}")
    what = {
        "bad": f'"{column}" cannot be read as {name}',
        "missing": f'"{column or name}" is blank',
        "future": f'"{column}" is in the future',
        "placeholder": f'"{column}" is a placeholder',
        "malformed": "The cells do not match the header's columns",
    }[fault]
    if fault == "bad" and name.endswith("_id"):
        what = f'"{column}" has lost digits in a spreadsheet or a float column'
    return f"{what} in {reason['counted']:,} ({'; '.join(examples)})."
