"""Spark accepts the rows that DuckDB does, and gives the same reason for each of the others."""

from datetime import date

import pandas as pd
import pytest

from clv_assets.core.errors import InputError
from clv_assets.core.inputs import read_transactions
from clv_assets.core.settings.inputs import Transactions
from clv_assets.core.sql import workspace
from tests.spark.comparing import assert_same_rows

pytestmark = pytest.mark.slow
DAY, NOW = "2024-03-01 23:30", date(2025, 6, 1)


def orders(*odd_rows):
    """A thousand orders of two lines, each line with the order's total, and then the rows given."""
    rows = [(f"c{n // 6}", DAY, 10.25 + n // 2, f"o{n // 2}", "paid", 0.0, f"p{n % 2}") for n in range(2000)]
    rows += [(*row[:3], f"odd{n}", *(row[3:] or ("paid", 0.0)), "p0") for n, row in enumerate(odd_rows)]
    names = ["customer_id", "date", "order_total", "order_id", "status", "refunded_amount", "product"]
    return pd.DataFrame(rows, columns=names).astype({"date": "datetime64[ns]"})


def reader(timezone=None, **settings):
    return lambda: read_transactions(Transactions(**settings), today=NOW, timezone=timezone)


def assert_same_reading(ours, theirs, but=()):
    assert theirs.rows.is_on_spark
    assert (theirs.understood, theirs.currency) == (ours.understood, ours.currency)
    assert_same_rows(ours.input_summary, theirs.input_summary, "input_summary")
    assert_same_rows(ours.anonymous_sales, theirs.anonymous_sales, "anonymous_sales")
    assert_same_rows(*(it.rows.df().drop(columns=list(but)) for it in (ours, theirs)), "rows")
    rejected = (it.rejected_rows.df().replace("Infinity", "inf", regex=True) for it in (ours, theirs))
    assert_same_rows(
        *(it.drop(columns="row_number") if "query" in set(it["file"]) else it for it in rejected), "rejected"
    )


def test_every_reason_over_files_that_overlap(on_both, tmp_path):
    log = orders(
        *[(" Guest\u00a0", DAY, 5), (None, DAY, 6), ("1.23457E+15", DAY, 7), ("c1", None, 8), ("c1", DAY, None)],
        *[("c1", "2031-01-01", 9), ("c1", "1970-01-01", 10), ("c1", DAY, float("inf")), ("Zoe\u0308", DAY, 11)],
        *[("13085.0", DAY, 12), ("c2", DAY, 13, "Failed", 0), ("c2", DAY, 14, "paid", 14), ("c2", DAY, 15, "paid", 5)],
    )
    (folder := tmp_path / "it's [2024] a+b 100%").mkdir()
    log[:1500].to_parquet(folder / "a b.parquet")
    log[1400:].reset_index(drop=True).reindex(range(len(log) - 1399)).to_parquet(folder / "c+d.parquet", index=False)
    ours, theirs = on_both(reader(path=str(folder / ".." / folder.name / "*.parquet")))
    # Which of an order's lines carries its total is left to a hash.
    assert_same_reading(ours, theirs, but=["product", "row_number"])
    assert set(theirs.input_summary["status"]) == {
        *("accepted", "anonymous", "bad_customer_id", "missing_date", "missing_amount", "future_date", "bad_amount"),
        *("placeholder_date", "order_failed", "refunded_in_full", "in_another_file", "empty_row"),
    }
    assert {"Zoë", "13085"} <= set(theirs.rows.df()["customer_id"])


@pytest.mark.parametrize(("stored_zone", "timezone"), [("UTC", "Asia/Tokyo"), ("-03:30", None)])
def test_times_in_a_zone_and_ids_stored_as_floats(on_both, tmp_path, stored_zone, timezone):
    times = pd.to_datetime([DAY, "2024-03-02 03:20"]).tz_localize("UTC").tz_convert(stored_zone)
    log = pd.DataFrame({"customer_id": [123456789.0, 7.0], "date": times, "amount": pd.array([19.99, 1], "float32")})
    log.to_parquet(tmp_path / "log.parquet")
    ours, theirs = on_both(reader(timezone, path=str(tmp_path / "log.parquet")))
    assert_same_reading(ours, theirs)
    day = pd.Timestamp("2024-03-02" if timezone else "2024-03-01")
    lines = theirs.rows.df().sort_values("row_number")[["customer_id", "day", "amount"]]
    assert lines.to_numpy().tolist() == [["123456789", day, 19.99], ["7", day, 1]]


def test_a_query_over_files_that_overlap(on_both, tmp_path):
    log = orders((None, DAY, 6)).drop(columns=["status", "refunded_amount"])
    log[:1500].to_parquet(tmp_path / "1.parquet")
    log[1400:].to_parquet(tmp_path / "2.parquet")
    query = 'SELECT customer_id, "date"::DATE AS day, order_total / 2 AS amount FROM Orders'
    ours, theirs = on_both(reader(files={"orders": str(tmp_path / "?.parquet")}, query=query))
    assert_same_reading(ours, theirs, but=["row_number"])
    assert len(theirs.rows) == 2000


def test_a_table_of_the_catalog(spark, tmp_path):
    rows = "('a', DATE '2024-03-01', 1.5), (NULL, DATE '2024-03-01', 2.5), ('b', DATE '2031-01-01', 3)"
    spark.session.sql(
        f"CREATE TABLE sales USING orc LOCATION '{tmp_path / 'sales'}' AS FROM VALUES {rows} AS _(client, day, total)"
    )
    with workspace(tmp_path, spark=spark):
        summary = reader(table="default.sales")().input_summary
        spark.session.sql("DROP TABLE sales")
        with pytest.raises(InputError, match=r"Spark cannot read .*sales"):
            reader(table="default.sales")()
    assert dict(summary[["status", "amount"]].to_numpy()) == {"accepted": 1.5, "anonymous": 2.5, "future_date": 3}


def test_what_spark_does_not_read_is_refused_with_the_cause(spark, tmp_path):
    log = orders(*[("c1", None, 1)] * 30)[["customer_id", "date", "order_total"]]
    log.to_parquet(tmp_path / "blanks.parquet")
    log.astype({"date": str}).to_parquet(tmp_path / "text.parquet")
    log.to_csv(tmp_path / "log.csv")
    causes = {
        "blanks.parquet": r'30 of 2,030 rows are unreadable.*\n"date" is blank in 30 \(row 2,001',
        "text.parquet": '"date" is stored as string',
        "log.csv": "log.csv: it is not Parquet",
        "[bt]*.parquet": "text.parquet: its columns or their types differ",
    }
    with workspace(tmp_path, spark=spark):
        for name, cause in causes.items():
            with pytest.raises(InputError, match=cause):
                reader(path=str(tmp_path / name))()
