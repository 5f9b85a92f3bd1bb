"""`clv init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from clv_assets.cli.common import DateFormat, plain_errors, printable
from clv_assets.core.errors import InputError

commands = typer.Typer()


@commands.command()
@plain_errors()
def init(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of orders or subscriptions, or a glob.")],
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: FILE's name with .toml, here.")] = None,
    date_format: DateFormat = None,
) -> None:
    """Write a commented project file with the columns that were recognised."""
    from clv_assets.cli.project_file import write_project_file

    target = to or Path(f"{file.name.split('.')[0].strip('*?_- ') or 'project'}.toml")
    if target.exists():
        raise InputError(f"{target} exists already. Move it, or choose another name with --to.")
    understood, fault = write_project_file(file, target, date_format)
    then = f"then: clv run {shlex.quote(str(target))}"
    if fault:
        raise InputError(f"{fault}\nWrote {target}. Put that right there, {then}")
    typer.echo(printable("\n".join([*understood, f"Wrote {target}. Check it, {then}"])))
