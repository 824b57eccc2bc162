"""`crownhead games`: the subcommands for PDN files, and the registration of the other subcommands."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crownhead.cli import options, output_files
from crownhead.cli.commands import games_collection, games_diagram, games_report, games_sheet
from crownhead.cli.game_files import (
    Files,
    GameFile,
    PatternOptions,
    format_count,
    format_player_cells,
    print_continuations,
    report_problems,
    require_complete_games,
    resolve_opening,
)
from crownhead.cli.output import print_json
from crownhead.cli.remedies import format_problem
from crownhead.errors import CrownheadError, InvalidArgumentError
from crownhead.storage import atomic_write
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.formats.pdn.query import Query
    from crownhead.pdn import Game
    from crownhead.rules import Board

group = typer.Typer(no_args_is_help=True, help="Work with PDN files, and with your collection of games.")

_COLLECTION_PANEL = "Your collection"
_FORMATS_BY_SUFFIX = {".pdn": "pdn", ".txt": "pdn", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}


@group.command("check")
@options.expand_option_groups
def check_games(source: GameFile, as_json: options.Json = False) -> None:
    """Validate every move of every game.

    Each fault and warning is reported with its game, line and cause. The exit status is 1 if any game has a
    fault. Warnings do not affect it.
    """
    game_count = 0
    error_game_count = 0
    warning_game_count = 0
    errors: list[dict[str, Any]] = []
    warnings: list[dict[str, Any]] = []
    for game in source.read_games():
        game_count += 1
        error_game_count += bool(game.errors)
        warning_game_count += bool(game.warnings)
        if as_json:
            errors += map(asdict, game.errors)
            warnings += map(asdict, game.warnings)
            continue
        for error in game.errors:
            print(sanitize_line(format_problem(error)))
        for warning in game.warnings:
            print(sanitize_line(f"warning: {warning}"))
    if as_json:
        print_json({"games": game_count, "problems": errors, "warnings": warnings})
    else:
        error_summary = f"{error_game_count} with faults" if error_game_count else "no faults"
        warning_summary = f", {warning_game_count} with warnings" if warning_game_count else ""
        print(f"{format_count(game_count)}, {error_summary}{warning_summary}")
    raise typer.Exit(1 if error_game_count else 0)


@group.command("list")
@options.expand_option_groups
def list_games(source: GameFile, as_json: options.Json = False) -> None:
    """List each game's players, result, length in plies and event."""
    listing = _GameListing(as_json)
    for game in report_problems(source.read_games()):
        listing.add_game(game)
    if as_json:
        print_json({"games": listing.rows})


@group.command("find")
@options.expand_option_groups
def find_games(
    *,
    files: Files,
    encoding: options.Encoding = None,
    player: Annotated[str, typer.Option(help="Words in either player's name.")] = "",
    black: Annotated[str, typer.Option(help="Words in Black's name.")] = "",
    white: Annotated[str, typer.Option(help="Words in White's name.")] = "",
    event: Annotated[str, typer.Option(help="Words in the event's name.")] = "",
    result: Annotated[str, typer.Option(help="1-0, 0-1, draw or *; with --player, also win or loss.")] = "",
    opening: Annotated[
        str,
        typer.Option(
            help='The first moves in order, as in "11-15 23-19", or a name such as Cross. '
            "A named ballot matches any order of its moves."
        ),
    ] = "",
    position: options.Position,
    pattern_options: PatternOptions,
    out: Annotated[Path | None, typer.Option(help="Write the matching games to this PDN file.")] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Find the games that match all of the options.

    Names match in any word order, ignoring case and accents. --fen and --moves give a position that the main
    line must reach, by any move order. Without --variant, that position is parsed in each game's own variant.
    For an opening or a position, the command also prints the results of each move played from there.

    --pattern, --empty and --material describe one position of the main line, whose first ply is listed.
    """
    from crownhead.formats.pdn.query import Continuations, PatternMatcher, Query
    from crownhead.pdn import write_games

    tags = {"Black": black, "White": white, "Event": event}
    tag_query = Query(
        player, tags, _parse_result_option(result, player), dates=pattern_options.to_date_range()
    )
    matcher = _GameMatcher(tag_query, opening, position)
    pattern = pattern_options.to_pattern()
    pattern_matcher = PatternMatcher(pattern, position.explicit_variant) if pattern else None
    listing = _GameListing(as_json)
    continuations = Continuations()
    has_several_files = len(files) > 1

    def generate_matches() -> Iterator[Game]:
        for file in dict.fromkeys(files):
            listing.start_file(str(file) if has_several_files else None)
            source = GameFile(file, encoding, _get_variant_override(position.explicit_variant))
            games = require_complete_games(source.read_games(), output_files.is_same_file(file, out))
            for game in report_problems(games, f"{file}, " if has_several_files else ""):
                pattern_ply = pattern_matcher.find_ply(game) if pattern_matcher else None
                if (pattern and pattern_ply is None) or (ply := matcher.find_ply(game)) is None:
                    continue
                first_ply = ply if matcher.board and not pattern else pattern_ply
                listing.add_game(game, pattern_ply, file=str(file), ply=first_ply)
                continuations.add_game(game, ply)
                yield game
        matcher.check_position()
        if pattern_matcher:
            pattern_matcher.check_variants()

    with output_files.lock_output_file(out, overwrite=overwrite):
        match_count = write_games(out, generate_matches()) if out else sum(1 for _ in generate_matches())
    board = matcher.board
    rows = continuations.get_rows(board.turn) if board else []
    if as_json:
        print_json({"games": listing.rows, "moves": rows})
        return
    print(f"{format_count(match_count)} found")
    if board:
        print_continuations(board.turn, rows)


@group.command("convert")
@options.expand_option_groups
def convert_games(
    source: GameFile,
    out: Annotated[Path | None, typer.Option(help="The file to write; standard output by default.")] = None,
    to: Annotated[
        str | None, typer.Option(help="pdn, jsonl or csv. The default is the extension of --out.")
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Write the games as clean PDN, JSON Lines or CSV.

    A JSON Lines record has the keys version (1), game, tags, result, fen (the starting position), moves,
    problems, warnings, and pdn, which is the complete game with its annotations.

    A CSV row has the tags and the main line. So that a spreadsheet shows the text unchanged, results are
    words such as "Black won", and a cell that would be parsed as a formula or a date starts with an
    apostrophe.
    """
    from crownhead.formats.pdn.export import write_csv, write_json_lines
    from crownhead.pdn import write_games

    writers: dict[str, Any] = {"pdn": write_games, "jsonl": write_json_lines, "csv": write_csv}
    default_format = _FORMATS_BY_SUFFIX.get(out.suffix.lower()) if out else "pdn"
    output_format = to.lower() if to else default_format
    if output_format not in writers:
        cause = f"unknown format {to!r}" if to else f"cannot infer the format from --out {out}"
        raise InvalidArgumentError(f"{cause}: use --to pdn, --to jsonl or --to csv")
    if as_json and not out:
        raise InvalidArgumentError(
            "--json needs --out, because the games would also go to standard output. See also --to jsonl"
        )
    games = require_complete_games(source.read_games(), output_files.is_same_file(source.file, out))
    with (
        output_files.lock_output_file(out, overwrite=overwrite),
        atomic_write(out) if out else contextlib.nullcontext(sys.stdout) as stream,
    ):
        if out and output_format == "csv":
            stream.write("\ufeff")  # Excel decodes a CSV file as UTF-8 only if it has a BOM
        game_count = writers[output_format](stream, report_problems(games))
    if as_json:
        print_json({"games": game_count, "format": output_format, "out": str(out)})
    elif out:
        print(f"{format_count(game_count)} written to {out}", file=sys.stderr)


group.command("diagram")(games_diagram.save_diagram)
group.command("sheet")(games_sheet.write_worksheet)
group.command("import", rich_help_panel=_COLLECTION_PANEL)(games_collection.import_games)
group.command("explore", rich_help_panel=_COLLECTION_PANEL)(games_collection.explore_position)
group.command("report", rich_help_panel=_COLLECTION_PANEL)(games_report.report_on_player)
group.command("search", rich_help_panel=_COLLECTION_PANEL)(games_collection.search_games)
group.command("export", rich_help_panel=_COLLECTION_PANEL)(games_collection.export_games)
group.command("backup", rich_help_panel=_COLLECTION_PANEL)(games_collection.back_up_collection)
group.command("recover", rich_help_panel=_COLLECTION_PANEL)(games_collection.recover_collection)
group.command("delete", rich_help_panel=_COLLECTION_PANEL)(games_collection.delete_games)
group.command("restore", rich_help_panel=_COLLECTION_PANEL)(games_collection.restore_games)


class _GameMatcher:
    """A `Query` whose opening and position are parsed in each game's variant, unless `--variant` is set."""

    def __init__(self, tag_query: Query, opening: str, position: options.Position) -> None:
        self.board: Board | None = None  # the target position, in the variant of the first match
        self._tag_query = tag_query
        self._opening = opening
        self._position = position
        self._queries_by_variant: dict[str, Query | CrownheadError] = {}
        if position.explicit_variant is not None:
            self._get_query(position.explicit_variant)
            self.check_position()

    def find_ply(self, game: Game) -> int | None:
        """Return the first ply at which `game` matches, or None."""
        query = self._get_query(self._position.explicit_variant or game.rules.name)
        if isinstance(query, CrownheadError) or (ply := query.find_ply(game)) is None:
            return None
        self.board = self.board or query.position or next(iter(query.openings), None)
        return ply

    def check_position(self) -> None:
        """Raise the first parse error if the opening or position was invalid in every variant seen."""
        errors = [query for query in self._queries_by_variant.values() if isinstance(query, CrownheadError)]
        if errors and len(errors) == len(self._queries_by_variant):
            raise errors[0]

    def _get_query(self, variant: options.VariantName) -> Query | CrownheadError:
        if variant not in self._queries_by_variant:
            position = replace(self._position, explicit_variant=variant)
            try:
                self._queries_by_variant[variant] = replace(
                    self._tag_query,
                    openings=resolve_opening(self._opening, variant) if self._opening else (),
                    position=position.create_board() if position.is_specified else None,
                )
            except CrownheadError as error:
                self._queries_by_variant[variant] = error
        return self._queries_by_variant[variant]


class _GameListing:
    """Prints one row for each game, or collects the rows for JSON.

    The columns have fixed widths so that rows can be streamed, whereas `print_table` needs all rows first.
    """

    def __init__(self, as_json: bool) -> None:
        self.rows: list[dict[str, object]] = []
        self._as_json = as_json
        self._pending_title = ""
        self._last_header = ""

    def start_file(self, title: str | None) -> None:
        """Print `title`, if any, and the column header before the next row."""
        self._pending_title = "" if title is None else f"{sanitize_line(title)}\n"
        self._last_header = ""

    def add_game(self, game: Game, pattern_ply: int | None = None, **json_fields: object) -> None:
        black, white, event, date = (game.tags.get(name, "") for name in ("Black", "White", "Event", "Date"))
        plies = len(game.moves)
        if self._as_json:
            tags = {"black": black, "white": white, "event": event, "date": date, "result": game.result}
            self.rows.append({"game": game.number, "line": game.line, **tags, "plies": plies, **json_fields})
            return
        rules = game.rules
        ply_header, ply_cell = ("", "") if pattern_ply is None else ("at ply  ", f"{pattern_ply:>6}  ")
        header = (
            f"{'game':>5}  {format_player_cells('Black', 'White', rules)}  result   plies  {ply_header}event"
        )
        if header != self._last_header:
            print(f"{self._pending_title}{header}")
        self._pending_title = ""
        self._last_header = header
        details = (
            f"{rules.notation.format_result(game.result):<7}  {plies:>5}  {ply_cell}{sanitize_line(event)}"
        )
        print(f"{game.number:>5}  {format_player_cells(black, white, rules)}  {details}")


def _parse_result_option(text: str, player: str) -> str:
    from crownhead.formats.pdn.tags import normalize_result

    text = text.strip().lower()
    if text in ("win", "loss") and not player:
        raise InvalidArgumentError(f"--result {text} needs --player; without one, use 1-0 (Black won) or 0-1")
    if text in ("", "*", "win", "loss"):
        return text
    if normalize_result(text) == "*":
        raise InvalidArgumentError(f"--result must be 1-0, 0-1, draw, *, win or loss, got {text!r}")
    return normalize_result(text)


def _get_variant_override(variant: str | None) -> str | None:
    """Return the variant in which to read the files. An English-like `variant` only filters the games."""
    from crownhead.rules.variants import list_english_like_variants

    return None if variant in list_english_like_variants() else variant
