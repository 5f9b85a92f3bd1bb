import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from clv_assets.models import GammaGamma, InvalidCustomer, ModelWarning, NotEnoughData
from clv_assets.models.gamma_gamma import spend_loss

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
both = pytest.mark.parametrize("first_orders", [False, True])


def simulated(q=4, customers=20_000, repeats=2):
    frequency = pd.DataFrame({"frequency": np.random.default_rng(0).poisson(repeats, customers)})
    return GammaGamma.from_params(p=6, q=q, gamma=15).simulate(frequency, seed=1)


def observed(rfm, first_orders):
    return rfm["mean_purchase_value" if first_orders else "monetary_value"]


def test_gradients_match_finite_differences():
    rfm = simulated(customers=200)
    loss = spend_loss(rfm.frequency.to_numpy() + 1.0, rfm.mean_purchase_value.to_numpy())
    for point in np.log([[6, 4, 15], [0.1, 0.5, 900], [300, 80, 0.2]]):
        slopes = [approx_fprime(point, lambda at: loss(at)[0], step) for step in (1e-5, -1e-5)]
        assert loss(point)[1] == pytest.approx(np.mean(slopes, axis=0), rel=1e-6, abs=1e-8)


@both
def test_a_fit_recovers_simulated_parameters(first_orders):
    summary = GammaGamma(first_orders).fit(simulated()).summary()
    assert ((summary.estimate - [6, 4, 15]).abs() < 3 * summary.std_error).all()
    assert (summary.std_error < 0.1 * summary.estimate).all()


def test_expected_spend_matches_the_next_simulated_purchase():
    rfm = simulated(customers=100_000)
    first = rfm.mean_purchase_value * (rfm.frequency + 1) - (rfm.monetary_value * rfm.frequency).fillna(0)
    expected = GammaGamma.from_params(p=6, q=4, gamma=15).expected_spend(rfm)  # which never sees the first purchase
    errors = (first - expected).groupby(pd.qcut(expected, 8, duplicates="drop"), observed=True)
    assert (errors.mean().abs() < 4 * errors.sem()).all()


@both
@pytest.mark.parametrize("q", [0.6, 0.9, 1.05])
def test_a_heavy_tail_keeps_spend_near_the_observed_mean(q, first_orders):
    rfm = simulated(q, customers=3000)
    with pytest.warns(ModelWarning, match="held to that mean"):
        model = GammaGamma(first_orders).fit(rfm)
    spend, seen = model.expected_spend(rfm), observed(rfm, first_orders)
    assert (spend > 0).all()
    assert spend.mean() == pytest.approx(seen.mean(), rel=0.05)
    assert (spend / seen).median() == pytest.approx(1, abs=0.15)
    theirs = model.to_lifetimes().conditional_expected_average_profit(rfm.frequency + first_orders, seen.fillna(0))
    assert spend.to_numpy() == pytest.approx(theirs)


def test_given_parameters_with_no_mean_fall_back_on_observed_means():
    rfm = pd.DataFrame({"frequency": [0, 1, 4], "monetary_value": [None, 10, 30]})
    assert GammaGamma.from_params(p=6, q=0.8, gamma=15).expected_spend(rfm).tolist() == [20, 10, 30]


@pytest.mark.parametrize("price", [9.99, 0])
def test_one_price_is_forecast_as_that_price(price):
    rfm = pd.DataFrame({"frequency": [0, 1, 5, 2], "monetary_value": [None, price, price, price]})
    model = GammaGamma.from_json(GammaGamma().fit(rfm).to_json())
    assert model.expected_spend(rfm).to_numpy() == pytest.approx(price, rel=1e-12)


@pytest.mark.parametrize("repeats", [2, 0])
def test_one_purchase_ten_times_the_usual_raises_the_forecast_but_is_shrunk(repeats):
    model = GammaGamma(first_orders=True).fit(simulated(repeats=repeats))
    small, large = model.expected_spend(pd.DataFrame({"frequency": 0, "mean_purchase_value": [10, 300]}))
    assert 10 < small < model.new_customer_spend() < large < 300


def test_free_orders_lower_the_forecast_so_that_means_still_agree():
    rfm = simulated()
    rfm.loc[::5, "mean_purchase_value"] = 0
    model = GammaGamma(first_orders=True).fit(rfm)
    assert (model.expected_spend(rfm) > 0).all()
    assert [model.expected_spend(rfm).mean(), model.new_customer_spend()] == pytest.approx([24, 24], rel=0.02)


def test_an_unknown_amount_gets_the_population_mean():
    rfm = pd.DataFrame({"frequency": [3], "monetary_value": pd.array([None], dtype="Float64")})
    assert GammaGamma.from_params(p=6, q=4, gamma=15).expected_spend(rfm)[0] == 30


@pytest.mark.parametrize("rfm", [simulated(repeats=0, customers=9), simulated(customers=9).assign(monetary_value=None)])
def test_no_repeat_amounts_are_not_enough_data(rfm):
    with pytest.raises(NotEnoughData, match="repeat purchase with an amount"):
        GammaGamma().fit(rfm)


@pytest.mark.parametrize("value", [-1, np.inf, "ten"])
def test_an_impossible_amount_names_its_customer(value):
    rfm = pd.DataFrame({"customer_id": ["a", "b"], "frequency": 1, "monetary_value": [5, value]})
    with pytest.raises(InvalidCustomer, match="Customer b has monetary_value"):
        GammaGamma().fit(rfm)


@both
def test_row_order_and_saving_change_nothing(first_orders):
    rfm = simulated().round(0)
    model = GammaGamma(first_orders).fit(rfm)
    again = GammaGamma.from_json(GammaGamma(first_orders).fit(rfm.sample(frac=1, random_state=0)).to_json())
    assert again.predict(rfm).equals(model.predict(rfm))


def test_the_currency_only_scales_the_forecast():
    rfm = simulated(customers=1000)
    scaled = rfm.assign(monetary_value=rfm.monetary_value * 1e7)
    in_units, in_millions = (GammaGamma().fit(table).expected_spend(table) for table in (rfm, scaled))
    assert in_millions.to_numpy() == pytest.approx(in_units * 1e7, rel=1e-6)


def test_frequency_and_spend_correlate_on_cdnow_as_fader_and_hardie_found(cdnow):
    assert GammaGamma().fit(cdnow).frequency_correlation_ == pytest.approx(0.11, abs=0.005)


@pytest.mark.filterwarnings("ignore::clv_assets.models.ModelWarning")
@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(1, 5000), st.floats(0.01, 1e9)), min_size=1, max_size=8))
def test_any_amounts_give_forecasts_within_their_range(rows):
    rfm = pd.DataFrame([*rows, (0, None)], columns=["frequency", "monetary_value"])
    spend = GammaGamma().fit(rfm).expected_spend(rfm)
    assert spend.between(rfm.monetary_value.min() / 1.11, rfm.monetary_value.max() * 1.11).all()
