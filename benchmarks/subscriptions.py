"""A whole run on simulated subscribers: python benchmarks/subscriptions.py [--subscribers N] [--form tenures]

It also runs a tenth as many, so that the ratio shows whether time grows faster than the data.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

import pandas as pd

from clv_assets.demos.subscribers import simulate_subscribers
from clv_assets.subscriptions.tenure import months_between

AS_OF = date(2024, 7, 1)


def export(subscribers: int, form: str) -> pd.DataFrame:
    table = simulate_subscribers(subscribers, as_of=AS_OF, months=48)
    if form == "dates":
        return table
    start, end = table.pop("start_date"), table.pop("end_date")
    return table.assign(tenure_months=months_between(start, end.fillna(pd.Timestamp(AS_OF))) // 1, churned=end.notna())


def run(subscribers: int, form: str) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        export(subscribers, form).to_csv(folder / "subscribers.csv", index=False)
        (folder / "project.toml").write_text('[subscriptions]\npath = "subscribers.csv"\n')
        command = [Path(sys.executable).with_name("clv"), "run", folder / "project.toml", "--out", folder / "out"]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        sys.exit("The run failed.")
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20
    print(f"{subscribers:>10,} subscribers with {form}: {seconds:.0f} s, {cpu:.0f} s of CPU, {peak:.1f} GB")
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subscribers", type=int, default=1_000_000)
    parser.add_argument("--form", choices=["dates", "tenures"], default="dates", help="Dates add 24 backtests.")
    options = parser.parse_args()
    small, large = (run(size, options.form) for size in (options.subscribers // 10, options.subscribers))
    print(f"Ten times the subscribers took {large / small:.1f} times as long.")
