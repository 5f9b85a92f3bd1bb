"""Rows that appear more than once: in two files they count once, and within a file they are kept."""

import numpy as np

from clv_assets.core.inputs.conversions import MONEY
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.reading import SQL
from clv_assets.core.inputs.typed import Input
from clv_assets.core.sql import RowQuery, Table, connect, quoted, scratch_path

BUCKET_ROWS = 1_000_000


def other_columns(it: Input, part: Part) -> list[str]:
    """The columns that no field reads and that every part has. An unnamed one is an export's own row counter."""
    used = {it.parts[0].find(name) for name in it.choice.columns.values()}
    shared = [name for name in it.parts[0].schema.names if all(other.find(name) for other in it.parts)]
    return [part.find(name) or name for name in shared if name not in used and not name.startswith("Unnamed: ")]


def fingerprint(it: Input, part: Part) -> str:
    """SQL for a hash of what tells rows apart beyond their fields: the time of day, and the other columns."""
    others = [it.column(part, name) for name in other_columns(it, part)]
    dates = [column for field, column in it.columns(part) if field.kind == "date"]
    if len(it.parts) == 1:
        return f"hash({', '.join(column.sql for column in others + dates) or 0})"
    # Two exports can spell one value differently, as 7.50 and 7.5.
    values = [f"coalesce(try_cast({it.text} AS DOUBLE)::VARCHAR, present({it.text}))" for it in others]
    values += [f"time_of_day({column.text})" for column in dates]
    return f"hash({', '.join(values) or 0})"


def overlap(lines: Table, key: list[str], progress: str = "0") -> Table:
    """Marks for the rows that another file holds too. The copy with the most `progress`, or else the first, stays."""
    amount = "amount" if "amount" in lines.columns else "NULL"
    keyed = f"""
        SELECT file, row_number, try_cast({amount} AS {MONEY}) AS amount, {progress} AS _progress,
            md5(to_json(struct_pack({", ".join(map(quoted, key))}))) AS _key
        FROM lines"""
    return RowQuery(SQL / "overlap.sql", keyed=RowQuery(keyed, lines=lines)).table(any_order=True)


def without(lines: Table, marks: Table | None) -> Table:
    if marks is None or not len(marks):
        return lines
    return RowQuery("SELECT * FROM lines ANTI JOIN marks USING (file, row_number)", lines=lines, marks=marks).table(
        any_order=True
    )


def identical_rows(lines: Table) -> int:
    """How many rows repeat an earlier one in their file."""
    if lines.is_on_spark:
        copies = "SELECT count(*) - count(DISTINCT hash(*COLUMNS(* EXCLUDE (row_number)))) AS copies FROM lines"
        return RowQuery(copies, lines=lines).row()["copies"]
    # DuckDB would hold all of the hashes in memory, so they are sorted a bucket at a time from disk.
    buckets = [scratch_path() for _ in range(len(lines) // BUCKET_ROWS + 1)]
    bounds = np.array([at * 2**64 // len(buckets) for at in range(1, len(buckets))], np.uint64)
    ignored = "row_number" if len(lines.files) > 1 else "row_number, file"
    with connect() as connection:
        connection.register("lines", lines.relation(connection))
        hashes = connection.sql(f"SELECT hash(*COLUMNS(* EXCLUDE ({ignored}))) FROM lines")
        for batch in hashes.to_arrow_reader(BUCKET_ROWS // 4):
            ordered = np.sort(batch.column(0).to_numpy())
            for bucket, share in zip(buckets, np.split(ordered, np.searchsorted(ordered, bounds)), strict=True):
                with bucket.open("ab") as stream:
                    share.tofile(stream)
    stored = (np.sort(np.fromfile(bucket, np.uint64)) for bucket in buckets if bucket.exists())
    return sum(int((ordered[1:] == ordered[:-1]).sum()) for ordered in stored)
