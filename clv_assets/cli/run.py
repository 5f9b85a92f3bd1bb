"""`clv run` and `clv demo`."""

from pathlib import Path
from typing import Annotated

import typer

from clv_assets.cli.common import DEFAULT_OUT, AsOf, DateFormat, Out, plain_errors
from clv_assets.demos import DEFAULT_DEMO, DEMOS

commands = typer.Typer()


@commands.command()
@plain_errors()
def run(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="Orders, subscriptions or a project file.")],
    out: Out = DEFAULT_OUT,
    as_of: AsOf = None,
    date_format: DateFormat = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Publish even if the input has shrunk, or is another business's.")
    ] = False,
) -> None:
    """Forecast and value the customers, and publish the database and the report."""
    from clv_assets.cli.progress import run_and_summarise
    from clv_assets.launch import Launch

    with Launch.of(source, out, as_of=as_of, date_format=date_format) as launch:
        run_and_summarise(launch, out, replace=replace)


@commands.command()
@plain_errors()
def demo(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(DEMOS)}.")] = DEFAULT_DEMO,
    out: Out = DEFAULT_OUT,
) -> None:
    """Run a demo project, offline."""
    from clv_assets.cli.progress import run_and_summarise
    from clv_assets.launch import Launch

    run_and_summarise(Launch(demo=name), out)
