import duckdb
import mlflow
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from clv_assets.core.locations import local_tracking_uri
from clv_assets.core.project import load_project
from clv_assets.demos.subscribers import CHANNELS, PAYMENTS, PLANS, simulate_subscribers
from clv_assets.models.value import discount_factors
from clv_assets.runner import materialize
from tests.commands import clv

pytestmark = pytest.mark.slow


def published(out, query):
    with duckdb.connect(out / "clv.duckdb", read_only=True) as database:
        return database.sql(query).df()


@pytest.fixture(scope="module")
def out(public_data, tmp_path_factory):
    out = tmp_path_factory.mktemp("telco")
    materialize(load_project(public_data.parent / "projects" / "telco.toml"), out)
    return out


def test_telcos_summary_matches_the_reference(out):
    figures = published(out, "FROM subscription_summary").set_index("metric")["value"]
    expected = {
        "annual_retention": 0.91654,
        "margin_multiple": 6.867,
        "mean_annual_revenue": 777.14,
        "clv_perpetuity": 907.28,
        "clv_perpetuity_plus_5_points": 1529.94,
    }
    assert figures[list(expected)].to_dict() == pytest.approx(expected, rel=1e-4)


def test_telcos_scores_rank_well_without_total_charges(out):
    scores = published(out, "FROM subscription_scores")
    assert len(scores) == 7043
    assert roc_auc_score(scores["churned"], scores["churn_propensity"]) >= 0.845
    assert ((scores["clv"] == 0) == scores["churned"]).all()
    assert published(out, "FROM subscription_attributes WHERE NOT used")["attribute"].tolist() == ["TotalCharges"]
    assert "One more point of retention is worth" in (out / "report.html").read_text(encoding="utf-8")


def test_beyond_telcos_last_tenure_the_curve_is_marked_and_keeps_falling(out):
    curves = published(out, "FROM survival_curves WHERE segment = 'all' ORDER BY months").set_index("curve")
    observed, beyond = curves.loc["subscription"], curves.loc["subscription_extrapolated"]
    assert (observed["months"].max(), beyond["months"].min()) == (72, 73)
    assert (pd.concat([observed.tail(1), beyond])["survival"].diff()[1:] < -0.001).all()


def test_a_channels_value_compounds_its_churn_over_the_whole_horizon(tmp_path):
    simulate_subscribers(9000).to_csv(tmp_path / "s.csv", index=False)
    clv("run", tmp_path / "s.csv", "--out", tmp_path / "out")
    values = published(tmp_path / "out", "FROM channel_value").set_index("channel")["value"]
    months = np.arange(36)
    for channel, effect in CHANNELS.items():
        # The simulation's hazards are gamma, so the share who pay each month has a closed form.
        revenue = [
            price * (1 + months * 0.05 / 1.5 * np.exp(effect + of_plan + of_payment)) ** -1.5
            for price, of_plan in PLANS.values()
            for of_payment in PAYMENTS.values()
        ]
        assert values[channel] == pytest.approx(np.mean(revenue, axis=0) @ discount_factors(36, 0.1), rel=0.05)


def test_every_fit_loads_from_mlflow_and_predicts(out, telco, monkeypatch):
    monkeypatch.setenv("MLFLOW_ALLOW_PICKLE_DESERIALIZATION", "false")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", local_tracking_uri(out))
    runs = published(out, "FROM model_fits").set_index("model")["mlflow_run_id"]
    classifiers = ["logistic", "decision_tree", "random_forest", "naive_bayes", "boosted_trees", "churn_propensity"]
    for name in [*classifiers, "cox", "sbg", "parametric_tail", "subscription_published"]:
        predicted = mlflow.pyfunc.load_model(f"runs:/{runs[name]}/model").predict(telco.head(50))
        assert len(predicted) == 50
        assert predicted.iloc[:, 0].std() > 0
