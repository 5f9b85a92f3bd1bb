"""The published tables."""

from clv_assets.core.tables import CUSTOMER_ID, TableDef, day, flag, integer, number, probability, text

_SPANS = ((1, "a month"), (3, "3 months"), (12, "12 months"))
_BACKTEST_KEY = {
    "observation_end": day("The date of the forecast. It knew only the contracts and ends before."),
    "horizon_months": integer("How far it looked ahead."),
}
_BACKTEST_REVENUE = {
    "expected_revenue": number("Forecast revenue, earned day by day."),
    "actual_revenue": number("What their contracts earned, with upgrades and returns."),
}

TABLES = (
    TableDef(
        "subscription_scores",
        "One row for each subscriber or fixed-interval payer, past or present.",
        ("customer_id",),
        {
            "customer_id": CUSTOMER_ID,
            "churned": flag("Whether they have left."),
            "tenure_months": number("The length of their latest stay."),
            "monthly_revenue": number("What they pay a month, or last paid.", optional=True),
            "billing_months": integer("Months between renewals of their main plan."),
            "churn_propensity": probability("How like a leaver they look: calibrated, out of fold, with no horizon."),
            **{
                f"p_churn_{months}m": probability(
                    f"The chance of leaving within {span}. NULL once left.", optional=True
                )
                for months, span in _SPANS
            },
            "expected_remaining_months": number("Months still to come as a subscriber, counted up to 20 years."),
            **{
                f"expected_revenue_{months}m": number(f"Revenue to be earned within {span}.") for months, span in _SPANS
            },
            "clv": number("Revenue over the horizon, times the margin, discounted. 0 once left."),
            "clv_extrapolated": number("The part of `clv` at tenures beyond any observed, from the fitted tail."),
            "value_if_retained": number("Their `clv` if they stay 12 months. 0 once left."),
            "value_at_risk": number("That, times the chance that they do not."),
            "risk_reasons": text("What raises their hazard most above the average. NULL once left.", optional=True),
        },
    ),
    TableDef(
        "subscription_forecast",
        "One row for each coming month.",
        ("month_number",),
        {
            "month_number": integer("1 for the month that begins now."),
            "expected_subscribers": number("Of today's active subscribers, those left at its end."),
            "expected_revenue": number("Revenue from today's active subscribers, not discounted."),
            "revenue_low": number("The low end of its 80% range, which is as wide as past misses call for."),
            "revenue_high": number("The high end of that range."),
            "new_subscriber_revenue": number("What one new subscriber is expected to pay in this month of their own."),
        },
    ),
    TableDef(
        "subscription_summary",
        "One row for each figure about the subscriber base.",
        ("metric",),
        {
            "metric": text("Such as `annual_retention`, `margin_multiple`, `clv_perpetuity` and `total_clv`."),
            "value": number("The figure."),
        },
    ),
    TableDef(
        "subscription_attributes",
        "One row for each attribute of the subscribers.",
        ("attribute",),
        {
            "attribute": text("The column's name."),
            "used": flag("Whether the models were given it."),
            "reason": text("Why it was left out.", optional=True),
        },
    ),
    TableDef(
        "subscription_log_rank",
        "One row for each categorical attribute: whether survival differs between its levels.",
        ("attribute",),
        {
            "attribute": text("The column's name."),
            "chi_square": number("The log-rank statistic."),
            "degrees_of_freedom": integer("Its degrees of freedom."),
            "p_value": probability("The chance of so large a difference if there were none."),
        },
    ),
    TableDef(
        "subscription_drivers",
        "One row for each model and term: how it goes with leaving, other things equal.",
        ("model", "term"),
        {
            "model": text("`cox` for hazard ratios, `logistic` for odds ratios."),
            "term": text("A level, against the attribute's commonest, or a number, for one unit more."),
            "ratio": number("Above 1, more leave."),
            "ci_low": number("The low end of its 95% interval."),
            "ci_high": number("The high end of its 95% interval."),
            "proportionality_p_value": probability("For `cox`. If small, the ratio changes with tenure."),
        },
    ),
    TableDef(
        "subscription_classifiers",
        "One row for each churn classifier, scored out of fold on five folds.",
        ("model",),
        {
            "model": text("The classifier. `churn_propensity` is the published blend."),
            "auc": probability("The chance that a leaver scores above an active subscriber."),
            "accuracy": probability("The share called rightly at one half."),
            "log_loss": number("The mean negative log-likelihood."),
            "brier": number("The mean squared error of the chance."),
        },
    ),
    TableDef(
        "subscription_rules",
        "One row for each leaf of the decision tree.",
        ("rule",),
        {
            "rule": text("Who is in it."),
            "subscribers": integer("How many of those that the tree learnt from."),
            "share_churned": probability("The share of them who have left."),
        },
    ),
    TableDef(
        "subscription_backtests",
        "One row for each past date, horizon and model: totals over the subscribers then active.",
        ("observation_end", "horizon_months", "model"),
        {
            **_BACKTEST_KEY,
            "model": text("`subscription_published`, `subscription_tenure_only` or `subscription_naive`."),
            "subscribers": integer("Those active, among at most 50,000 customers."),
            "expected_leavers": number("How many were forecast to leave."),
            "actual_leavers": integer("How many did."),
            **_BACKTEST_REVENUE,
        },
    ),
    TableDef(
        "subscription_revenue_backtest",
        "One row for each past date and month ahead that has ended: the revenue of all the subscribers then active.",
        ("observation_end", "month_number"),
        {
            "observation_end": _BACKTEST_KEY["observation_end"],
            "month_number": integer("1 for the month that began then, up to 12."),
            "expected_revenue": _BACKTEST_REVENUE["expected_revenue"],
            "revenue_low": number("The low end of its 80% range, from the misses known by then."),
            "revenue_high": number("The high end of that range."),
            "actual_revenue": number("What their stays earned, with changes of plan."),
        },
    ),
    TableDef(
        "subscription_history",
        "One row for each past calendar month in which the data shows every subscriber.",
        ("month",),
        {
            "month": day("The first day of the month."),
            "joined": integer("Subscribers who joined, or came back."),
            "revenue": number("What all subscribers' contracts earned, day by day."),
        },
    ),
    TableDef(
        "subscription_backtest_predictions",
        "One row for each past date, horizon and subscriber then active: the published forecast and what happened.",
        ("observation_end", "horizon_months", "customer_id"),
        {
            **_BACKTEST_KEY,
            "customer_id": CUSTOMER_ID,
            "p_churn": probability("The forecast chance of leaving."),
            "churned": flag("Whether they left."),
            **_BACKTEST_REVENUE,
        },
    ),
)
