"""Where things are in the output folder, and where its UIs listen."""

from pathlib import Path

DATABASE = "clv.duckdb"
REPORT = "report.html"
HOST = "127.0.0.1"
DAGSTER_PORT = 3000
MLFLOW_PORT = 5000


def local_tracking_uri(out: Path) -> str:
    return f"sqlite:///{out / 'mlflow' / 'mlflow.db'}"
