import numpy as np
import pytest

from clv_assets.models import BetaGeoNBD, GammaGamma
from clv_assets.purchase_models.checks import dependence, disagreements
from clv_assets.purchase_models.diagnosis import merged_notes
from clv_assets.purchase_models.fitting import tracked

TRUTH = BetaGeoNBD.from_params(r=0.8, alpha=20, a=0.7, b=3)


@pytest.fixture(scope="module")
def rfm():
    return GammaGamma.from_params(p=6, q=4, gamma=15).simulate(TRUTH.simulate(2000, 365))


def test_lifetimes_agrees_with_a_good_fit_and_exposes_a_bad_one(rfm):
    model = BetaGeoNBD().fit(rfm)
    assert disagreements(model, rfm) == []
    model.params_["r"] *= 1.2
    at_ours, at_its_own = disagreements(model, rfm)
    assert "At our BG/NBD parameters" in at_ours
    assert "own BG/NBD fit" in at_its_own


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(3))
def test_the_cross_check_raises_no_false_alarm_when_nobody_drops_out(seed):
    rfm = BetaGeoNBD.from_params(r=1e4, alpha=2e5, a=1e-4, b=1e4).simulate(300, 365, seed)
    assert disagreements(BetaGeoNBD().fit(rfm), rfm) == []


@pytest.mark.filterwarnings("ignore::clv_assets.models.ModelWarning")
def test_spend_that_rises_with_frequency_is_reported(rfm):
    assert dependence(GammaGamma().fit(rfm)) == []
    (problem,) = dependence(GammaGamma().fit(rfm.assign(monetary_value=rfm.monetary_value * np.sqrt(rfm.frequency))))
    assert "spend more on each purchase" in problem


@pytest.mark.filterwarnings("error")
def test_a_model_that_cannot_be_fitted_and_a_short_history_become_notes_said_once(rfm):
    unfitted, short = tracked(BetaGeoNBD(), rfm[rfm.frequency == 0]), tracked(BetaGeoNBD(), TRUTH.simulate(2000, 10))
    assert ("bg_nbd" in unfitted, "bg_nbd" in short) == (False, True)
    notes = merged_notes({"a": unfitted["remarks"], "b": short["remarks"], "c": short["remarks"]})
    assert notes.note.str[:14].tolist() == ["a: Not fitted.", "b, c: The hist"]
