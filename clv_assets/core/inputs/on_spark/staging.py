"""Has the executors copy a source's rows into `raw`: its columns by position, `file`, `row_number` and `broken`."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import sqlglot
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql import functions as f

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.sources.columnar import parquet_part
from clv_assets.core.inputs.sources.files import PARQUET, named_files, unchanged
from clv_assets.core.inputs.sources.queries import once_across_parts, overlap_notes
from clv_assets.core.settings.inputs import Transactions
from clv_assets.core.spark.engine import Spark, address, first_line
from clv_assets.core.sql import Table, quoted

_TYPED = 'With engine = "spark", [transactions] must be Parquet files, a query over them, or a `table`.'


def staged(source: Transactions, spark: Spark) -> tuple[list[Part], Table]:
    """Later passes read the copy, so they all see the same rows."""
    if source.database:
        raise InputError(f"database: its rows would all pass through this machine. {_TYPED}")
    with unchanged(source):
        try:
            if source.path:
                parts, rows = _parquet(source.path, spark)
                return parts, _stored(rows, spark)
            notes: list[str] = []
            rows = spark.session.table(source.table) if source.table else _queried(source, spark, notes)
            # Such rows have no order, so their numbers only tell them apart.
            file = source.table or "query"
            raw = _stored(rows.select("*", f.lit(file), f.monotonically_increasing_id() + 1), spark)
        except (PySparkException, sqlglot.errors.SqlglotError) as error:
            raise InputError(f"Spark cannot read [transactions]: {first_line(error)}.") from None
    schema = pa.schema(zip(rows.columns, raw.schema.types, strict=False))
    return [Part(file, schema, lambda _: (), rows=len(raw), notes=notes)], raw


def _stored(rows: DataFrame, spark: Spark) -> Table:
    names = [f"c{position}" for position in range(len(rows.columns) - 2)]
    return spark.store(rows.toDF(*names, "file", "row_number").withColumn("broken", f.lit(None).cast("string")))


def _parquet(pattern: str, spark: Spark) -> tuple[list[Part], DataFrame]:
    """The files, from their footers alone, and their columns followed by each row's file and number."""
    files, parts = named_files(pattern), list[Part]()
    for file, path in files.items():
        if path.suffix.lower() not in PARQUET:
            raise InputError(f"{file}: it is not Parquet. {_TYPED}")
        parts.append(replace(parquet_part(path, file), rows=pq.read_metadata(path).num_rows))
        if parts[-1].schema != parts[0].schema:
            raise InputError(f"{file}: its columns or their types differ from {parts[0].file}'s. Give all the same.")
    folder = Path(str(path).removesuffix(file)).resolve()  # As Spark will name it, without any "..".
    rows = spark.session.read.parquet(*(address(folder / file) for file in files))
    columns = []
    for (name, kind), stored in zip(rows.dtypes, parts[0].schema.types, strict=True):
        column = f.col("`" + name.replace("`", "``") + "`")
        if pa.types.is_timestamp(stored) and kind == "bigint":  # Spark gives nanoseconds as their count.
            column = f.timestamp_micros(f.call_function("div", column, f.lit(1000)))
            column = column if stored.tz else column.cast("timestamp_ntz")
        columns.append(column)
    whole_path = f.expr("url_decode(replace(regexp_replace(_metadata.file_path, '^file:/*', '/'), '+', '%2B'))")
    own_file = f.substr(whole_path, f.lit(len(str(folder).rstrip("/")) + 2))
    return parts, rows.select(*columns, own_file, f.col("_metadata.row_index") + 1)


def _queried(source: Transactions, spark: Spark, notes: list[str]) -> DataFrame:
    assert source.query
    if not isinstance(sqlglot.parse_one(source.query, read="duckdb"), sqlglot.exp.Query):
        raise InputError("query: it must be one SELECT statement.")
    tables, largest = {}, 0
    for name, pattern in source.files.items():
        parts, rows = _parquet(pattern, spark)
        names, count = parts[0].schema.names, sum(part.rows for part in parts)
        spark.expect(largest := max(largest, count))
        one_part = f"SELECT {', '.join(map(quoted, names))} FROM stored"
        statement = once_across_parts(names) if len(parts) > 1 else one_part
        tables[name] = spark.sql(statement, {"stored": rows.toDF(*names, "_part", "_row")})
        if len(parts) > 1:
            notes += overlap_notes(name, count - tables[name].count())
    return spark.sql(source.query, tables)
