"""Metrics, dates, weights, ranges and survival models against outside answers."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics as theirs

from benchmarks.accuracy import lines
from clv_assets.forecasts import metrics
from clv_assets.forecasts.blend import learn_weights, track_record
from clv_assets.forecasts.dates import add_months, backtest_dates
from clv_assets.forecasts.lessons import Waits
from clv_assets.forecasts.ranges import customer_range, rate_variation
from clv_assets.forecasts.survival import Cox, DiscreteSurvival, Hazard, survival_curves
from tests.forecasts.shop import Shop


def test_metrics_match_scikit_learn_with_ties():
    rng = np.random.default_rng(0)
    chance = rng.integers(1, 10, 500) / 10
    bought = rng.random(500) < chance
    assert metrics.chance_metrics(bought, chance) == pytest.approx(
        {
            "accuracy": theirs.accuracy_score(bought, chance > 0.5),
            "precision": theirs.precision_score(bought, chance > 0.5),
            "recall": theirs.recall_score(bought, chance > 0.5),
            "auc": theirs.roc_auc_score(bought, chance),
            "log_loss": theirs.log_loss(bought, chance),
        }
    )
    assert metrics.normalized_gini(bought * 1.0, chance) == pytest.approx(2 * theirs.roc_auc_score(bought, chance) - 1)
    assert np.isnan(metrics.auc([False, False], [0.1, 0.2]))


def test_backtests_need_90_days_before_and_a_month_after():
    assert backtest_dates(date(2021, 1, 1), date(2021, 6, 1)) == [date(2021, 4, 1), date(2021, 5, 1)]
    assert backtest_dates(date(2021, 1, 2), date(2021, 5, 31)) == []
    assert len(backtest_dates(date(2015, 1, 1), date(2021, 6, 1))) == 24
    assert add_months(date(2024, 1, 31), 1) == date(2024, 2, 29)


def test_outcomes_count_a_day_once_from_the_date_itself_and_only_for_those_known():
    days = ["2021-01-01", "2021-04-01", "2021-04-01", "2021-04-01", "2021-04-20", "2021-05-01", "2021-04-02"]
    log = lines(["a"] * 6 + ["new"], days, [5, 10, 10, 10, -4, 7, 99])
    snapshots = Shop(log).forecasting().snapshots
    (before,), (after,) = (it(date(2021, 4, 1)).customers.itertuples() for it in (snapshots.on, snapshots.after))
    assert (before.frequency, before.active_months) == (0, 0b100)
    assert (after.purchases_1m, after.revenue_1m, after.days_to_purchase) == (1, 26, 1)


def test_the_blend_goes_to_the_candidate_that_was_right_whatever_its_level():
    rng = np.random.default_rng(0)
    truth = rng.normal(-1, 1, 50_000)
    said = {"seasonal": truth + rng.normal(0, 0.6, 50_000), "logistic": truth + rng.normal(0, 0.6, 50_000)}
    record = track_record(pd.DataFrame(said | {"cox": truth + 1}), rng.random(50_000) < expit(truth))
    assert learn_weights(["seasonal", "logistic", "cox"], [record])["cox"] > 0.8
    assert learn_weights(["seasonal", "logistic", "cox"], []) == {"seasonal": 0.5, "logistic": 0.5}


def test_a_regulars_range_holds_eight_in_ten_simulated_years():
    rng, frequency = np.random.default_rng(0), np.array([10])
    variation = rate_variation(frequency, 12)[0]
    count = 1 + rng.poisson(rng.gamma(1 / variation, 11 * variation, 40_000))
    revenue = rng.gamma(4 * count, 25 / 4) * rng.gamma(45, 1 / 45, 40_000)
    low, high = customer_range(np.array([300.0]), np.array([12.0]), np.ones(1), frequency, 12, 1 / 4)
    assert [(revenue < low).mean(), (revenue > high).mean()] == pytest.approx([0.1, 0.1], abs=0.02)


def test_kaplan_meier_counts_those_still_waiting():
    days = ["2021-01-01", "2021-01-11", "2021-01-01", "2021-02-10", "2021-02-01", "2021-01-01"]
    waits = Shop(lines(list("aabbcd"), days, 1)).records(date(2021, 3, 1)).waits(date(2021, 3, 1))
    curve = survival_curves(waits).query("segment == 'after a first purchase'").set_index("months")
    # a returns on day 10, c has been watched for 27 days, b returns on day 40, and d not at all.
    assert list(curve.survival[[0.25, 0.5, 1.5]]) == pytest.approx([1, 3 / 4, 3 / 4 * 1 / 2])
    assert list(curve.at_risk[[0.25, 0.5, 1.0]]) == [4, 3, 2]


def test_beyond_the_longest_wait_the_hazard_has_a_fitted_tail():
    assert Hazard(0.1 * np.arange(101) ** 0.5)(400) == pytest.approx(2)


@pytest.mark.parametrize("model", [Cox, DiscreteSurvival])
def test_survival_models_recover_exponential_waits(model):
    rng = np.random.default_rng(0)
    keen, watched = rng.integers(0, 2, 3000).astype(float), rng.choice([61, 120, 365], 3000)
    days = np.ceil(rng.exponential(200 / (1 + keen)))
    fit = model.learn(Waits(pd.DataFrame({"keen": keen}), np.minimum(days, watched), days <= watched, watched))
    chances = expit(fit.log_odds(pd.DataFrame({"keen": [0.0, 1.0]}), None, 91))
    np.testing.assert_allclose(chances, 1 - np.exp([-91 / 200, -91 / 100]), atol=0.03)
