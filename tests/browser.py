"""Real Chromium, for tests of pages."""

import shutil
from contextlib import contextmanager

import pytest

DESKTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
ALL_DRAWN = "[...document.querySelectorAll('.chart')].every((chart) => chart.querySelector('.main-svg'))"


@pytest.fixture(scope="module")
def browser(need):
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    executable = need(found, "Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@contextmanager
def open_report(browser, path, viewport=DESKTOP):
    """The page, which must log no error, raise no dialog and ask for nothing beyond its own file."""
    address, faults = path.absolute().as_uri(), []
    with browser.new_context(viewport=viewport, offline=True) as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda it: it.url.startswith((address, "data:", "blob:")) or faults.append(it.url))
        page.goto(address)
        yield page
    assert not faults, faults


def unfold(page):
    """Open every section, and wait until every chart is drawn."""
    page.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")
    page.wait_for_function(ALL_DRAWN, timeout=60_000)
