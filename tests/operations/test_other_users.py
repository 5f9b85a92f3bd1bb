"""An engineer runs clv and an analyst opens the results, and neither is root."""

import os
import subprocess
from pathlib import Path
from tempfile import mkdtemp

import duckdb
import pytest

from tests.commands import clv, published_run, query
from tests.operations.analyst import analyst_with_open
from tests.users import ANALYST, ENGINEER, IS_ROOT, TEAM, users  # noqa: F401

pytestmark = pytest.mark.slow
RUN = """
import sys
from clv_assets import definitions
from tests.small_graph import DOMAINS, app
definitions.DOMAINS = DOMAINS
for _ in range(int(sys.argv[1])):
    if status := app(sys.argv[2:], standalone_mode=False):
        sys.exit(status)
"""


@pytest.fixture
def out(users, orders, need):  # noqa: F811
    need(IS_ROOT, "root, to become two other users")
    shared = Path(mkdtemp(prefix="the team's ", dir=users.folder))
    os.chown(shared, ENGINEER, TEAM)
    shared.chmod(0o775)
    orders.to_csv(shared / "orders.csv", index=False)
    return shared / "my results"


@pytest.fixture
def engineer_runs(users, out):  # noqa: F811
    def run(times=1, exit_code=0):
        command = [users.python, "-c", RUN, str(times), "run", out.with_name("orders.csv"), "--out", out]
        done = subprocess.run(command, capture_output=True, **users.options(ENGINEER))
        assert done.returncode == exit_code, done.stderr
        return done.stderr

    return run


def test_analysts_who_read_and_write_block_nothing_and_lose_nothing(users, engineer_runs, out):  # noqa: F811
    assert engineer_runs(2) == ""
    read, written = sorted((out / "releases").iterdir())
    with (
        analyst_with_open(read / "clv.duckdb", "read", users.python, **users.options(ANALYST)) as reader_counts_runs,
        analyst_with_open(out / "clv.duckdb", "write", users.python, **users.options(ANALYST)) as writer_counts_runs,
    ):
        engineer_runs(3)
        assert (reader_counts_runs(), writer_counts_runs()) == (1, 2)
    engineer_runs()
    assert published_run(out)
    assert len(query(out, "FROM runs")) == 6
    assert not read.exists()
    with duckdb.connect(written / "clv.duckdb") as database:
        assert database.sql("FROM mine").fetchall() == [(42,)]


def test_files_that_a_run_by_root_left_are_named(engineer_runs, out, small_graph):
    engineer_runs()
    clv("run", out.with_name("orders.csv"), "--out", out)
    before = published_run(out)
    message = engineer_runs(exit_code=2)
    assert "may not write" in message
    assert str(out) in message
    assert published_run(out) == before
