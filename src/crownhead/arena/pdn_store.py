"""`PdnStore`: the game store of a match. The PDN file holds all the state that resuming needs."""

import codecs
import contextlib
import dataclasses
import os
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from crownhead.arena.game import PlayedGame, Usage
from crownhead.arena.records import compute_moves_digest, create_result_tags, format_pdn
from crownhead.arena.reports.match_result import GameSummary
from crownhead.arena.runner import ScheduledGame
from crownhead.errors import FileError, Remedy
from crownhead.pdn import Game, parse_games
from crownhead.rules import Board, Color
from crownhead.storage import StrPath, append_text, check_format_version, lock_file
from crownhead.storage.journal import compute_digest
from crownhead.text import sanitize_line

_VERSION = 1
_EVENT_NAME = "Crownhead match"
_GAME_PREFIX = f'[Event "{_EVENT_NAME}"]'.encode()
_GAME_END = re.compile(rb"^(?:[^\[\n].* )?(?:\*|1-0|0-1|1/2-1/2)[ \t\r]*(?:\n\s*|\Z)", re.MULTILINE)
_STAMP = re.compile(
    r"version=(?P<version>[0-9]+)(?: settings=(?P<settings>\w+) seed=(?P<seed>-?[0-9]+))?(?P<fields>.*)"
)
_TAIL_BYTES = 1 << 20


class MatchRecord(NamedTuple):
    """A finished game of a match. `pdn` is empty if the match has no file."""

    summary: GameSummary
    pdn: str


def create_match_record(
    player_names: tuple[str, str], stamp: str | None, game: ScheduledGame, played_game: PlayedGame
) -> MatchRecord:
    """Return the record of `game`. `stamp` is `PdnStore.format_stamp()`, or None to omit the PDN."""
    usage = played_game.usage[Color.BLACK], played_game.usage[Color.WHITE]
    forfeit_reason = played_game.reason if played_game.forfeited else None
    summary = _summarize_game(game.round_number, played_game.board, played_game.winner, usage, forfeit_reason)
    summary = summary._replace(forfeit_details=played_game.details)
    if stamp is None:
        return MatchRecord(summary, "")
    tags = create_result_tags(_EVENT_NAME, player_names, game, played_game)
    if played_game.details:
        tags["ForfeitDetails"] = sanitize_line(" | ".join(map(str.strip, played_game.details.splitlines())))
    for color, side_usage in played_game.usage.items():
        tags[f"{color}Usage"] = _format_usage(side_usage)
    return MatchRecord(summary, format_pdn(played_game, tags, CrownheadMatch=stamp).strip() + "\n\n")


class PdnStore:
    """A match's PDN file, in which each game has a `CrownheadMatch` tag that stamps it with the settings.

    Resuming requires the same `settings`, the same `seed` unless that is None, and the same
    `tablebase_fingerprint` if the stamp has one (older files do not). A different `defaults_fingerprint`
    only sets `has_other_defaults`. `summaries` holds the games of earlier runs by number.
    """

    def __init__(
        self,
        path: StrPath,
        *,
        settings: str,
        defaults_fingerprint: str | None,
        tablebase_fingerprint: str | None,
        seed: int | None,
    ) -> None:
        self._path = Path(path)
        self._settings_digest = compute_digest(settings)
        self._defaults_field = ""
        if defaults_fingerprint is not None:
            self._defaults_field = f" default={compute_digest(defaults_fingerprint)}"
        self._tablebase_field = ""
        if tablebase_fingerprint:
            piece_count, _, suffix = tablebase_fingerprint.partition(" pieces")
            self._tablebase_field = f" databases={piece_count}{suffix and '+' + compute_digest(suffix)}"
        self._requested_seed = seed
        self._reset()

    def __contains__(self, game: ScheduledGame) -> bool:
        return game.round_number in self.summaries

    def add(self, game: ScheduledGame, record: MatchRecord) -> None:
        append_text(self._path, record.pdn)

    def format_stamp(self) -> str:
        optional_fields = self._defaults_field + self._tablebase_field
        return f"version={_VERSION} settings={self._settings_digest} seed={self.seed}{optional_fields}"

    @contextlib.contextmanager
    def open(self, overwrite: bool) -> Iterator[None]:
        """Lock the file and load its games. With `overwrite`, truncate a file that cannot be resumed."""
        with lock_file(self._path, owner_name="match"):
            append_text(self._path, "")  # An unwritable path fails here, before any game is played.
            try:
                if self._path.is_file():
                    self._load_games()
            except FileError as error:
                if not (overwrite and error.remedy is Remedy.OVERWRITE):
                    raise
                self._reset()
                os.truncate(self._path, 0)
            yield

    def _reset(self) -> None:
        self.seed = random.getrandbits(31) if self._requested_seed is None else self._requested_seed
        self.has_other_defaults = False
        self.summaries: dict[int, GameSummary] = {}

    def _load_games(self) -> None:
        with open(self._path, "rb") as file:
            head = file.read(len(codecs.BOM_UTF8 + _GAME_PREFIX))
            if not _is_game_prefix(head.removeprefix(codecs.BOM_UTF8)):
                raise self._create_resume_error("it contains something other than a match")
            content = head + file.read()
        game_ends = _GAME_END.finditer(content, max(0, len(content) - _TAIL_BYTES))
        complete_size = max((game_end.end() for game_end in game_ends), default=0)
        # A killed process can leave one partially written game, which is truncated and replayed.
        partial_game = content[complete_size:]
        if not _is_game_prefix(partial_game) or partial_game.count(b"[Event ") > 1:
            raise self._create_resume_error("it ends with something other than a game of a match")
        for game in parse_games(content[:complete_size].decode("utf-8-sig", errors="replace")):
            self._check_stamp(game.tags.get("CrownheadMatch", ""))
            if (summary := _parse_summary(game)) is None:
                raise self._create_resume_error(f"the game at line {game.line} is damaged")
            self.summaries.setdefault(summary.number, summary)
        if partial_game:
            os.truncate(self._path, complete_size)
        if complete_size and not content.endswith(b"\n", 0, complete_size):
            append_text(self._path, "\n\n")

    def _check_stamp(self, text: str) -> None:
        """Validate one game's stamp, and adopt its seed."""
        if (stamp := _STAMP.fullmatch(text)) is None:
            raise self._create_resume_error("it contains games that are not from a match")
        try:
            check_format_version(int(stamp["version"]), _VERSION, "it")
        except FileError as error:
            raise self._create_resume_error(str(error)) from None
        if stamp["settings"] != self._settings_digest:
            raise self._create_resume_error(
                "it contains a match with other players, limits, openings or adjudication"
            )
        seed = int(stamp["seed"])
        if seed != self.seed and (self.summaries or self._requested_seed is not None):
            raise self._create_resume_error(f"it contains a match with the seed {seed}")
        tablebase_field = re.search(r" databases=([0-9]+)\S*", stamp["fields"])
        if tablebase_field and tablebase_field[0] != self._tablebase_field:
            raise self._create_resume_error(
                f"its games were played with other endgame databases of {tablebase_field[1]} pieces"
            )
        self.seed = seed
        self.has_other_defaults |= self._defaults_field not in stamp["fields"]

    def _create_resume_error(self, cause: str) -> FileError:
        return FileError(f"cannot resume {self._path}: {cause}. It is unchanged", remedy=Remedy.OVERWRITE)


def _is_game_prefix(content: bytes) -> bool:
    """Return whether `content` can start a match game. A power failure can leave trailing NUL bytes."""
    return _GAME_PREFIX.startswith(content[: len(_GAME_PREFIX)].rstrip(b"\0"))


def _parse_summary(game: Game) -> GameSummary | None:
    """Return the summary of a stored game, or None if the game is corrupt."""
    try:
        usage = _parse_usage(game.tags["BlackUsage"]), _parse_usage(game.tags["WhiteUsage"])
        number = int(game.tags["Round"])
    except KeyError, ValueError:
        return None
    if game.errors or number < 1 or game.result == "*":
        return None
    return _summarize_game(number, game.final_board(), game.winner, usage, game.tags.get("Forfeit"))


def _format_usage(usage: Usage) -> str:
    return " ".join(f"{key}={round(value, 6)}" for key, value in dataclasses.asdict(usage).items())


def _parse_usage(text: str) -> Usage:
    values = dict(field.split("=") for field in text.split())
    defaults = dataclasses.asdict(Usage())
    return Usage(**{key: type(default)(values.get(key, 0)) for key, default in defaults.items()})


def _summarize_game(
    number: int, board: Board, winner: Color | None, usage: tuple[Usage, Usage], forfeit_reason: str | None
) -> GameSummary:
    """Convert `winner` and `usage`, which is (Black, White), to the first player's perspective."""
    first_color = Color.BLACK if number % 2 else Color.WHITE
    half_points = 1 if winner is None else 2 * (winner is first_color)
    usage = usage if first_color is Color.BLACK else usage[::-1]
    return GameSummary(number, half_points, usage, forfeit_reason, compute_moves_digest(board))
