"""`solve_problem` and `crownhead solve`. The endgames here are in the shipped tablebases."""

import json

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from crownhead import Board, Color, Engine, Limit
from crownhead.endgame import Endgames
from crownhead.pdn import Game, parse_games
from crownhead.review import solve_problem
from crownhead.review.material import count_pieces

THREE_KINGS_FEN = "W:WK14,K18,K23:BK6,K24"
DRAW_PDN = '[FEN "W:WK32,14:BK25,6"] 1... 32-27 2. 25-22 27-23 3. 22-17 14-9 4. 6x13 23-18'
UNIQUE_SOLUTION_PDN = '[FEN "W:W22,24,27,32:B7,10,15,20"] 1... 27-23 2. 20x27 23-18 3. 27-31 18x2 0-1'


@pytest.fixture(scope="module")
def engine():
    return Engine(hash_mb=4)


def solve_pdn(text, engine, nodes=100_000):
    (game,) = parse_games(text)
    assert not game.errors
    return solve_problem(game, engine=engine, limit=Limit(nodes=nodes))


def sort_move_texts(moves):
    return sorted(map(str, moves))


def create_board(fen, moves):
    board = Board(fen)
    for move in moves:
        board.push(move)
    return board


def test_losing_solution_is_reported_as_failing(cli):
    command = "solve", "-", "--nodes", 50_000, "--workers", 1
    problem = f'[FEN "{THREE_KINGS_FEN}"] 1... 23-19 0-1'
    (row,) = cli(*command, "--json", stdin=problem).json["positions"]
    assert (row["solution"], row["fails_at"], row["agrees"], row["proven"]) == ("fails", "23-19", True, True)
    assert sorted(row["keys"]) == ["14-17", "18-15", "18-22", "23-26"]
    assert row["flaw"]["refutation"][0] == "24x15x22"
    output = cli(*command, stdin=problem).out
    assert "THE SOLUTION FAILS at 1... 23-19: that loses" in output and "As published" not in output


def test_winning_line_extends_to_exchange(engine):
    analysis = solve_pdn(f'[FEN "{THREE_KINGS_FEN}"] 0-1', engine, nodes=1_500_000)
    board = create_board(THREE_KINGS_FEN, analysis.line)
    assert (count_pieces(board, Color.WHITE), count_pieces(board, Color.BLACK)) == (2, 1)
    assert len(analysis.line) <= 15 and analysis.solution is None


@pytest.mark.slow
def test_lead_without_progress_is_predicted_as_draw(engine):
    analysis = solve_pdn('[FEN "W:WK32,K31,30:BK28,K23,K22,21"] 1/2-1/2', engine, nodes=600_000)
    assert analysis.score.value < -100
    assert (analysis.result, analysis.stalls, analysis.proven, sort_move_texts(analysis.keys)) == (
        "1/2-1/2",
        True,
        False,
        ["31-27"],
    )


def test_convertible_lead_is_predicted_as_win(engine):
    analysis = solve_pdn('[FEN "B:W21-29:B1-12"] *', engine, nodes=20_000)
    assert (analysis.score.outcome, analysis.result, analysis.stalls) == (None, "1-0", False)


@pytest.mark.parametrize(
    ("text", "solution", "fails_at"),
    [
        (f"{DRAW_PDN} 1/2-1/2", "sound", None),
        (f"{DRAW_PDN} 0-1", "fails", None),  # the position is a draw, so no single move fails
        (DRAW_PDN.replace("23-18", "23-19") + " 1/2-1/2", "fails", "23-19"),
        # A variation is part of the solution only if it starts with a move of the defender.
        (DRAW_PDN.replace("32-27", "32-27 (1... 32-28)") + " 1/2-1/2", "sound", None),
        (DRAW_PDN.replace("22-17", "22-17 (3. 22-18 23-19)") + " 1/2-1/2", "fails", "23-19"),
        # A win that depends on the defender's mistake is sound only if that move is marked.
        ('[FEN "B:WK24:BK6"] 1. 6-10 24-19 2. 10-15 19x10 0-1', "fails", "10-15"),
        ('[FEN "B:WK24:BK6"] 1. 6-10 24-19 2. 10-15? 19x10 0-1', "sound", None),
        ('[FEN "B:W21-32:B1-12"] 1. 11-15 23-19 1/2-1/2', "unknown", None),
    ],
)
def test_written_solution_is_classified(engine, text, solution, fails_at):
    analysis = solve_pdn(text, engine, nodes=20_000)
    assert (analysis.solution, analysis.fails_at and str(analysis.fails_at)) == (solution, fails_at)


def test_unproven_flaw_does_not_fail_solution(engine):
    analysis = solve_pdn('[FEN "B:W21-32:B1-12"] 1. 9-13 22-18 2. 5-9 1/2-1/2', engine, nodes=50_000)
    assert (analysis.solution, analysis.fails_at, analysis.proven) == ("unknown", None, False)
    assert (str(analysis.flaw.move), analysis.flaw.proven) == ("5-9", False)


def test_written_solution_guides_search_to_proof(engine):
    problem_template = '[FEN "W:W19,23,28,32:B5,9,11,20"] {} 0-1'
    written_solution = "1... 28-24 2. 20x27 19-15 3. 11x18 23x14 4. 9x18 32x14"
    assert solve_pdn(problem_template.format(""), engine, nodes=10).score.outcome is None
    analysis = solve_pdn(problem_template.format(written_solution), engine, nodes=10)
    assert (analysis.score.outcome, str(analysis.move), analysis.agrees) == ("win", "28-24", True)


def test_duals_are_distinguished_from_transpositions(engine):
    def classify_alternatives(text):
        analysis = solve_pdn(text, engine)
        assert analysis.solution == "sound"
        assert all(dual.kind == "real" for dual in analysis.duals)
        return {(dual.ply, str(dual.move)): dual.kind for dual in analysis.duals + analysis.transpositions}

    assert classify_alternatives(UNIQUE_SOLUTION_PDN) == {}
    dual_solution = "1... 14-17 2. 22-25 24-19 3. 16x23 31-26 4. 23x30 17-21 5. 30-26 21x23 6. 29-25 23-18"
    kinds_by_move = classify_alternatives(f'[FEN "W:WK14,24,31:B16,22,K29"] {dual_solution} 0-1')
    assert (kinds_by_move[10, "23-26"], kinds_by_move[10, "23-19"]) == ("real", "time")
    transposing_solution = (
        "1... 3-8 2. 11-16 8-12 3. 16-19 12-16 4. 19-23 16-19 5. 23-27 19-24 6. 27-31 22-25 7. 20x27 25-22"
    )
    assert (
        classify_alternatives(f'[FEN "W:WK3,K22,28:B11,20,K32"] {transposing_solution} 0-1')[10, "22-18"]
        == "order"
    )


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(st.integers(5, 28), min_size=4, max_size=4, unique=True), st.randoms(use_true_random=False))
def test_first_result_changing_move_of_random_line_is_reported(engine, squares, rng):
    endgames = Endgames()
    board = Board("B:W{},K{}:B{},K{}".format(*squares))
    assume(board.legal_moves)

    def probe_winner():
        outcome = "loss" if board.outcome() else endgames.probe(board).outcome
        return {"win": board.turn, "loss": board.turn.opponent, "draw": None}[outcome]

    def probe_winner_after(move):
        board.push(move)
        color = probe_winner()
        board.pop()
        return color

    initial_winner = probe_winner()
    incorrect_moves = []
    keys = [move for move in board.legal_moves if probe_winner_after(move) is initial_winner]
    while len(board.move_stack) < 4 and not board.outcome():
        move = board.push(rng.choice(board.legal_moves))
        incorrect_moves += [move] * (probe_winner() is not initial_winner)
    analysis = solve_problem(Game.from_board(board, {"Result": "*"}), engine=engine, limit=Limit(nodes=2_000))
    assert (sort_move_texts(analysis.keys), analysis.proven) == (sort_move_texts(keys), True)
    assert (analysis.solution, analysis.fails_at) == (
        ("fails", incorrect_moves[0]) if incorrect_moves else ("sound", None)
    )


def test_keys_of_published_problems_are_correct(shared, engine):
    rows = map(json.loads, (shared / "positions" / "problems.jsonl").read_text().splitlines())
    tablebase_rows = [row for row in rows if Endgames().probe(Board(row["fen"]))][::12]
    assert len(tablebase_rows) > 4
    for row in tablebase_rows:
        analysis = solve_pdn(f'[FEN "{row["fen"]}"] *', engine, nodes=1_000)
        assert set(analysis.keys) == set(map(Board(row["fen"]).parse_move, row["good"])), row


def test_move_count_rule_turns_win_into_draw(engine):
    assert solve_pdn('[FEN "B:WK1:BK8,K15"] *', engine).score.outcome == "win"
    assert solve_pdn('[FEN "B:WK1:BK8,K15:H74"] *', engine).score.outcome == "draw"


def test_solve_command_accepts_fen(cli):
    command = "solve", "--nodes", 5_000, "--workers", 1, "--json", "--fen"
    (row,) = cli(*command, "W:WK32,14:BK25,6").json["positions"]
    assert (row["keys"], row["solution"], row["duals"], row["proven"]) == (["32-27"], None, [], True)
    (row,) = cli(*command, "W:WK32,14:BK25,6", "--solution", "32-28").json["positions"]
    assert (row["solution"], row["fails_at"]) == ("fails", "32-28")
    (row,) = cli(*command, "W:Wc3:Bd4", "--variant", "russian").json["positions"]
    assert (row["keys"], row["result"]) == (["c3:e5"], "1-0")


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("", "either a file"),
        ("a.pdn --fen B:W29:B18", "either a file"),
        ("a.pdn --solution 18-22", "requires --fen"),
        ("--fen B:W29:B18 --game 2", "cannot be combined with --fen"),
        ("--fen B:W29:B18 --solution 18-25", "--solution, move 1"),
        ("--fen B:W99:B18", "99"),
    ],
)
def test_solve_command_rejects_invalid_arguments(cli, arguments, expected_message):
    run = cli("solve", *arguments.split())
    assert (run.status, expected_message in run.err) == (2, True), run.err


def test_diagram_command_shows_first_position_of_problem(cli, tmp_path):
    (pdn_path := tmp_path / "a.pdn").write_text(f'{UNIQUE_SOLUTION_PDN}\n\n[Event "Game"] 1. 11-15 *')
    command = "games", "diagram", "--pdn", pdn_path, "--out", tmp_path / "a.svg", "--overwrite", "--json"
    problem, game = parse_games(pdn_path.read_text())
    assert cli(*command).json["fen"] == problem.board().fen()
    assert cli(*command, "--at", "end").json["fen"] == problem.final_board().fen()
    assert cli(*command, "--game", 2).json["fen"] == game.final_board().fen()


def test_variant_without_draws_is_never_predicted_as_draw(engine):
    board = Board(variant="no-kings")
    solution = solve_problem(Game.from_board(board), engine=engine, limit=Limit(nodes=5000))
    assert not solution.score.outcome
    assert solution.result == ("1-0" if solution.score.value >= 0 else "0-1")


def test_drawing_move_is_not_dual_of_unconfirmed_win(engine):
    equal_position = '[FEN "B:W21,22,23,24,25,26:B7,8,9,10,11,12"] 1. 11-15'
    assert solve_pdn(f"{equal_position} 1/2-1/2", engine, 5000).duals
    unconfirmed_win = solve_pdn(f"{equal_position} 1-0", engine, 5000)
    assert (unconfirmed_win.result, unconfirmed_win.duals, unconfirmed_win.duals_proven) == (
        "1/2-1/2",
        (),
        False,
    )
