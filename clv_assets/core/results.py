"""A release's database, as the report and the closing summary read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from clv_assets.core.errors import InputError
from clv_assets.core.locations import DATABASE

if TYPE_CHECKING:  # `clv sql` would otherwise wait for them.
    import pandas as pd

    from clv_assets.core.project import Project

_LATEST_RUN = "SELECT as_of, currency FROM runs ORDER BY finished_at DESC LIMIT 1"
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}


@contextmanager
def open_database(folder: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """The published database of an output folder or a release, read-only."""
    path = folder / DATABASE
    if not path.exists():
        raise InputError(f"There are no results in {folder}. Make them with clv run, or name their folder with --out.")
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
    try:
        connection = duckdb.connect(path.resolve(), read_only=True, config=config)
    except duckdb.IOException as error:
        raise InputError(f"{path} cannot be opened. Whoever has it open for writing must close it. {error}") from None
    with connection:
        connection.execute("SET enable_progress_bar = false")
        yield connection


class Results:
    """Reading only what was published keeps the report equal to the database."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, project: "Project") -> None:
        self._connection = connection
        self.project = project
        self.as_of, self.currency = connection.sql(_LATEST_RUN).fetchall()[0]

    def has(self, table: str) -> bool:
        """Whether the table was published and has rows."""
        exists = self.value("SELECT count(*) FROM information_schema.tables WHERE table_name = $name", name=table)
        return bool(exists) and bool(self._connection.table(table).limit(1).fetchall())

    def df(self, statement: str | Path, /, **values: Any) -> "pd.DataFrame":
        return self._execute(statement, values).df()

    def value(self, statement: str | Path, /, **values: Any) -> Any:
        """The first value of the first row, or None."""
        rows = self._execute(statement, values).fetchall()
        return rows[0][0] if rows else None

    def money(self, amount: float) -> str:
        """In the project's currency, with cents only for small amounts."""
        digits = f"{abs(amount):,.{2 if 0 < abs(amount) < 1000 else 0}f}"
        currency = self.currency or ""
        sign = _SIGNS.get(currency.upper(), f"{currency} " if currency.isalpha() else currency)
        return f"{'-' if amount < 0 else ''}{sign}{digits}"

    def _execute(self, statement: str | Path, values: dict[str, Any]) -> duckdb.DuckDBPyConnection:
        text = statement.read_text(encoding="utf-8") if isinstance(statement, Path) else statement
        return self._connection.execute(text, values)
