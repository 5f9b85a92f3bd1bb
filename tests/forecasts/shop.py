"""A small simulated shop with refunds, covariates and events, and the whole forecast for it."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from benchmarks.accuracy import history_of, simulate
from clv_assets.core.cache import Cache
from clv_assets.core.settings.forecast import Forecast
from clv_assets.core.settings.value import Value
from clv_assets.core.sql import Query, scratch_path
from clv_assets.forecasts.backtests import backtest
from clv_assets.forecasts.forecasting import Forecasting
from clv_assets.forecasts.records import Records, covariate_table, signal_table
from clv_assets.forecasts.scores import Scorer, base_forecasts, score_everyone


@dataclass(frozen=True)
class Shop:
    log: pd.DataFrame
    customers: pd.DataFrame | None = None
    events: pd.DataFrame | None = None
    period: str | None = None

    def records(self, as_of=None):
        records = Records(history_of(self.log, as_of), period=self.period)
        if self.customers is not None:
            names = list(self.customers.columns.drop("customer_id"))
            table = covariate_table(Query("FROM given", given=self.customers).table(), names)
            records = replace(records, covariates=table, covariate_names=names)
        if self.events is not None:
            events = Query("SELECT customer_id, day::DATE AS day, event FROM given", given=self.events).table()
            records = replace(records, signals=signal_table({"event": events}, records.history.as_of))
        return records

    def forecasting(self, as_of=None, cache=None, **settings):
        return Forecasting(self.records(as_of), Forecast(**settings), Cache(cache or scratch_path()))


def full_shop():
    """January to July 2021. Its 900 customers are more than `SAMPLE`."""
    rng, sales = np.random.default_rng(1), simulate(900, days=212, growth=-3, seed=1)
    returned = sales.sample(frac=0.05, random_state=1)
    refunds = returned.assign(day=returned.day + pd.Timedelta(days=9), amount=-returned.amount)
    ids = sales.customer_id.unique()[:850]
    customers = pd.DataFrame(
        {"customer_id": ids, "region": rng.choice(["north", "south"], len(ids)), "age": rng.normal(40, 9, len(ids))}
    )
    events = sales.sample(600, random_state=2).drop(columns="amount").assign(event=rng.choice(["visit", "it's"], 600))
    return Shop(pd.concat([sales, refunds], ignore_index=True), customers, events)


SAMPLE = {"sample_customers": 600}
END = date(2021, 8, 1)


def backtests(forecasting):
    tables = backtest(forecasting)
    forecasting.keep_look_back()
    forecasting.cache.drop_unused()
    predictions = tables["backtest_predictions"].df().sort_values(["observation_end", "horizon_months", "customer_id"])
    return tables | {"backtest_predictions": predictions.reset_index(drop=True)}


def today(forecasting, **value):
    """`customer_scores` by id, and the tables of totals."""
    as_of, terms = forecasting.snapshots.as_of, Value(**value)
    scorer = Scorer.of(forecasting.forecast(as_of, terms.horizon_months), as_of, terms)
    features = forecasting.records.features(as_of, forecasting.snapshots.on(as_of).signals)
    return {
        "scores": score_everyone(scorer, features).df().set_index("customer_id"),
        **base_forecasts(scorer, features),
    }


def assert_same(one, other):
    assert one.keys() == other.keys()
    for name in one:
        pd.testing.assert_frame_equal(one[name], other[name], rtol=1e-9, atol=1e-12, obj=name)
