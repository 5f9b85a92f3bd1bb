"""How subscribers' revenue forecasts and their 80% ranges fare on simulated businesses that change as they go."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from clv_assets.core.project import Project
from clv_assets.core.results import open_database
from clv_assets.runner import materialize
from clv_assets.valuation.revenue import errors_by_horizon

MONTHS, FIRST_MONTH = 42, np.datetime64("2021-01")
# The monthly steps of a random walk in the logarithms of arrivals and of churn, and the yearly season of arrivals.
KINDS = {"steady": (0, 0, 0), "drifting": (0.08, 0.05, 0.2), "volatile": (0.15, 0.15, 0.4)}


def simulate(kind: str, per_month: int, seed: int) -> pd.DataFrame:
    rng, (arrival_step, churn_step, season) = np.random.default_rng(seed), KINDS[kind]
    arrivals, churn = (np.exp(rng.normal(0, step, MONTHS).cumsum()) for step in (arrival_step, churn_step))
    joined = np.repeat(
        np.arange(MONTHS), rng.poisson(per_month * arrivals * (1 + season * np.sin(np.arange(MONTHS) * np.pi / 6)))
    )
    hazards = rng.gamma(2, 0.025, (len(joined), 1)) * churn * (np.arange(MONTHS) > joined[:, None])
    leaves, day = rng.exponential(size=hazards.shape) < hazards, rng.integers(0, 28, len(joined))
    start, end = ((FIRST_MONTH + months).astype("datetime64[D]") + day for months in (joined, leaves.argmax(axis=1)))
    columns = {"start_date": start, "end_date": np.where(leaves.any(axis=1), end, np.datetime64("NaT"))}
    return pd.DataFrame(columns).assign(monthly_revenue=rng.choice([10, 25], len(joined))).rename_axis("customer_id")


def backtests(subscribers: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of the whole business, and of the subscribers of each date."""
    with TemporaryDirectory() as folder:
        subscribers.to_csv(path := Path(folder) / "subscribers.csv")
        materialize(Project.model_validate({"subscriptions": {"path": str(path)}}), out := Path(folder) / "out")
        with open_database(out) as database:
            return database.sql("FROM revenue_backtest").df(), database.sql("FROM subscription_revenue_backtest").df()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-month", type=int, default=200, help="New subscribers a month, at the start.")
    parser.add_argument("--seeds", type=int, default=4, help="Businesses of each kind.")
    arguments = parser.parse_args()
    for kind in KINDS:
        runs = [backtests(simulate(kind, arguments.per_month, seed)) for seed in range(arguments.seeds)]
        whole, existing = (pd.concat(tables) for tables in zip(*runs, strict=True))
        held = existing["actual_revenue"].between(existing["revenue_low"], existing["revenue_high"])
        table = errors_by_horizon(whole)
        table["coverage_of_existing"] = table["horizon_months"].map(held.groupby(existing["month_number"]).mean())
        print(f"\n{kind}\n{table.round(3).to_string(index=False)}")
