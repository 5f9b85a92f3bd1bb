"""Accounts for every row that was not accepted."""

from decimal import Decimal

import pandas as pd

from clv_assets.core.inputs.conversions import MONEY
from clv_assets.core.inputs.limit import check_readable
from clv_assets.core.inputs.parts import Part
from clv_assets.core.inputs.reading import SQL
from clv_assets.core.inputs.typed import Input
from clv_assets.core.sql import RowQuery, Table, literal, quoted


def accounts(
    it: Input, accepted: Table, marks: Table | None, amount_sql: str = "NULL", amount: Decimal | None = None
) -> tuple[Table, pd.DataFrame]:
    """`rejected_rows` and `input_summary`. `marks` gives the reason and amount of the readable rows not accepted."""
    rejected = _set_aside(it, accepted, marks, amount_sql)
    reasons = RowQuery(SQL / "reason_counts.sql", rejected=rejected).rows()
    check_readable(it, rejected, reasons, len(accepted))
    summary = [("accepted", len(accepted), amount), *((r["reason"], r["rows"], r["amount"]) for r in reasons)]
    rows = 'SELECT $input AS input, file, row_number, reason, "values" FROM rejected ORDER BY file, row_number'
    return (
        RowQuery(rows, input=it.section, rejected=rejected).table(),
        pd.DataFrame([(it.section, *row) for row in summary], columns=["input", "status", "rows", "amount"]),
    )


def _set_aside(it: Input, accepted: Table, marks: Table | None, amount_sql: str) -> Table:
    # A row with a date and an amount is no part of the layout, which spares most rows the slow tests for that.
    typed = [field for field in it.choice.fields if field.required and field.kind in ("date", "money", "number")]
    is_data = " AND ".join(["fault IS NULL", *([f"{quoted(field.name)} IS NOT NULL" for field in typed] or ["false"])])

    def as_read(part: Part) -> str:
        cells = f"[{', '.join(f'{part.sql(name)}::VARCHAR' for name in part.schema.names)}]"
        header = f"[{', '.join(map(literal, part.schema.names))}]"
        has_id = "customer_id IS NOT NULL" if "customer_id" in it.choice.columns else "true"
        return f"""
            fault, broken, try_cast({amount_sql} AS {MONEY}) AS amount, {has_id} AS has_id,
            CASE WHEN NOT ({is_data}) THEN layout_row({cells}, {header}) END AS layout,
            CASE WHEN NOT ({is_data}) THEN list_filter({cells}, lambda it: trimmed(it) IS NOT NULL) END AS filled,
            to_json(map({header}, {cells}))::VARCHAR AS "values"
        """

    others = it.others(as_read, accepted, marks)
    no_marks = f"SELECT '' AS file, 0 AS row_number, '' AS reason, NULL::{MONEY} AS amount WHERE false"
    last_rows = "SELECT file, max(row_number) AS last_row FROM accepted WHERE $any GROUP BY file"
    rejected = RowQuery(
        SQL / "reasons.sql",
        as_read=others,
        marks=RowQuery(no_marks) if marks is None else marks,
        last_rows=RowQuery(last_rows, accepted=accepted, any=len(others) > 0),
    )
    if malformed := it.parts[0].malformed:
        rejected = RowQuery("FROM rejected UNION ALL FROM malformed", rejected=rejected, malformed=malformed)
    return rejected.table()
