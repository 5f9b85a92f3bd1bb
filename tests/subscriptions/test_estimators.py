import subprocess
import sys
import warnings

import lifelines
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lifelines.statistics import multivariate_logrank_test, proportional_hazard_test
from sklearn.metrics import roc_auc_score

from clv_assets.models import InvalidCustomer, ModelWarning, NotEnoughData
from clv_assets.models.subscriptions import (
    CoxRegression,
    ParametricTail,
    ShiftedBetaGeometric,
    SubscriberSurvival,
    kaplan_meier,
    log_rank_test,
)
from clv_assets.models.subscriptions.classifiers import ChurnClassifier
from clv_assets.models.subscriptions.propensity import ChurnPropensity


def snapshot(size=6000, hazard=0.05, effect=0.7, longest=36, seed=0):
    """Whole months. Those on plan b leave at exp(effect) times the hazard."""
    rng = np.random.default_rng(seed)
    plan, noise = rng.choice(["a", "b"], size, p=[0.6, 0.4]), rng.normal(size=size)
    life = np.ceil(rng.exponential(1 / (hazard * np.exp(effect * (plan == "b")))))
    seen = rng.integers(1, longest + 1, size)
    return pd.DataFrame(
        {"tenure_months": np.minimum(life, seen), "churned": life <= seen, "plan": plan, "noise": noise}
    )


def entered_late():
    table = snapshot()
    table["entry_months"] = np.random.default_rng(1).integers(0, 8, len(table))
    return table[table["tenure_months"] > table["entry_months"]]


def test_kaplan_meier_and_its_interval_match_lifelines_with_delayed_entry():
    table = entered_late()
    theirs = lifelines.KaplanMeierFitter().fit(table["tenure_months"], table["churned"], entry=table["entry_months"])
    expected = theirs.survival_function_.join(theirs.confidence_interval_)
    np.testing.assert_allclose(kaplan_meier(table)[["survival", "ci_low", "ci_high"]], expected, atol=1e-9)


def test_log_rank_matches_lifelines(telco):
    theirs = multivariate_logrank_test(telco["tenure_months"], telco["PaymentMethod"], telco["churned"])
    ours = log_rank_test(telco, "PaymentMethod")
    assert (ours.chi_square, ours.degrees_of_freedom) == (pytest.approx(theirs.test_statistic), 3)


def test_cox_matches_lifelines_with_delayed_entry():
    table = entered_late()
    ours = CoxRegression(["plan", "noise"]).fit(table)
    numeric = table.assign(plan=table["plan"] == "b")
    theirs = lifelines.CoxPHFitter().fit(numeric, "tenure_months", "churned", entry_col="entry_months")
    assert ours.params_.tolist() == pytest.approx(theirs.params_.tolist(), abs=1e-3)
    assert ours.std_errors_.tolist() == pytest.approx(theirs.standard_errors_.tolist(), rel=0.01)
    assert ours.log_likelihood_ == pytest.approx(theirs.log_likelihood_, abs=0.1)


def test_proportionality_check_matches_lifelines_on_telco(telco):
    table = telco[["tenure_months", "churned"]].assign(
        monthly=1 * (telco["Contract"] == "Month-to-month"), male=1 * (telco["gender"] == "Male")
    )
    ours = CoxRegression(["monthly", "male"]).fit(table).hazard_ratios()["proportionality_p_value"]
    table = table[table["tenure_months"] > 0]
    theirs = proportional_hazard_test(lifelines.CoxPHFitter().fit(table, "tenure_months", "churned"), table, "log")
    assert np.log(ours).to_dict() == pytest.approx(np.log(theirs.summary["p"]).to_dict(), rel=0.05)
    assert ours["monthly"] < 0.001 < ours["male"]


def test_odds_ratios_match_statsmodels():
    table = snapshot()
    ours = ChurnClassifier("logistic", ["plan"]).fit(table).odds_ratios(table)
    theirs = sm.Logit(1 * table["churned"], sm.add_constant(1 * (table["plan"] == "b"))).fit(disp=False)
    expected = np.exp([theirs.params["plan"], *theirs.conf_int().loc["plan"]])
    assert ours.loc["plan = b"].tolist() == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("make", [CoxRegression, lambda attributes: ChurnClassifier("logistic", attributes)])
def test_constant_and_duplicate_attributes_are_dropped_and_named(make):
    table = snapshot().assign(country="NZ", one=1, copy=lambda it: it["plan"], twice=lambda it: 2 * it["noise"])
    model = make(["country", "one", "plan", "noise", "copy", "twice"]).fit(table)
    assert model.encoding_.names == ["plan = b", "noise"]
    assert "constant, or nearly so: country, one" in model.notes_[0]
    assert "copy = b, twice" in model.notes_[1]


def test_a_level_first_seen_at_scoring_counts_as_the_average():
    table, new = snapshot(), pd.DataFrame({"plan": ["a", "z", "b"]})
    with pytest.warns(ModelWarning, match="Levels of plan"):
        assert CoxRegression(["plan"]).fit(table).predict(new)["relative_hazard"][1] == pytest.approx(1)
    with pytest.warns(ModelWarning, match="Levels of plan"):
        low, middle, high = ChurnClassifier("logistic", ["plan"]).fit(table).predict(new)["churn_propensity"]
    assert low < middle < high


def test_a_level_in_which_nobody_left_stays_finite():
    table = snapshot()
    table.loc[table.index[~table["churned"]][:40], "plan"] = "staff"
    assert 0 < CoxRegression(["plan"]).fit(table).hazard_ratios().loc["plan = staff", "hazard_ratio"] < 0.2


def test_forecasts_recover_a_known_hazard_inside_and_beyond_the_data():
    model = SubscriberSurvival(["plan", "noise"]).fit(snapshot(30_000))
    active = pd.DataFrame({"tenure_months": [3, 3, 36, 60], "plan": list("abab"), "noise": 0.0})
    hazard = 0.05 * np.exp(0.7 * (active["plan"] == "b"))
    forecast = model.predict(active)
    for months in (1, 3, 12):
        assert forecast[f"p_churn_{months}m"].tolist() == pytest.approx(list(-np.expm1(-hazard * months)), rel=0.08)
    assert forecast["expected_remaining_months"].tolist() == pytest.approx(list(1 / hazard), rel=0.08)
    value = model.forecast(active, 36)[0]
    share = value["discounted_months_extrapolated"] / value["discounted_months"]
    assert share[0] < 0.05
    assert share[3] == 1


def test_the_tail_finds_a_weibull_and_never_goes_flat():
    life = np.ceil(30 * np.random.default_rng(0).weibull(0.7, 40_000))
    tail = ParametricTail().fit(pd.DataFrame({"tenure_months": np.minimum(life, 24), "churned": life <= 24}))
    assert tail.family == "weibull"
    assert tail.survival([48, 96]).tolist() == pytest.approx(np.exp(-((np.array([48, 96]) / 30) ** 0.7)), rel=0.05)


@pytest.mark.parametrize("family", ["weibull", "log_logistic"])
def test_the_tail_matches_lifelines_on_interval_censored_lives(family):
    draws = np.random.default_rng(0).random(5000)
    life = np.ceil(10 * (-np.log(draws) if family == "weibull" else 1 / draws - 1) ** (1 / 1.6))
    tail = ParametricTail().fit(pd.DataFrame({"tenure_months": np.minimum(life, 24), "churned": life <= 24}))
    ends, weights = np.unique(np.minimum(life, 25), return_counts=True)
    theirs = lifelines.WeibullFitter() if family == "weibull" else lifelines.LogLogisticFitter()
    with warnings.catch_warnings(action="ignore"):  # about the infinite end of the last interval
        theirs.fit_interval_censoring(ends - 1 + 1e-12, np.where(ends > 24, np.inf, ends), weights=weights)
    assert tail.family == family
    assert tail.params_.tolist() == pytest.approx(theirs.params_.tolist(), rel=1e-3)
    assert tail.std_errors_.tolist() == pytest.approx(theirs.summary["se(coef)"].tolist(), rel=1e-2)
    assert tail.log_likelihood_ == pytest.approx(theirs.log_likelihood_)


def test_sbg_recovers_its_parameters_from_subscribers():
    rng = np.random.default_rng(0)
    life, seen = rng.geometric(np.maximum(rng.beta(0.8, 6, 50_000), 1e-9)), rng.integers(1, 30, 50_000)
    table = pd.DataFrame({"tenure_months": np.minimum(life, seen), "churned": life <= seen})
    assert ShiftedBetaGeometric().fit(table).params_.tolist() == pytest.approx([0.8, 6], rel=0.06)


def test_where_nobody_has_left_the_hazard_is_small_but_not_zero():
    table = pd.DataFrame({"tenure_months": range(1, 41), "churned": False})
    assert SubscriberSurvival().fit(table).predict(table)["p_churn_12m"].between(0.001, 0.02).all()


def test_without_a_single_renewal_there_is_no_forecast():
    with pytest.raises(NotEnoughData, match="reached a renewal"):
        SubscriberSurvival().fit(pd.DataFrame({"tenure_months": [0, 0], "churned": False}))


@pytest.mark.parametrize(("column", "value"), [("tenure_months", -1), ("churned", 2)])
def test_an_impossible_row_is_named(column, value):
    table = snapshot(50).astype({"churned": int})
    table.loc[7, column] = value
    with pytest.raises(InvalidCustomer, match=f"Customer 7 has {column}"):
        kaplan_meier(table)


def test_a_saved_model_forecasts_the_same(tmp_path):
    table = snapshot(500)
    model = SubscriberSurvival(["plan", "noise"]).fit(table)
    model.save(tmp_path / "model")
    pd.testing.assert_frame_equal(SubscriberSurvival.load(tmp_path / "model").predict(table), model.predict(table))


def test_propensity_is_out_of_fold():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 8)), columns=list("abcdefgh")).assign(churned=rng.random(400) < 0.4)
    model = ChurnPropensity(list("abcdefgh")).fit(table)
    assert roc_auc_score(table["churned"], model.out_of_fold_) < 0.58
    assert roc_auc_score(table["churned"], model.classifiers_["random_forest"].predict_proba(table)[:, 1]) > 0.9


def test_the_tree_is_told_in_the_users_words():
    table = pd.DataFrame({"plan": ["a", "b", "c"] * 100, "age": np.repeat([20, 60], 150)})
    table["churned"] = (table["plan"] == "b") & (table["age"] == 20)
    worst = ChurnClassifier("decision_tree", ["plan", "age"]).fit(table).rules().iloc[0]
    assert worst.tolist() == ["age is at most 40 and plan is b", 50, 1.0]


def test_importing_the_estimators_loads_no_heavy_library():
    code = "import sys, clv_assets.models.subscriptions; print({'lifelines', 'sklearn', 'dagster'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_attribute_whose_hazards_cross_gets_baselines_of_its_own():
    rng, size = np.random.default_rng(0), 20_000
    plan, seen = rng.choice(["a", "b"], size), rng.integers(1, 37, size)
    life = np.ceil(25 * rng.weibull(np.where(plan == "a", 0.7, 2)))
    table = pd.DataFrame({"tenure_months": np.minimum(life, seen), "churned": life <= seen, "plan": plan})
    model = SubscriberSurvival(["plan"]).fit(table)
    tenure, shape = np.array([0, 0, 20, 20]), np.array([0.7, 2, 0.7, 2])
    forecast = model.predict(pd.DataFrame({"tenure_months": tenure, "plan": list("abab")}))["p_churn_12m"]
    assert forecast.tolist() == pytest.approx(
        -np.expm1((tenure / 25) ** shape - ((tenure + 12) / 25) ** shape), rel=0.06
    )
