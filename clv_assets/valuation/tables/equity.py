"""The tables of customer equity and of the firm's value."""

from clv_assets.core.tables import TableDef, integer, number, text
from clv_assets.valuation.tables.columns import MONTH

TABLES = (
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
            "dimension": text("`business`, `cohort`, `segment` or `channel`."),
            "level": text("The group."),
            "component": text("`existing` or `future`."),
            "customers": number("How many. Somebody who buys and subscribes is in both businesses."),
            "value": number("The present value. A late cohort has its whole cost, and only the months that are left."),
        },
    ),
    TableDef(
        "equity_by_month",
        "One row for each coming month. The values add up to customer_equity.",
        ("month",),
        {
            "month": MONTH,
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
)
