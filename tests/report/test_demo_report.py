import pytest

from tests.browser import DESKTOP, PHONE, open_report, unfold
from tests.commands import clv

pytestmark = pytest.mark.slow
# Drawn axes are not enough: a chart must have marks on them.
EMPTY_CHARTS = """[...document.querySelectorAll('.chart')]
    .filter((chart) => !chart.querySelector('.point path, path.point, .js-line, .hm image, .sankey-link'))
    .map((chart) => chart.ariaLabel)"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    clv("demo", "--out", out)
    return out / "report.html"


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_the_demos_report_opens_offline_with_every_chart_drawn(report, browser, viewport):
    assert report.stat().st_size < 8_000_000
    with open_report(browser, report, viewport) as page:
        last_headline = page.locator("header .headline").last.bounding_box()
        assert last_headline["y"] + last_headline["height"] <= viewport["height"]
        unfold(page)
        assert page.locator(".chart").count() > 20
        assert page.evaluate(EMPTY_CHARTS) == []
        assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
