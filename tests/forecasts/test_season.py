"""The whole business's season, and the usual attrition, on sales drawn around a known truth."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from clv_assets.forecasts.attrition import usual_attrition
from clv_assets.forecasts.season import NO_SEASON, learn_season


def sales(truth, start="2021-01-01", end="2022-12-31"):
    days = pd.date_range(start, end)
    orders = np.random.default_rng(0).poisson(60 * np.broadcast_to(truth(days), len(days))).astype(float)
    return pd.DataFrame({"purchases": orders, "revenue": 10 * orders, "squares": 150 * orders}, days)


def autumn_peak(days):
    return np.exp(0.8 * np.exp(3 * np.cos(2 * np.pi * (days.dayofyear - 325) / 365) - 3))


def test_a_log_that_ends_on_its_first_peak_shows_most_of_it_as_a_season():
    season = learn_season(sales(autumn_peak, "2020-12-01"), date(2021, 12, 1), 0.1).orders
    assert 0.4 < season[21] - season[6] < 0.8


@pytest.mark.parametrize("yearly", [-0.5, 0.7])
def test_growth_is_no_season(yearly):
    growing = sales(lambda days: np.exp(yearly * np.arange(len(days)) / 365))
    np.testing.assert_allclose(learn_season(growing, date(2022, 1, 1), 0.1).orders, 0, atol=0.05)


def test_the_burst_in_which_a_closed_cohort_came_is_no_season():
    cohort = sales(lambda days: np.where(days < "2021-04-01", 4, 1))
    assert learn_season(cohort, date(2022, 1, 1), 0.001) is NO_SEASON


def test_a_lockdown_is_no_season():
    season = learn_season(sales(lambda days: (days < "2022-03-01") | (days >= "2022-05-01")), date(2023, 1, 1), 0.1)
    np.testing.assert_allclose(season.orders, 0, atol=0.05)


def test_later_sales_change_nothing():
    whole, day = sales(autumn_peak), date(2022, 3, 10)
    one, other = (learn_season(it, day, 0.1) for it in (whole, whole[:"2022-03-09"]))
    np.testing.assert_array_equal(one.orders, other.orders)


def test_a_fit_without_dropout_is_believed_of_weekly_buyers_and_not_of_those_who_bought_twice():
    weekly, twice = (usual_attrition(np.ones(37), 6, np.array([0, 0, repeats])) for repeats in (25, 1))
    assert weekly[0] == twice[0] == 1
    assert weekly[36] > 0.97
    assert twice[36] < 0.4
