import pytest

from tests.commands import clv
from tests.small_graph import simulated_orders, small_graph  # noqa: F401


@pytest.fixture
def orders():
    return simulated_orders()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my results"


@pytest.fixture
def run(small_graph, tmp_path, out):  # noqa: F811
    """`clv run` on a log, which is saved first."""

    def run(log, *options, name="orders.csv", exit_code=0):
        log.to_csv(tmp_path / name, index=False)
        return clv("run", tmp_path / name, "--out", out, *options, exit_code=exit_code)

    return run
