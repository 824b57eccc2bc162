"""Reading and writing PDN files and streams."""

import contextlib
import io
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from crownhead.errors import FileError, InvalidArgumentError
from crownhead.formats.pdn.builder import build_game
from crownhead.formats.pdn.file_survey import split_and_survey_games
from crownhead.formats.pdn.game import Game
from crownhead.formats.pdn.scanner import GameText, split_games
from crownhead.messages import (
    create_message,
)
from crownhead.rules import Variant
from crownhead.storage import StrPath, atomic_write, decode_blocks
from crownhead.storage.reading import create_encoding_logger

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")
_MAX_PATH_LENGTH = 4096
_FILE_TYPES_BY_SIGNATURE = {
    "PK\x03\x04": "zip",
    "%PDF-": "pdf",
    "{\\rtf": "rtf",
}


def read_games(
    source: StrPath | IO[Any],
    *,
    encoding: str | None = None,
    variant: Variant = "english",
    overrule_tags: bool = False,
) -> Iterator[Game]:
    """Yield the games in `source` one at a time. A faulty game is yielded too, with its `errors`.

    Args:
        source: A path, or an open text or binary stream.
        encoding: The text encoding. By default it is detected from the bytes.
        variant: The variant of games whose tags declare none.
        overrule_tags: Apply `variant` to tagged games too, as `--variant` does, unless their moves fit the
            tagged variant better.

    Raises:
        FileError: If `source` cannot be read or is not text.
    """
    guess_variant = variant == "english" and not overrule_tags
    for number, text in enumerate(read_game_texts(source, encoding, guess_variant=guess_variant), 1):
        yield build_game(text, number, variant, overrule_tags)


def parse_games(
    text: str | bytes,
    *,
    encoding: str | None = None,
    variant: Variant = "english",
    overrule_tags: bool = False,
) -> Iterator[Game]:
    """Yield the games in `text` one at a time. The options are those of `read_games`.

    Raises:
        InvalidArgumentError: If `text` is a path or the name of a PDN file, which `read_games` reads.
    """
    if isinstance(text, os.PathLike) or _is_file_name(text):
        raise InvalidArgumentError(
            f"parse_games takes PDN text, got the file name {os.fsdecode(text)!r}: "
            "use read_games to read a file"
        )
    stream = io.StringIO(text, newline="") if isinstance(text, str) else io.BytesIO(text)
    return read_games(stream, encoding=encoding, variant=variant, overrule_tags=overrule_tags)


def parse_stored_game(text: str) -> Game | None:
    """Return the first game of `text`, which Crownhead wrote, or None. Printable text needs no decoding."""
    if not text.replace("\n", " ").isprintable():
        return next(parse_games(text), None)
    game_text = next(split_games(iter([text])), None)
    return None if game_text is None else build_game(game_text, 1, "english")


def write_games(target: StrPath | IO[str], games: Iterable[Game]) -> int:
    """Write `games` as PDN 3.0, and return their number.

    Args:
        target: An open text stream, or a path. A file is written as UTF-8, and is replaced atomically after
            the last game.
        games: The games to write.
    """
    game_count = 0
    with (
        atomic_write(target)
        if isinstance(target, str | os.PathLike)
        else contextlib.nullcontext(target) as file
    ):
        for game_count, game in enumerate(games, 1):
            file.write(f"\n{game}" if game_count > 1 else str(game))
    return game_count


def read_game_texts(
    source: StrPath | IO[Any],
    encoding: str | None = None,
    on_guess: Callable[[str], object] | None = None,
    *,
    guess_variant: bool = True,
) -> Iterator[GameText]:
    """Yield the tokenized games in `source`, without validating their moves.

    `on_guess` receives a guessed encoding, which by default is logged. With `guess_variant`, the games have
    the `file_counts` from which `build_game` chooses the board size of an untagged position.
    """
    split = split_and_survey_games if guess_variant else split_games
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "the text")
    try:
        with (
            open(source, "rb")
            if isinstance(source, str | os.PathLike)
            else contextlib.nullcontext(source) as file
        ):
            blocks = decode_blocks(file, encoding, on_guess or create_encoding_logger(name))
            first_block = next(blocks)
            _check_is_text(first_block[:1024].rstrip("\0\x1a"))  # old programs pad files with NUL or Ctrl-Z
            yield from split(itertools.chain([first_block], blocks))
    except (OSError, FileError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(
            create_message("reader.unreadable_file", name=name, cause=cause),
            remedy=getattr(error, "remedy", None),
        ) from error


def _is_file_name(text: str | bytes) -> bool:
    """Return whether `text` is the path of an existing file, or is one line ending in `.pdn` with no game."""
    if len(text) > _MAX_PATH_LENGTH:
        return False
    name = text if isinstance(text, str) else text.decode(errors="replace")
    if "\n" in name:
        return False
    return os.path.isfile(name) or (name.lower().endswith(".pdn") and not any(split_games(iter([name]))))


def _check_is_text(prefix: str) -> None:
    """Raise `FileError` if `prefix` has a known file signature or too many control characters."""
    file_type = next(
        (name for signature, name in _FILE_TYPES_BY_SIGNATURE.items() if prefix.startswith(signature)), None
    )
    if file_type or len(_CONTROL_CHARACTER.findall(prefix)) > 8 + len(prefix) // 20:
        raise FileError(create_message(f"reader.not_text.{file_type or 'binary'}"))
