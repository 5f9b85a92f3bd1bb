from datetime import date

import duckdb
import pandas as pd
import plotly.graph_objects as go
import pytest

from clv_assets.core.privacy import mask_emails
from clv_assets.core.project import Project
from clv_assets.core.results import Results
from clv_assets.core.sections import Branch, Chart, Grid, Headline, Panels, Section, Text, Tree
from clv_assets.report.grids import shown_columns
from clv_assets.report.page import render
from tests.browser import ALL_DRAWN, PHONE, open_report, unfold

MARKUP = ["<script>alert(1)</script>", '<a href="page.html">link</a>', "<b>R&D</b> &amp;", "<!--<script>"]
ADDRESSES = ["jane.doe@example.com", "john.roe@example.com"]


@pytest.fixture(scope="module")
def results():
    connection = duckdb.connect()
    connection.execute("CREATE TABLE runs AS SELECT now() finished_at, DATE '2024-03-01' as_of, 'GBP' currency")
    connection.execute("CREATE TABLE notes AS SELECT 'warning' AS level, 'The history is short.' AS note")
    return Results(connection, Project(name=MARKUP[0], transactions={"path": "orders.csv"}))


@pytest.fixture(scope="module")
def report(results, tmp_path_factory):
    names = MARKUP + ADDRESSES
    bars = go.Figure(go.Bar(y=names, x=[1, 2, 3, 4, 5, 6], orientation="h"), {"xaxis_title": MARKUP[1]})
    lines = go.Figure([go.Scatter(x=[1, 2], y=[1, place], name=name) for place, name in enumerate(names)])
    wide = pd.DataFrame({f"column_{number}": names for number in range(12)})
    tree = Tree("Tree", Branch("All", "", 0.5, [Branch(name, name, 0.2) for name in names]))
    blocks = [*map(Text, names), Chart(ADDRESSES[0], bars, MARKUP[0]), Grid("Wide", wide), tree]
    sections = [
        Section("Shown", blocks),
        Section("Empty", []),
        Section("Folded", [Panels("Panels", dict.fromkeys(names[3:5], lines))], folded=True),
    ]
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(render(results, [Headline(name, name, name) for name in names], sections), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("jane.doe+shop@example.co.uk", "j***@example.co.uk"),
        ("Ask o'brien@example.com, or <élodie@example.fr>", "Ask o***@example.com, or <é***@example.fr>"),
        ("3 @ 4.50", "3 @ 4.50"),
    ],
)
def test_addresses_are_masked_and_other_text_is_not(text, masked):
    assert mask_emails(text) == masked


def test_no_address_is_anywhere_in_the_file(report):
    page = report.read_text(encoding="utf-8").lower()
    assert "j***@example.com" in page
    assert not any(part in page for part in ["ane.doe", "ohn.roe"])


def test_a_column_has_one_format_in_the_currency_of_the_run(results):
    rows = pd.DataFrame(
        {"clv": [12345.6, 7.25], "p_alive": [0.5, None], "day": date(2024, 1, 2), "id": ["007", "7"], "n": [1200, 3]}
    )
    columns = shown_columns(Grid("", rows, {"clv": "money", "p_alive": "percent"}), results.money)
    assert [column.cells for column in columns] == [
        ["£12,346", "£7"],
        ["50.0%", "–"],
        ["2024-01-02", "2024-01-02"],
        ["007", "7"],
        ["1,200", "3"],
    ]


@pytest.mark.slow
def test_users_text_stays_text_in_the_page_and_its_charts(browser, report):
    with open_report(browser, report) as page:
        unfold(page)
        assert page.inner_text("h1") == MARKUP[0]
        assert page.locator("#shown > p").all_inner_texts()[:4] == MARKUP
        ticks = page.locator("#shown .ytick").all_text_contents()
        assert ticks[:4] == MARKUP
        assert len(ticks) == 6  # The two addresses mask alike, and still have a bar each.
        assert page.locator("#folded .legendtext").all_text_contents()[:4] == MARKUP
        assert page.locator("main a").count() == 0


@pytest.mark.slow
def test_navigation_unfolds_a_section_and_nothing_overflows_a_phone(browser, report):
    with open_report(browser, report, PHONE) as page:
        assert page.locator("nav a").all_inner_texts() == ["Overview", "Shown", "Folded"]
        assert page.get_by_text("The history is short.").is_visible()
        assert not page.get_by_text("Panels").is_visible()
        page.click("nav a[href='#folded']")
        page.wait_for_function(ALL_DRAWN)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        assert page.locator("#folded .nsewdrag").first.bounding_box()["width"] > 0.7 * PHONE["width"]


@pytest.mark.slow
def test_printing_draws_the_folded_charts(browser, report):
    with open_report(browser, report) as page:
        assert not page.evaluate(ALL_DRAWN)
        page.pdf()
        assert page.evaluate(ALL_DRAWN)
