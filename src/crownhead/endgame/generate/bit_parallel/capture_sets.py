"""Capture sets: the sets of pieces whose capture reduces a side material to a given *remainder*."""

from typing import Annotated, Any, Protocol

import numpy as np

from crownhead.endgame.format.index import get_leading_rank, get_placement_index
from crownhead.endgame.format.slices import SideMaterial
from crownhead.endgame.generate.bit_parallel.placements import (
    PLACEMENT_TABLE,
    PlacementTable,
    get_opponent_kings,
    get_opponent_squares,
)
from crownhead.endgame.generate.bit_parallel.routes import (
    FORBIDDEN,
    ROUTES,
    generate_route_table,
    get_route_priority,
)
from crownhead.jit import INT, VOID, cast_to_record, get_array_type, inline, kernel, popcount
from crownhead.jit.records import create_dtype
from crownhead.rules.bitboard import WHITE


class CaptureSet(Protocol):
    """A set of victims, the kings among them, and the index range of the routes that capture them."""

    victims: int
    kings: int
    first: Annotated[int, np.int32]
    stop: Annotated[int, np.int32]


CAPTURE_SET = create_dtype(CaptureSet)
CAPTURE_SETS = get_array_type(CAPTURE_SET)
PARENT_PLACEMENTS = get_array_type(np.int32, 2)
_INT64_ARRAY = get_array_type(np.int64)
# An upper bound for 2 jumper types times the 35 orderings of three kings among seven victims.
_MAX_PRIORITIES = 128


@inline
def _add_priority(priorities: Any, priority: int) -> None:
    index = 0
    while priorities[index] != FORBIDDEN and priorities[index] != priority:
        index += 1
    priorities[index] = priority


@kernel(INT(_INT64_ARRAY, _INT64_ARRAY, ROUTES, INT, INT, INT, CAPTURE_SETS, _INT64_ARRAY))
def _list_capture_sets(
    victim_sets: Any,
    starts: Any,
    routes: Any,
    captured_king_count: int,
    min_rank: int,
    max_rank: int,
    capture_sets: Any,
    priorities: Any,
) -> int:
    """Count the capture sets whose leading rank is in `[min_rank, max_rank]`, and write those that fit."""
    count = 0
    for index in range(len(victim_sets)):
        victims = kings = victim_sets[index]
        for _ in range(1 << popcount(victims)):
            if (
                popcount(kings) == captured_king_count
                and min_rank <= get_leading_rank(victims ^ kings, WHITE) <= max_rank
            ):
                if count < len(capture_sets):
                    capture_set = capture_sets[count]
                    capture_set.victims = victims
                    capture_set.kings = kings
                    capture_set.first = starts[index]
                    capture_set.stop = starts[index + 1]
                    for route in routes[capture_set.first : capture_set.stop]:
                        _add_priority(priorities, get_route_priority(route, victims, kings))
                count += 1
            kings = kings - 1 & victims
    return count


@kernel(VOID(CAPTURE_SETS, INT, INT, INT, INT, PARENT_PLACEMENTS))
def _list_parent_placements(
    capture_sets: Any,
    remainder_address: int,
    has_remainder: int,
    side_code: int,
    sentinel_index: int,
    parent_placements: Any,
) -> None:
    remainder = cast_to_record(remainder_address, PLACEMENT_TABLE)
    for index in range(len(capture_sets)):
        victims = capture_sets[index].victims
        captured_kings = capture_sets[index].kings
        for placement in range(remainder.placement_count):
            squares = get_opponent_squares(remainder, placement)
            kings = get_opponent_kings(remainder, placement) | captured_kings
            if squares & victims or (has_remainder and not squares):
                parent_placements[index, placement] = sentinel_index
            else:
                parent_placements[index, placement] = get_placement_index(
                    (squares | victims) ^ kings, kings, WHITE, side_code
                )


class CaptureSets:
    """The captures that reduce `side_material` to `remainder`.

    `parent_placements[capture_set, remainder_placement]` is the placement before the capture, or the index of
    the sentinel line if there is none. `priorities` lists the capture priorities that occur.
    """

    def __init__(self, side_material: SideMaterial, remainder: PlacementTable, crowning: int) -> None:
        routes = generate_route_table(side_material.pieces - remainder.material.pieces, crowning)
        rank_range = (
            side_material.rank if remainder.material.rank < side_material.rank else 0,
            side_material.rank,
        )
        arguments = (*routes, side_material.kings - remainder.material.kings, *rank_range)
        priorities = np.full(_MAX_PRIORITIES, FORBIDDEN)
        self.routes = routes.records
        self.records = np.empty(
            _list_capture_sets(*arguments, np.empty(0, CAPTURE_SET), priorities), CAPTURE_SET
        )
        _list_capture_sets(*arguments, self.records, priorities)
        self.priorities: list[int] = priorities[priorities != FORBIDDEN].tolist()
        self.max_route_count = int(np.max(self.records["stop"] - self.records["first"], initial=0))
        self.parent_placements = np.empty((len(self.records), remainder.material.placement_count), np.int32)
        _list_parent_placements(
            self.records,
            remainder.address,
            remainder.material.pieces,
            side_material.code,
            side_material.placement_count,
            self.parent_placements,
        )
        self.nbytes = int(self.records.nbytes + self.parent_placements.nbytes)
