"""Lifetime value, agreement with lifetimes, and the awkward customer bases."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.special import betainc

from clv_assets import models, summarize
from clv_assets.models import (
    BetaGeoBetaBinomial,
    BetaGeoNBD,
    GammaGamma,
    InvalidCustomer,
    ModifiedBetaGeoCNBD,
    ModifiedBetaGeoNBD,
    ParetoNBD,
    lifetime_value,
    subscriptions,
)
from clv_assets.models.value import discount_factors

continuous = pytest.mark.parametrize("kind", [BetaGeoNBD, ModifiedBetaGeoNBD, ParetoNBD])


def test_importing_the_estimators_loads_nothing_heavy():
    code = "import sys, clv_assets.models; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"dagster", "duckdb", "mlflow", "sklearn", "scipy.stats", "lifetimes", "statsmodels"} & set(loaded)


def test_the_subscription_and_selection_estimators_import_from_the_same_place():
    for name in [*subscriptions.__all__, "ChurnClassifier", "ChurnPropensity", "Heckman"]:
        assert getattr(models, name).__name__ == name


def test_each_month_is_discounted_from_its_middle():
    assert discount_factors(13, 0.1)[[0, 12]] == pytest.approx([1.1 ** (-1 / 24), 1.1 ** (-25 / 24)])


def test_lifetime_value_is_discounted_monthly_revenue_times_margin(cdnow):
    model, spend = BetaGeoNBD().fit(cdnow), GammaGamma().fit(cdnow)
    revenue = [
        model.expected_purchases(cdnow, months * 365.25 / 12) * spend.expected_spend(cdnow) for months in (1, 2, 12)
    ]
    assert lifetime_value(model, spend, cdnow, 12, 0).to_numpy() == pytest.approx(revenue[2])
    by_hand = 0.3 * (revenue[0] / 1.2 ** (0.5 / 12) + (revenue[1] - revenue[0]) / 1.2 ** (1.5 / 12))
    assert lifetime_value(model, spend, cdnow, 2, 0.2, margin=0.3).to_numpy() == pytest.approx(by_hand)


@pytest.mark.parametrize("options", [{"horizon_months": 0}, {"annual_discount_rate": -0.1}, {"margin": 30}])
def test_a_senseless_value_setting_is_named(cdnow, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        lifetime_value(BetaGeoNBD().fit(cdnow), GammaGamma().fit(cdnow), cdnow, **options)


@continuous
def test_lifetimes_forecasts_the_same_from_our_parameters(kind, cdnow):
    model, columns = kind().fit(cdnow), (cdnow.frequency, cdnow.recency_days, cdnow.age_days)
    fitter = model.to_lifetimes(cdnow)
    assert model.p_alive(cdnow).to_numpy() == pytest.approx(fitter.conditional_probability_alive(*columns), rel=1e-8)
    assert model.expected_purchases(cdnow, 273).to_numpy() == pytest.approx(fitter.predict(273, *columns), rel=1e-8)
    assert model.new_customer_purchases(273) == pytest.approx(fitter.expected_number_of_purchases_up_to_time(273))
    assert fitter.summary["se(coef)"].equals(model.std_errors_)
    assert fitter.generate_new_data(size=2357)["T"].tolist() == fitter.data["T"].tolist()


def test_lifetimes_agrees_on_bg_bb_and_spend(cdnow, donations):
    model, rfm = BetaGeoBetaBinomial().fit(donations), donations.drop_duplicates()
    fitter, columns = model.to_lifetimes(), (rfm.frequency, rfm.recency_periods, rfm.age_periods)
    assert model.p_alive(rfm).to_numpy() == pytest.approx(fitter.conditional_probability_alive(1, *columns))
    assert model.expected_purchases(rfm, days=5 * 365.25).to_numpy() == pytest.approx(fitter.predict(5, *columns))
    spend = GammaGamma().fit(cdnow)
    theirs = spend.to_lifetimes().conditional_expected_average_profit(cdnow.frequency, cdnow.monetary_value.fillna(0))
    assert spend.expected_spend(cdnow).to_numpy() == pytest.approx(theirs)


def test_what_lifetimes_lacks_is_refused(cdnow):
    for model in (ModifiedBetaGeoCNBD(k=2), BetaGeoNBD(["mean_purchase_value"])):
        with pytest.raises(ValueError, match="cannot hold"):
            model.fit(cdnow).to_lifetimes()


@pytest.mark.parametrize(("a", "b"), [(1e-3, 1e-3), (1e-3, 1e4), (1, 0.01), (40, 2), (3e4, 1e5)])
@pytest.mark.parametrize("k", [1, 4])
def test_beta_geometric_forecasts_match_the_series_that_defines_them(a, b, k, histories):
    model = ModifiedBetaGeoCNBD.from_params(r=0.5, alpha=3, a=a, b=b, k=k)
    for frequency, age in [(0, 0), (1, 1), (5000, 10_957)]:
        n = np.arange(1, 40_000)
        stays = np.cumprod((b + frequency + n - 1) / (a + b + frequency + n - 1))
        series = stays @ betainc(n * k, 0.5 + k * frequency, 1000 / (3 + age + 1000))
        assert model.expected_purchases(histories((frequency, age, age)), 1000)[0] == pytest.approx(series, rel=1e-6)


@pytest.mark.parametrize(("alpha", "s", "beta"), [(1e-3, 0.01, 1e4), (1e4, 30, 0.01), (5, 1e4, 1e7), (5, 0.5, 5)])
def test_pareto_nbd_p_alive_matches_adaptive_quadrature(alpha, s, beta, histories):
    def odds_of_leaving(log_time, frequency, age):
        time = np.exp(log_time)
        silent = ((alpha + age) / (alpha + time)) ** (0.5 + frequency) * ((beta + age) / (beta + time)) ** s
        return silent * s * time / (beta + time)

    model = ParetoNBD.from_params(r=0.5, alpha=alpha, s=s, beta=beta)
    for frequency, recency, age in [(0, 0, 1), (0, 0, 10_957), (3, 5, 400), (5000, 10_950, 10_957)]:
        odds = quad(odds_of_leaving, np.log(recency or 1e-20), np.log(age), (frequency, age), limit=200)[0]
        assert model.p_alive(histories((frequency, recency, age)))[0] == pytest.approx(1 / (1 + odds), rel=1e-7, abs=0)


@continuous
def test_when_nobody_drops_out_everyone_is_alive_and_the_forecast_is_the_rate(kind):
    rng = np.random.default_rng(0)
    frequency = rng.poisson(rng.gamma(3, 1 / 60, 3000) * 365)
    recency = np.where(frequency > 0, 365 * rng.beta(np.maximum(frequency, 1), 1), 0)
    rfm = pd.DataFrame({"frequency": frequency, "recency_days": recency, "age_days": 365})
    model = kind().fit(rfm)
    assert model.converged_
    assert model.p_alive(rfm).mean() > 0.99
    assert model.expected_purchases(rfm, 365).sum() == pytest.approx(frequency.sum(), rel=0.01)


@continuous
@pytest.mark.filterwarnings("ignore::clv_assets.models.ModelWarning")
@pytest.mark.parametrize(("customers", "alpha", "days"), [(20, 20, 365), (5000, 30_000, 365), (2000, 20, 30)])
def test_few_customers_few_repeats_or_one_month_still_forecast_the_right_order(kind, customers, alpha, days):
    true = ParetoNBD.from_params(r=0.8, alpha=alpha, s=0.6, beta=150)
    rfm = true.simulate(customers, days)
    assert 0.5 < kind().fit(rfm).expected_purchases(rfm, 30).sum() / true.expected_purchases(rfm, 30).sum() < 2


def test_a_fit_on_few_repeat_buyers_says_so(cdnow):
    with pytest.warns(UserWarning, match=r"Only \d+ customers bought again"):
        BetaGeoNBD().fit(cdnow[:20])


def test_gaps_that_cannot_add_up_to_recency_name_their_customer(cdnow):
    with pytest.raises(InvalidCustomer, match=r"Customer 1 .* log_gap_sum"):
        ModifiedBetaGeoCNBD().fit(cdnow.assign(log_gap_sum=cdnow.recency_days))


def test_the_gaps_that_mbg_cnbd_k_needs_come_from_summarize_on_request(cdnow_orders, cdnow):
    orders = cdnow_orders[["customer_id", "date", "amount"]]
    with pytest.raises(ValueError, match="gaps=True"):
        ModifiedBetaGeoCNBD().fit(summarize(orders, "1997-10-01"))
    ours, by_hand = (ModifiedBetaGeoCNBD(k=2).fit(rfm) for rfm in (summarize(orders, "1997-10-01", gaps=True), cdnow))
    assert ours.log_likelihood_ == pytest.approx(by_hand.log_likelihood_, rel=1e-9)


def test_misuse_says_what_to_do(cdnow):
    with pytest.raises(AttributeError, match="call fit"):
        BetaGeoNBD().p_alive(cdnow)
    with pytest.raises(ValueError, match='no column "age_days"'):
        BetaGeoNBD().fit(cdnow.rename(columns={"age_days": "T"}))
    with pytest.raises(ValueError, match="needs the parameters r, alpha, s, beta"):
        ParetoNBD.from_params(r=1, alpha=1, a=1, b=1)
    with pytest.raises(ValueError, match='holds the model "bg_nbd"'):
        ParetoNBD.from_json(BetaGeoNBD().fit(cdnow).to_json())
    with pytest.raises(ValueError, match="time ahead"):
        BetaGeoNBD().fit(cdnow).expected_purchases(cdnow, -1)


@pytest.mark.parametrize("page", ["library.md", "from-lifetimes.md"])
def test_the_examples_in_the_manual_run_and_fit_cdnow(page):
    text, names = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), names)
    assert names["model"].params_["r"] == pytest.approx(0.2426, abs=1e-4)
