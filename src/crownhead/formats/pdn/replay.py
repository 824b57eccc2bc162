"""Validation of a whole sequence of moves in one kernel call: the fast path for unannotated games."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from crownhead.errors import InvalidMoveError
from crownhead.formats.pdn.packed_routes import MAX_PACKED_HOPS, SQUARE_BITS
from crownhead.rules import Board, Move
from crownhead.rules.bitboard import Position
from crownhead.rules.board import create_board, find_moves_by_text
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.move import parse_route
from crownhead.rules.move_encoding import MAX_ROUTES, ROUTE_LOG_ROW_BYTES, MoveList
from crownhead.rules.move_generator import RawPosition, get_move_generator
from crownhead.rules.notation import Notation
from crownhead.rules.ruleset import Rules

_MAX_CACHED_MOVES = 1 << 16


class _ReplayKernels(KernelModule):
    module = "formats.pdn.replay_kernel"
    replay_routes: Callable[[int, int, int, int, int, int, MoveList, MoveList, MoveList], int]


def resolve_plain_moves(
    start_position: RawPosition, rules: Rules, move_texts: Sequence[str]
) -> tuple[list[Move], RawPosition] | None:
    """Return the moves and the final position, or None unless each text matches exactly one legal move."""
    return _get_move_resolver(rules).resolve_moves(start_position, move_texts)


def find_matching_moves(board: Board, text: str) -> list[Move]:
    """Return the legal moves that match `text`, and an empty list if it is malformed."""
    try:
        return find_moves_by_text(board, text)
    except InvalidMoveError:
        return []


class _MoveResolver:
    """One variant's replay kernel and caches. Each call has its own buffers, so threads may share it."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._generator = get_move_generator(rules)
        self._replay_routes = kernels_for(rules, _ReplayKernels).replay_routes
        capacity = MAX_ROUTES[rules.grid]
        self._scratch_length = capacity + (1 + capacity) * ROUTE_LOG_ROW_BYTES // np.int64().itemsize
        self._packed_routes = _PackedRouteCache(rules.notation)
        self._moves_by_code_and_route: dict[tuple[int, int], Move] = {}

    def resolve_moves(
        self, position: RawPosition, move_texts: Sequence[str]
    ) -> tuple[list[Move], RawPosition] | None:
        ply_count = len(move_texts)
        routes = np.fromiter(map(self._packed_routes.__getitem__, move_texts), np.int64, ply_count)
        results = np.empty(5 * ply_count + 4, np.int64)
        scratch = np.empty(self._scratch_length, np.int64)

        def get_position(ply: int) -> RawPosition:
            return tuple(results[ply_count + 4 * ply : ply_count + 4 * ply + 4].tolist())

        moves: list[Move] = []
        while True:
            first_ply = len(moves)
            end_ply = self._replay_routes(
                *position, self._generator.crowning_mask, first_ply, routes, results, scratch
            )
            codes = results[first_ply:end_ply].tolist()
            if self._rules.has_short_jumps:  # the code of a short jump includes its route
                moves += map(self._generator.decode_short_move, codes)
            else:
                keys = [*zip(codes, routes[first_ply:end_ply].tolist(), strict=True)]
                for ply, move in enumerate(map(self._moves_by_code_and_route.get, keys), first_ply):
                    moves.append(
                        move or self._cache_move(keys[ply - first_ply], get_position(ply), move_texts[ply])
                    )
            position = get_position(end_ply)
            if end_ply == ply_count:
                return moves, position
            # `Board` also matches the forms that the kernel does not, such as `cd4` or a partial route.
            matches = self._find_moves(position, move_texts[end_ply])
            if len(matches) != 1:
                return None
            moves += matches
            position = self._generator.apply_move(position, matches[0])

    def _find_moves(self, position: RawPosition, text: str) -> list[Move]:
        return find_matching_moves(create_board(Position(*position), self._rules), text)

    def _cache_move(self, key: tuple[int, int], position: RawPosition, text: str) -> Move:
        if len(self._moves_by_code_and_route) >= _MAX_CACHED_MOVES:
            self._moves_by_code_and_route.clear()
        move = self._moves_by_code_and_route[key] = self._find_moves(position, text)[0]
        return move


class _PackedRouteCache(dict[str, int]):
    """Maps a move's text to its packed route. A hit is cheaper than one of `functools.lru_cache`."""

    def __init__(self, notation: Notation) -> None:
        self._notation = notation

    def __missing__(self, text: str) -> int:
        """Return 0 if `text` is not a list of squares, or has too many hops to pack."""
        try:
            squares = parse_route(text, self._notation)
        except InvalidMoveError:
            return 0
        if len(squares) > MAX_PACKED_HOPS + 1:
            return 0
        if len(self) >= _MAX_CACHED_MOVES:
            self.clear()
        fields = (self._notation.get_bit(square).bit_length() for square in squares)
        route = self[text] = sum(field << SQUARE_BITS * index for index, field in enumerate(fields))
        return route


_get_move_resolver = functools.cache(_MoveResolver)
