"""`clv run` through a real Spark Connect server on loopback, each in a process of its own."""

import os
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.commands import published_run, query
from tests.small_graph import simulated_orders
from tests.waiting import free_port, until

pytestmark = pytest.mark.slow


@pytest.fixture
def server(need, tmp_path):
    need(shutil.which("java") and find_spec("pyspark") and find_spec("grpc_status"), "Java and the spark extra")
    port = free_port()
    settings = ["ui.enabled=false", "connect.grpc.binding.address=127.0.0.1", f"connect.grpc.binding.port={port}"]
    command = [Path(sys.executable).with_name("spark-submit"), "--master", "local[1]"]
    command += [*(f"--conf=spark.{it}" for it in settings), "--class"]
    command += ["org.apache.spark.sql.connect.service.SparkConnectServer"]
    own = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable, "PYSPARK_DRIVER_PYTHON": sys.executable}

    def listens():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | own, stderr=subprocess.DEVNULL) as process:
        try:
            until(listens)
            yield f"127.0.0.1:{port}"
        finally:
            process.terminate()


def test_a_run_through_spark_connect_needs_no_java_of_its_own(server, tmp_path):
    (orders := simulated_orders()).to_parquet(tmp_path / "orders.parquet")
    (project := tmp_path / "shop.toml").write_text(
        'engine = "spark"\nspark_url = "sc://${SERVER}"\n[transactions]\npath = "orders.parquet"'
    )
    command = [sys.executable, "-m", "tests.small_graph", "run", project, "--out", (out := tmp_path / "out")]
    without_java = os.environ | {"SERVER": server, "PATH": "", "JAVA_HOME": ""}
    done = subprocess.run(command, env=without_java, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    published_run(out)
    assert (out / "current" / "parquet" / "purchases" / "_SUCCESS").exists()
    assert query(out, "SELECT sum(amount) AS total FROM purchases")["total"][0] == pytest.approx(orders["amount"].sum())


def test_a_server_that_does_not_answer_is_named(need, tmp_path):
    need(find_spec("pyspark") and find_spec("grpc_status"), "the spark extra")
    impatient = "from clv_assets.core.spark import session; session.CONNECT_RETRIES = 1; import clv_assets.cli as it"
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"sc://127.0.0.1:{silent.getsockname()[1]}"
        (project := tmp_path / "shop.toml").write_text(
            f'engine = "spark"\nspark_url = "{url}"\ntransactions.table = "a"'
        )
        command = [sys.executable, "-c", f"{impatient}; it.app()", "run", project, "--out", tmp_path / "out"]
        done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert f"Spark Connect at {url} does not answer" in done.stderr
