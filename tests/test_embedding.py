"""The manual's example of our assets in another Dagster project."""

import shutil
from pathlib import Path

import dagster as dg
import pandas as pd
import pytest

from clv_assets.core.errors import InputError
from clv_assets.embedding import embedded_assets
from tests.commands import published_run, query
from tests.manual import ROOT, examples
from tests.small_graph import small_graph  # noqa: F401


@pytest.fixture
def theirs(small_graph, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "data" / "simulated_orders.csv", tmp_path)
    Path("shop.toml").write_text(examples("embedding.md", "toml")[0])
    exec(examples("embedding.md", "python")[0], names := {})
    return names["defs"].resolve_implicit_global_asset_job_def()


def made(run):
    return [event.asset_key.to_user_string() for event in run.get_asset_materialization_events()]


def test_ours_run_between_theirs_whole_or_in_part(theirs):
    run = theirs.execute_in_process()
    assert made(run)[:2] + made(run)[-2:] == ["transactions", "clv/transactions", "clv/release", "slipping_away"]
    assert published_run(Path("out")) == run.run_id
    slipping = query(Path("out"), "FROM customer_scores WHERE p_alive < 0.5").customer_id
    assert set(run.output_for_node("slipping_away")) == set(slipping) != set()
    assert "money_adds_up" in {it.check_name for it in run.get_asset_check_evaluations() if it.passed}

    assert made(theirs.execute_in_process(asset_selection=[dg.AssetKey(["clv", "rfm"])])) == ["clv/rfm"]


@pytest.mark.slow
def test_half_an_export_fails_its_check_and_stops_theirs_until_they_insist(theirs):
    first = theirs.execute_in_process()
    pd.read_csv("simulated_orders.csv").iloc[::2].to_csv("simulated_orders.csv", index=False)
    failed = theirs.execute_in_process(raise_on_error=False)
    assert not failed.success
    assert not {"clv/release", "slipping_away"} & set(made(failed))
    assert "input_continues_the_last_run" in {
        it.check_name for it in failed.get_asset_check_evaluations() if not it.passed
    }
    assert published_run(Path("out")) == first.run_id
    insisted = theirs.execute_in_process({"ops": {"clv": {"config": {"replace": True}}}})
    assert published_run(Path("out")) == insisted.run_id


def test_two_whole_projects_fit_in_one_without_reading_their_data(tmp_path):
    (unopenable := tmp_path / "orders.csv").mkdir()
    both = [embedded_assets(unopenable, tmp_path / prefix, prefix=prefix) for prefix in ("north", "south")]
    dg.Definitions.validate_loadable(dg.Definitions(assets=both))
    assert list(tmp_path.iterdir()) == [unopenable]
    with pytest.raises(InputError, match='nearest is "transactions"'):
        embedded_assets(unopenable, tmp_path, after={"transaction": ["orders"]})
