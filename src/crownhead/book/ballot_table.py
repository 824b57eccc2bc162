"""The name, deck and value of each three-move ballot. `tools/value_ballots.py` computes the values."""

import functools
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crownhead.book.ballots import BALLOT_PLIES, ballots, list_numbered_ballots, list_transpositions
from crownhead.formats.pdn.node import format_move_number
from crownhead.formats.pdn.opening_names import NAMES_BY_MOVES
from crownhead.rules import Board
from crownhead.rules.variants import ENGLISH

FORMAT = "crownhead-ballots"
VERSION = 1
DECKS = "standard", "mail-play", "barred"
_VALUES_PATH = Path(__file__).parent / "data" / "ballots.json"

# Thresholds for an only move, in hundredths of a man.
_ONLY_MOVE_MARGIN = 30
_LIKELY_LOSS = -50  # Below this value, a loss is more likely than a draw.
_CERTAIN_LOSS = -100  # At or below this value, no move saves the game.

# Ballot numbers, as CheckerBoard records them. The mail-play ballots were long used only in correspondence
# games. Mac Banks chose the tough ones for the computer tournament of 2002.
_MAIL_PLAY = "6 9 16 21 34 60 61 62 105 141 153 174"
_TOUGH = (
    "5 7 8 10 12 15 25 37 46 50 58 59 60 63 64 65 68 70 71 72 74 75 79 84 85 86 87 89 91 93 96 98 102 110 "
    "115 124 125 131 133 135 143 148 154 158 160 161 162 166 167 169"
)


@dataclass(frozen=True)
class OnlyMove:
    """A move of a ballot's best line to which every alternative probably loses. The fields are JSON keys."""

    ply: int  # The index of the move in `Ballot.line`.
    label: str  # Its move number, such as "3." or "3...".
    move: str
    others: int  # The value of the best alternative, for the side to move.


@dataclass(frozen=True)
class Ballot:
    """One row of the ballot table. The fields are JSON keys."""

    number: int
    moves: list[str]
    name: str | None
    deck: str
    tough: bool
    score: int  # In hundredths of a man for White, who is to move.
    nodes: int
    depth: int
    weaker: str  # "white" if `score` is negative, and otherwise "black".
    line: list[str]  # The principal variation after `moves`.
    only_moves: list[OnlyMove]


def is_only_move(value: int, alternative_value: int) -> bool:
    """Return whether a move of `value` is an only move, if the next best move has `alternative_value`."""
    return value > _CERTAIN_LOSS and alternative_value <= min(_LIKELY_LOSS, value - _ONLY_MOVE_MARGIN)


@functools.cache
def load_ballot_table() -> tuple[Ballot, ...]:
    """Return all 174 ballots in ACF order."""
    entries = json.loads(_VALUES_PATH.read_bytes())["ballots"]
    allowed_lines = {" ".join(map(str, board.move_stack)) for board in ballots(variant=ENGLISH.name)}
    return tuple(
        _create_ballot(number, moves, moves in allowed_lines, entries[moves])
        for number, moves in enumerate(list_numbered_ballots(), 1)
    )


def find_ballots(openings: Iterable[Board]) -> list[Ballot]:
    """Return the ballots that start with one of `openings`, or that one reaches by any move order."""
    prefixes = []
    for opening in openings:
        board = opening.copy()
        while len(board.move_stack) > BALLOT_PLIES:
            board.pop()
        prefixes += [[*map(str, order.move_stack)] for order in [board, *list_transpositions(board)]]
    return [
        ballot
        for ballot in load_ballot_table()
        if any(ballot.moves[: len(prefix)] == prefix for prefix in prefixes)
    ]


def _create_ballot(number: int, moves: str, is_allowed: bool, entry: dict[str, Any]) -> Ballot:
    standard, mail_play, barred = DECKS
    line = entry["line"].split()
    return Ballot(
        number=number,
        moves=moves.split(),
        name=NAMES_BY_MOVES.get(moves),
        deck=mail_play if str(number) in _MAIL_PLAY.split() else standard if is_allowed else barred,
        tough=str(number) in _TOUGH.split(),
        score=entry["value"],
        nodes=entry["nodes"],
        depth=entry["depth"],
        weaker="white" if entry["value"] < 0 else "black",
        line=line,
        only_moves=[
            OnlyMove(
                int(ply), format_move_number(BALLOT_PLIES + int(ply), 0), line[int(ply)], alternative_value
            )
            for ply, alternative_value in entry["only"].items()
        ],
    )
