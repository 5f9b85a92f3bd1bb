"""The forecast on any date, from the rows before it. What a date has worked out is stored for later runs."""

from collections.abc import Callable
from datetime import date
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from clv_assets.core.cache import Cache
from clv_assets.core.errors import InputError
from clv_assets.core.settings.forecast import Forecast
from clv_assets.core.sql import Query, RowQuery
from clv_assets.forecasts.blend import learn_weights, track_record
from clv_assets.forecasts.candidates import SEASONAL, Candidates, Fitted, Outlook, fit_candidates
from clv_assets.forecasts.dates import DAYS_BEFORE_FIRST_BACKTEST, HORIZONS, add_months, look_back
from clv_assets.forecasts.forecaster import Forecaster
from clv_assets.forecasts.leaderboard import PUBLISHED, rival_predictions
from clv_assets.forecasts.records import SQL, Records
from clv_assets.forecasts.snapshots import LOOK_BACK_MONTHS, Snapshots
from clv_assets.models.value import DAYS_PER_MONTH

TRACK_RECORD_MONTHS = 6
FEWEST_DAYS = 14
HORIZON_SPANS = {months: slice(0, months) for months in HORIZONS}


def sums_over(features: Query, forecaster: Forecaster) -> pd.DataFrame:
    """What `Forecaster.totals` needs, for any number of customers."""
    return RowQuery(SQL / "alike_together.sql", features=features).map(forecaster.sums).df()


class Forecasting:
    def __init__(self, records: Records, settings: Forecast, cache: Cache) -> None:
        history = records.history
        if (days := (history.as_of - history.first_day).days) < FEWEST_DAYS:
            raise InputError(
                f"The transactions cover {days} days before {history.as_of}. A forecast needs at least {FEWEST_DAYS} "
                f"days, and {DAYS_BEFORE_FIRST_BACKTEST + 31} or more to be backtested. Export a longer history."
            )
        self.records, self.settings, self.cache = records, settings, cache
        self.snapshots = Snapshots(records, cache, settings.sample_customers)
        self._threads = ThreadpoolController()
        self._fit = lru_cache(1)(self._fit_afresh)
        self.forecast = lru_cache(1)(self._forecast)

    def key(self, day: date) -> tuple[str, str]:
        """All that a result depends on, if it reads only the rows before `day`."""
        return self.records.fingerprint(day), self.settings.model_dump_json(exclude={"backtest_months"})

    def candidates(self, day: date, clv_months: int = 12) -> Fitted:
        return self._fit(day, clv_months)[0]

    def _forecast(self, day: date, clv_months: int = 12) -> Forecaster:
        """What users get on `day`: its candidates, weighted by how they did in the months before."""
        # The earlier dates come first, since only the latest fit is remembered.
        records = self.track_records(day)
        fitted, outlook = self._fit(day, clv_months)
        return self.blended(day, fitted.candidates, records, outlook)

    def track_records(self, day: date) -> list[pd.DataFrame]:
        return [self._track_record(start) for start in self._judged_by(day)]

    def blended(
        self, day: date, candidates: Candidates, records: list[pd.DataFrame], outlook: Outlook | None = None
    ) -> Forecaster:
        sample = self.snapshots.on(day).customers
        weights = learn_weights([SEASONAL, *candidates.learners], records)
        months = (day - self.snapshots.first_day).days / DAYS_PER_MONTH
        outlook = outlook or candidates.outlook(sample, weights)
        return Forecaster.blending(candidates, weights, outlook, months, int((sample.frequency > 0).sum()))

    def stored_forecast(self, day: date) -> Path:
        """A folder with every model's `predictions` for the sample."""

        def fill(folder: Path) -> None:
            forecaster, sample = self.forecast(day), self.snapshots.on(day).customers
            fitted, outlook = self._fit(day, 12)
            self.store_candidates(day)
            paths = forecaster.blend.paths(outlook)
            said = rival_predictions(fitted, sample, outlook) | {PUBLISHED: forecaster.by_horizon(sample, paths)}
            for months in HORIZONS:
                columns = {
                    f"{model}.{name}": values if model == PUBLISHED else values.astype(np.float32)
                    for model, horizons in said.items()
                    for name, values in horizons[months].items()
                }
                pd.DataFrame(columns).to_parquet(folder / f"predictions_{months}.parquet", use_dictionary=False)

        return self.cache.entry(("forecast", *self.key(day)), fill)

    def totals_task(self, day: date) -> Callable[[], pd.DataFrame]:
        """What is left to do for the date's totals. It reads every customer, and may run in another thread."""
        key = ("totals", *self.key(day))
        work = None if key in self.cache else self._totals_work(day)

        def fill(folder: Path) -> None:
            assert work
            work().to_parquet(folder / "totals.parquet")

        return lambda: pd.read_parquet(self.cache.entry(key, fill) / "totals.parquet")

    def _totals_work(self, day: date) -> Callable[[], pd.DataFrame]:
        forecaster, snapshot = self.forecast(day), self.snapshots.on(day)
        if len(snapshot.customers) < self.settings.sample_customers:
            outlook = self._fit(day, 12)[1]
            sums = forecaster.batch_sums(snapshot.customers, outlook, forecaster.blend.paths(outlook))
            return lambda: forecaster.totals(sums, HORIZON_SPANS)
        features = self.records.features(day, snapshot.signals)
        return lambda: forecaster.totals(sums_over(features, forecaster), HORIZON_SPANS)

    def keep_look_back(self) -> None:
        """Hold on to what the forecasts of today and of the coming month will read."""
        as_of = self.snapshots.as_of
        for start in look_back(self.snapshots.first_day, as_of, LOOK_BACK_MONTHS + 1):
            self.snapshots.keep(start)
        for start in self._judged_by(as_of):
            self.store_candidates(start)

    def _judged_by(self, day: date) -> list[date]:
        starts = look_back(self.snapshots.first_day, day, TRACK_RECORD_MONTHS + 1)
        ended = [start for start in starts if add_months(start, 1) <= day][-TRACK_RECORD_MONTHS:]
        return [start for start in ended if (start - self.snapshots.first_day).days >= DAYS_BEFORE_FIRST_BACKTEST]

    def _track_record(self, day: date) -> pd.DataFrame:
        said = pd.read_parquet(self.store_candidates(day) / "log_odds.parquet")
        return track_record(said, self.snapshots.after(day).customers.purchases_1m.to_numpy() > 0)

    def store_candidates(self, day: date) -> Path:
        """A folder with each candidate's log-odds for the sample, which later dates judge."""

        def fill(folder: Path) -> None:
            said = self._fit(day, 12)[1].log_odds
            pd.DataFrame(said).sort_index(axis=1).to_parquet(folder / "log_odds.parquet", use_dictionary=False)

        return self.cache.entry(("candidates", *self.key(day)), fill)

    def _fit_afresh(self, day: date, clv_months: int) -> tuple[Fitted, Outlook]:
        # The fits are small: more threads would only wait for each other.
        with self._threads.limit(limits=1):
            fitted = fit_candidates(self.snapshots, day, self.settings, clv_months)
            return fitted, fitted.candidates.outlook(self.snapshots.on(day).customers, fitted.candidates.learners)
