"""The published forecast against plain BG/NBD: totals, ranges and log loss, on real and simulated logs.

    python benchmarks/accuracy.py [LOG ...] [--day 15] [--data FOLDER]

`--day` forecasts from that day of each month in place of the 1st. The real logs, but for CDNOW, are read from
FOLDER (default: CLV_PUBLIC_DATA) and left out without it.
"""

import argparse
import os
import tempfile
import warnings
from datetime import date
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from clv_assets.core.cache import Cache
from clv_assets.core.settings.forecast import Forecast
from clv_assets.core.sql import Query, scratch_path, workspace
from clv_assets.forecasts.dates import backtest_dates, ended_horizons
from clv_assets.forecasts.forecasting import HORIZON_SPANS, Forecasting
from clv_assets.forecasts.metrics import log_loss
from clv_assets.forecasts.records import Records
from clv_assets.models import BetaGeoNBD, GammaGamma, ModelWarning
from clv_assets.purchases.history import History


def simulate(
    customers: int = 4000,
    days: int = 1096,
    growth: float = 0,
    season: float = 0,
    shock: float = 1,
    repeaters: float = 1,
    seed: int = 0,
) -> pd.DataFrame:
    """Pareto/NBD buyers from 2021 on. Demand peaks in late November, and `shock` scales the last 30% of the days."""
    rng, day = np.random.default_rng(seed), np.arange(days)
    demand = np.exp(season * np.cos(2 * np.pi * (day - 330) / 365.25)) * np.where(day >= 0.7 * days, shock, 1)
    arrivals = np.exp(growth * day / 365) * demand
    first = rng.choice(days, customers, p=arrivals / arrivals.sum())
    rate = rng.gamma(0.8, 1 / 50, customers) * (rng.random(customers) < repeaters)
    life = np.minimum(rng.exponential(1 / rng.gamma(0.9, 1 / 500, customers)), days - first)
    buyer = np.repeat(np.arange(customers), rng.poisson(rate * life * demand.max()))
    when = (first[buyer] + rng.random(len(buyer)) * life[buyer]).astype(int)
    made = rng.random(len(buyer)) < demand[when] / demand.max()
    buyer, when = np.r_[np.arange(customers), buyer[made]], np.r_[first, when[made]]
    amount = rng.gamma(4, (40 / rng.gamma(4, size=customers))[buyer]).round(2) + 0.01
    return lines(buyer, pd.Timestamp("2021-01-01") + pd.to_timedelta(when, "D"), amount)


def lines(customer: object, day: object, amount: object) -> pd.DataFrame:
    table = pd.DataFrame({"customer_id": customer, "day": day, "amount": amount})
    return table.assign(customer_id=table.customer_id.astype(str), day=pd.to_datetime(table.day).dt.normalize())


def history_of(log: pd.DataFrame, as_of: date | None = None) -> History:
    typed = "SELECT customer_id, day::DATE AS day, amount::DECIMAL(28, 4) AS amount FROM log"
    return History.from_lines(Query(typed, log=log), as_of)


def online_retail(folder: Path, refunds: bool) -> pd.DataFrame:
    rows = pd.read_parquet(folder / "online_retail_ii.parquet").dropna(subset="Customer ID")
    log = lines(rows["Customer ID"], rows.InvoiceDate, rows.Quantity * rows.Price)
    return log if refunds else log[log.amount > 0]


def cdnow() -> pd.DataFrame:
    rows = pd.read_csv(str(files("lifetimes") / "datasets" / "CDNOW_master.txt"), sep=r"\s+")
    return lines(rows.customer_id, rows.date.astype(str), rows.dollar_value)


def grocery(folder: Path) -> pd.DataFrame:
    rows = pd.read_csv(folder / "grocery.csv")
    return lines(rows.cust, rows.date, 1.0).drop_duplicates()


def apparel(folder: Path) -> pd.DataFrame:
    rows = pd.read_csv(folder / "apparel.csv")
    return lines(rows.Id, rows.Date, rows.Price)


def complete_journey(folder: Path) -> pd.DataFrame:
    rows = pd.read_parquet(folder / "complete_journey" / "transactions.parquet")
    log = lines(rows.household_id, rows.transaction_timestamp, rows.sales_value)
    return log[(log.day < "2018-01-01") & (log.amount > 0)]


PUBLIC = {
    "online_retail": partial(online_retail, refunds=False),
    "online_retail_refunds": partial(online_retail, refunds=True),
    "grocery": grocery,
    "apparel": apparel,
    "complete_journey": complete_journey,
}
OFFLINE = {
    "cdnow": cdnow,
    "simulated_growing": partial(simulate, growth=0.8),
    "simulated_shrinking": partial(simulate, growth=-0.8, seed=1),
    "simulated_seasonal": partial(simulate, season=0.5, seed=2),
    "simulated_shock": partial(simulate, shock=0.6, seed=3),
    "simulated_3%_repeat": partial(simulate, 10_000, repeaters=0.045, seed=4),
}


def forecasts(log: pd.DataFrame, day_of_month: int = 1) -> pd.DataFrame:
    """One row for each date and horizon, with our forecast, the plain one and what happened."""
    history = history_of(log)
    forecasting, rows = Forecasting(Records(history), Forecast(), Cache(scratch_path())), []
    for start in backtest_dates(history.first_day, history.as_of):
        if not (horizons := ended_horizons(day := start.replace(day=day_of_month), history.as_of)):
            continue
        forecaster, customers = forecasting.forecast(day), forecasting.snapshots.on(day).customers
        forecasting.store_candidates(day)
        ((_, outlook, paths),) = forecaster.batches(customers)
        ours = forecaster.by_horizon(customers, paths)
        totals = forecaster.totals(forecaster.batch_sums(customers, outlook, paths), HORIZON_SPANS)
        plain, value = BetaGeoNBD().fit(customers), GammaGamma().fit(customers).expected_spend(customers)
        happened = forecasting.snapshots.after(day).customers
        for months in horizons:
            days, said = forecaster.candidates.days[months - 1], ours[months]
            bought, revenue = happened[f"purchases_{months}m"] > 0, happened[f"revenue_{months}m"]
            inside = revenue.between(said["revenue_low"] - 0.005, said["revenue_high"] + 0.005)
            rows.append(
                {
                    "months": months,
                    "actual": revenue.sum(),
                    "miss": abs(totals.expected_revenue[months] - revenue.sum()),
                    "plain_miss": abs(plain.expected_purchases(customers, days) @ value - revenue.sum()),
                    "loss": log_loss(bought, said["p_purchase"]),
                    "plain_loss": log_loss(bought, plain.p_purchase(customers, days)),
                    "totals_in_range": totals.revenue_low[months] <= revenue.sum() <= totals.revenue_high[months],
                    "customers_in_range": inside.mean(),
                    "regulars_in_range": inside[said["p_purchase"] > 0.9].mean(),
                }
            )
    return pd.DataFrame(rows)


def summary(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = rows.groupby(by, sort=False)
    means = groups[rows.columns.drop(["log", "months"])].mean()
    table = {"dates": groups.size(), "error": means.miss / means.actual, "bg_nbd": means.plain_miss / means.actual}
    return pd.DataFrame(table | {"log_loss_ratio": means.loss / means.plain_loss}).join(means.filter(like="in_range"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("logs", nargs="*", metavar="LOG", help=", ".join([*PUBLIC, *OFFLINE]).replace("%", "%%"))
    parser.add_argument("--day", type=int, default=1, choices=range(1, 29), metavar="DAY")
    parser.add_argument("--data", type=Path, default=os.environ.get("CLV_PUBLIC_DATA"))
    args = parser.parse_args()
    logs = {name: partial(read, args.data) for name, read in PUBLIC.items() if args.data} | OFFLINE
    warnings.simplefilter("ignore", ModelWarning)
    with tempfile.TemporaryDirectory() as folder, workspace(Path(folder)):
        rows = pd.concat([forecasts(logs[name](), args.day).assign(log=name) for name in args.logs or logs])
    print(summary(rows, ["log", "months"]).round(3).to_string())
    real = rows[~rows.log.str.contains("simulated|refunds")]
    print("\nTotals in range, over the real logs:", real.groupby("months").totals_in_range.mean().round(3).to_dict())


if __name__ == "__main__":
    main()
