"""`clv ui`, in a real browser."""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg
import pytest
import requests

from tests.commands import query
from tests.serving import clv_ui
from tests.waiting import until

pytestmark = pytest.mark.slow
ORDERS = Path(__file__).parent.parent / "data" / "simulated_orders.csv"


def test_the_button_and_the_schedule_both_publish(browser, tmp_path):
    soon = datetime.now(UTC) + timedelta(seconds=150)
    (project := tmp_path / "shop.toml").write_text(
        f'[transactions]\npath = "{ORDERS}"\n[schedule]\ntime = "{soon:%H:%M}"'
    )
    with clv_ui(Path(sys.executable).with_name("clv"), project, "--out", out := tmp_path / "out") as address:
        page = browser.new_page(viewport={"width": 1800, "height": 1000})
        page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
        page.goto(address["Dagster"])
        page.get_by_role("button", name="Materialize all").click(timeout=120_000)
        page.get_by_text("Launched run").wait_for(timeout=120_000)

        with dg.DagsterInstance.from_config(str(out / "dagster")) as instance:
            until(lambda: sum(run.is_finished for run in instance.get_runs()) == 2)
            runs = instance.get_runs()
        assert all(run.is_success for run in runs)
        assert {run.tags.get("dagster/schedule_name") for run in runs} == {"daily", None}
        assert set(query(out, "FROM runs").run_id) == {run.run_id for run in runs}

        fit = query(out, "FROM model_fits WHERE model = 'bg_nbd'").mlflow_run_id[0]
        tracked = f"{address['MLflow']}api/2.0/mlflow/runs/get"
        assert requests.get(tracked, {"run_id": fit}, timeout=30).json()["run"]["info"]["run_name"] == "bg_nbd"
        report = address["Report"]
        assert requests.get(report, timeout=30).content == (out / "report.html").read_bytes()
        assert requests.get(report, headers={"Host": "elsewhere.test"}, timeout=30).status_code == 403
