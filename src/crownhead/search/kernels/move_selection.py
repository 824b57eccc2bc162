"""The random choices and limits of the levels and the opening book, shared by `Engine` and the exports.

The host supplies each random number as `uniform`, in [0, 1). A limit of 0 means no limit.
"""

from collections.abc import Sequence

from crownhead.jit.records import RecordArray
from crownhead.jit.shared import shared
from crownhead.rules.bitboard import Position
from crownhead.search.kernels.stop_rule import clamp_limit

_MIN_ENDGAME_CONVERSION_LEVEL = 3
_WON_ENDGAME_NODES = 10_000
_MAX_SKILL_NODES = 1_000_000  # reached only on boards that are crowded with flying kings
_NOISY_MULTI_PV = 3
_NOISELESS_MAX_PIECES = 10
# Without a book, the first moves differ in value by more than they differ in quality.
_FIRST_MOVE_NOISE = 12


@shared
def select_level(level: float, uniform: float) -> int:
    """Return the integer level for one move: 2.25 gives 3 with probability 0.25, and otherwise 2."""
    return int(level) + (uniform < level - int(level))


@shared
def create_skill(
    level: int, depth: int, depth_drop_probability: float, evaluation_noise: int, depth_limit: int
) -> tuple[int, float, int, bool]:
    """Return the fields of a `skill.Skill` for `level`, with its `depth` capped at `depth_limit`."""
    converts_endgames = level >= _MIN_ENDGAME_CONVERSION_LEVEL
    return clamp_limit(depth_limit, depth), depth_drop_probability, evaluation_noise, converts_endgames


@shared
def get_skill_node_limit(node_limit: int) -> int:
    """Return the node limit of a skill-limited search."""
    return clamp_limit(node_limit, _MAX_SKILL_NODES)


@shared
def get_won_endgame_node_limit(node_limit: int) -> int:
    """Return the node limit of the full search with which a skill-limited level converts a won endgame."""
    return clamp_limit(node_limit, _WON_ENDGAME_NODES)


@shared
def get_level_multi_pv(is_max_level: bool, piece_count: int, start_piece_count: int) -> int:
    """Return the number of lines among which a level that uses the full search chooses with noise."""
    is_noisy = piece_count == start_piece_count or (not is_max_level and piece_count > _NOISELESS_MAX_PIECES)
    return _NOISY_MULTI_PV if is_noisy else 1


@shared
def get_max_root_noise(evaluation_noise: int, position: Position, start_position: Position) -> int:
    """Return the noise amplitude for the lines at `position`, given the level's `evaluation_noise`."""
    is_first_move = position.own in (start_position.own, start_position.opponent)
    return _FIRST_MOVE_NOISE if is_first_move else evaluation_noise


@shared
def compute_noise(max_noise: int, uniform: float) -> float:
    """Return an offset that is uniformly distributed in [-`max_noise`, `max_noise`)."""
    return max_noise * (2 * uniform - 1)


@shared
def select_book_move(weights: Sequence[float] | RecordArray, uniform: float) -> int:
    """Return an index into the non-empty `weights`, with a probability proportional to its weight."""
    total_weight = 0.0
    for weight in weights:
        total_weight += weight
    cumulative_weight = 0.0
    for index in range(len(weights) - 1):
        cumulative_weight += weights[index]
        if cumulative_weight > uniform * total_weight:
            return index
    return len(weights) - 1
