"""The tables that set channels, deals and a retention offer against their costs."""

from clv_assets.core.tables import CUSTOMER_ID, TableDef, flag, integer, number, probability, text
from clv_assets.valuation.tables.columns import BUSINESS

_AGAINST_COST = {
    "npv": number("Value less cost. NULL without a margin.", optional=True),
    "roi": number("npv over cost.", optional=True),
    "payback_months": integer(
        "The month in which discounted profit covers the cost. NULL if none does.", optional=True
    ),
    "break_even_margin": number("The margin at which value equals cost.", optional=True),
}

TABLES = (
    TableDef(
        "channel_value",
        "One row for each business and acquisition channel, and for `(all)`: one new customer, "
        "over the horizon of clv.",
        ("business", "channel"),
        {
            "business": BUSINESS,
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
