import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.background_server import TIMEOUT_SECONDS, TOKEN
from tests.web.browser.tab import Tab

CHROMIUM_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Playwright owns this thread's event loop, so it must stop before the tests of other packages start.
@pytest.fixture(scope="package")
def browser():
    executable_names = [
        os.environ.get("CROWNHEAD_CHROMIUM", ""),
        "chromium-headless-shell",
        "chromium",
        "chromium-browser",
        "google-chrome",
        "chrome",
    ]
    path = next(filter(None, map(shutil.which, executable_names)), None)
    if not path:
        reason = "no Chromium was found: put it on PATH, or name it in CROWNHEAD_CHROMIUM"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    expect.set_options(timeout=TIMEOUT_SECONDS * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_ARGUMENTS)
        yield browser
        browser.close()


@pytest.fixture
def open_tab(browser, web_server, collection, monkeypatch):
    """A function that opens a view in a new tab. Tabs share storage, and a console error fails the test."""
    monkeypatch.setattr(web_server.service, "analysis_seconds", 0.3)
    contexts = []
    tabs = []

    def create_tab(view, query=f"?token={TOKEN}", ignored_errors=(), websocket_handler=None, **options):
        if not contexts:
            options = {"viewport": {"width": 900, "height": 620}, "reduced_motion": "reduce", **options}
            contexts.append(browser.new_context(**options))
            contexts[0].set_default_timeout(TIMEOUT_SECONDS * 1000)
        tabs.append(Tab(contexts[0].new_page(), web_server.url))
        tabs[-1].ignore_errors(*ignored_errors)
        if websocket_handler:
            tabs[-1].page.route_web_socket("**/api/**", websocket_handler)
        tabs[-1].page.goto(f"{web_server.url}{query}#{view}")
        return tabs[-1]

    yield create_tab
    for context in contexts:
        context.close()
    web_server.wait_for_requests()
    assert [error for tab in tabs for error in tab.errors] == []
