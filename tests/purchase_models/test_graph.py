"""This domain's assets, run by Dagster and read back from the store and from MLflow."""

import duckdb
import mlflow
import numpy as np
import pandas as pd
import pytest

from clv_assets.core.locations import local_tracking_uri
from clv_assets.core.project import load_project
from clv_assets.core.results import Results
from clv_assets.core.store import Store
from clv_assets.models import ParetoNBD
from clv_assets.purchase_models.assets import DOMAIN
from clv_assets.purchases.assets import DOMAIN as PURCHASES
from clv_assets.runner import materialize

pytestmark = pytest.mark.slow


def run(project_file, out):
    project = load_project(project_file)
    materialize(
        project, out, [asset.key.path[-1] for domain in (PURCHASES, DOMAIN) for asset in domain.assets(project)]
    )
    return Store(out, project)


def run_log(log, folder, settings=""):
    log.to_parquet(folder / "log.parquet", index=False)
    (folder / "project.toml").write_text(f'[transactions]\npath = "log.parquet"\n{settings}')
    return run(folder / "project.toml", folder / "out")


def report_blocks(store):
    stored = [table for asset in DOMAIN.assets(store.project) for table in store[asset.key.path[-1]].tables.items()]
    with duckdb.connect() as database:
        database.sql("CREATE TABLE runs AS SELECT NULL AS as_of, NULL AS currency, 0 AS finished_at")
        for name in dict(stored):
            files = [str(table.path) for own, table in stored if own == name]
            database.read_parquet(files, union_by_name=True).create(name)
        return [block for section in DOMAIN.sections(Results(database, store.project)) for block in section.blocks]


def test_apparel_with_covariates_matches_clvtools_and_mlflow_predicts_the_same(public_data, tmp_path, monkeypatch):
    store = run(public_data.parent / "projects/apparel.toml", tmp_path)
    rfm, fit = store["rfm"].df("rfm"), store["pareto_nbd"].row("model_fits")
    assert fit["log_likelihood"] + rfm.frequency.sum() * np.log(7) == pytest.approx(-5821.063, abs=1e-3)
    parameters = store["pareto_nbd"].df("model_parameters").set_index("parameter")
    assert parameters.estimate["purchasing_Channel"] == pytest.approx(0.6241, abs=1e-3)
    assert [check.problems(store) for check in DOMAIN.checks] == [[], []]

    monkeypatch.setenv("MLFLOW_TRACKING_URI", local_tracking_uri(tmp_path))
    monkeypatch.setenv("MLFLOW_ALLOW_PICKLE_DESERIALIZATION", "false")
    served, table = mlflow.pyfunc.load_model(f"runs:/{fit['mlflow_run_id']}/model"), rfm.assign(Gender=1, Channel=0)
    assert served.predict(table).equals(store["pareto_nbd"].model("pareto_nbd").predict(table))


def test_diagnostics_count_the_log_and_a_period_adds_bg_bb(tmp_path):
    repeats = ParetoNBD.from_params(r=1, alpha=40, s=0.7, beta=300).simulate_purchases(500, 629)
    log = pd.concat([pd.DataFrame({"customer_id": range(500), "days_since_first": 0}), repeats])
    log["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(log.pop("days_since_first").astype(int), unit="D")
    log = log.drop_duplicates()
    store = run_log(log, tmp_path, 'period = "month"\namount = false')

    assert not store["gamma_gamma"].tables
    counts = store["model_diagnostics"].df("model_repeat_counts").groupby("model").expected_customers.sum()
    assert counts.to_dict() == pytest.approx(
        dict.fromkeys(["bg_bb", "bg_nbd", "mbg_cnbd_k", "mbg_nbd", "pareto_nbd"], 500)
    )
    weeks = store["model_diagnostics"].df("model_tracking").query("model == 'pareto_nbd'")
    holdout = store["model_diagnostics"].df("model_holdout").query("model == 'pareto_nbd'")
    held_out = (log.date > weeks.week_end[~weeks.holdout].max()).sum()
    assert weeks.actual_purchases.sum() == len(log) - 500
    assert weeks.actual_purchases[weeks.holdout].sum() == held_out
    assert holdout.customers @ holdout.actual_purchases == pytest.approx(held_out)
    assert holdout.customers @ holdout.expected_purchases == pytest.approx(held_out, rel=0.15)
    introduction, _, cumulative, *_ = report_blocks(store)
    assert "BG/BB, because you set a period" in introduction.text
    assert f"The holdout had {held_out:,} repeat purchases" in cumulative.title


def test_too_few_repeat_buyers_is_a_note_and_not_a_failure(tmp_path):
    log = pd.DataFrame({"customer_id": [*"aab"], "date": ["2024-01-01", "2024-02-01", "2024-03-01"], "amount": 5})
    store = run_log(log, tmp_path)
    (note,) = store["model_diagnostics"].df("notes").note
    assert note.startswith("bg_nbd, mbg_cnbd_k, mbg_nbd, pareto_nbd: Not fitted. 1 of 2 customers bought again")
    assert store["gamma_gamma"].model("gamma_gamma").new_customer_spend() == pytest.approx(5)
    assert report_blocks(store) == []
