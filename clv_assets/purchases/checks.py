"""What must hold of purchases before anything is learnt from them."""

from clv_assets.core.errors import InputError
from clv_assets.core.sql import RowQuery
from clv_assets.core.store import Store
from clv_assets.purchases.history import SQL, History


def require_repeat_customers(history: History) -> None:
    # Nearly any log shows a repeat among its first rows, which spares it the count of everyone.
    repeats = "SELECT count(*) - count(DISTINCT customer_id) AS repeats FROM "
    queries = [repeats + "(FROM purchases LIMIT 100000)", repeats + "purchases"]
    customers = len(history.purchases)
    if not any(RowQuery(query, purchases=history.purchases).row()["repeats"] for query in queries):
        raise InputError(
            f"None of the {customers:,} customer ids has purchases on two days before {history.as_of}, so the column "
            "probably identifies orders, not customers.\nSet customer_id under [transactions] to the column that "
            "identifies the person. If it already does, more history is needed: some customers must have come back."
        )


def money_adds_up(store: Store) -> list[str]:
    """The accepted lines less recurring payments, the purchases with the refunds, and RFM hold the same money."""
    tables = store["transactions"].tables | store["recurring_payments"].tables
    tables |= store["purchases"].tables | store["rfm"].tables
    totals = RowQuery(SQL / "money_totals.sql", **tables).row()
    if totals["in_rfm"] is None:  # The log has no amounts, or nothing but recurring payments.
        return []
    stages = {
        "the accepted lines that do not recur": totals["read_in"] - totals["too_late"] - totals["recurring"],
        "purchases and refunds": totals["purchases_and_refunds"],
        "rfm": totals["in_rfm"] + totals["refunded_to_others"],
    }
    if len(set(stages.values())) == 1:
        return []
    return ["Money does not add up: " + ", ".join(f"{total:,} in {stage}" for stage, total in stages.items()) + "."]
