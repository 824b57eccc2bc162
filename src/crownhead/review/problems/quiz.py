"""The interactive quiz: a problem's task, and the evaluation of the user's attempt after each move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from crownhead.messages import create_message
from crownhead.review.classification import MISTAKE_THRESHOLD
from crownhead.review.material import get_piece_balance
from crownhead.review.position_evaluator import PositionEvaluator
from crownhead.rules import Board, Color, Move
from crownhead.rules.board import get_board_rules
from crownhead.rules.illegal_moves import describe_outcome
from crownhead.search import Line, Score
from crownhead.search.wdl_model import DRAW_RESULT, LOSS_THRESHOLD, WIN_THRESHOLD, expected_points

MOVES_TO_HOLD = 12  # the number of moves after which a drawing task is solved
# The expected points of a side that is a man down are saturated, so this score drop also counts as a mistake.
_MIN_SCORE_DROP = 60


@dataclass(frozen=True)
class Task:
    """`color` must win, or else draw. `note` reports the engine's doubt about the published result."""

    color: Color
    must_win: bool
    note: str = ""

    def is_met_by(self, score: Score) -> bool:
        """Return whether `score`, for `color`, proves a result that satisfies the task."""
        return score.outcome == "win" or (score.outcome == "draw" and not self.must_win)


@dataclass(frozen=True)
class AttemptStatus:
    """The state `slip` reports the move that loses the result, and `astray` a position after that move."""

    state: Literal["open", "slip", "astray", "solved", "failed"]
    message: str = ""


def determine_task(board: Board, published: str, evaluator: PositionEvaluator) -> Task:
    """Return the task for the `published` result, or the engine's if that is missing or proven impossible."""
    if outcome := board.outcome():
        return Task(outcome.winner or board.turn, bool(outcome.winner))
    score = evaluator.evaluate_position(board)
    points = expected_points(score, variant=board.variant)
    predicted_winner = (
        board.turn if points > WIN_THRESHOLD else board.turn.opponent if points < LOSS_THRESHOLD else None
    )
    engine_task = Task(predicted_winner or board.turn, bool(predicted_winner))
    published_winner = get_board_rules(board).parse_winner(published)
    if not published_winner and published != DRAW_RESULT:
        note = "" if score.outcome else create_message("quiz.note.opinion")
        return Task(engine_task.color, engine_task.must_win, note)
    published_task = Task(published_winner or board.turn, published != DRAW_RESULT)
    if published_task == engine_task:
        return published_task
    if not score.outcome:
        note = create_message("quiz.note.unconfirmed")
        return Task(published_task.color, published_task.must_win, note)
    note = create_message(
        f"quiz.note.refuted.{predicted_winner.name.lower() if predicted_winner else 'draw'}"
    )
    if published_task.is_met_by(score if published_task.color is board.turn else -score):
        return Task(published_task.color, published_task.must_win, note)
    return Task(predicted_winner or published_task.color, engine_task.must_win, note)


def evaluate_attempt(
    board: Board, task: Task, evaluator: PositionEvaluator, published_solution: Sequence[Move] = ()
) -> AttemptStatus:
    """Evaluate the move stack of `board`, which starts at the problem's position."""
    if outcome := board.outcome():
        is_solved = outcome.winner is task.color or not (outcome.winner or task.must_win)
        message = create_message("common.sentence", text=describe_outcome(outcome))
        return AttemptStatus("solved" if is_solved else "failed", message)
    if board.turn is task.color:
        return _evaluate_progress(board, task, evaluator)
    if not board.move_stack:
        return AttemptStatus("open")
    return _evaluate_last_move(board, task, evaluator, published_solution)


def find_answer(
    board: Board,
    evaluator: PositionEvaluator,
    published_solution: Sequence[Move] = (),
    moves: Sequence[Move] = (),
) -> Line:
    """Return the engine's line if it is proven, and otherwise prefer the rest of `published_solution`.

    If `moves` is not empty, the line starts with one of them.
    """
    line = evaluator.find_best_line(board, moves)
    remaining_moves = _get_remaining_moves(published_solution, board)
    if remaining_moves and not line.score.outcome and (not moves or remaining_moves[0] in moves):
        return Line(remaining_moves[0], line.score, remaining_moves)
    return line


def _evaluate_last_move(
    board: Board, task: Task, evaluator: PositionEvaluator, published_solution: Sequence[Move]
) -> AttemptStatus:
    previous_board = board.copy()
    move = previous_board.pop()
    if len(previous_board.legal_moves) == 1:
        return AttemptStatus("open")
    score = evaluator.evaluate_move(previous_board, move)
    is_published_move = _get_remaining_moves(published_solution, previous_board)[:1] == (move,)
    if task.is_met_by(score) or (not score.outcome and is_published_move):
        return AttemptStatus("open")
    # Score both moves with `evaluate_move`, so that search noise does not count as a difference.
    best_line = evaluator.find_best_line(previous_board)
    best_score = best_line.score
    if not best_score.outcome:
        best_score = evaluator.evaluate_move(previous_board, best_line.move)
    points = expected_points(score, variant=board.variant)
    if score.outcome:
        # The move is not a mistake if the task was already proven impossible before it.
        is_mistake = not best_score.outcome or task.is_met_by(best_score)
    elif points > (WIN_THRESHOLD if task.must_win else LOSS_THRESHOLD):
        is_mistake = False
    else:
        loss = expected_points(best_score, variant=board.variant) - points
        score_drop = 0 if best_score.value is None or score.value is None else best_score.value - score.value
        is_mistake = loss >= MISTAKE_THRESHOLD or score_drop >= _MIN_SCORE_DROP
    if not is_mistake:
        return AttemptStatus("open")
    effect = "loses" if points <= LOSS_THRESHOLD else "misses_win"
    certainty = "proven" if score.outcome else "likely"
    return AttemptStatus("slip", create_message(f"quiz.attempt.{effect}.{certainty}", move=move))


def _evaluate_progress(board: Board, task: Task, evaluator: PositionEvaluator) -> AttemptStatus:
    remaining_count = MOVES_TO_HOLD - len(board.move_stack) // 2
    countdown = create_message("quiz.attempt.hold_on", count=remaining_count)
    open_status = AttemptStatus("open", "" if task.must_win else countdown)
    if len(board.move_stack) < 2:
        return open_status
    score = evaluator.evaluate_position(board)
    if score.outcome and not task.is_met_by(score):
        return AttemptStatus("astray", create_message(f"quiz.attempt.now.{score.outcome}"))
    points = expected_points(score, variant=board.variant)
    balance = get_piece_balance(board, task.color)
    initial_balance = get_piece_balance(board.root(), task.color)
    if task.must_win:
        is_won = balance > max(0, initial_balance) and points > WIN_THRESHOLD
        return AttemptStatus("solved", create_message("quiz.attempt.winning")) if is_won else open_status
    if remaining_count > 0:
        return open_status
    if points > LOSS_THRESHOLD or balance >= initial_balance:
        return AttemptStatus("solved", create_message("quiz.attempt.held"))
    return AttemptStatus("astray", create_message("quiz.attempt.material_lost"))


def _get_remaining_moves(solution: Sequence[Move], board: Board) -> tuple[Move, ...]:
    """Return the moves of `solution` after the move stack of `board`, or none if that is not a prefix."""
    played_moves = tuple(board.move_stack)
    ply = len(played_moves)
    return tuple(solution[ply:]) if tuple(solution[:ply]) == played_moves else ()
