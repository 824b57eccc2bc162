"""The output directory of a tournament or rating run: its journal, and the reports generated from it."""

import contextlib
import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from crownhead.arena.events import Event, GameResult
from crownhead.arena.game import Player
from crownhead.arena.reports.standings import TournamentResult, group_forfeits
from crownhead.arena.reports.standings_page import render_standings_page
from crownhead.arena.runner import GameRunner, RunOptions, resolve_openings
from crownhead.errors import FileError
from crownhead.formats.pdn.export import escape_csv_cell
from crownhead.rules import Board
from crownhead.rules.board import get_board_rules
from crownhead.storage import StrPath, lock_directory
from crownhead.storage.journal import Journal, compute_digest
from crownhead.text import replace_control_characters, sanitize_line

PAGE_FILE = "index.html"
FORFEITS_DIRECTORY = "forfeits"
_JOURNAL_FILE = "record.jsonl"
_GAMES_FILE = "games.pdn"
_CSV_FILE = "standings.csv"
_REPORT_FILES = (_GAMES_FILE, _CSV_FILE, PAGE_FILE)
_MANIFEST_FILE = ".reports"  # Its digests distinguish generated reports from the user's files.
_CSV_COLUMNS = (
    "rank",
    "name",
    "points",
    "games",
    "wins",
    "draws",
    "losses",
    "forfeits",
    "elo",
    "elo_low",
    "elo_high",
)
_FORFEITS_HEADING = "Games forfeited by "
# The lookahead excludes the device names that Windows reserves.
_SAFE_FILE_STEM = re.compile(r"(?!(?i:con|prn|aux|nul|com\d|lpt\d)\Z)\w[\w-]{0,59}")


@contextlib.contextmanager
def open_event(
    players: Sequence[Player],
    openings: Iterable[Board] | None,
    options: RunOptions,
    seed: int | None,
    out: StrPath | None,
    overwrite: bool,
) -> Iterator[Event]:
    """Yield an `Event` that has locked the directory `out`, if any.

    On any exit, its finished games and forfeit logs are written there, and the players are closed.
    """
    boards = resolve_openings(openings)
    # One player's failing evaluation must not abort the other players' games.
    with GameRunner(players, get_board_rules(boards[0]), options, forfeit_on_evaluation_error=True) as runner:
        if out is None:
            yield Event(runner, boards, seed, None)
            return
        directory = Path(out)
        _check_directory(directory)
        with lock_directory(directory, owner_name="tournament"):
            event = Event(runner, boards, seed, directory / _JOURNAL_FILE)
            names = [sanitize_line(player.name) for player in players]
            manifest = _load_manifest(directory)
            if not overwrite:
                for file_name in _REPORT_FILES:
                    manifest.check_replaceable(directory / file_name)
                for name in names:
                    manifest.check_replaceable(_get_forfeit_log_path(directory, name, names))
            try:
                yield event
            finally:
                if results := event.results:
                    _write_games(directory, results, names)


def write_standings(out: StrPath, result: TournamentResult) -> None:
    """Write the CSV file and the web page into the directory `out`."""
    buffer = io.StringIO()
    buffer.write("\ufeff")  # Excel needs the byte order mark to detect UTF-8.
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(_CSV_COLUMNS)
    for standing in result.standings:
        # Only the name is escaped, because escaping would turn a negative number into text.
        cells = vars(standing) | {"name": escape_csv_cell(sanitize_line(standing.name))}
        writer.writerow([cells[column] for column in _CSV_COLUMNS])
    manifest = _load_manifest(Path(out))
    manifest.write_output(Path(out, _CSV_FILE), buffer.getvalue())
    manifest.write_output(Path(out, PAGE_FILE), render_standings_page(result))


def _load_manifest(directory: Path) -> Journal:
    """Load the digests of the generated reports. Earlier releases wrote none, so adopt their reports."""
    needs_migration = (directory / _JOURNAL_FILE).exists() and not (directory / _MANIFEST_FILE).exists()
    manifest = Journal(directory / _MANIFEST_FILE, _MANIFEST_FILE)
    if needs_migration:
        paths = [directory / file_name for file_name in _REPORT_FILES]
        for path in (directory / FORFEITS_DIRECTORY).glob("*.txt"):
            if path.read_bytes().startswith(_FORFEITS_HEADING.encode()):
                paths.append(path)
        for path in filter(Path.is_file, paths):
            manifest.register_output(hashlib.sha256(path.read_bytes()).hexdigest())
    return manifest


def _check_directory(directory: Path) -> None:
    has_file_suffix = directory.suffix.lower() in (".pdn", ".csv", ".html")
    if directory.is_file() or (has_file_suffix and not directory.is_dir()):
        raise FileError(
            f"the output must be a directory, for {_GAMES_FILE} and the other reports, "
            f"but {directory} names a file"
        )
    if (path := directory / FORFEITS_DIRECTORY).is_file():
        raise FileError(f"{path} must be a directory, but is a file: choose another output directory")


def _write_games(directory: Path, results: list[GameResult], names: list[str]) -> None:
    """Write the PDN file and the forfeit logs, and delete the generated logs that are stale."""
    manifest = _load_manifest(directory)
    pdn = "".join(f"{result.record.pdn.strip()}\n\n" for result in results)
    manifest.write_output(directory / _GAMES_FILE, pdn)
    current_logs = set()
    for index, forfeits in group_forfeits(results).items():
        path = _get_forfeit_log_path(directory, names[index], names)
        path.parent.mkdir(exist_ok=True)
        entries = "".join(_format_forfeit(forfeit, names) for forfeit in forfeits)
        manifest.write_output(
            path, replace_control_characters(f"{_FORFEITS_HEADING}{names[index]}\n{entries}")
        )
        current_logs.add(path.name.casefold())
    for path in (directory / FORFEITS_DIRECTORY).glob("*.txt"):
        if path.name.casefold() not in current_logs and manifest.is_own_output(path):
            path.unlink()


def _get_forfeit_log_path(directory: Path, name: str, names: list[str]) -> Path:
    """Return a path for the player `name` that is valid and unique on case-insensitive file systems too."""
    is_unique = sum(other.casefold() == name.casefold() for other in names) == 1
    if not (is_unique and _SAFE_FILE_STEM.fullmatch(name)):
        name = f"{re.sub(r'\W+', '_', name)[:40]}-{compute_digest(name)[:6]}"
    return directory / FORFEITS_DIRECTORY / f"{name}.txt"


def _format_forfeit(result: GameResult, names: list[str]) -> str:
    game, record = result
    heading = (
        f"{names[game.black_index]} (Black) against {names[game.white_index]}, round {game.round_number}"
    )
    return f"\n== {heading}\n{record.forfeit}\n{record.details}".rstrip() + "\n"
