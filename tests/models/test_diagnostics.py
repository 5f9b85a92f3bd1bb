import numpy as np
import pytest

from clv_assets.models import BetaGeoBetaBinomial, BetaGeoNBD, ParetoNBD, diagnostics


@pytest.fixture(scope="module")
def model(cdnow):
    return BetaGeoNBD().fit(cdnow)


def test_repeat_purchase_counts_match_lifetimes_probabilities(model, cdnow):
    table, fitter = diagnostics.repeat_purchases(model, cdnow), model.to_lifetimes()
    assert table.actual_customers.tolist() == [1411, 439, 214, 100, 62, 38, 29, 64]
    ages = cdnow.age_days.value_counts()
    theirs = [
        sum(fitter.probability_of_n_purchases_up_to_time(age, n) * ages[age] for age in ages.index) for n in range(7)
    ]
    assert table.expected_customers.tolist() == pytest.approx([*theirs, 2357 - sum(theirs)])


@pytest.mark.parametrize("kind", [ParetoNBD, BetaGeoBetaBinomial])
def test_the_true_model_expects_the_counts_that_it_simulates(kind):
    true = kind.from_params(**dict(zip(kind.parameters, [1, 4, 0.7, 9], strict=True)))
    rfm = true.simulate(20_000, np.resize(np.arange(12), 20_000) * true.period_days)
    table = diagnostics.repeat_purchases(true, rfm)
    assert ((table.actual_customers - table.expected_customers).abs() < 4 * table.expected_customers**0.5).all()


def test_tracking_adds_up_each_customers_curve_into_the_holdout(model, cdnow, cdnow_orders):
    repeats = diagnostics.repeats_by_day(cdnow, cdnow_orders.customer_id, cdnow_orders.date)
    table = diagnostics.tracking(model, cdnow, repeats)
    assert table.actual_cumulative["1997-09-30"] == 2457
    assert table.actual_purchases.sum() == 2457 + 1882
    expected = model.to_lifetimes().expected_number_of_purchases_up_to_time(cdnow.age_days + 273).sum()
    assert [table.expected_cumulative.iloc[-1], table.expected_purchases.sum()] == pytest.approx([expected, expected])


def test_holdout_means_add_up_to_the_holdout(model, cdnow, cdnow_orders):
    holdout = cdnow_orders[cdnow_orders.date >= "1997-10-01"].groupby("customer_id").date.nunique()
    table = diagnostics.holdout_by_frequency(model, cdnow, holdout, days=273)
    assert table.customers @ table.actual_purchases == pytest.approx(1882)
    assert table.customers @ table.expected_purchases == pytest.approx(model.expected_purchases(cdnow, 273).sum())
    with pytest.raises(ValueError, match="shares no customer"):
        diagnostics.holdout_by_frequency(model, cdnow, holdout.rename(str), days=273)


def test_matrices_hold_the_oldest_customers_forecasts_and_no_impossible_cell(model, cdnow):
    fitter = model.to_lifetimes()
    alive, purchases = diagnostics.p_alive_matrix(model, cdnow), diagnostics.frequency_recency_matrix(model, cdnow, 30)
    assert alive.loc[136, 3] == pytest.approx(fitter.conditional_probability_alive(3, 136, 272)[0])
    assert purchases.loc[136, 3] == pytest.approx(fitter.predict(30, 3, 136, 272))
    assert np.isnan([alive.loc[0, 3], alive.loc[136, 0]]).all()


def test_a_customers_p_alive_falls_in_silence_and_jumps_at_a_purchase(model, histories):
    dates = ["1997-03-01", "1997-01-01", "1997-01-11", "1997-01-11", "1998-01-01"]
    path = diagnostics.customer_path(model, dates, until="1997-06-30", days=90)
    change = path.p_alive.diff()
    assert change["1997-03-01"] > 0
    assert (change["1997-03-02":] < 0).all()
    assert path.expected_purchases.iloc[-1] == pytest.approx(model.expected_purchases(histories((2, 59, 180)), 90)[0])


def test_a_donors_path_moves_a_year_at_a_time(donations, histories):
    model = BetaGeoBetaBinomial().fit(donations)
    path = diagnostics.customer_path(model, ["1995-06-01", "1997-01-05", "1997-12-01"], until="2001-12-31")
    assert len(path) == 7
    assert path.p_alive.iloc[-1] == pytest.approx(model.p_alive(histories((1, 2, 6), unit="periods"))[0])
