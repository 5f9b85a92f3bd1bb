"""The rest of the forecasts' row-level SQL, and scoring on the executors, mean the same on Spark."""

import shutil
from datetime import date

import pandas as pd
import pytest

from clv_assets.core.settings.value import Value
from clv_assets.core.sql import RowQuery, workspace
from clv_assets.forecasts.records import SQL
from clv_assets.forecasts.scores import Scorer, base_forecasts, score_everyone
from tests.forecasts.shop import END, SAMPLE, Shop

pytestmark = pytest.mark.slow
DAY = date(2021, 6, 1)


def tables(shop, scorer):
    forecasting = shop.forecasting(END, **SAMPLE)
    records, sequel = forecasting.records, forecasting.snapshots.after(DAY)
    rows = {"purchases": records.history.purchases, "refunds": records.history.refunds}
    features = records.features(END)
    return {
        "sample": forecasting.snapshots.on(DAY).customers,
        "outcomes": sequel.customers,
        "days": sequel.days,
        "waits": records.waits(DAY),
        "cohorts": RowQuery(SQL / "cohort_sales.sql", first_days=records.first_days, **rows).df(),
        "scores": score_everyone(scorer, features).df(),
        **base_forecasts(scorer, features),
    }


def test_the_sample_its_outcomes_and_the_scores_are_the_same(need, shop, tmp_path):
    need(shutil.which("java"), "Java")
    from clv_assets.core.spark import Spark

    shop = Shop(shop.log, shop.customers)
    scorer = Scorer.of(shop.forecasting(END, **SAMPLE).forecast(END, 36), END, Value())
    spark = Spark("local[1]", tmp_path)
    try:
        spark.session.conf.set("spark.sql.shuffle.partitions", 2)
        with workspace(tmp_path, rows=spark):
            on_spark = tables(shop, scorer)
    finally:
        spark.session.stop()
    for name, ours in tables(shop, scorer).items():
        pd.testing.assert_frame_equal(on_spark[name], ours, check_dtype=False, rtol=1e-9, obj=name)
