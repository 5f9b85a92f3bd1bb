import pytest
from typer.testing import CliRunner

from clv_assets.cli import app
from tests.browser import DESKTOP, PHONE, browser, open_report, unfold  # noqa: F401

pytestmark = pytest.mark.slow
# Drawn axes are not enough: a chart must have marks on them.
EMPTY_CHARTS = """[...document.querySelectorAll('.chart')]
    .filter((chart) => !chart.querySelector('.point path, path.point, .js-line, .hm image, .sankey-link'))
    .map((chart) => chart.ariaLabel)"""


@pytest.fixture(scope="module")
def report(browser, tmp_path_factory):  # noqa: F811
    out = tmp_path_factory.mktemp("demo")
    result = CliRunner().invoke(app, ["demo", "--out", str(out)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return out / "report.html"


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_the_demos_report_opens_offline_with_every_chart_drawn(browser, report, viewport):  # noqa: F811
    assert report.stat().st_size < 8_000_000
    with open_report(browser, report, viewport) as page:
        last_headline = page.locator("header .headline").last.bounding_box()
        assert last_headline["y"] + last_headline["height"] <= viewport["height"]
        unfold(page)
        assert page.locator(".chart").count() > 20
        assert page.evaluate(EMPTY_CHARTS) == []
        assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
