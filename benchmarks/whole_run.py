"""Time `clv run` on a simulated log: cold, with one new day, and beside a loop of lifetimes over the same dates.

python benchmarks/whole_run.py [--customers N] [--no-peer]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import lifetimes
import pandas as pd
from lifetimes.utils import summary_data_from_transaction_data

CLV = Path(sys.executable).with_name("clv")


def clv(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak of memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen([CLV, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"clv {arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def lifetimes_loop(path: Path, dates: list[pd.Timestamp]) -> float:
    start = time.perf_counter()
    log = pd.read_csv(path, parse_dates=["date"])
    for date in dates:
        last_day = date - pd.Timedelta(days=1)
        rfm = summary_data_from_transaction_data(log, "customer_id", "date", "amount", observation_period_end=last_day)
        lifetimes.BetaGeoFitter().fit(rfm["frequency"], rfm["recency"], rfm["T"])
        repeat = rfm[rfm["frequency"] > 0]
        lifetimes.GammaGammaFitter().fit(repeat["frequency"], repeat["monetary_value"])
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, default=100_000)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        log, out = Path(folder, "orders.csv"), Path(folder, "out")
        clv("simulate", log, "--customers", options.customers)
        cold, peak = clv("run", log, "--out", out, "--as-of", "2025-12-15")
        print(f"cold run: {cold:.0f} s, {peak:.1f} GB", flush=True)
        warm, _ = clv("run", log, "--out", out, "--as-of", "2025-12-16")
        print(f"one new day: {warm:.0f} s, {warm / cold:.2f} of the cold run (target: 0.33)", flush=True)
        if not options.no_peer:
            with duckdb.connect(str(out / "clv.duckdb"), read_only=True) as database:
                dates = database.sql(
                    "SELECT observation_end FROM backtest_totals UNION SELECT max(as_of) FROM runs"
                ).df()
            peer = lifetimes_loop(log, list(dates["observation_end"]))
            print(f"lifetimes loop: {peer:.0f} s, {peer / cold:.1f} times the cold run (target at 1M customers: 2)")


if __name__ == "__main__":
    main()
