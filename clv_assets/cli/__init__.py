"""The `clv` command. Each command imports what it needs when called, so that `clv --help` is instant."""

import typer

from clv_assets.cli import customers, init, run, simulate, sql, ui
from clv_assets.core.garbage import collect_less_often

app = typer.Typer(
    help="Customer lifetime value from an orders file, with each forecast's track record.",
    callback=collect_less_often,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (run, init, ui, sql, customers, simulate):
    app.add_typer(module.commands)
