"""Game records, their studies and players, and file imports."""

import datetime
import json
import shutil
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from crownhead import Board
from crownhead.pdn import parse_games
from crownhead.web.agents import load_agents
from tests.web.background_server import TIMEOUT_SECONDS

FINISHED_PDN = '[Black "Ann"] [White "Bob"] [Termination "Black resigned"] 1. 11-15 23-19 (22-18) 2. 8-11 0-1'
DAY_SECONDS = 86_400


def create_rounds_pdn(count):
    return "".join(f'[Event "Round {number}"] 1. 11-15 *\n' for number in range(1, count + 1))


def get_game_summary(collection, game_id):
    game = collection.game(game_id)
    return " ".join(map(str, game.moves)), game.result, game.tags.get("Termination")


def test_record_accepts_annotations_but_changes_moves_only_by_correction(open_tab, collection):
    tab = open_tab("analyse")
    tab.import_text(FINISHED_PDN)
    tab.expect_status("Black resigned. White wins.")
    tab.click_button("! good")
    tab.page.locator(".variation .move").click()
    tab.click_button("Make this the main line")
    expect(tab.page.get_by_role("note")).to_contain_text("An analysis copy")
    tab.wait_until_saved()
    assert get_game_summary(collection, 1) == ("11-15 23-19 8-11", "0-1", "Black resigned")
    assert ("8-11!" in str(collection.game(1)), get_game_summary(collection, 2)) == (
        True,
        ("11-15 22-18", "*", None),
    )
    assert collection.explore(Board()).total == 1
    tab.page.reload()
    tab.click_button("Replace original")
    tab.click_button("Replace")
    expect(tab.notice).to_contain_text("The original game is replaced")
    expect(tab.page.get_by_role("note")).to_be_hidden()
    assert get_game_summary(collection, 1) == ("11-15 22-18", "0-1", "Black resigned")
    assert [record.id for record in collection.search()] == [1]

    tab.click_button("Edit the tags")
    tab.page.get_by_label("Result").select_option(label="½-½: a draw")
    tab.click_button("Save")
    tab.expect_status("Draw.")
    tab.wait_until_saved()
    assert get_game_summary(collection, 1) == ("11-15 22-18", "1/2-1/2", None)


def test_deleted_record_is_not_opened_from_its_study(open_tab, collection):
    collection.import_games(parse_games(FINISHED_PDN + "\n" + FINISHED_PDN.replace("8-11", "8-11 {Study}")))
    collection.delete(1)
    tab = open_tab("games")
    tab.page.locator(".game").click()
    tab.click_button("Open original")
    expect(tab.notice).to_contain_text("That game is deleted")
    expect(tab.page.get_by_role("note")).to_contain_text("An analysis copy")
    assert [record.id for record in collection.search(deleted=True)] == [1]


def test_edit_that_restores_a_deleted_game_is_announced(open_tab, collection):
    tab = open_tab("analyse")
    tab.import_text(FINISHED_PDN)
    tab.expect_status("Black resigned. White wins.")
    tab.wait_until_saved()
    collection.delete(1)
    tab.click_button("! good")
    expect(tab.notice).to_contain_text("This game was deleted elsewhere")
    assert [record.id for record in collection.search()] == [1]


def test_undoing_a_resignation_continues_in_a_new_game(open_tab, collection):
    tab = open_tab("play")
    tab.play_move(11, 15)
    expect(tab.moves).to_have_count(2)
    tab.click_button("Resign")
    tab.click_button("Resign")
    tab.expect_status("You resigned")
    tab.click_button("Undo")
    tab.expect_status("Your move")
    tab.wait_until_saved()
    assert [get_game_summary(collection, game_id)[1:] for game_id in (1, 2)] == [
        ("0-1", "Black resigned"),
        ("*", None),
    ]


def test_concurrent_play_in_two_tabs_keeps_one_record(open_tab, collection):
    tab = open_tab("play")
    tab.click_button("New game")
    tab.select_opponent("A person, at this board")
    tab.click_button("Start")
    tab.expect_status("Black to move")
    tab.play_move(11, 15)
    tab.wait_until_saved()
    other_tab = open_tab("play")
    other_tab.play_move(23, 19)
    other_tab.wait_until_saved()
    tab.play_move(22, 18)
    expect(tab.notice).to_contain_text("This game went on elsewhere")
    expect(tab.moves).to_have_text(["11-15", "23-19"])
    assert (get_game_summary(collection, 2)[0], collection.explore(Board()).total) == ("11-15 22-18", 1)


def test_import_continues_when_another_game_is_opened(open_tab, collection, monkeypatch):
    import_gate = threading.Event()
    import_games = collection.import_games

    def import_after_gate(games, **options):
        return import_games(games, progress=lambda _: import_gate.wait(TIMEOUT_SECONDS), **options)

    monkeypatch.setattr(collection, "import_games", import_after_gate)
    tab = open_tab("analyse")
    tab.click_button("Import")
    with tab.page.expect_request("**/import?*"):
        tab.upload("club.pdn", create_rounds_pdn(44).encode())
    tab.import_text("B:W21:B9")
    tab.expect_position("B:W21:B9")
    import_gate.set()
    expect(tab.notice).to_contain_text("club.pdn: 44 games added")
    tab.expect_position("B:W21:B9")
    assert len(collection.search(source="club.pdn")) == 44


def test_import_opens_the_new_game_and_can_be_undone(open_tab, collection):
    collection.import_games(parse_games(FINISHED_PDN), source="game.pdn")
    tab = open_tab("analyse")
    tab.click_button("Import")
    tab.upload("game.pdn", FINISHED_PDN.replace("8-11", "9-14").encode())
    expect(tab.moves.last).to_have_text("9-14")
    expect(tab.notice).to_contain_text("may correct game 1, and both are kept: ply 3 is 9-14, not 8-11")
    tab.click_button("Undo import")
    expect(tab.notice).to_contain_text("1 game moved to Deleted")
    assert [record.id for record in collection.search()] == [1]


def test_detected_encoding_is_reported_and_can_be_changed(open_tab, collection):
    tab = open_tab("analyse")
    tab.click_button("Import")
    tab.upload("czech.pdn", FINISHED_PDN.replace("Ann", "Dvořák").encode("cp1250"))
    expect(tab.notice).to_contain_text("The file is not Unicode. It was taken for ")
    tab.click_button("Change encoding")
    tab.page.get_by_label("Encoding", exact=True).select_option("Central European (Windows-1250)")
    tab.click_button("Read")
    expect(tab.page.locator(".player.bottom")).to_contain_text("Dvořák")
    assert [record.black for record in collection.search()] == ["Dvořák"]


def test_explorer_excludes_pasted_lines_and_games_with_illegal_moves(open_tab, collection):
    tab = open_tab("analyse")
    tab.expect_status("Black to move")
    tab.paste("B:W21,22:B9,10\n1. 9-13 22-18")
    tab.expect_position("B:W18,21:B10,13")
    tab.paste("B:W21,22:B9,10 9-14")
    tab.expect_position("W:W21,22:B10,14")
    tab.paste("1. 12-16 24-20")
    expect(tab.moves).to_have_text(["12-16", "24-20"])
    tab.paste(FINISHED_PDN.replace("8-11", "8-13"))
    expect(tab.notice).to_contain_text("A fault in")
    assert (len(collection.search()), collection.explore(Board()).total) == (4, 0)


def test_restore_all_restores_one_source_and_the_explorer_pages_through_it(open_tab, collection):
    collection.import_games(parse_games(FINISHED_PDN))
    collection.delete(1, *collection.import_games(parse_games(create_rounds_pdn(25)), source="club.pdn").ids)
    tab = open_tab("games")
    tab.page.get_by_label("Show").select_option("Deleted from club.pdn")
    expect(tab.page.get_by_text("25 games")).to_be_visible()
    with tab.page.expect_response("**/delete"):
        tab.click_button("Restore all")
    assert [record.id for record in collection.search(deleted=True)] == [1]
    tab.open_view("Analyse")
    tab.click_button("More games")
    games = tab.page.get_by_role("list", name="Games with this position").locator("strong")
    expect(games).to_have_text([f"Round {number}" for number in range(25, 0, -1)])
    expect(tab.page.get_by_role("button", name="More games")).to_be_hidden()


def test_position_without_moves_opens_in_analyse(open_tab, collection):
    collection.import_games(parse_games('[FEN "B:W29:B18,25"] 1-0'))
    tab = open_tab("games")
    tab.click_button("Analyse")
    tab.expect_status("Black to move")
    tab.expect_position("B:W29:B18,25")


def test_watched_game_resumes_with_its_original_players(open_tab, collection):
    def watch_and_pause():
        tab.moves.nth(tab.moves.count() + 1).wait_for()
        tab.click_button("Pause")
        expect(tab.page.get_by_role("button", name="Resume")).to_be_visible()

    tab = open_tab("watch")
    black_level_select = tab.page.get_by_label("Black's level")
    black_level_select.select_option(index=0)
    tab.page.get_by_label("Fast").check()
    tab.click_button("Start")
    watch_and_pause()
    tab.click_button("New game")
    tab.click_button("Start")
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    black_level_select.select_option(index=2)
    watch_and_pause()
    tab.open_view("Games")
    tab.page.locator(".game").last.click()
    tab.click_button("Resume")
    watch_and_pause()
    tab.wait_until_saved()
    assert collection.game(1).tags["Black"] == "Crownhead, level 1"


@pytest.mark.parametrize("view", ["play", "watch"])
def test_agent_that_raises_an_error_forfeits(open_tab, web_server, collection, tmp_path, monkeypatch, view):
    (file := tmp_path / "alice.py").write_text("def choose(board):\n    return 1 / 0\n")
    monkeypatch.setattr(web_server.service, "agents", load_agents([str(file)]))
    tab = open_tab(view, ignored_errors=["status of 400"])
    if view == "play":
        tab.click_button("New game")
        tab.page.get_by_role("radio", name="White").check()
    tab.page.get_by_label("Opponent" if view == "play" else "Black's level").select_option("alice (agent)")
    tab.click_button("Start")
    tab.expect_status("White wins.")
    tab.expect_status("ZeroDivisionError")
    tab.wait_until_saved()
    _, result, reason = get_game_summary(collection, 1)
    assert (result, reason.startswith("alice made no move")) == ("0-1", True)


def test_drill_interval_grows_from_one_day_to_three(open_tab, monkeypatch):
    clock = SimpleNamespace(now=datetime.datetime(2026, 1, 10).timestamp())
    monkeypatch.setattr("crownhead.web.api.progress.time", SimpleNamespace(time=lambda: clock.now))
    tab = open_tab("analyse")
    tab.import_text("1. 11-15 *")
    tab.click_button("Drill")
    tab.click_button("Start")
    tab.expect_status("Your move")
    for interval in (DAY_SECONDS, 3 * DAY_SECONDS):
        tab.play_move(11, 15)
        expect(tab.page.get_by_text("1 line: none is due")).to_be_visible()
        for seconds, expected_text in [(interval - 1, "none is due"), (1, "1 due")]:
            clock.now += seconds
            tab.page.reload()
            expect(tab.page.get_by_text(f"1 line: {expected_text}")).to_be_visible()


def test_state_stored_by_release_4e77641_is_restored(open_tab, collection):
    """The collection and the browser's storage were written together, by release 4e77641."""
    test_directory = Path(__file__).parent
    shutil.copy(test_directory.parents[1] / "collection" / "version-1.sqlite", collection.path)
    tab = open_tab("learn")
    tab.expect_status("MAX")
    browser_storage = json.loads((test_directory / "version-1-storage.json").read_text(encoding="utf-8"))
    tab.page.evaluate(
        "(stored) => Object.keys(stored).forEach((name) => Object.assign(window[name], stored[name]))",
        browser_storage,
    )
    tab.page.clock.set_fixed_time(time.time())
    tab.page.reload()
    tab.open_view("Analyse")
    expect(tab.page.locator(".comment")).to_have_text("Unsent")
    tab.open_view("Play")
    expect(tab.page.get_by_role("timer")).to_have_text(["4:02", "5:03"])
    tab.play_move(8, 11)
    expect(tab.page.get_by_role("timer")).to_have_text(["4:02", "5:06"])
    tab.open_view("Watch")
    expect(tab.page.locator(".player.top")).to_contain_text("level 3")
    tab.open_view("Review")
    expect(tab.page.get_by_role("button", name="Black, Losing: 1")).to_be_visible()
    tab.open_view("Train")
    expect(tab.page.get_by_role("list", name="Quizzes")).to_contain_text("1 of 2 solved")
    tab.page.get_by_role("button", name="Søren").click()
    tab.click_button("Start")
    expect(tab.page.get_by_text("2 lines:")).to_be_visible()
    assert len(collection.search()) == 12
