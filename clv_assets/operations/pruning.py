"""Keep the output folder's own MLflow store bounded."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from clv_assets.core.errors import InputError
from clv_assets.core.locations import DATABASE, local_tracking_uri
from clv_assets.core.results import open_database
from clv_assets.core.sql import Table

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

KEPT_FITS = 500
_OURS = "tags.dagster_run_id LIKE '%'"


def prune_fits(out: Path) -> None:
    """Delete the oldest fits that nothing points to. A server in MLFLOW_TRACKING_URI is its owner's to tidy."""
    artifacts = out / "mlflow" / "artifacts"
    excess = len(list(artifacts.glob("*"))) - KEPT_FITS
    if os.environ.get("MLFLOW_TRACKING_URI") or excess <= 0:
        return
    try:
        in_use = _in_releases(out) | _in_assets(out)
    except InputError:
        return  # Somebody has a release open for writing, so which fits it names is unknown until they close it.

    from mlflow import MlflowClient
    from mlflow.entities import ViewType

    client = MlflowClient(local_tracking_uri(out), local_tracking_uri(out))
    experiments = [it.experiment_id for it in client.search_experiments(ViewType.ALL)]
    for run in client.search_runs(experiments, _OURS, ViewType.ALL, excess, ["attributes.start_time ASC"]):
        if run.info.run_id not in in_use:
            _delete_unless_chosen(client, run, artifacts)


def _in_releases(out: Path) -> set[str]:
    fits = set()
    for database in out.glob(f"releases/*/{DATABASE}"):
        with open_database(database.parent) as release, suppress(duckdb.CatalogException):  # It has no models.
            fits |= {run_id for (run_id,) in release.sql("SELECT mlflow_run_id FROM model_fits").fetchall()}
    return fits


def _in_assets(out: Path) -> set[str]:
    """These may yet be published."""
    return {run_id for path in out.glob("assets/*/model_fits.parquet") for run_id in Table(path).df()["mlflow_run_id"]}


def _delete_unless_chosen(client: "MlflowClient", run: "Run", artifacts: Path) -> None:
    """A fit is chosen if it has an alias, or if somebody registered it under a name of their own."""
    found = client.search_model_versions(f"run_id = '{run.info.run_id}'")
    versions = [client.get_model_version(it.name, it.version) for it in found]  # A search leaves the aliases out.
    if any(it.aliases or it.name != run.data.tags.get("model") for it in versions):
        return
    for version in versions:
        client.delete_model_version(version.name, version.version)
    # What `mlflow gc` does, except that in a copied folder it would delete the files of the original.
    shutil.rmtree(artifacts / run.info.run_id, ignore_errors=True)
    client._tracking_client.store._hard_delete_run(run.info.run_id)
