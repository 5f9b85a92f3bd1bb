"""Whole projects, through the command line."""

import re
from pathlib import Path

import mlflow
import numpy as np
import pytest

from clv_assets.core.locations import local_tracking_uri
from clv_assets.core.store import Outputs
from clv_assets.demos.brand import PROJECT, simulate_baskets
from tests.commands import clv, query

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    clv("demo", "brand", "--out", out := tmp_path_factory.mktemp("demo"))
    return out


def test_value_at_risk_is_value_if_retained_times_the_chance_and_only_for_the_active(demo):
    scores = query(demo, "FROM brand_scores")
    active, others = scores.query("status == 'active'").sort_values("risk_rank"), scores.query("status != 'active'")
    np.testing.assert_allclose(active["value_at_risk"], active["value_if_retained"] * active["p_churn"])
    assert (active["value_if_retained"] > active["brand_clv"]).all()
    assert active["value_at_risk"].is_monotonic_decreasing
    assert set(others["status"]) == {"lapsed", "away", "never bought"}
    assert (others["value_at_risk"] == 0).all()
    assert query(demo, "FROM brand_alive")["customers"].sum() == (scores["status"] != "never bought").sum()


def test_the_demo_finds_what_was_simulated(demo):
    states = query(demo, "FROM brand_loyalty_states ORDER BY loyalty_state")
    assert states["p_segment_1"].idxmax() == 0
    assert states["p_stay"].between(0.85, 0.98).all()
    apart = query(demo, "FROM brand_basket_lift WHERE segment = 1 AND q_value < 0.01 ORDER BY lift DESC")
    assert apart["category"][0] == "Biscuits"


def test_the_report_is_labelled_simulated_and_lists_the_riskiest(demo):
    page = (demo / "report.html").read_text()
    assert "Simulated baskets" in page
    assert query(demo, "FROM brand_scores WHERE risk_rank = 1")["customer_id"].item() in page


def test_the_tracked_model_gives_the_published_forecast(demo, monkeypatch):
    monkeypatch.setenv("MLFLOW_ALLOW_PICKLE_DESERIALIZATION", "false")
    run_id = query(demo, "FROM model_fits WHERE model = 'brand_churn_published'")["mlflow_run_id"].item()
    model = mlflow.pyfunc.load_model(mlflow.MlflowClient(local_tracking_uri(demo)).download_artifacts(run_id, "model"))
    published = query(demo, "FROM brand_scores WHERE status = 'active'").set_index("customer_id")["p_churn"]
    rows = Outputs(demo / "assets" / "brand_segments").df("panel").query("period == 23").set_index("customer_id")
    np.testing.assert_allclose(model.predict(rows.loc[published.index])["p_churn"], published)


def test_the_manuals_query_runs(demo):
    manual = (Path(__file__).parents[2] / "docs" / "brands.md").read_text()
    (statement,) = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    assert len(query(demo, statement)) == 100


@pytest.mark.parametrize("amounts", ['"amount"', "false"])
def test_twenty_customers_and_two_months_get_a_forecast_and_a_warning(tmp_path, amounts):
    simulate_baskets(households=40, months=2).to_parquet(tmp_path / "simulated_baskets.parquet")
    (tmp_path / "project.toml").write_text(PROJECT.replace('"amount"', amounts).replace('["Pod machines"]', "[]"))
    clv("run", tmp_path / "project.toml", "--out", out := tmp_path / "out")
    active = query(out, "FROM brand_scores WHERE status = 'active'")
    assert active["p_churn"].notna().all()
    assert active["value_at_risk"].isna().all() == (amounts == "false")
    assert query(out, "FROM notes WHERE topic = 'brand'")["note"].str.contains("no track record").any()


def test_the_soft_drinks_project_is_read_into_the_independent_counts(public_data, tmp_path):
    clv("run", public_data.parent / "projects" / "soft_drinks.toml", "--out", tmp_path)
    assert query(tmp_path, "FROM brand_segments")["observed"].sum() == 22_672
    assert len(query(tmp_path, "FROM brand_scores")) == 2362
