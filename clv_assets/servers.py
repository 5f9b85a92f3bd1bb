"""The UIs of one output folder, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from clv_assets.core.dagster_home import dagster_home
from clv_assets.core.errors import InputError
from clv_assets.core.folder import claim
from clv_assets.core.locations import HOST, local_tracking_uri
from clv_assets.launch import Launch
from clv_assets.report_server import serve_report

SECONDS_TO_STOP = 15


def serve(source: Path | None, out: Path, port: int, mlflow_port: int) -> None:
    """Until interrupted, or until one of the servers stops."""
    environment = os.environ | {"CLV_OUT": str(out), "CLV_PROJECT": str(source or "")}
    claim(out)
    launch = Launch.chosen(source, out)
    launch.project(out)  # A fault in the settings is better shown here than in a server's log.
    launch.remember(out)
    environment |= {"DAGSTER_HOME": str(dagster_home(out)), "CLV_PORT": str(port), "CLV_MLFLOW_PORT": str(mlflow_port)}
    # We use none of MLflow's background jobs, which would start half a dozen more processes.
    environment["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    environment.setdefault("PYTHONWARNINGS", "ignore")  # The servers warn of their own deprecations.
    servers = {"Dagster": (port, ["dagster", "dev", "--module-name", "clv_assets.workspace", "--log-level", "warning"])}
    if "MLFLOW_TRACKING_URI" not in os.environ:
        store = ["--backend-store-uri", local_tracking_uri(out), "--no-serve-artifacts", "--workers", "1"]
        store += ["--default-artifact-root", (out / "mlflow" / "artifacts").as_uri()]
        (out / "mlflow").mkdir(exist_ok=True)
        servers["MLflow"] = (mlflow_port, ["mlflow", "server", *store, "--uvicorn-opts", "--log-level warning"])
    for wanted in (port + 1, *(it for it, _ in servers.values())):
        if _listening(wanted):
            raise InputError(f"Port {wanted} is in use. Choose others with --port and --mlflow-port.")

    for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        signal.signal(ending, signal.default_int_handler)
    with ExitStack() as running:
        serve_report(out, port + 1)
        processes = {}
        for name, (its_port, arguments) in servers.items():
            command = [sys.executable, "-m", *arguments, "--host", HOST, "--port", str(its_port)]
            processes[name] = subprocess.Popen(command, env=environment, cwd=out / "dagster", start_new_session=True)
            running.callback(_stop, processes[name])
        starting = {name: its_port for name, (its_port, _) in servers.items()} | {"Report": port + 1}
        print("Starting. Press Ctrl-C to stop.", flush=True)
        try:
            while not (stopped := [name for name, process in processes.items() if process.poll() is not None]):
                for name in [name for name, its_port in starting.items() if _listening(its_port)]:
                    print(f"{name:8} http://{HOST}:{starting.pop(name)}", flush=True)
                time.sleep(0.5)
        except KeyboardInterrupt:
            return
        raise InputError(f"{stopped[0]} stopped. Its own message is above.")


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _stop(process: subprocess.Popen[bytes]) -> None:
    # Dagster stops its children itself, and hangs if they are signalled too. MLflow leaves its worker behind.
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(SECONDS_TO_STOP)
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
