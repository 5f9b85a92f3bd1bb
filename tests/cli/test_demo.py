"""The demo from end to end, and the manual's queries on its results."""

import re
import warnings
from pathlib import Path

import pytest

from clv_assets.definitions import build_definitions
from tests.commands import clv, query

QUERIES = re.findall(r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs" / "queries.md").read_text(), re.S)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        patch.chdir(folder)
        clv("demo")
    assert [str(it.message) for it in caught if not issubclass(it.category, DeprecationWarning | ResourceWarning)] == []
    assert [path.name for path in folder.iterdir()] == ["out"]
    return folder / "out"


@pytest.mark.parametrize("statement", QUERIES, ids=lambda statement: statement.splitlines()[0])
def test_the_manuals_queries_find_rows(out, statement):
    assert len(query(out, statement))


def test_customers_and_subscribers_add_up_to_the_existing_equity(out):
    parts = query(out, "SELECT sum(clv) FROM (FROM customer_scores UNION ALL BY NAME FROM subscription_scores)")
    equity = query(out, "SELECT value FROM customer_equity WHERE component = 'existing'")
    assert equity.iloc[0, 0] == pytest.approx(parts.iloc[0, 0], rel=1e-9)


def test_every_asset_is_described_and_grouped(out):
    specs = build_definitions(out / "demos" / "cdnow" / "project.toml", out).resolve_all_asset_specs()
    assert [spec.key for spec in specs if not spec.description or spec.group_name == "default"] == []
