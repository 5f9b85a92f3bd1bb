"""`clv customer` and `clv export`."""

from pathlib import Path
from typing import Annotated

import typer

from clv_assets.cli.common import DEFAULT_OUT, Out, plain_errors, printable
from clv_assets.core.errors import InputError

commands = typer.Typer()
_LISTS = (
    "top-value, at-risk, win-back, brand-at-risk, brand-win-back, retention-offer, prospects, "
    "or a segment or cluster, such as champions or segment:at-risk."
)


@commands.command()
@plain_errors()
def customer(
    customer_id: Annotated[str, typer.Argument(metavar="ID", help="The id, exactly as in the input.")],
    out: Out = DEFAULT_OUT,
    whole_history: Annotated[bool, typer.Option("--all", help="Show every purchase and refund.")] = False,
) -> None:
    """Show one customer's history, P(alive) over time and forecast."""
    from clv_assets.core.project import Project
    from clv_assets.core.results import Results, open_database
    from clv_assets.insights.terminal import describe

    with open_database(out) as connection:
        results = Results(connection, Project.model_construct())
        typer.echo(printable("\n".join(describe(results, customer_id, out, whole_history))))


@commands.command()
@plain_errors()
def export(
    name: Annotated[str, typer.Argument(metavar="LIST", help=_LISTS)],
    to: Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .xlsx or .parquet file.")],
    out: Out = DEFAULT_OUT,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Keep the first N. Default: all, or a tenth for top-value and those at risk."
        ),
    ] = None,
    control: Annotated[float, typer.Option(metavar="SHARE", help="Mark this share, such as 0.1, as a control.")] = 0,
    seed: Annotated[int, typer.Option(metavar="S", help="With one seed, a customer is always in the same group.")] = 0,
    subscribers: Annotated[bool, typer.Option("--subscribers", help="List these, where there are buyers too.")] = False,
) -> None:
    """Write a ready list of customers, most important first."""
    from clv_assets.core.exports import write_rows
    from clv_assets.core.results import open_database
    from clv_assets.insights.lists import customer_list

    if not 0 <= control < 1:
        raise InputError(f"--control {control:g} must be a share below 1: 0.1 holds back one customer in ten.")
    with open_database(out) as connection:
        rows = customer_list(connection, name, limit, control, seed, subscribers)
        write_rows(rows, to)
        counts = "count(*), count(*) FILTER (test_group = 'control')" if control else "count(*), 0"
        ((written, held_back),) = rows.aggregate(counts).fetchall()
    detail = f", {held_back:,} of them marked control in the column test_group" if control else ""
    typer.echo(printable(f"Wrote {written:,} customers to {to}{detail}."))
