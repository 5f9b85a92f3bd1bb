"""The published tables of this domain. Money is NULL where the transactions have no amounts."""

from clv_assets.core.tables import CUSTOMER_ID, Column, TableDef, day, flag, integer, number, probability, text
from clv_assets.forecasts.dates import HORIZONS
from clv_assets.forecasts.scores import LAPSED_AFTER_DAYS, LAPSED_BELOW, RECENT_LAPSED_BELOW

_WHEN = {
    "observation_end": day("The date of the forecast. It knew only the days before."),
    "horizon_months": integer("How far it looked ahead."),
}
_ACTUAL = {
    "actual_purchases": integer("The purchases made."),
    "actual_revenue": number("Their amount, net of the refunds in the same window."),
}


def _forecast(when: str, suffix: str = "") -> dict[str, Column]:
    columns = {
        "p_purchase": probability(f"The chance of at least one purchase {when}."),
        "expected_purchases": number(f"Expected purchases {when}."),
        "expected_revenue": number(f"Expected revenue {when}, net of refunds."),
        "revenue_low": number(f"The low end of the 80% range of revenue {when}."),
        "revenue_high": number(f"The high end of that range {when}, and never below the expected revenue."),
    }
    return {name + suffix: column for name, column in columns.items()}


def _total(when: str) -> dict[str, Column]:
    return {
        "expected_purchases": number(f"Expected purchases {when}."),
        "purchases_low": number("The low end of their 80% range."),
        "purchases_high": number("The high end of their 80% range."),
        "expected_revenue": number(f"Expected revenue {when}, net of refunds."),
        "revenue_low": number("The low end of its 80% range."),
        "revenue_high": number("The high end of its 80% range."),
    }


TABLES = (
    TableDef(
        "customer_scores",
        "One row a customer: the published forecast from `as_of` on.",
        ("customer_id",),
        {
            "customer_id": CUSTOMER_ID,
            "p_alive": probability("The chance of still being a customer: of buying again within three years."),
            "clv": number("Expected revenue over `horizon_months`, times the margin, discounted."),
            "clv_low": number("The low end of its 80% range."),
            "clv_high": number("The high end of its 80% range, and never below `clv`."),
            **{
                name: it
                for n in HORIZONS
                for name, it in _forecast(f"within {n} month{'s' * (n > 1)}", f"_{n}m").items()
            },
            "next_purchase_date": day("The median date of the next purchase, if there is one within 12 months."),
            "value_if_retained": number("CLV if they are still a customer: `clv` / `p_alive`."),
            "p_lapse": probability("The chance that they will turn out to have left: 1 - `p_alive`."),
            "lapsed": flag(
                f"For win-back: `p_alive` is below {RECENT_LAPSED_BELOW}, "
                f"or below {LAPSED_BELOW} after {LAPSED_AFTER_DAYS} days of silence."
            ),
            "value_at_risk": number("`value_if_retained` times `p_lapse`, and 0 for those who have lapsed."),
        },
    ),
    TableDef(
        "monthly_forecast",
        "One row for each month from `as_of`: the forecast for all existing customers.",
        ("month_number",),
        {
            "month_number": integer("1 for the month that starts on `as_of`."),
            "month_start": day("Its first day."),
            **_total("in that month alone"),
            "demand_factor": number("Published purchases over those of the plain purchase model."),
            "season_factor": number("The part of that factor which comes back every year."),
            "order_value_factor": number("The published value of an order over that of the plain spend model."),
        },
    ),
    TableDef(
        "forecast_totals",
        "One row for each horizon: the forecast for all existing customers from `as_of` up to it.",
        ("horizon_months",),
        {"horizon_months": integer("How far ahead."), "customers": integer("Existing customers."), **_total("by then")},
    ),
    TableDef(
        "forecast_blend",
        "One row for each model in the published forecast.",
        ("role", "model"),
        {
            "role": text("`purchases` for the purchase models, and `who buys` for the chance of a purchase."),
            "model": text("The model. `seasonal` is the purchase models scaled by demand."),
            "weight": probability("Its share. Those of one role add up to 1."),
        },
    ),
    TableDef(
        "backtest_predictions",
        "One row for each past date, horizon and sampled customer: what would have been published, and what happened.",
        (*_WHEN, "customer_id"),
        {**_WHEN, "customer_id": CUSTOMER_ID, **_forecast("within the horizon"), **_ACTUAL},
    ),
    TableDef(
        "backtest_totals",
        "One row for each past date and horizon: the forecast for all customers known then, and what they bought.",
        tuple(_WHEN),
        {**_WHEN, "customers": integer("Customers known on that date."), **_total("within the horizon"), **_ACTUAL},
    ),
    TableDef(
        "backtest_deciles",
        "One row for each past date, horizon, ranking and tenth of the sampled customers: calibration, lift and gains.",
        (*_WHEN, "ranked_by", "decile"),
        {
            **_WHEN,
            "ranked_by": text("`p_purchase` or `expected_revenue`."),
            "decile": integer("1 for the tenth with the highest forecast."),
            "customers": integer("Customers in it."),
            "expected_buyers": number("The sum of their chances of a purchase."),
            "actual_buyers": integer("How many bought."),
            "expected_revenue": number("Their expected revenue."),
            "actual_revenue": _ACTUAL["actual_revenue"],
        },
    ),
    TableDef(
        "backtest_leaderboard",
        "One row for each horizon and model: `backtest_metrics` averaged over the dates on which it was fitted.",
        ("horizon_months", "model"),
        {
            "horizon_months": _WHEN["horizon_months"],
            "model": text("The model. `published` is the forecast that users get."),
            "dates": integer("How many dates."),
            "accuracy": probability("The share of customers rightly called to buy or not."),
            "precision": probability("Of those called to buy, the share that did.", optional=True),
            "recall": probability("Of those who bought, the share that was called.", optional=True),
            "auc": probability("The chance that a buyer is ranked above a non-buyer.", optional=True),
            "log_loss": number("Of the chance of a purchase. Lower is better.", optional=True),
            "log_loss_over_bg_nbd": number("Over that of plain BG/NBD on the same dates.", optional=True),
            "accuracy_lift": number("Accuracy over the naive rule's, less 1.", optional=True),
            "gini": number("The normalised Gini of revenue: 1 for a perfect ranking.", optional=True),
            "revenue_rmse": number("The root mean squared error of a customer's revenue.", optional=True),
            "purchases_total_error": number("Misses over actual purchases, on dates with any.", optional=True),
            "revenue_total_error": number("Misses over actual revenue, on dates with any.", optional=True),
        },
    ),
)
