"""Identification of a game's opening and ballot from the positions that it reaches."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crownhead.book.ballots import ballots
from crownhead.collection.position_keys import compute_position_key, compute_position_keys
from crownhead.formats.pdn.opening_names import NAMES_BY_MOVES
from crownhead.rules import Board, Move
from crownhead.rules.board import get_board_rules
from crownhead.rules.variants import ENGLISH

_MAX_OPENING_PLIES = max(len(moves.split()) for moves in NAMES_BY_MOVES)


class Opening(NamedTuple):
    """An opening's name and its `ballot`: three plies, in the move order of the official list."""

    name: str | None = None
    ballot: str | None = None

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.name, self.ballot and f"ballot {self.ballot}"]))


def identify_opening(start: Board, moves: Sequence[Move]) -> Opening:
    """Return the last named position and the ballot that `moves` reach from `start`.

    Only English checkers has opening names. They would be misleading in other variants with the same moves.
    """
    if get_board_rules(start) is not ENGLISH:
        return Opening()
    keys = compute_position_keys(start, [move.code for move in moves[:_MAX_OPENING_PLIES]])[0]
    return identify_opening_by_keys(keys)


def identify_opening_by_keys(keys: NDArray[np.int64]) -> Opening:
    """Return what `identify_opening` does for the English checkers line whose positions have `keys`."""
    name = None
    ballot = None
    names_by_key = _get_names_by_key()
    ballots_by_key = _get_ballots_by_key()
    for key in keys[: _MAX_OPENING_PLIES + 1].tolist():
        name = names_by_key.get(key, name)
        if ballot_opening := ballots_by_key.get(key):
            name = name or ballot_opening.name
            ballot = ballot_opening.ballot
    return Opening(name, ballot)


def list_named_ballots() -> list[Opening]:
    """Return the ballots that are used in tournaments."""
    return list(_get_ballots_by_key().values())


@functools.cache
def _get_names_by_key() -> dict[int, str]:
    names_by_key: dict[int, str] = {}
    for moves, name in NAMES_BY_MOVES.items():
        board = Board(variant=ENGLISH.name)
        for move in moves.split():
            board.push(move)
        names_by_key[compute_position_key(board)] = name
    return names_by_key


@functools.cache
def _get_ballots_by_key() -> dict[int, Opening]:
    openings: dict[int, Opening] = {}
    for board in ballots(variant=ENGLISH.name):
        keys = compute_position_keys(board.root(), [move.code for move in board.move_stack])[0].tolist()
        *_, name = filter(None, map(_get_names_by_key().get, keys))
        openings[keys[-1]] = Opening(name, " ".join(map(str, board.move_stack)))
    return openings
