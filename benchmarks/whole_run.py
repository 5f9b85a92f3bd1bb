"""Time the whole default `clv run` on simulated logs of several sizes, and a loop of lifetimes over the same dates.

python benchmarks/whole_run.py --customers 100_000 1_000_000 --peer
python benchmarks/whole_run.py --customers 1_000_000 10_000_000 --lines-each 10
"""

import argparse
import tempfile
import time
from pathlib import Path

import duckdb
import lifetimes
import pandas as pd
from lifetimes.utils import summary_data_from_transaction_data
from measure import CLV, cost


def split_orders(orders: Path, lines: int) -> Path:
    """The same log with about `lines` rows, some orders being made of two lines."""
    with duckdb.connect(config={"memory_limit": "1GB"}) as database:
        database.read_parquet(str(orders)).create_view("orders")
        ((share,),) = database.execute("SELECT ? / count(*) - 1 FROM orders", [lines]).fetchall()
        split = f"""
            SELECT customer_id, date, unnest(
                if(hash(customer_id, date) % 1000 < {1000 * share}, [amount - 1, 1], [amount])
            ) AS amount FROM orders"""
        database.sql(split).write_csv(str(log := orders.with_suffix(".csv")))
    return log


def lifetimes_loop(path: Path, out: Path) -> float:
    with duckdb.connect(str(out / "clv.duckdb"), read_only=True) as database:
        dates = database.sql("SELECT observation_end FROM backtest_totals UNION SELECT max(as_of) FROM runs").df()
    start = time.perf_counter()
    log = pd.read_csv(path, parse_dates=["date"])
    for date in dates["observation_end"]:
        last_day = date - pd.Timedelta(days=1)
        rfm = summary_data_from_transaction_data(log, "customer_id", "date", "amount", observation_period_end=last_day)
        lifetimes.BetaGeoFitter().fit(rfm["frequency"], rfm["recency"], rfm["T"])
        repeat = rfm[rfm["frequency"] > 0]
        lifetimes.GammaGammaFitter().fit(repeat["frequency"], repeat["monetary_value"])
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--customers", type=int, nargs="+", default=[100_000])
    parser.add_argument("--lines-each", type=int, choices=range(9, 16), help="per customer; by default about 8")
    parser.add_argument("--peer", action="store_true", help="also loop lifetimes over the last log")
    parser.add_argument("--show", action="store_true", help="print the runs' own output, with each long step's time")
    options, before = parser.parse_args(), None
    with tempfile.TemporaryDirectory() as folder:
        for size in options.customers:
            log, out = Path(folder, f"{size}.{'parquet' if options.lines_each else 'csv'}"), Path(folder, str(size))
            cost(CLV, "simulate", log, "--customers", size)
            log = split_orders(log, size * options.lines_each) if options.lines_each else log
            run = cost(CLV, "run", log, "--out", out, show=options.show)
            growth = f"; {run.seconds / before.seconds:.1f} times the last (target for ten times: 12)" if before else ""
            print(f"{size:,} customers: {run}{growth}", flush=True)
            before = run
        if options.peer:
            peer = lifetimes_loop(log, out)
            print(f"lifetimes loop: {peer:.0f} s, {peer / run.seconds:.1f} times ours (target at 1M customers: 2)")


if __name__ == "__main__":
    main()
