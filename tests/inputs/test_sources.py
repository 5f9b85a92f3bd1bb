import sqlite3
import traceback
from contextlib import closing
from datetime import date

import openpyxl
import pandas as pd
import pytest

from clv_assets.core.errors import InputError
from clv_assets.core.inputs import read_customers, read_transactions
from clv_assets.core.inputs.sources import opened
from clv_assets.core.project import load_project
from clv_assets.core.settings.inputs import Customers, Transactions
from tests.commands import clv
from tests.inputs.outcomes import lines, reasons
from tests.postgres_server import postgres  # noqa: F401

CLEAN = [("13085", "2024-01-02", 1.234), ("7", "2024-01-03", 5)]
FRAME = pd.DataFrame({"customer": [13085.0, 7], "date": [date(2024, 1, 2), date(2024, 1, 3)], "amount": [1.234, 5]})
TODAY = {"today": date(2025, 1, 1), "timezone": None}


def test_typed_sources_agree(read, tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet")
    FRAME.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        FRAME.astype({"date": str}).to_sql("orders", database, index=False)
    assert lines(read(path="a.parquet")) == lines(read(path="a.jsonl")) == CLEAN
    assert lines(read(database="sqlite:///shop.db", query="SELECT * FROM orders")) == CLEAN
    assert lines(read_transactions(Transactions(path="unused"), frame=FRAME, **TODAY)) == CLEAN


def test_every_sheet_with_the_columns_is_read_and_their_overlap_counts_once(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    for name, rows in (("one", FRAME[:1]), ("two", FRAME)):
        sheet = book.create_sheet(name)
        for at, row in enumerate([list(FRAME), *rows.values.tolist()], 3):
            for column, value in enumerate(row, 2):
                sheet.cell(at, column, value)
    book.save(tmp_path / "a.xlsx")
    reading = read(path="a.xlsx")
    assert (lines(reading), reasons(reading)) == (CLEAN, {4: "in_another_file"})


def test_files_share_a_row_only_if_its_time_agrees_too(read, tmp_path):
    (tmp_path / "a.csv").write_text("customer,date,amount\n" + "1,2024-01-02 09:00,5\n" * 2)
    (tmp_path / "b.csv").write_text("Amount;Customer;Date\n5,00;1;2024-01-02 09:00\n5,00;1;2024-01-02 17:00\n")
    assert len(read(path="*.csv").rows) == 3


def test_a_query_joins_files_as_our_reader_sees_them(read, tmp_path):
    (tmp_path / "orders.csv").write_text("Orders\norder_id;customer;date\n1;007;13.01.2024\n2;7;01.02.2024\n")
    for name in ("items_1.csv", "items_2.csv"):
        (tmp_path / name).write_text('order_id,price\n1,"1,50"\n1,"1,50"\n2,"2,00"\nTotal,"5,00"\nMade on Monday\n')
    query = "SELECT customer, date, sum(price) AS amount FROM orders JOIN items USING (order_id) GROUP BY ALL;"
    reading = read(files={"orders": "orders.csv", "items": "items_*.csv"}, query=query)
    assert lines(reading) == [("007", "2024-01-13", 3), ("7", "2024-02-01", 2)]


def test_a_malformed_row_of_a_querys_file_is_set_aside_within_the_limit(read, tmp_path):
    source = {"files": {"orders": "orders.csv"}, "query": "FROM orders"}
    (path := tmp_path / "orders.csv").write_text("customer,date,amount\n7,2024-01-02,1,5\n" + "7,2024-01-03,2\n" * 200)
    reading = read(**source)
    rejected = reading.rejected_rows.df()[["file", "row_number", "reason", "values"]].to_numpy().tolist()
    assert rejected == [["orders.csv", 2, "malformed_row", '{"row":"7,2024-01-02,1,5"}']]
    assert lines(reading) == [("7", "2024-01-03", 2)] * 200
    path.write_text(path.read_text() + "7,2024-01-02,1,5\n" * 2)
    with pytest.raises(InputError, match=r"orders.csv: 3 of 203 rows do not have the header's columns.*row 2: 7,"):
        read(**source)


def test_a_file_that_grows_while_it_is_read_is_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("customer,date\n")
    with pytest.raises(InputError, match="changed while it was read"), opened(Transactions(path=str(path))):
        path.write_text("customer,date\n1,2024-01-02\n")


def test_attributes_are_numbers_only_where_the_whole_column_is(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,paid,zip\n1,2.5,01234\n2, ,99999\n2, ,99999\n")
    rows = read_customers(Customers(path=str(path)), **TODAY).rows.df()
    assert (rows.paid.fillna(-1).tolist(), rows.zip.tolist()) == ([2.5, -1], ["01234", "99999"])
    path.write_text("id,paid\n1,2\n1,3\n")
    with pytest.raises(InputError, match="must be unique"):
        read_customers(Customers(path=str(path)), **TODAY)


def test_a_spreadsheets_error_is_a_gap_among_numbers_and_a_word_stays_among_words(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "id,income,job\n1,2.5,cook\n2,#DIV/0!,unknown\n3,inf,cook\n4,Unknown,cook\n"
    )
    rows = read_customers(Customers(path=str(path)), **TODAY).rows.df()
    assert (rows.income.fillna(-1).tolist(), rows.job[1]) == ([2.5, -1, -1, -1], "unknown")
    rows[["customer_id"]].assign(income=[2.5, float("inf"), None, 1]).to_parquet(path := tmp_path / "a.parquet")
    assert read_customers(Customers(path=str(path)), **TODAY).rows.df().income.fillna(-1).tolist() == [2.5, -1, -1, 1]


def test_a_password_in_the_project_file_is_refused_without_showing_it(tmp_path):
    (path := tmp_path / "a.toml").write_text(
        '[transactions]\ndatabase = "postgresql://a:hunter2@127.0.0.1/c"\nquery = "x"'
    )
    with pytest.raises(InputError, match="take the password out") as fault:
        load_project(path)
    assert "hunter2" not in str(fault.value)


@pytest.mark.slow
def test_postgresql_streams_with_a_password_from_the_environment(read, postgres, monkeypatch):  # noqa: F811
    monkeypatch.setenv("SHOP_PASSWORD", postgres.password)
    query = "SELECT n % 9 + 1 AS customer, DATE '2024-01-02' AS date, 1.234 AS amount FROM generate_series(1, 90000) n"
    reading = read(database=postgres.url.replace("@", ":${SHOP_PASSWORD}@"), query=query)
    assert reading.input_summary[["rows", "amount"]].values.tolist() == [[90_000, 111_060]]
    with pytest.raises(InputError, match="does not exist") as fault:
        read(database=postgres.url, password_env="SHOP_PASSWORD", query=f'SELECT * FROM "{postgres.password}"')
    assert postgres.password not in "".join(traceback.format_exception(fault.value))


def test_init_writes_a_project_that_loads_even_when_a_setting_is_still_needed(tmp_path):
    (path := tmp_path / "a.csv").write_text("Customer ID,InvoiceDate,Total\n1,03/04/2024,5\n")
    assert "--date-format" in clv("init", path, "--to", tmp_path / "a.toml", exit_code=2)
    assert load_project(tmp_path / "a.toml").transactions.date == "InvoiceDate"
    said = clv("init", path, "--to", tmp_path / "b.toml", "--date-format", "%d/%m/%Y")
    assert "Period: 2024-04-03 to 2024-04-03" in said
    assert load_project(tmp_path / "b.toml").transactions.date_format == "%d/%m/%Y"
