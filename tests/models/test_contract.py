"""What every purchase model must do."""

import copy
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from clv_assets.models import (
    BetaGeoBetaBinomial,
    BetaGeoNBD,
    InvalidCustomer,
    ModelWarning,
    ModifiedBetaGeoCNBD,
    ModifiedBetaGeoNBD,
    NotEnoughData,
    ParetoNBD,
    ShortHistoryWarning,
)
from clv_assets.models.likelihood import mean_loss

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

BETA_GEO = {"r": 0.8, "alpha": 20, "a": 0.7, "b": 3}
TRUTHS = {
    "bg_nbd": (BetaGeoNBD, BETA_GEO, {}),
    "mbg_nbd": (ModifiedBetaGeoNBD, BETA_GEO, {}),
    "mbg_cnbd_2": (ModifiedBetaGeoCNBD, BETA_GEO | {"alpha": 10}, {"k": 2}),
    "mbg_cnbd_3": (ModifiedBetaGeoCNBD, BETA_GEO | {"alpha": 7}, {"k": 3}),
    "pareto_nbd": (ParetoNBD, {"r": 0.8, "alpha": 20, "s": 0.6, "beta": 150}, {}),
    "bg_bb": (BetaGeoBetaBinomial, {"alpha": 1.2, "beta": 2, "gamma": 0.7, "delta": 5}, {"period": "month"}),
}
EFFECTS = {"purchasing_web": 0.5, "purchasing_income": -0.01, "dropout_web": -0.4, "dropout_income": 0.02}
CUSTOMERS, MONTH = 12_000, 365.25 / 12
RNG = np.random.default_rng(0)
AGES = RNG.integers(1, 25, CUSTOMERS) * MONTH
PROFILES = {"web": RNG.integers(0, 2, CUSTOMERS), "income": RNG.integers(0, 5, CUSTOMERS) * 15}

every_model = pytest.mark.parametrize("name", TRUTHS)
plain_and_covariates = pytest.mark.parametrize("covariates", [False, True], ids=["plain", "covariates"])


def truth(name, covariates=False):
    kind, params, options = TRUTHS[name]
    return kind.from_params(**params, **options, **({"covariates": list(PROFILES)} | EFFECTS if covariates else {}))


def unfitted(name, covariates=()):
    kind, _, options = TRUTHS[name]
    return kind(covariates, **{key: value for key, value in options.items() if key != "k"})


@cache
def simulated(name, covariates=False):
    return truth(name, covariates).simulate(CUSTOMERS, AGES, seed=1, covariates=PROFILES if covariates else None)


@cache
def fitted(name, covariates=False):
    return unfitted(name, list(PROFILES) if covariates else ()).fit(simulated(name, covariates))


@every_model
@plain_and_covariates
def test_gradients_match_finite_differences(name, covariates):
    model = truth(name, covariates)
    loss = mean_loss(model._likelihood, model._read(simulated(name, covariates)[:200])[0])
    centre = np.concatenate([np.log(model.params_[:4]), model.params_[4:]])
    for shift in ([0.3, -0.2, 0.4, 0.1], [-2, 3, 1, -4], [2, -4, -3, 3]):
        point = centre + np.pad(shift, (0, len(centre) - 4))
        slopes = [approx_fprime(point, lambda at: loss(at)[0], step) for step in (1e-5, -1e-5)]
        assert loss(point)[1] == pytest.approx(np.mean(slopes, axis=0), rel=1e-5, abs=1e-6)


@every_model
@plain_and_covariates
def test_a_fit_recovers_simulated_parameters(name, covariates):
    model, true = fitted(name, covariates), truth(name, covariates)
    summary = model.summary()
    assert model.converged_
    assert getattr(model, "k_", None) == getattr(true, "k_", None)
    assert ((summary.estimate - true.params_).abs() < 3.5 * summary.std_error).all()
    assert (summary.std_error < 0.25 * true.params_.abs()).all()
    assert summary.estimate.between(summary.ci_low, summary.ci_high, inclusive="neither").all()


def test_standard_errors_match_the_spread_of_estimates_across_samples():
    true, profiles = truth("mbg_nbd", covariates=True), {key: values[:3000] for key, values in PROFILES.items()}
    samples = [true.simulate(3000, 730, seed, profiles) for seed in range(40)]
    summaries = pd.concat(ModifiedBetaGeoNBD(list(PROFILES)).fit(rfm).summary() for rfm in samples).groupby("parameter")
    assert (summaries.estimate.std() / summaries.std_error.mean()).between(0.7, 1.4).all()


@every_model
@plain_and_covariates
def test_forecasts_match_what_simulated_customers_go_on_to_do(name, covariates):
    model, size, past, ahead = truth(name, covariates), 60_000, 6 * MONTH, 9 * MONTH
    profiles = {key: np.resize(values, size) for key, values in PROFILES.items()} if covariates else {}
    log = model.simulate_purchases(size, past + ahead, seed=2, covariates=profiles)
    before = log[log.days_since_first <= past].groupby("customer_id").days_since_first.agg(["size", "max"])
    before = before.reindex(range(size), fill_value=0)
    rfm = pd.DataFrame({"frequency": before["size"], "last": before["max"], "age": past} | profiles)
    for column, days in (("recency", rfm["last"]), ("age", rfm["age"])):
        rfm[f"{column}_{model.unit}"] = (days / model.period_days).round(0 if model.unit == "periods" else 2)
    actual = np.bincount(log.customer_id, minlength=size) - rfm.frequency

    chances, expected = model.purchase_distribution(rfm, ahead, up_to=3), model.expected_purchases(rfm, ahead)
    errors = pd.DataFrame({count: (actual.clip(upper=3) == count) - chances[count] for count in chances})
    errors["any"], errors["mean"] = (actual > 0) - model.p_purchase(rfm, ahead), actual - expected
    groups = errors.groupby([rfm.frequency.clip(upper=3), rfm["last"] > past * 0.7])
    assert (groups.mean().abs() < 4 * groups.sem()).all(axis=None)


@every_model
def test_new_customer_forecasts_match_simulation(name):
    model, size = truth(name), 100_000
    repeats = model.simulate(size, 12 * MONTH, seed=3).frequency
    assert model.new_customer_purchases(12 * MONTH) == pytest.approx(repeats.mean(), abs=4 * repeats.sem())
    assert model.new_customer_p_purchase(12 * MONTH) == pytest.approx((repeats > 0).mean(), abs=0.006)
    shares = np.bincount(repeats.clip(upper=10)) / size
    assert model.new_customer_distribution(12 * MONTH).to_numpy() == pytest.approx(shares, abs=0.006)


@every_model
def test_expected_purchases_are_the_mean_of_their_distribution(name):
    model, rfm = truth(name), simulated(name)[:20]
    mean = model.purchase_distribution(rfm, 45, up_to=120) @ np.arange(121)
    assert model.expected_purchases(rfm, 45).to_numpy() == pytest.approx(mean, rel=1e-6, abs=1e-9)


@every_model
@plain_and_covariates
def test_a_customers_forecast_does_not_depend_on_who_else_is_scored(name, covariates):
    model, rfm, days = truth(name, covariates), simulated(name, covariates)[:2000], np.arange(73) * MONTH / 2
    together = model.cumulative_purchases(rfm, days)
    for row in range(10):
        assert together[row, [1, 72]] == pytest.approx(
            model.cumulative_purchases(rfm[row : row + 1], days[[1, 72]])[0], 1e-9
        )
    weights = np.column_stack([0.99 ** np.arange(73), days < 100])
    assert model.weighted_purchases(rfm, days, weights) == pytest.approx(np.diff(together, prepend=0) @ weights)


@every_model
def test_a_covariate_with_no_effect_gives_the_plain_model(name):
    kind, params, options = TRUTHS[name]
    model = kind.from_params(**params, **options, covariates=["web"], purchasing_web=0, dropout_web=0)
    rfm = simulated(name, covariates=True)[:200]
    pd.testing.assert_frame_equal(model.predict(rfm), truth(name).predict(rfm), rtol=1e-9)


@every_model
def test_constant_and_repeated_covariates_are_named_and_change_nothing(name):
    rfm = simulated(name, covariates=True)[:1000].assign(same=0.1, shop=lambda table: 1 - table.web)
    with pytest.warns(ModelWarning, match="no effect: same, shop"):
        model = unfitted(name, ["web", "same", "shop"]).fit(rfm)
    pd.testing.assert_frame_equal(model.predict(rfm), unfitted(name, ["web"]).fit(rfm).predict(rfm), rtol=1e-5)


@every_model
@plain_and_covariates
def test_row_order_changes_nothing(name, covariates):
    shuffled = simulated(name, covariates).sample(frac=1, random_state=0)
    model = fitted(name, covariates)
    assert unfitted(name, model.covariates).fit(shuffled).to_json() == model.to_json()
    assert model.p_alive(shuffled).sort_index().equals(model.p_alive(simulated(name, covariates)))


@every_model
@plain_and_covariates
def test_a_saved_model_predicts_the_same(name, covariates, tmp_path):
    model, rfm = fitted(name, covariates), simulated(name, covariates)[:100]
    model.save(tmp_path / "model.json")
    for loaded in (type(model).load(tmp_path / "model.json"), copy.deepcopy(model)):
        assert loaded.predict(rfm).equals(model.predict(rfm))
        assert loaded.summary().equals(model.summary())
        assert loaded.new_customer_purchases(90) == model.new_customer_purchases(90)


@every_model
def test_a_seed_repeats_a_simulation(name):
    assert truth(name).simulate(50, 365, seed=4).equals(truth(name).simulate(50, 365, seed=4))
    assert not truth(name).simulate(50, 365, seed=4).equals(truth(name).simulate(50, 365, seed=5))


@every_model
@plain_and_covariates
def test_no_customers_get_no_forecasts(name, covariates):
    assert truth(name, covariates).predict(simulated(name, covariates)[:0]).shape == (0, 7)


@every_model
@pytest.mark.parametrize("row", [(2, 9, 8), (1.5, 4, 8), (-1, 0, 8), (0, 3, 8), (1, -1, 8), (1, 2, None), (1, 2, "x")])
def test_an_impossible_history_names_its_customer(name, row, histories):
    model = truth(name)
    rfm = histories((1, 2, 8), row, unit=model.unit).set_axis(["006", "007"])
    for call in (unfitted(name).fit, model.p_alive, model.predict):
        with pytest.raises(InvalidCustomer, match="Customer 007 has"):
            call(rfm)


@every_model
def test_nobody_repeating_says_how_much_data_is_needed(name):
    with pytest.raises(NotEnoughData, match="needs at least"):
        unfitted(name).fit(simulated(name).query("frequency == 0"))


@every_model
def test_a_history_of_under_three_gaps_warns(name):
    rfm = truth(name).simulate(3000, 2 * MONTH if name == "bg_bb" else 10, seed=0)
    with pytest.warns(ShortHistoryWarning, match="three typical gaps"):
        unfitted(name).fit(rfm)


def powers(low, high):
    return st.floats(low, high).map(lambda power: 10**power)


@st.composite
def extreme_history(draw, longest):
    age = draw(st.sampled_from([0, 1, longest]) | st.integers(0, longest))
    recency = draw(st.sampled_from([0, age]) | st.integers(0, age))
    most = min(recency, 5000)
    return draw(st.just(most) | st.integers(min(most, 1), most)), recency, age


@every_model
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(data=st.data())
def test_forecasts_are_sound_for_extreme_parameters_and_histories(name, data, histories):
    kind, params, options = TRUTHS[name]
    model = kind.from_params(**{key: data.draw(powers(-4, 5), label=key) for key in params}, **options)
    rows = data.draw(st.lists(extreme_history(int(30 * 365.25 / model.period_days)), min_size=1, max_size=4))
    rfm, days = histories(*rows, unit=model.unit), [0, 1, 30, 365, 10_957]

    alive, purchases = model.p_alive(rfm), model.cumulative_purchases(rfm, days)
    chances = np.column_stack([model.p_purchase(rfm, span) for span in days])
    assert alive.between(0, 1).all()
    assert np.isfinite(purchases).all()
    for values in (purchases, chances):
        assert values[:, 0] == pytest.approx(0, abs=1e-8)
        assert (values >= 0).all()
        assert (np.diff(values) >= -1e-6 * values[:, 1:] - 1e-8).all()
    assert (chances[:, -1] <= alive + 1e-9).all()
    assert (chances <= purchases * (1 + 1e-5) + 1e-8).all()
    distribution = model.purchase_distribution(rfm, 365, up_to=3)
    assert distribution.sum(axis=1).to_numpy() == pytest.approx(1)


@every_model
@pytest.mark.filterwarnings("ignore::clv_assets.models.ModelWarning")
@settings(derandomize=True, max_examples=8, deadline=None, database=None)
@given(data=st.data())
def test_any_valid_table_fits_to_finite_forecasts(name, data, histories):
    model = unfitted(name)
    rows = data.draw(st.lists(extreme_history(36 if name == "bg_bb" else 10_957), max_size=10))
    rfm = histories((1, 1, 1), (1, 1, 2), *rows, unit=model.unit).assign(log_gap_sum=0.0)
    forecasts = model.fit(rfm).predict(rfm)
    assert np.isfinite([*model.params_, model.log_likelihood_]).all()
    assert (np.isfinite(forecasts) & (forecasts >= 0)).all(axis=None)
