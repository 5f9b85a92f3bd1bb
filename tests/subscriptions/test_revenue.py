"""Subscribers' revenue: what was earned, its range, and the whole business's track record."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from clv_assets.demos.subscribers import simulate_subscribers
from clv_assets.subscriptions import backtests, contracts
from clv_assets.subscriptions.revenue import with_range
from clv_assets.valuation.track_record import backtest_tables
from clv_assets.valuation.upstream import Upstream
from tests.subscriptions.conftest import stored


def earned(table, first, last):
    """Day by day, from the export itself."""
    days = pd.date_range(first, last, inclusive="left")
    return sum(
        table["monthly_revenue"][(table["start_date"] <= day) & ~(table["end_date"] <= day)].sum() / day.days_in_month
        for day in days
    )


@pytest.fixture
def track_record(subscribe, tmp_path_factory):
    def track_record(table):
        run = subscribe(table, ignore=["plan", "channel", "payment_method"])
        past = stored(backtests.backtest(run.contracts, run.base), tmp_path_factory.mktemp("past") / "it")
        tables = backtest_tables(Upstream({"subscribers": run.gathered, "subscription_backtests": past}))
        return {name: it.set_index(["horizon_months", "observation_end"]).sort_index() for name, it in tables.items()}

    return track_record


def test_total_revenue_and_cohorts_are_backtested_against_the_export_and_beat_both_rules(track_record):
    table = simulate_subscribers(3000, months=18)
    tables = track_record(table)
    totals, cohorts = tables["revenue_backtest"].loc[3], tables["cohort_backtest"].loc[3]
    march, joined = totals.loc["1998-03-01"], table[table["start_date"].between("1998-03-01", "1998-03-31")]
    assert march["actual_revenue"] == pytest.approx(earned(table, "1998-03-01", "1998-06-01"))
    assert march["last_month_rule"] == pytest.approx(3 * earned(table, "1998-02-01", "1998-03-01"))
    assert march["last_year_rule"] == pytest.approx(earned(table, "1997-03-01", "1997-06-01"))
    each = earned(joined, "1998-03-01", "1998-06-01") / len(joined)
    assert cohorts.loc["1998-03-01", "actual_cohort_revenue"] == pytest.approx(each)

    misses = totals[["expected_revenue", "last_month_rule", "last_year_rule"]].sub(totals["actual_revenue"], axis=0)
    assert misses.abs().mean().idxmin() == "expected_revenue"
    assert cohorts["expected_cohort_revenue"].mean() == pytest.approx(cohorts["actual_cohort_revenue"].mean(), rel=0.03)


def test_later_rows_change_no_earlier_forecast_of_the_total_or_its_range(track_record):
    table = simulate_subscribers(1500, months=8)
    then = table[table["start_date"] < "1998-05-01"]
    then = then.assign(end_date=then["end_date"].where(then["end_date"] < "1998-05-01"))
    short, whole = (track_record(it)["revenue_backtest"] for it in (then, table))
    pd.testing.assert_frame_equal(short, whole.loc[short.index], rtol=1e-9)


def test_a_sample_is_scaled_to_the_revenue_of_everyone(subscribe, monkeypatch):
    run = subscribe(simulate_subscribers(4000, months=5))
    for module in (backtests, contracts):
        monkeypatch.setattr(module, "LEARNING_CUSTOMERS", 1000)
    past = backtests.backtest(run.contracts, run.base)["subscription_revenue_backtest"]
    assert past["expected_revenue"].tolist() == pytest.approx(past["actual_revenue"].tolist(), rel=0.02)


@pytest.mark.parametrize("true_spread", [3, 10, 50])
def test_ranges_come_to_hold_eight_in_ten_whatever_width_was_assumed(true_spread):
    days = pd.date_range("2000-01-01", periods=300, freq="MS")
    actual = np.random.default_rng(0).normal(1000, true_spread, len(days))
    past = pd.DataFrame({"observation_end": days, "month_number": 1, "expected_revenue": 1000.0, "spread": 10.0})
    past["actual_revenue"] = actual
    today = with_range(past.head(2), date(2025, 1, 1), past)
    assert np.mean((actual > today["revenue_low"][0]) & (actual < today["revenue_high"][0])) == pytest.approx(
        0.8, abs=0.05
    )
    # The second month has no record, and takes the first's.
    assert today["revenue_high"][1] == pytest.approx(today["revenue_high"][0])
    assert with_range(past.head(1), date(2000, 1, 1), past)["revenue_high"][0] == pytest.approx(1000 + 12.8155)
