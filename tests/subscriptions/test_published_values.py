import numpy as np
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split

from clv_assets.models.subscriptions import (
    ShiftedBetaGeometric,
    clv_perpetuity,
    constant_retention,
    kaplan_meier,
    margin_multiple,
)
from clv_assets.models.subscriptions.classifiers import ChurnClassifier
from clv_assets.models.subscriptions.propensity import ChurnPropensity

TELCO_YEARS = [0.8432, 0.788736, 0.748545, 0.70884, 0.664404, 0.59279]


def test_margin_multiple_matches_gupta_and_lehmann():
    assert margin_multiple(0.9, 0.1) == pytest.approx(4.5)
    assert clv_perpetuity(60, 0.9, 0.1) == pytest.approx(270)
    assert margin_multiple(0.9, 0.1, 0.03) == pytest.approx(5.2, abs=0.005)
    assert clv_perpetuity(60, 0.9, 0.1, 0.03) == pytest.approx(312, abs=0.2)


@pytest.mark.parametrize("terms", [(0.95, 0.02, 0.1), (1, 0, 0), (1, 0.1, 0.1)])
def test_a_diverging_series_is_refused(terms):
    with pytest.raises(ValueError, match=r"diverges\. Lower annual_margin_growth"):
        margin_multiple(*terms)


def test_kaplan_meier_matches_telco(telco):
    assert kaplan_meier(telco)["survival"].loc[12::12].tolist() == pytest.approx(TELCO_YEARS, abs=1e-6)


def test_constant_retention_matches_telco():
    retention = constant_retention(range(12, 73, 12), TELCO_YEARS)
    assert retention == pytest.approx(0.91654, abs=1e-5)
    assert margin_multiple(retention, 0.05) == pytest.approx(6.867, abs=1e-3)


@pytest.mark.parametrize(
    ("survivors", "expected"),
    [
        ([86.9, 74.3, 65.3, 59.3, 55.1, 51.7, 49.1], [0.668, 3.806]),
        ([63.1, 46.8, 38.2, 32.6, 28.9, 26.2, 24.1], [0.704, 1.182]),
    ],
)
def test_sbg_matches_fader_and_hardie_2007(survivors, expected):
    assert ShiftedBetaGeometric().fit_survivors(survivors).params_.tolist() == pytest.approx(expected, abs=6e-4)


def test_discounted_residual_lifetime_matches_fader_and_hardie():
    model = ShiftedBetaGeometric().fit_survivors([86.9, 74.3, 65.3, 59.3, 55.1, 51.7, 49.1])
    assert model.discounted_residual_lifetime(7, 0.1) == pytest.approx(7.530, abs=5e-4)


def test_logistic_regression_matches_telco(telco, telco_attributes):
    def scores(learn, held_out):
        chance = ChurnClassifier("logistic", [*telco_attributes, "tenure_months"]).fit(learn).predict_proba(held_out)
        return accuracy_score(held_out["churned"], chance[:, 1] > 0.5), roc_auc_score(held_out["churned"], chance[:, 1])

    # The reference keeps every level's column, and so its ridge pulls a little differently.
    accuracy, auc = scores(*train_test_split(telco, test_size=0.25, random_state=42))
    assert (accuracy, auc) == (pytest.approx(0.81431, abs=0.003), pytest.approx(0.8584, abs=0.001))
    folds = StratifiedKFold(5).split(telco, telco["churned"])
    accuracy, auc = np.mean([scores(telco.iloc[learn], telco.iloc[rest]) for learn, rest in folds], axis=0)
    assert (accuracy, auc) == (pytest.approx(0.8028, abs=0.003), pytest.approx(0.8437, abs=0.001))


def test_published_propensity_ranks_and_is_calibrated_on_telco(telco, telco_attributes):
    chance = ChurnPropensity([*telco_attributes, "tenure_months"]).fit(telco).out_of_fold_.reindex(telco.index)
    assert roc_auc_score(telco["churned"], chance) >= 0.845
    tenths = (telco["churned"] - chance).groupby(np.ceil(chance.rank(pct=True) * 10)).mean()
    assert tenths.abs().max() < 0.04
