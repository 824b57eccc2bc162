"""Differential testing of a student's search against minimax, with shrinking of the failing case."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from crownhead.classroom.algorithms import alphabeta, minimax
from crownhead.classroom.leaf_evaluation import evaluate_leaf
from crownhead.classroom.position_samples import generate_smaller_cases, sample_positions
from crownhead.classroom.search_adapter import (
    StudentSearch,
    describe_exception,
    describe_missing_value,
    parse_return_value,
)
from crownhead.errors import CrownheadError, InvalidArgumentError
from crownhead.evaluation import Evaluation, Heuristics
from crownhead.evaluation.base import EvaluationError
from crownhead.parallel.timeouts import TimeoutInterrupt, interrupt_after
from crownhead.rules import Board, Move, Variant
from crownhead.rules.variants import get_rules

MAX_DEPTH = 6
_BASE_TIMEOUT_SECONDS = 5.0
_TIMEOUT_SECONDS_PER_LEAF = 0.01
_MAX_SHRUNK_CASES = 5

# The moves to each evaluated leaf, and its value for MAX.
type _LeafLog = list[tuple[tuple[Move, ...], int]]


class Leaf(NamedTuple):
    """The moves to a leaf, its value for MAX, and which of the three searches evaluated it."""

    moves: tuple[Move, ...]
    value: int
    by_minimax: bool
    by_alphabeta: bool
    by_yours: bool


@dataclass(frozen=True)
class Mismatch:
    """A failing case. `value` and `move` are those of minimax, and `problem` describes the failure."""

    board: Board
    depth: int
    value: int
    move: Move | None
    your_value: float | None
    problem: str
    leaves: tuple[Leaf, ...]


@dataclass(frozen=True)
class SearchCheck:
    """The result of `check_search`. All counts are for the last depth that was checked."""

    positions: int
    """The number of positions that were checked."""
    depth: int
    """The first depth with a failure, or else the requested depth."""
    is_negamax: bool
    """Whether the search was detected to be a negamax."""
    failures: int
    """The number of positions in which the search failed."""
    mismatch: Mismatch | None
    """The smallest failing case, with `board`, `depth`, minimax's `value` and `move`, `your_value`,
    `problem` and `leaves`. It is None if the search passed."""
    your_leaves: int
    """The number of leaves that the checked search evaluated."""
    alphabeta_leaves: int
    """The number of leaves that the reference alpha-beta evaluated."""
    minimax_leaves: int
    """The number of leaves that minimax evaluated."""


def check_search(
    search: Callable[..., Any],
    *,
    depth: int = 4,
    positions: int = 100,
    evaluation: Evaluation | None = None,
    variant: Variant = "english",
    seed: int = 0,
) -> SearchCheck:
    """Compare `search` with minimax at increasing depths, and stop at the first depth with a failure.

    A wrong value or move, an exception, a timeout and a missing `pop` are all failures.

    Args:
        search: A function of `(board, depth, score)` that returns a value, or a value and a move.
            `score(leaf)` is the value for MAX, the side to move at the root. If `search` is a negamax, it
            is the value for the side to move at the leaf.
        depth: The maximum depth, from 1 to 6.
        positions: The number of positions to sample from random games, from 1 to 10,000.
        evaluation: The leaf evaluation. The default is the heuristics, because the frequent ties of a
            material evaluation hide bugs.
        variant: The variant of the positions.
        seed: The seed for sampling the positions.
    """
    if not 1 <= depth <= MAX_DEPTH:
        raise InvalidArgumentError(f"depth must be from 1 to {MAX_DEPTH}, got {depth}")
    boards = sample_positions(positions, get_rules(variant), seed)
    student_search = StudentSearch(search, variant, require_score=True)
    checker = _SearchChecker(student_search, evaluation or Heuristics.default(variant))
    for current_depth in range(1, depth + 1):
        results = list(checker.run_cases(boards, current_depth))
        if failures := sorted((result for result in results if result.problem), key=_get_case_size):
            break
    smallest = min(map(checker.shrink, failures[:_MAX_SHRUNK_CASES]), key=_get_case_size, default=None)
    return SearchCheck(
        positions=len(results),
        depth=current_depth,
        is_negamax=student_search.is_negamax,
        failures=len(failures),
        mismatch=smallest and _to_mismatch(smallest),
        your_leaves=sum(len(result.student_leaves) for result in results),
        alphabeta_leaves=sum(len(result.alphabeta_leaves) for result in results),
        minimax_leaves=sum(len(result.minimax_leaves) for result in results),
    )


class _CaseResult(NamedTuple):
    board: Board
    depth: int
    expected_value: int
    expected_move: Move | None
    minimax_leaves: _LeafLog
    alphabeta_leaves: _LeafLog
    student_leaves: _LeafLog
    student_value: float | None = None
    problem: str = ""  # empty if the case passed
    is_timeout: bool = False


class _SearchChecker:
    def __init__(self, search: StudentSearch, evaluate: Evaluation) -> None:
        self._search = search
        self._evaluate = evaluate

    def run_cases(self, boards: list[Board], depth: int) -> Iterator[_CaseResult]:
        for board in boards:
            result = self.run_case(board, depth)
            yield result
            if result.is_timeout:  # the remaining cases would probably time out too
                return

    def run_case(self, board: Board, depth: int) -> _CaseResult:
        minimax_leaves: _LeafLog = []
        alphabeta_leaves: _LeafLog = []
        student_leaves: _LeafLog = []
        value, move = minimax(board, depth, self._create_scorer(board, minimax_leaves))
        alphabeta(board, depth, self._create_scorer(board, alphabeta_leaves))
        result = _CaseResult(board, depth, int(value), move, minimax_leaves, alphabeta_leaves, student_leaves)
        student_board = board.copy()
        student_scorer = self._create_scorer(board, student_leaves, self._search.is_negamax)
        self._search.reload()
        timeout = _BASE_TIMEOUT_SECONDS + _TIMEOUT_SECONDS_PER_LEAF * len(minimax_leaves)
        try:
            with interrupt_after(timeout):
                return_value = self._search.call(student_board, depth, student_scorer)
        except TimeoutInterrupt:
            return result._replace(problem=f"it gave no answer in {timeout:.0f} s", is_timeout=True)
        except EvaluationError:
            raise
        except (Exception, SystemExit) as error:
            return result._replace(problem=describe_exception(error))
        student_value, student_move = parse_return_value(return_value)
        if student_value is None:
            problem = describe_missing_value(return_value)
        else:
            problem = self._find_problem(result, student_value, student_move, student_board)
        return result._replace(student_value=student_value, problem=problem)

    def shrink(self, result: _CaseResult) -> _CaseResult:
        """Greedily remove plies and pieces from a failing case while it still fails."""
        while not result.is_timeout:
            candidates = (
                self.run_case(board, depth)
                for board, depth in generate_smaller_cases(result.board, result.depth)
            )
            failure = next((candidate for candidate in candidates if candidate.problem), None)
            if failure is None:
                break
            result = failure
        return result

    def _find_problem(
        self, result: _CaseResult, value: float, move: Move | str | None, student_board: Board
    ) -> str:
        """Describe the error in the student's `value`, `move` or board, or return "" if there is none."""
        if value != result.expected_value:
            return f"its value is {value:.10g}, and minimax's is {result.expected_value}"
        if student_board.move_stack:
            unpopped_moves = " ".join(map(str, student_board.move_stack))
            return f"it left {unpopped_moves} on the board: each push needs a pop"
        if move is None:
            return ""
        try:
            student_board.push(move)
        except CrownheadError as error:
            return f"its value is right, but its move is not: {error}"
        scorer = self._create_scorer(result.board, [])
        move_value, _ = alphabeta(student_board, result.depth - 1, scorer, maximizing=False)
        if move_value == value:
            return ""
        return f"its value is right, but its move {move} is worth only {move_value}"

    def _create_scorer(
        self, root: Board, leaf_log: _LeafLog, is_negamax: bool = False
    ) -> Callable[[Board], int]:
        root_turn = root.turn

        def score_leaf(leaf: Board) -> int:
            # Ply 0 makes the value independent of `move_stack`, which the student's search may discard.
            side_to_move_value = evaluate_leaf(leaf, 0, self._evaluate)
            root_value = side_to_move_value if leaf.turn is root_turn else -side_to_move_value
            leaf_log.append((tuple(leaf.move_stack), root_value))
            return side_to_move_value if is_negamax else root_value

        return score_leaf


def _get_case_size(result: _CaseResult) -> tuple[int, int, int]:
    return result.depth, len(result.minimax_leaves), len(result.board.fen())


def _to_mismatch(result: _CaseResult) -> Mismatch:
    minimax_leaves = set(result.minimax_leaves)
    alphabeta_leaves = set(result.alphabeta_leaves)
    student_leaves = set(result.student_leaves)
    leaves = tuple(
        Leaf(*leaf, leaf in minimax_leaves, leaf in alphabeta_leaves, leaf in student_leaves)
        for leaf in dict.fromkeys(result.minimax_leaves + result.student_leaves)
    )
    return Mismatch(
        board=result.board,
        depth=result.depth,
        value=result.expected_value,
        move=result.expected_move,
        your_value=result.student_value,
        problem=result.problem,
        leaves=leaves,
    )
