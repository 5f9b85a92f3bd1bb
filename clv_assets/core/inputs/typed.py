"""Converts an input's columns to our types, in one pass where its dates and numbers are plain."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from itertools import islice

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.columns import Choice
from clv_assets.core.inputs.conversions import Column, converted, lost_digits
from clv_assets.core.inputs.parts import Part, copy_to
from clv_assets.core.inputs.reading import Field
from clv_assets.core.inputs.spellings import DATES, NUMBERS, Evidence, decide, gather
from clv_assets.core.settings.inputs import Source
from clv_assets.core.sql import Table, literal, quoted, scratch_path

# What databases and spreadsheets put where a date is missing: days up to 1900, and the start of Unix time.
PLACEHOLDER_DAY = "({0} <= DATE '1900-01-01' OR {0} BETWEEN DATE '1969-12-31' AND DATE '1970-01-01')"


@dataclass
class Input:
    section: str
    source: Source
    parts: list[Part]
    choice: Choice
    today: date
    timezone: str | None
    spellings: dict[tuple[Part, str], str] = field(default_factory=dict)
    evidence: dict[tuple[Part, str], Evidence] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    def column(self, part: Part, name: str) -> Column:
        """One of the user's columns in a part. An optional one can be missing from some parts."""
        own = part.find(name)
        return Column(part.sql(own), name, part.type(own)) if own else Column("NULL", name, pa.string())

    def columns(self, part: Part) -> Iterator[tuple[Field, Column]]:
        return ((it, self.column(part, self.choice.columns[it.name])) for it in self.choice.fields)

    def typed(self, part: Part) -> str:
        """A query over `raw` that adds the fields and `fault`, which is NULL for a readable row."""
        values, faults = [], ["WHEN broken IS NOT NULL THEN 'malformed_row'"]
        for it, column in self.columns(part):
            value = converted(it, column, self.spellings.get((part, it.name)), self.timezone)
            values.append(f"{value} AS {quoted(it.name)}")
            faults += [f"WHEN {test} THEN {literal(reason)}" for test, reason in self._faults(it, column)]
        fault = f"CASE {' '.join(faults)} END"
        if self.spellings:
            # A filter cannot be pushed through unnest. Otherwise it would repeat these slow conversions for each test.
            fault = f"unnest([{fault}])"
        return f"SELECT *, {fault} AS fault FROM (SELECT *, {', '.join(values)} FROM raw)"

    def _faults(self, it: Field, column: Column) -> Iterator[tuple[str, str]]:
        value = quoted(it.name)
        if it.may_be_unreadable:
            return
        if it.kind == "id":
            yield lost_digits(column), f"bad_{it.name}"
        elif it.kind != "text":
            yield f"CASE WHEN {value} IS NULL THEN present({column.text}) IS NOT NULL END", f"bad_{it.name}"
        if not it.may_be_blank:
            yield f"{value} IS NULL", "anonymous" if it.name == "customer_id" else f"missing_{it.name}"
        if it.kind == "date":
            yield PLACEHOLDER_DAY.format(value), f"placeholder_{it.name}"
            if not it.may_be_future:
                yield f"{value} > DATE '{self.today}'", f"future_{it.name}"

    def readable(self, select: Callable[[Part], str], also: Callable[[Part], list[str]]) -> Table:
        """The rows without a fault. `select` may use the fields, and the user's columns that `also` lists."""
        if self.source.date_format or self.source.decimal_mark or self.parts[0].is_sheet or not self._starts_plain():
            self._survey()
        lines = self._write(select, also)
        if not self.evidence and len(lines) < self.rows and self._survey():
            lines = self._write(select, also)
        return lines

    def others(self, select: Callable[[Part], str], accepted: Table, marks: Table | None) -> Table:
        """The rows that `accepted` lacks, some of which have `marks`. `select` may use any column, and the fields."""
        (folder := scratch_path()).mkdir()
        complete = len(accepted) == self.rows
        for number, part in enumerate(self.parts[:1] if complete else self.parts):
            only = (lambda _: iter(())) if complete else partial(_not_among, _row_mask(accepted, part))
            statement = f"SELECT {select(part)}, {literal(part.file)} AS file, row_number FROM ({self.typed(part)})"
            with part.scan(part.schema.names, only) as connection:
                copy_to(connection, statement, folder / f"{number:06}.parquet")
        return Table(folder)

    def _used(self, part: Part) -> list[str]:
        return [own for name in self.choice.columns.values() if (own := part.find(name))]

    def _write(self, select: Callable[[Part], str], also: Callable[[Part], list[str]]) -> Table:
        (folder := scratch_path()).mkdir()
        for number, part in enumerate(self.parts):
            # An enum is stored as text too, without the cost of hashing it for every row.
            columns = f"{select(part)}, {literal(part.file)}::ENUM({literal(part.file)}) AS file, row_number"
            with part.scan(self._used(part) + also(part)) as connection:
                try:
                    statement = f"SELECT {columns} FROM ({self.typed(part)}) WHERE fault IS NULL"
                    copy_to(connection, statement, folder / f"{number:06}.parquet")
                except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
                    raise InputError(f"{part.file}: {str(error).splitlines()[0]}") from None
        return Table(folder)

    def _starts_plain(self) -> bool:
        """A look at the first rows, which saves a wasted pass over a file that needs the survey."""
        part = self.parts[0]
        with part.scan(self._used(part), lambda batches: (it.slice(0, 200) for it in islice(batches, 1))) as connection:
            return not connection.execute(f"FROM ({self.typed(part)}) WHERE fault LIKE 'bad_%'").fetchall()

    def _survey(self) -> bool:
        """Decide each text column's spelling from all of its values. False if there is no such column."""
        spelled = [(part, it, column) for part in self.parts for it, column in self.columns(part)]
        spelled = [(part, it, column) for part, it, column in spelled if column.is_spelled(it)]
        for part, it, column in spelled:
            with part.scan(filter(None, [part.find(column.name)] if column.sql != "NULL" else self._used(part))) as raw:
                self.evidence[part, it.name] = gather(raw, DATES if it.kind == "date" else NUMBERS, column.text)
        for part, it, column in spelled:
            given = self.source.date_format if it.kind == "date" else self.source.decimal_mark
            try:
                self.spellings[part, it.name] = given or decide(
                    self.evidence[part, it.name], list(self.evidence.values()), part.file, column.name, self.section
                )
            except InputError:
                if not it.may_be_unreadable:
                    raise
        return bool(spelled)


def _row_mask(accepted: Table, part: Part) -> np.ndarray:
    # Title rows come before the first, so numbers run a little past the count.
    mask = np.zeros(part.rows + 1_000, dtype=bool)
    for batch in ds.dataset(accepted.files).to_batches(["row_number"], filter=ds.field("file") == part.file):
        mask[batch["row_number"].to_numpy()] = True
    return mask


def _not_among(mask: np.ndarray, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return (batch.filter(pa.array(~mask[batch["row_number"].to_numpy()])) for batch in batches)
