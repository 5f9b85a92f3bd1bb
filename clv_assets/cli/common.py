"""What all commands share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from clv_assets.core.errors import InputError

Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder of results.")]
AsOf = Annotated[str | None, typer.Option(metavar="DATE", help="The first day of the future, as YYYY-MM-DD.")]
DateFormat = Annotated[str | None, typer.Option(metavar="FORMAT", help="How dates are written, such as %d/%m/%Y.")]
DEFAULT_OUT = Path("out")


def printable(text: object) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", str(text))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn a fault that the user can mend into its message and exit status 2. Also works as a decorator."""
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has seen enough, which Typer takes quietly.
    except (InputError, OSError) as error:
        typer.echo(printable(error), err=True)
        raise typer.Exit(2) from None
