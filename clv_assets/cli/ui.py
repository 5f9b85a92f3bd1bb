"""`clv ui`."""

from pathlib import Path
from typing import Annotated

import typer

from clv_assets.cli.common import DEFAULT_OUT, Out, plain_errors
from clv_assets.core.locations import DAGSTER_PORT, MLFLOW_PORT

commands = typer.Typer()


@commands.command()
@plain_errors()
def ui(
    source: Annotated[
        Path | None, typer.Argument(metavar="[INPUT]", help="Default: what DIR was last used with, or else the demo.")
    ] = None,
    out: Out = DEFAULT_OUT,
    port: Annotated[int, typer.Option(help="Dagster's port. The report is served on the next.")] = DAGSTER_PORT,
    mlflow_port: Annotated[int, typer.Option(help="MLflow's port.")] = MLFLOW_PORT,
) -> None:
    """Start Dagster's UI and daemon, and MLflow's UI, for this machine alone."""
    from clv_assets.servers import serve

    serve(source.absolute() if source else None, out.resolve(), port, mlflow_port)
