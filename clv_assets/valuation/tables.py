"""The published tables of cohorts, forecasts of the whole business, and decisions."""

from clv_assets.core.tables import CUSTOMER_ID, TableDef, day, flag, integer, money, number, probability, text

_BUSINESS = text("`transactions` for buyers, `subscriptions` for subscribers and fixed-interval payers.")
_MONTH = day("The first day of the month. Months count from as_of, so it may be in the middle of a calendar month.")
_BACKTEST_KEY = {
    "observation_end": day("The date of the forecast. It knew only the days before."),
    "horizon_months": integer("How far it looked ahead."),
}
_AGAINST_COST = {
    "npv": number("Value less cost. NULL without a margin.", optional=True),
    "roi": number("npv over cost.", optional=True),
    "payback_months": integer(
        "The month in which discounted profit covers the cost. NULL if none does.", optional=True
    ),
    "break_even_margin": number("The margin at which value equals cost.", optional=True),
}

_COHORTS = (
    TableDef(
        "historical_clv",
        "One row for each business and monthly cohort, and for `all`: the textbook formula beside the forecast.",
        ("business", "cohort"),
        {
            "business": _BUSINESS,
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
            "business": _BUSINESS,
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
            "business": _BUSINESS,
            "dimension": text("`all`, `cohort`, `channel`, or a column of the first order."),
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
            "forecast_second_order_rate": probability("The same for all buyers, with the forecast.", optional=True),
        },
    ),
)

_FORECASTS = (
    TableDef(
        "new_customer_history",
        "One row for each past month of the transactions.",
        ("month",),
        {
            "month": _MONTH,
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
            "business": _BUSINESS,
            "month": _MONTH,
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
            "business": _BUSINESS,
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
            "month": _MONTH,
            "existing_revenue": number("From today's customers."),
            "new_revenue": number("From those who are not in the data yet."),
            "total_revenue": number("Their sum."),
            "total_low": number("The low end of its 80% range."),
            "total_high": number("The high end of its 80% range."),
            "new_customers": number("Customers expected to join."),
            "anonymous_revenue": number("Sales without a customer id, at last year's ratio. Not in the total."),
        },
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
        "One row for each past date and horizon: all identified buyers' revenue, existing plus new.",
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
        "One row for each past date and horizon: the buyers who were not in the log yet.",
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

_DECISIONS = (
    TableDef(
        "customer_equity",
        "What the customers are worth over the horizon of clv. Without a margin it is revenue, "
        "and no cost is taken off.",
        ("component",),
        {
            "component": text("`existing`; `future`, which is net of acquisition cost; and `total`."),
            "customers": integer("How many. Subscribers who have left are not counted."),
            "value": number("The present value. NULL without amounts."),
        },
    ),
    TableDef(
        "equity_breakdown",
        "One row for each dimension, level and component. Each dimension adds up to the total equity.",
        ("dimension", "level", "component"),
        {
            "dimension": text("`cohort`, `segment` or `channel`."),
            "level": text("The group."),
            "component": text("`existing` or `future`."),
            "customers": number("How many."),
            "value": number("The present value. A late cohort has its whole cost, and only the months that are left."),
        },
    ),
    TableDef(
        "equity_by_month",
        "One row for each coming month. The values add up to customer_equity.",
        ("month",),
        {
            "month": _MONTH,
            "acquisition_cost": number("The cost of that month's new customers, not discounted. 0 without a margin."),
            "discount_factor": number("What 1 in the middle of the month is worth today."),
            "existing_value": number("existing_revenue, times the margin, discounted."),
            "future_value": number("new_revenue, times the margin, less acquisition_cost, discounted."),
            "total_value": number("Their sum."),
        },
    ),
    TableDef(
        "firm_valuation",
        "One row for each step from customer equity to the value of the firm. Without a margin, the break-even margin.",
        ("metric",),
        {
            "metric": text(
                "`customer_equity`, `fixed_costs`, `tax`, `terminal_value` and `net_cash`, which add up to "
                "`firm_value`; and the `terminal_growth` used."
            ),
            "value": number("A present value, negative for a cost; or the rate."),
        },
    ),
    TableDef(
        "valuation_sensitivity",
        "One row for each driver and direction, moved alone.",
        ("driver", "change"),
        {
            "driver": text("`retention`, `new_customers`, `acquisition_cost`, `margin` or `discount_rate`."),
            "change": number("As a share of the driver; for discount_rate, added to it."),
            "customer_equity": number("The total equity then."),
            "firm_value": number("The firm's value then."),
            "firm_value_change": number("The difference from today's."),
        },
    ),
    TableDef(
        "channel_value",
        "One row for each business and acquisition channel, and for `(all)`: one new customer, "
        "over the horizon of clv.",
        ("business", "channel"),
        {
            "business": _BUSINESS,
            "channel": text("The channel."),
            "customers": integer("The true new customers of the last two years that it is learnt from."),
            "share": number("Its share of the last year's new customers."),
            "value": number("Revenue with the first purchase, times the margin, discounted."),
            "cost": number("What winning one costs, where known.", optional=True),
            "value_to_cost": number("Their ratio. NULL without a margin or a cost.", optional=True),
            **_AGAINST_COST,
        },
    ),
    TableDef(
        "deal_appraisals",
        "One row for each deal.",
        ("deal",),
        {
            "deal": text("Its name."),
            "customers": number("audience * reach * conversion."),
            "value": number("Their revenue over the horizon with the first purchase, times the margin, discounted."),
            "cost": number("The deal's cost."),
            **_AGAINST_COST,
            "break_even_conversion": number("The conversion at which npv is 0. NULL without a margin.", optional=True),
        },
    ),
    TableDef(
        "retention_targets",
        "One row for each customer with value at risk.",
        ("customer_id",),
        {
            "customer_id": CUSTOMER_ID,
            "rank": integer("1 has the most at risk."),
            "value_at_risk": number("Their value if retained, times the chance of lapsing."),
            "assumed_save_rate": probability(
                "From [retention_offer]: an assumption, not a measurement.", optional=True
            ),
            "expected_gain": number("That times value_at_risk, less the offer's cost. Needs a margin.", optional=True),
            "worth_contacting": flag("Whether expected_gain is above 0.", optional=True),
            "break_even_margin": number("The margin at which contacting them pays.", optional=True),
        },
    ),
)

TABLES = (*_COHORTS, *_FORECASTS, *_DECISIONS)
