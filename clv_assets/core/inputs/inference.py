"""Types for text columns that no field describes: attributes, and the columns that a query reads."""

import pyarrow as pa

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.conversions import Column, day, number
from clv_assets.core.inputs.parts import connect_with_macros, folded
from clv_assets.core.inputs.reading import SQL
from clv_assets.core.inputs.spellings import DATES, NUMBERS, Question, decide, gather
from clv_assets.core.settings.inputs import Source
from clv_assets.core.sql import Table, quoted

# What stands among numbers where there is none: a spreadsheet's error, a division by zero, or a word for it.
NO_NUMBER = r"(?i)#[a-z/0]+[!?]|[-+]?inf(inity)?|unknown|missing"


def inferred_types(table: Table, names: list[str], source: Source, for_query: bool = False) -> dict[str, str]:
    """SQL for each column whose every value is a number or, for a query, a date. In doubt a column stays text."""
    if not names:
        return {}
    typed = {name: f"as_label({quoted(name)})" for name in names}
    cells = (SQL / "cells_by_column.sql").read_text(encoding="utf-8")
    cells = cells.format(as_shapes=not for_query, count=len(names), columns=", ".join(map(quoted, names)))
    with connect_with_macros() as connection:
        connection.register("stored", table.relation(connection))
        connection.execute(f"CREATE TEMP TABLE by_column AS {cells}")
        connection.execute("DELETE FROM by_column WHERE cell IS NULL")
        if not for_query:  # A query's result is read again, and there they are bad rows.
            connection.execute("DELETE FROM by_column WHERE regexp_full_match(cell, $gap)", {"gap": NO_NUMBER})
        connection.execute("CREATE TEMP TABLE seen (cell VARCHAR)")
        connection.execute("CREATE TEMP VIEW raw AS SELECT cell, 0 AS row_number, NULL AS broken FROM seen")

        def every(condition: str) -> bool:
            return not connection.execute(f"FROM seen WHERE ({condition}) IS NOT TRUE LIMIT 1").fetchall()

        def spelling(question: Question) -> str | None:
            try:
                return decide(gather(connection, question, "cell"), [], "", "", "")
            except InputError:
                return None

        def conversion(name: str) -> str | None:
            cell, column = Column("cell", name, pa.string()), Column(quoted(name), name, pa.string())
            if for_query and every(r"regexp_full_match(cell, '-?\d+(\.0)?')"):
                return f"try_cast({column.sql} AS BIGINT)"
            if for_query and folded(name).endswith("id"):
                return None
            if every(f"coalesce({number(cell, '.', 'DOUBLE')}, {number(cell, ',', 'DOUBLE')}) IS NOT NULL"):
                mark = source.decimal_mark or spelling(NUMBERS)
                one_currency = connection.execute("SELECT count(DISTINCT currency_sign(cell)) < 2 FROM seen").fetchall()
                readable = mark and one_currency[0][0] and every(f"{number(cell, mark, 'DOUBLE')} IS NOT NULL")
                return number(column, mark, "DOUBLE") if readable else None
            # Times with an offset stay text, which keeps their day as written.
            if not for_query or not every(r"NOT regexp_matches(cell, '(?i):\d\d[\d.]*\s*([ap]m)?\s*([+z-]|utc|gmt)')"):
                return None
            if every("iso_day(cell) IS NOT NULL AND try_cast(cell AS TIMESTAMP) IS NOT NULL"):
                return f"try_cast({column.sql} AS {'DATE' if every('strlen(cell) = 10') else 'TIMESTAMP'})"
            order = source.date_format or spelling(DATES)
            return day(column, order, None) if order and every(f"{day(cell, order, None)} IS NOT NULL") else None

        # Leading zeros and more digits than a float holds make a code.
        maybe = r"regexp_matches(cell, '\d') AND NOT regexp_full_match(cell, '0\d+|\d{16,}|[A-Z]{3}\d+')"
        not_text = f"SELECT position FROM by_column GROUP BY position HAVING bool_and({maybe})"
        for (position,) in connection.execute(not_text).fetchall():
            connection.execute(f"CREATE OR REPLACE TEMP TABLE seen AS FROM by_column WHERE position = {position}")
            typed[names[position]] = conversion(names[position]) or typed[names[position]]
    return typed
