"""The tables of the customers to come and of the whole business's revenue."""

from clv_assets.core.tables import TableDef, day, flag, integer, money, number
from clv_assets.valuation.tables.columns import BUSINESS, MONTH

_BACKTEST_KEY = {
    "business": BUSINESS,
    "observation_end": day("The date of the forecast. It knew only the days before."),
    "horizon_months": integer("How far it looked ahead."),
}
_EXISTING_PLUS_NEW = {
    "existing_revenue": number("From today's customers."),
    "new_revenue": number("From those who are not in the data yet."),
    "total_revenue": number("Their sum."),
    "total_low": number("The low end of its 80% range."),
    "total_high": number("The high end of its 80% range."),
}

TABLES = (
    TableDef(
        "new_customer_history",
        "One row for each past month of the transactions.",
        ("month",),
        {
            "month": MONTH,
            "first_seen": integer("Customers whose first purchase in the log was then."),
            "older_customers": number("An estimate of how many of those had bought before the log began."),
            "is_new": flag("Whether it counts as a true cohort."),
        },
    ),
    TableDef(
        "new_customer_forecast",
        "One row for each business and coming month.",
        ("business", "month"),
        {
            "business": BUSINESS,
            "month": MONTH,
            "new_customers": number("Customers expected to join."),
            "older_customers": number("Customers from before the log, expected to buy for the first time in it."),
            "revenue": number("That month's revenue from all who are not in the log yet.", optional=True),
        },
    ),
    TableDef(
        "new_customer_value",
        "One row for each business and month in the life of one new customer. One-time buyers are in the average.",
        ("business", "month_number"),
        {
            "business": BUSINESS,
            "month_number": integer("1 is the month that begins with the first purchase."),
            "orders": number("Expected purchases, the first included."),
            "revenue": number("Expected net revenue, not discounted.", optional=True),
        },
    ),
    TableDef(
        "revenue_forecast",
        "One row for each coming month: the whole business's net revenue.",
        ("month",),
        {
            "month": MONTH,
            **_EXISTING_PLUS_NEW,
            "new_customers": number("Customers expected to join."),
            "anonymous_revenue": number("Sales without a customer id, at last year's ratio. Not in the total."),
        },
    ),
    TableDef(
        "revenue_totals",
        "One row for each horizon: the whole business's net revenue from `as_of`. Months' ranges do not add up to it.",
        ("horizon_months",),
        {"horizon_months": integer("1, 3 or 12, as far as the horizon of CLV reaches."), **_EXISTING_PLUS_NEW},
    ),
    TableDef(
        "revenue_history",
        "One row for each calendar month of the transactions. The first and last may be incomplete.",
        ("month",),
        {
            "month": day("The first day of the month."),
            "existing_revenue": money("From customers first seen in earlier months."),
            "new_revenue": money("From those first seen in this one."),
            "anonymous_revenue": money("From lines without a customer."),
            "books_revenue": money("Their sum, net of refunds: the figure to compare with the books."),
        },
    ),
    TableDef(
        "revenue_backtest",
        "One row for each business, past date and horizon: all identified customers' revenue, existing plus new.",
        tuple(_BACKTEST_KEY),
        {
            **_BACKTEST_KEY,
            "expected_revenue": number("The forecast."),
            "revenue_low": number("The low end of its 80% range."),
            "revenue_high": number("The high end of its 80% range."),
            "actual_revenue": number("What happened."),
            "last_month_rule": number("The month before, times the horizon."),
            "last_year_rule": number("The same months a year before, where the log has them.", optional=True),
        },
    ),
    TableDef(
        "cohort_backtest",
        "One row for each business, past date and horizon: the customers who were not in the data yet.",
        tuple(_BACKTEST_KEY),
        {
            **_BACKTEST_KEY,
            "expected_customers": number("How many were forecast to be first seen within the horizon."),
            "actual_customers": integer("How many were."),
            "expected_new_revenue": number("Their forecast revenue."),
            "actual_new_revenue": number("What they brought."),
            "expected_cohort_revenue": number("Forecast revenue a customer of that month's cohort, over the horizon."),
            "actual_cohort_revenue": number("What they brought. NULL if nobody joined.", optional=True),
        },
    ),
)
