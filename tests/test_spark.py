"""The row-level SQL means the same on Spark."""

import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from clv_assets.core.sql import Query, workspace
from clv_assets.forecasts.records import Records, signal_table
from clv_assets.purchases.history import History
from tests.small_graph import simulated_orders

pytestmark = pytest.mark.slow
DATE = date(2025, 3, 15)


def tables(lines):
    history = History.from_lines(lines)
    records = Records(history, None, [], signal_table({"product": lines}, history.as_of), None)
    return {
        "purchases": history.purchases,
        "refunds": history.refunds,
        "rfm": history.rfm().table(),
        "features": records.features(DATE, records.commonest_signals(DATE)).table(),
        "mapped": history.rfm(gaps=False).map(lambda rfm: rfm.assign(year=rfm.first_purchase.dt.year)),
    }


def test_lines_to_rfm_and_features_give_the_same_tables(need, tmp_path):
    need(shutil.which("java"), "Java")
    from clv_assets.core.spark import Spark

    rng, orders = np.random.default_rng(0), simulated_orders()
    later = pd.to_timedelta(rng.choice([-40, 0, 3], 300), unit="D")
    refunds = orders.sample(300, random_state=0).assign(amount=lambda it: -it.amount, date=lambda it: it.date + later)
    log = pd.concat([orders, refunds]).assign(product=lambda it: rng.choice(["tea", "it's cake"], len(it)))
    typed = (
        "SELECT customer_id::TEXT AS customer_id, date::DATE AS day, amount::DECIMAL(18, 4) AS amount, product FROM log"
    )
    lines = Query(typed, log=log).table()

    spark = Spark("local[1]", tmp_path)
    try:
        spark.session.conf.set("spark.sql.shuffle.partitions", 2)
        with workspace(tmp_path, rows=spark):
            on_spark = tables(lines)
    finally:
        spark.session.stop()
    for name, table in tables(lines).items():
        ours, theirs = (Query("FROM given ORDER BY ALL", given=it).df() for it in (table, on_spark[name]))
        assert len(ours) > 50
        pd.testing.assert_frame_equal(theirs, ours, check_dtype=False, rtol=1e-9, obj=name)
