"""The whole business month by month, its track record, and the customers to come."""

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BAND, BLUE, GREY, INK, ORANGE, Block, Chart, Headline, in_currency
from clv_assets.valuation.report.common import PEOPLE, grid
from clv_assets.valuation.revenue import errors_by_horizon

RULES = {"last_month_rule": "Last month again", "last_year_rule": "Same months last year"}


def headlines(results: Results) -> list[Headline]:
    if not results.has("revenue_forecast"):
        return []
    year = results.df("SELECT * FROM revenue_forecast ORDER BY month LIMIT 12")
    if not (new := year["new_revenue"].sum()):
        return []
    detail = f"{results.money(new)} of it from {year['new_customers'].sum():,.0f} customers still to come."
    if anonymous := year["anonymous_revenue"].sum():
        detail += f" Anonymous sales would add about {results.money(anonymous)}."
    return [
        Headline(f"Whole business, next {len(year)} months", results.money(year["total_revenue"].sum()), detail, 64)
    ]


def blocks(results: Results) -> list[Block]:
    parts: list[Block] = [*headlines(results)]
    if results.has("revenue_forecast"):
        parts.append(_forecast(results))
    if results.has("revenue_backtest"):
        parts += _track_record(results)
    for business, ahead in results.df("SELECT * FROM new_customer_forecast ORDER BY month").groupby("business"):
        if ahead["new_customers"].any():
            parts.append(_arrivals(results, business, ahead.head(24)))
    if results.has("revenue_history") and results.value("SELECT bool_or(anonymous_revenue <> 0) FROM revenue_history"):
        parts.append(_books(results))
    return parts


def _forecast(results: Results) -> Chart:
    ahead = results.df("SELECT * FROM revenue_forecast ORDER BY month LIMIT 24")
    month, total = ahead["month"], ahead["total_revenue"]
    edge = {"mode": "lines", "line_width": 0, "hoverinfo": "skip"}
    figure = go.Figure(
        [
            go.Scatter(x=month, y=ahead["total_high"], showlegend=False, **edge),
            go.Scatter(x=month, y=ahead["total_low"], fill="tonexty", fillcolor=BAND, name="80% range", **edge),
            go.Scatter(x=month, y=total, name="Forecast", line_color=BLUE, mode="lines"),
        ]
    )
    share = ahead["new_revenue"].head(12).sum() / total.head(12).sum() if total.head(12).sum() > 0 else 0
    title = "With no new customers forecast, all revenue comes from today's"
    if share:
        figure.add_scatter(
            x=month, y=ahead["existing_revenue"], name="Today's customers alone", line_color=ORANGE, mode="lines"
        )
        title = f"Customers still to come bring {share:.0%} of the next {min(len(ahead), 12)} months' revenue"
    caption = "Net revenue from identified customers."
    if results.has("revenue_history"):
        past = results.df(
            "SELECT month, existing_revenue + new_revenue AS revenue FROM revenue_history "
            "WHERE month + INTERVAL 1 MONTH <= $as_of ORDER BY month DESC LIMIT 36",
            as_of=month.iloc[0],
        )
        figure.add_scatter(x=past["month"], y=past["revenue"], name="Actual", line_color=INK, mode="lines")
        caption += " The actual months leave out [subscriptions]." * bool(results.project.subscriptions)
    money = in_currency("Revenue a month", results.currency)
    return Chart(
        title, figure.update_layout(xaxis_title="Month beginning", yaxis_title=money, yaxis_rangemode="tozero"), caption
    )


def _track_record(results: Results) -> list[Block]:
    errors = errors_by_horizon(results.df("SELECT * FROM revenue_backtest"))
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
    title = f"Past forecasts of total revenue beat the simple rules in {wins} of {len(errors)} comparisons"
    caption = "Buyers' revenue. Error is the absolute miss as a share of what happened, on the dates that the rule has."
    return [grid(title, errors.assign(rule=errors["rule"].map(RULES)), columns, caption)]


def _arrivals(results: Results, business: str, ahead: pd.DataFrame) -> Chart:
    figure = go.Figure(go.Bar(x=ahead["month"], y=ahead["new_customers"], name="Forecast", marker_color=BLUE))
    caption = ""
    if PEOPLE[business] == "buyer":
        past = results.df("SELECT * FROM new_customer_history ORDER BY month DESC LIMIT 36")
        figure.add_bar(x=past["month"], y=past["first_seen"] - past["older_customers"], name="New", marker_color=INK)
        if past["older_customers"].any():
            figure.add_bar(x=past["month"], y=past["older_customers"], name="From before the log", marker_color=GREY)
            caption = (
                "Early in a log, old customers look new. Their number is estimated from the gaps between purchases."
            )
    figure.update_layout(
        barmode="stack", xaxis_title="Month beginning", yaxis_title=f"{PEOPLE[business].title()}s first seen"
    )
    return Chart(
        f"About {ahead['new_customers'].head(12).mean():,.0f} new {PEOPLE[business]}s a month are to come",
        figure,
        caption,
    )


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
    return grid("How it ties to the books", past.assign(month=past["month"].dt.strftime("%Y-%m")), columns, caption)
