import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import dagster as dg
import pytest

from clv_assets.definitions import build_definitions
from clv_assets.models import BetaGeoNBD
from tests.commands import clv


def project_file(folder, settings=""):
    (folder / "shop.toml").write_text(f'{settings}\n[transactions]\npath = "orders.csv"\n')
    return folder / "shop.toml"


def test_the_schedule_runs_at_the_projects_time_and_zone(tmp_path, out):
    path = project_file(tmp_path, 'timezone = "Asia/Tokyo"\n[schedule]\ntime = "07:30"')
    schedule = build_definitions(path, out).resolve_schedule_def("daily")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 7 * * *", "Asia/Tokyo")
    assert schedule.default_status is dg.DefaultScheduleStatus.RUNNING
    assert not out.exists()


def test_the_sensor_starts_one_run_once_a_changed_file_has_settled(tmp_path, out):
    sensor = build_definitions(project_file(tmp_path), out).resolve_sensor_def("input_changed")
    context, file = dg.build_sensor_context(), tmp_path / "orders.csv"

    def starts_a_run():
        return isinstance(sensor(context), dg.RunRequest)

    file.write_text("first")
    os.utime(file, (0, 0))
    assert not starts_a_run()
    file.write_text("second")
    assert not starts_a_run()
    os.utime(file, (1, 1))
    assert starts_a_run()
    assert not starts_a_run()


def test_the_sensor_sees_the_files_that_the_reader_would(tmp_path, out):
    (folder := tmp_path / "exports [2026]").mkdir()
    sensor = build_definitions(folder / "*.xlsx", out).resolve_sensor_def("input_changed")
    context, started = dg.build_sensor_context(), []
    assert "no such file" in sensor(context).skip_message
    for name in ("orders.xlsx", "~$orders.xlsx"):  # The second is Excel's, while somebody looks at the first.
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
        started.append(isinstance(sensor(context), dg.RunRequest))
    assert started == [True, False]


@pytest.fixture
def webhook():
    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            server.calls.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200 if self.path == "/s3cret" else 404)
            self.end_headers()

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Hook)
    server.calls = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


def test_a_failed_run_calls_the_webhook(small_graph, tmp_path, out, webhook, monkeypatch):
    path = project_file(tmp_path, '[alerts]\nwebhook = "${HOOK}"')
    monkeypatch.setenv("HOOK", f"http://127.0.0.1:{webhook.server_port}/s3cret")
    clv("run", path, "--out", out, exit_code=2)
    assert "orders.csv" in webhook.calls[0]["cause"]

    monkeypatch.setenv("HOOK", f"http://127.0.0.1:{webhook.server_port}/wrong-s3cret")
    message = clv("run", path, "--out", out, exit_code=2)
    assert "could not be called" in message
    assert "s3cret" not in message


def test_a_folder_that_is_refused_calls_it_too(tmp_path, out, webhook):
    out.write_text("a file")
    path = project_file(tmp_path, f'[alerts]\nwebhook = "http://127.0.0.1:{webhook.server_port}/s3cret"')
    clv("run", path, "--out", out, exit_code=2)
    assert "is a file" in webhook.calls[0]["cause"]


@pytest.mark.parametrize(("exported", "cause"), [(False, "orders.csv"), (True, "p_alive is not between 0 and 1")])
def test_a_run_that_dagster_launched_calls_it_through_the_sensor(
    small_graph, orders, tmp_path, out, webhook, monkeypatch, exported, cause
):
    if exported:
        orders.to_csv(tmp_path / "orders.csv", index=False)
        monkeypatch.setattr(BetaGeoNBD, "p_alive", lambda self, rfm: rfm.frequency * 1.0)
    path = project_file(tmp_path, f'[alerts]\nwebhook = "http://127.0.0.1:{webhook.server_port}/s3cret"')
    definitions, instance = build_definitions(path, out), dg.DagsterInstance.ephemeral()
    failed = definitions.resolve_job_def("clv").execute_in_process(instance=instance, raise_on_error=False)
    context = dg.build_run_status_sensor_context(
        "run_failed", failed.get_run_failure_event(), instance, failed.dagster_run
    )
    definitions.resolve_sensor_def("run_failed")(context.for_run_failure())
    assert cause in webhook.calls[0]["cause"]
    assert "customer_id" not in webhook.calls[0]["text"]
