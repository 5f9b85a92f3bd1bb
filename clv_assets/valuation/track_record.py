"""The track record of each business's total revenue and of its new cohorts."""

import pandas as pd

from clv_assets.core.sql import Query
from clv_assets.forecasts.dates import HORIZONS
from clv_assets.subscriptions.earnings import Earnings
from clv_assets.valuation import revenue
from clv_assets.valuation.intake import Intake, subscriber_intake
from clv_assets.valuation.panel import SQL, Panel
from clv_assets.valuation.upstream import BUYERS, SUBSCRIBERS, Upstream


def backtest_tables(upstream: Upstream, panel: Panel | None = None) -> dict[str, pd.DataFrame]:
    """`revenue_backtest` and `cohort_backtest`, where there are dates and amounts. `panel` is the buyers'."""
    both = {BUYERS: _of_buyers(upstream, panel), SUBSCRIBERS: _of_subscribers(upstream)}
    return {
        name: pd.concat([tables[name].assign(business=business) for business, tables in both.items() if tables])
        for name in both[BUYERS] | both[SUBSCRIBERS]
    }


def _of_buyers(upstream: Upstream, panel: Panel | None) -> dict[str, pd.DataFrame]:
    history, totals = upstream.history, upstream.table("backtests", "backtest_totals")
    if history and history.has_amounts and totals is not None and panel:
        return revenue.buyer_backtest(panel, totals.df())
    return {}


def _of_subscribers(upstream: Upstream) -> dict[str, pd.DataFrame]:
    backtests = upstream.assets["subscription_backtests"]
    if "subscription_revenue_backtest" not in backtests:
        return {}
    past = backtests.df("subscription_revenue_backtest").sort_values(["observation_end", "month_number"])
    earnings = Earnings.of(backtests.df("revenue_changes"), **upstream.assets["subscribers"].row("period"))
    starts = Query(SQL / "subscriber_starts.sql", subscribers=upstream.subscribers("spells")).df()

    def intake_on(month: int, months: int) -> Intake:
        day = earnings.starts[month]
        newcomer = past["new_subscriber_revenue"][past["observation_end"] == day].to_numpy()[:months]
        return subscriber_intake(starts[starts["day"] < day], day.date(), newcomer, None)

    # A subscriber who leaves is missing from every later month, so the months err together and their ranges add up.
    amounts = past.groupby("observation_end")[["expected_revenue", "revenue_low", "revenue_high", "actual_revenue"]]
    totals = amounts.cumsum().assign(observation_end=past["observation_end"], horizon_months=past["month_number"])
    return revenue.backtest(earnings, totals[totals["horizon_months"].isin(HORIZONS)], intake_on)
