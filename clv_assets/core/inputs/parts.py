"""A part is one file, sheet or query result: rows that stream from any source into SQL."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import pyarrow as pa

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.reading import SQL
from clv_assets.core.sql import Table, connect, literal

MAX_COLUMNS = 2_000
BATCH_ROWS = 65_536

# The named columns' values, each row's number, and the text of rows that could not be split into columns.
Batch = tuple[Sequence[pa.Array], pa.Array, pa.Array | None]


@dataclass(eq=False)
class Part:
    file: str
    schema: pa.Schema
    read: Callable[[list[str]], Iterable[Batch]]
    is_sheet: bool = False
    rows: int = 0  # Known after a scan.
    notes: list[str] = field(default_factory=list)
    malformed: Table | None = None  # Of a query: its files' rows that could not be split, as rejected rows.

    def __post_init__(self) -> None:
        check_width(self.file, len(self.schema))

    def find(self, name: str) -> str | None:
        """This part's spelling of a column's name."""
        if name in self.schema.names:
            return name
        return next((own for own in self.schema.names if folded(own) == folded(name)), None)

    def sql(self, name: str) -> str:
        """What a column is called in `raw`. Going by position keeps the user's names apart from ours."""
        return f"c{self.schema.names.index(name)}"

    def type(self, name: str) -> pa.DataType:
        kind = self.schema.field(name).type
        return kind.value_type if pa.types.is_dictionary(kind) else kind

    @contextmanager
    def scan(
        self, names: Iterable[str], only: Callable[[Iterator[pa.RecordBatch]], Iterator[pa.RecordBatch]] = iter
    ) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection on which one statement can read `raw`: these columns, `row_number` and `broken`."""
        names = list(dict.fromkeys(names))
        columns = [(self.sql(name), self.schema.field(name).type) for name in names]
        schema = pa.schema([*columns, ("row_number", pa.int64()), ("broken", pa.string())])
        faults: list[InputError] = []

        def batches() -> Iterator[pa.RecordBatch]:
            rows = 0
            try:
                for values, numbers, broken in self.read(names):
                    rows += len(numbers)
                    broken = pa.nulls(len(numbers), pa.string()) if broken is None else broken
                    yield pa.record_batch([*values, numbers, broken], schema=schema)
            except InputError as fault:
                faults.append(fault)  # DuckDB would wrap it in a traceback of its own.
            self.rows = rows

        with connect_with_macros() as connection:
            connection.register("raw", pa.RecordBatchReader.from_batches(schema, only(batches())))
            yield connection
        if faults:
            raise faults[0]


def macros() -> list[str]:
    # The files are numbered because a macro can only call those defined before it.
    return [path.read_text(encoding="utf-8") for path in sorted((SQL / "macros").glob("*.sql"))]


def connect_with_macros() -> duckdb.DuckDBPyConnection:
    connection = connect()
    if not connection.execute("FROM duckdb_schemas() WHERE schema_name = 'reader'").fetchall():
        connection.execute(";".join(["CREATE SCHEMA reader", "USE reader", *macros()]))
    connection.execute("USE reader")
    return connection


def copy_to(connection: duckdb.DuckDBPyConnection, select: str, path: Path) -> int:
    """Write a result to scratch, where it is read once or twice, so speed matters more than size."""
    options = "FORMAT parquet, PRESERVE_ORDER false, DICTIONARY_SIZE_LIMIT 2048, WRITE_BLOOM_FILTER false"
    return connection.execute(f"COPY ({select}) TO {literal(str(path))} ({options})").fetchall()[0][0]


def folded(name: str) -> str:
    """A header without its case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold()) or name


def distinct_names(header: Iterable[object]) -> list[str]:
    """Trimmed names, with blank and repeated ones numbered."""
    names: dict[str, str] = {}
    for position, cell in enumerate(header, 1):
        name = first = " ".join(str(cell or "").split()) or f"Unnamed: {position}"
        copy = 1
        while name.casefold() in names:
            name = f"{first} ({(copy := copy + 1)})"
        names[name.casefold()] = name
    return list(names.values())


def check_width(file: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{file}: it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Export fewer.")
