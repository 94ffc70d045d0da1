import contextlib
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import need

OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)


@pytest.fixture(scope="module")
def visit():
    """Opens a report's file or a server's address, and fails on any error, dialog or request to
    elsewhere that it causes. WEBSTEMMA_TEST_BROWSER may name `firefox`."""
    name = os.environ.get("WEBSTEMMA_TEST_BROWSER", "chromium")
    need(program := shutil.which(name), f"{name} is not on PATH")

    @contextlib.contextmanager
    def visit(place, width=1400):
        page, trouble = browser.new_page(viewport={"width": width, "height": 900}), []
        address = place if isinstance(place, str) else place.as_uri()
        own = (address.partition("?")[0], "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(own) or trouble.append(sent.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.goto(address)
        yield page
        page.close()
        assert trouble == []

    with sync_playwright() as playwright:
        if name == "chromium":
            browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        else:  # This channel drives an ordinary Firefox, through WebDriver BiDi.
            browser = playwright.firefox.launch(executable_path=program, channel="moz-firefox")
        yield visit
        browser.close()
