"""The choice of language, and a tour of the views that checks each language's text and layout."""

import re
from typing import get_args

import pytest
from playwright.sync_api import expect

from crownhead.endgame import Estimate
from crownhead.messages import Language
from crownhead.pdn import parse_games
from crownhead.web.api import reviews
from tests.web.browser.language_tour import (
    PHONE_VIEWPORT,
    PSEUDO_LOCALE,
    TOUR_PDN,
    LanguageTour,
    find_overflows,
    find_untranslated_texts,
)

pytestmark = pytest.mark.slow


def list_downloaded_catalogues(tab):
    urls = tab.page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    return [url.rpartition("/")[2] for url in urls if "/locales/" in url]


def test_language_follows_the_browser_until_one_is_chosen(open_tab):
    tab = open_tab("games", locale="nl-BE")
    document = tab.page.locator("html")
    expect(document).to_have_attribute("lang", "nl")
    assert list_downloaded_catalogues(tab) == ["nl.json"]
    expect(tab.page.locator(".library")).to_be_visible()  # the first view closes any open dialog
    tab.page.locator("header button").click()
    tab.page.locator("dialog select").first.select_option(label="Русский")
    expect(document).to_have_attribute("lang", "ru")
    assert list_downloaded_catalogues(tab) == ["ru.json"]

    tab.ignore_errors("ERR_FAILED")
    tab.page.route("**/locales/ru.json", lambda route: route.abort())
    tab.page.reload()
    expect(tab.page).to_have_title("Games · Crownhead")


def test_page_translates_an_error_and_its_nested_cause(open_tab):
    tab = open_tab("games", locale="en-XA", ignored_errors=["400"])
    tab.page.locator(".toolbar").get_by_role("button", name="Þášţé").click()
    tab.page.locator("dialog textarea").fill('[FEN "B:W21:B21"] 1. 21-25 *')
    tab.page.locator("dialog button.primary").click()
    problem = tab.page.locator("dialog .problem")
    expect(problem).to_contain_text("'B:W21:B21'")
    assert not re.search("[a-z]", problem.inner_text())


@pytest.mark.parametrize("locale", [PSEUDO_LOCALE, *get_args(Language)])
def test_tour_finds_no_untranslated_text_and_no_overflow(
    open_tab, web_server, collection, monkeypatch, locale
):
    monkeypatch.setattr(reviews, "_NODES_PER_SECOND", 20_000)
    monkeypatch.setattr(web_server.service, "evaluation_nodes", 2000)
    monkeypatch.setattr(
        web_server.service.endgames, "estimate", lambda *_, **__: Estimate(2, 600, 10**7, 10**9)
    )
    collection.import_games(parse_games(TOUR_PDN), source="Λέσχη")
    tab = open_tab("play", locale=locale, viewport=PHONE_VIEWPORT, ignored_errors=["400"])
    monkeypatch.setattr(web_server.service, "analysis_seconds", 0.02)
    assert LanguageTour(tab, locale).collect_defects() == {}


def test_tour_checks_report_each_kind_of_defect(browser):
    with browser.new_page(viewport=PHONE_VIEWPORT) as page:
        page.set_content(
            """<title>Home</title><p>⟦Þļáý⟧ 11x18 FEN</p><p>⟦Ţŕý again⟧</p>
            <input title="Tip" aria-label="Name" placeholder="Type"><select><option>First</select>
            <p id="wide" style="width: 400px">1</p>
            <button style="width: 20px; overflow: hidden; text-overflow: ellipsis">2222222</button>
            <p style="width: 20px">3333333</p>"""
        )
        assert find_untranslated_texts(page) == ["Home", "⟦Ţŕý again⟧", "Tip", "Name", "Type", "First"]
        assert find_overflows(page) == ["html", "p: 1", "button: 2222222", "p: 3333333"]
