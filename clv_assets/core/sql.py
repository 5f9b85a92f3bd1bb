"""The one way that SQL runs: a statement from a file, with tables and values bound by name."""

import glob
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol
from uuid import uuid4

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

if TYPE_CHECKING:
    from clv_assets.core.spark import Spark

BATCH_ROWS = 250_000
SPARK_MARK = "_ON_SPARK"  # A file in each folder of rows that Spark wrote.


@dataclass(frozen=True)
class Table:
    """Rows on disk: a Parquet file, or a folder of them."""

    path: Path

    @property
    def files(self) -> list[str]:
        return sorted(map(str, self.path.glob("*.parquet"))) if self.path.is_dir() else [str(self.path)]

    @property
    def schema(self) -> pa.Schema:
        return pq.read_schema(self.files[0])

    @property
    def columns(self) -> list[str]:
        return self.schema.names

    @property
    def is_on_spark(self) -> bool:
        return (self.path / SPARK_MARK).exists()

    def __len__(self) -> int:
        return sum(pq.read_metadata(file).num_rows for file in self.files)

    def on_driver(self) -> "Table":
        """For a bounded sample: the same rows, where steps on them cost no Spark job."""
        return Query("SELECT * FROM stored", stored=self).table() if self.is_on_spark else self

    def df(self) -> pd.DataFrame:
        return Query("SELECT * FROM stored", stored=self).df()

    def copy_to(self, path: Path) -> None:
        (shutil.copytree if self.path.is_dir() else shutil.copyfile)(self.path, path)

    def delete(self) -> None:
        (shutil.rmtree if self.path.is_dir() else Path.unlink)(self.path)

    def relation(self, connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyRelation:
        # The path is to be read as it is: it is no pattern, and names no partitions.
        files = list(map(glob.escape, self.files))
        return connection.read_parquet(files, hive_partitioning=False, union_by_name=len(files) > 1)


class Query:
    """A statement that has not run yet.

    A binding that is a Table, a DataFrame or another Query is a table of that name. Any other is the
    value of `$name`. Rows come in no order unless the statement asks for one.
    """

    def __init__(self, statement: Path | str, /, **bindings: Any) -> None:
        self.text = statement.read_text(encoding="utf-8") if isinstance(statement, Path) else statement
        self.tables = {name: it for name, it in bindings.items() if isinstance(it, Table | Query | pd.DataFrame)}
        used = set(re.findall(r"\$(\w+)", self.text))
        self.values = {name: it for name, it in bindings.items() if name in used}

    @property
    def engine(self) -> "Engine":
        return _engines.get().local

    @property
    def stored(self) -> list[Table]:
        """The tables on disk that it reads, itself or through the row-level steps that it is built on."""
        inner = [table for it in self.tables.values() if isinstance(it, RowQuery) for table in it.stored]
        return inner + [it for it in self.tables.values() if isinstance(it, Table)]

    def df(self) -> pd.DataFrame:
        """The result in memory. Decimals become floats, and dates timestamps."""
        return self.engine.df(self)

    def rows(self) -> list[dict[str, Any]]:
        """The result as Python values, in which money stays exact."""
        return self.engine.arrow(self).to_pylist()

    def row(self) -> dict[str, Any]:
        """The only row of the result."""
        (row,) = self.rows()
        return row

    def table(self, *, any_order: bool = False) -> Table:
        """The result on disk, until the run ends or an asset returns it.

        `any_order` spares DuckDB the memory that keeping the order of very many rows would take.
        """
        self.engine.write(self, path := scratch_path(".parquet"), any_order)
        return Table(path)

    def map(self, function: Callable[[pd.DataFrame], pd.DataFrame]) -> Table:
        """Like `table`, after each batch of rows has passed through `function`: on Spark, on the executors."""
        self.engine.map(self, function, path := scratch_path(".parquet"))
        return Table(path)


class RowQuery(Query):
    """A row-level step. It runs where its rows are, so it must mean the same in DuckDB and Spark."""

    @property
    def engine(self) -> "Engine":
        engines = _engines.get()
        return engines.spark if engines.spark and any(it.is_on_spark for it in self.stored) else engines.local


class Engine(Protocol):
    def df(self, query: Query) -> pd.DataFrame: ...
    def arrow(self, query: Query) -> pa.Table: ...
    def write(self, query: Query, path: Path, any_order: bool) -> None: ...
    def map(self, query: Query, function: Callable[[pd.DataFrame], pd.DataFrame], path: Path) -> None: ...


class DuckDB:
    """Runs each query on a connection of its own, so that no query sees another's tables."""

    def __init__(self, spill: Path, memory_limit: str | None = None) -> None:
        # Extensions would be downloaded at run time.
        config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": str(spill)}
        self._database = duckdb.connect(config=config | ({"memory_limit": memory_limit} if memory_limit else {}))
        self._database.execute("SET GLOBAL TimeZone = 'UTC'")

    def connect(self) -> duckdb.DuckDBPyConnection:
        connection = self._database.cursor()
        connection.execute("SET enable_progress_bar = false; SET python_enable_replacements = false")
        return connection

    def df(self, query: Query) -> pd.DataFrame:
        with self._executed(query) as result:
            return result.df()

    def arrow(self, query: Query) -> pa.Table:
        with self._bound(query) as connection:
            return connection.sql(query.text, params=query.values).to_arrow_table()

    def write(self, query: Query, path: Path, any_order: bool = False) -> None:
        options = "FORMAT parquet" + ", PRESERVE_ORDER false" * any_order
        with self._bound(query) as connection:
            connection.execute(f"COPY (\n{query.text}\n) TO $_to ({options})", query.values | {"_to": str(path)})

    def map(self, query: Query, function: Callable[[pd.DataFrame], pd.DataFrame], path: Path) -> None:
        path.mkdir()
        with self._executed(query) as result:
            vectors = BATCH_ROWS // duckdb.__standard_vector_size__
            number = 0
            while len(batch := result.fetch_df_chunk(vectors)) or number == 0:
                self.write(Query("SELECT * FROM batch", batch=function(batch)), path / f"{number:06}.parquet")
                number += 1

    @contextmanager
    def _executed(self, query: Query) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._bound(query) as connection:
            yield connection.execute(query.text, query.values)

    @contextmanager
    def _bound(self, query: Query) -> Iterator[duckdb.DuckDBPyConnection]:
        """Inner queries' results are deleted afterwards. On a large log, each backtest date would leave a gigabyte."""
        with ExitStack() as written, self.connect() as connection:
            for name, source in query.tables.items():
                if isinstance(source, Query):
                    source = source.table()
                    written.callback(source.delete)
                connection.register(name, source.relation(connection) if isinstance(source, Table) else source)
            yield connection


@dataclass(frozen=True)
class Engines:
    local: DuckDB
    spark: "Spark | None"
    scratch: Path


_engines: ContextVar[Engines] = ContextVar("engines")


@contextmanager
def workspace(scratch: Path, memory_limit: str | None = None, spark: "Spark | None" = None) -> Iterator[None]:
    """Give the queries made inside a place to spill and write, and Spark for the rows that it reads."""
    token = _engines.set(Engines(DuckDB(scratch / "spill", memory_limit), spark, scratch))
    try:
        yield
    finally:
        _engines.reset(token)


def connect() -> duckdb.DuckDBPyConnection:
    """A connection under the run's limits, for work that takes more than one statement."""
    return _engines.get().local.connect()


def active_spark() -> "Spark | None":
    return _engines.get().spark


def scratch_path(suffix: str = "") -> Path:
    """A new name in the run's scratch folder, which is emptied when the run ends."""
    return _engines.get().scratch / f"{uuid4().hex}{suffix}"


def quoted(identifier: str) -> str:
    """A user's column name, safe to stand in SQL."""
    return '"' + identifier.replace('"', '""') + '"'


def literal(text: object) -> str:
    """Text as a constant, for the statements that take no parameters."""
    return "NULL" if text is None else "'" + str(text).replace("'", "''") + "'"
