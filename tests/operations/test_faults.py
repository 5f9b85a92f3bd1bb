"""After any of these, the last results are whole, the message names the cause, and the next run needs no repair."""

import resource
import shutil
import signal
import socket
import subprocess
import sys
import time

import dagster as dg
import pytest
from typer.testing import CliRunner

from clv_assets.cli import app
from tests.commands import published_run
from tests.operations.dying import killed_at

pytestmark = pytest.mark.slow


def command(tmp_path, out):
    return [sys.executable, "-m", "tests.small_graph", "run", tmp_path / "orders.csv", "--out", out]


def test_kill_9_at_any_point(run, orders, out, tmp_path):
    for _ in range(3):
        run(orders)
    kills, point = 0, 1
    while killed_at(point, "run", tmp_path / "orders.csv", "--out", out):
        published_run(out)
        kills, point = kills + 1, point + (4 if point < 36 else 1)
    assert kills >= 12
    before = published_run(out)
    run(orders)
    assert published_run(out) != before
    with dg.DagsterInstance.from_config(str(out / "dagster")) as instance:
        assert all(run.is_finished for run in instance.get_runs())


@pytest.mark.parametrize("largest_file", [10_000, 1_500_000])
def test_a_full_disk(run, orders, out, tmp_path, largest_file):
    """The system refuses to let files grow: early in the run, and as the release is written."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    run(orders)
    before = published_run(out)
    failed = subprocess.run(command(tmp_path, out), preexec_fn=limit, capture_output=True, text=True)
    assert failed.returncode == 2, failed.stderr
    assert "no space left" in failed.stderr
    assert published_run(out) == before
    run(orders)


@pytest.fixture
def small_disk(out, need):
    out.mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", out], capture_output=True)
    need(mounted.returncode == 0, "the right to mount a tmpfs")
    yield
    subprocess.run(["umount", "--lazy", out], check=True)


def test_a_disk_that_really_fills_up(small_disk, run, orders, out):
    """With more room each time, so that it fills at every stage, until a run gets through."""
    run(orders)
    before, failures, free = published_run(out), 0, 0
    while True:
        (ballast := out / "ballast").write_bytes(bytes(shutil.disk_usage(out).free - free))
        attempt = CliRunner().invoke(app, ["run", str(out.with_name("orders.csv")), "--out", str(out)])
        ballast.unlink()
        if attempt.exit_code == 0:
            break
        assert attempt.exit_code == 2, (free, attempt.exception)
        assert "no space left" in attempt.stderr.lower()
        assert published_run(out) == before
        failures, free = failures + 1, int(free * 1.5) + 20_000
    assert failures >= 8
    assert published_run(out) != before
    run(orders)


def test_an_unreachable_mlflow_server(run, orders, out, monkeypatch):
    run(orders)
    before = published_run(out)
    with socket.socket() as silent, monkeypatch.context() as patch:
        silent.bind(("127.0.0.1", 0))
        patch.setenv("MLFLOW_TRACKING_URI", f"http://user:s3cret@127.0.0.1:{silent.getsockname()[1]}")
        patch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        message = run(orders, exit_code=2)
    assert "MLflow server" in message
    assert "s3cret" not in message
    assert published_run(out) == before
    run(orders)


def test_two_runs_at_once(run, orders, out, tmp_path):
    run(orders)
    with subprocess.Popen(command(tmp_path, out), stdout=subprocess.DEVNULL) as first:
        while not (out / ".holder").exists():
            assert first.poll() is None
            time.sleep(0.01)
        first.send_signal(signal.SIGSTOP)
        second = subprocess.run(command(tmp_path, out), capture_output=True, text=True)
        first.send_signal(signal.SIGCONT)
    assert (first.returncode, second.returncode) == (0, 2)
    assert "Another run" in second.stderr
    published_run(out)
