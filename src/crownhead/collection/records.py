"""The value types and errors of `Collection`."""

from dataclasses import dataclass, field
from typing import Literal

from crownhead.errors import CrownheadError, FileError
from crownhead.messages import (
    create_message,
)
from crownhead.pdn import Problem
from crownhead.rules import Move

Kind = Literal["played", "watched", "analysed", "imported"]


class CollectionError(FileError):
    """The database file is locked, inaccessible or damaged."""


class ConflictError(CrownheadError):
    """Another writer changed a game after its record was read."""


@dataclass(frozen=True)
class Record:
    """A game's metadata.

    `id` is never reused, and `revision` increases with each change. `fen` is None for the standard start
    position. `changed` is a Unix timestamp. A game of kind `analysed` was never played, and may be the
    `study_of` a record. A `faulty` game has a parse error. In the results of a search by pattern,
    `ply` is the number of plies after which the game first matches. Elsewhere it is None.
    """

    id: int
    revision: int
    kind: Kind
    black: str
    white: str
    event: str
    date: str
    result: str
    variant: str
    fen: str | None
    plies: int
    opening: str | None
    ballot: str | None
    changed: float
    deleted: bool
    faulty: bool = False
    study_of: int | None = None
    ply: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Difference:
    """How the imported game `id` differs from the `earlier` game from the same source.

    The two ids are equal if the file's copy was skipped as a duplicate.
    """

    id: int
    earlier: int
    message: str

    def __str__(self) -> str:
        if self.id == self.earlier:
            return create_message("difference.skipped", id=str(self.id), cause=self.message)
        return create_message(
            "difference.both_kept", id=str(self.id), earlier=str(self.earlier), cause=self.message
        )


@dataclass(frozen=True)
class Import:
    """The result of an import. Games without a valid start position are skipped and listed in `problems`.

    `ids` lists all the other games in file order. Deleting the `added_ids` undoes the import. `replaced_ids`
    were parsed from the same file with another variant or encoding, and are now deleted.
    """

    added: int
    duplicates: int
    problems: tuple[Problem, ...]
    differences: tuple[Difference, ...] = ()
    ids: tuple[int, ...] = ()
    added_ids: tuple[int, ...] = ()
    replaced_ids: tuple[int, ...] = ()


@dataclass(frozen=True)
class Continuation:
    """A move and the results of the games that played it. `games` includes unfinished games."""

    move: Move
    games: int
    black_wins: int
    draws: int
    white_wins: int


@dataclass(frozen=True)
class Exploration:
    """The games that reach a position: their `total`, their `moves` by frequency, and the newest `games`.

    `left_out` is the number of games that are not counted because they have a parse error, and
    `left_out_games` lists the newest of them.
    """

    opening: str | None
    ballot: str | None
    total: int
    moves: tuple[Continuation, ...]
    games: tuple[Record, ...]
    left_out: int = 0
    left_out_games: tuple[Record, ...] = ()
