"""Row-level steps on Spark, from the same SQL."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb
import pandas as pd
import pyarrow as pa
import sqlglot
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from sqlglot import exp

from clv_assets.core.sql import BATCH_ROWS, Query, RowQuery, Table, scratch_path


class Spark:
    """The executors read and write the output folder, so it must have the same path on all of them."""

    def __init__(self, url: str, scratch: Path) -> None:
        builder = SparkSession.builder.appName("clv-assets")
        settings: dict[str, Any] = {
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.execution.arrow.maxRecordsPerBatch": BATCH_ROWS,
        }
        if url.startswith("sc://"):
            builder = builder.remote(url)
        else:
            builder = builder.master(url)
            settings |= {
                "spark.ui.enabled": "false",
                "spark.ui.showConsoleProgress": "false",
                "spark.log.level": "ERROR",
                "spark.sql.warehouse.dir": str(scratch / "warehouse"),
            }
            if url.startswith("local"):
                settings |= {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
                os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
                os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        self.session = builder.config(map=settings).getOrCreate()

    def df(self, query: Query) -> pd.DataFrame:
        # Through DuckDB, so that both engines give pandas the same types.
        return self._stored(query).df()

    def arrow(self, query: Query) -> pa.Table:
        return self._plan(query).toArrow()

    def write(self, query: Query, path: Path) -> None:
        self._plan(query).write.parquet(f"file:{path}")

    def map(self, query: Query, function: Callable[[pd.DataFrame], pd.DataFrame], path: Path) -> None:
        stored = self._stored(query)
        # Spark wants the result's types beforehand, so a few rows go through the function here first.
        sample = function(Query("SELECT * FROM given LIMIT 100", given=stored).df())
        schema = pa.Schema.from_pandas(sample, preserve_index=False).remove_metadata()

        def mapped(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                result = function(duckdb.from_arrow(pa.table(batch)).df())
                yield from pa.Table.from_pandas(result, schema, preserve_index=False).to_batches()

        spark_schema = from_arrow_schema(schema, prefer_timestamp_ntz=True)
        self._read(stored).mapInArrow(mapped, spark_schema).write.parquet(f"file:{path}")

    def _stored(self, query: Query) -> Table:
        self.write(query, path := scratch_path(".parquet"))
        return Table(path)

    def _plan(self, query: Query) -> DataFrame:
        tables = {name: self._read(source) for name, source in query.tables.items()}
        statement = sqlglot.parse_one(query.text, read="duckdb")
        # Each query gets views of its own, since a plan looks its names up again when it runs.
        own = {name: f"{name}_{uuid4().hex}" for name in tables}
        for name, table in tables.items():
            table.createTempView(own[name])
        inner = {cte.alias for cte in statement.find_all(exp.CTE)}
        for used in statement.find_all(exp.Table):
            if used.name in own and used.name not in inner:
                used.set("alias", used.args.get("alias") or exp.TableAlias(this=exp.to_identifier(used.name)))
                used.set("this", exp.to_identifier(own[used.name]))
        return self.session.sql(statement.sql("spark", comments=False), args=query.values)

    def _read(self, source: Table | Query | pd.DataFrame) -> DataFrame:
        if isinstance(source, RowQuery):
            return self._plan(source)
        if isinstance(source, pd.DataFrame):
            source = Query("SELECT * FROM frame", frame=source)
        table = source.table() if isinstance(source, Query) else source
        return self.session.read.parquet(f"file:{table.path}")
