"""`clv sql`."""

from pathlib import Path
from typing import Annotated

import typer

from clv_assets.cli.common import DEFAULT_OUT, Out, plain_errors, printable
from clv_assets.core.errors import InputError

commands = typer.Typer()
SHOWN_ROWS = 200


@commands.command()
@plain_errors()
def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="DuckDB SQL. Try SHOW TABLES.")],
    out: Out = DEFAULT_OUT,
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="Write all rows to .csv, .xlsx or .parquet.")] = None,
) -> None:
    """Query the results."""
    import duckdb

    from clv_assets.core.results import open_database

    with open_database(out) as connection:
        try:
            if (rows := connection.sql(query)) is None:
                raise InputError("The statement returns no rows. The results are read-only: use SELECT.")
            if to:
                from clv_assets.core.exports import write_rows

                write_rows(rows, to)
            else:
                _print(rows.columns, rows.limit(SHOWN_ROWS + 1).fetchall())
        except duckdb.Error as error:
            raise InputError(str(error)) from None


def _print(columns: list[str], rows: list[tuple[object, ...]]) -> None:
    from numbers import Number

    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, name in enumerate(columns):
        numeric = any(isinstance(row[position], Number) for row in rows)
        table.add_column(printable(name), justify="right" if numeric else "left")
    for row in rows[:SHOWN_ROWS]:
        table.add_row(*(_cell(value) for value in row))
    # As wide as it needs, since a shortened number would be a wrong one.
    Console(markup=False, highlight=False, emoji=False, width=10_000).print(table)
    if len(rows) > SHOWN_ROWS:
        typer.echo(f"Only the first {SHOWN_ROWS} rows are shown. Write them all with --to FILE.", err=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return str(round(value, 4)) if abs(value) >= 1 else f"{value:.6g}"
    return "NULL" if value is None else printable(value)
