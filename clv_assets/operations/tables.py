"""The published record of past forecasts."""

from clv_assets.core.tables import CUSTOMER_ID, TableDef, day, integer, number, probability

HORIZONS = (1, 3, 12)
_AS_OF = day("The as_of of the run that published the scores.")

SCORE_HISTORY = TableDef(
    "score_history",
    "One row for each month and customer: the first scores published with an as_of in that month. Kept between runs.",
    ("month", "customer_id"),
    {
        "month": day("The first day of the month."),
        "customer_id": CUSTOMER_ID,
        "as_of": _AS_OF,
        "p_alive": probability("The chance that they were still a customer."),
        "clv": number("Their CLV, under the settings of the time.", optional=True),
        **{
            name: column
            for n in HORIZONS
            for name, column in {
                f"p_purchase_{n}m": probability(f"The chance of a purchase in the next {n} months."),
                f"expected_purchases_{n}m": number(f"Purchases expected in the next {n} months."),
                f"expected_revenue_{n}m": number(f"Net revenue expected in the next {n} months.", optional=True),
            }.items()
        },
    },
    carried_over=("month",),
)
SCORE_OUTCOMES = TableDef(
    "score_outcomes",
    "One row for each date in score_history and each horizon that has ended: what was forecast and what happened.",
    ("as_of", "horizon_months"),
    {
        "as_of": _AS_OF,
        "horizon_months": integer("How far the forecast looked ahead."),
        "customers": integer("Customers scored."),
        "expected_purchases": number("Their forecast purchases."),
        "actual_purchases": integer("The purchases that they made."),
        "expected_revenue": number("Their forecast net revenue.", optional=True),
        "actual_revenue": number("Their actual net revenue.", optional=True),
    },
)
