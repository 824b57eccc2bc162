"""The clocks of a timed game. The browser's time is frozen, and advances only when a test advances it."""

import asyncio
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.web.background_server import TIMEOUT_SECONDS

HUMAN_OPPONENT = "A person, at this board"
POLL_INTERVAL_MS = 1000


def pause_time(tab):
    tab.page.clock.install()
    tab.page.clock.pause_at(tab.page.evaluate("Date.now() / 1000") + 3600)


def start_timed_game(tab, opponent=HUMAN_OPPONENT, color="Black", variant="english", minutes=1):
    """Start a game with an increment of ten seconds per move."""
    tab.click_button("New game")
    tab.select_opponent(opponent)
    tab.page.get_by_role("radio", name=color).check()
    tab.select_variant(variant)
    tab.page.get_by_label("Clocks").check()
    tab.page.get_by_label("Minutes each").fill(str(minutes))
    tab.page.get_by_label("Seconds added").fill("10")
    tab.click_button("Start")


def locate_clock(tab, color):
    return tab.page.get_by_role("timer", name=color)


def expect_running_clock(tab, color, expected_text):
    expect(locate_clock(tab, color)).to_contain_class("running")
    expect(locate_clock(tab, color)).to_have_text(expected_text)


def play_timed_move(tab, *squares):
    tab.play_move(*squares)
    tab.page.clock.run_for(1)  # finish the move animation, during which no clock runs


def advance_time(tab, seconds):
    tab.page.clock.fast_forward(round(1000 * seconds))


def advance_until_visible(tab, locator):
    """Advance the time by one poll interval at a time until `locator` matches."""
    for _ in range(10 * TIMEOUT_SECONDS):
        if locator.count():
            return
        tab.page.clock.fast_forward(POLL_INTERVAL_MS)
        tab.page.wait_for_timeout(100)
    raise AssertionError(f"no element matched {locator}")


@pytest.fixture
def tab(open_tab):
    """A tab with a two-player game in which White's clock has just started."""
    tab = open_tab("play")
    tab.expect_status("Your move")
    pause_time(tab)
    start_timed_game(tab)
    tab.expect_status("Black to move")
    play_timed_move(tab, 11, 15)
    expect_running_clock(tab, "White", "1:00")
    return tab


def test_undo_and_closing_the_tab_refund_no_time(tab, open_tab):
    advance_time(tab, 4.5)
    play_timed_move(tab, 23, 19)
    for _ in range(3):
        tab.expect_status("Black to move")
        advance_time(tab, 2)
        play_timed_move(tab, 8, 11)
        tab.expect_status("White to move")
        tab.click_button("Undo")
    expect_running_clock(tab, "Black", "1:04")
    advance_time(tab, 20.5)
    expect_running_clock(tab, "Black", "0:43")
    tab.page.goto("about:blank")
    advance_time(tab, 600)
    reopened_tab = open_tab("play")
    expect_running_clock(reopened_tab, "Black", "0:43")
    expect(locate_clock(reopened_tab, "White")).to_have_text("1:05")


def test_undo_never_flags_a_side_that_has_spent_its_increment(open_tab, collection):
    tab = open_tab("play")
    tab.expect_status("Your move")
    pause_time(tab)
    start_timed_game(tab, minutes=0.1)
    for mover, squares, next_mover, clock_text in [
        ("Black", (11, 15), "White", "0:06.0"),
        ("White", (23, 19), "Black", "0:16"),
        ("Black", (8, 11), "White", "0:16"),
    ]:
        tab.expect_status(f"{mover} to move")
        play_timed_move(tab, *squares)
        expect_running_clock(tab, next_mover, clock_text)
    advance_time(tab, 7.95)
    expect_running_clock(tab, "White", "0:08.0")
    tab.click_button("Undo")
    expect_running_clock(tab, "Black", "0:16")
    advance_time(tab, 5.5)
    expect_running_clock(tab, "Black", "0:10")
    tab.click_button("Undo")
    expect_running_clock(tab, "White", "0:08.0")
    tab.click_button("Undo")
    expect(tab.moves).to_have_count(0)
    tab.wait_until_saved()
    tab.page.reload()
    tab.expect_status("Black to move")
    expect(locate_clock(tab, "Black")).to_have_text("0:10")
    expect(locate_clock(tab, "White")).to_have_text("0:08.0")
    assert [record.result for record in collection.search()] == ["*"]


def test_undo_of_a_finished_game_causes_no_time_forfeit(open_tab, collection):
    tab = open_tab("analyse")
    tab.import_text("B:W19,23:B11")
    tab.expect_status("Black to move")
    pause_time(tab)
    tab.click_button("Play on")
    tab.select_opponent(HUMAN_OPPONENT)
    tab.page.get_by_label("Clocks").check()
    tab.page.get_by_label("Minutes each").fill("0.1")
    tab.page.get_by_label("Seconds added").fill("10")
    tab.click_button("Start")
    expect(locate_clock(tab, "Black")).to_be_visible()
    play_timed_move(tab, 11, 15)
    expect_running_clock(tab, "White", "0:06.0")
    advance_time(tab, 5.5)
    play_timed_move(tab, 19, 10)
    tab.expect_status("White wins")
    expect(locate_clock(tab, "White")).to_have_text("0:10")
    tab.click_button("Undo")
    expect_running_clock(tab, "White", "0:10")
    tab.wait_until_saved()
    assert sorted(record.result for record in collection.search() if record.kind == "played") == ["*", "0-1"]


def test_move_animation_is_not_charged_to_the_clock(tab, collection):
    tab.page.emulate_media(reduced_motion="no-preference")
    advance_time(tab, 59.85)
    expect_running_clock(tab, "White", "0:00.1")
    tab.play_move(23, 19)
    advance_time(tab, 5)
    expect_running_clock(tab, "Black", "1:10")
    expect(locate_clock(tab, "White")).to_have_text("0:10")
    tab.wait_until_saved()
    assert [(record.plies, record.result) for record in collection.search()] == [(2, "*")]


def test_clock_stops_while_the_server_is_down(tab, web_server, collection):
    tab.ignore_errors("ERR_CONNECTION", "ERR_EMPTY")
    tab.wait_until_saved()
    with web_server.simulate_outage():
        advance_time(tab, 600)
        expect(tab.notice).to_contain_text("not answering")
        expect(locate_clock(tab, "White")).to_have_text("1:00")
        advance_time(tab, 600)
    advance_until_visible(tab, tab.page.locator(".clock.running"))
    assert locate_clock(tab, "White").inner_text() in ("1:00", "0:59", "0:58")
    assert collection.search()[0].result == "*"


def test_undetected_server_restart_is_not_charged_to_the_clock(tab, web_server):
    tab.wait_until_saved()
    web_server.stop()
    web_server.start()
    with tab.page.expect_response("**/ready"):
        advance_time(tab, 600)
    expect_running_clock(tab, "White", "1:00")


def test_second_tab_shows_the_same_clock_without_a_false_time_forfeit(tab, open_tab, collection):
    advance_time(tab, 10.5)
    tab.wait_until_saved()
    other_tab = open_tab("play")
    expect_running_clock(other_tab, "White", "0:49")
    advance_time(tab, 45)
    for checked_tab in (tab, other_tab):
        expect_running_clock(checked_tab, "White", "0:04.5")
    play_timed_move(tab, 23, 19)
    expect_running_clock(tab, "Black", "1:10")
    tab.wait_until_saved()
    advance_time(tab, 30.5)
    expect(other_tab.moves).to_have_text(["11-15", "23-19"])
    for checked_tab in (tab, other_tab):
        expect_running_clock(checked_tab, "Black", "0:39")
    assert [(record.plies, record.result) for record in collection.search()] == [(2, "*")]
    advance_time(tab, 40)
    for checked_tab in (tab, other_tab):
        checked_tab.expect_status("Black ran out of time. White wins.")
    tab.wait_until_saved()
    assert [(record.plies, record.result) for record in collection.search()] == [(2, "0-1")]


def test_time_forfeit_keeps_its_result_and_reason_after_analysis(tab, collection):
    advance_time(tab, 61)
    tab.expect_status("White ran out of time. Black wins.")
    tab.page.clock.resume()
    tab.open_view("Games")
    tab.page.locator(".game").click()
    tab.expect_status("White ran out of time. Black wins.")
    expect(tab.page.locator(".turn")).to_have_count(0)
    played = tab.export_pdn()
    assert '[Termination "White ran out of time"]' in played
    tab.play_move(23, 19)
    tab.play_move(8, 11)
    tab.expect_status("White to move")
    expect(tab.page.get_by_role("note")).to_contain_text("An analysis copy")
    tab.wait_until_saved()
    study, record = collection.search()
    assert (study.study_of, study.plies, study.result, str(collection.game(record.id))) == (1, 3, "*", played)
    tab.open_view("Play")
    tab.expect_status("White ran out of time")
    expect(tab.moves).to_have_count(1)


def test_compilation_is_not_charged_to_the_clock(open_tab, web_server, monkeypatch):
    """The engine pool is blocked, as it is while a variant compiles."""
    compile_gate = threading.Event()
    original_run = web_server.service.pool.run

    async def run_after_gate(*arguments, **options):
        assert await asyncio.to_thread(compile_gate.wait, TIMEOUT_SECONDS)
        return await original_run(*arguments, **options)

    tab = open_tab("play")
    tab.expect_status("Your move")
    monkeypatch.setattr(web_server.service.pool, "run", run_after_gate)
    monkeypatch.setattr(web_server.service, "_prepared_configurations", set())
    pause_time(tab)
    start_timed_game(tab, 1)
    play_timed_move(tab, 11, 15)
    tab.expect_status("thinking")
    advance_time(tab, 600)
    expect(tab.page.locator("#waiting")).to_contain_text("Getting the engine for English checkers ready")
    with tab.page.expect_response("**/move"):
        compile_gate.set()
    tab.page.clock.resume()
    tab.expect_status("Your move")
    expect(tab.page.locator("#waiting")).to_be_empty()
    expect(locate_clock(tab, "White")).to_have_text(re.compile("1:(10|0)"))
