"""`JobInput`: the games that a resumable command reads, with a digest that identifies them."""

import functools
import hashlib
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from crownhead.cli.game_files import GameFile
from crownhead.errors import FileError
from crownhead.storage.journal import compute_digest

if TYPE_CHECKING:
    from crownhead.pdn import Game


class JobInput(NamedTuple):
    """`read_games` may be called more than once. `digest` depends on the content, not on the file's name."""

    read_games: Callable[[], Iterator[Game]]
    digest: str


def open_input(source: GameFile, game_number: int | None = None) -> JobInput:
    """Identify the games of `source`, or only game `game_number`. A pipe is read into memory."""
    read_games = functools.partial(source.read_games, game_number)
    options = game_number, source.encoding, source.variant
    if str(source.file) == "-" or not os.path.isfile(source.file):
        games = list(read_games())
        return JobInput(
            games.__iter__, compute_digest(repr(([compute_digest(str(game)) for game in games], options)))
        )
    try:
        with open(source.file, "rb") as file:
            content_digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FileError(f"cannot read {source.file}: {error.strerror or error}") from error
    return JobInput(read_games, compute_digest(repr((content_digest, options))))
