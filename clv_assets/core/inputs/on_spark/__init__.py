"""The reader's two passes over an input's rows, on Spark. Its columns, conversions and reasons are the same."""

from clv_assets.core.inputs.on_spark.staging import staged
from clv_assets.core.inputs.on_spark.typed import SparkInput

__all__ = ["SparkInput", "staged"]
