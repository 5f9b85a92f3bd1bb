"""The published tables of brand switching."""

from clv_assets.brands.panel import SEGMENTS
from clv_assets.core.tables import CUSTOMER_ID, TableDef, day, flag, integer, number, probability, text

_FROM = integer("The segment in one period, carried forward if the customer was not seen.")
_TO = integer("The segment in the next period that shares no day with it.")
_TIER = "`light`, `moderate` or `heavy`: thirds by spend in the category per period of shopping, over the last 12."

TABLES = (
    TableDef(
        "brand_segments",
        "One row for each customer and finished period, from their first purchase in the category or a competing one.",
        ("customer_id", "period_start"),
        {
            "customer_id": CUSTOMER_ID,
            "period_start": day("The period's first day."),
            "period_end": day("The day after its last."),
            "segment": integer(
                "1 the brand only, 2 the brand and others, 3 others only; 4 to 6 the same with a competing category; "
                "7 nothing in the category. Or else what `segment_rule` gives."
            ),
            "observed": flag("Whether they shopped at all. If not, the last segment is carried forward."),
            "usage_tier": text(_TIER),
        },
    ),
    TableDef(
        "brand_transitions",
        "One row for each pair of segments. A move counts only if the customer shopped in the later period.",
        ("from_segment", "to_segment"),
        {
            "from_segment": _FROM,
            "to_segment": _TO,
            "transitions": integer("How many such moves there were."),
            "probability": probability("Their share of the moves from `from_segment`."),
        },
    ),
    TableDef(
        "brand_flows",
        "One row for each period and move between segments, absence included.",
        ("period_start", "from_segment", "from_observed", "to_segment"),
        {
            "period_start": day("The first day of the earlier period."),
            "next_start": day("The first day of the later one."),
            "from_segment": _FROM,
            "from_observed": flag("Whether they shopped in the earlier period."),
            "to_segment": integer("The segment in the later period, or 0 if they did not shop in it."),
            "customers": integer("How many moved so."),
        },
    ),
    TableDef(
        "brand_transition_odds",
        "The multinomial logit of the next segment: one row for each move and term.",
        ("from_segment", "to_segment", "term"),
        {
            "from_segment": _FROM,
            "to_segment": _TO,
            "term": text("A feature, or `intercept` for the average customer of `from_segment`."),
            "log_odds": number("What one unit of the term adds to the log odds of this move against staying."),
            "std_error": number("Its standard error, clustered by customer."),
        },
    ),
    TableDef(
        "brand_next_segments",
        "One row a customer: the logit's forecast of the period after the last finished one.",
        ("customer_id",),
        {
            "customer_id": CUSTOMER_ID,
            "p_away": probability("The chance that they do not shop."),
            **{f"p_segment_{n}": probability(f"The chance that they shop, in segment {n}.") for n in SEGMENTS},
        },
    ),
    TableDef(
        "brand_scores",
        "One row for each customer who has bought in the brand's category or a competing one, as of today.",
        ("customer_id",),
        {
            "customer_id": CUSTOMER_ID,
            "risk_rank": integer("Among the active, 1 has the most value at risk.", optional=True),
            "status": text("`active`, `lapsed` from the brand, `away` from the shop, or `never bought` the brand."),
            "segment": integer("In the last finished period. For those who entered since, in the month up to as_of."),
            "p_churn": probability(
                "The chance of lapsing within `horizon_periods`. NULL unless active.", optional=True
            ),
            "brand_clv": number("CLV of the brand's lines alone, on the terms of [value].", optional=True),
            "value_if_retained": number(
                "`brand_clv` given that they buy the brand before they would lapse; if they have, within a month.",
                optional=True,
            ),
            "value_at_risk": number("`value_if_retained` times `p_churn`. 0 unless active.", optional=True),
            "last_brand_purchase": day("The day they last bought the brand.", optional=True),
            "months_without_brand": integer("Later months in which they shopped without it.", optional=True),
            "brand_alive": flag("Whether those are fewer than `churn_after_months`.", optional=True),
            "shop_alive": flag("Whether they shopped in the last `churn_after_months` months."),
            "usage_tier": text(_TIER, optional=True),
            "stay_share": probability("The share of their moves that stayed in the same segment.", optional=True),
            "loyalty_state": integer("Their likeliest hidden state: see `brand_loyalty_states`.", optional=True),
            "p_loyalty_state": probability("The chance that they are in it.", optional=True),
        },
    ),
    TableDef(
        "brand_alive",
        "The brand's buyers, past and present: alive or not for the brand, and for the shop.",
        ("brand_alive", "shop_alive"),
        {
            "brand_alive": flag("Not lapsed from the brand."),
            "shop_alive": flag("Seen in the shop in the last `churn_after_months` months."),
            "customers": integer("How many."),
            "brand_clv": number("Their brand CLV together.", optional=True),
        },
    ),
    TableDef(
        "brand_churn_thresholds",
        "One row for each choice of `churn_after_months`: how many whom it would have called churned came back.",
        ("months_without_brand",),
        {
            "months_without_brand": integer("The threshold, in months of shopping without the brand."),
            "labelled": integer("How many times a buyer reached it. One who came back can do so again."),
            "came_back": integer("How many of those have bought the brand since."),
            "came_back_share": probability("Their share. It is a floor, as the latest have had no time."),
            "followed_3m": integer("How many reached it at least three months before as_of."),
            "came_back_3m": integer("How many of those bought the brand within three months."),
            "came_back_3m_share": probability("Their share.", optional=True),
        },
    ),
    TableDef(
        "brand_churn_backtest",
        "One row for each past month start and active buyer: the chance of lapsing as known then, and the outcome.",
        ("observation_end", "customer_id"),
        {
            "observation_end": day("The date of the forecast. It knew only the days before."),
            "customer_id": CUSTOMER_ID,
            "p_churn": probability("What `brand_scores` would have said."),
            "p_churn_logistic": probability("By logistic regression."),
            "p_churn_cox": probability("By Cox regression, once enough had lapsed to fit it.", optional=True),
            "p_churn_markov": probability("By the plain Markov chain."),
            "lapsed": flag("Whether they lapsed within `horizon_periods`."),
        },
    ),
    TableDef(
        "brand_loyalty_states",
        "One row for each state of the hidden Markov model.",
        ("loyalty_state",),
        {
            "loyalty_state": integer("1 is the likeliest to buy the brand."),
            "p_brand": probability("The chance that a period of shopping in this state includes the brand."),
            "p_stay": probability("The chance of being in the same state a period later."),
            "p_start": probability("The share of customers who start in it."),
            **{f"p_segment_{n}": probability(f"The chance that it shows as segment {n}.") for n in SEGMENTS},
        },
    ),
    TableDef(
        "brand_basket_lift",
        "One row for each segment and category, except those that define the segments. A basket is a customer's day.",
        ("segment", "category"),
        {
            "segment": integer("The customer's segment in the basket's period."),
            "category": text("The category."),
            "baskets": integer("The segment's baskets that held it."),
            "share_of_baskets": probability("Their share of the segment's baskets."),
            "lift": number("That share over the share of all baskets."),
            "lift_for_basket_size": number("`lift` over the segment's relative basket size.", optional=True),
            "p_value": probability("Of a lift of 1, clustered by customer. NULL for rare categories.", optional=True),
            "q_value": probability("The false discovery rate, by Benjamini and Hochberg.", optional=True),
        },
    ),
)
