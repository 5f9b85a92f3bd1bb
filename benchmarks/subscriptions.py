"""A whole run on simulated subscribers: python benchmarks/subscriptions.py [--subscribers N] [--form tenures]

It also runs a tenth as many, so that the ratio shows whether time grows faster than the data.
"""

import argparse
import tempfile
from datetime import date
from pathlib import Path

import pandas as pd
from measure import CLV, cost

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
        whole = cost(CLV, "run", folder / "project.toml", "--out", folder / "out")
    print(f"{subscribers:>10,} subscribers with {form}: {whole}")
    return whole.seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subscribers", type=int, default=1_000_000)
    parser.add_argument("--form", choices=["dates", "tenures"], default="dates", help="Dates add 24 backtests.")
    options = parser.parse_args()
    small, large = (run(size, options.form) for size in (options.subscribers // 10, options.subscribers))
    print(f"Ten times the subscribers took {large / small:.1f} times as long.")
