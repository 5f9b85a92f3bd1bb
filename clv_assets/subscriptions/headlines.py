"""The subscribers' figures for the report's first screen."""

from clv_assets.core.results import Results
from clv_assets.core.sections import Headline
from clv_assets.subscriptions.contracts import SQL

NO_RECORD = "A track record takes start and end dates, and four months of history."
FEWEST_DATES = 6  # The headline's error is that of the longest horizon with so many backtests.


def headlines(results: Results) -> list[Headline]:
    if not results.has("subscription_summary"):
        return []
    figures, value = summary_figures(results), results.project.value
    kept = figures.get("expected_retention_12m")
    detail = "" if kept is None else f"{kept:.1%} are expected to stay another 12 months."
    count = Headline("Active subscribers", f"{figures['active_subscribers']:,.0f}", detail, order=59)
    if "total_clv" not in figures:
        return [count]
    detail = f"Their {'revenue' if value.margin is None else 'margin'} over {value.horizon_months} months, discounted."
    worth = Headline("Subscribers' lifetime value", results.money(figures["total_clv"]), detail, order=11)
    if results.has("customer_scores"):  # The first screen is then shared with the purchase forecasts.
        return [worth, count]
    return [
        worth,
        count,
        _coming(results, 3, order=20),
        _coming(results, 12, order=30),
        _record(results),
        _risk(results),
    ]


def summary_figures(results: Results) -> dict[str, float]:
    return results.df("FROM subscription_summary").set_index("metric")["value"].to_dict()


def _coming(results: Results, months: int, order: int) -> Headline:
    sums = "SELECT sum(expected_revenue), sum(revenue_low), sum(revenue_high) FROM subscription_forecast"
    expected, low, high = map(results.money, results.df(f"{sums} WHERE month_number <= $n", n=months).iloc[0])
    detail = f"From today's subscribers; the 80% range is {low} to {high}."
    return Headline(f"Revenue, next {months} months", expected, detail, order)


def _record(results: Results) -> Headline:
    if not results.has("subscription_backtests"):
        return Headline("Past forecast error", "Not known", NO_RECORD, order=40)
    records = results.df(SQL / "report_track_record.sql").query("Forecast == 'published'")
    record = records[records["Dates"] >= min(FEWEST_DATES, records["Dates"].max())].iloc[-1]
    dates = f"{record['Dates']} {'backtest' if record['Dates'] == 1 else 'backtests'}"
    detail = f"Of {record['Months ahead']}-month revenue, in {dates}."
    return Headline("Past forecast error", f"{record['Error in revenue']:.1%}", detail, order=40)


def _risk(results: Results) -> Headline:
    total, holders = results.df(SQL / "report_risk_holders.sql").iloc[0]
    detail = f"Value if kept, times the chance of leaving within 12 months. {holders:,.0f} subscribers hold half of it."
    return Headline("Value at risk", results.money(total), detail, order=50)
