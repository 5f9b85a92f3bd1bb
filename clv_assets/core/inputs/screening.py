"""Accounts for every row that was not accepted, and stops when too many are unreadable."""

import json
from collections.abc import Iterator
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.conversions import MONEY
from clv_assets.core.inputs.parts import Part, copy_to, literal
from clv_assets.core.inputs.reading import SQL
from clv_assets.core.inputs.typed import Input
from clv_assets.core.sql import Query, Table, scratch_path

UNREADABLE_SHARE = 0.01
# A stray future or placeholder date was read well enough, and does not stop even a small file.
STRAY_DATES = 3


def set_aside(it: Input, accepted: Table, marks: Table | None = None, amount: str = "NULL") -> Table:
    """The rows that `accepted` lacks, as read. `marks` gives the reason and amount of those that were readable."""
    (folder := scratch_path()).mkdir()
    complete = marks is None and len(accepted) == sum(part.rows for part in it.parts)
    for number, part in enumerate(it.parts[:1] if complete else it.parts):
        only = (lambda _: iter(())) if complete else partial(_not_among, _row_mask(accepted, part))
        cells = f"[{', '.join(f'{part.sql(name)}::VARCHAR' for name in part.schema.names)}]"
        header = f"[{', '.join(map(literal, part.schema.names))}]"
        has_id = "customer_id IS NOT NULL" if "customer_id" in it.choice.columns else "true"
        select = f"""
            SELECT {literal(part.file)} AS file, row_number, fault, try_cast({amount} AS {MONEY}) AS amount,
                {has_id} AS has_id, layout_row({cells}, {header}) AS layout,
                list_filter({cells}, lambda cell: trimmed(cell) IS NOT NULL) AS filled, broken,
                to_json(map({header}, {cells}))::VARCHAR AS "values"
            FROM ({it.typed(part)})"""
        with part.scan(part.schema.names, only) as connection:
            copy_to(connection, select, folder / f"{number:06}.parquet")
    no_marks = f"SELECT '' AS file, 0 AS row_number, '' AS reason, NULL::{MONEY} AS amount WHERE false"
    last_rows = Query("SELECT file, max(row_number) AS last_row FROM accepted GROUP BY file", accepted=accepted)
    if complete:
        last_rows = Query("SELECT '' AS file, 0 AS last_row")
    marked = Query(no_marks) if marks is None else marks
    return Query(SQL / "reasons.sql", as_read=Table(folder), marks=marked, last_rows=last_rows).table()


def _row_mask(accepted: Table, part: Part) -> np.ndarray:
    # Title rows come before the first, so numbers run a little past the count.
    mask = np.zeros(part.rows + 1_000, dtype=bool)
    for batch in ds.dataset(accepted.files).to_batches(["row_number"], filter=ds.field("file") == part.file):
        mask[batch["row_number"].to_numpy()] = True
    return mask


def _not_among(mask: np.ndarray, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return (batch.filter(pa.array(~mask[batch["row_number"].to_numpy()])) for batch in batches)


def accounts(it: Input, rejected: Table, amount: Decimal | None = None) -> tuple[Table, pd.DataFrame]:
    """`rejected_rows` and `input_summary`, given the accepted amount."""
    total = sum(part.rows for part in it.parts)
    query = Query(SQL / "reason_counts.sql", rejected=rejected)
    reasons = query.engine.arrow(query).to_pylist()
    _check_readable(it, reasons, total - len(rejected))
    summary = [("accepted", total - len(rejected), amount), *((r["reason"], r["rows"], r["amount"]) for r in reasons)]
    rows = 'SELECT $input AS input, file, row_number, reason, "values" FROM rejected ORDER BY file, row_number'
    return (
        Query(rows, input=it.section, rejected=rejected).table(),
        pd.DataFrame([(it.section, *row) for row in summary], columns=["input", "status", "rows", "amount"]),
    )


def _check_readable(it: Input, reasons: list[dict], accepted: int) -> None:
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
        lines += [_examples(it, reason) for reason in bad[:3] if reason["counted"]]
        remedy = f"Mend these rows, or under [{it.section}] name the right column, date_format or decimal_mark."
        raise InputError("\n".join([*lines, remedy]))
    if not accepted:
        why = ", ".join(f"{reason['rows']:,} {reason['reason']}" for reason in reasons)
        raise InputError(
            f"{files}: it has no rows to use{f' ({why})' if why else ''}. Check the export and its columns."
        )


def _examples(it: Input, reason: dict) -> str:
    fault, _, name = reason["reason"].partition("_")
    column = it.choice.columns.get(name)
    examples = []
    for example in reason["examples"]:
        part = next(part for part in it.parts if part.file == example["file"])
        values = json.loads(example["values"])
        value = values.get(part.find(column)) if column else values.get("row", example["values"])
        where = f"{part.file} " if len(it.parts) > 1 else ""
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
