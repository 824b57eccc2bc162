"""The exported site, served by a static file server."""

import functools
import http.server
import random
import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from crownhead import Board, Color
from crownhead.collection import Collection
from crownhead.export.site import build_site_files
from crownhead.pdn import parse_games
from crownhead.puzzles import shipped_puzzles
from crownhead.rules.variants import ENGLISH, INTERNATIONAL
from tests.web.background_server import TIMEOUT_SECONDS, wait_until
from tests.web.browser.tab import Tab
from tests.web.browser.test_puzzles import solve_first_puzzle
from tests.web.test_firefox import firefox  # noqa: F401

pytest.importorskip("ziglang")

MAX_DOWNLOAD_BYTES = 2_000_000
IS_CACHED_SCRIPT = (
    "async () => Boolean(navigator.serviceWorker.controller && await caches.match('crownhead-english.data'))"
)
CREATE_VERSION_1_DATABASE_SCRIPT = """() => new Promise((resolve) => {
  indexedDB.deleteDatabase("crownhead /club/board/");
  const request = indexedDB.open("crownhead /club/board/", 1);
  request.onupgradeneeded = () => {
    const game = { fen: null, variant: "english", tags: { Event: "Club night" }, comment: "", nodes: [] };
    const record = { revision: 1, kind: "analysed", study_of: null, changed: 1, deleted: false, game };
    request.result.createObjectStore("writers");
    request.result.createObjectStore("games", { keyPath: "id", autoIncrement: true })
      .add({ ...record, notes: {}, noted: {} });
  };
  request.onsuccess = () => resolve(request.result.close());
})"""
# A stub of `navigator.storage.persist` that returns a fixed result and counts its calls.
STORAGE_STUB = """
window.persistCallCount = 0;
navigator.storage.persist = async () => (window.persistCallCount++, %s);
"""


class StaticServer:
    """A static file server with the site in a subdirectory. It records the size of each response."""

    def __init__(self, root, files):
        static_server = self
        self.site_directory = root / "club" / "board"
        self.response_sizes = []
        self.vary_header = None

        class Handler(http.server.SimpleHTTPRequestHandler):
            def send_header(self, name, value):
                if name == "Content-Length":
                    static_server.response_sizes.append((self.path, int(value)))
                super().send_header(name, value)

            def end_headers(self):
                if static_server.vary_header:
                    self.send_header("Vary", static_server.vary_header)
                    self.send_header("Cache-Control", "no-store")  # the HTTP cache would mask a miss
                super().end_headers()

            def log_message(self, *_):
                pass

        class Server(http.server.ThreadingHTTPServer):
            request_queue_size = 128

        self.publish(files)
        handler = functools.partial(Handler, directory=root)
        self._create_server = lambda port: Server(("127.0.0.1", port), handler)
        self._port = 0
        self.start()
        self.url = f"http://127.0.0.1:{self._port}/club/board/"

    def start(self):
        """Start serving. After `stop`, the port is the same."""
        self._server = self._create_server(self._port)
        self._port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def publish(self, files):
        for name, content in files.items():
            (self.site_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.site_directory / name).write_bytes(content)

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture(scope="module")
def module_files(get_module_files):
    return get_module_files("english")


@pytest.fixture
def static_server(module_files, tmp_path):
    static_server = StaticServer(tmp_path, build_site_files([ENGLISH], module_files))
    yield static_server
    static_server.stop()


@pytest.fixture
def open_site_tab(browser, static_server):
    """A function that opens a view of the site in a new tab of one emulated phone."""
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "reduced_motion": "reduce"}
    context = browser.new_context(**phone)
    tabs = []
    context.set_default_timeout(TIMEOUT_SECONDS * 1000)

    def create_tab(view, init_script=None):
        tabs.append(Tab(context.new_page(), static_server.url))
        if init_script:
            tabs[-1].page.add_init_script(init_script)
        tabs[-1].page.goto(f"{static_server.url}#{view}")
        return tabs[-1]

    yield create_tab
    context.close()
    assert [error for tab in tabs for error in tab.errors] == []


def download_game(tab):
    (game,) = parse_games(tab.download_file("Save")[1])
    assert game.errors + game.warnings == []
    return game


def play_random_move(tab, board, rng):
    """Tap a random legal move, and push it and the engine's reply onto `board`."""
    tab.expect_status("Your move")
    tab.expect_position(board)
    tab.tap(*board.push(rng.choice(board.legal_moves)).squares)
    if not board.outcome():
        board.push(tab.moves.nth(len(board.move_stack)).inner_text())


def test_site_plays_a_complete_game_on_a_phone_across_an_offline_reload(open_site_tab, static_server):
    tab = open_site_tab("play")
    board = Board()
    rng = random.Random(1)
    tab.click_button("New game")
    tab.select_opponent(7)
    tab.page.get_by_label("Clocks").check()
    tab.page.get_by_label("Minutes each").fill("600")
    tab.click_button("Start")
    expect(tab.page.get_by_role("timer")).to_have_count(2)
    play_random_move(tab, board, rng)
    wait_until(lambda: tab.page.evaluate(IS_CACHED_SCRIPT))
    assert sum(size for _, size in static_server.response_sizes) < MAX_DOWNLOAD_BYTES
    static_server.stop()
    tab.page.reload()
    tab.click_button("Hint")
    tab.expect_status("Crownhead would play")
    expect(tab.page.locator(".clock.running")).to_have_count(1)
    while not board.outcome():
        play_random_move(tab, board, rng)
    tab.expect_status(str(board.outcome()))
    game = download_game(tab)
    assert (tuple(game.moves), game.winner, game.tags["Black"]) == (board.move_stack, Color.WHITE, "You")


def test_site_edits_analyses_annotates_and_exports_like_the_server(open_site_tab):
    tab = open_site_tab("analyse/editor")
    tab.tap(5, 12, 17)
    tab.page.get_by_role("radio", name="White man").check()
    tab.page.get_by_role("radio", name="White", exact=True).check()
    for square in (19, 27, 31):
        tab.locate_square(square).tap()
    tab.click_button("Analyse")
    lines = tab.page.locator(".lines li")
    expect(lines).to_have_count(3)
    expect(lines.first).to_contain_text("1… 19-16")
    move_input = tab.page.get_by_label("Type a move")
    for move, expected_status in [("19-16", "must jump"), ("12x19", "White to move")]:
        move_input.fill(move)
        move_input.press("Enter")
        tab.expect_status(expected_status)
    tab.click_button("! good")
    tab.click_button("Go to the start")
    tab.page.get_by_label("Comment on the game").fill('A "shot"')
    move_input.fill("31-26")
    move_input.press("Enter")
    tab.expect_status("Black to move")
    tab.page.reload()
    expected = '[Result "*"] [GameType "21"] [FEN "W:W19,27,31:B5,12,17"] {A "shot"} 19-16 (31-26) 12x19! *'
    assert tab.export_pdn() == str(next(parse_games(expected)))
    tab.import_text("1. 11-15 best 23-19")
    expect(tab.page.get_by_role("dialog")).to_contain_text("only the full program reads text outside braces")


def test_site_stores_games_and_studies_separately_and_shares_them_between_tabs(open_site_tab, tmp_path):
    tab = open_site_tab("watch")
    tab.click_button("Start")
    tab.moves.nth(1).wait_for()
    tab.open_view("Play")
    play_random_move(tab, Board(), random.Random(1))
    other_tab = open_site_tab("play")
    other_tab.click_button("Resign")
    other_tab.click_button("Resign")
    other_tab.expect_status("You resigned")
    other_tab.click_button("Analyse")
    other_tab.page.locator(".movable, .forced").first.tap()
    other_tab.page.locator(".target").first.tap()
    expect(other_tab.page.get_by_role("note")).to_contain_text("An analysis copy")
    other_tab.open_view("Games")
    expect(other_tab.page.locator(".game")).to_have_count(3)
    games = _, played, study = list(parse_games(other_tab.download_file("Export")[1]))
    collection = Collection(tmp_path / "collection.sqlite")
    _, played_id, _ = collection.import_games(games).ids
    links = {record.kind: record.study_of for record in collection.search()}
    assert links == {"watched": None, "played": None, "analysed": played_id}
    assert [(len(game.moves), game.result) for game in (played, study)] == [(2, "0-1"), (3, "*")]
    other_tab.page.get_by_role("button", name="Delete", exact=True).first.click()
    expect(other_tab.page.locator(".game")).to_have_count(2)
    tab.page.evaluate("dispatchEvent(new Event('focus'))")
    tab.expect_status("You resigned")
    tab.open_view("More")
    expect(tab.page.locator("main")).to_contain_text("crownhead serve")
    expect(tab.page.get_by_role("link")).to_have_text(
        ["Play", "Watch", "Analyse", "Review", "Train", "Games", "More"]
    )


def test_site_updates_to_a_new_export_and_fetches_variants_on_demand(
    open_site_tab, static_server, module_files
):
    tab = open_site_tab("play")
    play_random_move(tab, board := Board(), random.Random(1))
    wait_until(lambda: tab.page.evaluate(IS_CACHED_SCRIPT))
    (old_cache_name,) = tab.page.evaluate("caches.keys()")
    damaged_files = {f"crownhead-international.{extension}": b"damaged" for extension in ("wasm", "data")}
    static_server.publish(build_site_files([ENGLISH, INTERNATIONAL], module_files | damaged_files))
    tab.page.evaluate(
        "navigator.serviceWorker.ready.then((registration) => registration.update()).then(() => {})"
    )
    wait_until(lambda: old_cache_name not in tab.page.evaluate("caches.keys()"))
    assert tab.page.evaluate(IS_CACHED_SCRIPT)
    tab.page.reload()
    tab.expect_position(board)
    assert not any("international" in urlsplit(path).path for path, _ in static_server.response_sizes)
    tab.click_button("New game")
    tab.select_variant("international")
    tab.click_button("Start")
    tab.expect_status("is damaged: export or copy it again")


def test_site_puzzle_takes_three_actions_and_progress_works_offline(open_site_tab, static_server):
    tab = open_site_tab("")
    solve_first_puzzle(tab)
    wait_until(
        lambda: (
            tab.page.evaluate(IS_CACHED_SCRIPT.replace(".data", ".puzzles"))
            and tab.page.evaluate(IS_CACHED_SCRIPT)
        )
    )
    static_server.stop()
    other_tab = open_site_tab("train")
    other_tab.expect_position(shipped_puzzles("english")[1].game.board())
    expect(other_tab.page.get_by_text("1 solved")).to_be_visible()


def test_site_migrates_version_1_of_its_database(open_site_tab, static_server):
    static_server.publish({"blank.html": b'<link rel="icon" href="data:,">'})
    tab = open_site_tab("more")
    tab.page.goto(f"{static_server.url}blank.html")
    tab.page.evaluate(CREATE_VERSION_1_DATABASE_SCRIPT)
    tab.page.goto(f"{static_server.url}#games")
    expect(tab.page.locator(".game")).to_contain_text("Club night")
    solve_first_puzzle(tab)


@pytest.mark.parametrize("vary_header", ["Origin", "*"])
def test_site_works_offline_behind_a_server_that_sends_vary(open_site_tab, static_server, vary_header):
    static_server.vary_header = vary_header
    tab = open_site_tab("play")
    tab.expect_status("Your move")
    wait_until(lambda: tab.page.evaluate(IS_CACHED_SCRIPT))
    static_server.stop()
    tab.page.reload()
    play_random_move(tab, Board(), random.Random(1))
    expect(tab.moves).to_have_count(2)


def test_first_save_requests_persistent_storage_and_shows_no_warning_if_granted(open_site_tab):
    tab = open_site_tab("play", STORAGE_STUB % "true")
    play_random_move(tab, Board(), random.Random(1))
    assert tab.page.evaluate("persistCallCount") == 1
    tab.open_view("Games")
    expect(tab.page.locator(".game")).to_have_count(1)
    expect(tab.page.get_by_role("note")).to_have_count(0)
    assert tab.page.evaluate("persistCallCount") == 1


@pytest.mark.parametrize(
    "init_script", [STORAGE_STUB % "false", "delete Navigator.prototype.storage"], ids=["refused", "no API"]
)
def test_games_view_warns_and_offers_an_export_without_persistent_storage(open_site_tab, init_script):
    tab = open_site_tab("play", init_script)
    play_random_move(tab, board := Board(), random.Random(1))
    tab.open_view("Games")
    tab.page.get_by_label("Search the games").fill("no such game")
    expect(tab.page.get_by_text("No game matches.")).to_be_visible()
    expect(tab.page.get_by_role("note")).to_contain_text("it may delete your games")
    (game,) = parse_games(tab.download_file("Export all games")[1])
    assert tuple(game.moves) == board.move_stack


def test_games_view_shows_no_install_notice_and_undoes_a_deletion(open_site_tab):
    tab = open_site_tab("analyse")
    for fen in ("B:W21:B9", "B:W22:B9"):
        tab.import_text(fen)
        tab.expect_position(fen)
    tab.open_view("Games")
    rows = tab.page.locator(".game")
    expect(rows).to_have_count(2)
    tab.download_file("Export")  # the worker has now answered the list's earlier requests
    assert tab.notice.inner_text() == ""
    tab.click_button("Delete")
    expect(rows).to_have_count(1)
    expect(tab.notice).to_contain_text("1 game moved to Deleted.")
    tab.click_button("Undo")
    expect(rows).to_have_count(2)


def test_export_tags_the_kind_and_restoring_a_deleted_game_is_reported(open_site_tab):
    tab = open_site_tab("analyse")
    tab.import_text("B:W21:B9")
    tab.expect_position("B:W21:B9")
    tab.click_button("Export")
    assert download_game(tab).tags["CrownheadKind"] == "analysed"
    tab.click_button("Done")
    tab.wait_until_saved()
    other_tab = open_site_tab("games")
    expect(other_tab.page.locator(".game")).to_have_count(1)
    other_tab.click_button("Delete")
    expect(other_tab.page.locator(".game")).to_have_count(0)
    tab.page.get_by_label("Comment on the game").fill("A draw")
    expect(tab.notice).to_contain_text("Your change has restored it")


def test_site_reports_missing_simd_support(open_site_tab, static_server, module_files):
    static_server.publish(
        {"engine.js": b"WebAssembly.validate = () => false;\n" + module_files["crownhead.mjs"]}
    )
    open_site_tab("play").expect_status("Crownhead needs WebAssembly with SIMD")


def test_site_works_offline_in_firefox(firefox, static_server):  # noqa: F811
    def play_move(expected_ply_count):
        firefox.click(".movable, .forced")
        while firefox.find(".target"):
            firefox.click(".target")
        wait_until(lambda: len(firefox.find(".moves .move")) == expected_ply_count)

    firefox.open(static_server.url)
    play_move(2)
    wait_until(lambda: firefox.evaluate(f"({IS_CACHED_SCRIPT})()"))
    static_server.stop()
    firefox.open(f"{static_server.url}?again")
    wait_until(lambda: len(firefox.find(".moves .move")) == 2)
    play_move(4)


def test_export_web_writes_the_site(cli, module_files, tmp_path, monkeypatch):
    monkeypatch.setattr("crownhead.export.module.build_module_files", lambda _: module_files)
    files = cli("export", "web", tmp_path, "--json").json["files"]
    assert {str(tmp_path / name) for name in ("index.html", "crownhead.mjs", "static/main.js")} <= set(files)
    assert "--overwrite" in cli("export", "web", tmp_path).err
