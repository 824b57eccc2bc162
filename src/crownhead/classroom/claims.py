"""Two textbook claims about alpha-beta, measured from the rows of a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass

from crownhead.classroom.comparison import Measurement, measure_depths
from crownhead.classroom.leaf_evaluation import MAX_DEPTH
from crownhead.evaluation import Evaluation
from crownhead.rules import Board

_REFERENCE_DEPTH = 5
_TIMEOUT_FACTOR = 5  # alpha-beta may exceed the time of minimax by this factor, to measure one more depth


@dataclass(frozen=True)
class EqualTimeResult:
    """The claim: in the time that minimax takes for depth 5, alpha-beta reaches about depth 8."""

    minimax_depth: int
    minimax_seconds: float
    alphabeta_depth: int
    alphabeta_seconds: float
    next_depth_seconds: float | None  # the time of the first depth that exceeded `minimax_seconds`


@dataclass(frozen=True)
class BestCaseResult:
    """The claim: with perfect ordering, alpha-beta evaluates about as many leaves as half-depth minimax."""

    depth: int
    ordered_leaves: int
    half_depth: int
    minimax_leaves: int


def measure_equal_time(
    rows: Sequence[Measurement], board: Board, evaluate: Evaluation
) -> EqualTimeResult | None:
    """Find alpha-beta's depth in the time that minimax took for depth 5, or for its last depth if less."""
    minimax_rows = [row for row in rows if row.algorithm == "minimax"][:_REFERENCE_DEPTH]
    if not minimax_rows:
        return None
    reference = minimax_rows[-1]
    timeout = _TIMEOUT_FACTOR * reference.seconds
    deepest_row = None
    next_depth_seconds = None
    for row in measure_depths([board], "alphabeta", MAX_DEPTH, timeout, evaluate, measure_memory=False):
        if not isinstance(row, Measurement):
            break
        if row.seconds > reference.seconds:
            next_depth_seconds = row.seconds
            break
        deepest_row = row
    if deepest_row is None:
        return None
    return EqualTimeResult(
        reference.depth, reference.seconds, deepest_row.depth, deepest_row.seconds, next_depth_seconds
    )


def find_best_case(rows: Sequence[Measurement]) -> BestCaseResult | None:
    """Return the leaf counts for the greatest even depth at which `rows` has both."""
    leaf_counts = {(row.algorithm, row.depth): row.leaves for row in rows}
    for half_depth in range(MAX_DEPTH // 2, 0, -1):
        ordered_leaves = leaf_counts.get(("alphabeta-ordered", 2 * half_depth))
        minimax_leaves = leaf_counts.get(("minimax", half_depth))
        if ordered_leaves and minimax_leaves:
            return BestCaseResult(2 * half_depth, ordered_leaves, half_depth, minimax_leaves)
    return None
