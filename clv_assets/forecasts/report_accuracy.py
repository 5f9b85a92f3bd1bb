"""The report's section on the track record."""

import pandas as pd
import plotly.graph_objects as go

from clv_assets.core.results import Results
from clv_assets.core.sections import BLUE, GREY, INK, Block, Chart, Grid, Headline, Panels, Section, Text
from clv_assets.forecasts.explanation import DETAILS
from clv_assets.forecasts.metrics import ratio
from clv_assets.forecasts.report_measure import Measure, band


def accuracy_headline(results: Results, measure: Measure) -> list[Headline]:
    if not results.has("backtest_totals"):
        return []
    month = _totals(results, measure).query("horizon_months == 1")
    if pd.isna(error := _error(month)):
        return []
    detail = f"Next month's {measure.name}, in {len(month)} backtest{'s' * (len(month) > 1)}"
    if pd.notna(plain := _error(month, "plain")):
        detail += f"; the textbook model missed by {plain:.1%}"
    return [Headline("Past forecast error", f"{error:.1%}", detail + ".", 40)]


def accuracy_sections(results: Results, measure: Measure) -> list[Section]:
    if not results.has("backtest_totals"):
        return []
    totals = _totals(results, measure)
    blocks = [
        Text("Each backtest is what would have been published on that month start, learnt only from the days before."),
        _against_actual(totals[totals.horizon_months == 1], measure),
        _by_horizon(results, totals, measure),
    ]
    detail = [_leaderboard(results, measure), _deciles(results, measure)]
    detail += [Text(note) for note in results.df("SELECT note FROM notes WHERE topic = $topic", topic=DETAILS).note]
    return [
        Section("How accurate it has been", blocks, order=15),
        Section("How the models compare", detail, order=88, folded=True),
    ]


def _totals(results: Results, measure: Measure) -> pd.DataFrame:
    expected, low, high = measure.forecast_columns
    return results.df(
        f"SELECT t.observation_end, t.horizon_months, {expected} AS expected, {low} AS low, {high} AS high, "
        f"actual_{measure.name} AS actual, actual + abs(actual) * m.value AS plain "
        "FROM backtest_totals AS t LEFT JOIN backtest_metrics AS m ON t.observation_end = m.observation_end "
        "AND t.horizon_months = m.horizon_months AND m.model = 'bg_nbd' AND m.metric = $metric ORDER BY 1, 2",
        metric=f"{measure.name}_total_error",
    )


def _error(totals: pd.DataFrame, forecast: str = "expected") -> float:
    """The misses of all dates as a share of what happened. NaN if one is missing, so that like meets like."""
    return ratio((totals[forecast] - totals.actual).abs().sum(skipna=False), totals.actual.abs().sum())


def _against_actual(month: pd.DataFrame, measure: Measure) -> Block:
    when = month.observation_end
    figure = go.Figure(
        [
            band(when, month.low, month.high),
            go.Scatter(x=when, y=month.plain, name="Plain BG/NBD", mode="lines", line={"color": GREY, "dash": "dot"}),
            go.Scatter(x=when, y=month.expected, name="Forecast", mode="lines+markers", line_color=BLUE),
            go.Scatter(x=when, y=month.actual, name="Actual", mode="lines+markers", line_color=INK),
        ]
    )
    figure.update_layout(xaxis_title="Month", yaxis_title=measure.axis, yaxis_rangemode="tozero")
    inside = month.actual.between(month.low, month.high).sum()
    title = f"Actual {measure.name} fell inside the 80% range in {inside} of {len(month)} months"
    return Chart(title, figure, "Each month's forecast was made on its first day, for the customers known by then.")


def _by_horizon(results: Results, totals: pd.DataFrame, measure: Measure) -> Block:
    customers = results.df(
        "SELECT horizon_months, avg(value) AS share FROM backtest_metrics "
        "WHERE model = 'published' AND metric = 'coverage' GROUP BY 1"
    ).set_index("horizon_months")
    rows = pd.DataFrame(
        {
            "Months ahead": months,
            "Backtests": len(part),
            "Error": _error(part),
            "Plain BG/NBD": _error(part, "plain"),
            "Totals in range": part.actual.between(part.low, part.high).mean(),
            "Customers in range": customers.share.get(months),
        }
        for months, part in totals.groupby("horizon_months")
    ).dropna(axis=1, how="all")
    formats = dict.fromkeys(rows.columns[2:], "percent")
    caption = (
        "The ranges aim to hold 80%. Those of customers hold more, since most customers spend exactly nothing, and "
        "0 is in their range. Backtests of 3 and 12 months overlap, so they are less evidence than their number."
    )
    return Grid(f"Error of total {measure.name}, and how often the ranges held", rows, formats, caption)


def _leaderboard(results: Results, measure: Measure) -> Block:
    rows = results.df(
        'SELECT model AS "Model", log_loss_over_bg_nbd AS "Log loss, of BG/NBD\'s", auc AS "AUC", '
        'accuracy AS "Accuracy", '
        f'"precision" AS "Precision", gini AS "Gini", {measure.name}_total_error AS "Error of total" '
        "FROM backtest_leaderboard WHERE horizon_months = 1 ORDER BY 2 NULLS LAST, 1"
    ).dropna(axis=1, how="all")
    formats = dict.fromkeys(rows.columns[1:], "percent")
    caption = (
        "Means over the dates on which each model was fitted; lower log loss is better. `naive` says that whoever's "
        "mean gap between purchases is under a month buys again. `backtest_leaderboard` has 3 and 12 months too."
    )
    return Grid("Every model, one month ahead", rows, formats, caption)


def _deciles(results: Results, measure: Measure) -> Block:
    tenths = results.df(
        "SELECT ranked_by, decile, sum(COLUMNS('customers|_buyers|_revenue'))::DOUBLE FROM backtest_deciles "
        "WHERE horizon_months = 1 GROUP BY ALL ORDER BY ALL"
    )
    tenths.columns = ["ranked_by", "decile", "customers", "expected", "buyers", "forecast", "revenue"]
    chance = tenths[tenths.ranked_by == "p_purchase"]
    said, seen = chance.expected / chance.customers, chance.buyers / chance.customers
    calibration = go.Figure(
        [_diagonal(max(said.max(), seen.max())), go.Scatter(x=said, y=seen, mode="markers", marker_color=BLUE)]
    )
    _label(calibration, "Forecast chance of buying", "Share who bought")

    ranked = tenths[tenths.ranked_by == "expected_revenue"] if measure.is_money else chance
    gained, what = (ranked.revenue, "revenue") if measure.is_money else (ranked.buyers, "buyers")
    share, reach = gained / max(gained.sum(), 1e-12), ranked.customers / ranked.customers.sum()
    gains = go.Figure([_diagonal(1), go.Scatter(x=[0, *reach.cumsum()], y=[0, *share.cumsum()], line_color=BLUE)])
    _label(gains, "Customers, best forecast first", f"Share of actual {what}")
    lift = go.Figure(go.Bar(x=ranked.decile, y=share / reach))
    lift.update_layout(xaxis_title="Tenth, best forecast first", xaxis_dtick=1, yaxis_title=f"Times the average {what}")
    title = f"The tenth with the best forecast brought {share.iloc[0]:.0%} of the next month's {what}"
    caption = (
        "All one-month backtests together. On the dotted line, chances are right, and a ranking is no better than luck."
    )
    return Panels(title, {"Calibration": calibration, "Gains": gains, "Lift": lift}, caption)


def _diagonal(end: float) -> go.Scatter:
    return go.Scatter(x=[0, end], y=[0, end], mode="lines", line={"color": GREY, "dash": "dot"}, hoverinfo="skip")


def _label(figure: go.Figure, x: str, y: str) -> None:
    figure.update_layout(xaxis_title=x, yaxis_title=y, xaxis_tickformat=".0%", yaxis_tickformat=".0%", showlegend=False)
