"""Runs queries on a Spark session. Executors read and write the output folder, under the same path as the driver."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb
import pandas as pd
import pyarrow as pa
from pyspark.errors import PythonException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.functions import pandas_udf
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from clv_assets.core.errors import InputError
from clv_assets.core.fingerprints import code_fingerprint
from clv_assets.core.spark.dialect import translated
from clv_assets.core.sql import SPARK_MARK, Query, RowQuery, Table, scratch_path

PARTITION_ROWS = 500_000
_OTHER_CODE = "Spark's executors need the same versions of clv-assets and its libraries as here. Install them."


class Spark:
    def __init__(self, session: SparkSession) -> None:
        self.session = session
        # The one function of ours that Spark's SQL has no way to say.
        session.udf.register("nfc_normalize", pandas_udf(lambda text: text.str.normalize("NFC"), "string"))  # type: ignore[call-overload]

    def df(self, query: Query) -> pd.DataFrame:
        return _frame(self.arrow(query))

    def arrow(self, query: Query) -> pa.Table:
        return self._sized(query).toArrow()

    def write(self, query: Query, path: Path, any_order: bool) -> None:
        self.store(self._sized(query), path)

    def map(self, query: Query, function: Callable[[pd.DataFrame], pd.DataFrame], path: Path) -> None:
        stored = self.store(self._sized(query))
        # Spark wants the result's types beforehand, so a few rows go through the function here first.
        sample = function(Query("SELECT * FROM given LIMIT 100", given=stored).df())
        schema = pa.Schema.from_pandas(sample, preserve_index=False).remove_metadata()
        our_code = code_fingerprint()

        def mapped(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            if code_fingerprint() != our_code:
                raise RuntimeError(_OTHER_CODE)
            for batch in batches:
                result = function(_frame(pa.table(batch)))
                yield from pa.Table.from_pandas(result, schema, preserve_index=False).to_batches()

        try:
            self.store(self._read(stored).mapInArrow(mapped, _types(schema)), path)
        except PythonException as error:
            if _OTHER_CODE in str(error) or "No module named" in str(error):
                raise InputError(_OTHER_CODE) from None
            raise

    def store(self, rows: DataFrame, path: Path | None = None) -> Table:
        """Have the executors write the rows. Row-level steps on the table will run on Spark too."""
        rows.write.parquet(f"file:{(path := path or scratch_path('.parquet'))}")
        if not any(path.glob("*.parquet")):
            raise InputError(f"What Spark wrote to {path} is not there. Put --out on a disk that every machine mounts.")
        (path / SPARK_MARK).touch()
        return Table(path)

    def sql(self, text: str, tables: Mapping[str, DataFrame], values: dict[str, Any] | None = None) -> DataFrame:
        """A statement in DuckDB's SQL, over these tables."""
        # Each gets views of its own, since a plan looks its names up again when it runs.
        views = {name: f"view_{uuid4().hex}" for name in tables}
        for name, table in tables.items():
            table.createTempView(views[name])
        return self.session.sql(translated(text, views), args=values or None)

    def expect(self, rows: int) -> None:
        """Spark's 200 partitions are too many for a million rows, and too few for a billion."""
        self.session.conf.set("spark.sql.shuffle.partitions", rows // PARTITION_ROWS + 2)

    def _sized(self, query: Query) -> DataFrame:
        self.expect(max(map(len, query.stored)))
        return self._read(query)

    def _read(self, source: Table | Query | pd.DataFrame) -> DataFrame:
        if isinstance(source, RowQuery):
            return self.sql(source.text, {name: self._read(it) for name, it in source.tables.items()}, source.values)
        if isinstance(source, pd.DataFrame):
            source = Query("SELECT * FROM frame", frame=source)
        table = source.table() if isinstance(source, Query) else source
        # Left to find the types itself, Spark would start a job for it.
        return self.session.read.schema(_types(table.schema)).parquet(address(table.path))


def _types(schema: pa.Schema) -> StructType:
    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def _frame(rows: pa.Table) -> pd.DataFrame:
    """Through DuckDB, so that both engines give pandas the same types."""
    with duckdb.connect() as connection:
        return connection.from_arrow(rows).df()


def address(path: Path | str) -> str:
    """A path for Spark to read as it is, and not as a pattern."""
    return "file:" + re.sub(r"([*?\[\]{}\\])", r"\\\1", str(path))


def first_line(error: Exception) -> str:
    return str(getattr(error, "java_exception", error)).strip().splitlines()[0].rstrip(".")
