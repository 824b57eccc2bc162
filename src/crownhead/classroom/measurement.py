"""Runs a reference search or a student's search, and counts its nodes and leaves."""

import contextlib
import math
import time
from dataclasses import dataclass

from crownhead.classroom.algorithms import (
    Choice,
    Scorer,
    alphabeta,
    build_tree,
    minimax,
    search_alphabeta_tree,
    search_minimax_tree,
    walk_tree,
)
from crownhead.classroom.counting_board import CountingBoard
from crownhead.classroom.leaf_evaluation import check_depth, material
from crownhead.classroom.lessons import DeepeningSearch, QuiescenceSearch, TranspositionSearch
from crownhead.classroom.move_ordering import BestMoveTable, search_with_ordering
from crownhead.classroom.search_adapter import (
    SearchFunction,
    SearchLimitError,
    SearchTimeoutError,
    StudentSearch,
    limit_search_time,
)
from crownhead.errors import InvalidArgumentError
from crownhead.evaluation import Evaluation
from crownhead.rules import Board, Move

ALGORITHMS = ("minimax-tree", "minimax", "alphabeta-tree", "alphabeta", "alphabeta-ordered")
"""The textbook values of `algorithm` for `search`. The `-tree` algorithms build and evaluate the whole tree
first. `alphabeta-ordered` has perfect move ordering, from an earlier search that is not counted."""

REFERENCE_SEARCH_CLASSES = {
    "deepening": DeepeningSearch,
    "transposition": TranspositionSearch,
    "quiescence": QuiescenceSearch,
}
LESSONS = tuple(REFERENCE_SEARCH_CLASSES)
"""Further values of `algorithm`, each of which extends the previous one: `deepening` (iterative deepening
with move ordering), `transposition` (a transposition table) and `quiescence` (quiescence search)."""

MAX_STORED_LEAVES = 2_000_000  # about 400 MB
_WARM_UP_TIMEOUT_FACTOR = 3
_LEAVES_PER_TIME_CHECK = 64


@dataclass(frozen=True)
class Result:
    """The result and the cost of a search."""

    value: float
    """The value for the side to move, in hundredths of a man. A win in n plies is 1,000,000 - n. It is an
    integer, unless your own search returns a fraction or infinity."""
    move: Move | None
    """The best move, or None at depth 0, if the game is over, or if your own search returns no move."""
    nodes: int
    """The number of positions generated, including the root."""
    leaves: int
    """The number of leaves whose values the search used."""
    seconds: float
    """The duration of the search."""


def search(
    board: Board,
    depth: int,
    *,
    algorithm: str | SearchFunction = "alphabeta",
    evaluation: Evaluation = material,
) -> Result:
    """Search `depth` plies with one of `ALGORITHMS` or `LESSONS`, or with your own function.

    All of `ALGORITHMS` return the same value, because they have no quiescence search or forward pruning.

    Your function is called as in `check_search`, but may omit `score` and call its own evaluation. Its nodes
    are the moves that it pushes on the board or its copies. Its leaves are its calls of `score`, or else
    the nodes without a child.
    """
    selected = algorithm if isinstance(algorithm, str) else StudentSearch(algorithm, board.variant)
    return SearchRun(board, depth, selected, evaluation).run()


class SearchRun:
    """A search that can be run and timed repeatedly."""

    def __init__(
        self, board: Board, depth: int, algorithm: str | StudentSearch, evaluate: Evaluation
    ) -> None:
        check_depth(depth)
        if isinstance(algorithm, str) and algorithm not in ALGORITHMS + LESSONS:
            raise InvalidArgumentError(
                f"unknown algorithm {algorithm!r}: choose {', '.join(ALGORITHMS + LESSONS)}"
            )
        self._board = board
        self._depth = depth
        self._algorithm = algorithm
        self._evaluate = evaluate
        self._best_moves: BestMoveTable = {}

    def prepare(self, timeout: float = math.inf) -> None:
        """Do the work that precedes each `run_prepared`, and whose nodes, time and memory are not counted."""
        if isinstance(self._algorithm, StudentSearch):
            self._algorithm.reload()
        elif self._algorithm == "alphabeta-ordered" and not self._best_moves:
            try:
                for depth in range(1, self._depth + 1):  # Iterative deepening fills `_best_moves`.
                    self._search(depth, _WARM_UP_TIMEOUT_FACTOR * timeout)
            except SearchLimitError:
                raise SearchLimitError("finding the best order took too long") from None

    def run_prepared(self, timeout: float = math.inf) -> Result:
        can_hang = isinstance(self._algorithm, StudentSearch) and timeout < math.inf
        with limit_search_time(timeout) if can_hang else contextlib.nullcontext():
            return self._search(self._depth, timeout)

    def run(self, timeout: float = math.inf) -> Result:
        self.prepare(timeout)
        return self.run_prepared(timeout)

    def _search(self, depth: int, timeout: float) -> Result:
        algorithm = self._algorithm
        board = CountingBoard.from_board(self._board)
        counts = board.counts
        stores_tree = algorithm in ("minimax-tree", "alphabeta-tree")
        is_negamax = algorithm.is_negamax if isinstance(algorithm, StudentSearch) else algorithm in LESSONS
        start_time = time.perf_counter()

        def score_leaf(leaf: Board) -> int:
            value = board.score_leaf(leaf, self._evaluate, is_negamax)
            if not counts.evaluations % _LEAVES_PER_TIME_CHECK and time.perf_counter() - start_time > timeout:
                raise SearchTimeoutError(f"it took over {timeout:g} s")
            if stores_tree and counts.evaluations > MAX_STORED_LEAVES:
                raise SearchLimitError(f"a tree of over {MAX_STORED_LEAVES:,} leaves is too large to keep")
            return value

        if stores_tree:
            root = build_tree(board, depth, score_leaf)
            value = (search_minimax_tree if algorithm == "minimax-tree" else search_alphabeta_tree)(root)
            move = root.best_child.move if root.best_child else None
        else:
            value, move = self._call_search(board, depth, score_leaf)
        elapsed_seconds = time.perf_counter() - start_time
        leaf_count = counts.leaves
        if stores_tree:
            leaf_count = sum(bool(node.window and not node.children) for node in walk_tree(root))
        value = int(value) if value.is_integer() else value
        return Result(value, move, counts.nodes, leaf_count, elapsed_seconds)

    def _call_search(self, board: CountingBoard, depth: int, score: Scorer) -> Choice:
        algorithm = self._algorithm
        if isinstance(algorithm, StudentSearch):
            return algorithm.run(board, depth, score)
        if algorithm in LESSONS:
            return REFERENCE_SEARCH_CLASSES[algorithm](score).search(board, depth)
        if algorithm == "alphabeta-ordered":
            return search_with_ordering(board, depth, score, self._best_moves)
        return (minimax if algorithm == "minimax" else alphabeta)(board, depth, score)
