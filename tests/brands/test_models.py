from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import softmax

from clv_assets.brands.baskets import lift_table
from clv_assets.brands.chain import lapse_chances
from clv_assets.brands.hmm import HiddenMarkov
from clv_assets.brands.logit import Logit
from clv_assets.brands.value import purchases_if_retained
from clv_assets.models import ModifiedBetaGeoNBD
from clv_assets.models.value import DAYS_PER_MONTH, discount_factors

TRUE_HMM = HiddenMarkov(
    np.array([0.3, 0.7]), np.array([[0.9, 0.1], [0.2, 0.8]]), np.array([[0.7, 0.2, 0.1], [0.1, 0.1, 0.8]])
)


def draw(rng, chances):
    return (rng.random((len(chances), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)


def test_logit_and_its_clustered_errors_match_statsmodels():
    rng, customer = np.random.default_rng(0), np.repeat(np.arange(5000), 5)
    table = pd.DataFrame({"a": rng.integers(5, size=5000)[customer], "b": rng.integers(2, size=25_000)})
    taste = rng.normal(size=(5000, 3))[customer]
    outcome = draw(rng, softmax(table.to_numpy() @ [[0, 0.3, -0.2], [0, -0.5, 0.4]] + taste, axis=1))
    ours = Logit.fit(table, outcome, offset := np.zeros((len(table), 3)))
    theirs = sm.MNLogit(outcome, ours.design(table)).fit(disp=0, cov_type="cluster", cov_kwds={"groups": customer})
    np.testing.assert_allclose(ours.chances(table, offset), theirs.predict(), atol=0.002)
    assert ours.log_likelihood == pytest.approx(theirs.llf, abs=0.05)
    against_first = np.kron([[-1, 1, 0], [-1, 0, 1]], np.eye(3))
    covariance = against_first @ ours.covariance(table, outcome, offset, pd.Series(customer)) @ against_first.T
    np.testing.assert_allclose(np.sqrt(np.diag(covariance)), theirs.bse.T.ravel(), rtol=0.01)


def test_the_chains_chance_of_lapsing_is_the_sum_over_its_paths():
    chain, expected = np.random.default_rng(0).dirichlet(np.ones(8), 8), 0
    for path in product(range(8), repeat=4):
        chance, segment, without, lapsed = 1, 3, 1, False
        for step in path:
            chance *= chain[segment, step]
            if step:
                segment, without = step, without + 1 if step in (3, 6, 7) else 0
            lapsed |= without == 3
        expected += chance * lapsed
    assert lapse_chances(chain, churn_after=3, months=4)[3, 1] == pytest.approx(expected)


def test_hmm_likelihood_and_last_state_are_sums_over_paths():
    seen, ends = [1, 0, 3, 2], np.zeros(2)
    for path in product(range(2), repeat=4):
        emitted = [TRUE_HMM.emission[state, symbol - 1] for state, symbol in zip(path, seen, strict=True) if symbol]
        ends[path[-1]] += TRUE_HMM.start[path[0]] * TRUE_HMM.transition[path[:-1], path[1:]].prod() * np.prod(emitted)
    padded = np.array([[*seen, -1, -1]])
    assert TRUE_HMM.log_likelihoods(padded)[0] == pytest.approx(np.log(ends.sum()))
    np.testing.assert_allclose(TRUE_HMM.last_states(padded)[0], ends / ends.sum())


def test_hmm_recovers_its_parameters_through_gaps_and_unequal_lengths():
    rng = np.random.default_rng(0)
    state, steps = draw(rng, np.tile(TRUE_HMM.start, (4000, 1))), []
    for _ in range(12):
        steps.append((draw(rng, TRUE_HMM.emission[state]) + 1) * (rng.random(4000) > 0.15))
        state = draw(rng, TRUE_HMM.transition[state])
    sequences = np.where(np.arange(12) < rng.integers(1, 13, (4000, 1)), np.transpose(steps), -1)
    fitted, _, converged = HiddenMarkov.fit(sequences, states=2, symbols=3)
    fitted = fitted.reordered(np.argsort(-fitted.emission[:, 0]))
    assert converged
    for part in ("start", "transition", "emission"):
        np.testing.assert_allclose(getattr(fitted, part), getattr(TRUE_HMM, part), atol=0.03)


def test_lift_finds_a_real_link_and_keeps_its_error_rate_though_customers_have_tastes():
    rng, baskets = np.random.default_rng(0), 20
    customers = pd.DataFrame({"hand": np.arange(1000) % 50, "segment": rng.integers(1, 3, 1000)})
    having = pd.DataFrame(rng.binomial(baskets, rng.beta(0.5, 2, (1000, 600)))).add_prefix("unrelated ")
    having["linked"] = rng.binomial(baskets, 0.1 * customers["segment"])
    counts = customers.join(having).groupby(["hand", "segment"]).sum().rename_axis(columns="category").stack()
    totals = customers.value_counts().mul(baskets).rename("baskets").reset_index()
    table = lift_table(pd.concat([counts.rename("baskets").reset_index(), totals]), []).query("segment == 2")
    linked = table["category"] == "linked"
    assert table.loc[linked, "lift"].item() == pytest.approx(0.2 / 0.15, rel=0.05)
    assert table.loc[linked, "q_value"].item() < 1e-6
    assert 0.025 < (table.loc[~linked, "p_value"] < 0.05).mean() < 0.075


def test_value_if_retained_is_what_simulated_customers_who_buy_in_time_go_on_to_buy():
    r, alpha, a, b, frequency, age, size = 0.7, 30, 0.8, 4, 3, 200, 200_000
    rng, factors = np.random.default_rng(0), discount_factors(12, 0.1)
    # The posterior of a living customer, from Batislam, Denizel and Filiztekin's likelihood.
    rate, dropout = rng.gamma(r + frequency, 1 / (alpha + age), size), rng.beta(a, b + frequency + 1, size)
    left, monthly = rng.geometric(dropout), rng.poisson(rate[:, None] * DAYS_PER_MONTH, (size, 12))
    bought = np.diff(np.minimum(monthly.cumsum(axis=1), left[:, None]), prepend=0)
    expected = (bought[bought[:, :2].any(axis=1)] @ factors).mean()
    rfm = pd.DataFrame({"frequency": frequency, "recency_days": [20, 190], "age_days": age})
    model = ModifiedBetaGeoNBD.from_params(r=r, alpha=alpha, a=a, b=b)
    np.testing.assert_allclose(purchases_if_retained(model, rfm, 2, factors), expected, rtol=0.01)


def test_a_daily_buyer_long_silent_has_a_finite_value_if_retained():
    model = ModifiedBetaGeoNBD.from_params(r=0.7, alpha=30, a=0.8, b=4)
    rfm = pd.DataFrame({"frequency": [1000], "recency_days": 1000, "age_days": 3000})
    assert 50 < purchases_if_retained(model, rfm, 1, np.ones(12)).item() < 122
