"""Saved work survives navigation, concurrent tabs, a server outage and an upgrade."""

import json
import re

from playwright.sync_api import expect

from crownhead import Board
from crownhead.pdn import parse_games

ANNOTATED_PDN = "1. 11-15 {Mine} 23-19 (22-18) *"
# Version 1 of the browser's storage, in which a double click could add an illegal move.
VERSION_1_STORAGE = {
    "play": {
        "settings": {"color": "white", "level": 2, "variant": "english", "ballot": False},
        "line": {"fen": None, "variant": "english", "moves": ["11-15", "23-19", "8-11"]},
        "given": 0,
        "color": "white",
        "bottom": "white",
        "resigned": False,
    },
    "watch": {"levels": {"black": 4, "white": 5}, "line": {"fen": None, "moves": ["9-13"]}, "speed": 3},
    "analyse": {
        "game": {
            "nodes": [{"parent": None, "move": "10-14", "comment": "Old"}, {"parent": 0, "move": "10-14"}]
        },
        "moves": ["10-14", "10-14"],
        "engine": False,
    },
    "review": {
        "game": {"tags": {"Event": "Seen"}, "nodes": [{"move": "12-16"}]},
        "report": None,
        "moves": [],
    },
    "review/quiz": {
        "problems": [
            {"title": "Block", "fen": "B:W29:B18,25", "variant": "english", "result": "1-0"},
            {"title": "Shot", "fen": "W:W19,27,31:B5,12,17", "variant": "english", "result": "0-1"},
        ],
        "index": 1,
        "solved": [0],
    },
    "preferences": {"theme": "dark"},
}


def list_main_lines(collection):
    return [" ".join(map(str, collection.game(record.id).moves)) for record in collection.search()]


def test_navigation_never_overwrites_an_annotated_or_unfinished_game(open_tab, collection):
    tab = open_tab("play")
    tab.ignore_errors("status of 400")
    tab.play_move(9, 13)
    expect(tab.moves).to_have_count(2)
    unfinished_moves = tab.moves.all_text_contents()
    tab.open_view("Analyse")
    tab.import_text(ANNOTATED_PDN)
    tab.import_text("1. 11-18")
    expect(tab.page.get_by_role("dialog")).to_contain_text("11-18 is illegal")
    tab.click_button("Cancel")
    tab.click_button("Review")
    tab.page.locator(".graph").wait_for()
    tab.click_button("Analyse")
    tab.click_button("Play on")
    tab.click_button("Start")
    tab.expect_status("Your move")
    tab.click_button("Analyse")
    tab.click_button("Set up")
    tab.click_button("Analyse")
    tab.expect_status("Black to move")
    tab.open_view("Games")
    tab.page.get_by_role("button", name="Crownhead, level 3").click()
    tab.expect_status("Your move")
    expect(tab.moves).to_have_text(unfinished_moves)
    assert str(collection.game(2)) == str(next(parse_games(f'[Result "*"] {ANNOTATED_PDN}')))


def test_stale_tab_overwrites_neither_a_game_nor_a_setting(open_tab, collection):
    older_tab = open_tab("analyse")
    older_tab.play_move(11, 15)
    older_tab.expect_status("White to move")
    older_tab.wait_until_saved()
    newer_tab = open_tab("analyse")
    newer_tab.play_move(23, 19)
    newer_tab.expect_status("Black to move")
    newer_tab.page.get_by_label("Engine").uncheck()
    newer_tab.wait_until_saved()
    newer_tab.page.close()
    older_tab.page.get_by_label("Lines", exact=True).select_option("2")
    older_tab.click_button("Step back")
    older_tab.click_button("Step forward")
    third_tab = open_tab("analyse")
    expect(third_tab.moves).to_have_text(["11-15", "23-19"])
    expect(third_tab.page.get_by_label("Engine")).not_to_be_checked()
    older_tab.play_move(22, 18)
    expect(older_tab.notice).to_contain_text("goes on as a copy")
    assert list_main_lines(collection) == ["11-15 22-18", "11-15 23-19"]

    record = collection.search()[1]
    collection.save(record, next(parse_games("9-14")))
    third_tab.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(third_tab.moves).to_have_text(["9-14"])


def test_moves_are_queued_while_the_server_is_down(open_tab, web_server, collection):
    tab = open_tab("analyse")
    tab.ignore_errors("ERR_CONNECTION", "WebSocket", "ERR_EMPTY")
    tab.import_text(ANNOTATED_PDN)
    tab.open_view("Play")
    tab.expect_status("Your move")
    with web_server.simulate_outage():
        tab.click_button("New game")
        tab.page.get_by_role("radio", name="White").check()
        tab.page.get_by_label("Start from a set opening").check()
        tab.click_button("Start")
        tab.click_button("Cancel")
        tab.open_view("Analyse")
        tab.expect_position("B:W19,21,22,24-32:B1-10,12,15")
        expect(tab.notice).to_contain_text("not answering")
        tab.open_view("Play")
        tab.play_move(9, 13)
        expect(tab.moves).to_have_text(["9-13"])
        other_page = tab.page.context.new_page()
        tab.page.close()
    other_page.goto(web_server.url)
    expect(other_page.locator(".moves .move")).to_have_count(2)
    expect(other_page.locator("#notice")).to_be_empty()
    assert list_main_lines(collection)[0].startswith("9-13")


def test_game_list_restores_its_scroll_position_and_undoes_a_deletion(open_tab, collection):
    tab = open_tab("analyse")
    tab.import_text("".join(f'[Event "Round {number}"] 1. 11-15 *\n' for number in range(1, 151)))
    tab.click_button("See them all")
    tab.click_button("Next page")
    row = tab.page.get_by_role("listitem").filter(has_text="Round 140")
    row.locator(".game").click()
    tab.expect_status("White to move")
    tab.open_view("Games")
    expect(row).to_be_in_viewport()
    row.get_by_role("button", name="Delete").dblclick(delay=150)
    expect(tab.notice).to_contain_text("1 game moved to Deleted")
    expect(row).to_have_count(0)
    assert len(collection.search()) == 149
    tab.click_button("Undo")
    expect(row).to_be_visible()
    assert len([*parse_games(tab.download_file("Export")[1])]) == 150


def test_version_1_storage_is_migrated_once(open_tab, collection):
    tab = open_tab("learn")
    tab.expect_status("MAX")
    entries = {
        f"crownhead.{name}": json.dumps({"version": 1, "value": value})
        for name, value in VERSION_1_STORAGE.items()
    }
    tab.page.evaluate(
        "(entries) => [localStorage, sessionStorage].map((storage) => Object.assign(storage, entries) && 0)",
        entries,
    )
    tab.page.reload()
    tab.open_view("Play")
    expect(tab.moves).to_have_text(["11-15", "23-19", "8-11"])
    tab.expect_status("Your move")
    expect(tab.page.locator(".player.top")).to_contain_text("level 2")
    expect(tab.page.locator("html")).to_have_attribute("data-theme", "dark")
    tab.open_view("Watch")
    expect(tab.page.get_by_label("White's level")).to_have_value(re.compile("^5 "))
    tab.open_view("Analyse")
    expect(tab.page.locator(".comment")).to_have_text("Old")
    tab.page.evaluate("localStorage.removeItem('crownhead.carried'); location.hash = 'review/quiz'")
    tab.page.reload()
    tab.expect_position("W:W19,27,31:B5,12,17")
    expect(tab.page.get_by_text("1 solved")).to_be_visible()
    assert sorted(list_main_lines(collection)) == ["", "", "10-14", "11-15 23-19 8-11", "12-16", "9-13"]

    tab.page.evaluate("localStorage['crownhead.play'] = '{\"version\": 2}'")
    tab.page.reload()
    expect(tab.notice).to_contain_text("a newer Crownhead")
    assert json.loads(tab.page.evaluate("localStorage['crownhead.play']")) == {"version": 2}


def test_changes_without_a_token_are_saved_only_after_authentication(open_tab, collection):
    tab = open_tab("analyse", query="", ignored_errors=["status of 401"])
    tab.play_move(11, 15)
    tab.expect_status("White to move")
    expect(tab.notice).to_contain_text("the access token is missing or invalid")
    assert collection.search() == []
    authenticated_tab = open_tab("analyse")
    board = Board()
    board.push("11-15")
    authenticated_tab.expect_position(board)
    assert list_main_lines(collection) == ["11-15"]


def test_stale_token_does_not_replace_a_valid_one(open_tab, web_server, collection):
    tab = open_tab("analyse")
    tab.expect_status("Black to move")
    stale_token_tab = open_tab("games", query="?token=old", ignored_errors=["status of 401"])
    expect(stale_token_tab.page.get_by_text("0 games")).to_be_visible()
    stale_token_tab.page.close()
    tab.ignore_errors("ERR_CONNECTION", "WebSocket", "ERR_EMPTY")
    web_server.stop()
    web_server.start()
    tab.play_move(11, 15)
    tab.expect_status("White to move")
    tab.wait_until_saved()
    assert list_main_lines(collection) == ["11-15"]
