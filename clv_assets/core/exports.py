"""Write rows to a file that a person or a spreadsheet will open."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from clv_assets.core.errors import InputError
from clv_assets.core.sql import quoted

EXCEL_ROWS = 1_048_575
# A spreadsheet runs a CSV cell that starts so, unless an apostrophe comes first. A plain negative number is harmless.
_AS_TEXT = r"""CASE WHEN regexp_matches({0}, '^[=+\-@\t\r]') AND NOT regexp_full_match({0}, '-[\d.]+')
               THEN '''' || {0} ELSE {0} END"""


def write_rows(rows: duckdb.DuckDBPyRelation, path: Path) -> None:
    """As CSV, Excel or Parquet, by the file's ending. A failure leaves an earlier file of that name as it was."""
    writers = {".csv": _write_csv, ".xlsx": _write_excel, ".parquet": lambda rows, to: rows.to_parquet(str(to))}
    if not (write := writers.get(path.suffix.lower())):
        raise InputError(f"{path}: the name must end in {', '.join(writers)}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        write(rows, draft := Path(folder, path.name))
        draft.replace(path)


def _write_csv(rows: duckdb.DuckDBPyRelation, path: Path) -> None:
    cells = [
        (_AS_TEXT.format(f"#{position}") if str(kind) == "VARCHAR" else f"#{position}")
        + " AS "
        + quoted(f"'{name}" if name.startswith(("=", "+", "-", "@")) else name)
        for position, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), start=1)
    ]
    rows.project(", ".join(cells)).to_csv(str(path), header=True)


def _write_excel(rows: duckdb.DuckDBPyRelation, path: Path) -> None:
    frame = rows.limit(EXCEL_ROWS + 1).df(date_as_object=True)
    if len(frame) > EXCEL_ROWS:
        raise InputError(f"A sheet holds at most {EXCEL_ROWS:,} rows. Write a .csv or .parquet file.")
    options = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    frame.to_excel(path, index=False, engine="xlsxwriter", engine_kwargs=options, freeze_panes=(1, 0))
