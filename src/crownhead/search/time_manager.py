"""Time management: the soft and hard limits of one move. `Engine` and the exports share these functions."""

import math
from typing import NamedTuple

from crownhead.jit.shared import shared

NEUTRAL_INSTABILITY = 1.0
_DEFAULT_MOVES_TO_GO = 22
_MOVE_OVERHEAD_SECONDS = 0.02  # left on the clock for transmitting the move
_FULL_VALUE_DROP = 15  # in hundredths of a man: the drop that adds the most instability
# The soft limit as a fraction of the time per move. An iteration takes about half as long as all the earlier
# ones together, so one that starts at 0.7 of that time ends close to it.
_SOFT_LIMIT_BASE = 0.45
_SOFT_LIMIT_PER_INSTABILITY = 0.85


class TimeControl(NamedTuple):
    """The time fields of a `Limit`. If unset, `time` and `clock` are infinite and `moves_to_go` is 0."""

    time: float
    clock: float
    increment: float
    moves_to_go: int


@shared
def compute_instability(
    alternative_node_fraction: float, has_best_move_changed: bool, value_drop: int
) -> float:
    """Return the best-move instability after an iteration, from 0 to 2.

    The first term is the fraction of the nodes spent on alternatives to the best move, or 1 if the best move
    changed. The second grows with `value_drop`, the fall of the best value since the previous iteration.
    """
    move_instability = 1.0 if has_best_move_changed else alternative_node_fraction
    return move_instability + max(0.0, min(value_drop / _FULL_VALUE_DROP, 1.0))


@shared
def compute_time_limits(time_control: TimeControl, instability: float) -> tuple[float, float]:
    """Return the soft and hard limits in seconds.

    No iteration starts after the soft limit, and the search is aborted at the hard limit. With a game clock,
    the soft limit grows with `instability`.
    """
    time, clock, increment, moves_to_go = time_control
    if clock == math.inf:
        return time, time
    available_seconds = max(clock - _MOVE_OVERHEAD_SECONDS, clock / 4)
    move_count = min(moves_to_go if moves_to_go else _DEFAULT_MOVES_TO_GO, _DEFAULT_MOVES_TO_GO)
    seconds_per_move = available_seconds / move_count + increment
    hard_limit = min(3 * seconds_per_move, available_seconds * (0.9 if move_count == 1 else 0.5), time)
    soft_limit = (_SOFT_LIMIT_BASE + _SOFT_LIMIT_PER_INSTABILITY * instability) * seconds_per_move
    return min(soft_limit, hard_limit), hard_limit
