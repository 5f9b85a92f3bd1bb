"""Row-level steps on Spark, from the same SQL. Importing this needs the `spark` extra."""

from clv_assets.core.spark.engine import Spark
from clv_assets.core.spark.session import connected

__all__ = ["Spark", "connected"]
