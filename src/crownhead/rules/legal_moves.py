"""`LegalMoves`: the value of `Board.legal_moves`."""

import functools
from collections.abc import Iterable
from typing import Any, ClassVar

from crownhead.errors import InvalidMoveError
from crownhead.rules.move import Move, find_moves_by_route, parse_candidate_routes
from crownhead.rules.move_encoding import get_move_layout
from crownhead.rules.notation import Notation


class LegalMoves(tuple[Move, ...]):
    """A position's moves, in which `in` also finds text. Each notation has its own subclass."""

    __slots__ = ()
    notation: ClassVar[Notation]

    def find_by_text(self, text: str) -> list[Move]:
        """Return the moves that match `text`. Raise `InvalidMoveError` if it is malformed."""
        routes = parse_candidate_routes(text, self.notation)
        return [move for route in routes for move in find_moves_by_route(self, route, self.notation)]

    def is_unambiguous(self, matches: list[Move]) -> bool:
        """Return whether `matches` is not empty, and all its moves lead to the same position."""
        effect_mask = (1 << get_move_layout(self.notation.grid).origin) - 1
        return len({move.code & effect_mask for move in matches}) == 1

    def __contains__(self, move: object) -> bool:
        if not isinstance(move, str):
            return tuple.__contains__(self, move)
        try:
            return self.is_unambiguous(self.find_by_text(move))
        except InvalidMoveError:
            return False

    def __hash__(self) -> int:
        return hash(tuple(self))  # `board_kernels` allocates an instance without initializing its cached hash

    def __reduce__(self) -> tuple[Any, ...]:
        return create_legal_moves, (self.notation, tuple(self))


@functools.cache
def get_legal_moves_class(notation: Notation) -> type[LegalMoves]:
    """Return the subclass for `notation`. A class attribute costs nothing when an instance is created."""
    return type(LegalMoves.__name__, (LegalMoves,), {"__slots__": (), "notation": notation})


def create_legal_moves(notation: Notation, moves: Iterable[Move]) -> LegalMoves:
    """Return `moves` as `LegalMoves`. Pickles name this function."""
    return get_legal_moves_class(notation)(moves)
