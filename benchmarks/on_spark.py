"""What one pass over the purchases costs on Spark, beside DuckDB: every customer's features, from a simulated log.

python benchmarks/on_spark.py [--customers 1000000] [--url "local[2]"]
"""

import argparse
import time
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from clv_assets.core.inputs import read_transactions
from clv_assets.core.settings.inputs import Transactions
from clv_assets.core.spark import connected
from clv_assets.core.sql import workspace
from clv_assets.demos.orders import simulate_orders
from clv_assets.forecasts.records import Records
from clv_assets.purchases.history import History

PASSES = 2  # The features read the purchases for RFM, and again for recent activity.


def seconds_a_pass(log: Path, url: str | None) -> tuple[float, int]:
    """The faster of two tries, since Java compiles during the first. Also the number of purchases."""
    with connected(url) if url else nullcontext() as spark, workspace(log.parent, spark=spark):
        lines = read_transactions(Transactions(path=str(log)), today=date(2026, 6, 1), timezone=None).rows
        history, seconds = History.from_lines(lines), []
        for _ in range(2):
            start = time.perf_counter()
            Records(history).features(history.as_of).table()
            seconds.append(time.perf_counter() - start)
        return min(seconds) / PASSES, len(history.purchases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, default=1_000_000)
    parser.add_argument("--url", default="local[2]")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        pq.write_table(simulate_orders(options.customers, seed=0).read_all(), log := Path(folder, "log.parquet"))
        (local, rows), (remote, _) = seconds_a_pass(log, None), seconds_a_pass(log, options.url)
    print(
        f"A pass over {rows:,} purchases: {remote:.2f} s on {options.url}, which is {rows / remote:,.0f} rows a "
        f"second, and {remote / local:.1f} times DuckDB's {local:.2f} s"
    )


if __name__ == "__main__":
    main()
