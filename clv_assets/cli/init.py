"""`clv init`: a project file for a data file."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from clv_assets.cli.common import DateFormat, plain_errors, printable
from clv_assets.core.errors import InputError

commands = typer.Typer()

OFFERED = ("customer_id", "date", "amount", "quantity", "price", "order_id", "date_format", "decimal_mark")


@commands.command()
@plain_errors()
def init(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of orders, or a glob.")],
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: FILE's name with .toml, here.")] = None,
    date_format: DateFormat = None,
) -> None:
    """Write a commented project file with the columns that were recognised."""
    from clv_assets.core.folder import scratch_in
    from clv_assets.core.inputs import read_transactions, recognised_columns
    from clv_assets.launch import Launch

    target = to or Path(f"{file.name.split('.')[0].strip('*?_- ') or 'project'}.toml")
    if target.exists():
        raise InputError(f"{target} exists already. Move it, or choose another name with --to.")
    with scratch_in(target.parent) as scratch, Launch.of(file, scratch, date_format=date_format) as launch:
        project = launch.project(scratch)
        if not (source := project.transactions):
            raise InputError(f"{file.name} holds subscriptions, which `clv run` reads as they are.")
        try:
            reading = read_transactions(source, today=project.today(), timezone=None)
            columns, said, fault = reading.columns, reading.understood, None
        except InputError as error:
            # The remedy is usually a setting, so the file is still worth having.
            columns, said, fault = recognised_columns(source), [], error
    path = os.path.relpath(file.absolute(), target.absolute().parent)
    settings = {"path": path, **columns, **({"date_format": date_format} if date_format else {})}
    target.write_text(_project_file(settings), encoding="utf-8")
    if fault:
        raise InputError(f"{fault}\nWrote {target}. Put that right there, then: clv run {target}")
    typer.echo(printable("\n".join([*said, f"Wrote {target}. Check it, then: clv run {target}"])))


def _project_file(settings: dict[str, str]) -> str:
    from clv_assets.core.settings.inputs import Transactions
    from clv_assets.core.settings.value import Value

    lines = ["# Paths are relative to this file. To use a setting, take away the # before it.", "", "[transactions]"]
    for name in dict.fromkeys([*settings, *OFFERED]):
        if field := Transactions.model_fields.get(name):
            value = json.dumps(settings.get(name, ""), ensure_ascii=False)
            lines.append(f"{'' if name in settings else '# '}{name} = {value}  # {field.description}")
    lines += ["", "[value]"]
    for name, example in (("horizon_months", 36), ("margin", 0.3), ("annual_discount_rate", 0.1)):
        lines.append(f"# {name} = {example}  # {Value.model_fields[name].description}")
    return "\n".join(lines) + "\n"
