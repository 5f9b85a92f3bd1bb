from datetime import date

import numpy as np
import pandas as pd
import pytest

from benchmarks.accuracy import lines, simulate
from clv_assets.core.errors import InputError
from clv_assets.forecasts import forecaster, learners
from clv_assets.forecasts.explanation import explain
from clv_assets.models.value import discount_factors
from tests.forecasts.shop import END, SAMPLE, Shop, assert_same, backtests, today

PLAIN = {"learners": []}  # No track record is then needed to weigh them.


def notes(forecasting):
    as_of = forecasting.snapshots.as_of
    forecast = forecasting.forecast(as_of, 36)
    return " ".join(explain(forecasting.candidates(as_of, 36), forecast, True, 36).note)


def test_forecasts_grow_with_the_horizon_and_a_chance_is_at_most_the_count(present):
    scores = present["scores"]
    for name in ("p_purchase", "expected_purchases", "expected_revenue"):
        assert (np.diff(scores[[f"{name}_{months}m" for months in (1, 3, 12)]], prepend=0) >= 0).all()
    for months in (1, 3, 12):
        assert (
            scores[f"p_purchase_{months}m"] <= scores[[f"expected_purchases_{months}m", "p_alive"]].min(axis=1)
        ).all()
    assert scores.clv.between(scores.clv_low, scores.clv_high).all()
    assert scores.next_purchase_date.between("2021-08-01", "2022-07-31").all()


def test_clv_adds_up_to_the_monthly_path_times_margin_and_discounted(present):
    months = present["monthly_forecast"]
    assert list(months.month_number) == list(range(1, 37))
    assert present["scores"].clv.sum() == pytest.approx(0.3 * months.expected_revenue @ discount_factors(36, 0.1), 1e-9)
    assert present["scores"].expected_purchases_3m.sum() == pytest.approx(months.expected_purchases[:3].sum(), 1e-9)


def test_clv_is_the_years_revenue_without_margin_or_discount(shop, past, cache, present):
    scores = today(shop.forecasting(END, cache, **SAMPLE), horizon_months=12, annual_discount_rate=0)["scores"]
    np.testing.assert_allclose(scores.clv, present["scores"].expected_revenue_12m, rtol=1e-9)


def test_value_at_risk_counts_churn_once_and_leaves_out_the_lapsed(present):
    scores = present["scores"]
    kept = scores[~scores.lapsed]
    np.testing.assert_allclose(kept.value_at_risk + kept.clv, kept.value_if_retained)
    assert (scores.value_at_risk[scores.lapsed] == 0).all()


def test_scoring_in_batches_changes_nothing(shop, past, cache, present, monkeypatch):
    monkeypatch.setattr(forecaster, "CELLS_AT_ONCE", 36 * 250)
    assert_same(today(shop.forecasting(END, cache, **SAMPLE), margin=0.3), present)


def test_the_leaderboard_has_every_candidate_beside_the_naive_rule(past):
    board = past["backtest_leaderboard"].query("horizon_months == 1")
    purchase_models = {"bg_nbd", "mbg_nbd", "mbg_cnbd_k", "pareto_nbd"}
    others = {"seasonal", "kaplan_meier", "cox", "discrete_survival", "logistic", "boosted_trees", "regression"}
    assert set(board.model) == {"naive", "published", *purchase_models, *others}
    assert (board.set_index("model").auc.drop("naive") > 0.6).all()


def test_one_purchase_long_ago_is_probably_gone_and_a_large_one_is_worth_more():
    odd = lines(["gone", "large", "small"], ["2021-01-05", "2022-12-20", "2022-12-20"], [50, 500, 20])
    weekly = lines("weekly", pd.date_range("2022-01-03", "2022-12-31", freq="7D"), 50)
    log = pd.concat([simulate(1200, days=730), odd, weekly])
    scores = today(Shop(log).forecasting(**PLAIN))["scores"]
    assert scores.p_alive["gone"] < 0.25
    assert list(scores.lapsed[["gone", "small"]]) == [True, False]
    assert scores.clv["large"] > 3 * scores.clv["small"]
    assert scores.next_purchase_date["weekly"] < pd.Timestamp("2023-01-10") < scores.next_purchase_date["small"]


def test_where_nobody_drops_out_and_every_order_has_one_price_the_pace_goes_on():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 150, 3000), "D")
    log = lines(rng.integers(0, 200, 3000), days, 10.0).drop_duplicates()
    scores = today(Shop(log).forecasting(**PLAIN))["scores"]
    assert scores.expected_purchases_12m.sum() == pytest.approx(len(log) * 365 / 150, rel=0.07)
    np.testing.assert_allclose(scores.expected_revenue_12m, 10 * scores.expected_purchases_12m, rtol=1e-4)


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (simulate(1500, days=120, repeaters=0.01), "customers have bought again"),
        (simulate(20, days=80), "customers have bought again"),
        (simulate(1500, days=30), "the history covers 30 days"),
    ],
    ids=["almost nobody repeats", "20 customers", "one month"],
)
def test_thin_data_gets_the_simple_model_and_the_reason(log, reason):
    forecasting = Shop(log).forecasting()
    scores, rfm = today(forecasting)["scores"], forecasting.records.history.rfm().df()
    pace = rfm.frequency.sum() / rfm.age_days.sum() * 30 * len(rfm)
    assert scores.expected_purchases_1m.sum() == pytest.approx(pace, rel=0.35)
    assert scores.notna().all(axis=None)
    assert "simple model" in notes(forecasting)
    assert reason in notes(forecasting)


@pytest.mark.parametrize("tail", [None, 0.7], ids=["all free", "heavy-tailed"])
def test_extreme_spend_gives_finite_values_near_what_was_seen(tail):
    log = simulate(600, days=150, growth=-3)
    size = np.random.default_rng(0).pareto(tail, 600) + 1 if tail else np.zeros(600)
    log = log.assign(amount=(log.amount * size[log.customer_id.astype(int)]).round(2))
    scores = today(Shop(log).forecasting(), horizon_months=6)["scores"]
    assert np.isfinite(scores.select_dtypes(float)).all(axis=None)
    value = scores.expected_revenue_1m.sum() / scores.expected_purchases_1m.sum()
    assert log.amount.mean() / 3 <= value <= 3 * log.amount.mean()


def test_a_week_of_history_is_refused_with_how_much_is_needed():
    with pytest.raises(InputError, match=r"cover 7 days.*at least 14"):
        Shop(simulate(500, days=7)).forecasting()


def test_without_amounts_no_money_is_invented():
    forecasting = Shop(simulate(400, days=125).assign(amount=np.nan)).forecasting()
    tables = backtests(forecasting) | today(forecasting)
    assert tables["backtest_leaderboard"].filter(regex="revenue|gini").isna().all(axis=None)
    assert not tables["backtest_metrics"].metric.str.contains("revenue").any()
    for name in tables.keys() - {"backtest_leaderboard"}:
        assert tables[name].filter(regex="revenue|clv|_value|value_").columns.empty


def test_a_failing_candidate_is_left_out_and_reported(shop, monkeypatch):
    monkeypatch.setitem(learners.CLASSIFIERS, "logistic", lambda: 1 / 0)
    forecasting = shop.forecasting(date(2021, 4, 20), learners=["logistic", "decision_tree", "naive_bayes"])
    assert "Left out: `logistic`, since its fit failed (ZeroDivisionError" in notes(forecasting)
    assert set(forecasting.candidates(date(2021, 4, 20), 36).candidates.learners) == {"decision_tree", "naive_bayes"}


def test_constant_duplicate_and_unseen_covariates_are_survived_and_named(shop):
    customers = shop.customers.assign(country="UK", years=shop.customers.age)
    customers.loc[::200, "region"] = "moon"
    forecasting = Shop(shop.log, customers).forecasting(date(2021, 4, 20), sample_customers=500)
    assert today(forecasting)["scores"].clv.notna().all()
    assert {"cox", "logistic"} <= set(forecasting.candidates(date(2021, 4, 20), 36).candidates.learners)
    assert "constant, or nearly so: country" in notes(forecasting)
    assert "other attributes: years" in notes(forecasting)


def test_an_event_that_comes_before_purchases_is_learnt():
    log = simulate(1500, days=181, growth=-3)
    told = log.sample(frac=0.6, random_state=0).drop(columns="amount")
    events = told.assign(day=told.day.dt.to_period("M").dt.start_time - pd.Timedelta(days=1), event="quote")
    board = backtests(Shop(log, events=events).forecasting(backtest_months=1))["backtest_leaderboard"]
    assert board.set_index("model").log_loss_over_bg_nbd["published"] < 0.9


def test_a_yearly_appeal_is_forecast_in_its_month_by_bg_bb():
    rng, rows = np.random.default_rng(0), []
    for donor, (first, years, keen) in enumerate(
        zip(rng.integers(2016, 2021, 600), rng.geometric(0.15, 600), rng.beta(3, 1.5, 600), strict=True)
    ):
        gave = [year for year in range(first, min(first + years, 2022)) if year == first or rng.random() < keen]
        rows += [(donor, date(year, 6, 1 + donor % 28), 50) for year in gave]
    log = lines(*zip(*rows, strict=True))
    forecasting = Shop(log, period="year").forecasting(date(2021, 1, 1), **PLAIN)
    purchases = today(forecasting)["monthly_forecast"].expected_purchases[:12]
    assert purchases[5] == pytest.approx((log.day.dt.year == 2021).sum(), rel=0.15)
    assert purchases.drop(5).sum() < 0.02 * purchases[5]
    assert "bg_bb" in notes(forecasting)


@pytest.mark.parametrize("day", [date(2023, 2, 1), date(2023, 5, 1)])
def test_a_summer_shops_customers_are_not_given_up_on_while_it_is_closed(day):
    log = simulate(9000, days=1461, seed=21)
    log = log[log.day.dt.month.between(5, 9)]
    scores = today(Shop(log).forecasting(day, learners=[]))["scores"]
    year = log[log.customer_id.isin(scores.index) & log.day.between(str(day), str(day.replace(2024)), "left")]
    bought = len(year.drop_duplicates(["customer_id", "day"]))
    assert scores.expected_purchases_12m.sum() == pytest.approx(bought, rel=0.25)
