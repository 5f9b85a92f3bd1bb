"""The report's headline numbers, and its sections on the forecast and on what customers are worth."""

import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, Block, Chart, Grid, Headline, Section, Text
from clv_assets.forecasts.explanation import TOPIC
from clv_assets.forecasts.report_accuracy import accuracy_headline, accuracy_sections
from clv_assets.forecasts.report_measure import Measure, band


def headlines(results: Results) -> list[Headline]:
    if not results.has("customer_scores"):
        return []
    measure = Measure.of(results)
    totals = results.df("FROM forecast_totals").set_index("horizon_months")
    found = accuracy_headline(results, measure)
    who = "buyers" if results.has("subscription_scores") else "customers"
    for months, order in ((3, 20), (12, 30)):
        expected, low, high = (measure.show(totals[column][months]) for column in measure.forecast_columns)
        detail = f"From existing {who}; the 80% range is {low} to {high}."
        found.append(Headline(f"{measure.name.capitalize()}, next {months} months", expected, detail, order))
    if not measure.is_money:
        return found
    value = results.project.value
    sums = results.df(
        "SELECT sum(clv) AS clv, avg(clv) AS mean, sum(value_at_risk) AS at_risk FROM customer_scores"
    ).iloc[0]
    terms = (
        f"Discounted {_basis(results)} over {value.horizon_months} months; {results.money(sums['mean'])} a customer."
    )
    risk = f"What {who} who have not lapsed are worth if kept, times their chance of lapsing."
    return [
        Headline(f"Value of existing {who}", results.money(sums.clv), terms, 10),
        *found,
        Headline("Value at risk", results.money(sums.at_risk), risk, 50),
    ]


def sections(results: Results) -> list[Section]:
    if not results.has("customer_scores"):
        return []
    measure = Measure.of(results)
    reasons = results.df("SELECT note FROM notes WHERE topic = $topic AND level = 'info'", topic=TOPIC).note
    outlook = [*_months_ahead(results, measure), *_next_purchase(results), Text(" ".join(reasons))]
    return [
        Section("The forecast for existing customers", outlook, order=10),
        *accuracy_sections(results, measure),
        Section("What customers are worth", _worth(results) if measure.is_money else _top_buyers(results), order=20),
    ]


def _basis(results: Results) -> str:
    return "revenue" if results.project.value.margin is None else "margin"


def _months_ahead(results: Results, measure: Measure) -> list[Block]:
    months = results.df("FROM monthly_forecast ORDER BY month_number")
    expected, low, high = (months[column] for column in measure.forecast_columns)
    figure = go.Figure(
        [
            band(months.month_start, low, high),
            go.Scatter(x=months.month_start, y=expected, name="Forecast", line_color=BLUE),
        ]
    )
    figure.update_layout(xaxis_title="Month starting", yaxis_title=measure.axis, yaxis_rangemode="tozero")
    title = f"{measure.name.capitalize()} from today's customers: {measure.show(expected[0])} in the coming month"
    blocks: list[Block] = [Chart(title, figure, "New customers are not included. Each month has its own range.")]

    year = months.head(12)
    season = year.season_factor / year.season_factor.mean() - 1
    if season.abs().max() < 0.03:
        return [*blocks, Text("No seasonal pattern stands out in the history, so the forecast has next to none.")]
    peak = year.month_start[season.idxmax()]
    names = year.month_start.dt.strftime("%b" if year.month_start[0].day == 1 else "%d %b")
    figure = go.Figure(go.Bar(x=names, y=season))
    figure.update_layout(
        xaxis_title="Month starting",
        xaxis_type="category",
        yaxis_title="Purchases against an average month",
        yaxis_tickformat="+.0%",
    )
    title = f"The busiest month starts {peak.day} {peak:%B}, at {season.max():.0%} above the average"
    return [
        *blocks,
        Chart(title, figure, "Learnt from how purchases departed from the purchase model in the last two years."),
    ]


def _next_purchase(results: Results) -> list[Block]:
    curves = results.df("FROM survival_curves WHERE curve = 'next_purchase' AND months <= 24 ORDER BY segment, months")
    whole = curves[curves.segment == "all"]
    if len(whole) < 2:
        return []
    parts = curves[curves.segment != "all"].groupby("segment")
    figure = go.Figure(
        [go.Scatter(x=it.months, y=1 - it.survival, name=str(name).capitalize(), mode="lines") for name, it in parts]
    )
    figure.update_layout(xaxis_title="Months since the purchase", yaxis_title="Bought again", yaxis_tickformat=".0%")
    point = whole[whole.months <= 3].iloc[-1]
    title = f"{1 - point.survival:.0%} of purchases are followed by another within {point.months:g} months"
    return [Chart(title, figure, "Kaplan-Meier estimates, which allow for those who are still waiting.")]


def _worth(results: Results) -> list[Block]:
    tenths = results.df(
        "SELECT tenth, sum(clv) AS clv, avg(clv) AS mean FROM "
        "(SELECT clv, ntile(10) OVER (ORDER BY clv DESC) AS tenth FROM customer_scores) GROUP BY tenth ORDER BY tenth"
    )
    share = tenths.clv / max(tenths.clv.sum(), 1e-12)
    means = [results.money(mean) for mean in tenths["mean"]]
    figure = go.Figure(
        go.Bar(x=tenths.tenth, y=share, customdata=means, hovertemplate="%{y:.1%}, %{customdata} each<extra></extra>")
    )
    figure.update_layout(
        xaxis_title="Tenth of customers, most valuable first",
        xaxis_dtick=1,
        yaxis_title="Share of all CLV",
        yaxis_tickformat=".0%",
    )
    median, high = results.value("SELECT quantile_cont(clv, [0.5, 0.99]) FROM customer_scores")
    caption = f"The median CLV is {results.money(median)}, and 1% of customers are above {results.money(high)}."
    top = results.df(
        'SELECT customer_id AS "Customer", clv AS "CLV", clv_low AS "Low", clv_high AS "High", '
        'p_alive AS "Still a customer", '
        'expected_revenue_12m AS "Revenue, 12 months", next_purchase_date::VARCHAR AS "Next purchase" '
        "FROM customer_scores ORDER BY clv DESC, customer_id LIMIT 10"
    )
    formats = dict.fromkeys(["CLV", "Low", "High", "Revenue, 12 months"], "money") | {"Still a customer": "percent"}
    return [
        Chart(f"The top tenth of customers holds {share[0]:.0%} of the value", figure, caption),
        Grid(
            "The most valuable customers",
            top,
            formats,
            "Low and high bound the 80% range. `clv export at-risk` lists those with the most value at risk.",
        ),
    ]


def _top_buyers(results: Results) -> list[Block]:
    top = results.df(
        'SELECT customer_id AS "Customer", expected_purchases_12m AS "Purchases, 12 months", '
        'p_alive AS "Still a customer" '
        "FROM customer_scores ORDER BY 2 DESC, 1 LIMIT 10"
    )
    formats = {"Purchases, 12 months": "number", "Still a customer": "percent"}
    return [Grid("The customers expected to buy most often", top, formats, "The transactions have no amounts.")]
