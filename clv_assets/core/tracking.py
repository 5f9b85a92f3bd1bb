"""Each fit as an MLflow run."""

import logging
import math
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TypeGuard
from urllib.parse import unquote

import mlflow
import pandas as pd
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from clv_assets.core import fits
from clv_assets.core.errors import InputError
from clv_assets.core.fingerprints import data_fingerprint
from clv_assets.core.locations import MLFLOW_PORT, local_tracking_uri
from clv_assets.core.sql import scratch_path

# MLflow announces each table that it creates and each model that it registers.
logging.getLogger("mlflow").setLevel(logging.WARNING)
# It would also warn at each fit where the environment has no pip, as uv's have not.
logging.getLogger("mlflow.utils.environment").setLevel(logging.ERROR)
# By default it would try an unreachable server for four minutes.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")


class Tracker:
    """Logs to the server in MLFLOW_TRACKING_URI, or else to SQLite in the output folder."""

    def __init__(self, out: Path, experiment: str, dagster_run_id: str) -> None:
        self._out = out
        self._server = os.environ.get("MLFLOW_TRACKING_URI")
        self._experiment = experiment
        self._dagster_run_id = dagster_run_id

    def log(self, name: str, fit: fits.Fit, saved_model: Path) -> str:
        """Returns the run's id."""
        with self._explained(name):
            return self._log(name, fit, saved_model)

    def register(self, name: str, run_id: str) -> None:
        """Give the run's model the alias `champion`."""
        # A server is shared between projects, so there the name says whose model it is.
        name = f"{re.sub(r'[/:]', '_', self._experiment)}.{name}" if self._server else name
        with self._explained(name):
            with suppress(MlflowException):  # It exists. Any other fault comes up again on the next line.
                self._client.create_registered_model(name)
            source = f"{self._client.get_run(run_id).info.artifact_uri}/model"
            registered = self._client.create_model_version(name, source, run_id)
            self._client.set_registered_model_alias(name, "champion", registered.version)

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except MlflowException as error:
            if not self._server:
                raise
            raise InputError(
                f"The MLflow server in MLFLOW_TRACKING_URI did not take the model {name} ({error.error_code}). "
                "Check that it is running and reachable, or unset the variable to track in the output folder."
            ) from None

    def link(self, run_id: str) -> str:
        ui = f"http://127.0.0.1:{os.environ.get('CLV_MLFLOW_PORT', MLFLOW_PORT)}"
        if self._server and self._server.startswith("http"):
            ui = re.sub(r"//[^/]*@", "//", self._server).rstrip("/")
        return f"{ui}/#/experiments/{self._experiment_id}/runs/{run_id}"

    def _log(self, name: str, fit: fits.Fit, saved_model: Path) -> str:
        tags = {"model": name, "data_fingerprint": data_fingerprint(fit.data), "dagster_run_id": self._dagster_run_id}
        run = self._client.create_run(self._experiment_id, run_name=name, tags=tags).info
        estimates = {} if fit.parameters is None else fit.parameters["estimate"].to_dict()
        params = {_key(key): str(value)[:500] for key, value in {"model": name, **fit.settings, **estimates}.items()}
        metrics = {"rows": len(fit.data), "log_likelihood": fit.log_likelihood, **fit.metrics}
        now = int(time.time() * 1000)
        self._client.log_batch(
            run.run_id,
            params=[Param(key, value) for key, value in params.items()],
            metrics=[Metric(_key(key), float(it), now, 0) for key, it in metrics.items() if _is_finite(it)],
        )
        # Given the requirements, MLflow does not spend seconds inferring them.
        requirements = [f"clv-assets=={version('clv-assets')}"]
        folder = scratch_path()
        mlflow.pyfunc.save_model(
            str(folder), loader_module=fits.__name__, data_path=str(saved_model), pip_requirements=requirements
        )
        self._client.log_artifacts(run.run_id, str(folder), "model")
        self._client.set_terminated(run.run_id)
        return run.run_id

    @cached_property
    def _client(self) -> mlflow.MlflowClient:
        (self._out / "mlflow").mkdir(exist_ok=True)
        uri = self._server or local_tracking_uri(self._out)
        return mlflow.MlflowClient(uri, uri)

    @cached_property
    def _experiment_id(self) -> str:
        remote = self._server and self._server.startswith(("http", "databricks"))
        artifacts = None if remote else (self._out / "mlflow" / "artifacts").as_uri()
        if existing := self._client.get_experiment_by_name(self._experiment):
            if existing.lifecycle_stage == "deleted":
                self._client.restore_experiment(existing.experiment_id)
            if self._server or unquote(existing.artifact_location) == unquote(artifacts or ""):
                return existing.experiment_id
            # The folder was moved or copied, and an experiment writes for ever where it was created.
            self._client.rename_experiment(existing.experiment_id, f"{self._experiment} ({existing.experiment_id})")
        return self._client.create_experiment(self._experiment, artifacts)


def fit_tables(tracked: dict[str, tuple[fits.Fit, str]]) -> dict[str, pd.DataFrame]:
    """Rows of `model_fits` and `model_parameters`, from each model's fit and run id."""
    rows = [(name, fit.log_likelihood, bool(fit.converged), run, fit.champion) for name, (fit, run) in tracked.items()]
    columns = ["model", "log_likelihood", "converged", "mlflow_run_id", "champion"]
    tables = {"model_fits": pd.DataFrame(rows, columns=columns)}
    if parameters := {name: fit.parameters for name, (fit, _) in tracked.items() if fit.parameters is not None}:
        tables["model_parameters"] = pd.concat(parameters, names=["model", "parameter"]).reset_index()
    return tables


def _key(name: object) -> str:
    """Parameters are named after users' columns, and MLflow allows few signs in a key."""
    return re.sub(r"[^\w\- ]", "_", str(name))[:250]


def _is_finite(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)
