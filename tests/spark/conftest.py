import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from clv_assets.core.sql import workspace


@pytest.fixture(scope="package")
def spark_url():
    """Two executors in processes of their own, unless the variable names another master or a Connect server."""
    return os.environ.get("CLV_TEST_SPARK_URL", "local-cluster[2,1,1024]")


@pytest.fixture(scope="package")
def spark(need, spark_url, tmp_path_factory):
    """One session for all of these tests. Whole runs find it running, and use it too."""
    package = need(shutil.which("java") and find_spec("pyspark"), "Java and the spark extra")
    from clv_assets.core.spark import connected

    # A local cluster's workers write their logs into Spark's home, which is the installed package.
    home = tmp_path_factory.mktemp("spark_home")
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(package.origin).with_name(name))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(home))
        # Three JVMs that run many short jobs would spend most of their time in the optimising compiler.
        quick = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"
        patch.setenv("JAVA_TOOL_OPTIONS", f"{quick} -Dspark.sql.warehouse.dir={home / 'warehouse'}")
        with connected(spark_url) as engine:
            yield engine


@pytest.fixture
def on_both(spark, tmp_path):
    """What a function returns with DuckDB alone, and with Spark."""

    def on_both(function):
        with workspace(tmp_path, spark=spark):
            on_spark = function()
        return function(), on_spark

    return on_both
