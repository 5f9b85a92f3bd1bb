"""What is missing for Spark is named before any work is done. None of this needs Java."""

import sys
from pathlib import Path

import pytest

from clv_assets.core.errors import InputError
from clv_assets.core.holding import hold
from clv_assets.core.project import validated


def project(**settings):
    return validated({"transactions": {"path": "orders.parquet"}, "engine": "spark"} | settings, Path("shop.toml"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "needs spark_url"),
        ({"spark_url": "sc://localhost/;token=hunter2"}, "take the token out of spark_url"),
        ({"engine": "duckdb", "transactions": {"table": "shop.orders"}}, 'Set engine = "spark"'),
    ],
)
def test_settings_that_cannot_work(settings, cause):
    with pytest.raises(InputError, match=cause) as fault:
        project(**settings)
    assert "hunter2" not in str(fault.value)


def test_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(InputError, match=r"clv-assets\[spark\]"), hold(tmp_path, project(spark_url="local[1]")):
        pass


@pytest.mark.slow
def test_without_java(tmp_path, monkeypatch):
    monkeypatch.setattr("pyspark.sql.SparkSession.getActiveSession", lambda: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(InputError, match="needs Java"), hold(tmp_path, project(spark_url="local[1]")):
        pass
