"""This domain's row-level SQL means the same on Spark."""

import shutil

import pandas as pd
import pytest

from clv_assets.core.sql import RowQuery, workspace
from clv_assets.valuation.intake import buyer_intake
from clv_assets.valuation.panel import SQL, read_panel

pytestmark = pytest.mark.slow


def test_new_customers_and_their_first_days_are_the_same(need, history_of, simulated_log, tmp_path):
    need(shutil.which("java"), "Java")
    from clv_assets.core.spark import Spark

    log = simulated_log([30] * 26, 12)
    history = history_of(pd.concat([log, log[::9].assign(day=log["day"][::9] + pd.Timedelta(days=3), amount=-4)]))
    rows = {"purchases": history.purchases, "refunds": history.refunds, "rfm": history.rfm().table()}
    rows |= {"lines": history.purchases, "anonymous_sales": history.refunds}

    def tables():
        facts = RowQuery(SQL / "buyer_facts.sql", new_since=history.first_day, **rows).table().df()
        months = RowQuery(SQL / "revenue_history.sql", as_of=history.as_of, **rows).table().df()
        intake = buyer_intake(read_panel(history, history.as_of), 12)
        return [facts.set_index("customer_id"), months.set_index("month"), *intake.tables(history.as_of).values()]

    spark = Spark("local[1]", tmp_path)
    try:
        spark.session.conf.set("spark.sql.shuffle.partitions", 2)
        with workspace(tmp_path, rows=spark):
            on_spark = tables()
    finally:
        spark.session.stop()
    for theirs, ours in zip(on_spark, tables(), strict=True):
        pd.testing.assert_frame_equal(theirs.sort_index(), ours.sort_index(), check_dtype=False, rtol=1e-9)
