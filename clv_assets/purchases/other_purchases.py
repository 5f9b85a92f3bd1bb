"""What is left for the purchase models once recurring payments are valued as subscriptions."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from clv_assets.core.errors import InputError
from clv_assets.core.shared_tables import notes
from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.purchases.history import SQL, History

FEWEST_REPEATS, FEWEST_DAYS = 10, 60  # among the other purchases, for them to be forecast


def apart_from(payments: Table, lines: Table, as_of: date) -> tuple[History, dict[str, Any]]:
    """The history of the other purchases, empty if they cannot be forecast, and notes on the money that moved."""
    moved = RowQuery(SQL / "recurring_totals.sql", payments=payments, lines=lines, as_of=as_of).row()
    said = (
        f"{moved['payments']:,} payments by {moved['payers']:,} customers recur at a fixed interval. Their "
        f"{moved['recurring']:,.2f} is in recurring_payments and valued as subscriptions. The other "
        f"{moved['other']:,.2f}"
    )
    with suppress(InputError):  # No other purchase at all.
        history = History.from_lines(RowQuery(SQL / "other_lines.sql", lines=lines, payments=payments), as_of)
        repeats = "SELECT count(*) - count(DISTINCT customer_id) AS repeats FROM purchases"
        enough = RowQuery(repeats, purchases=history.purchases).row()["repeats"] >= FEWEST_REPEATS
        if enough and (as_of - history.first_day).days >= FEWEST_DAYS:
            return history, {"notes": notes("transactions", [f"{said} is forecast as purchases."], "input")}
    history = History.from_lines(payments, as_of)
    purchases, refunds = (Query("FROM given LIMIT 0", given=it).table() for it in (history.purchases, history.refunds))
    said += " has too few repeat purchases to forecast, and is in no other table."
    told = notes("transactions", [said], "warning" if moved["other"] > moved["recurring"] / 100 else "input")
    return replace(history, purchases=purchases, refunds=refunds), {"notes": told}
