"""The whole business month by month, its track record, and the customers to come."""

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, GREY, INK, ORANGE, Block, Chart, Headline, in_currency
from clv_assets.forecasts.report_measure import band
from clv_assets.valuation.report.common import by_business, grid, to_come, with_amounts
from clv_assets.valuation.revenue import errors_by_horizon

RULES = {"last_month_rule": "Last month again", "last_year_rule": "Same months last year"}
PAST = {
    "purchases": """
        SELECT date_trunc('month', day) AS month, sum(amount)::DOUBLE AS revenue
        FROM (SELECT day, amount FROM purchases UNION ALL SELECT day, amount FROM refunds) GROUP BY month""",
    "subscription_history": "SELECT month::TIMESTAMP AS month, revenue FROM subscription_history",
}


def headlines(results: Results) -> list[Headline]:
    if not results.has("revenue_forecast"):
        return []
    ahead = results.df("FROM revenue_forecast ORDER BY month")
    if not ahead["new_revenue"].any() and sum(with_amounts(results).values()) < 2:
        return []  # It is then the forecast for existing customers, which has headlines of its own.
    totals = results.df("FROM revenue_totals WHERE horizon_months > 1 ORDER BY horizon_months")
    return [_coming(results, total, ahead.head(int(total["horizon_months"]))) for _, total in totals.iterrows()]


def _coming(results: Results, total: pd.Series, months: pd.DataFrame) -> Headline:
    sums = months.drop(columns="month").sum()
    detail = (
        f"The 80% range is {results.money(total['total_low'])} to {results.money(total['total_high'])}. "
        f"{results.money(sums['new_revenue'])} is from {sums['new_customers']:,.0f} new {to_come(results)}."
    )
    if sums["anonymous_revenue"]:
        detail += f" Anonymous sales would add about {results.money(sums['anonymous_revenue'])}."
    return Headline(f"Whole business, next {len(months)} months", results.money(total["total_revenue"]), detail, 61)


def blocks(results: Results) -> list[Block]:
    parts: list[Block] = [*headlines(results)]
    if results.has("revenue_forecast"):
        parts.append(_forecast(results))
    for person, rows in by_business(results, "revenue_backtest"):
        parts += _track_record(rows, person)
    for person, ahead in by_business(results, "new_customer_forecast"):
        if ahead["new_customers"].any():
            parts.append(_arrivals(results, person, ahead.sort_values("month").head(24)))
    if results.has("revenue_history") and results.value("SELECT bool_or(anonymous_revenue <> 0) FROM revenue_history"):
        parts.append(_books(results))
    return parts


def _forecast(results: Results) -> Chart:
    ahead = results.df("SELECT * FROM revenue_forecast ORDER BY month LIMIT 24")
    month, total = ahead["month"], ahead["total_revenue"]
    line = go.Scatter(x=month, y=total, name="Forecast", line_color=BLUE, mode="lines")
    figure = go.Figure([band(month, ahead["total_low"], ahead["total_high"]), line])
    share = ahead["new_revenue"].head(12).sum() / total.head(12).sum() if total.head(12).sum() > 0 else 0
    last = min(len(ahead), 12)
    title = f"With nobody new, monthly revenue goes from {results.money(total[0])} to {results.money(total[last - 1])}"
    title += f" in {last} months"
    if share:
        figure.add_scatter(
            x=month, y=ahead["existing_revenue"], name="Today's customers alone", line_color=ORANGE, mode="lines"
        )
        title = f"New {to_come(results)} bring {share:.0%} of the next {last} months' revenue"
    if len(past := _past(results, month.iloc[0])):
        figure.add_scatter(x=past.index, y=past, name="Actual", line_color=INK, mode="lines")
    caption = "Net revenue from identified buyers, and subscribers' as it is earned."
    if not (priced := with_amounts(results)).get("subscriber"):
        caption = f"Net revenue from identified {'buyers' if len(priced) > 1 else 'customers'}."
    elif not priced.get("buyer"):
        caption = "Subscribers' revenue, as it is earned."
    elif not results.has("subscription_history"):
        caption += " The actual months leave out the subscribers, whose past revenue is not known."
    money = in_currency("Revenue a month", results.currency)
    return Chart(
        title, figure.update_layout(xaxis_title="Month beginning", yaxis_title=money, yaxis_rangemode="tozero"), caption
    )


def _past(results: Results, as_of: pd.Timestamp) -> pd.Series:
    """The latest whole months, on the same basis as the forecast."""
    parts = [results.df(statement).set_index("month")["revenue"] for it, statement in PAST.items() if results.has(it)]
    if not parts:
        return pd.Series()
    months = pd.concat(parts, axis=1, join="inner").sum(axis=1, min_count=1).dropna().sort_index()
    return months[months.index + pd.DateOffset(months=1) <= as_of].tail(36)


def _track_record(backtests: pd.DataFrame, person: str) -> list[Block]:
    errors = errors_by_horizon(backtests)
    if errors.empty:
        return []
    wins = (errors["forecast_error"] < errors["rule_error"]).sum()
    columns = {
        "horizon_months": ("Months ahead", "count"),
        "rule": ("Simple rule", ""),
        "dates": ("Dates", "count"),
        "forecast_error": ("Forecast's error", "percent"),
        "rule_error": ("Rule's error", "percent"),
        "coverage": ("Within the 80% range", "percent"),
    }
    title = f"Past forecasts of all {person}s' revenue beat the simple rules in {wins} of {len(errors)} comparisons"
    caption = (
        "Existing plus new. Error is the absolute miss as a share of what happened, on the dates that the rule has."
    )
    return [grid(title, errors.assign(rule=errors["rule"].map(RULES)), columns, caption)]


def _arrivals(results: Results, person: str, ahead: pd.DataFrame) -> Chart:
    figure = go.Figure(go.Bar(x=ahead["month"], y=ahead["new_customers"], name="Forecast", marker_color=BLUE))
    caption = ""
    if person == "buyer":
        past = results.df("SELECT * FROM new_customer_history ORDER BY month DESC LIMIT 36")
        figure.add_bar(x=past["month"], y=past["first_seen"] - past["older_customers"], name="New", marker_color=INK)
        if past["older_customers"].any():
            figure.add_bar(x=past["month"], y=past["older_customers"], name="From before the log", marker_color=GREY)
            caption = (
                "Early in a log, old customers look new. Their number is estimated from the gaps between purchases."
            )
    elif results.has("subscription_history"):
        past = results.df("FROM subscription_history ORDER BY month DESC LIMIT 36")
        figure.add_bar(x=past["month"], y=past["joined"], name="Joined", marker_color=INK)
    figure.update_layout(barmode="stack", xaxis_title="Month beginning", yaxis_title=f"{person.title()}s first seen")
    title = f"About {ahead['new_customers'].head(12).mean():,.0f} new {person}s a month are to come"
    return Chart(title, figure, caption)


def _books(results: Results) -> Block:
    past = results.df("SELECT * FROM revenue_history ORDER BY month DESC LIMIT 6").iloc[::-1]
    columns = {
        "month": ("Month", ""),
        "existing_revenue": ("Earlier customers", "money"),
        "new_revenue": ("First seen that month", "money"),
        "anonymous_revenue": ("Anonymous", "money"),
        "books_revenue": ("In the books", "money"),
    }
    caption = "Anonymous sales belong to no customer, so they are in no value here. The last month may be incomplete."
    books, anonymous = (results.money(past[name].sum()) for name in ("books_revenue", "anonymous_revenue"))
    title = f"Of the {books} in the books for these months, {anonymous} is anonymous"
    return grid(title, past.assign(month=past["month"].dt.strftime("%Y-%m")), columns, caption)
