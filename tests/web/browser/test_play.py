import queue
import random
import re

from playwright.sync_api import expect

from crownhead import Board, Color, Engine, Limit
from crownhead.pdn import parse_games
from crownhead.search.levels import choose_move
from crownhead.web import access
from tests.web.background_server import TIMEOUT_SECONDS, TOKEN

GET_CENTER_SCRIPT = """(selector) => {
  const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


def generate_winning_games():
    """Yield the seed and the moves of games in which Black beats level 1, with a multiple jump and a king."""
    engine = Engine(hash_mb=4)
    for seed in range(12):
        board = Board()
        rng = random.Random(seed)
        has_crowning = False
        while not board.outcome() and len(board.move_stack) < 70:
            engine.new_game()
            if board.turn is Color.BLACK:
                board.push(engine.search(board, Limit(depth=6)).move)
            else:
                board.push(choose_move(engine, board, 1, rng).move)
            has_crowning |= bool(board.kings(Color.BLACK))
        has_multiple_jump = any(len(move.captured) > 1 for move in board.move_stack[::2])
        if has_crowning and has_multiple_jump and board.outcome() and board.outcome().winner is Color.BLACK:
            yield seed, board.move_stack


def test_complete_game_with_a_multiple_jump_and_a_crowning_is_saved(open_tab, web_server, collection):
    seed, moves = min(generate_winning_games(), key=lambda game: len(game[1]))
    tab = open_tab("play")
    board = Board()
    tab.click_button("New game")
    tab.select_opponent(1)
    tab.click_button("Start")
    web_server.service.rng.seed(seed)
    for move in moves:
        if board.turn is Color.BLACK:
            tab.expect_position(board)
            tab.play_move(*move.squares[:2])
            for square in move.squares[2:]:
                tab.expect_status("Keep jumping")
                tab.click(square)
        board.push(move)
    tab.expect_status("You won! Black wins")
    tab.expect_position(board)
    expect(tab.moves).to_have_text([str(move) for move in moves])
    tab.wait_until_saved()
    name, content = tab.download_file("Save")
    for game in (*parse_games(content), collection.game(1)):
        assert (tuple(game.moves), game.result) == (moves, "1-0")
    assert name == f"{game.tags['Date'].replace('.', '-')} You - Crownhead, level 1 (1).pdn"


def test_play_supports_drag_hint_undo_resign_and_ballots(open_tab, collection):
    tab = open_tab("play")
    tab.expect_status("Your move")
    tab.drag(11, 19)
    tab.expect_position(Board())
    tab.drag(11, 16)
    expect(tab.moves).to_have_count(2)
    tab.click_button("Hint")
    expect(tab.page.locator(".arrow")).to_have_count(1)
    tab.click_button("Undo")
    tab.expect_position(Board())
    tab.click_button("Resign")
    tab.click_button("Resign")
    tab.expect_status("0-1You resigned. White wins.")
    expect(tab.page.locator(".toolbar button:visible")).to_have_text(
        ["Rematch", "Review", "Undo", "New game"]
    )
    tab.click_button("New game")
    tab.page.get_by_role("radio", name="White").check()
    expect(tab.page.get_by_role("dialog")).to_contain_text(re.compile("Black starts.*first three moves"))
    tab.page.get_by_label("Start from a set opening").check()
    tab.page.get_by_label("Find an opening").fill("single corner")
    tab.click_button("Start")
    tab.expect_status("Your move")
    expect(tab.page.locator(".opening")).to_have_text("Single Corner, opening 11-15 22-18 15x22")
    assert tab.get_square_center(32)[1] > tab.get_square_center(1)[1]
    tab.click_button("Flip the board")
    assert tab.get_square_center(32)[1] < tab.get_square_center(1)[1]
    tab.play_move(25, 18)
    tab.wait_until_saved()
    assert [collection.game(game_id).tags["ImposedPlies"] for game_id in (1, 2)] == ["0", "3"]
    tab.click_button("Resign")
    tab.click_button("Resign")
    tab.click_button("Rematch")
    expect(tab.page.locator(".player.bottom").get_by_role("img")).to_have_accessible_name("Black")
    expect(tab.page.locator(".player.bottom")).to_contain_text("You")
    expect(tab.moves).to_have_count(4)  # the same opening, and the engine's reply
    tab.click_button("Resign")
    tab.click_button("Resign")
    tab.page.locator(".toolbar").get_by_role("button", name="Review").click()
    expect(tab.page).to_have_title("Review · Crownhead")


def test_new_game_follows_the_variant_and_reaches_other_tabs_before_its_first_move(open_tab, collection):
    tab = open_tab("play")
    tab.play_move(11, 15)
    expect(tab.moves).to_have_count(2)
    tab.click_button("New game")
    dialog = tab.page.get_by_role("dialog")
    expect(dialog.locator("select, input").first).to_have_accessible_name("Variant")
    for variant, color, rule in [
        ("international", "White", "kings fly"),
        ("english", "Black", "Black starts"),
    ]:
        tab.select_variant(variant)
        expect(dialog.get_by_role("radio", name=color)).to_be_checked()
        expect(dialog.locator("small").first).to_contain_text(rule)
    tab.select_opponent(4.5)
    expect(dialog.get_by_role("slider")).to_have_attribute("aria-valuetext", "4.5 · keen to club")
    tab.click_button("Start")
    expect(tab.moves).to_have_count(0)
    other_tab = open_tab("play")
    expect(other_tab.page.locator(".player.top")).to_contain_text("Crownhead, level 4.5")
    other_tab.expect_position(Board())
    assert len(collection.search()) == 1
    tab.play_move(9, 13)
    expect(tab.moves).to_have_count(2)
    tab.wait_until_saved()
    other_tab.focus()
    expect(other_tab.moves).to_have_text(tab.moves.all_text_contents())
    assert len(collection.search()) == 2


def test_timed_two_player_game_ends_by_agreement_or_time_forfeit(open_tab, collection):
    tab = open_tab("play")
    tab.click_button("New game")
    tab.select_opponent("A person, at this board")
    tab.page.get_by_label("The other's name").fill("Second")
    tab.page.get_by_label("Clocks").check()
    tab.click_button("Start")
    tab.expect_status("Black to move")
    tab.play_move(11, 15)
    expect(tab.page.get_by_role("timer", name="Black")).to_have_text("5:03")
    tab.play_move(22, 18)
    tab.expect_status("must jump")
    tab.click_button("Offer draw")
    tab.click_button("Accept")
    tab.expect_status("Draw by agreement")

    tab.page.clock.install()
    tab.click_button("New game")
    tab.click_button("Start")
    tab.expect_status("Black to move")
    tab.play_move(9, 13)
    tab.expect_status("White to move")
    expect(tab.page.locator(".clock.running")).to_have_count(1)
    tab.page.clock.fast_forward("02:00")
    expect(tab.page.get_by_role("timer", name="White")).to_have_text(re.compile("^2:"))
    tab.page.reload()
    tab.expect_status("White to move")
    expect(tab.page.get_by_role("timer", name="White")).to_have_text(re.compile("^2:"))
    expect(tab.page.locator(".clock.running")).to_have_count(1)
    tab.page.clock.fast_forward("03:00")
    tab.expect_status("White ran out of time. Black wins.")
    tab.wait_until_saved()
    assert [(record.white, record.result) for record in collection.search()] == [
        ("Second", "1-0"),
        ("Second", "1/2-1/2"),
    ]


def test_engine_declines_a_draw_and_a_failed_move_request_can_be_retried(open_tab):
    tab = open_tab("play")
    tab.ignore_errors("status of 500")
    tab.expect_status("Your move")
    tab.click_button("Offer draw")
    tab.expect_status("declines the draw: there is too much play left")
    tab.page.route("**/move", lambda route: route.fulfill(status=500, body="failed"), times=1)
    tab.play_move(11, 15)
    tab.expect_status("The server failed")
    tab.click_button("Try again")
    expect(tab.moves).to_have_count(2)


def test_resignation_does_not_override_a_terminal_position(open_tab, collection):
    tab = open_tab("analyse")
    intercepted_routes = []
    tab.import_text("B:W19,23:B11")
    tab.click_button("Play on")
    tab.click_button("Start")
    tab.expect_status("Your move")
    tab.page.route("**/move", lambda route: intercepted_routes.append(route))
    with tab.page.expect_request("**/move"):
        tab.play_move(11, 15)
    tab.click_button("Resign")
    intercepted_routes[0].continue_()
    tab.expect_status("White wins: Black has no pieces left")
    tab.click_button("Resign")
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    tab.expect_status("White wins: Black has no pieces left")


def test_play_on_is_disabled_with_a_reason_in_a_terminal_position(open_tab):
    tab = open_tab("analyse")
    reason = "The game is over. To play on, go to an earlier position."
    play_on_button = tab.page.get_by_role("button", name="Play on")
    tab.import_text('[FEN "B:W19,23:B11"] 1. 11-15 19x10 0-1')
    tab.expect_status("White wins")
    assert play_on_button.is_disabled()
    tab.expect_status(reason)
    tab.click_button("Dismiss")  # the notice covers the buttons
    tab.click_button("Step back")
    expect(play_on_button).to_be_enabled()
    expect(tab.status).not_to_contain_text(reason)


def test_redirect_file_opens_the_page_with_the_token(open_tab, web_server, collection, monkeypatch):
    collection.import_games(parse_games('[Event "Club night"] 1. 11-15 *'))
    opened_urls = queue.Queue()
    monkeypatch.setattr("webbrowser.open", opened_urls.put)
    tab = open_tab("play", query="", ignored_errors=["status of 401", "went to file:"])
    with access.open_browser(f"{web_server.url}?token={TOKEN}"):
        tab.page.goto(opened_urls.get(timeout=TIMEOUT_SECONDS), wait_until="commit")
        tab.page.wait_for_url(f"{web_server.url}?token={TOKEN}")
    tab.expect_status("Your move")
    tab.open_view("Games")
    expect(tab.page.locator(".game")).to_contain_text("Club night")


def test_watch_pauses_on_click_and_saves_the_displayed_moves_and_players(open_tab):
    tab = open_tab("watch")
    tab.page.get_by_label("Black's level").select_option(index=3)
    tab.page.get_by_label("Blitz").check()
    tab.click_button("Start")
    resume_button = tab.page.get_by_role("button", name="Resume")
    for selector in (".moves [aria-current]", ".toolbar .primary svg"):
        tab.moves.nth(tab.moves.count() + 2).wait_for()
        # Click by coordinates, because each ply re-renders the list. The click lasts several plies.
        tab.page.mouse.click(*tab.page.evaluate(GET_CENTER_SCRIPT, selector), delay=150)
        expect(resume_button).to_be_visible()
        if "moves" in selector:
            tab.click_button("Go to the end")
            resume_button.click()
    expect(tab.page.get_by_role("meter")).to_have_attribute("aria-valuetext", re.compile(r"\d\.\d\d|wins"))
    tab.page.get_by_label("Black's level").select_option(index=8)
    [game] = parse_games(tab.download_file("Save")[1])
    tab.expect_position(game.final_board())
    expect(tab.moves).to_have_text([str(move) for move in game.moves])
    assert (game.tags["Black"], game.tags["White"]) == ("Crownhead, level 2.5", "Crownhead, level 7")
