"""Only whole, checked, current results are published."""

import os
import shutil
from pathlib import Path

import duckdb
import mlflow
import pandas as pd
import pytest

from clv_assets.core.errors import InputError
from clv_assets.core.project import load_project
from clv_assets.models import BetaGeoNBD
from clv_assets.runner import materialize
from tests.commands import clv, published_run, query
from tests.operations.analyst import analyst_with_open


def test_every_table_and_column_has_a_comment_and_old_clients_can_open_the_file(run, orders, out):
    assert "Report" in run(orders)
    assert query(out, "FROM duckdb_columns() WHERE NOT internal AND comment IS NULL").empty
    assert query(out, "FROM duckdb_tables() WHERE comment IS NULL").empty
    assert "v1.2.0" in query(out, "SELECT tags::VARCHAR AS tags FROM duckdb_databases() WHERE NOT internal").tags[0]


def test_the_tracked_model_loads_without_pickle_and_predicts_the_same(run, orders, out, monkeypatch):
    run(orders.assign(customer_id="someone-" + orders.customer_id.astype(str)))
    monkeypatch.setenv("MLFLOW_ALLOW_PICKLE_DESERIALIZATION", "false")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{out}/mlflow/mlflow.db")
    run_id, rfm = query(out, "FROM model_fits").mlflow_run_id[0], query(out, "FROM rfm ORDER BY customer_id")
    for uri in (f"runs:/{run_id}/model", "models:/bg_nbd@champion"):
        predicted = mlflow.pyfunc.load_model(uri).predict(rfm).p_alive
        assert predicted.to_numpy() == pytest.approx(query(out, "FROM customer_scores ORDER BY 1").p_alive, rel=1e-12)
    tracked = mlflow.get_run(run_id).data
    assert {"r", "alpha"} <= set(tracked.params)
    assert tracked.tags["data_fingerprint"]
    assert not [file for file in (out / "mlflow").rglob("*") if file.is_file() and b"someone-" in file.read_bytes()]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda log: log.drop(columns="date"), "date"),
        (lambda log: log.head(0), "orders.csv"),
        (lambda log: log.assign(customer_id=range(len(log))), "identifies orders"),
    ],
)
def test_bad_input_is_a_clear_error_that_changes_nothing(run, orders, out, spoil, cause):
    run(orders)
    before = published_run(out)
    message = run(spoil(orders), "--replace", exit_code=2)
    assert cause in message
    assert "Traceback" not in message
    assert "nowhere.csv" in clv("run", "nowhere.csv", "--out", out, exit_code=2)
    assert published_run(out) == before


def test_a_failed_check_stops_the_run_and_a_later_release_alone(run, orders, out, tmp_path, monkeypatch):
    run(orders)
    before = published_run(out)
    monkeypatch.setattr(BetaGeoNBD, "p_alive", lambda self, rfm: rfm.frequency * 1.0)
    assert "p_alive is not between 0 and 1" in run(orders, exit_code=2)
    project = load_project(tmp_path / "orders.csv")
    with pytest.raises(InputError, match="customer_scores, tables_are_sound"):
        materialize(project, out, only=["release"])
    assert published_run(out) == before


def test_any_asset_runs_alone_and_release_names_the_stale_ones(run, orders, out, tmp_path):
    run(orders)
    project = load_project(tmp_path / "orders.csv")
    for asset in ("transactions", "rfm", "release"):
        materialize(project, out, only=[asset])
    before = published_run(out)
    orders.assign(amount=orders.amount + 1).to_csv(tmp_path / "orders.csv", index=False)
    materialize(project, out, only=["transactions"])
    with pytest.raises(InputError, match="purchases is older than transactions"):
        materialize(project, out, only=["release"])
    with pytest.raises(InputError, match="rfm was made with other settings"):
        materialize(load_project(tmp_path / "orders.csv", as_of="2025-01-01"), out, only=["release"])
    assert published_run(out) == before


def test_lost_money_fails_its_check(run, orders, out, tmp_path):
    run(orders)
    stored = out / "assets" / "purchases" / "purchases.parquet"
    pd.read_parquet(stored).iloc[1:].to_parquet(stored)
    with pytest.raises(InputError, match="Money does not add up"):
        materialize(load_project(tmp_path / "orders.csv"), out, only=["rfm"])


@pytest.mark.parametrize("mode", ["read", "write"])
def test_an_analyst_with_the_file_open_blocks_nothing_and_loses_nothing(run, orders, out, mode):
    run(orders)
    theirs = (out / "current").resolve()
    with analyst_with_open(out / "clv.duckdb", mode) as count_runs:
        for _ in range(3):
            run(orders)
        assert count_runs() == 1
    run(orders)
    assert len(query(out, "FROM runs")) == 5
    assert "mine" not in query(out, "SHOW TABLES").name.tolist()
    assert len(list((out / "releases").iterdir())) == {"read": 3, "write": 4}[mode]
    if mode == "write":
        with duckdb.connect(str(theirs / "clv.duckdb")) as database:
            assert database.sql("FROM mine").fetchall() == [(42,)]


def test_where_links_cannot_be_made_it_copies_and_keeps_edits(run, orders, out, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError("no links on this file system")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    run(orders)
    (out / "report.html").write_text("my notes")
    run(orders)
    assert not os.path.islink(out / "clv.duckdb")  # noqa: PTH114
    assert published_run(out)
    assert len(query(out, "FROM runs")) == 2
    assert [file.read_text() for file in out.glob("releases/*/edited-report.html")] == ["my notes"]


def test_a_folder_copied_without_its_links_carries_on(run, orders, out, tmp_path):
    run(orders)
    copy = shutil.copytree(out, tmp_path / "copy")
    clv("run", tmp_path / "orders.csv", "--out", copy)
    assert published_run(copy)
    assert len(query(copy, "FROM runs")) == 2
    assert [len(list((it / "mlflow" / "artifacts").iterdir())) for it in (out, copy)] == [1, 2]
