"""Write a release's database from the stored tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb

from clv_assets.core.locations import DATABASE
from clv_assets.core.sql import RowQuery, Table, connect, literal, quoted
from clv_assets.core.tables import TableDef

# DuckDB 1.x clients cannot open a file in the default format.
STORAGE_VERSION = "v1.2.0"
PARQUET = "parquet"
_ONLY_IN_LARGE_TABLES = {"customer_id", "row_number"}


def write_database(
    release: Path, definitions: Mapping[str, TableDef], parts: Mapping[str, Sequence[Table]], views_at: str | None
) -> None:
    """With `views_at`, a glob for `release`, the large tables become Parquet, and the database has views of them."""
    with connect() as connection:
        connection.execute(f"ATTACH {literal(release / DATABASE)} AS published (STORAGE_VERSION '{STORAGE_VERSION}')")
        try:
            connection.execute("BEGIN")
            for name, tables in parts.items():
                definition, filled = definitions[name], [table for table in tables if len(table)]
                _refuse_repeated_keys(definition, filled)
                # Statements that define a table take no parameters. Their names and comments are all ours.
                if views_at and filled and _ONLY_IN_LARGE_TABLES & definition.columns.keys():
                    _write_parquet(definition, filled, release / PARQUET / name)
                    files = literal(f"{views_at}/{PARQUET}/{name}/*.parquet")
                    rows = f"FROM read_parquet({files}, hive_partitioning = false)"
                    connection.execute(f"CREATE VIEW published.{quoted(name)} AS {rows}")
                    _comment(connection, "VIEW", definition)
                else:
                    _write_table(connection, definition, filled)
                    _comment(connection, "TABLE", definition)
            connection.execute("COMMIT; CHECKPOINT published")
        finally:
            connection.close()
            with connect() as other:
                other.execute("DETACH published")


def _write_table(connection: duckdb.DuckDBPyConnection, definition: TableDef, parts: Sequence[Table]) -> None:
    table = f"published.{quoted(definition.name)}"
    columns = ", ".join(f"{quoted(name)} {column.type}" for name, column in definition.columns.items())
    connection.execute(f"CREATE TABLE {table} ({columns})")
    for part in parts:
        connection.register("part", part.relation(connection))
        connection.execute(f"INSERT INTO {table} SELECT {_as_defined(definition, part)} FROM part")


def _write_parquet(definition: TableDef, parts: Sequence[Table], folder: Path) -> None:
    stored = _stacked(definition, parts).table().path
    target = folder if stored.is_dir() else folder / "part-00000.parquet"
    target.parent.mkdir(parents=True, exist_ok=True)
    stored.rename(target)


def _comment(connection: duckdb.DuckDBPyConnection, kind: str, definition: TableDef) -> None:
    table = f"published.{quoted(definition.name)}"
    connection.execute(f"COMMENT ON {kind} {table} IS {literal(definition.comment)}")
    for name, column in definition.columns.items():
        connection.execute(f"COMMENT ON COLUMN {table}.{quoted(name)} IS {literal(column.comment)}")


def _refuse_repeated_keys(definition: TableDef, parts: Sequence[Table]) -> None:
    """Each asset's own rows were checked when it ran, but two assets could claim the same key."""
    if len(parts) > 1 and (key := ", ".join(map(quoted, definition.key))):
        statement = f"SELECT {key} FROM given GROUP BY ALL HAVING count(*) > 1 LIMIT 3"
        if repeated := RowQuery(statement, given=_stacked(definition, parts)).rows():
            raise ValueError(f"Several assets give {definition.name} the same key, such as {repeated}.")


def _stacked(definition: TableDef, parts: Sequence[Table]) -> RowQuery:
    named = {f"part_{number}": part for number, part in enumerate(parts)}
    each = [f"SELECT {_as_defined(definition, part)} FROM {name}" for name, part in named.items()]
    return RowQuery(" UNION ALL ".join(each), **named)


def _as_defined(definition: TableDef, part: Table) -> str:
    given = part.columns
    return ", ".join(
        f"CAST({quoted(name) if name in given else 'NULL'} AS {column.type}) AS {quoted(name)}"
        for name, column in definition.columns.items()
    )
