"""Puzzles in Train."""

import re

from playwright.sync_api import expect

from crownhead import Board
from crownhead.pdn import parse_games
from crownhead.puzzles import shipped_puzzles
from tests.web.background_server import wait_until
from tests.web.browser.test_clocks import pause_time

SHOT_FEN = "W:W19,27,31:B5,12,17"
TWO_SOLUTIONS_PDN = """[Event "Puzzle"] [Result "1-0"] [Grade "1"] [Themes "<b>squeeze</b>"]
[PuzzleFormat "1"]
[FEN "B:W13,19,21,22,23,24,25,27:B2,6,10,11,12,14,16,20"]
1. 11-15 22-17 2. 2-7 (2. 15-18) 23-18 3. 14x23x32 *"""


def solve_first_puzzle(tab):
    """Solve the first shipped puzzle in three actions: open Train, and drag each of two moves."""
    game = shipped_puzzles("english")[0].game
    board = game.board()
    key_move, reply, jump = game.moves
    tab.open_view("Train")
    for move, replies, praise in [(key_move, [reply], ""), (jump, [], "Correct! ")]:
        tab.expect_position(board)
        tab.expect_status(f"{game.root.turn} to move, and win.{praise}Your move")
        tab.drag(move.from_square, move.to_square)
        for played_move in (move, *replies):
            board.push(played_move)
    tab.expect_status("Solved!")
    expect(tab.page.get_by_text("Two for one")).to_be_visible()
    expect(tab.page.locator('.move[data-verdict="correct"]')).to_have_text([str(key_move), str(jump)])
    expect(tab.locate_square(jump.to_square)).to_contain_class("correct")


def solve_puzzle(tab, puzzle):
    board = puzzle.game.board()
    for move in puzzle.solution:
        if board.turn is puzzle.game.root.turn:
            tab.expect_position(board)
            tab.play_move(*move.squares)
        board.push(move)


def test_first_puzzle_takes_three_actions_and_is_recorded_once(open_tab, api, collection):
    tab = open_tab("")
    solve_first_puzzle(tab)
    wait_until(lambda: api.get("collection/puzzles").json()["tries"])
    tab.page.reload()
    tab.expect_status("Solved!")
    other_tab = open_tab("train")
    other_tab.expect_position(shipped_puzzles("english")[1].game.board())
    expect(other_tab.page.get_by_text("1 solved")).to_be_visible()
    assert (len(api.get("collection/puzzles").json()["tries"]), collection.search()) == (1, [])
    second_puzzle = shipped_puzzles("english")[1]
    tab.focus()
    tab.expect_position(second_puzzle.game.board())
    solve_puzzle(tab, second_puzzle)
    tab.expect_status("Solved!")
    wait_until(lambda: len(api.get("collection/puzzles").json()["tries"]) == 2)
    other_tab.focus()
    other_tab.expect_status("Solved!")
    expect(other_tab.page.get_by_text("2 solved")).to_be_visible()
    assert len(api.get("collection/puzzles").json()["tries"]) == 2


def test_puzzle_starts_with_the_previous_move_and_a_hint_marks_only_the_piece(open_tab):
    game = shipped_puzzles("english")[0].game
    previous_board = Board(game.tags["PreviousFEN"])
    tab = open_tab("games", reduced_motion="no-preference")
    expect(tab.page.get_by_text("0 games")).to_be_visible()
    pause_time(tab)
    tab.open_view("Train")
    previous_move = previous_board.parse_move(game.tags["PreviousMove"])
    expect(tab.locate_square(previous_move.from_square)).to_have_accessible_name(re.compile("man"))
    expect(tab.page.get_by_role("button", name="Hint")).to_be_disabled()
    tab.page.clock.resume()
    tab.expect_status("Your move")
    tab.expect_position(game.board())
    expect(tab.page.locator(".square.last")).to_have_text([*map(str, sorted(previous_move.squares))])
    tab.click_button("Hint")
    expect(tab.page.locator(".square.hinted")).to_have_text([str(game.moves[0].from_square)])
    expect(tab.page.locator(".arrow")).to_have_count(0)
    expect(tab.status).not_to_contain_text(str(game.moves[0]))


def test_missed_puzzle_is_repeated_after_three_others(open_tab):
    tab = open_tab("train")
    missed_puzzle, *other_puzzles = shipped_puzzles("international")[:4]
    tab.expect_status("Your move")
    tab.select_variant("international")
    tab.expect_position(board := missed_puzzle.game.board())
    wrong_move = next(move for move in board.legal_moves if move != missed_puzzle.solution[0])
    tab.play_move(*wrong_move.squares)
    tab.expect_status(f"{wrong_move} is not it")
    solve_puzzle(tab, missed_puzzle)
    tab.expect_status("You will get this puzzle again")
    for puzzle in other_puzzles:
        tab.click_button("Next")
        solve_puzzle(tab, puzzle)
        tab.expect_status("Solved!")
    expect(tab.page.get_by_text("3 solved · 1 to retry")).to_be_visible()
    tab.click_button("Next")
    tab.expect_position(board)
    tab.page.get_by_label("Difficulty").select_option("5")
    expect(tab.page.get_by_text("Difficulty: 5 of 5")).to_be_visible()


def test_analyse_before_solving_counts_as_a_miss(open_tab, api):
    def get_results():
        return [attempt["solved"] for attempt in api.get("collection/puzzles").json()["tries"]]

    def open_analyse_and_return():
        tab.page.get_by_role("button", name="Analyse").click()
        expect(tab.page).to_have_url(re.compile("analyse$"))
        tab.open_view("Train")

    tab = open_tab("train")
    first_puzzle, second_puzzle, *_ = shipped_puzzles("english")
    tab.expect_status("Your move")
    open_analyse_and_return()
    solve_puzzle(tab, first_puzzle)
    tab.expect_status("You will get this puzzle again")
    tab.click_button("Next")
    solve_puzzle(tab, second_puzzle)
    tab.expect_status("Solved!")
    open_analyse_and_return()
    tab.expect_status("Solved!")
    wait_until(lambda: len(get_results()) == 2)
    assert get_results() == [False, True]


def test_imported_puzzle_has_priority_and_accepts_alternative_solutions(open_tab, collection):
    collection.import_games(parse_games(TWO_SOLUTIONS_PDN), source="mine.pdn")
    tab = open_tab("train")
    tab.play_move(11, 15)
    expect(tab.moves).to_have_count(2)
    tab.play_move(15, 18)
    tab.expect_status("Solved!")
    expect(tab.page.locator(".findings")).to_have_text("<b>squeeze</b>.")
    tab.click_button("Restart")
    tab.click_button("Answer")
    tab.expect_status("The line goes 11-15, 22-17, 2-7, 23-18, 14x23x32")
    tab.page.reload()
    expect(tab.page.get_by_role("list", name="Quizzes")).to_contain_text("1 of 1 solved")


def test_puzzle_generation_searches_a_game_only_once(open_tab, collection):
    for name in ("Ann", "Bo"):
        collection.add(next(parse_games(f'[White "{name}"] [FEN "{SHOT_FEN}"] 19-16 *')))
    tab = open_tab("train")
    tab.page.get_by_role("button", name="Make puzzles from my games").dblclick()
    expect(tab.page.get_by_text("Made 1 new puzzle from 2 games.")).to_be_visible()
    tab.notice.get_by_role("button", name="Solve now").click()
    tab.expect_position(Board(SHOT_FEN))
    expect(tab.page.get_by_text("New: one of your own puzzles")).to_be_visible()
    tab.click_button("Answer")
    tab.click_button("Open the game")
    expect(tab.page).to_have_title("Analyse · Crownhead")
    tab.expect_position(Board(SHOT_FEN))
    expect(tab.moves).to_have_text(["19-16"])
    tab.open_view("Train")
    tab.click_button("Make puzzles from my games")
    expect(tab.page.get_by_text("no games that have not been searched")).to_be_visible()
    tab.page.get_by_role("button", name="Your own puzzles").click()
    expect(tab.page.get_by_text("Problem 1 of 1")).to_be_visible()
    tab.expect_position(Board(SHOT_FEN))
    tab.play_move(31, 26)
    tab.expect_status("31-26 is not it")
