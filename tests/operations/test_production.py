"""The set-up under "With servers" in the manual, on PostgreSQL and an MLflow server."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import mlflow
import pytest
import requests
import sqlalchemy
from dagster_graphql import DagsterGraphQLClient

from tests.commands import query
from tests.manual import examples
from tests.postgres_server import postgres  # noqa: F401
from tests.waiting import free_port, until

pytestmark = pytest.mark.slow


def answers(url):
    with suppress(requests.ConnectionError):
        return requests.get(url, timeout=60).ok


def test_a_run_queued_in_the_webserver_publishes_and_is_tracked(postgres, orders, tmp_path, out):  # noqa: F811
    url = sqlalchemy.make_url(postgres.url).set(drivername="postgresql+psycopg", password=postgres.password)
    with sqlalchemy.create_engine(url, isolation_level="AUTOCOMMIT").connect() as server:
        for name in ("dagster", "mlflow"):
            server.exec_driver_sql(f"CREATE DATABASE {name}")
    (tmp_path / "dagster.yaml").write_text(examples("production.md", "yaml")[0])
    orders[orders.date < "2023-07-01"].to_csv(tmp_path / "shop.csv", index=False)
    port, tracking = free_port(), f"http://127.0.0.1:{(mlflow_port := free_port())}"
    databases = postgres.url.removesuffix("postgres")
    environment = os.environ | {
        "PGPASSWORD": postgres.password,
        "DAGSTER_HOME": str(tmp_path),
        "DAGSTER_PG_URL": f"{databases}dagster".replace("postgresql", "postgresql+psycopg2"),
        "MLFLOW_TRACKING_URI": tracking,
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "CLV_PROJECT": str(tmp_path / "shop.csv"),
        "CLV_OUT": str(out),
    }
    with ExitStack() as running:

        def start(command):
            program, *arguments = command.split()
            program = Path(sys.executable).with_name(program)
            process = subprocess.Popen([program, *arguments], env=environment, cwd=tmp_path, start_new_session=True)
            running.callback(process.wait)
            running.callback(os.killpg, process.pid, signal.SIGKILL)

        start(f"mlflow server --host 127.0.0.1 --port {mlflow_port} --workers 1 --backend-store-uri {databases}mlflow")
        start(f"dagster-webserver --host 127.0.0.1 --port {port} --module-name clv_assets.workspace")
        until(lambda: answers(f"http://127.0.0.1:{port}/server_info") and answers(f"{tracking}/health"), 120)
        start("dagster-daemon run --module-name clv_assets.workspace")
        dagster = DagsterGraphQLClient("127.0.0.1", port_number=port)
        run_id = dagster.submit_job_execution("clv")
        until(lambda: dagster.get_run_status(run_id).value in ("SUCCESS", "FAILURE"), 300)

        assert run_id in set(query(out, "FROM runs").run_id)
        champion = mlflow.MlflowClient(tracking, tracking).get_model_version_by_alias("shop.published", "champion")
        assert champion.run_id in set(query(out, "FROM model_fits").mlflow_run_id)
