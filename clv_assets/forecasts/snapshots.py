"""The sample as it stood on each date, and what it did next, kept from one run to the next."""

import json
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd

from clv_assets.core.cache import Cache
from clv_assets.core.sql import Query, RowQuery, Table
from clv_assets.forecasts.dates import HORIZONS, add_months
from clv_assets.forecasts.records import SQL, Records
from clv_assets.forecasts.season import business_sales, daily_sales

LOOK_BACK_MONTHS = 24


@dataclass(frozen=True)
class Snapshot:
    day: date
    customers: pd.DataFrame  # The features, in the order of the ids, and `lot`: a number fixed by the id.
    signals: list[str]


@dataclass(frozen=True)
class Sequel:
    """What followed a snapshot. It reaches past later dates, so whoever learns from it must cut it at their own."""

    customers: pd.DataFrame  # In the snapshot's order: days_to_purchase, and purchases and revenue by horizon.
    days: pd.DataFrame  # Each day of the first month: purchases, revenue and squares.


class Snapshots:
    def __init__(self, records: Records, cache: Cache, sample_customers: int) -> None:
        self.records, self._cache, self._size = records, cache, sample_customers
        self.first_day, self.as_of = records.history.first_day, records.history.as_of
        self.sample = lru_cache(None)(lambda day: self._contenders.sample(day, sample_customers))
        self.on = lru_cache(LOOK_BACK_MONTHS + 2)(self._snapshot)
        self.after = lru_cache(LOOK_BACK_MONTHS + 2)(self._sequel)

    @cached_property
    def business_sales(self) -> pd.DataFrame:
        """Everyone's, by day. Like a sequel, it must be cut at the date that learns from it."""
        return business_sales(self.records.history)

    def ids(self, day: date) -> Table:
        """The snapshot's customer ids, in its order."""
        return Table(self._snapshot_folder(day) / "ids.parquet")

    def keep(self, day: date) -> None:
        """Hold on to a date's stored tables, which a later date will read."""
        self._snapshot_folder(day)
        self._sequel_folder(day)

    @cached_property
    def _contenders(self) -> Records:
        return self.records.contenders(self._size)

    def _snapshot(self, day: date) -> Snapshot:
        folder = self._snapshot_folder(day)
        signals = json.loads((folder / "signals.json").read_text())
        return Snapshot(day, pd.read_parquet(folder / "customers.parquet"), signals)

    def _sequel(self, day: date) -> Sequel:
        folder = self._sequel_folder(day)
        return Sequel(pd.read_parquet(folder / "customers.parquet"), pd.read_parquet(folder / "days.parquet"))

    def _snapshot_folder(self, day: date) -> Path:
        def fill(folder: Path) -> None:
            sample = self.sample(day)
            signals = sample.commonest_signals(day)
            features = sample.features(day, signals, gaps=True)
            customers = Query("SELECT * FROM features ORDER BY customer_id", features=features).df()
            ids = customers.pop("customer_id")
            ids.to_frame().to_parquet(folder / "ids.parquet")
            customers.assign(lot=pd.util.hash_array(ids.to_numpy(), categorize=False)).to_parquet(
                folder / "customers.parquet"
            )
            (folder / "signals.json").write_text(json.dumps(signals))

        return self._cache.entry(("snapshot", self.records.fingerprint(day), self._size), fill)

    def _sequel_folder(self, day: date) -> Path:
        def fill(folder: Path) -> None:
            history = self.sample(day).history
            rows = {"known": self.ids(day), "purchases": history.purchases, "refunds": history.refunds}
            ends = {f"end_{months}m": add_months(day, months) for months in HORIZONS}
            outcomes = RowQuery(SQL / "outcomes.sql", observation_end=day, **rows, **ends).df()
            outcomes.drop(columns="customer_id").astype(float).to_parquet(folder / "customers.parquet")
            daily_sales(history.among(self.ids(day)), day, ends["end_1m"]).to_parquet(folder / "days.parquet")

        known_until = min(add_months(day, max(HORIZONS)), self.as_of)
        return self._cache.entry(("sequel", day, self.records.fingerprint(known_until), self._size), fill)
