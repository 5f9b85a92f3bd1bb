"""The forecasts as a user gets them."""

import mlflow
import numpy as np
import pandas as pd
import pytest

from benchmarks.accuracy import forecasts, simulate, summary
from clv_assets.core.locations import local_tracking_uri
from clv_assets.core.project import load_project
from clv_assets.core.store import Store
from clv_assets.forecasts.checks import scores_are_coherent
from tests.commands import clv, query

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shop):
    folder = tmp_path_factory.mktemp("shop")
    shop.log.rename(columns={"day": "date"}).assign(product=shop.log.index % 5).to_csv(folder / "log.csv", index=False)
    shop.customers.to_csv(folder / "customers.csv", index=False)
    shop.events.rename(columns={"day": "date"}).to_csv(folder / "events.csv", index=False)
    (folder / "shop.toml").write_text(
        '[transactions]\npath = "log.csv"\n[events]\npath = "events.csv"\n'
        '[customers]\npath = "customers.csv"\ncovariates = ["region", "age"]\n'
        '[forecast]\nlearners = ["logistic", "boosted_trees", "random_forest", "cox", "regression"]\n'
    )
    clv("run", folder / "shop.toml", "--out", folder / "out")
    return folder


def test_as_of_publishes_the_forecasts_of_that_dates_backtest(folder):
    clv("run", folder / "shop.toml", "--out", folder / "then", "--as-of", "2021-07-01")
    then = query(folder / "then", "SELECT p_purchase_1m, expected_revenue_1m FROM customer_scores ORDER BY customer_id")
    backtest = query(
        folder / "out",
        "SELECT p_purchase, expected_revenue FROM backtest_predictions WHERE observation_end = '2021-07-01' "
        "ORDER BY customer_id",
    )
    np.testing.assert_allclose(then, backtest, rtol=1e-9)


def test_the_champion_and_the_learners_load_from_mlflow_without_pickle(folder, monkeypatch):
    out = folder / "out"
    monkeypatch.setenv("MLFLOW_ALLOW_PICKLE_DESERIALIZATION", "false")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", local_tracking_uri(out))
    stored = Store(out, load_project(folder / "shop.toml"))
    features = stored["customer_features"].df("customer_features").set_index("customer_id").sort_index()
    scores = query(out, "FROM customer_scores").set_index("customer_id").loc[features.index]
    champion = mlflow.pyfunc.load_model("models:/published@champion").predict(features)
    np.testing.assert_allclose(champion[["clv", "p_alive"]], scores[["clv", "p_alive"]], rtol=1e-9)

    runs = query(out, "FROM model_fits").set_index("model").mlflow_run_id
    for name in ("kaplan_meier", "cox", "logistic", "random_forest"):
        said = mlflow.pyfunc.load_model(f"runs:/{runs[name]}/model").predict(features)
        pd.testing.assert_frame_equal(said, stored["next_purchase_models"].model(name).predict(features))
        assert said.p_purchase_1m.corr(scores.p_purchase_1m) > 0.6


def test_the_check_finds_scores_that_are_not_coherent(folder):
    stored = Store(folder / "out", load_project(folder / "shop.toml"))
    assert scores_are_coherent(stored) == []
    scores = stored["customer_scores"].df("customer_scores")
    scores.loc[0, "expected_revenue_3m"] = 1e6
    scores.to_parquet(stored["customer_scores"].table("customer_scores").path)
    rule, total = scores_are_coherent(stored)
    assert "expected_revenue_3m <= expected_revenue_12m" in rule
    assert "adds up to" in total


def test_a_seasonal_business_is_forecast_with_half_the_error_of_bg_nbd():
    rows = forecasts(simulate(2000, days=850, season=0.5, seed=7)).assign(log="seasonal")
    month = summary(rows.query("months == 1").tail(12), ["months"]).loc[1]
    assert month.error < 0.5 * month.bg_nbd
    assert month.log_loss_ratio < 1


def test_online_retail_beats_bg_nbd_with_its_refunds_and_cancelled_orders_make_no_top_customer(public_data, tmp_path):
    clv("run", public_data.parent / "projects" / "online_retail.toml", "--out", tmp_path)
    board = query(tmp_path, "FROM backtest_leaderboard WHERE horizon_months = 1").set_index("model")
    assert board.revenue_total_error["published"] < 0.7 * board.revenue_total_error["bg_nbd"]
    assert board.log_loss.idxmin() == "published"
    assert board.accuracy["published"] > board.accuracy[["naive", "bg_nbd"]].max()
    top = query(tmp_path, "SELECT customer_id FROM customer_scores ORDER BY clv DESC LIMIT 100").customer_id
    assert not {"16446", "12346"} & set(top)
    once = "SELECT max(p_alive) AS p FROM customer_scores NATURAL JOIN rfm WHERE frequency = 0 AND age_days > 700"
    assert query(tmp_path, once).p[0] < 0.4
