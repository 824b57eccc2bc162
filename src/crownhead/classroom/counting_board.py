"""A board that counts a search's nodes, so that the search needs no instrumentation."""

from dataclasses import dataclass, field
from typing import Self

from crownhead.classroom.leaf_evaluation import evaluate_leaf
from crownhead.evaluation import Evaluation
from crownhead.rules import Board, Move


@dataclass(slots=True)
class Visit:
    """One arrival at a position. It does not refer to its children, so counting needs constant memory."""

    parent: Visit | None
    move: Move | None
    ply: int
    is_expanded: bool = False


@dataclass(slots=True)
class SearchCounts:
    """The counts that a `CountingBoard` shares with its copies."""

    nodes: int = 1
    unexpanded_nodes: int = 1
    evaluations: int = 0
    is_evaluating: bool = False  # Moves that an evaluation pushes are not nodes.
    last_visit: Visit = field(default_factory=lambda: Visit(None, None, 0))

    @property
    def leaves(self) -> int:
        """The calls of `score_leaf`, or the nodes without a child if the search has its own evaluation."""
        return self.evaluations or self.unexpanded_nodes


class CountingBoard(Board):
    """A board that counts the moves pushed on it and on its copies. Create one with `from_board`."""

    # These defaults serve the boards that `root` and `mirror` create, whose moves are not counted.
    counts = SearchCounts(is_evaluating=True)
    visit = counts.last_visit

    @classmethod
    def from_board(cls, source: Board) -> Self:
        board = cls(source.root().fen(), source.variant)
        for move in source.move_stack:
            Board.push(board, move)
        board.counts = SearchCounts()
        board.visit = board.counts.last_visit
        return board

    def push(self, move: Move | str) -> Move:
        pushed_move = Board.push(self, move)
        parent = self.visit
        counts = self.counts
        self.visit = Visit(parent, pushed_move, parent.ply + 1)
        if not counts.is_evaluating:
            counts.nodes += 1
            counts.unexpanded_nodes += parent.is_expanded  # A first child only replaces its parent.
            counts.last_visit = self.visit
            parent.is_expanded = True
        return pushed_move

    def pop(self) -> Move:
        move = Board.pop(self)
        self.visit = self.visit.parent or Visit(None, None, self.visit.ply - 1)
        return move

    def copy(self) -> Self:
        board = super().copy()
        board.counts = self.counts
        board.visit = self.visit
        return board

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def get_visit(self, leaf: Board) -> Visit:
        """Return the visit of `leaf`, which a search may have rebuilt from the FEN of the last node."""
        return leaf.visit if isinstance(leaf, CountingBoard) else self.counts.last_visit

    def score_leaf(self, leaf: Board, evaluate: Evaluation, is_negamax: bool = False) -> int:
        """Return the value of `leaf` for MAX, or for its side to move if `is_negamax`."""
        ply = self.get_visit(leaf).ply
        counts = self.counts
        counts.evaluations += 1
        counts.is_evaluating = True
        value = evaluate_leaf(leaf, ply, evaluate)
        counts.is_evaluating = False
        return -value if is_negamax and ply % 2 else value
