"""What an order's lines mean together: repeated totals, statuses, tax, refunds and currencies."""

from clv_assets.core.errors import InputError
from clv_assets.core.inputs import names
from clv_assets.core.inputs.columns import UNIT
from clv_assets.core.inputs.exports import export_of
from clv_assets.core.inputs.parts import folded
from clv_assets.core.inputs.reading import SQL
from clv_assets.core.inputs.typed import Input
from clv_assets.core.settings.inputs import Transactions
from clv_assets.core.sql import RowQuery, Table

NOT_REVENUE = (
    *("failed", "voided", "void", "cancelled", "canceled", "declined", "rejected", "blocked", "expired", "abandoned"),
    *("draft", "checkout-draft", "auto-draft", "trash", "unavailable", "uncaptured", "incomplete", "pending payment"),
    *("payment failed", "payment_failed", "requires_payment_method", "storniert"),
)
CODES_OF_SIGNS = {"€": "EUR", "£": "GBP", "US$": "USD", "R$": "BRL", "₹": "INR", "zł": "PLN", "Fr.": "CHF"}


def as_orders(it: Input, source: Transactions, lines: Table, said: list[str]) -> Table:
    found = it.choice.columns
    if amount_is_per_order(it, source, lines):
        lines = RowQuery(SQL / "order_totals_once.sql", lines=lines).table(any_order=True)
        said.append(f'"{found["amount"]}" is the order\'s total, and counts once however many lines the order has.')
    if not found.keys() & {"status", "refunded", "tax", "cancelled_at"}:
        return lines
    excluded = excluded_statuses(it, source)
    lines = RowQuery(SQL / "order_outcomes.sql", lines=lines, excluded=excluded).table(any_order=True)
    if "tax" in found:
        said.append(f'"{found["tax"]}" was taken off, since tax is not revenue. Set include_tax = true to keep it.')
    if "refunded" in found:
        when = f'"{found["refund_date"]}"' if "refund_date" in found else "the order's own day"
        said.append(f'"{found["refunded"]}" was taken off each order on {when}.')
    if "status" in found:
        said.append(amounts_by_status(lines))
    return lines


def excluded_statuses(it: Input, source: Transactions) -> list[str]:
    if source.excluded_statuses is not None:
        return [status.lower() for status in source.excluded_statuses] or [""]
    export = export_of(it.parts[0])
    return [*NOT_REVENUE, *(export.unpaid if export else ())]


def amount_is_per_order(it: Input, source: Transactions, lines: Table) -> bool:
    column = it.choice.columns.get("amount")
    if source.amount_per == "order" and "order_id" not in it.choice.columns:
        raise InputError('amount_per = "order" needs the order\'s column. Set order_id under [transactions].')
    if not column or "order_id" not in it.choice.columns:
        return False
    if source.amount_per:
        return source.amount_per == "order"
    name = folded(UNIT.sub("", column))
    if name in map(folded, names.LINE_AMOUNT):
        return False
    shape = RowQuery(SQL / "order_shapes.sql", lines=lines).row()
    if name in map(folded, names.ORDER_AMOUNT) or (export_of(it.parts[0]) and name == "total"):
        return shape["varying"] <= shape["with_lines"] / 2
    if shape["varying"] > shape["with_lines"] / 10 or shape["priced"] > shape["with_lines"] / 2:
        return False
    if not shape["repeating"] and shape["with_lines"] < max(3, shape["orders"] / 5):
        return False
    # Where everything has one of a few prices, lines are equal anyway.
    if not shape["varying"] and shape["amounts"] > 1 and (shape["repeating"] >= 3 or "total" in name):
        return True
    raise InputError(
        f'{it.parts[0].file}: "{column}" is the same on every line of {shape["with_lines"] - shape["varying"]:,} '
        "orders, so it could be the order's total or each line's value.\n"
        'Set amount_per = "order" or "line" under [transactions].'
    )


def amounts_by_status(lines: Table) -> str:
    totals = """
        SELECT coalesce(status, 'none') AS status, outcome IS NULL AS counts, coalesce(sum(amount), 0) AS amount,
            count(*) AS rows
        FROM lines GROUP BY ALL ORDER BY counts, rows DESC, status LIMIT 20"""
    said = [
        f"{row.status} {row.amount:,.2f} in {row.rows:,} rows{'' if row.counts else ' (not revenue)'}"
        for row in RowQuery(totals, lines=lines).df().itertuples()
    ]
    return f"By status: {'; '.join(said)}."


def single_currency(it: Input, accepted: Table) -> str | None:
    """The currency that a column, the amounts' signs or their header shows."""
    money = [name for name in ("amount", "price") if name in it.choice.columns]
    signs = {sign for (_, name), seen in it.evidence.items() if name in money for sign in seen.signs or ()}
    shown = [{CODES_OF_SIGNS.get(sign, sign) for sign in signs}]
    if "currency" in accepted.columns:
        codes = RowQuery(
            "SELECT DISTINCT upper(currency) AS code FROM lines WHERE currency IS NOT NULL", lines=accepted
        )
        shown.insert(0, {CODES_OF_SIGNS.get(code, code) for code in codes.df()["code"]})
    for found in shown:
        if len(found) > 1:
            raise InputError(
                f"{it.parts[0].file}: its amounts are in several currencies ({', '.join(sorted(found)[:10])}), which "
                "cannot be added up.\nConvert them in a `query`, or under [transactions] set amount to a converted "
                "column and currency = false."
            )
    shown += [{unit[1].upper()} for name in money if (unit := UNIT.search(it.choice.columns[name]))]
    return next((found.pop() for found in shown if found), None)
