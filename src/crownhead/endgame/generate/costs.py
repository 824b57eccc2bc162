"""Estimates of the time, disk space and memory that a build requires."""

from collections.abc import Iterable

import psutil

from crownhead.endgame.format.dimensions import STRIP_SIZE, get_king_span
from crownhead.endgame.format.slices import SideMaterial, Slice, count_indices
from crownhead.endgame.format.values import select_metric
from crownhead.errors import InvalidArgumentError
from crownhead.jit.vector512 import VECTOR_BYTES
from crownhead.rules.ruleset import Rules

BASE_MEMORY = 500 << 20  # the interpreter, the kernels and allocator overhead
_WORKER_MEMORY = 3 << 30  # the default budget per worker, if enough memory is installed
_PLACEMENT_BYTES = 250  # per placement: bitboards, masks, step targets and parent placements
_FLYING_KING_BYTES = 48  # per flying king in each king set: its entries in the move table
_ENCODER_BYTES = 80 << 20

# The (CPU seconds, disk bytes) per position, keyed by (piece count, piece count of the larger side).
_COSTS = {
    (2, 1): (1e-4, 25),
    (3, 2): (5e-6, 1.8),
    (4, 2): (1e-6, 0.3),
    (4, 3): (1e-6, 0.33),
    (5, 3): (7e-7, 0.29),
    (5, 4): (7e-7, 0.16),
    (6, 3): (1.5e-8, 0.075),
    (6, 4): (1.5e-8, 0.003),
    (6, 5): (1e-7, 0.002),
    (7, 4): (7e-9, 0.026),
    (7, 5): (1.5e-8, 0.001),
    (7, 6): (1e-7, 0.001),
    (8, 4): (9e-9, 0.06),
    (8, 5): (7e-9, 0.002),
    (8, 6): (1.5e-8, 0.001),
    (8, 7): (1e-7, 0.001),
}
# Flying kings have more moves, and more unbalanced endings are draws, so the tables compress less.
_FLYING_COSTS = _COSTS | {
    (6, 3): (2e-8, 0.03),
    (6, 4): (3e-8, 0.03),
    (6, 5): (3e-7, 0.002),
    (7, 4): (2.5e-8, 0.03),
}


def _get_position_cost(table_slice: Slice, rules: Rules) -> tuple[float, float]:
    return (_FLYING_COSTS if rules.flying_kings else _COSTS)[
        table_slice.pieces, table_slice.material.per_side
    ]


def estimate_seconds(table_slice: Slice, rules: Rules) -> float:
    return table_slice.position_count * _get_position_cost(table_slice, rules)[0]


def estimate_disk_bytes(slices: Iterable[Slice], rules: Rules) -> int:
    return round(
        sum(table_slice.position_count * _get_position_cost(table_slice, rules)[1] for table_slice in slices)
    )


def estimate_memory(table_slice: Slice, rules: Rules) -> int:
    """Return the approximate peak memory, in bytes, of solving `table_slice`."""
    plane_bytes = count_plane_bytes(*table_slice) + count_plane_bytes(*reversed(table_slice))
    tile_bytes = (
        4 * table_slice.first.strips_per_band * table_slice.second.strips_per_band * STRIP_SIZE * VECTOR_BYTES
    )
    decode_bytes = max(
        _count_child_bytes(other, side_material, rules) + count_plane_bytes(other, side_material)
        if side_material
        else _count_child_bytes(mover, other, rules)
        for mover, other in table_slice.tables
        for side_material in [None, *mover.list_after_advance(rules)]
    )
    distance_bytes = (
        plane_bytes + 2 * sum(count_indices(*sides) for sides in table_slice.tables)
        if select_metric(table_slice.pieces)
        else 0
    )
    placement_count = table_slice.first.placement_count + table_slice.second.placement_count
    flying_king_count = (
        sum(
            get_king_span(side_material.kings, rules.grid) * side_material.kings
            for side_material in table_slice
        )
        * rules.flying_kings
    )
    lookup_table_bytes = placement_count * _PLACEMENT_BYTES + flying_king_count * _FLYING_KING_BYTES
    return (
        plane_bytes
        + max(tile_bytes, decode_bytes, plane_bytes // 2)
        + distance_bytes
        + lookup_table_bytes
        + _ENCODER_BYTES
    )


def choose_memory_budget(requested_bytes: int | None, required_bytes: int, workers: int) -> int:
    """Return the memory budget in bytes. The default is at most half of the installed memory.

    The budget is never below `required_bytes`: a smaller limit raises `InvalidArgumentError`.
    """
    installed_bytes = int(psutil.virtual_memory().total)
    if (requested_bytes or installed_bytes) < required_bytes:
        limit_source = "--memory allows" if requested_bytes else "this machine has"
        raise InvalidArgumentError(
            f"this build needs {required_bytes / 1e9:.1f} GB of memory, and {limit_source} "
            f"{(requested_bytes or installed_bytes) / 1e9:.1f} GB. Reduce --pieces or --per-side"
        )
    return requested_bytes or max(
        required_bytes, min(installed_bytes // 2, BASE_MEMORY + workers * _WORKER_MEMORY)
    )


def count_plane_bytes(mover: SideMaterial, other: SideMaterial) -> int:
    return mover.strip_count * (other.placement_count + 1) * VECTOR_BYTES


def _count_child_bytes(mover: SideMaterial, other: SideMaterial, rules: Rules) -> int:
    """Return the peak size of the successor tables that a table's jumps need simultaneously."""
    remainders = [other._replace(kings=other.kings - 1)] if other.kings else []
    remainders += (
        [other._replace(men=other.men - 1, rank=other.rank if other.men > 1 else 0)] if other.men else []
    )
    return max(
        sum(count_plane_bytes(remainder, side_material) for side_material in mover.list_after_jump(1, rules))
        for remainder in remainders
    )
