"""The correction for seasons and drift, on daily orders drawn around a known truth."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from clv_assets.forecasts.dates import days_ahead
from clv_assets.forecasts.demand import learn_demand
from clv_assets.forecasts.gaussian_process import Part, posterior
from clv_assets.forecasts.season import NO_SEASON, learn_season

PACE = 40.0


def learn(truth, day=date(2023, 1, 1), start="2021-01-01"):
    """The factors for 36 months, where the model expects PACE orders a day and `truth(days)` times that are made."""
    days = pd.date_range(start, day - timedelta(1))
    orders = np.random.default_rng(0).poisson(PACE * np.broadcast_to(truth(days), len(days))).astype(float)
    past = pd.DataFrame({"purchases": orders, "revenue": 10 * orders, "squares": 100 * orders}, days)
    ahead = PACE * np.diff(days_ahead(day, 36), prepend=0)
    past = past.assign(expected_purchases=PACE, expected_revenue=10 * PACE)
    return learn_demand(past, ahead, 10 * ahead, NO_SEASON, date(2020, 12, 1), day).orders.factor


def test_a_model_that_is_right_is_left_alone():
    np.testing.assert_allclose(learn(lambda days: 1), 1, atol=0.02)


def test_a_season_comes_back_every_year():
    factor = learn(lambda days: np.where(days.month == 11, 1.8, 0.93)).reshape(3, 12)
    np.testing.assert_allclose(factor[:, 10], 1.8, rtol=0.08)
    np.testing.assert_allclose(factor[:, 3:7], 0.93, rtol=0.08)


def test_from_mid_month_a_season_is_shared_out_by_day():
    factor = learn(lambda days: np.where(days.month == 11, 1.8, 0.93), date(2023, 10, 16), "2021-10-01")
    assert factor[0] == pytest.approx((16 * 0.93 + 15 * 1.8) / 31, rel=0.06)
    assert factor[1] == pytest.approx((15 * 1.8 + 15 * 0.93) / 30, rel=0.06)


def test_a_drop_lasts_once_a_year_has_shown_that_it_is_no_season():
    factor = learn(lambda days: np.where(days >= "2022-09-01", 0.7, 1))
    np.testing.assert_allclose(factor, 0.7, atol=0.07)


def test_a_drop_in_the_first_year_is_followed_and_then_fades():
    factor = learn(lambda days: np.where(days >= "2021-06-01", 0.7, 1), date(2021, 10, 1))
    assert factor[0] == pytest.approx(0.7, abs=0.07)
    assert factor[24:].mean() == pytest.approx(1, abs=0.02)


def test_a_hole_in_the_export_is_no_season():
    factor = learn(lambda days: (days < "2022-03-01") | (days >= "2022-05-01"))
    np.testing.assert_allclose(factor, 1, atol=0.03)


def test_a_shop_that_closes_every_winter_is_expected_to_again():
    factor = learn(lambda days: np.where(days.month <= 3, 0, 4 / 3))
    assert factor[:3].max() < 0.01
    np.testing.assert_allclose(factor[3:12], 4 / 3, rtol=0.04)


def test_orders_all_dated_the_first_of_the_month_are_not_lost():
    factor = learn(lambda days: (days.day == 1) * days.days_in_month, date(2022, 12, 2))
    assert factor[:12].mean() == pytest.approx(1, abs=0.03)
    np.testing.assert_allclose(factor[:12], 1, atol=0.1)


def test_a_month_with_five_of_the_busy_weekday_gets_more():
    factor = learn(lambda days: (days.dayofweek == 6) * 7)
    np.testing.assert_allclose(factor[:3], [5 * 7 / 31, 4 * 7 / 28, 4 * 7 / 31], rtol=0.03)


def test_a_model_that_chases_the_peak_is_not_left_too_high_after_it():
    days = pd.date_range("2020-01-01", "2022-12-31")
    truth = pd.Series(np.where(days.month >= 10, 1.9, 0.7), days)
    monthly = np.log(truth).resample("MS").mean()
    chased = np.exp(0.8 * monthly.ewm(alpha=0.22).mean())
    pace = PACE * chased.shift().reindex(days, method="ffill")["2021":]
    orders = np.random.default_rng(0).poisson(PACE * truth["2021":]).astype(float)
    past = pd.DataFrame({"purchases": orders, "revenue": orders, "squares": orders}, pace.index)
    day = date(2023, 1, 1)
    ahead = PACE * chased.iloc[-1] * np.diff(days_ahead(day, 12), prepend=0)
    past = past.assign(expected_purchases=pace, expected_revenue=pace)
    factor = learn_demand(past, ahead, ahead, learn_season(past, day, 0.1), date(2020, 1, 1), day).orders.factor
    actual = PACE * truth["2022"].sum()
    assert ahead.sum() > 1.15 * actual
    assert factor @ ahead == pytest.approx(actual, rel=0.05)


def test_the_posterior_for_one_size_is_scikit_learns():
    points, seen = np.arange(12.0)[:, None], np.random.default_rng(0).normal(size=9)
    means, covariance = posterior({"only": Part(RBF(2)(points), [1])}, seen, np.full(9, 0.3))
    theirs = GaussianProcessRegressor(RBF(2), alpha=0.3, optimizer=None).fit(points[:9], seen)
    mean, their_covariance = theirs.predict(points[9:], return_cov=True)
    np.testing.assert_allclose(means["only"][9:], mean)
    np.testing.assert_allclose(covariance, their_covariance)
