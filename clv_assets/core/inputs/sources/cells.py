"""Rows of loosely typed cells, as sheets, JSON and database drivers give them."""

import json
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from clv_assets.core.inputs.parts import distinct_names
from clv_assets.core.sql import scratch_path

HEADER_WITHIN_ROWS = 100
CHUNK_CELLS = 200_000


def cell_text(value: object) -> str | None:
    """A value spelled so that it can be read in one way only."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float | Decimal):
        if isinstance(value, float) and abs(value) >= 1e15:
            return f"{value:.16e}"  # Spreadsheets keep 15 digits, and this spelling is refused as an id.
        text = str(value).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text  # 1.234 could be thousands.
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.hex() if isinstance(value, bytes) else str(value)


def spooled(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Path:
    """The rows as text in a scratch Parquet file, written a chunk at a time."""
    schema = pa.schema((name, pa.string()) for name in distinct_names(header))
    rows = iter(rows)
    with pq.ParquetWriter(path := scratch_path(".parquet"), schema) as writer:
        while chunk := list(islice(rows, CHUNK_CELLS // len(schema))):
            columns = [list(map(cell_text, column)) for column in zip(*chunk, strict=True)]
            writer.write_table(pa.table(columns, schema=schema))
    return path


def header_position(rows: Sequence[Sequence[str | None]]) -> int:
    """Which of a table's first rows is its header, below any titles.

    It is the first row of words that is about as wide as the rows with data. Titles are narrower, or hold dates.
    """
    filled = [[cell.strip() for cell in row if cell and cell.strip()] for row in rows]
    numbers = [sum(not re.search(r"[^\W\dTZ]", cell) for cell in row) for row in filled[: HEADER_WITHIN_ROWS + 4]]
    widths = sorted(len(row) for row in filled if len(row) > 1) or [1]
    usual = widths[len(widths) // 2]
    wide = [at for at, row in enumerate(filled[:HEADER_WITHIN_ROWS]) if len(row) >= max(0.7 * usual, widths[0])]
    wide = [at for at in wide if not filled[at][0].startswith("# ")] or wide
    first = next((at for at in wide if numbers[at] == 0), None)
    # Words far below rows of data are data too: then the header itself has numbers in it, or there is none.
    if first is None or sum(len(filled[at]) >= len(filled[first]) for at in wide if at < first) > 3:
        return wide[0] if wide else 0
    # A band of group titles can stand right above the names.
    below = first + 1
    if below in wide and numbers[below] == 0 and len(filled[below]) > len(filled[first]) and any(numbers[below:][:3]):
        return below
    return first
