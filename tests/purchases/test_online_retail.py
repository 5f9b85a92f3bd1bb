"""Whole runs on Online Retail II (Daqing Chen, UCI Machine Learning Repository)."""

from decimal import Decimal

import duckdb
import mlflow
import pytest

from tests.commands import clv, query

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def out(public_data, tmp_path_factory):
    out = tmp_path_factory.mktemp("online_retail")
    clv("run", public_data.parent / "projects" / "online_retail.toml", "--out", out)
    return out


def test_the_money_adds_up_to_independent_totals(out):
    with duckdb.connect(str(out / "clv.duckdb"), read_only=True) as database:
        summary = {row[0]: row[1:] for row in database.sql("SELECT status, rows, amount FROM input_summary").fetchall()}
        [(net,)] = database.sql("SELECT sum(amount) FROM (FROM purchases UNION ALL BY NAME FROM refunds)").fetchall()
        lines = database.read_parquet(str(out / "assets" / "transactions" / "lines.parquet"))
        [by_sign] = lines.aggregate("sum(greatest(amount, 0)), sum(least(amount, 0))").fetchall()
    assert summary["anonymous"][0] == 235_287
    assert sum(rows for rows, _ in summary.values()) == 1_044_847
    assert [round(total, 2) for total in by_sign] == [Decimal("17431533.18"), Decimal("-1087882.14")]
    assert round(summary["accepted"][1], 2) == round(net, 2) == Decimal("16343651.04")


def test_those_who_cancelled_a_huge_order_are_not_top_customers(out):
    top = query(out, "SELECT customer_id FROM customer_scores ORDER BY clv DESC LIMIT 100").customer_id
    assert {"16446", "12346"} <= set(query(out, "FROM rfm").customer_id) - set(top)


def test_every_fit_loads_from_mlflow_without_pickle(out, monkeypatch):
    monkeypatch.setenv("MLFLOW_ALLOW_PICKLE_DESERIALIZATION", "false")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{out}/mlflow/mlflow.db")
    fits = query(out, "FROM model_fits")
    assert {"bg_nbd", "gamma_gamma", "cox", "logistic", "published"} <= set(fits.model)
    for run_id in fits.mlflow_run_id:
        assert callable(mlflow.pyfunc.load_model(f"runs:/{run_id}/model").predict)
