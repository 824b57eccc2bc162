"""The results of positions with a jump, computed from the tables with fewer pieces.

A jump's result depends on the mover's placement and the opponent's *remainder*, not on the captured pieces.
For each set of victims, the jumps of a strip are gathered against a strip of remainders, transposed, and
propagated to every placement that consists of a remainder plus the victims.

In variants with capture priorities, jumps are applied in ascending priority. Each priority first resets the
positions in which it has a jump, which discards the results of lower priorities.
"""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from crownhead.endgame.format.dimensions import SIDE_CODE_COUNT, STRIP_BITS, STRIP_SIZE
from crownhead.endgame.format.index import encode_side_material, get_placement_index
from crownhead.endgame.format.slices import SideMaterial
from crownhead.endgame.generate.bit_parallel.capture_sets import (
    CAPTURE_SETS,
    PARENT_PLACEMENTS,
    CaptureSet,
    CaptureSets,
)
from crownhead.endgame.generate.bit_parallel.placements import (
    FULL_MASK,
    KINGS,
    LINE_WORDS,
    MEN,
    MIRROR,
    PIECES,
    PLACEMENT_TABLE,
    SHIFTS,
    PlacementRecord,
    PlacementTable,
    Planes,
    allocate_transpose_buffer,
    can_man_jump,
    get_line_address,
    get_opponent_squares,
    get_strip_masks,
    has_bit,
    load_mask,
    mask_unoccupied,
)
from crownhead.endgame.generate.bit_parallel.routes import ROUTES, Route, get_route_priority
from crownhead.jit import (
    INT,
    VOID,
    allocate_aligned,
    cast_to_pointer,
    cast_to_record,
    find_lowest_bit,
    get_array_type,
    inline,
    kernel,
    subroutine,
)
from crownhead.jit.records import create_dtype
from crownhead.jit.vector512 import (
    HALF_WORDS,
    VECTOR_BYTES,
    broadcast_halves,
    has_set_bits,
    load_vector,
    store_vector,
    swap_halves,
    transpose_bit_matrices,
)
from crownhead.rules.bitboard import BLACK
from crownhead.rules.compiled import RULES
from crownhead.rules.diagonals import ALL_SQUARES
from crownhead.rules.ruleset import Priority


class _Jump(Protocol):
    """One jump of one placement. `free_squares` excludes the mover's other pieces and the victims."""

    lane: int
    line: int
    stride: int
    route: int
    free_squares: int


_JUMP = create_dtype(_Jump)
_MIN_TRANSPOSE_PAIRS = 600  # with fewer (jump, remainder) pairs, per-bit updates beat a transposition
_FLYING_KINGS = RULES.flying_kings
_CROWNS_IN_PASSING = RULES.crowns_in_passing
_MEN_JUMP_KINGS = RULES.men_jump_kings
# If true, a longer jump later resets the result of an incomplete jump.
_MUST_TAKE_MOST = Priority.MOST_PIECES in RULES.priority
_VICTIM_TYPE_MATTERS = not _MEN_JUMP_KINGS or Priority.KINGS_SOONEST in RULES.priority


@inline
def _mask_route_jumpers(masks: int, route: Route, victims: int) -> Any:
    """Return the mask of a strip's placements that have the jumper of `route` and do not block its path."""
    return load_mask(masks, (KINGS if route.by_king else MEN) + route.origin) & mask_unoccupied(
        masks, route.path | victims
    )


@subroutine
def _list_jumps(
    mover: PlacementRecord,
    strip: int,
    routes: Any,
    capture_set: CaptureSet,
    priority: int,
    tables: Any,
    scratch: int,
    jumps: Any,
) -> int:
    """Write the jumps of `strip` over `capture_set` that have `priority`, and return their count."""
    masks = get_strip_masks(mover, strip)
    jump_count = 0
    for index in range(capture_set.first, capture_set.stop):
        route = routes[index]
        if get_route_priority(route, capture_set.victims, capture_set.kings) != priority:
            continue
        store_vector(scratch, _mask_route_jumpers(masks, route, capture_set.victims))
        origin = 1 << route.origin
        end = 1 << route.end
        for word in range(HALF_WORDS):
            remaining_lanes = cast_to_pointer(scratch, np.int64)[word]
            while remaining_lanes:
                lane = word << 6 | find_lowest_bit(remaining_lanes)
                remaining_lanes &= remaining_lanes - 1
                other_pieces = (
                    cast_to_pointer(mover.squares[BLACK], np.int64)[strip << STRIP_BITS | lane] ^ origin
                )
                kings = cast_to_pointer(mover.kings[BLACK], np.int64)[strip << STRIP_BITS | lane] & ~origin
                kings |= end if route.ends_as_king else 0
                men = (other_pieces | end) ^ kings
                side_code = encode_side_material(men, kings, BLACK)
                jump = jumps[jump_count]
                jump.line = (
                    tables[side_code, 0] + get_placement_index(men, kings, BLACK, side_code) * VECTOR_BYTES
                )
                jump.lane = lane
                jump.stride = tables[side_code, 1]
                jump.route = index
                jump.free_squares = ALL_SQUARES & ~(other_pieces | capture_set.victims)
                jump_count += 1
    return jump_count


@inline
def _mask_capturable(masks: int, square: int, direction: int, free_squares: int, is_king: bool) -> Any:
    """Return the mask of remainders with a piece that can be captured from `square` in `direction`."""
    capturable = broadcast_halves(0, 0)
    blocked = broadcast_halves(0, 0)
    victim = square + SHIFTS[direction]
    victim_mask_offset = PIECES if is_king or _MEN_JUMP_KINGS else MEN
    while (
        (is_king or can_man_jump(direction))
        and has_bit(free_squares, victim)
        and has_bit(free_squares, victim + SHIFTS[direction])
    ):
        landing_blocked = load_mask(masks, PIECES + MIRROR - victim - SHIFTS[direction])
        capturable |= load_mask(masks, victim_mask_offset + MIRROR - victim) & ~(landing_blocked | blocked)
        if not (_FLYING_KINGS and is_king):
            break
        blocked |= load_mask(masks, PIECES + MIRROR - victim)
        victim += SHIFTS[direction]
    return capturable


@inline
def _mask_forced_continuations(masks: int, route: Route, free_squares: int) -> Any:
    """Return the mask of remainders against which `route` must continue from a final landing square."""
    is_king = route.by_king or (_CROWNS_IN_PASSING and route.ends_as_king)
    square = int(np.int64(route.nearest_end))
    direction = int(np.int64(route.direction))
    forced = _mask_capturable(masks, square, direction, free_squares, is_king)
    blocked = broadcast_halves(0, 0)
    while has_bit(free_squares, square):
        blocked |= load_mask(masks, PIECES + MIRROR - square)
        for turn in (1, 3):
            forced |= _mask_capturable(masks, square, direction ^ turn, free_squares, is_king) & ~blocked
        if not (_FLYING_KINGS and is_king):
            break
        square += SHIFTS[direction]
    return forced


@inline
def _load_jump_results(jump: _Jump, routes: Any, remainder_strip: int, masks: int) -> Any:
    """Return the results of `jump` against a strip of remainders, or 0 where it is blocked or incomplete."""
    results = load_vector(jump.line + remainder_strip * jump.stride)
    route = routes[jump.route]
    remaining_path = route.path & ~(1 << route.end)
    while remaining_path:
        results &= ~load_mask(masks, PIECES + MIRROR - find_lowest_bit(remaining_path))
        remaining_path &= remaining_path - 1
    if not _MUST_TAKE_MOST:
        results &= ~_mask_forced_continuations(masks, route, jump.free_squares)
    return swap_halves(results)


@subroutine
def _propagate_jumps(
    jumps: Any,
    routes: Any,
    remainder: PlacementRecord,
    strip: int,
    parent_placements: Any,
    lines: int,
    buffer: int,
) -> None:
    """Update the mover's `lines` with the results of `jumps` against one `strip` of remainders."""
    masks = get_strip_masks(remainder, strip)
    if len(jumps) * len(parent_placements) < _MIN_TRANSPOSE_PAIRS:
        results = cast_to_pointer(buffer, np.int64)
        for jump in jumps:
            store_vector(buffer, _load_jump_results(jump, routes, strip, masks))
            column = lines + 8 * (jump.lane >> 6)
            bit = jump.lane & 63
            for index in range(len(parent_placements)):
                word = index >> 6
                shift = index & 63
                line = cast_to_pointer(column + parent_placements[index] * VECTOR_BYTES, np.int64)
                line[0] &= ~((results[word] >> shift & 1) << bit)
                line[HALF_WORDS] &= ~((results[HALF_WORDS + word] >> shift & 1) << bit)
        return
    for row in range(STRIP_SIZE):
        store_vector(buffer + row * VECTOR_BYTES, broadcast_halves(0, 0))
    for jump in jumps:
        address = buffer + jump.lane * VECTOR_BYTES
        store_vector(address, load_vector(address) | _load_jump_results(jump, routes, strip, masks))
    transpose_bit_matrices(buffer, STRIP_SIZE)
    for index in range(len(parent_placements)):
        address = lines + parent_placements[index] * VECTOR_BYTES
        store_vector(address, load_vector(address) & ~load_vector(buffer + index * VECTOR_BYTES))


@kernel(
    VOID(
        *[INT] * 6,
        ROUTES,
        CAPTURE_SETS,
        PARENT_PLACEMENTS,
        get_array_type(np.int64, 2),
        get_array_type(_JUMP),
    )
)
def _apply_jumps(
    planes: int,
    mover_address: int,
    other_address: int,
    remainder_address: int,
    priority: int,
    buffer: int,
    routes: Any,
    capture_sets: Any,
    parent_placements: Any,
    tables: Any,
    jumps: Any,
) -> None:
    mover = cast_to_record(mover_address, PLACEMENT_TABLE)
    other = cast_to_record(other_address, PLACEMENT_TABLE)
    remainder = cast_to_record(remainder_address, PLACEMENT_TABLE)
    for strip in range(mover.strip_count):
        lines = get_line_address(planes, other, strip, 0)
        jump_count = 0
        for index in range(len(capture_sets)):
            if (
                _VICTIM_TYPE_MATTERS
                or not index
                or capture_sets[index].victims != capture_sets[index - 1].victims
            ):
                jump_count = _list_jumps(
                    mover, strip, routes, capture_sets[index], priority, tables, buffer, jumps
                )
            for remainder_strip in range(remainder.strip_count if jump_count else 0):
                strip_parents = parent_placements[
                    index, remainder_strip << STRIP_BITS : remainder_strip + 1 << STRIP_BITS
                ]
                _propagate_jumps(
                    jumps[:jump_count], routes, remainder, remainder_strip, strip_parents, lines, buffer
                )


@kernel(VOID(*[INT] * 5, ROUTES, CAPTURE_SETS, PARENT_PLACEMENTS, get_array_type(np.int64)))
def _reset_lower_priorities(
    planes: int,
    mover_address: int,
    other_address: int,
    priority: int,
    jumpers: int,
    routes: Any,
    capture_sets: Any,
    parent_placements: Any,
    paths: Any,
) -> None:
    mover = cast_to_record(mover_address, PLACEMENT_TABLE)
    other = cast_to_record(other_address, PLACEMENT_TABLE)
    for strip in range(mover.strip_count):
        masks = get_strip_masks(mover, strip)
        for index in range(len(capture_sets)):
            capture_set = capture_sets[index]
            route_count = 0
            for route in routes[capture_set.first : capture_set.stop]:
                if (
                    route.end == route.nearest_end
                    and get_route_priority(route, capture_set.victims, capture_set.kings) == priority
                ):
                    route_jumpers = _mask_route_jumpers(masks, route, capture_set.victims)
                    store_vector(jumpers + route_count * VECTOR_BYTES, route_jumpers)
                    paths[route_count] = route.path
                    route_count += has_set_bits(route_jumpers)
            for placement in parent_placements[index, : parent_placements.shape[1] if route_count else 0]:
                if placement != other.placement_count:
                    remainder = get_opponent_squares(other, placement) ^ capture_set.victims
                    jumping = broadcast_halves(0, 0)
                    for route_index in range(route_count):
                        is_open = load_mask(masks, 0 if paths[route_index] & remainder else FULL_MASK)
                        jumping |= load_vector(jumpers + route_index * VECTOR_BYTES) & is_open
                    address = get_line_address(planes, other, strip, placement)
                    store_vector(address, load_vector(address) | jumping & mask_unoccupied(masks, remainder))


def reset_lower_priorities(
    planes: Planes, mover: PlacementTable, other: PlacementTable, capture_sets: CaptureSets, priority: int
) -> None:
    """Reset to a loss every position that has a jump of `priority` in `capture_sets`."""
    jumpers = allocate_aligned(capture_sets.max_route_count * LINE_WORDS, np.int64)
    paths = np.empty(capture_sets.max_route_count, int)
    addresses = planes.ctypes.data, mover.address, other.address
    _reset_lower_priorities(
        *addresses,
        priority,
        jumpers.ctypes.data,
        capture_sets.routes,
        capture_sets.records,
        capture_sets.parent_placements,
        paths,
    )


def apply_jumps(
    planes: Planes,
    placement_tables: tuple[PlacementTable, PlacementTable, PlacementTable],
    capture_sets: CaptureSets,
    priority: int,
    children: Mapping[SideMaterial, Planes],
) -> None:
    """Update `planes` with the results of the jumps of `priority`.

    `placement_tables` are those of the mover, the opponent and its remainder. `children` maps the mover's
    side material after the jump to the successor table.
    """
    tables = np.zeros((SIDE_CODE_COUNT, 2), np.int64)
    buffer = allocate_transpose_buffer()
    for side_material, child in children.items():
        tables[side_material.code] = child.ctypes.data, (side_material.placement_count + 1) * VECTOR_BYTES
    mover, other, remainder = placement_tables
    addresses = planes.ctypes.data, mover.address, other.address, remainder.address
    jumps = np.empty(capture_sets.max_route_count * STRIP_SIZE, _JUMP)
    _apply_jumps(
        *addresses,
        priority,
        buffer.ctypes.data,
        capture_sets.routes,
        capture_sets.records,
        capture_sets.parent_placements,
        tables,
        jumps,
    )
