"""CSV and its relatives. Every column is read as text, because guessing types is how ids and dates get misread."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.parts import Batch, Part, distinct_names
from clv_assets.core.inputs.sources.cells import header_position
from clv_assets.core.inputs.sources.text import MAX_LINE_BYTES, encoding_of, open_bytes, open_lines

DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "pipes", ",": "commas"}
SAMPLE_LINES = 500


def delimited_part(path: Path, file: str, encoding: str | None) -> Part:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    encoding = encoding or encoding_of(path, file)
    with open_lines(path, file, encoding) as lines:
        sample = list(islice(lines, SAMPLE_LINES))
    if not (text := "".join(sample)).strip():
        raise InputError(f"{file}: it is empty. Export it again, with a header and rows.")
    if text.count("\0") > 10:
        raise InputError(f"{file}: it is not a text file. Use CSV, Parquet, Excel or JSON Lines, or set `encoding`.")
    try:
        delimiter = max(DELIMITERS, key=lambda delimiter: _fit(sample, delimiter))
        rows = list(csv.reader(sample, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        raise InputError(f"{file}: a quoted value in its first rows is over the limit of 1 MB. Close it.") from None
    at = header_position(rows)
    names, body = distinct_names(rows[at]), [row for row in rows[at + 1 :] if len(row) > 1]
    # Some programs leave off a row's blank last cells. Elsewhere a short row has lost a cell, and we cannot say which.
    trims = sum(len(row) < len(names) for row in body) > 1 and all(row[-1] for row in body)
    spaced = f'{delimiter} "' in text
    reader = Delimited(path, file, encoding, delimiter, names, at + 1, trims or not rows[at][-1:] or not rows[at][-1])
    schema = pa.schema((name, pa.string()) for name in names)
    note = f"Text: {encoding.replace('_', '-')}, split by {DELIMITERS[delimiter]}, with the header in row {at + 1}."
    return Part(file, schema, reader.by_row if spaced else reader.by_block, notes=[note])


def _fit(sample: list[str], delimiter: str) -> int:
    """How many rows a delimiter splits as it splits the header."""
    rows = list(csv.reader(sample, delimiter=delimiter, skipinitialspace=True))
    width = len(rows[header_position(rows)])
    widths = Counter(map(len, rows))
    return (widths[width] + sum(count for size, count in widths.items() if size > 1)) * (width > 1)


@dataclass
class Delimited:
    """Rows are numbered as a spreadsheet shows them: from the top of the file, whatever line breaks they hold."""

    path: Path
    file: str
    encoding: str
    delimiter: str
    names: list[str]
    header_row: int
    pads: bool
    quotes_checked: bool = False

    def by_block(self, wanted: list[str]) -> Iterator[Batch]:
        odd: list[tuple[int, str]] = []

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            odd.append((row.number, row.text))
            return "skip"

        # Arrow numbers rows only when it does not use threads. DuckDB's own work runs beside it.
        reading = arrow_csv.ReadOptions(
            use_threads=False, block_size=MAX_LINE_BYTES, column_names=self.names, encoding=self.encoding
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self.delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        )
        text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted)
        last = 0
        with open_bytes(self.path, self.file) as stream:
            try:
                for batch in arrow_csv.open_csv(stream, reading, parsing, text):
                    skipped, odd[:] = odd[:], []
                    numbers = np.arange(last + 1, last + 1 + len(batch) + len(skipped))
                    if skipped:
                        numbers = np.setdiff1d(numbers, [number for number, _ in skipped])[: len(batch)]
                    last = int(numbers[-1]) if len(numbers) else last
                    odd[:0] = [row for row in skipped if row[0] > last]
                    start = int(np.searchsorted(numbers, self.header_row + 1))
                    yield batch.slice(start).columns, pa.array(numbers[start:]), None
                    if skipped:
                        yield self._split([row for row in skipped if row[0] <= last], wanted)
            except pa.ArrowInvalid as error:
                self._check_quotes()  # It names the line, if that or the encoding is the cause.
                raise InputError(f"{self.file}: it cannot be read after row {last:,} ({error}).") from None
        yield self._split(odd, wanted)
        if not self.quotes_checked and self._may_span_lines(max([last, *(number for number, _ in odd)])):
            self._check_quotes()
        self.quotes_checked = True

    def by_row(self, wanted: list[str]) -> Iterator[Batch]:
        """Slower, for files with a space between the delimiter and a quote, which Arrow does not take as quoting."""
        self._check_quotes()
        with open_lines(self.path, self.file, self.encoding) as lines:
            rows = enumerate(self._cells(lines), 1)
            while chunk := list(islice(rows, 20_000)):
                yield self._batch(chunk, wanted)

    def _cells(self, lines: Iterator[str] | list[str]) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)

    def _split(self, rows: list[tuple[int, str]], wanted: list[str]) -> Batch:
        return self._batch([(number, next(self._cells([text]), [])) for number, text in rows], wanted)

    def _batch(self, rows: list[tuple[int, list[str]]], wanted: list[str]) -> Batch:
        rows = [row for row in rows if row[0] > self.header_row]
        width = len(self.names)
        broken = [None if self._fits(cells) else self.delimiter.join(cells) for _, cells in rows]
        padded = [cells + [""] * (width - len(cells)) for _, cells in rows]
        values = [pa.array([cells[at] for cells in padded], pa.string()) for at in map(self.names.index, wanted)]
        return values, pa.array([number for number, _ in rows], pa.int64()), pa.array(broken, pa.string())

    def _fits(self, cells: list[str]) -> bool:
        width = len(self.names)
        return not "".join(cells[width:]).strip() if len(cells) >= width else self.pads

    def _may_span_lines(self, rows: int) -> bool:
        with open_bytes(self.path, self.file) as stream:
            if not any(b'"' in block for block in iter(lambda: stream.read(MAX_LINE_BYTES), b"")):
                return False
            stream.seek(0)
            breaks, block = 0, b""
            for block in iter(lambda: stream.read(MAX_LINE_BYTES), b""):
                breaks += block.count(b"\n")
        return breaks + (not block.endswith(b"\n")) != rows

    def _check_quotes(self) -> None:
        """A stray quote swallows the rows after it into one value, and no parser minds."""
        row_like = re.compile(rf"\n(?:[^\n{self.delimiter}]*[{self.delimiter}]){{{len(self.names) - 1}}}")
        with open_lines(self.path, self.file, self.encoding) as lines:
            held: list[str] = []
            rows = self._cells(held.append(line) or line for line in lines)  # type: ignore[func-returns-value]
            try:
                for cells in rows:
                    if len(held) > 1 and any(map(row_like.search, cells)):
                        list(csv.reader(held, delimiter=self.delimiter, skipinitialspace=True, strict=True))
                    held.clear()
            except csv.Error:
                raise InputError(
                    f"{self.file}: line {rows.line_num - len(held) + 1:,} opens a quote that is not closed, so the "
                    f"rows after it would be lost ({held[0].strip()[:80]}). Close or remove the quote."
                ) from None
