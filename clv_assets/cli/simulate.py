"""`clv simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from clv_assets.cli.common import plain_errors
from clv_assets.core.errors import InputError

commands = typer.Typer()


@commands.command()
@plain_errors()
def simulate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new .csv or .parquet file.")],
    customers: Annotated[int, typer.Option(min=1, help="About 8 rows are written for each.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same log.")] = 0,
) -> None:
    """Write a simulated three-year log of orders."""
    import duckdb

    from clv_assets.core.exports import write_rows
    from clv_assets.demos.orders import simulate_orders

    if file.exists():
        raise InputError(f"{file} exists. Choose another name, or delete it first.")
    with duckdb.connect(config={"temp_directory": ""}) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.register("orders", simulate_orders(customers, seed))
        write_rows(connection.sql("SELECT customer_id, date, amount::DECIMAL(12, 2) AS amount FROM orders"), file)
    typer.echo(f"Wrote the simulated orders of {customers:,} customers to {file}.")
