"""The published tables of purchases."""

from clv_assets.core.tables import CUSTOMER_ID, TableDef, day, integer, money, number

TABLES = (
    TableDef(
        "purchases",
        "One row for each customer and day with a purchase. A free order counts; a day cancelled in full does not.",
        ("customer_id", "day"),
        {
            "customer_id": CUSTOMER_ID,
            "day": day("The day of the purchase."),
            "amount": money("That day's orders, net of that day's refunds. NULL without amounts.", optional=True),
        },
    ),
    TableDef(
        "recurring_payments",
        "One row for each payment at a fixed interval. These are valued as subscriptions, and are not in `purchases`.",
        ("customer_id", "day", "amount"),
        {
            "customer_id": CUSTOMER_ID,
            "day": day("The day of the payment."),
            "amount": money("What was paid."),
            "interval_days": integer("The interval, where 30 is a month."),
            "known_on": day("The first day on which it could be told from a purchase."),
        },
    ),
    TableDef(
        "refunds",
        "One row for each customer and day on which refunds exceeded orders.",
        ("customer_id", "day"),
        {
            "customer_id": CUSTOMER_ID,
            "day": day("The day of the refund."),
            "amount": money("The day's net amount, which is negative."),
            "matched_amount": money("The part that lowers earlier purchases. The rest matches no purchase."),
        },
    ),
    TableDef(
        "rfm",
        "One row for each customer with a purchase before as_of.",
        ("customer_id",),
        {
            "customer_id": CUSTOMER_ID,
            "first_purchase": day("The day of the first purchase."),
            "last_purchase": day("The day of the latest purchase."),
            "frequency": integer("Purchases after the first."),
            "recency_days": integer("Days from the first purchase to the latest."),
            "age_days": integer("Days from the first purchase to the day before as_of."),
            "monetary_value": number("Mean net value of the repeat purchases. NULL if there is none.", optional=True),
            "mean_purchase_value": number("Mean net value of all purchases, the first too.", optional=True),
            "net_revenue": money("All purchases less all refunds.", optional=True),
            "log_gap_sum": number("The sum of ln(days between successive purchases), which measures regularity."),
        },
    ),
)
