"""Quizzes, retried mistakes and draw offers."""

import os

import pytest

from crownhead import Board, Color, Engine, Move
from crownhead.endgame import Endgames
from crownhead.pdn import parse_games, read_games
from crownhead.review import review_game
from crownhead.review.draw_offers import evaluate_draw_offer
from crownhead.review.position_evaluator import PositionEvaluator, probe_move_scores
from crownhead.review.problems.classic_endgames import CLASSIC_ENDGAMES
from crownhead.review.problems.quiz import MOVES_TO_HOLD, Task, determine_task, evaluate_attempt, find_answer
from crownhead.review.retries import evaluate_retry

DRAW = "1/2-1/2"
PAYNES_DRAW_FEN = "W:WK26,K22:BK15,K14,13"


@pytest.fixture(scope="module")
def evaluator():
    """Return an evaluator with the shipped tablebases, or with those in `CROWNHEAD_ENDGAMES`."""
    endgames = Endgames(os.environ.get("CROWNHEAD_ENDGAMES"))
    return PositionEvaluator(Engine(hash_mb=1, endgames=endgames), endgames, nodes=60_000)


def create_board(fen, moves):
    board = Board(fen)
    for move in moves.split():
        board.push(move)
    return board


@pytest.mark.slow
def test_first_moves_of_published_problems_are_evaluated_as_in_tablebases(shared, evaluator):
    paths = [shared / "pdn" / f"{name}-problems.pdn" for name in ("beginner", "gem")]
    games = [game for path in paths for game in read_games(path) if game.playable]
    games = [game for game in games if evaluator.endgames.probe(game.board())]
    move_count = 0
    for game in games:
        board = game.board()
        task = determine_task(board, game.result, evaluator)
        while board.turn is not task.color:
            board.push(find_answer(board, evaluator).move)
        for move in board.legal_moves:
            board.push(move)
            opponent_outcome = evaluator.endgames.probe(board).outcome
            status = evaluate_attempt(board, task, evaluator)
            expected_message = {
                "win": f"{move} loses.",
                "draw": f"{move} lets the win slip." * task.must_win,
                "loss": "",
            }[opponent_outcome]
            assert (status.message if status.state == "slip" else "") == expected_message, (game.tags, move)
            board.pop()
            move_count += 1
    print(f"{len(games)} problems, {move_count} first moves")
    assert move_count > len(games) > 0


@pytest.mark.parametrize(
    ("fen", "published", "color", "must_win", "note"),
    [
        ("B:W29:B18,25", "1-0", Color.BLACK, True, ""),
        ("B:W29:B18,25", "*", Color.BLACK, True, ""),
        ("B:WK32:BK1,K5", DRAW, Color.BLACK, False, "with perfect play Black wins"),
        ("W:WK32:BK1,K5", DRAW, Color.BLACK, True, "with perfect play Black wins"),
        ("W:WK32:BK1", "1-0", Color.BLACK, False, "it is a draw"),
        ("B:W21-32:B1-12", "0-1", Color.WHITE, True, "cannot confirm the book"),
    ],
)
def test_task_follows_published_result_unless_impossible(evaluator, fen, published, color, must_win, note):
    task = determine_task(Board(fen), published, evaluator)
    assert (task.color, task.must_win, note in task.note, bool(task.note)) == (
        color,
        must_win,
        True,
        bool(note),
    )


def test_drawing_move_meets_draw_task_in_won_position(evaluator):
    board = create_board("W:W27,K13,11:BK14,6", "13-9")
    assert evaluate_attempt(board, determine_task(board.root(), DRAW, evaluator), evaluator).state == "open"


@pytest.mark.parametrize("fen", [PAYNES_DRAW_FEN, "W:WK32,K31,30:BK28,K23,K22,21"])
def test_draw_task_is_solved_a_man_down_within_move_limit(evaluator, fen):
    board = Board(fen)
    task = Task(Color.WHITE, must_win=False)
    while (status := evaluate_attempt(board, task, evaluator)).state == "open":
        board.push(find_answer(board, evaluator).move)
    assert status.state == "solved", status
    assert len(board.move_stack) <= 2 * MOVES_TO_HOLD


def test_mistake_is_reported_once(evaluator):
    task = Task(Color.BLACK, must_win=True)
    statuses = [
        evaluate_attempt(create_board("B:WK23:BK14,K15", moves), task, evaluator)
        for moves in ("15-18", "15-19", "15-19 23x16", "15-19 23x16 14-9")
    ]
    assert [status.state for status in statuses] == ["open", "slip", "astray", "open"]


def test_answer_follows_published_solution_unless_engine_has_proof(evaluator):
    assert find_answer(Board(), evaluator, published_solution=[Move(9, 13), Move(22, 18)]).pv == (
        Move(9, 13),
        Move(22, 18),
    )
    assert find_answer(Board("B:W29:B18,25"), evaluator, published_solution=[Move(25, 30)]).move == Move(
        18, 22
    )


def test_draw_rules_override_tablebase_scores(evaluator):
    board = create_board("B:WK32:BK1,K5", "5-9 32-28 9-5 28-32 5-9 32-28 9-5")
    scores = probe_move_scores(board, evaluator.endgames)
    assert [(str(move), score.outcome) for move, score in scores.items()] == [
        ("28-32", "draw"),
        ("28-24", "loss"),
    ]
    board.pop()
    assert probe_move_scores(board, evaluator.endgames)[Move(9, 5)].outcome == "draw"


@pytest.mark.parametrize(
    ("fen", "mistake", "best", "expected_states"),
    [
        (
            "B:W14,23,24,27,31,32:B3,7,11,13,17,20",
            "7-10",
            "17-21",
            {"17-21": "solved", "17-22": "solved", "3-8": "wrong", "7-10": "wrong"},
        ),
        ("B:W10,24,27,31,32:B13,15,16,17,20", "16-19", "15-18", {"17-21": "void", "17-22": "void"}),
    ],
)
def test_retry_must_recover_lost_points(evaluator, fen, mistake, best, expected_states):
    board = Board(fen)
    deep_evaluator = PositionEvaluator(evaluator.engine, evaluator.endgames, 400_000)
    review_arguments = {
        "mistake": board.parse_move(mistake),
        "best": board.parse_move(best),
        "best_points": 0.5,
    }
    assert {
        answer: evaluate_retry(
            board, board.parse_move(answer), **review_arguments, evaluator=deep_evaluator
        ).state
        for answer in expected_states
    } == expected_states


@pytest.mark.slow
def test_review_is_deterministic(evaluator):
    (game,) = parse_games("1. 9-13 22-18 2. 5-9")
    first, second = (review_game(game, engine=evaluator.engine).moves for _ in range(2))
    assert first == second and first[2].mark


@pytest.mark.parametrize(
    ("fen", "accepted"),
    [
        (None, False),
        ("B:WK32:BK1", True),
        ("B:WK32,K28:BK1", False),
        ("B:WK32:BK1,K5", True),
        ("B:W21-28:B1-12", True),
    ],
)
def test_draw_offer_is_accepted_unless_engine_can_play_for_win(evaluator, fen, accepted):
    assert evaluate_draw_offer(Board(fen), Color.WHITE, evaluator)[0] == accepted


def test_classic_endgame_results_match_tablebases(evaluator):
    endgames = [endgame for endgame in CLASSIC_ENDGAMES if evaluator.endgames.probe(Board(endgame.fen))]
    assert "First Position" in [endgame.name for endgame in endgames]
    for endgame in endgames:
        task = determine_task(Board(endgame.fen), endgame.result, evaluator)
        assert (task.note, task.color) == ("", Board(endgame.fen).turn)


def test_review_command_prints_tablebase_hint_once(cli, tmp_path):
    (pdn_path := tmp_path / "ending.pdn").write_text('[FEN "B:W29,30,31:B1,2,3"] 1. 1-5 29-25 *\n' * 2)
    command = "review", pdn_path, "--nodes", 500, "--workers", 1
    assert cli(*command).out.count("crownhead endgame build --pieces 6") == 1
    assert "endgame build" not in cli(*command, "--no-endgames").out
