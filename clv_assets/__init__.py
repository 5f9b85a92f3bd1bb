"""Customer lifetime value from an orders file."""

import os
from typing import TYPE_CHECKING, Any

# Both send usage data unless told not to, and every way in passes here first.
os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

if TYPE_CHECKING:
    from clv_assets.purchases.summarize import summarize

__all__ = ["summarize"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `clv --help` and the estimators do not wait for DuckDB.
    if name == "summarize":
        from clv_assets.purchases.summarize import summarize

        return summarize
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
