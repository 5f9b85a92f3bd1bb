"""The diagnostics of the purchase models."""

from clv_assets.core.tables import CUSTOMER_ID, TableDef, day, flag, integer, number, probability, text

_MODEL = text("The purchase model.")
_SAMPLE = "Above 50,000 customers it covers a sample of that many."
_HOLDOUT = "The model is refitted without the last third of the history, or the last year if that is less."
_P_ALIVE = probability("The chance that the customer has not dropped out.")
_EXPECTED = number("Expected purchases in the next 365 days.")

TABLES = (
    TableDef(
        "model_repeat_counts",
        f"One row for each purchase model and number of repeat purchases. {_SAMPLE}",
        ("model", "frequency"),
        {
            "model": _MODEL,
            "frequency": integer("Repeat purchases; for bg_bb, periods with one. The highest is that many or more."),
            "actual_customers": integer("Customers who made that many."),
            "expected_customers": number("How many the model expects, given when they joined."),
        },
    ),
    TableDef(
        "model_tracking",
        f"One row for each purchase model and week, for customers who joined before the holdout. {_HOLDOUT} {_SAMPLE}",
        ("model", "week_end"),
        {
            "model": _MODEL,
            "week_end": day("The week's last day."),
            "holdout": flag("Whether the week was kept from the fit."),
            "actual_purchases": integer("Repeat purchases in the week."),
            "expected_purchases": number("How many the model expects, knowing only when each customer joined."),
            "actual_cumulative": integer("Repeat purchases up to the week's end."),
            "expected_cumulative": number("How many the model expects by then."),
        },
    ),
    TableDef(
        "model_holdout",
        f"One row for each purchase model and number of repeat purchases before the holdout. {_HOLDOUT} {_SAMPLE}",
        ("model", "frequency"),
        {
            "model": _MODEL,
            "frequency": integer("Repeat purchases before the holdout. The highest is that many or more."),
            "customers": integer("Customers who made that many."),
            "actual_purchases": number("Their mean number of purchases in the holdout."),
            "expected_purchases": number("The model's mean forecast of it."),
        },
    ),
    TableDef(
        "model_matrices",
        "One row for each purchase model and possible history, on a grid, of a customer as old as the oldest.",
        ("model", "recency_days", "frequency"),
        {
            "model": _MODEL,
            "recency_days": integer("Days from the first purchase to the last."),
            "frequency": integer("Repeat purchases."),
            "p_alive": _P_ALIVE,
            "expected_purchases_12m": _EXPECTED,
        },
    ),
    TableDef(
        "model_customer_path",
        "One row for each purchase model and day (for bg_bb, period) in the life of one example customer.",
        ("model", "day"),
        {
            "model": _MODEL,
            "day": day("The day, at whose end the model is asked, with today's parameters."),
            "customer_id": CUSTOMER_ID,
            "purchased": flag("Whether they bought on it."),
            "p_alive": _P_ALIVE,
            "expected_purchases_12m": _EXPECTED,
        },
    ),
)
