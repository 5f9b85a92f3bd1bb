"""Account for the lines that are sound but not yet history."""

from datetime import date

from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.purchases.history import SQL


def summary_at(as_of: date, lines: Table, line_summary: Table) -> Query:
    accepted = RowQuery(SQL / "lines_by_status.sql", lines=lines, as_of=as_of)
    return Query(SQL / "input_summary.sql", line_summary=line_summary, accepted=accepted)
