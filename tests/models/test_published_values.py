"""The estimators against papers and other packages. Those use weeks, so scales are divided by 7 to compare."""

import numpy as np
import pytest

from clv_assets.models import (
    BetaGeoBetaBinomial,
    BetaGeoNBD,
    GammaGamma,
    ModifiedBetaGeoCNBD,
    ModifiedBetaGeoNBD,
    ParetoNBD,
)


def in_weeks(values):
    return [value / 7 if name in ("alpha", "beta") else value for name, value in values.items()]


def weekly_likelihood(model, rfm):
    return model.log_likelihood_ + rfm.frequency.sum() * np.log(7)


def test_bg_nbd_matches_fader_hardie_lee_2005(cdnow):
    assert (len(cdnow), cdnow.frequency.sum()) == (2357, 2457)
    model = BetaGeoNBD().fit(cdnow)
    assert in_weeks(model.params_) == pytest.approx([0.24259, 4.4136, 0.79292, 2.42589], rel=3e-5)
    assert in_weeks(model.summary().std_error) == pytest.approx([0.012557, 0.378221, 0.185719, 0.705345], rel=2e-4)
    assert weekly_likelihood(model, cdnow) == pytest.approx(-9582.429, abs=1e-3)
    assert model.converged_
    assert model.notes_ == []


def test_bg_nbd_forecasts_match_the_cdnow_worked_examples(cdnow, histories):
    model, rfm = BetaGeoNBD().fit(cdnow), histories((2, 30.43 * 7, 38.86 * 7), (26, 216, 217))
    assert model.p_alive(rfm).tolist() == pytest.approx([0.7266, 0.96885], abs=5e-5)
    assert model.expected_purchases(rfm, days=39 * 7)[0] == pytest.approx(1.2259, abs=1e-4)
    assert model.expected_purchases(rfm, days=52 * 7)[1] == pytest.approx(25.7574, abs=1e-4)


def test_pareto_nbd_matches_fader_hardie_on_cdnow(cdnow):
    model = ParetoNBD().fit(cdnow)
    assert in_weeks(model.params_) == pytest.approx([0.553, 10.578, 0.606, 11.669], rel=0.002)
    assert weekly_likelihood(model, cdnow) == pytest.approx(-9594.976, abs=1e-3)


def test_mbg_nbd_matches_batislam_on_cdnow(cdnow):
    model = ModifiedBetaGeoNBD().fit(cdnow)
    assert in_weeks(model.params_) == pytest.approx([0.525, 6.183, 0.891, 1.614], abs=5e-4)
    assert weekly_likelihood(model, cdnow) == pytest.approx(-9582.136, abs=1e-3)


def test_gamma_gamma_matches_fader_hardie_on_cdnow(cdnow):
    model = GammaGamma().fit(cdnow)
    assert model.params_.tolist() == pytest.approx([6.24957, 3.74422, 15.44352], abs=1e-5)
    assert model.log_likelihood_ == pytest.approx(-4055.918, abs=1e-3)
    assert model.customers_ == 946


def test_bg_bb_matches_fader_hardie_shang_2010(donations):
    model = BetaGeoBetaBinomial().fit(donations)
    assert model.params_.tolist() == pytest.approx([1.204, 0.750, 0.657, 2.783], abs=5e-4)
    assert model.log_likelihood_ == pytest.approx(-33225.58, abs=0.005)


def test_pareto_nbd_matches_clvtools_on_apparel(apparel):
    model = ParetoNBD().fit(apparel)
    assert in_weeks(model.params_) == pytest.approx([1.449, 48.636, 0.561, 46.884], rel=1e-3)
    assert weekly_likelihood(model, apparel) == pytest.approx(-5848.098, abs=1e-3)


def test_pareto_nbd_with_covariates_matches_clvtools_on_apparel(apparel):
    model = ParetoNBD(covariates=["Gender", "Channel"]).fit(apparel)
    # CLVTools stops 0.00002 of log-likelihood short on a flat ridge, which moves beta by 0.2%.
    assert in_weeks(model.params_)[:4] == pytest.approx([1.8378, 92.9123, 0.5920, 49.6227], rel=3e-3)
    effects = {"purchasing_Gender": 0.2859, "purchasing_Channel": 0.6241}
    effects |= {"dropout_Gender": -0.6430, "dropout_Channel": 0.7907}
    assert model.params_[4:].to_dict() == pytest.approx(effects, abs=2e-3)
    assert weekly_likelihood(model, apparel) == pytest.approx(-5821.063, abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "likelihood"),
    [(BetaGeoNBD, -15836.566), (ModifiedBetaGeoNBD, -15781.939), (ModifiedBetaGeoCNBD, -14978.211)],
)
def test_beta_geometric_models_match_btydplus_on_grocery(grocery, kind, likelihood):
    model = kind().fit(grocery)
    assert weekly_likelihood(model, grocery) == pytest.approx(likelihood, abs=1e-3)
    assert model.k_ == (2 if kind is ModifiedBetaGeoCNBD else 1)


def test_a_one_time_buyer_has_a_forecast_when_a_plus_b_is_below_one(histories):
    model = BetaGeoNBD.from_params(r=0.11, alpha=2.24, a=0.31, b=0.5)
    assert model.expected_purchases(histories((0, 0, 1)), days=30)[0] == pytest.approx(0.5645886, abs=1e-7)


@pytest.mark.parametrize(
    ("kind", "params", "name"),
    [
        (BetaGeoNBD, {"r": 0.11, "alpha": 2.24, "a": 1, "b": 0.5}, "a"),
        (BetaGeoNBD, {"r": 0.11, "alpha": 2.24, "a": 0.5, "b": 0.5}, "b"),
        (ModifiedBetaGeoNBD, {"r": 0.11, "alpha": 2.24, "a": 1, "b": 0.5}, "a"),
        (ParetoNBD, {"r": 0.5, "alpha": 10, "s": 1, "beta": 12}, "s"),
        (ParetoNBD, {"r": 0.5, "alpha": 10, "s": 0.6, "beta": 10}, "beta"),
    ],
)
def test_forecasts_are_continuous_where_the_textbook_formulas_divide_by_zero(kind, params, name, histories):
    rfm = histories((0, 0, 1), (3, 20, 30))
    below, on, above = (kind.from_params(**params | {name: params[name] + by}).predict(rfm) for by in (-1e-9, 0, 1e-9))
    assert (on > 0).all(axis=None)
    assert below.to_numpy() == pytest.approx(on.to_numpy(), rel=1e-7)
    assert above.to_numpy() == pytest.approx(on.to_numpy(), rel=1e-7)


def test_pareto_nbd_p_alive_holds_for_heavy_buyers(histories):
    model = ParetoNBD.from_params(r=0.5143, alpha=2.8845, s=0.2856, beta=14.1087)
    rfm = histories((221, 103.42857, 103.57143), (161, 94.71429, 98))
    assert model.p_alive(rfm).tolist() == pytest.approx([0.999596, 0.749488], abs=1e-6)


def test_one_purchase_two_years_ago_is_probably_gone_except_under_bg_nbd(cdnow, histories):
    rfm = histories((0, 0, 730))
    assert BetaGeoNBD().fit(cdnow).p_alive(rfm)[0] == 1
    assert ModifiedBetaGeoNBD().fit(cdnow).p_alive(rfm)[0] < 0.3
    assert ParetoNBD().fit(cdnow).p_alive(rfm)[0] < 0.3
