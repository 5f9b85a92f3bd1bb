"""A Spark session for the length of a run."""

import os
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from py4j.protocol import Py4JError
from pyspark import SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from clv_assets.core.errors import InputError
from clv_assets.core.spark.engine import Spark, first_line
from clv_assets.core.sql import BATCH_ROWS

CONNECT_RETRIES = 6  # About a minute. The client's own default is over ten.
# What our SQL and our Parquet files rely on, whatever the cluster's defaults are.
_MEANINGS = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    "spark.sql.execution.arrow.maxRecordsPerBatch": str(BATCH_ROWS),
}


@contextmanager
def connected(url: str) -> Iterator[Spark]:
    """`url` is a master or a Spark Connect URL. A session that this process already has is used, and left running."""
    with _remote(url) if url.startswith("sc://") else _own_driver(url) as session:
        for name, value in _MEANINGS.items():
            session.conf.set(name, value)
        yield Spark(session)


@contextmanager
def _remote(url: str) -> Iterator[Any]:
    from pyspark.sql.connect.client.retries import DefaultPolicy

    address = url.split("/;")[0]  # A token may follow.
    try:
        session = SparkSession.builder.remote(url).create()
    except (PySparkException, ValueError):
        raise InputError(f'spark_url: "{address}" is not a Spark Connect URL, such as "sc://host:15002".') from None
    session.client.set_retry_policies([DefaultPolicy(max_retries=CONNECT_RETRIES)])
    with warnings.catch_warnings(action="ignore"):
        try:
            session.conf.get("spark.sql.session.timeZone")
        except PySparkException:
            session.client.close()  # Or it would try again as Python exits.
            raise InputError(f"Spark Connect at {address} does not answer, or refuses us. Check spark_url.") from None
    with session:
        yield session


@contextmanager
def _own_driver(master: str) -> Iterator[SparkSession]:
    if running := SparkSession.getActiveSession():
        yield running.newSession()
        return
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise InputError(
            'engine = "spark" needs Java 17 or later. Install it or set JAVA_HOME, or give spark_url a Spark Connect '
            'URL ("sc://host"), which needs no Java here.'
        )
    settings: dict[str, Any] = {"spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR"}
    if master.startswith("local"):
        settings |= {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        try:
            session = SparkSession.builder.appName("clv-assets").master(master).config(map=settings).getOrCreate()
        except (PySparkException, Py4JError, OSError) as error:
            raise InputError(
                f"Spark did not start on {master} ({first_line(error)}). Check spark_url, and that Java is 17 or later."
            ) from None
        with session:
            yield session
    finally:
        _end_java()


def _end_java() -> None:
    """Stopping a session leaves its JVM running. That ends when its standard input does."""
    gateway = SparkContext._gateway
    if process := getattr(gateway, "proc", None):
        gateway.shutdown()  # type: ignore[union-attr]
        process.communicate()
        SparkContext._gateway = SparkContext._jvm = None
