"""The tables of what cohorts have been worth."""

from clv_assets.core.tables import TableDef, day, flag, integer, number, probability, text
from clv_assets.valuation.tables.columns import BUSINESS

TABLES = (
    TableDef(
        "historical_clv",
        "One row for each business and monthly cohort, and for `all`: the textbook formula beside the forecast.",
        ("business", "cohort"),
        {
            "business": BUSINESS,
            "cohort": text("The month of the first purchase, as 2024-03, or `all`."),
            "customers": integer("How many."),
            "average_order": number("Net revenue a purchase or, for subscribers, a month.", optional=True),
            "purchase_frequency": number("Purchases a customer so far. For subscribers, 1 a month."),
            "repeat_rate": probability("The share who bought again or, of subscribers, who stay from month to month."),
            "churn_rate": probability("One minus repeat_rate."),
            "clv_textbook": number("average_order * purchase_frequency / churn_rate * margin.", optional=True),
            "value_to_date": number("Net revenue a customer so far, times the margin.", optional=True),
            "clv": number("Their mean predicted clv, which counts only the future.", optional=True),
        },
    ),
    TableDef(
        "cohort_triangle",
        "One row for each business, monthly cohort and whole month since.",
        ("business", "cohort", "months_since_first"),
        {
            "business": BUSINESS,
            "cohort": day("The month of the first purchase."),
            "months_since_first": integer("0 is the month of joining."),
            "customers": integer("The cohort's size."),
            "retention": probability("The share who bought in that month, or were still subscribed."),
            "cumulative_revenue": number("Net revenue a customer up to its end.", optional=True),
        },
    ),
    TableDef(
        "cohort_value",
        "One row for each group of customers and number of days from their first purchase, which is included.",
        ("business", "dimension", "level", "days"),
        {
            "business": BUSINESS,
            "dimension": text("`all`, `cohort`, `channel`, a column of the first order, or a subscriber's attribute."),
            "level": text("The group: one of the 200 largest. A first order with several products is in each's."),
            "days": integer("30, 90, 180 or 365."),
            "customers": integer("How many."),
            "is_new": flag("False for a cohort that holds customers from before the log. Other groups leave them out."),
            "customers_observed": integer("Those who joined at least this many days ago."),
            "actual_revenue": number("Their mean net revenue in those days.", optional=True),
            "forecast_revenue": number(
                "Everyone's mean: actual so far, plus the forecast for the rest.", optional=True
            ),
            "std_error": number("Of forecast_revenue, from the group's size.", optional=True),
            "second_order_rate": probability("The share of the observed who bought again or renewed.", optional=True),
            "forecast_second_order_rate": probability("The same for everyone, with the forecast.", optional=True),
        },
    ),
)
