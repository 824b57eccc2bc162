"""`MoveGenerator`: the Python interface to one variant's rule kernels."""

import functools
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np

from crownhead.errors import InvalidArgumentError
from crownhead.jit.objects import create_builtin
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.fen import FenCodec, get_fen_codec
from crownhead.rules.legal_moves import LegalMoves, get_legal_moves_class
from crownhead.rules.move import Move, VariantMove, decode_move
from crownhead.rules.move_encoding import (
    CODE_BYTES,
    MAX_MOVES,
    MERGE_ROUTES,
    STEP_INDEX_SHIFT,
    MoveList,
    get_move_layout,
)
from crownhead.rules.ruleset import Rules

type RawPosition = tuple[int, int, int, int]  # the fields of a `Position` in a plain tuple, which is faster

_MOVE_CACHE_SIZE = 1 << 15
_MIN_REPETITION_PLIES = 4  # a position cannot recur in fewer


# These classes declare their members' types. The templates import this package, and mypy cannot infer a type
# across that import cycle.
class _MovegenKernels(KernelModule):
    module = "rules.movegen"
    generate_routes_unpacked: Callable[[int, int, int, int, MoveList, int], int]


class _ApplyKernels(KernelModule):
    module = "rules.apply_kernels"
    apply_move_unpacked: Callable[[int, int, int, int, int, int], RawPosition]
    apply_move_if_legal: Callable[[int, int, int, int, int, int, MoveList], RawPosition]


class _BoardKernels(KernelModule):
    module = "rules.board_kernels"
    generate_legal_moves: Callable[[int, int], int]
    play_move: Callable[[int, int], int]
    find_board_termination: Callable[[int, int], int]


class DrawKernels(KernelModule):
    module = "rules.draw_kernels"
    init_counters_unpacked: Callable[[int, int, int, int, int], int]
    update_counters_unpacked: Callable[[int, int, int, int, int, int], int]
    read_clocks_unpacked: Callable[[int, int, int, int, int], tuple[int, int]]
    read_draw_clock: Callable[[int], int]


class KernelContext(NamedTuple):
    """The objects that `board_kernels` reads, by their indices."""

    squares_by_bit: bytes
    steps: list[Move | None]  # the interned steps: see `STEP_INDEX_SHIFT`
    moves_class: type[LegalMoves]
    decode_key: Callable[[bytes], Move]
    raise_overflow: Callable[[int], NoReturn]
    crowning_mask: int
    code_attribute: str = "code"


class MoveGenerator:
    """Loads a variant's kernels, and decodes their move codes to `Move` objects. See `get_move_generator`."""

    # `board_kernels` describes these three functions.
    generate_legal_moves: Callable[[RawPosition], LegalMoves]
    play_move: Callable[[RawPosition, int, int, LegalMoves, object], tuple[RawPosition, int, int] | None]
    find_termination: Callable[[RawPosition, int, int, LegalMoves, list[Any]], int]

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.crowning_mask = rules.crowning_mask
        self.start_position = rules.start_position
        self.layout = get_move_layout(rules.grid)
        self.min_draw_counters = min(rules.draw_plies, _MIN_REPETITION_PLIES * (rules.repetitions - 1))
        """The least value of the packed draw counters at which a draw is possible."""
        notation = rules.notation
        self.bits_by_square = {square: notation.get_bit(square) for square in rules.grid.squares}
        self._grid = rules.grid
        self._names_by_square = {square: name for name, square in notation.squares_by_name.items()}
        self._steps: list[Move | None] = [None] * (1 << 2 * STEP_INDEX_SHIFT)
        self._get_hop_path = functools.cache(self._compute_hop_path)
        self.decode_short_move: Callable[[int], Move] = (
            decode_move if rules.has_english_moves else functools.cache(self._decode_renumbered_move)
        )

        squares_by_bit = bytearray(rules.grid.bit_width)
        for square, bit in self.bits_by_square.items():
            squares_by_bit[bit.bit_length() - 1] = square
        context = KernelContext(
            bytes(squares_by_bit),
            self._steps,
            get_legal_moves_class(notation),
            functools.lru_cache(_MOVE_CACHE_SIZE)(self._decode_key),
            _raise_overflow,
            self.crowning_mask,
        )
        kernels = kernels_for(rules, _BoardKernels)
        self.generate_legal_moves = create_builtin(kernels.generate_legal_moves, context)
        self.play_move = create_builtin(kernels.play_move, context)
        self.find_termination = create_builtin(kernels.find_board_termination, context)
        self._generate_routes = kernels_for(rules, _MovegenKernels).generate_routes_unpacked

    # A `Board` rarely needs the following kernels, so they load lazily.
    @functools.cached_property
    def apply_move_unpacked(self) -> Callable[[int, int, int, int, int, int], RawPosition]:
        return kernels_for(self.rules, _ApplyKernels).apply_move_unpacked

    @functools.cached_property
    def apply_move_if_legal(self) -> Callable[[int, int, int, int, int, int, MoveList], RawPosition]:
        return kernels_for(self.rules, _ApplyKernels).apply_move_if_legal

    @functools.cached_property
    def fen_codec(self) -> FenCodec:
        return get_fen_codec(self.rules)

    @functools.cached_property
    def draw_kernels(self) -> DrawKernels:
        return kernels_for(self.rules, DrawKernels)

    def apply_move(self, position: RawPosition, move: Move) -> RawPosition:
        """Return the position after `move`, which must come from `generate_legal_moves(position)`."""
        return self.apply_move_unpacked(*position, move.code, self.crowning_mask)

    def allocate_move_list(self) -> MoveList:
        """Return an uninitialized array that can hold the move codes of any position."""
        return np.empty(MAX_MOVES[self._grid], np.int64)

    def create_step(self, origin: int, destination: int) -> Move | None:
        """Return the step from `origin` to `destination`, or `None` if they share no diagonal."""
        start, end = map(self.rules.notation.convert_square, (origin, destination))
        start_row, start_column = self._grid.get_coordinates(start)
        end_row, end_column = self._grid.get_coordinates(end)
        if not 0 < abs(start_row - end_row) == abs(start_column - end_column):
            return None
        code = self._grid.create_mask((start, end)) | (end < start) << self.layout.flag
        return self._intern_step(code, origin, destination)

    def can_move(self, position: RawPosition, scratch: MoveList) -> bool:
        """Return whether the side to move has a legal move. `scratch` comes from `allocate_move_list`."""
        return bool(self._generate_routes(*position, scratch, MERGE_ROUTES))

    def _decode_key(self, key: bytes) -> Move:
        """Return the move for `key`. `move_encoding` describes a move key."""
        code = int.from_bytes(key[-CODE_BYTES:], "little")
        squares = tuple(key[: -CODE_BYTES - 1])
        if not code >> self.layout.route:
            return self._intern_step(code, *squares)
        return decode_move(code) if self.rules.has_english_moves else self._create_move(code, squares)

    def _intern_step(self, code: int, origin: int, destination: int) -> Move:
        index = origin << STEP_INDEX_SHIFT | destination
        if (step := self._steps[index]) is None:
            is_english = self.rules.has_english_moves
            step = decode_move(code) if is_english else self._create_move(code, (origin, destination))
            self._steps[index] = step
        return step

    def _decode_renumbered_move(self, code: int) -> Move:
        squares = tuple(map(self.rules.notation.convert_square, decode_move(code).squares))
        return self._create_move(code, squares)

    def _compute_hop_path(self, start: int, end: int) -> tuple[int, ...]:
        """Return the squares from `start`, exclusive, to `end`, inclusive, in the variant's numbering."""
        convert_square = self.rules.notation.convert_square
        between = self._grid.list_squares_between(convert_square(start), convert_square(end))
        return *map(convert_square, between), end

    def _create_move(self, code: int, squares: tuple[int, ...]) -> Move:
        """Return the move `code`, whose route in the variant's numbering is `squares`."""
        path = squares[:1]
        captured = []
        endpoints = squares[0], squares[-1]
        for start, end in itertools.pairwise(squares):
            hop_path = self._get_hop_path(start, end)
            path += hop_path
            for square in hop_path:
                if code & self.bits_by_square[square] and square not in endpoints:
                    captured.append(square)
                    break
        separator = self.rules.notation.jump_separator if captured else "-"
        text = separator.join([self._names_by_square[square] for square in squares])
        return VariantMove(code, squares, tuple(captured), path, text)


def _raise_overflow(capacity: int) -> NoReturn:
    raise InvalidArgumentError(f"the position exceeds the limit of {capacity - 1:,} legal moves")


@functools.cache
def get_move_generator(rules: Rules) -> MoveGenerator:
    """Return the shared generator for `rules`. The first call compiles or loads its kernels."""
    return MoveGenerator(rules)
