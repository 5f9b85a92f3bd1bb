import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from clv_assets.models import ModelWarning, NotEnoughData
from clv_assets.models.selection import Heckman, Regression

CONVERSION = ["nwifeinc", "educ", "exper", "exper2", "age", "kids5", "kids618"]
VALUE = ["educ", "exper", "exper2"]


@pytest.fixture(scope="module")
def mroz(public_data):
    people = pd.read_csv(public_data / "mroz.csv")
    return people.assign(exper2=people["exper"] ** 2, log_wage=np.log(people["wage"].where(people["lfp"] == 1)))


def prospects(rows, seed, rho=0.7):
    """The value's true slope is 1. The keen convert more and are worth more, which hides part of it."""
    rng = np.random.default_rng(seed)
    x, offer, keenness, noise = rng.normal(size=(4, rows))
    converted = x + offer + keenness > 0
    value = pd.Series(x + rho * keenness + np.sqrt(1 - rho**2) * noise).where(converted)
    return pd.DataFrame(
        {"x": x, "offer": offer, "converted": converted * 1, "value": value, "stays": (value > 0.5) * 1}
    )


def test_heckman_matches_wooldridge_on_mroz(mroz):
    model = Heckman(CONVERSION, VALUE).fit(mroz, "lfp", "log_wage")
    assert model.params_.tolist() == pytest.approx([-0.578103, 0.109066, 0.043887, -0.000859, 0.032262], abs=1e-6)
    assert model.std_errors_.tolist() == pytest.approx([0.305006, 0.015523, 0.016261, 0.000439, 0.133625], abs=1e-6)
    assert (model.sigma_, model.rho_) == pytest.approx((0.663629, 0.048614), abs=1e-6)
    assert model.notes_ == []


def test_the_correction_recovers_a_slope_that_selection_hides():
    model = Heckman(["x", "offer"], ["x"]).fit(prospects(20_000, 0), "converted", "value")
    assert model.params_["x"] == pytest.approx(1, abs=0.03)
    assert model.uncorrected_.params_["x"] < 0.85
    assert model.rho_ == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize(("link", "outcome"), [("identity", "value"), ("probit", "stays")])
def test_standard_errors_match_the_spread_over_samples(link, outcome):
    fits = [Heckman(["x", "offer"], ["x"], link).fit(prospects(1500, s, 0.9), "converted", outcome) for s in range(200)]
    spread = np.std([fit.params_ for fit in fits], axis=0)
    assert np.mean([fit.std_errors_ for fit in fits], axis=0) == pytest.approx(spread, rel=0.12)


def test_chance_times_value_adds_up_to_what_prospects_brought():
    table = prospects(20_000, 1)
    predicted = Heckman(["x", "offer"], ["x"]).fit(table, "converted", "value").predict(table)
    assert predicted.prod(axis=1).sum() == pytest.approx(table["value"].sum(), rel=0.02)


@pytest.mark.parametrize("conversion_features", [["x"], ["x", "idle"]])
def test_warns_when_no_variable_drives_conversion_alone(conversion_features):
    table = prospects(2000, 2).assign(idle=np.arange(2000) % 2)
    with pytest.warns(ModelWarning, match="drives conversion alone"):
        Heckman(conversion_features, ["x"]).fit(table, "converted", "value")


def test_a_saved_model_predicts_the_same():
    table = prospects(500, 3)
    model = Heckman(["x", "offer"], ["x"], "probit").fit(table, "converted", "stays")
    pd.testing.assert_frame_equal(Heckman.from_json(model.to_json()).predict(table), model.predict(table))


def test_a_feature_that_gives_conversion_away_is_refused():
    table = prospects(500, 4)
    with pytest.raises(NotEnoughData, match="away"):
        Regression(["leak"], "logit").fit(table.assign(leak=table["converted"]), "converted")


def test_importing_the_estimator_does_not_load_statsmodels():
    code = "import sys, clv_assets.models.selection; sys.exit('statsmodels' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
