"""A whole run on Spark publishes the tables that DuckDB does, and its lines stay away from the driver."""

import tomllib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow.dataset as ds
import pytest

from clv_assets.core.inputs.parts import Part
from clv_assets.core.project import validated
from clv_assets.core.sql import Table
from clv_assets.demos import brand
from clv_assets.runner import materialize
from tests.commands import query
from tests.spark.comparing import assert_same_rows

pytestmark = pytest.mark.slow
OF_THE_RUN = ["run_id", "finished_at", "mlflow_run_id"]
QUICK = {"backtest_months": 2, "purchase_models": ["mbg_nbd"]}
SAMPLES = {
    "purchase_models.diagnosis.MOST_CUSTOMERS": 100,
    "insights.customer_table.SAMPLE_SIZE": 100,
    "valuation.panel.SAMPLED_PER_COHORT": 15,
}


def assert_same_tables(ours, theirs):
    listing = "SELECT table_name, column_name, data_type, comment FROM duckdb_columns() WHERE NOT internal"
    assert_same_rows(columns := query(ours, listing), query(theirs, listing), "columns")
    faults = []
    for name in columns["table_name"].unique():
        tables = (query(out, f"FROM {name}").drop(columns=OF_THE_RUN, errors="ignore") for out in (ours, theirs))
        try:
            assert_same_rows(*tables, name)
        except AssertionError as fault:
            faults.append(str(fault))
    assert not faults, "\n".join(faults)


@pytest.fixture
def run(spark, spark_url, tmp_path):
    def run(project_file, engine, **forecast):
        settings = tomllib.loads(project_file.read_text()) | {"forecast": QUICK | forecast}
        materialize(validated(settings | {"engine": engine, "spark_url": spark_url}, project_file), tmp_path / engine)
        return tmp_path / engine

    return run


@pytest.fixture
def driver(spark, monkeypatch):
    """What this process takes in: the files that it parses, the tables that it opens, and Spark's answers.

    `buyers` counts those whose dated rows came from Spark, other than in a sample that was asked for as one.
    """
    seen, samples = SimpleNamespace(files=set(), lines=0, buyers=0), set()

    def note(rows, is_sample):
        names = set(rows.schema.names)
        if "c0" in names or {"day", "amount", "row_number"} <= names:
            seen.lines = max(seen.lines, rows.count_rows())
        if {"customer_id", "day"} <= names and not is_sample:
            seen.buyers = max(seen.buyers, len(rows.to_table(["customer_id"])[0].unique()))

    def watch(owner, method, before=lambda _: None, after=lambda _: None):
        original = getattr(owner, method)

        def watched(self, *arguments):
            before(self)
            after(result := original(self, *arguments))
            return result

        monkeypatch.setattr(owner, method, watched)

    watch(Part, "scan", lambda part: seen.files.add(part.file))
    watch(Table, "on_driver", samples.add)
    watch(Table, "relation", lambda it: note(ds.dataset(it.files), it in samples or not it.is_on_spark))
    watch(type(spark), "arrow", after=lambda rows: note(ds.dataset(rows), False))
    return seen


@pytest.mark.parametrize("name", ["online_retail", "soft_drinks"])
def test_a_public_log_gives_the_same_tables(run, driver, public_data, name):
    project_file = public_data.parent / "projects" / f"{name}.toml"
    theirs = run(project_file, "spark")
    assert (driver.lines, driver.buyers) == (0, 0)
    ours = run(project_file, "duckdb")
    assert driver.lines > 800_000
    assert_same_tables(ours, theirs)
    views = set(query(theirs, "SELECT view_name FROM duckdb_views() WHERE NOT internal")["view_name"])
    assert {"purchases", "rfm", "customer_scores"} <= views
    assert views == {folder.name for folder in (theirs / "current" / "parquet").iterdir()}
    assert len(pd.read_parquet(theirs / "current" / "parquet" / "customer_scores")) == len(query(ours, "FROM rfm"))


@pytest.fixture
def grocer(tmp_path):
    """Simulated baskets with refunds, a monthly delivery pass, channels and a covariate."""
    lines = brand.simulate_baskets(households=400, months=7)
    refunds = lines[::40].assign(amount=lambda it: -it["amount"], day=lambda it: it["day"] + pd.Timedelta(days=2))
    people = lines["customer_id"].unique()
    months = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=7, freq="MS")})
    passes = months.merge(pd.DataFrame({"customer_id": people[:40], "amount": 77.77}), how="cross")
    lines = pd.concat([lines, refunds, passes], ignore_index=True).query("day < '2024-08-01'")
    rng = np.random.default_rng(0)
    lines.assign(channel=rng.choice(["shop", "it's online"], len(lines))).to_parquet(
        tmp_path / "simulated_baskets.parquet", index=False
    )
    pd.DataFrame({"customer_id": people, "Age (years)": rng.integers(20, 80, len(people))}).to_csv(
        tmp_path / "people.csv", index=False
    )
    rule = 'segment_rule = "CASE WHEN target_spend / total_spend > 0.2 THEN 1 WHEN target_days > 0 THEN 2 ELSE 7 END"'
    customers = '[customers]\npath = "people.csv"\ncovariates = ["Age (years)"]'
    (tmp_path / "grocer.toml").write_text(f"{brand.PROJECT}{rule}\n{customers}")
    return tmp_path / "grocer.toml"


def test_only_samples_reach_the_driver(run, driver, grocer, monkeypatch):
    for name, size in SAMPLES.items():
        monkeypatch.setattr(f"clv_assets.{name}", size)
    theirs = run(grocer, "spark", sample_customers=100)
    payers = query(theirs, "FROM recurring_payments")["customer_id"].nunique()
    assert payers >= 40
    assert (driver.files, driver.lines, driver.buyers) == ({"people.csv"}, 0, payers)
    assert_same_tables(run(grocer, "duckdb", sample_customers=100), theirs)
