"""`crownhead puzzles`."""

import collections
import contextlib
import functools
import itertools
import random
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import game_files, options, output_files
from crownhead.cli.incremental_writer import open_incremental_writer
from crownhead.cli.job_input import JobInput, open_input
from crownhead.cli.options import VariantName
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.errors import FileError, InvalidArgumentError
from crownhead.storage.journal import Journal, compute_digest
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.pdn import Game
    from crownhead.puzzles import Puzzle

_DEFAULT_SELF_PLAY_COUNT = 50


def run_command(
    *,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE", help="PDN files, or - for standard input.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The PDN file to write.")],
    collection: Annotated[
        bool, typer.Option("--collection", help="Search the games of the collection.")
    ] = False,
    count: Annotated[
        int | None,
        typer.Option(
            min=1,
            help=f"Stop after this many puzzles. The default for self-play is {_DEFAULT_SELF_PLAY_COUNT}.",
        ),
    ] = None,
    variant: Annotated[
        VariantName | None,
        typer.Option(help="The variant to play, to select from the collection, or to read the files as."),
    ] = None,
    encoding: options.Encoding = None,
    nodes: Annotated[
        int | None,
        typer.Option(
            min=1, help="The node limit of each search that verifies a move. The default is 120,000."
        ),
    ] = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Find puzzles in PDN files, in the collection or, if neither is given, in self-play games.

    Repeating the command resumes an interrupted run.

    With --json, the output has the number of `games`, and the `puzzles`, each with `fen`, `variant`, `task`,
    `solution`, `grade` and `themes`.
    """
    from crownhead.parallel import Executor
    from crownhead.puzzles import finder, self_play
    from crownhead.rules.variants import get_rules
    from crownhead.search.versions import get_component_versions

    rules = get_rules("english" if variant is None else variant)
    nodes = nodes or finder.DEFAULT_NODES
    sources = [game_files.GameFile(file, encoding, variant) for file in files or []]
    if any(output_files.is_same_file(source.file, out) for source in sources):
        raise InvalidArgumentError(
            f"{out} is the input, whose games would be lost: choose another path for --out"
        )
    workers = Executor(workers).workers
    job_settings = nodes, seed, get_component_versions(rules.name, evaluation=True, endgames=True, book=False)
    puzzles_by_position: dict[tuple[str, str], Puzzle] = {}
    searched_count = 0
    with contextlib.ExitStack() as stack:
        journal = stack.enter_context(
            output_files.open_resumable_job([out], repr(job_settings), overwrite=overwrite)
        )
        if sources or collection:
            find_function: Callable[..., list[Puzzle]] = finder.find_puzzles
            inputs, game_count = _open_inputs(sources, collection, variant and rules.name)
        else:
            count = count or _DEFAULT_SELF_PLAY_COUNT
            find_function = self_play.play_and_find_puzzles
            seed = journal.resolve_setting("seed", random.getrandbits(32) if seed is None else seed)
            inputs = [
                JobInput(functools.partial(self_play.generate_seed_games, rules, seed, count), "self-play")
            ]
            game_count = None
        journal.bind_input(
            compute_digest(repr(([job_input.digest for job_input in inputs], count))),
            (_get_step_name(game) for job_input in inputs for game in job_input.read_games()),
        )
        games = _read_games(inputs, sources)
        writer = stack.enter_context(open_incremental_writer(out, journal))
        set_progress = stack.enter_context(
            show_progress_bar("Finding puzzles", 1 if game_count or count else None)
        )
        results = _find_puzzles_in_games(
            functools.partial(find_function, nodes=nodes), games, journal, min(workers, game_count or workers)
        )
        for searched_count, puzzles in enumerate(stack.enter_context(contextlib.closing(results)), 1):
            for puzzle in puzzles:
                position_key = puzzle.game.board().variant, puzzle.fen
                if position_key not in puzzles_by_position and len(puzzles_by_position) != count:
                    writer.write(("\n" if puzzles_by_position else "") + str(puzzle.game))
                    puzzles_by_position[position_key] = puzzle
            if len(puzzles_by_position) == count:
                break
            if game_count or count:
                game_fraction = searched_count / game_count if game_count else 0
                puzzle_fraction = len(puzzles_by_position) / count if count else 0
                set_progress(max(game_fraction, puzzle_fraction), 1)
    if as_json:
        print_json({"games": searched_count, "puzzles": [*map(_build_report, puzzles_by_position.values())]})
    else:
        print(_format_summary([*puzzles_by_position.values()], searched_count, out))


def _open_inputs(
    sources: list[game_files.GameFile], include_collection: bool, variant: VariantName | None
) -> tuple[list[JobInput], int | None]:
    """Return an input for each of `sources` and then for the collection, and the game count if known."""
    from crownhead.collection import Collection

    game_counts = [source.count_games() for source in sources]
    inputs = [open_input(source) for source in sources]
    for job_input, count in zip(inputs, game_counts, strict=True):
        if not count:
            next(job_input.read_games())  # raises for an empty file, before any file is searched
    if include_collection:
        game_collection = Collection()
        records = game_collection.search(variant=variant)
        if not records:
            raise FileError(f"your collection has no games{f' of {variant}' if variant else ''}")
        revisions = sorted((record.id, record.revision) for record in records)
        inputs.append(
            JobInput(
                lambda: (game_collection.game(record.id) for record in records),
                compute_digest(repr((str(game_collection.path), revisions))),
            )
        )
        game_counts.append(len(records))
    return inputs, None if None in game_counts else sum(filter(None, game_counts))


def _read_games(inputs: list[JobInput], sources: list[game_files.GameFile]) -> Iterator[Game]:
    """Yield the games of all `inputs`, and print the warnings of those that come from `sources`."""
    for job_input, source in itertools.zip_longest(inputs, sources):
        games = job_input.read_games()
        if source:
            games = game_files.report_problems(games, f"{source.file}, " if len(sources) > 1 else "")
        yield from games


def _get_step_name(game: Game) -> str:
    return compute_digest(str(game))


def _find_puzzles_in_games(
    find_function: Callable[..., list[Puzzle]], games: Iterable[Game], journal: Journal, workers: int
) -> Generator[list[Puzzle]]:
    """Yield each game's puzzles, from `journal` if it has a step for the identical game."""
    from crownhead.pdn import parse_games
    from crownhead.puzzles import Puzzle
    from crownhead.puzzles.finder import HASH_MB
    from crownhead.review.batch import map_games

    def load_puzzles(game: Game) -> list[Puzzle] | None:
        pdn_texts = journal.steps.get(_get_step_name(game))
        return pdn_texts and [Puzzle(next(parse_games(text))) for text in pdn_texts]

    def save_puzzles(game: Game, puzzles: list[Puzzle]) -> None:
        journal.record_step(_get_step_name(game), [str(puzzle.game) for puzzle in puzzles])

    if journal.steps:
        print(f"Resuming after {game_files.format_count(len(journal.steps))}", file=sys.stderr)
    return map_games(
        find_function,
        games,
        workers,
        {"hash_mb": HASH_MB, "book": False},
        load_result=load_puzzles,
        save_result=save_puzzles,
    )


def _build_report(puzzle: Puzzle) -> dict[str, object]:
    return {
        "fen": puzzle.fen,
        "variant": puzzle.game.board().variant,
        "task": "win" if puzzle.wins else "draw",
        "solution": [*map(str, puzzle.solution)],
        "grade": puzzle.grade,
        "themes": puzzle.themes,
    }


def _format_summary(puzzles: list[Puzzle], game_count: int, output_path: Path) -> str:
    from crownhead.puzzles.puzzle import GRADES

    games_text = game_files.format_count(game_count)
    if not puzzles:
        return sanitize_line(f"Found no puzzles in {games_text}, so {output_path} was not written.")
    grade_counts = collections.Counter(puzzle.grade for puzzle in puzzles)
    theme_counts = collections.Counter(theme for puzzle in puzzles for theme in puzzle.themes)
    puzzles_text = game_files.format_count(len(puzzles), "puzzle")
    return "\n".join(
        [
            sanitize_line(f"Wrote {puzzles_text} from {games_text} to {output_path}."),
            f"Grades 1 to 5: {', '.join(str(grade_counts[grade]) for grade in GRADES)}",
            f"Themes: {', '.join(f'{theme} {count}' for theme, count in theme_counts.most_common())}",
        ]
    )
