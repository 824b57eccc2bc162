"""The pattern editor, and the list of games that it filters."""

from playwright.sync_api import expect

from crownhead import Board
from crownhead.pdn import parse_games

GAMES = """[Black "Ann"] [Date "1954.06.30"] 1. 11-15 23-19 2. 8-11 22-17 1-0
[Black "Bo"] [Date "1990.??.??"] 1. 9-14 22-18 2. 11-15 18x11 3. 8x15 0-1
[Black "Cy"] 1. 12-16 24-20 *
"""


def test_drawn_pattern_filters_games_and_opens_the_matching_ply(open_tab, collection):
    collection.import_games(parse_games(GAMES))
    tab = open_tab("games", ignored_errors=["400"])
    rows = tab.page.get_by_role("list", name="Games").locator("button.game")
    tab.click_button("Pattern")
    tab.page.get_by_label("Either colour").check()
    tab.click(15)
    tab.page.get_by_role("radio", name="White man").check()
    tab.click(20)
    tab.drag(20, 19)
    tab.page.get_by_role("radio", name="Empty square").check()
    tab.click(8)
    expect(tab.locate_square(8)).to_have_accessible_name("8, empty, must be empty")
    tab.page.get_by_label("White men").fill("13")
    tab.click_button("Search")
    expect(tab.page.locator(".lead .problem")).to_contain_text("is impossible")
    tab.page.get_by_label("White men").fill("11-12")
    tab.click_button("Search")
    expect(rows).to_have_count(1)
    rows.click()
    expect(tab.moves).to_have_count(4)
    board = Board()
    for move in ("11-15", "23-19", "8-11"):
        board.push(move)
    tab.expect_position(board)

    tab.open_view("Games")
    tab.click_button("Edit pattern")
    tab.page.get_by_role("radio", name="Eraser").check()
    tab.click(8)
    tab.click_button("Search")
    expect(rows).to_contain_text(["Bo", "Ann"])
    tab.click_button("Edit pattern")
    tab.page.get_by_label("Played since").fill("1960")
    tab.page.keyboard.press("Enter")
    expect(rows).to_have_count(1)
    assert [game.tags["Black"] for game in parse_games(tab.download_file("Export")[1])] == ["Bo"]
    tab.click_button("Remove pattern")
    expect(rows).to_have_count(3)
