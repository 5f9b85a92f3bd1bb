"""Write a release's database from the stored tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb

from clv_assets.core.sql import Table, connect, quoted
from clv_assets.core.tables import TableDef

# DuckDB 1.x clients cannot open a file in the default format.
STORAGE_VERSION = "v1.2.0"


def write_database(path: Path, definitions: Mapping[str, TableDef], parts: Mapping[str, Sequence[Table]]) -> None:
    with connect() as connection:
        connection.execute(f"ATTACH {_literal(str(path))} AS published (STORAGE_VERSION '{STORAGE_VERSION}')")
        try:
            connection.execute("BEGIN")
            for name, tables in parts.items():
                _write_table(connection, definitions[name], tables)
            connection.execute("COMMIT; CHECKPOINT published")
        finally:
            connection.close()
            with connect() as other:
                other.execute("DETACH published")


def _write_table(connection: duckdb.DuckDBPyConnection, definition: TableDef, parts: Sequence[Table]) -> None:
    # Statements that define a table take no parameters. Their names and comments are all ours.
    table = f"published.{quoted(definition.name)}"
    columns = ", ".join(f"{quoted(name)} {column.type}" for name, column in definition.columns.items())
    connection.execute(f"CREATE TABLE {table} ({columns}); COMMENT ON TABLE {table} IS {_literal(definition.comment)}")
    for name, column in definition.columns.items():
        connection.execute(f"COMMENT ON COLUMN {table}.{quoted(name)} IS {_literal(column.comment)}")
    for part in filter(len, parts):
        given = ", ".join(quoted(name) for name in part.columns if name in definition.columns)
        connection.register("part", part.relation(connection))
        connection.execute(f"INSERT INTO {table} BY NAME SELECT {given} FROM part")
    # Each asset's own rows were checked when it ran, but two assets could claim the same key.
    if len(parts) > 1 and (key := ", ".join(map(quoted, definition.key))):
        repeated = connection.execute(f"SELECT {key} FROM {table} GROUP BY ALL HAVING count(*) > 1 LIMIT 3").fetchall()
        if repeated:
            raise ValueError(f"Several assets give {definition.name} the same key, such as {repeated}.")


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
