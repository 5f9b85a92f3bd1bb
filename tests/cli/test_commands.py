import contextvars
import subprocess
import sys
from datetime import date
from unittest.mock import Mock

import duckdb
import openpyxl
import pandas as pd
import pytest

from clv_assets.core.inputs import read_transactions
from clv_assets.core.inputs.sources import workbooks
from clv_assets.core.project import load_project
from clv_assets.launch import Launch
from tests.commands import clv
from tests.small_graph import simulated_orders, small_graph  # noqa: F401


def test_help_loads_no_heavy_library():
    program = "import sys, clv_assets.cli; print({'dagster', 'duckdb', 'mlflow', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_query_loads_only_duckdb(out):
    program = "import sys, clv_assets.cli as cli; cli.app(standalone_mode=False); "
    program += "print({'pandas', 'pyarrow'} & set(sys.modules))"
    command = [sys.executable, "-c", program, "sql", "FROM t", "--out", out]
    assert subprocess.check_output(command, text=True).endswith("set()\n")


def test_simulate_is_seeded_and_overwrites_nothing(tmp_path):
    for name, seed in {"a.csv": 1, "b.csv": 1, "c.csv": 2}.items():
        clv("simulate", tmp_path / name, "--customers", 2000, "--seed", seed)
    log = pd.read_csv(tmp_path / "a.csv", parse_dates=["date"])
    assert list(log.columns) == ["customer_id", "date", "amount"]
    assert (log.customer_id.nunique(), log.date.dt.year.nunique(), round(len(log) / 2000)) == (2000, 3, 8)
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text() != (tmp_path / "c.csv").read_text()
    assert "exists" in clv("simulate", tmp_path / "a.csv", "--customers", 5, exit_code=2)


@pytest.fixture
def out(tmp_path):
    with duckdb.connect(str(tmp_path / "clv.duckdb")) as database:
        database.execute("CREATE TABLE t AS FROM (VALUES ('=1+1', -1234567.891), ('[bold]007', 2)) AS v(id, clv)")
    return tmp_path


def test_sql_prints_whole_values(out):
    assert clv("sql", "FROM t", "--out", out).split()[-4:] == ["=1+1", "-1234567.891", "[bold]007", "2.000"]


def test_sql_writes_files_in_which_text_stays_text(out):
    for ending in ("csv", "xlsx", "parquet"):
        clv("sql", "FROM t", "--out", out, "--to", out / f"t.{ending}")
    assert (out / "t.csv").read_text().splitlines()[1] == "'=1+1,-1234567.891"
    cell = openpyxl.load_workbook(out / "t.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert pd.read_parquet(out / "t.parquet").id[0] == "=1+1"


def test_sql_explains_faults_and_cannot_write(out):
    assert "nonsense" in clv("sql", "SELECT nonsense FROM t", "--out", out, exit_code=2)
    assert "read-only" in clv("sql", "DROP TABLE t", "--out", out, exit_code=2)
    assert "no results" in clv("sql", "FROM t", "--out", out / "elsewhere", exit_code=2)


def test_a_workbook_is_recognised_before_any_run_has_begun(tmp_path):
    subscribers = {"customer_id": ["a"], "tenure": [3], "churned": ["no"], "monthly_revenue": [9]}
    pd.DataFrame(subscribers).to_excel(tmp_path / "export.xlsx", index=False)
    launch = contextvars.Context().run(Launch.chosen, tmp_path / "export.xlsx", tmp_path / "out")
    assert launch.project(tmp_path / "out").subscriptions
    assert f"clv run '{tmp_path}/my x.toml'" in clv("init", tmp_path / "export.xlsx", "--to", tmp_path / "my x.toml")
    assert load_project(tmp_path / "my x.toml").subscriptions.tenure_months == "tenure"


def test_a_workbook_is_unpacked_once_and_again_when_it_changes(small_graph, tmp_path, monkeypatch):  # noqa: F811
    unpack = Mock(wraps=workbooks._unpack)
    monkeypatch.setattr(workbooks, "_unpack", unpack)
    orders, path = simulated_orders(100), tmp_path / "orders.xlsx"
    orders.to_excel(path, index=False)
    clv("run", path, "--out", tmp_path / "out")
    assert unpack.call_count == 1
    for rows in (3, 5):
        orders.head(rows).to_excel(path, index=False)
        assert len(read_transactions(load_project(path).transactions, today=date.max, timezone=None).rows) == rows
