"""Time and peak memory of reading a clean, simulated CSV, beside DuckDB's own typed read_csv.

python benchmarks/reading.py [--rows 10000000]
python benchmarks/reading.py --untidy --rows 100000000 --memory-limit 4GB

An untidy log takes every pass that the reader has: it has totals repeated on each line, statuses and guests.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from clv_assets.core.inputs import read_transactions
from clv_assets.core.settings.inputs import Transactions
from clv_assets.core.sql import workspace

LOG = """
    SELECT n // 8 + 1 AS customer_id, DATE '2022-01-01' + (hash(n) % 1000)::INTEGER AS date,
        (hash(-n) % 20000 / 100)::DECIMAL(9, 2) AS amount
    FROM range($rows) AS numbers(n)"""
UNTIDY_LOG = """
    SELECT 'o' || n // 3 AS order_id,
        if(hash(order_id) % 20 > 0, hash(order_id, 0) % ($rows // 10), NULL) AS customer_id,
        DATE '2022-01-01' + (hash(order_id, 1) % 1000)::INTEGER AS date,
        (hash(order_id, 2) % 20000 / 100)::DECIMAL(9, 2) AS order_total,
        if(hash(order_id, 3) % 30 = 0, 'cancelled', 'paid') AS status, 'p' || hash(n) % 5000 AS product
    FROM range($rows) AS numbers(n)"""


def simulate(path: Path, log: str, rows: int) -> None:
    duckdb.execute(f"COPY ({log}) TO $path", {"rows": rows, "path": str(path)})


def by_duckdb(path: Path) -> None:
    duckdb.execute("CREATE TABLE lines AS FROM read_csv($path)", {"path": str(path)})


def by_reader(path: Path, rows: int, memory_limit: str) -> None:
    with TemporaryDirectory(dir=path.parent) as scratch, workspace(Path(scratch), memory_limit):
        reading = read_transactions(Transactions(path=str(path)), today=date(2025, 1, 1), timezone=None)
        assert len(reading.rows) + len(reading.rejected_rows) == rows


def timed(step: Callable[..., None], *arguments: object) -> tuple[float, float, float]:
    duckdb.execute("SET enable_progress_bar = false")
    wall, cpu = time.perf_counter(), time.process_time()
    step(*arguments)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.perf_counter() - wall, time.process_time() - cpu, peak_mb


def in_new_process(step: Callable[..., None], *arguments: object) -> tuple[float, float, float]:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
        return process.submit(timed, step, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--untidy", action="store_true")
    parser.add_argument("--memory-limit", default="4GB")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        for rows in (options.rows // 4, options.rows):
            in_new_process(simulate, path := Path(folder, f"{rows}.csv"), UNTIDY_LOG if options.untidy else LOG, rows)
            ours = in_new_process(by_reader, path, rows, options.memory_limit)
            if options.untidy:
                print(f"{rows:>11,} rows: {ours[0]:.1f} s; peak {ours[2]:.0f} MB under {options.memory_limit}")
                continue
            theirs = in_new_process(by_duckdb, path)
            print(
                f"{rows:>11,} rows: {ours[0]:.2f} s against DuckDB's {theirs[0]:.2f} s, "
                f"{ours[0] / theirs[0]:.1f} times (target 4; by CPU time {ours[1] / theirs[1]:.1f}); "
                f"peak {ours[2]:.0f} MB against {theirs[2]:.0f} MB"
            )


if __name__ == "__main__":
    main()
