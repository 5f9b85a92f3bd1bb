"""The UIs of one output folder, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile

from clv_assets.core.dagster_home import dagster_home
from clv_assets.core.errors import InputError
from clv_assets.core.folder import claim
from clv_assets.core.locations import HOST, REPORT, local_tracking_uri
from clv_assets.launch import Launch
from clv_assets.report_server import serve_report

SECONDS_TO_STOP = 15
_DAGSTER = ["dagster", "dev", "--module-name", "clv_assets.workspace", "--log-level", "warning"]


def serve(source: Path | None, out: Path, port: int, mlflow_port: int) -> None:
    """Until interrupted, or until one of the servers stops."""
    claim(out)
    launch = Launch.chosen(source, out)
    project = launch.project(out)  # A fault in the settings is better shown here than in a server's log.
    commands = {"Dagster": _DAGSTER} | ({} if os.environ.get("MLFLOW_TRACKING_URI") else {"MLflow": _mlflow(out)})
    ports = {"Dagster": port, "MLflow": mlflow_port, "Report": port + 1}
    pages = {"Dagster": "asset-groups", "MLflow": "", "Report": REPORT}
    shown = [*commands, "Report"]
    for name in shown:
        if _listening(ports[name]):
            raise InputError(f"Port {ports[name]} is in use. Choose others with --port and --mlflow-port.")
    launch.remember(out)
    environment = _environment(source, out, port, mlflow_port)

    for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        signal.signal(ending, signal.default_int_handler)
    with ExitStack() as running, suppress(KeyboardInterrupt):
        serve_report(out, ports["Report"])
        # Dagster prints only warnings and failed runs. MLflow cannot be made to.
        log = running.enter_context(TemporaryFile("w+", dir=out))
        processes = {}
        for name, arguments in commands.items():
            processes[name] = subprocess.Popen(
                [sys.executable, "-m", *arguments, "--host", HOST, "--port", str(ports[name])],
                env=environment,
                cwd=out / "dagster",
                start_new_session=True,
                stdout=log if name == "MLflow" else None,
                stderr=log if name == "MLflow" else None,
            )
            running.callback(_stop, processes[name])
        print(f"Starting the UIs of {launch.source or f'the demo {project.name}'}. Press Ctrl-C to stop.", flush=True)
        while not (stopped := [name for name, process in processes.items() if process.poll() is not None]):
            if shown and all(_listening(ports[name]) for name in shown):
                print(*(f"{it:8} http://{HOST}:{ports[it]}/{pages[it]}" for it in shown), sep="\n", flush=True)
                shown = []
            time.sleep(0.5)
        log.seek(0)
        raise InputError(f"{log.read() if 'MLflow' in stopped else ''}{stopped[0]} stopped. Its own message is above.")


def _mlflow(out: Path) -> list[str]:
    (out / "mlflow").mkdir(exist_ok=True)
    return [
        *("mlflow", "server", "--workers", "1", "--uvicorn-opts", "--log-level warning", "--no-serve-artifacts"),
        *("--backend-store-uri", local_tracking_uri(out)),
        *("--default-artifact-root", (out / "mlflow" / "artifacts").as_uri()),
    ]


def _environment(source: Path | None, out: Path, port: int, mlflow_port: int) -> dict[str, str]:
    return {
        "PYTHONWARNINGS": "ignore",  # The servers warn of their own deprecations.
        **os.environ,
        "CLV_OUT": str(out),
        "CLV_PROJECT": str(source or ""),
        "CLV_PORT": str(port),
        "CLV_MLFLOW_PORT": str(mlflow_port),
        "DAGSTER_HOME": str(dagster_home(out)),
        # We use none of MLflow's background jobs, which would start half a dozen more processes.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }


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
