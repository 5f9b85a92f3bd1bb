"""The row-level steps that no whole run here takes to Spark: those of periods, of a sample and of a later run."""

from datetime import date

import pytest

from clv_assets.core.sql import RowQuery, active_spark
from clv_assets.forecasts import records
from clv_assets.operations import continuity
from clv_assets.purchase_models.periods import period_rfm
from clv_assets.purchases.history import History
from tests.small_graph import simulated_orders
from tests.spark.comparing import assert_same_rows

pytestmark = pytest.mark.slow
DAY, ENDS = date(2024, 9, 1), {"end_1m": date(2024, 10, 1), "end_3m": date(2024, 12, 1), "end_12m": date(2025, 9, 1)}
TYPED = "SELECT customer_id::TEXT AS customer_id, date::DATE AS day, amount::DECIMAL(18, 4) AS amount FROM orders"


def tables():
    lines = RowQuery(TYPED, orders=simulated_orders()).table()
    if spark := active_spark():
        lines = spark.store(spark.session.read.parquet(str(lines.path)))
    history = History.from_lines(lines)
    rows = {"purchases": history.purchases, "refunds": history.refunds, "known": history.rfm(DAY, gaps=False).table()}
    scored = RowQuery("SELECT customer_id, $day AS as_of FROM known", day=DAY, known=rows["known"])
    sampled = RowQuery(continuity.SQL / "sample.sql", given=lines).table()
    overlap = RowQuery(continuity.SQL / "overlap.sql", sampled=sampled, given=lines).df()
    until = ENDS["end_3m"]
    return {
        "periods": period_rfm(history.purchases, history.as_of, "month").reset_index(),
        "outcomes": RowQuery(records.SQL / "outcomes.sql", observation_end=DAY, **rows, **ENDS).df(),
        "overlap": (overlap["found"] / overlap["comparable"]).to_frame(),
        "actuals": RowQuery(
            continuity.SQL / "actuals_since.sql", score_history=scored, as_of=DAY, until=until, **rows
        ).df(),
    }


def test_they_give_the_same_tables(on_both):
    ours, theirs = on_both(tables)
    assert ours["actuals"]["actual_purchases"][0] == ours["outcomes"]["purchases_3m"].sum() > 0
    for name, table in ours.items():
        assert_same_rows(table, theirs[name], name)
