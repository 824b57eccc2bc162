"""Records the tree of a search that has no instrumentation, by observing its function calls.

A call belongs to the node at which its board stands. Its `alpha` and `beta` arguments are the node's window,
and the number that it returns is the node's value. The last call to return at a node overrides the others,
so a search overrides the evaluation that it calls, and an iteration overrides the previous one.
"""

import inspect
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType

from crownhead.classroom.algorithms import Choice, Node, Scorer, walk_tree
from crownhead.classroom.counting_board import CountingBoard, Visit
from crownhead.classroom.leaf_evaluation import material
from crownhead.classroom.search_adapter import parse_return_value
from crownhead.evaluation import Evaluation
from crownhead.rules import Board, Move

type Window = tuple[float, float]
# The factors that convert the values of even and odd plies to values for MAX.
type Signs = tuple[int, int]

_FULL_WINDOW = -math.inf, math.inf
_MINIMAX_SIGNS = 1, 1
_NEGAMAX_SIGNS = 1, -1
_OPPONENT_SIGNS = -1, -1  # an evaluation for a fixed colour, which is not the one to move at the root


@dataclass
class _Record:
    visit: Visit  # Holding the visit keeps its ID unique.
    value: float = 0
    window: Window = _FULL_WINDOW
    children: dict[Move | None, _Record] = field(default_factory=dict)


def record_search(
    search: Callable[[CountingBoard, Scorer], Choice],
    board: Board,
    evaluate: Evaluation,
    is_negamax: bool,
) -> Node:
    """Run `search`, and return the nodes to which it gave a value, in the order of visiting."""
    recorder = _Recorder(CountingBoard.from_board(board))

    def score_leaf(leaf: Board) -> int:
        value = recorder.board.score_leaf(leaf, evaluate, is_negamax)
        recorder.set_value(recorder.board.get_visit(leaf), value, _FULL_WINDOW)
        return value

    previous_profiler = sys.getprofile()
    sys.setprofile(recorder.observe_event)
    try:
        recorder.root.value, move = search(recorder.board, score_leaf)
    finally:
        sys.setprofile(previous_profiler)
    if recorder.board.counts.evaluations:
        root = _to_node(recorder.root, _NEGAMAX_SIGNS if is_negamax else _MINIMAX_SIGNS)
    else:  # The search has its own evaluation, so its convention is the one that explains most values.
        conventions = _MINIMAX_SIGNS, _NEGAMAX_SIGNS, _OPPONENT_SIGNS
        root = max(
            (_to_node(recorder.root, signs) for signs in conventions),
            # If all values are equal, only the material balance shows whose they are.
            key=lambda node: (_count_consistent_nodes(node), node.value * material(board) > 0),
        )
    root.best_child = next((child for child in root.children if child.move == move), root.best_child)
    return root


class _Recorder:
    def __init__(self, board: CountingBoard) -> None:
        self.board = board
        self._records: dict[int, _Record] = {}
        self._calls: dict[FrameType, tuple[Visit, Window]] = {}
        self.root = self._get_record(board.visit)

    def observe_event(self, frame: FrameType, event: str, return_value: object) -> None:
        if event == "call" and not self.board.counts.is_evaluating and _is_search_frame(frame):
            variables = frame.f_locals
            if boards := [value for value in variables.values() if isinstance(value, CountingBoard)]:
                window = _find_bound(frame, "alpha", -math.inf), _find_bound(frame, "beta", math.inf)
                self._calls[frame] = boards[0].visit, window
        elif event == "return" and (call := self._calls.pop(frame, None)):
            value, _ = parse_return_value(return_value)
            if value is not None and not isinstance(return_value, bool):
                self.set_value(call[0], value, call[1])

    def set_value(self, visit: Visit, value: float, window: Window) -> None:
        record = self._get_record(visit)
        record.value = value
        record.window = window
        if visit.parent:
            siblings = self._get_record(visit.parent).children
            siblings.pop(visit.move, None)
            siblings[visit.move] = record

    def _get_record(self, visit: Visit) -> _Record:
        return self._records.setdefault(id(visit), _Record(visit))


def _is_search_frame(frame: FrameType) -> bool:
    """Return whether `frame` is a plain function of the student's or of a lesson. A yield is no result."""
    module = frame.f_globals.get("__name__", "")
    is_library = module.startswith("crownhead.") and not module.endswith((".lessons", ".algorithms"))
    return not is_library and not frame.f_code.co_flags & inspect.CO_GENERATOR


def _find_bound(frame: FrameType, prefix: str, default: float) -> float:
    values = [value for name, value in frame.f_locals.items() if name.lower().startswith(prefix)]
    bound, _ = parse_return_value(values)
    return default if bound is None else bound


def _to_node(record: _Record, signs: Signs) -> Node:
    ply = record.visit.ply
    sign = signs[ply % 2]
    alpha, beta = record.window
    children = [_to_node(child, signs) for child in record.children.values()]
    best_child = (min if ply % 2 else max)(children, key=lambda child: child.value, default=None)
    window = (alpha, beta) if sign > 0 else (-beta, -alpha)
    return Node(record.visit.move, children, sign * record.value, best_child, window)


def _count_consistent_nodes(root: Node) -> int:
    return sum(node.value == node.best_child.value for node in walk_tree(root) if node.best_child)
