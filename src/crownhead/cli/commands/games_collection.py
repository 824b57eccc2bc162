"""The `games` commands that work on the user's collection."""

import hashlib
import itertools
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crownhead.cli import options, output_files
from crownhead.cli.game_files import (
    Files,
    GameFile,
    PatternOptions,
    UntaggedVariant,
    format_count,
    print_continuations,
    resolve_opening,
)
from crownhead.cli.game_position import StartPosition
from crownhead.cli.options import VariantName
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.cli.remedies import format_problem
from crownhead.cli.tables import print_table
from crownhead.errors import FileError, InvalidArgumentError
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.collection import Record

Words = Annotated[
    list[str] | None,
    typer.Argument(metavar="WORD", help="Words of the tags, the opening or the variant."),
]
Ids = Annotated[list[int] | None, typer.Argument(metavar="ID", help="As `games search` lists them.")]
Source = Annotated[str | None, typer.Option("--source", help="Only the games imported from this file.")]
OnlyVariant = Annotated[VariantName | None, typer.Option("--variant", help="Only the games of this variant.")]
MaxGames = Annotated[int, typer.Option("--limit", min=0, help="List at most this many games.")]


def import_games(
    files: Files,
    encoding: options.Encoding = None,
    variant: UntaggedVariant = None,
    as_json: options.Json = False,
) -> None:
    """Add the games of PDN files to your collection, without duplicates."""
    from crownhead.collection import Collection

    added = duplicates = replaced = 0
    problems: list[dict[str, Any]] = []
    differences: list[dict[str, Any]] = []
    for file in files:
        with show_progress_bar(sanitize_line(f"Importing {file}")) as update_progress:
            name = "standard input" if str(file) == "-" else os.path.realpath(file)
            report = Collection().import_games(
                GameFile(file, encoding, variant).read_games(),
                source=name,
                progress=update_progress,
                file_digest=_hash_file(file),
            )
        added, duplicates = added + report.added, duplicates + report.duplicates
        replaced += len(report.replaced_ids)
        problems += ({"file": str(file), **asdict(problem)} for problem in report.problems)
        differences += ({"file": str(file), **asdict(item)} for item in report.differences)
        if not as_json:
            for problem in report.problems:
                print(sanitize_line(f"warning: {file}, {format_problem(problem)}"), file=sys.stderr)
            for difference in report.differences:
                print(sanitize_line(f"warning: {file} has changed: {difference}"), file=sys.stderr)
            counts = (
                format_count(report.duplicates, "duplicate"),
                format_count(len(report.problems), "problem"),
            )
            print(sanitize_line(f"{file}: {format_count(report.added)} added, {', '.join(counts)}"))
            if report.replaced_ids:
                print(f"{format_count(len(report.replaced_ids))} of an earlier reading of this file deleted")
    if as_json:
        totals = {"added": added, "duplicates": duplicates, "replaced": replaced}
        print_json({**totals, "problems": problems, "differences": differences})


def _hash_file(file: Path) -> str | None:
    """Return None for a pipe, which can be read only once, and for a file that the reader will refuse."""
    if str(file) == "-" or not (os.path.isfile(file) and os.access(file, os.R_OK)):
        return None
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@options.expand_option_groups
def explore_position(
    *,
    start: StartPosition,
    opening: Annotated[str, typer.Option(help='Start after a named opening, such as "Old Fourteenth".')] = "",
    player: Annotated[
        str | None, typer.Option(help="Only this player's games: whole words of the name.")
    ] = None,
    color: Annotated[
        str | None, typer.Option(help="With --player: only their games as black, or as white.")
    ] = None,
    limit: MaxGames = 10,
    as_json: options.Json = False,
) -> None:
    """Show what was played from a position in your collection, by any order of moves, and how it scored."""
    from crownhead.collection import Collection
    from crownhead.collection.openings import Opening
    from crownhead.formats.pdn.query import create_continuation_row
    from crownhead.rules import Color

    side = None if color is None else Color.__members__.get(color.upper().replace("RED", "BLACK"))
    if color is not None and (side is None or player is None):
        raise InvalidArgumentError("--color is black or white, and goes with --player")
    if opening and (start.fen or start.pdn):
        raise InvalidArgumentError("--opening is played from the start, so it cannot go with --fen or --pdn")
    opening_board = resolve_opening(opening, start.variant)[0] if opening else None
    board = start.create_board() if opening_board is None else options.push_moves(opening_board, start.moves)
    exploration = Collection().explore(board, games=limit, player=player, color=side)
    rows = [create_continuation_row(board.turn, **vars(item)) for item in exploration.moves]
    if as_json:
        names = {"opening": exploration.opening, "ballot": exploration.ballot}
        omissions = {
            "left_out": exploration.left_out,
            "left_out_games": [*map(asdict, exploration.left_out_games)],
        }
        games = [*map(asdict, exploration.games)]
        print_json({**names, "total": exploration.total, "moves": rows, "games": games, **omissions})
        return
    if name := str(Opening(exploration.opening, exploration.ballot)):
        print(name)
    owner_text = "your collection" if player is None else f"{player}{f' as {side}' if side else ''}"
    print(sanitize_line(f"This position is in {format_count(exploration.total)} of {owner_text}"))
    print_continuations(board.turn, rows)
    if exploration.games:
        print()
    _print_records(exploration.games)
    if exploration.left_out:
        print(
            f"\nLeft out: {format_count(exploration.left_out)} with a fault. "
            "`games export --id ID` prints one."
        )
        _print_records(exploration.left_out_games)


@options.expand_option_groups
def search_games(
    words: Words = None,
    *,
    source: Source = None,
    variant: OnlyVariant = None,
    pattern_options: PatternOptions,
    deleted: Annotated[bool, typer.Option("--deleted", help="List the deleted games instead.")] = False,
    limit: MaxGames = 50,
    as_json: options.Json = False,
) -> None:
    """List the games of your collection, the last changed first.

    --pattern, --empty and --material describe one position of the main line, whose first ply is listed.
    """
    from crownhead.collection import Collection
    from crownhead.collection.database import open_transaction
    from crownhead.collection.selection import GameFilter
    from crownhead.rules.variants import get_rules

    game_filter = GameFilter(
        " ".join(words or []),
        source,
        variant=None if variant is None else get_rules(variant).name,
        deleted=deleted,
        pattern=pattern_options.to_pattern(),
        dates=pattern_options.to_date_range(),
    )
    with open_transaction(Collection().path) as db:
        total, records = game_filter.get_page(db, limit)
    if as_json:
        print_json({"total": total, "games": [*map(asdict, records)]})
        return
    _print_records(records)
    print(f"{format_count(total)} found{'; --limit lists more' if total > limit else ''}")


def export_games(
    words: Words = None,
    ids: Annotated[list[int] | None, typer.Option("--id", help="Only this game. May be repeated.")] = None,
    source: Source = None,
    variant: OnlyVariant = None,
    out: Annotated[Path | None, typer.Option(help="The file to write; standard output by default.")] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Write your collection, or the games of it that match, as PDN."""
    from crownhead.collection import Collection

    if as_json and not out:
        raise InvalidArgumentError("--json needs --out, or the games would share its output")
    selected_records = None
    if words or ids or source is not None or variant is not None:
        records = {record.id: record for record in _search_records(words, source, variant)}
        for id in ids or []:
            if id not in records:
                raise InvalidArgumentError(
                    f"there is no game {id} among the {format_count(len(records))} that match"
                )
        selected_records = [records[id] for id in ids or sorted(records)]
    with output_files.lock_output_file(out, overwrite=overwrite):
        count = Collection().export(out or sys.stdout, selected_records)
    if not count and selected_records is None:
        raise FileError(f"the collection {Collection().path} has no games to export")
    if as_json:
        print_json({"games": count, "out": str(out)})
    elif out:
        print(f"{format_count(count)} written to {out}", file=sys.stderr)


def back_up_collection(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The copy to write.")],
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Copy your whole collection, with its reviews and progress, even while it is in use."""
    from crownhead.collection import Collection

    collection = Collection()
    with output_files.lock_output_file(file, overwrite=overwrite):
        collection.back_up(file)
    if as_json:
        print_json({"collection": str(collection.path), "out": str(file)})
    else:
        print(sanitize_line(f"{collection.path} is copied to {file}"))


def recover_collection(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file that `games backup` wrote.")],
    as_json: options.Json = False,
) -> None:
    """Replace your collection with a backup. The previous file is kept beside it."""
    from crownhead.collection import Collection

    collection = Collection()
    previous_path = collection.recover(file)
    game_count = len(collection.search())
    if as_json:
        previous = previous_path and str(previous_path)
        print_json({"collection": str(collection.path), "games": game_count, "previous": previous})
        return
    print(sanitize_line(f"{collection.path} now has the {format_count(game_count)} of {file}"))
    if previous_path:
        print(sanitize_line(f"The previous file is kept as {previous_path}"))


def delete_games(ids: Ids = None, source: Source = None, as_json: options.Json = False) -> None:
    """Delete games from your collection. `games restore` reverses it."""
    from crownhead.collection import Collection
    from crownhead.collection.database import open_transaction
    from crownhead.collection.sources import select_other_holders

    _check_selection(ids, source)
    if source is None:
        Collection().delete(*ids or [])
        _print_count("deleted", ids or [], as_json)
        return
    if not (game_count := len(_search_records(None, source, None))):
        raise InvalidArgumentError(f"no game was imported from {source!r}")
    ids = Collection().delete_source(source)
    _print_count("deleted", ids, as_json)
    if len(ids) < game_count and not as_json:
        with open_transaction(Collection().path) as db:
            holders = select_other_holders(db, source)
        reason = "created in this collection" + (f", or also held by {', '.join(holders)}" if holders else "")
        print(sanitize_line(f"{format_count(game_count - len(ids))} kept: {reason}"))


def restore_games(ids: Ids = None, source: Source = None, as_json: options.Json = False) -> None:
    """Restore deleted games."""
    from crownhead.collection import Collection

    _check_selection(ids, source)
    if source is None:
        Collection().restore(*ids or [])
    elif not (ids := Collection().restore_source(source)) and not _search_records(None, source, None):
        raise InvalidArgumentError(f"no deleted game was imported from {source!r}")
    _print_count("restored", ids or [], as_json)


def _check_selection(ids: list[int] | None, source: str | None) -> None:
    if bool(ids) == (source is not None):
        raise InvalidArgumentError("give either the ids of the games, or --source for all those of a file")


def _print_count(verb: str, ids: list[int], as_json: bool) -> None:
    if as_json:
        print_json({verb: len(set(ids))})
    else:
        print(f"{format_count(len(set(ids)))} {verb}")


def _search_records(
    words: list[str] | None, source: str | None, variant: VariantName | None, deleted: bool = False
) -> list[Record]:
    from crownhead.collection import Collection
    from crownhead.rules.variants import get_rules

    if variant is not None:
        get_rules(variant)
    return Collection().search(" ".join(words or []), source=source, variant=variant, deleted=deleted)


def _print_records(records: Sequence[Record]) -> None:
    from crownhead.rules.variants import get_rules

    ply_headers = ["at ply"] if records and records[0].ply is not None else []
    # The first mover's column comes first, so variants that differ in it need separate tables.
    for sides, group in itertools.groupby(records, lambda record: get_rules(record.variant).sides):
        rows = [
            (
                record.id,
                *((record.black, record.white)[side.value] for side in sides),
                get_rules(record.variant).notation.format_result(record.result),
                record.plies,
                *([] if record.ply is None else [record.ply]),
                record.opening or "",
                record.event
                + (
                    f" (a study of {record.study_of})"
                    if record.study_of
                    else " (has a fault)" * record.faulty
                ),
            )
            for record in group
        ]
        headers = "id", *map(str, sides), "result", "plies", *ply_headers, "opening", "event"
        print_table(rows, headers, right_aligned={0, 4, 4 + len(ply_headers)})
