"""A backtest is what would have been published on its date, and a stored one is what would be worked out afresh."""

import hashlib
import shutil
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from clv_assets.forecasts import forecasting as module
from tests.forecasts.shop import END, SAMPLE, Shop, assert_same, backtests, simulate, today

CUT = pd.Timestamp("2021-06-01")
FORECASTS = ["p_purchase", "expected_purchases", "expected_revenue", "revenue_low", "revenue_high"]


def made_by(tables, day):
    """All that was forecast up to a date, without what happened."""
    forecasts = {name: tables[name] for name in ("backtest_predictions", "backtest_totals")}
    return {
        name: rows[pd.to_datetime(rows.observation_end) <= day].filter(regex="^(?!actual)").reset_index(drop=True)
        for name, rows in forecasts.items()
    }


@pytest.fixture
def warm(past, cache, tmp_path):
    return shutil.copytree(cache, tmp_path / "cache")


def test_changing_adding_or_deleting_later_rows_changes_no_earlier_forecast(shop, past):
    later = shop.log[shop.log.day >= CUT]
    newcomers = later.assign(customer_id="new " + later.customer_id)
    on_the_day = shop.log.drop_duplicates("customer_id").iloc[:300].assign(day=CUT, amount=[999, -5] * 150)
    log = pd.concat([shop.log[shop.log.day < CUT], later.iloc[::2].assign(amount=7.0), newcomers, on_the_day])
    strangers = pd.DataFrame({"customer_id": newcomers.customer_id.unique(), "region": "east", "age": 99.0})
    events = pd.concat([shop.events[shop.events.day < CUT], on_the_day.drop(columns="amount").assign(event="riot")])
    other = backtests(Shop(log, pd.concat([shop.customers, strangers]), events).forecasting(END, **SAMPLE))

    assert_same(made_by(other, CUT), made_by(past, CUT))
    assert made_by(past, CUT)["backtest_totals"].observation_end.max() == CUT.date()
    assert other["backtest_totals"].expected_revenue.iloc[-1] != past["backtest_totals"].expected_revenue.iloc[-1]


def test_a_run_as_of_a_date_publishes_that_dates_backtest(shop, past):
    then = today(shop.forecasting(CUT.date(), **SAMPLE))
    rows = past["backtest_predictions"].query("observation_end == @CUT").set_index("customer_id")
    published = then["scores"].loc[rows.index, [f"{name}_1m" for name in FORECASTS]]
    np.testing.assert_allclose(published, rows[FORECASTS], rtol=1e-9)

    total = past["backtest_totals"].set_index("observation_end").loc[CUT.date()]
    assert total.customers == len(then["scores"]) > len(rows)
    assert total.expected_revenue == pytest.approx(then["scores"].expected_revenue_1m.sum(), rel=1e-9)
    assert total.revenue_low == pytest.approx(then["forecast_totals"].revenue_low[0], rel=1e-9)


def test_a_date_learns_from_the_lowest_md5_seen_before_it_and_its_totals_cover_everyone(shop, past):
    purchases = shop.records(END).history.purchases.df()
    known = purchases.customer_id[purchases.day < CUT].unique()
    lowest = sorted(known, key=lambda it: hashlib.md5(it.encode()).hexdigest())[:600]
    rows = past["backtest_predictions"].query("observation_end == @CUT").set_index("customer_id")
    assert set(rows.index) == set(lowest)

    june = shop.log[shop.log.customer_id.isin(known) & (shop.log.day.dt.month == 6)]
    net = june.groupby("customer_id").amount.sum().reindex(rows.index, fill_value=0)
    np.testing.assert_allclose(rows.actual_revenue, net, atol=1e-9)
    total = past["backtest_totals"].set_index("observation_end").loc[CUT.date()]
    assert total.actual_revenue == pytest.approx(june.amount.sum())


def test_the_order_of_rows_changes_nothing(shop, past, present):
    shuffled = Shop(*(rows.sample(frac=1, random_state=3) for rows in (shop.log, shop.customers, shop.events)))
    forecasting = shuffled.forecasting(END, **SAMPLE)
    assert_same(backtests(forecasting), past)
    assert_same(today(forecasting, margin=0.3), present)


def test_one_more_day_fits_only_that_day(shop, past, warm, monkeypatch):
    fitted, fit = [], module.fit_candidates
    monkeypatch.setattr(module, "fit_candidates", lambda s, day, *rest: fitted.append(day) or fit(s, day, *rest))
    forecasting = shop.forecasting(tomorrow := END + timedelta(1), warm, **SAMPLE)
    assert_same(backtests(forecasting), past)
    today(forecasting)
    assert fitted == [tomorrow]


@pytest.mark.parametrize("change", ["late", "corrected", "deleted", "covariate", "event"])
def test_a_stored_date_is_not_reused_once_an_earlier_row_changes(shop, change):
    row = shop.log.index[(shop.log.day == "2021-05-20") & (shop.log.amount > 0)][0]
    changed = {
        "late": lambda: replace(shop, log=pd.concat([shop.log, shop.log.loc[[row]].assign(customer_id="late")])),
        "corrected": lambda: replace(
            shop, log=shop.log.assign(amount=shop.log.amount + 0.01 * (shop.log.index == row))
        ),
        "deleted": lambda: replace(shop, log=shop.log.drop(row)),
        "covariate": lambda: replace(shop, customers=shop.customers[shop.customers.customer_id != newcomer(shop)]),
        "event": lambda: replace(shop, events=shop.events[shop.events.day.dt.month != 5]),
    }[change]()
    before, after = shop.records(END), changed.records(END)
    assert before.fingerprint(date(2021, 5, 1)) == after.fingerprint(date(2021, 5, 1))
    assert before.fingerprint(date(2021, 6, 1)) != after.fingerprint(date(2021, 6, 1))


def newcomer(shop):
    first = shop.log.groupby("customer_id").day.min().loc[shop.customers.customer_id]
    return first.index[first.dt.month == 5][0]


def test_a_warm_run_equals_a_cold_one_after_late_corrected_and_deleted_rows(shop, past, warm):
    june = shop.log[shop.log.day.dt.month == 6]
    late, corrected = june.iloc[:20].assign(day=pd.Timestamp("2021-06-30")), june.iloc[20:40].assign(amount=1.0)
    changed = replace(shop, log=pd.concat([shop.log.drop(june.index[20:60]), late, corrected]))
    runs = [changed.forecasting(END, cache, **SAMPLE) for cache in (warm, None)]
    assert_same(*(backtests(run) | today(run) for run in runs))


@pytest.mark.parametrize("day", [date(2021, 1, 9), date(2021, 3, 1), date(2021, 5, 17), END])
def test_the_contenders_give_the_same_sample_as_everyone(day):
    everyone = Shop(simulate(30_000, days=212, seed=5)).records(END)
    contenders = everyone.contenders(100)
    assert len(contenders.first_days) < len(everyone.first_days) / 5
    drawn, expected = (set(it.sample(day, 100).history.purchases.df().customer_id) for it in (contenders, everyone))
    assert drawn == expected
    assert len(drawn) == 100
