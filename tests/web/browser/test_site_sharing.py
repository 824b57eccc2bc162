"""PDN, shared links and a club's own content in the exported site."""

import re

import pytest
from playwright.sync_api import expect

from crownhead import Board
from crownhead.export.site import build_site_files
from crownhead.pdn import parse_games
from crownhead.puzzles import shipped_puzzles
from crownhead.rules.variants import ENGLISH, RUSSIAN
from tests.web.background_server import TIMEOUT_SECONDS, TOKEN, wait_until
from tests.web.browser.tab import Tab
from tests.web.browser.test_site import StaticServer

pytest.importorskip("ziglang")

MARKUP = "<img src=x onerror=alert(1)>"
ANNOTATED_GAME = f'[Event "{MARKUP}"] [Result "1-0"]\n1. 11-15 {{{MARKUP}}} 23-19 (1... 22-18!) 2. 8-11 1-0\n'
# lidraughts numbers the squares of Russian draughts by default. 12-16 is h6-g5, which loses a man.
LIDRAUGHTS_GAME = """[Event "Casual Russian game"]
[Site "https://lidraughts.org/aaaaaaaa"]
[Date "2026.03.14"]
[White "ann"]
[Black "bob"]
[Result "2-0"]
[GameType "25"]
[Termination "Normal"]
[FEN "W:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12"]

1. 22-18 {[%clock w0:05:00 B0:05:00]} 11-15 {[%clock W0:05:00 b0:05:00]} 2. 18x11 8x15 3. 24-19 15x24
4. 28x19 12-16 5. 19x12 { Black resigns. } 2-0
"""
DROP_FILE_SCRIPT = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""
IS_CACHED_SCRIPT = """async (variant) => {
  const names = ["wasm", "data", "json", "puzzles"].map((extension) => `crownhead-${variant}.${extension}`);
  const responses = await Promise.all([...names, "static/locales/en.json"].map((name) => caches.match(name)));
  return Boolean(navigator.serviceWorker.controller) && responses.every(Boolean);
}"""


@pytest.fixture
def site_server(get_module_files, tmp_path):
    files = build_site_files([ENGLISH, RUSSIAN], get_module_files("english", "russian"))
    site_server = StaticServer(tmp_path, files)
    yield site_server
    site_server.stop()


@pytest.fixture
def open_profile(browser, site_server):
    """A function that opens a URL or a fragment on a new emulated phone, which has no stored data."""
    tabs = []

    def create_tab(url, **options):
        phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "reduced_motion": "reduce"}
        context = browser.new_context(**phone, **options)
        context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        tabs.append(Tab(context.new_page(), site_server.url))
        tabs[-1].page.goto(site_server.url + url if url.startswith("#") else url)
        return tabs[-1]

    yield create_tab
    for tab in tabs:
        tab.page.context.close()
    assert [error for tab in tabs for error in tab.errors] == []


def wait_until_cached(tab, variant):
    wait_until(lambda: tab.page.evaluate(IS_CACHED_SCRIPT, variant))


def create_link(tab, content=None):
    tab.click_button("Share")
    if content:
        tab.page.get_by_role("radio", name=content).check()
    link = tab.page.get_by_role("textbox", name="Link").input_value()
    tab.click_button("Done")
    return link


def expect_no_stored_games(tab):
    tab.open_view("Games")
    expect(tab.page.get_by_text("Every game that you play")).to_be_visible()


def test_lidraughts_game_is_pasted_reviewed_retried_and_shared_offline(open_profile, site_server):
    game = next(parse_games(LIDRAUGHTS_GAME))
    board = game.final_board()
    tab = open_profile("#train")
    tab.select_variant("russian")
    wait_until_cached(tab, "russian")
    tab.select_variant("english")  # the game's tags must select Russian draughts
    tab.expect_variant("english")
    wait_until_cached(tab, "english")
    site_server.stop()
    tab.page.reload()
    tab.open_view("Analyse")
    tab.expect_position(Board())
    tab.paste(LIDRAUGHTS_GAME)
    tab.expect_position(board)
    link = create_link(tab)

    tab.click_button("Review")
    tab.page.get_by_role("button", name="Black, Losing: 1").click()
    tab.expect_status("h6-g5 is a losing move")
    best_move = re.search(r"Best was ([\w:-]+)", tab.status.inner_text())[1]
    board.pop()
    board.pop()
    tab.click_button("Retry mistakes")
    tab.page.get_by_role("radio", name="Black").check()
    tab.click_button("Start")
    tab.expect_status("Find a better move for Black")
    tab.expect_position(board)
    tab.tap(*board.parse_move(best_move).squares)
    tab.expect_status(f"Yes! {best_move} is the best move")

    site_server.start()  # a new profile has no cache
    other_tab = open_profile(link)
    other_tab.expect_position(game.final_board())
    expect(other_tab.page.locator(".moves")).to_contain_text("Black resigns.")
    (shared_game,) = parse_games(other_tab.export_pdn())
    assert (shared_game.moves, shared_game.tags["White"], shared_game.result) == (game.moves, "ann", "1-0")
    expect_no_stored_games(other_tab)


def test_site_imports_a_file_once_and_reports_skipped_games(open_profile):
    tab = open_profile("#analyse")
    tab.expect_status("Black to move")
    text = f'{ANNOTATED_GAME}[Event "Двое"] 1. 9-13 best 22-18 *\n[Event "Финал"] 1. 9-14 *'
    tab.page.evaluate(DROP_FILE_SCRIPT, ["club.pdn", text])
    expect(tab.notice).to_contain_text(
        "2 games added. A fault in game 2, line 3: “best 22-18 *” is not a move"
    )
    expect(tab.page.locator(".moves")).to_contain_text(MARKUP)
    assert tab.export_pdn() == str(next(parse_games(ANNOTATED_GAME)))
    tab.open_view("Games")
    expect(tab.page.locator(".game strong")).to_have_text(["Финал", MARKUP])
    tab.upload("backup.pdn", tab.download_file("Export")[1].decode().encode("cp1251"))
    tab.page.get_by_label("Encoding").select_option(label="Cyrillic (Windows-1251)")
    tab.click_button("Read")
    expect(tab.page.locator(".report")).to_contain_text("0 games added, and 2 here already")
    expect(tab.page.locator("main img")).to_have_count(0)


def test_served_page_shares_links_without_its_token_that_the_site_opens(open_tab, open_profile, collection):
    served_tab = open_tab("analyse")
    served_tab.import_text(ANNOTATED_GAME)
    served_tab.moves.filter(has_text="22-18").click()
    position = Board()
    for move in ("11-15", "22-18"):
        position.push(move)
    served_tab.expect_position(position)
    game_link = create_link(served_tab)
    position_link = create_link(served_tab, "This position")
    assert TOKEN not in game_link + position_link
    tab = open_profile("#analyse")
    tab.import_text(game_link)
    tab.expect_position(position)
    expect(tab.page.locator(".moves")).to_contain_text(MARKUP)
    served_tab.page.goto(position_link)
    expect(served_tab.moves).to_have_count(0)
    served_tab.expect_position(position)
    assert len(collection.search()) == 1
    tab.import_text(game_link[:-20])
    expect(tab.page.locator("main")).to_contain_text("This link is damaged or incomplete")
    expect_no_stored_games(tab)


def test_puzzle_link_opens_as_the_puzzle(open_profile):
    game = shipped_puzzles("english")[0].game
    first_tab = open_profile("#train")
    first_tab.expect_position(game.board())
    tab = open_profile(create_link(first_tab))
    tab.expect_status("Your move")
    tab.tap(*game.moves[0].squares)
    expect(tab.moves).to_have_count(2)
    tab.expect_status("Your move")
    tab.tap(*game.moves[2].squares)
    tab.expect_status("Solved!")
    expect_no_stored_games(tab)


def test_club_games_and_problems_work_offline(
    cli, open_profile, site_server, get_module_files, tmp_path, monkeypatch
):
    module_files = get_module_files("english", "russian")
    monkeypatch.setattr("crownhead.export.module.build_module_files", lambda _: module_files)
    (tmp_path / "games.pdn").write_text(ANNOTATED_GAME)
    (tmp_path / "problems.pdn").write_text(
        '[GameType "25"] [FEN "W:Wa1,c3:Bd4"] {Take it} 1. c3:e5 {Well done} 1-0'
    )
    arguments = ["--games", tmp_path / "games.pdn", "--puzzles", tmp_path / "problems.pdn", "--overwrite"]
    variants = ["--variant", "english", "--variant", "russian"]
    assert cli("export", "web", site_server.site_directory, *variants, *arguments).status == 0
    tab = open_profile("#club")
    wait_until_cached(tab, "english")
    wait_until_cached(tab, "russian")
    site_server.stop()
    tab.page.reload()
    tab.page.get_by_role("button", name="Problem 1").click()
    tab.expect_status("Your move")
    expect(tab.page.get_by_text("Take it")).to_be_visible()
    tab.tap(22, 15)
    tab.click_button("The solution with its notes")
    expect(tab.page.locator(".moves")).to_contain_text("Well done")
    tab.open_view("Club")
    expect(tab.page.get_by_role("img", name="solved")).to_be_visible()
    tab.page.get_by_role("button", name=MARKUP).click()
    expect(tab.moves).to_have_count(4)
    expect_no_stored_games(tab)


def test_variant_that_is_not_downloaded_leaves_the_variant_list(open_profile, site_server):
    tab = open_profile("#train")
    tab.ignore_errors("Failed to load resource", "FetchEvent")
    wait_until_cached(tab, "english")
    site_server.stop()
    tab.select_variant("russian")
    expect(tab.page.locator("main")).to_contain_text("This variant is not downloaded yet: Russian")
    tab.select_variant("english")
    tab.expect_status("Your move")


def test_timed_game_of_an_omitted_variant_is_explained_once_and_can_be_saved(
    open_profile, site_server, get_module_files
):
    tab = open_profile("#play", service_workers="block")
    tab.ignore_errors("Service Worker")
    tab.click_button("New game")
    tab.select_variant("russian")
    tab.page.get_by_label("Clocks").check()
    tab.click_button("Start")
    tab.expect_variant("russian")
    tab.expect_status("Your move")
    tab.wait_until_saved()
    site_server.publish(build_site_files([ENGLISH], get_module_files("english")))
    tab.page.clock.install()
    tab.page.reload()
    tab.expect_status("This site does not include this variant: Russian")
    tab.page.clock.run_for(3000)
    (game,) = parse_games(tab.download_file("Save")[1])
    assert (game.rules, tab.notice.inner_text()) == (RUSSIAN, "")
    tab.click_button("Analyse")
    tab.click_button("New")
    tab.click_button("Done")
    tab.expect_position(Board())
