"""Placement tables: the bitboards of each placement of a side material, and per-square masks over them."""

import contextlib
import mmap
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from crownhead.endgame.format.dimensions import STRIP_BITS, STRIP_SIZE
from crownhead.endgame.format.index import KING_SPANS, encode_side_material, get_placement_index
from crownhead.endgame.format.slices import SideMaterial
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
)
from crownhead.jit.records import RecordArray, create_dtype
from crownhead.jit.stack import allocate_stack_array
from crownhead.jit.vector512 import HALF_WORDS, VECTOR_BYTES, broadcast_halves, load_vector, store_vector
from crownhead.rules.bitboard import BLACK, WHITE, Position
from crownhead.rules.compiled import RULES
from crownhead.rules.diagonals import ALL_SQUARES, BOARD_BITS, LONG_SHIFT, SHORT_SHIFT
from crownhead.rules.movegen import BLOCKED_SIDE_WINS, MUST_JUMP, apply_move, generate_steps

Planes = NDArray[np.int64]
LINE_WORDS = 2 * HALF_WORDS
MEN_STEPS = 1
KING_STEPS = 2
_MIN_MAPPED_WORDS = 1 << 17


class PlacementRecord(Protocol):
    """The view of a `PlacementTable` that kernels access."""

    placement_count: int
    strip_count: int
    strips_per_band: int  # king steps stay within one band
    width_bits: int
    # Per side, the address of each placement's bitboard (0 if unused).
    squares: Annotated[RecordArray, np.int64, 2]
    kings: Annotated[RecordArray, np.int64, 2]
    masks: int  # the address of the masks, which are grouped by strip


PLACEMENT_TABLE = create_dtype(PlacementRecord)
SHIFTS = (
    SHORT_SHIFT,
    LONG_SHIFT,
    -SHORT_SHIFT,
    -LONG_SHIFT,
)  # indexed by direction; men step in the first two
MIRROR = BOARD_BITS - 1  # `MIRROR - bit` is the same square from the opponent's perspective
_FLYING_KINGS = RULES.flying_kings
_MEN_JUMP_BACKWARDS = RULES.men_jump_backwards
_MEN_JUMP_KINGS = RULES.men_jump_kings
# The offsets of a strip's masks, each a line with two equal halves. After the first three, they are indexed
# by square, with this side as Black: the placements with a man there, with a king, with either, and with a
# piece that can jump over it (one mask per direction). If `STUCK_SIDE_WINS`, the last masks mark the
# placements with a piece that can step to the square.
_EMPTY_MASK, FULL_MASK, _VALID_MASK, MEN = range(4)
KINGS = MEN + BOARD_BITS
PIECES = MEN + 2 * BOARD_BITS
_JUMPERS = MEN + 3 * BOARD_BITS
_STEPPERS = _JUMPERS + 4 * BOARD_BITS
_MASK_COUNT = _STEPPERS + BOARD_BITS * BLOCKED_SIDE_WINS


def _trace_ray_backwards(square: int, shift: int) -> int:
    """Return the squares from which a flying king reaches `square` by repeating `shift`."""
    previous_square = square - shift
    return (
        1 << previous_square | _trace_ray_backwards(previous_square, shift)
        if previous_square >= 0 and ALL_SQUARES >> previous_square & 1
        else 0
    )


_BACKWARD_RAYS = np.array(
    [[_trace_ray_backwards(square, shift) for shift in SHIFTS] for square in range(BOARD_BITS)]
)


@inline
def has_bit(squares: int, bit: int) -> bool:
    """Return whether `bit` is set in `squares`. `bit` may be one step beyond either end of the board."""
    return squares >> (bit & 63) & 1 != 0


@inline
def can_man_jump(direction: int) -> bool:
    return _MEN_JUMP_BACKWARDS or direction < 2


@inline
def get_strip_masks(table: PlacementRecord, strip: int) -> int:
    return int(table.masks + strip * _MASK_COUNT * VECTOR_BYTES)


@inline
def load_mask(masks: int, index: int) -> Any:
    return load_vector(masks + index * VECTOR_BYTES)


@inline
def get_line_address(planes: int, other_table: PlacementRecord, strip: int, placement: int) -> int:
    """Return the address of a line, in `planes` whose rows are the placements of `other_table`."""
    return int(planes + (strip * (other_table.placement_count + 1) + placement) * VECTOR_BYTES)


@inline
def get_opponent_squares(table: PlacementRecord, placement: int) -> int:
    """Return the occupied squares of `placement` when its side is the opponent (White)."""
    return int(cast_to_pointer(table.squares[WHITE], np.int64)[placement])


@inline
def get_opponent_kings(table: PlacementRecord, placement: int) -> int:
    return int(cast_to_pointer(table.kings[WHITE], np.int64)[placement])


@inline
def mask_unoccupied(masks: int, squares: int) -> Any:
    """Return the mask of a strip's placements that have no piece on `squares`."""
    clear = load_mask(masks, _VALID_MASK)
    while squares:
        clear &= ~load_mask(masks, PIECES + find_lowest_bit(squares))
        squares &= squares - 1
    return clear


@inline
def _mask_jumpers(masks: int, victim: int, direction: int, opponent: int, kings: int) -> Any:
    """Return the mask of a strip's placements that can jump over `victim` in `direction`."""
    jumpers = load_mask(
        masks, _JUMPERS + 4 * victim + direction & has_bit(opponent, victim + SHIFTS[direction]) - 1
    )
    if not _MEN_JUMP_KINGS and kings >> victim & 1:
        jumpers &= ~load_mask(masks, MEN + max(0, victim - SHIFTS[direction]))
    if _FLYING_KINGS and _BACKWARD_RAYS[victim, direction] & opponent:
        # The jumper is the placement's nearest piece on the ray, and no opponent piece may be nearer.
        nearer = broadcast_halves(0, 0)
        square = victim - SHIFTS[direction]
        while not opponent >> square & 1:
            nearer = nearer | load_mask(masks, PIECES + square)
            square -= SHIFTS[direction]
        jumpers &= nearer
    return jumpers


@inline
def mask_legal_and_jumping(masks: int, other: PlacementRecord, placement: int) -> tuple[Any, Any]:
    """Return two masks of a strip: the placements disjoint from `placement`, and those with a jump."""
    opponent = get_opponent_squares(other, placement)
    kings = get_opponent_kings(other, placement)
    legal = load_mask(masks, _VALID_MASK if opponent else _EMPTY_MASK)
    jumping = broadcast_halves(0, 0)
    remaining = opponent
    while remaining:
        square = find_lowest_bit(remaining)
        remaining &= remaining - 1
        legal &= ~load_mask(masks, PIECES + square)
        for direction in range(4):
            jumping |= _mask_jumpers(masks, square, direction, opponent, kings)
    return legal, jumping


@inline
def mask_legal_and_quiet(masks: int, other: PlacementRecord, placement: int) -> tuple[Any, Any]:
    """Return two masks of a strip: the placements disjoint from `placement`, and those not forced to jump."""
    legal, jumping = mask_legal_and_jumping(masks, other, placement)
    return legal, legal & ~jumping if MUST_JUMP else legal


@inline
def mask_steppers(masks: int, opponent: int) -> Any:
    """Return the mask of a strip's placements that have an unblocked step. Requires `STUCK_SIDE_WINS`."""
    steppers = broadcast_halves(0, 0)
    remaining = ALL_SQUARES & ~opponent
    while remaining:
        steppers |= load_mask(masks, _STEPPERS + find_lowest_bit(remaining))
        remaining &= remaining - 1
    return steppers


@inline
def _set_mask_bit(masks: int, index: int, lane: int) -> None:
    words = cast_to_pointer(masks + index * VECTOR_BYTES, np.int64)
    words[lane >> 6] |= 1 << (lane & 63)
    words[HALF_WORDS + (lane >> 6)] = words[lane >> 6]


@inline
def _fill_mover_masks(masks: int, square: int, direction: int) -> None:
    """Record which placements can step to `square`, and which can jump over it, in `direction`."""
    origin = square - SHIFTS[direction]
    landing = square + SHIFTS[direction]
    if not has_bit(ALL_SQUARES, square) or not has_bit(ALL_SQUARES, origin):
        return
    if BLOCKED_SIDE_WINS:
        address = masks + (_STEPPERS + square) * VECTOR_BYTES
        movers = load_mask(masks, (PIECES if direction < 2 else KINGS) + origin)
        store_vector(address, load_vector(address) | movers & ~load_mask(masks, PIECES + square))
    if has_bit(ALL_SQUARES, landing):
        movers = load_mask(masks, (PIECES if can_man_jump(direction) else KINGS) + origin)
        blocked = broadcast_halves(0, 0)
        while _FLYING_KINGS and has_bit(ALL_SQUARES, origin - SHIFTS[direction]):
            blocked = blocked | load_mask(masks, PIECES + origin)
            origin -= SHIFTS[direction]
            movers |= load_mask(masks, KINGS + origin) & ~blocked
        store_vector(
            masks + (_JUMPERS + 4 * square + direction) * VECTOR_BYTES,
            movers & ~load_mask(masks, PIECES + landing),
        )


@kernel(VOID(INT))
def _fill_masks(address: int) -> None:
    table = cast_to_record(address, PLACEMENT_TABLE)
    for placement in range(table.placement_count):
        masks = get_strip_masks(table, placement >> STRIP_BITS)
        lane = placement & STRIP_SIZE - 1
        remaining = cast_to_pointer(table.squares[BLACK], np.int64)[placement]
        kings = cast_to_pointer(table.kings[BLACK], np.int64)[placement]
        if remaining:
            _set_mask_bit(masks, _VALID_MASK, lane)
        while remaining:
            square = find_lowest_bit(remaining)
            remaining &= remaining - 1
            _set_mask_bit(masks, (KINGS if kings >> square & 1 else MEN) + square, lane)
            _set_mask_bit(masks, PIECES + square, lane)
    for strip in range(table.strip_count):
        masks = get_strip_masks(table, strip)
        store_vector(masks + FULL_MASK * VECTOR_BYTES, broadcast_halves(-1, -1))
        for index in range(4 * BOARD_BITS):
            _fill_mover_masks(masks, index >> 2, index & 3)


@kernel(INT(INT, INT, INT, INT, get_array_type(np.int32, 2)))
def _list_steps(address: int, target_code: int, step_kinds: int, crowning: int, targets: Any) -> int:
    table = cast_to_record(address, PLACEMENT_TABLE)
    moves = allocate_stack_array()
    max_step_count = 0
    for placement in range(table.placement_count):
        own = cast_to_pointer(table.squares[BLACK], np.int64)[placement]
        kings = cast_to_pointer(table.kings[BLACK], np.int64)[placement]
        step_count = 0
        flying_kings = kings if _FLYING_KINGS else 0  # flying kings are only blockers here
        position = Position(own ^ flying_kings, flying_kings, kings, BLACK)
        for index in range(generate_steps(position, moves) if own else 0):
            if step_kinds & (KING_STEPS if moves[index] & position.kings else MEN_STEPS):
                child = apply_move(position, moves[index], crowning)
                men = child.opponent & ~child.kings
                if encode_side_material(men, child.kings, BLACK) == target_code:
                    targets[placement, step_count] = get_placement_index(men, child.kings, BLACK, target_code)
                    step_count += 1
        max_step_count = max(max_step_count, step_count)
    return max_step_count


class PlacementTable:
    """The owner of a `PLACEMENT_TABLE`, whose `address` is valid for the lifetime of this object."""

    def __init__(self, material: SideMaterial) -> None:
        self.material = material
        span = int(KING_SPANS[material.kings])
        self._by_side = np.zeros((2, 2, len(material.men_indices), span), np.int64)
        for side in (BLACK, WHITE):
            men = material.list_men_sets(side)[:, None]
            kings = material.list_king_sets(side)
            self._by_side[side, 0, :, : len(kings)] = np.where(men & kings, 0, men | kings)
            self._by_side[side, 1, :, : len(kings)] = kings
        self._masks = allocate_aligned(material.strip_count * _MASK_COUNT * LINE_WORDS, np.int64)
        sizes = material.placement_count, material.strip_count, material.strips_per_band, material.width_bits
        by_side = ([side[bitboard_type].ctypes.data for side in self._by_side] for bitboard_type in range(2))
        self._record = np.array([(*sizes, *by_side, self._masks.ctypes.data)], PLACEMENT_TABLE)
        self.address: int = self._record.ctypes.data
        _fill_masks(self.address)

    @property
    def nbytes(self) -> int:
        return int(self._by_side.nbytes + self._masks.nbytes)

    def get_bitboards(self, side: int) -> NDArray[np.int64]:
        """Return a two-row array: the occupied squares of each placement, and its kings."""
        return self._by_side[side].reshape(2, -1)  # type: ignore[no-any-return]

    def list_step_targets(
        self, target_material: SideMaterial, step_kinds: int, crowning: int
    ) -> NDArray[np.int32]:
        """Return, for each placement, the placements of `target_material` that one step reaches.

        Rows are padded with the index of the sentinel line. Steps of flying kings are excluded: see
        `flying_kings`.
        """
        short_king_count = 0 if _FLYING_KINGS else self.material.kings
        max_step_count = 2 * self.material.men * bool(step_kinds & MEN_STEPS) + 4 * short_king_count * bool(
            step_kinds & KING_STEPS
        )
        targets = np.full(
            (self.material.placement_count, max_step_count), target_material.placement_count, np.int32
        )
        return np.ascontiguousarray(
            targets[:, : _list_steps(self.address, target_material.code, step_kinds, crowning, targets)]
        )


def allocate_planes(mover: SideMaterial, other: SideMaterial) -> Planes:
    """Allocate zeroed planes. Large ones use `mmap`, since the heap would not release them to the OS."""
    word_count = mover.strip_count * (other.placement_count + 1) * LINE_WORDS
    if word_count < _MIN_MAPPED_WORDS:
        return allocate_aligned(word_count, np.int64).reshape(mover.strip_count, -1, LINE_WORDS)
    memory = mmap.mmap(-1, 8 * word_count, access=mmap.ACCESS_COPY)
    if hasattr(mmap, "MADV_HUGEPAGE"):
        with contextlib.suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(memory, np.int64).reshape(mover.strip_count, -1, LINE_WORDS)


def allocate_transpose_buffer() -> Planes:
    """Allocate the 256 lines of one bit-matrix transposition."""
    return allocate_aligned(STRIP_SIZE * LINE_WORDS, np.int64)
