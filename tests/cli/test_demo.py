"""The demo from end to end, and the manual's examples on its results."""

import shlex
import warnings

import pytest

from clv_assets.definitions import build_definitions
from tests.commands import clv, query
from tests.manual import PAGES, examples

# These need other data than the demo's, and have tests of their own.
LIBRARY_PAGES = ("README.md", "library.md", "from-lifetimes.md", "embedding.md", "architecture.md")
ELSEWHERE = {("brands.md", "sql"), *((page, "python") for page in LIBRARY_PAGES)}


def all_examples(language):
    return {page: found for page in PAGES if (page, language) not in ELSEWHERE and (found := examples(page, language))}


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


@pytest.mark.parametrize("page", all_examples("sql"))
def test_the_manuals_queries_find_rows(out, page):
    assert [statement for statement in examples(page, "sql") if query(out, statement).empty] == []


@pytest.mark.parametrize("page", all_examples("python"))
def test_the_manuals_programs_run(out, page, monkeypatch):
    monkeypatch.chdir(out.parent)
    exec("\n".join(examples(page, "python")), {})


def test_the_manuals_commands_on_results_run(out, monkeypatch):
    monkeypatch.chdir(out.parent)
    lines = [line for found in all_examples("sh").values() for block in found for line in block.splitlines()]
    commands = [line for line in lines if line.startswith(("clv sql", "clv customer", "clv export"))]
    assert commands
    for command in commands:
        clv(*shlex.split(command, comments=True)[1:])


def test_customers_and_subscribers_add_up_to_the_existing_equity(out):
    parts = query(out, "SELECT sum(clv) FROM (FROM customer_scores UNION ALL BY NAME FROM subscription_scores)")
    equity = query(out, "SELECT value FROM customer_equity WHERE component = 'existing'")
    assert equity.iloc[0, 0] == pytest.approx(parts.iloc[0, 0], rel=1e-9)


def test_every_asset_is_described_and_grouped(out):
    specs = build_definitions(out / "demos" / "cdnow" / "project.toml", out).resolve_all_asset_specs()
    assert [spec.key for spec in specs if not spec.description or spec.group_name == "default"] == []
