"""The Review view of the exported site."""

import re

from playwright.sync_api import expect

from crownhead import Board
from tests.web.background_server import wait_until
from tests.web.browser.test_site import (  # noqa: F401
    IS_CACHED_SCRIPT,
    module_files,
    open_site_tab,
    static_server,
)

# 11-16 gives away a man.
GAME = '[FEN "B:W20,26,27,28,30:B1,2,3,6,11"] 1. 11-16 20x11 *'


def test_site_reviews_offline_stores_the_review_and_retries_a_mistake(open_site_tab, static_server):  # noqa: F811
    tab = open_site_tab("analyse")
    tab.import_text(GAME)
    wait_until(lambda: tab.page.evaluate(IS_CACHED_SCRIPT))
    static_server.stop()
    tab.page.reload()
    tab.click_button("Review")
    tab.page.get_by_role("button", name="Black, Losing: 1").click()
    tab.expect_status("11-16 is a losing move")
    expect(tab.page.locator(".graph circle")).to_have_count(1)
    better_move = re.search(r"Best was (\S+)", tab.status.inner_text())[1]
    board = Board("B:W20,26,27,28,30:B1,2,3,6,11")
    better_squares = board.push(better_move).squares

    # Leaving the view terminates the worker of a deeper review.
    tab.click_button("Look deeper")
    expect(tab.page.get_by_role("progressbar")).to_be_visible()
    tab.page.get_by_role("link", name="Games").click()
    wait_until(lambda: tab.page.evaluate("true") and len(tab.page.workers) == 1)
    tab.wait_until_saved()
    tab.page.reload()
    tab.open_view("Review")
    expect(tab.page.locator(".graph")).to_be_visible()
    assert len(tab.page.workers) == 1  # the stored review needs no search

    tab.moves.filter(has_text=better_move).first.click()
    tab.expect_position(board)
    tab.click_button("Analyse")
    expect(tab.page).to_have_title("Analyse · Crownhead")
    tab.expect_position(board)

    tab.open_view("Review")
    tab.click_button("Retry mistakes")
    tab.expect_status("Find a better move for Black")
    tab.tap(11, 16)
    tab.expect_status("That is what was played")
    expect(tab.moves).to_have_count(0)
    tab.tap(*better_squares)
    tab.expect_status(f"Yes! {better_move} is the best move")
    tab.open_view("Games")
    expect(tab.page.locator(".game")).to_have_count(1)  # opening the better line stored no study
    expect(tab.page.locator(".game")).to_contain_text("retried")
