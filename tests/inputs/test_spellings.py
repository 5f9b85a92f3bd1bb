import gzip
from datetime import date, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clv_assets.core.errors import InputError
from tests.inputs.outcomes import lines, reasons

HEADER = "customer_id,date,amount\n"
DATES = [
    *(lambda day, form=form: day.strftime(form) for form in ("%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d-%b-%y")),
    *(lambda day, form=form: day.strftime(form) for form in ("%B %d, %Y", "%Y-%m-%dT23:30:00-08:00", "%Y/%m/%d")),
    lambda day: f"{day.month}/{day.day}/{day.year} 9:05 PM",
    lambda day: str((day - date(1899, 12, 30)).days),
    lambda day: str((day - date(1970, 1, 1)).days * 86400 + 5),
    lambda day: str((day - date(1970, 1, 1)).days * 86400_000),
]
AMOUNTS = [
    "{:.2f}".format,
    "${:,.2f}".format,
    lambda amount: f"{amount:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda amount: f"{amount:,.2f} €".translate(str.maketrans(",.", " ,")),
    lambda amount: f"({-amount:,.2f})" if amount < 0 else f"{amount:,.2f}",
]
ROWS = st.tuples(
    st.sampled_from(["007", "7", "12345678901234567890", "José", "Zoë"]),
    st.dates(date(1995, 1, 1), date(2025, 1, 1)),
    st.integers(-500_000, 500_000_000).map(lambda cents: cents / 100),
)


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(ROWS, max_size=8),
    st.sampled_from(DATES),
    st.sampled_from(AMOUNTS),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_log_reads_the_same_however_it_is_spelled(read, rows, spell_day, spell_amount, delimiter, encoding, end):
    rows = [*rows, ("Zoë", date(2024, 3, 25), 1234.5)]  # The 25th settles whether day or month comes first.
    cells = [[" Customer ID", "ORDER DATE ", "Total"], *([i, spell_day(d), spell_amount(a)] for i, d, a in rows)]
    text = end.join(delimiter.join(f'"{cell}"' for cell in row) for row in cells)
    assert lines(read(text.encode(encoding))) == sorted((i, str(d), a) for i, d, a in rows)


def test_titles_empty_rows_and_totals_are_not_data(read):
    text = 'Orders\nExported,2024-05-01\n\nclient,date,note,amount\n1,2024-01-02,"a\nb",5\n\n,,,\n2.0,2024-01-03,,6\n'
    reading = read(gzip.compress(f"{text}Total,,,11\n".encode()), "orders.csv.gz")
    assert lines(reading) == [("1", "2024-01-02", 5), ("2", "2024-01-03", 6)]
    assert reasons(reading) == {6: "empty_row", 7: "empty_row", 9: "totals_row"}


def test_day_or_month_first_is_decided_by_the_last_row_if_need_be(read):
    text = HEADER + "1,03/04/24,5\n" * 3000 + "2,13/04/24,5\n"
    assert lines(read(text))[0] == ("1", "2024-04-03", 5)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,03/04/2024,5\n", "--date-format"),
        ("1,24-03-15,5\n1,24-03-16,5\n", "year first or last"),
        ("1,13/04/2024,5\n1,04/13/2024,5\n", "mixes two spellings"),
        ("1,2024-01-02,1.234\n", "decimal_mark"),
        ("1,2024-01-02,$5\n1,2024-01-02,€5\n", "several currencies"),
        ("1,2024-01-02,5\n1,soon,5\n", r'"date" cannot be read.*row 3: .soon'),
        ("1.23457E+15,2024-01-02,5\n", "lost digits"),
        ('1,2024-01-02,"5\n2,2024-01-03,5\n3,2024-01-03,5\n', "line 2 opens a quote"),
        ("1,2024-01-02," + "5" * 2**20, "limit of 1 MB"),
        ("", "no rows"),
    ],
    ids=range(10),
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(HEADER + rows)


def test_settings_settle_what_the_file_does_not(read):
    reading = read(HEADER + "1,03/04/24 10:00,1.234\n", date_format="%m/%d/%Y", decimal_mark=",")
    assert lines(reading) == [("1", "2024-03-04", 1234)]


def test_bad_rows_are_set_aside_with_their_row_numbers(read):
    bad = "2,2031-01-01,5\n2,1970-01-01,5\n2,2024-01-02\nguest,2024-01-02,7\nN/A,2024-01-02,1\n2,2024-01-02,x\n"
    reading = read(HEADER + bad + "1,2024-01-02,5\n" * 300)
    expected = ["future_date", "placeholder_date", "malformed_row", "anonymous", "anonymous", "bad_amount"]
    assert reasons(reading) == dict(enumerate(expected, 2))
    assert reading.anonymous_sales.values.tolist() == [[datetime(2024, 1, 2), 8]]
    assert "Period: 2024-01-02 to 2024-01-02." in reading.understood
    assert any(line.startswith("299 rows are identical") for line in reading.understood)


def test_only_times_with_an_offset_move_to_the_projects_zone(read):
    text = HEADER + "1,2024-01-02 23:30:00 -0500,5\n2,2024-01-02T23:30:00Z,5\n3,2024-01-02 23:30,5\n"
    assert [day for _, day, _ in lines(read(text, timezone="Europe/Berlin"))] == ["2024-01-03"] * 2 + ["2024-01-02"]


def test_text_that_looks_the_same_is_one_value(read):
    spellings = ["Th\u00e9 vert", "The\u0301 vert", " Th\u00e9\u00a0vert "]
    reading = read("customer,date,amount,category\n" + "".join(f"1,2024-01-02,5,{it}\n" for it in spellings))
    assert reading.rows.df()["category"].tolist() == ["Th\u00e9 vert"] * 3
