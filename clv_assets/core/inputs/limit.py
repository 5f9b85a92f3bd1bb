"""Stops a run whose input has too many unreadable rows, with examples."""

import json

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.reading import UNREADABLE_SHARE
from clv_assets.core.inputs.typed import Input
from clv_assets.core.sql import RowQuery, Table

# A stray future or placeholder date was read well enough, and does not stop even a small file.
STRAY_DATES = 3


def check_readable(it: Input, rejected: Table, reasons: list[dict], accepted: int) -> None:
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
