"""Nothing in the folder grows without bound but the user's own history, and nothing in use is deleted."""

import os
import shutil
import sqlite3

import duckdb
import mlflow
import pandas as pd
import pytest

from clv_assets.core.folder import SCRATCH_PREFIX
from clv_assets.core.locations import local_tracking_uri
from clv_assets.operations import housekeeping, pruning
from tests.operations.analyst import analyst_with_open


def test_files_and_rows_do_not_pile_up(run, orders, out, monkeypatch):
    def sizes():
        counts = {"files": sum(file.is_file() for file in out.rglob("*") if not file.name.endswith(("-wal", "-shm")))}
        for path in ("dagster/history/runs.db", "dagster/history/runs/index.db", "mlflow/mlflow.db"):
            store = sqlite3.connect(out / path)
            for (table,) in store.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                counts[path, table] = store.execute(f'SELECT count(*) FROM "{table}"').fetchone()[0]
            store.close()
        del counts["mlflow/mlflow.db", "model_versions"]  # MLflow keeps an emptied row, so as not to reuse a number.
        assert counts.pop(("dagster/history/runs.db", "snapshots")) == 2  # The last run's job and plan.
        return counts

    monkeypatch.setattr(housekeeping, "KEPT_RUNS", 1)
    monkeypatch.setattr(pruning, "KEPT_FITS", 1)
    for _ in range(4):
        run(orders)
    before = sizes()
    (left_by_a_killed_run := out / f"{SCRATCH_PREFIX}old").mkdir()
    (left_by_a_killed_run / "sheet.parquet").touch()
    os.utime(left_by_a_killed_run, (0, 0))
    run(orders)
    assert sizes() == before


@pytest.fixture
def store(out, monkeypatch):
    """A local store with eight fits, oldest first, of which the last two are recent enough to keep."""
    monkeypatch.setattr(pruning, "KEPT_FITS", 2)
    (out / "mlflow").mkdir(parents=True)
    client = mlflow.MlflowClient(local_tracking_uri(out), local_tracking_uri(out))
    experiment = client.create_experiment("shop", (out / "mlflow" / "artifacts").as_uri())
    fits = {}
    for time, name in enumerate(["old", "released", "stored", "aliased", "renamed", "superseded", "new", "newest"], 1):
        fits[name] = client.create_run(experiment, time, {"model": "cox", "dagster_run_id": "1"}, name).info.run_id
        client.log_text(fits[name], "{}", "model")
    client.create_run(experiment, 1, run_name="the user's own")
    for model, fit in (("cox", "superseded"), ("cox", "aliased"), ("mine", "renamed")):
        if fit != "aliased":
            client.create_registered_model(model)
        client.create_model_version(model, "model", fits[fit])
    client.set_registered_model_alias("cox", "approved", 2)
    (out / "releases" / "kept").mkdir(parents=True)
    with duckdb.connect(out / "releases" / "kept" / "clv.duckdb") as release:
        release.execute("CREATE TABLE model_fits AS SELECT $id AS mlflow_run_id", {"id": fits["released"]})
    (out / "assets" / "cox").mkdir(parents=True)
    pd.DataFrame({"mlflow_run_id": [fits["stored"]]}).to_parquet(out / "assets" / "cox" / "model_fits.parquet")
    return client, experiment


def test_only_old_fits_that_nothing_points_to_are_pruned(store, out, tmp_path, monkeypatch):
    client, experiment = store

    def left():
        runs = client.search_runs([experiment], run_view_type=mlflow.entities.ViewType.ALL)
        return {run.info.run_name for run in runs}, len(list((out / "mlflow" / "artifacts").iterdir()))

    everything = left()
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", local_tracking_uri(out))
        pruning.prune_fits(out)
    with analyst_with_open(out / "releases" / "kept" / "clv.duckdb", "write"):
        pruning.prune_fits(out)
    pruning.prune_fits(shutil.copytree(out, tmp_path / "copy"))
    assert left() == everything

    pruning.prune_fits(out)
    assert left() == (everything[0] - {"old", "superseded"}, 6)
    assert [int(version.version) for version in client.search_model_versions("name = 'cox'")] == [2]
