"""`crownhead review`."""

import contextlib
import functools
import itertools
import sys
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crownhead.cli import game_files, options, output_files
from crownhead.cli.commands.endgame import get_build_hint
from crownhead.cli.incremental_writer import open_incremental_writer
from crownhead.cli.job_input import open_input
from crownhead.cli.output import print_json
from crownhead.errors import FileError, InvalidArgumentError
from crownhead.storage.journal import Journal, compute_digest

if TYPE_CHECKING:
    from crownhead.pdn import Game

_DEFAULT_PROOF_SECONDS = 10
_FORMATS_BY_SUFFIX = {".pdn": "pdn", ".html": "html", ".htm": "html"}


@options.expand_option_groups
def run_command(
    *,
    source: game_files.GameFile,
    game: game_files.OneGame = None,
    player: Annotated[
        str | None,
        typer.Option(
            help="Review only this player's games, and print that side's faults and mean accuracy. "
            "The name is matched as in `games find`."
        ),
    ] = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(help="Write annotated games to NAME.pdn, or a page to NAME.html. May be repeated."),
    ] = None,
    overwrite: options.Overwrite = False,
    search_limits: options.SearchLimits,
    prove: Annotated[
        bool, typer.Option("--prove", help="Prove the result that is claimed at the end of each line.")
    ] = False,
    proof_time: Annotated[
        float | None, typer.Option(help="With --prove, the seconds for each proof. The default is 10.")
    ] = None,
    workers: options.Workers = None,
    threads: Annotated[
        int | None,
        typer.Option(help="Search threads for each game. The default is 1, or with --time the idle cores."),
    ] = None,
    hash_mb: options.Hash = options.DEFAULT_HASH_MB,
    data_options: options.EngineDataOptions,
    as_json: options.Json = False,
) -> None:
    """Review every move of the games in a file, and report faults, only moves and incorrect results.

    Variations are reviewed too. With --out, repeating the command resumes an interrupted review.

    With --json, each game has `moves`, `variations` (also reviewed moves, each with the preceding `fen`) and
    `disputes`. With --prove it has `proofs`, each with `fen`, `claim`, `lower_bound` and `upper_bound`.
    """
    from crownhead.cli.commands.review_report import build_review_outputs, format_mean_accuracy
    from crownhead.parallel import Executor
    from crownhead.proof import prove_position
    from crownhead.review import html_report
    from crownhead.rules import Board
    from crownhead.search import Limit
    from crownhead.search.versions import get_component_versions

    limit = search_limits.to_limit()
    is_filtered = game is not None or player is not None
    formats_by_path = {path: _get_output_format(source.file, path, is_filtered) for path in out or []}
    game_count = source.count_games() if game is None else 1
    core_count = Executor(workers).workers
    if proof_time is not None and not prove:
        raise InvalidArgumentError("--proof-time requires --prove")
    proof_limit = Limit(time=_DEFAULT_PROOF_SECONDS if proof_time is None else proof_time) if prove else None
    # A proof uses every core and the whole memory budget, so the games are then reviewed one at a time.
    workers = 1 if prove else min(core_count, game_count or core_count)
    if threads is None:
        # Multiple threads make the search nondeterministic, so use them only if a time limit already does.
        threads = core_count // workers if search_limits.time else 1
    engine_options = {"threads": threads, "hash_mb": hash_mb, "endgames": data_options.endgames}
    job_settings = out and (
        limit,
        get_component_versions(
            source.variant or "english", evaluation=True, endgames=data_options.endgames, book=False
        ),
        *filter(None, [player, proof_limit]),
    )
    overwritten_inputs = [path for path in formats_by_path if output_files.is_same_file(source.file, path)]
    reports = []
    unproven_positions = []
    accuracies = []
    with contextlib.ExitStack() as stack:
        # Lock the output files before searching, so that an unwritable path fails early.
        journal = stack.enter_context(
            output_files.open_resumable_job([*formats_by_path], repr(job_settings), overwrite=overwrite)
        )
        games = source.read_games(game)
        if out:
            job_input = open_input(source, game)
            journal.bind_input(job_input.digest, map(_get_step_name, job_input.read_games()))
            games = job_input.read_games()
        headers = {"pdn": "", "html": html_report.render_header(f"Review of {source.file.name}")}
        writers = []
        for path, output_format in formats_by_path.items():
            writer_context = open_incremental_writer(
                path, journal, header=headers[output_format], replace_on_close=path in overwritten_inputs
            )
            writers.append((output_format, stack.enter_context(writer_context)))
        print_result, set_progress = stack.enter_context(
            game_files.show_results_with_progress("Reviewing", game_count)
        )
        completed_count = 0

        def report_step(step: int, step_count: int) -> None:
            set_progress(completed_count + step / step_count)

        review_function = functools.partial(
            build_review_outputs,
            include_file_formats=bool(out),
            player=player,
            limit=limit,
            prove=proof_limit
            and functools.partial(
                prove_position, limit=proof_limit, threads=core_count, endgames=data_options.endgames
            ),
            progress=report_step if workers == 1 else None,
        )
        games = games if player is None else _filter_by_player(player, games, source.file)
        games = game_files.report_problems(game_files.require_complete_games(games, bool(overwritten_inputs)))
        games = _require_playable_game(games, source.file)
        results = _review_games(review_function, games, journal, workers, engine_options)
        for outputs in stack.enter_context(contextlib.closing(results)):
            for output_format, writer in writers:
                writer.write(outputs[output_format])
            report = outputs["json"]
            if as_json:
                reports.append({"variations": [], "disputes": []} | report)
            elif outputs["text"]:
                print_result(outputs["text"])
            unproven_positions += outputs.get("unproven", [])  # absent from an earlier release's journal
            accuracies += [report["accuracy"][side] for side in report.get("player") or []]
            completed_count = report["game"] if game is None else 1
            set_progress(completed_count)
        for output_format, writer in writers:
            writer.write(html_report.PAGE_END if output_format == "html" else "")
    if as_json:
        print_json({"games": reports})
        return
    if player is not None:
        print(format_mean_accuracy(player, accuracies))
    unproven_boards = [Board(fen, variant) for fen, variant in unproven_positions]
    if hint := get_build_hint(unproven_boards, data_options, for_proof=prove):
        print(hint)


def _review_games(
    review_function: Callable[..., dict[str, Any]],
    games: Iterator[Game],
    journal: Journal,
    workers: int,
    engine_options: dict[str, Any],
) -> Generator[dict[str, Any]]:
    """Yield the outputs of each game's review, from `journal` if it has a step for the identical game."""
    from crownhead.review.batch import map_games
    from crownhead.review.game_tree import list_tree_nodes

    def load_outputs(game: Game) -> dict[str, Any] | None:
        outputs: dict[str, Any] | None = journal.steps.pop(_get_step_name(game), None)
        # An earlier release did not review variations, so its result for a game that has any is incomplete.
        if (
            outputs
            and "variations" not in outputs["json"]
            and len(list_tree_nodes(game)) > len(game.moves) + 1
        ):
            return None
        return outputs

    if journal.steps:
        print(f"Resuming after {len(journal.steps)} reviewed games", file=sys.stderr)
    return map_games(
        review_function,
        games,
        workers,
        engine_options,
        load_result=load_outputs,
        save_result=lambda game, outputs: journal.record_step(_get_step_name(game), outputs),
    )


def _get_step_name(game: Game) -> str:
    return compute_digest(f"{game.number} {game}")


def _filter_by_player(player: str, games: Iterator[Game], path: Path) -> Iterator[Game]:
    from crownhead.cli.commands.review_report import find_player_sides

    has_match = False
    for game in games:
        if find_player_sides(player, game):
            has_match = True
            yield game
    if not has_match:
        raise InvalidArgumentError(
            f"there is nothing to review: --player {player!r} names no player in {path}"
        )


def _require_playable_game(games: Iterator[Game], path: Path) -> Iterator[Game]:
    """Yield all `games`, or raise `FileError` before the first one if none is playable."""
    buffered_games = []
    for game in games:
        buffered_games.append(game)
        if game.playable:
            yield from itertools.chain(buffered_games, games)
            return
    raise FileError(f"there is nothing to review: no game in {path} is playable")


def _get_output_format(input_path: Path, output_path: Path, is_filtered: bool) -> str:
    if not (output_format := _FORMATS_BY_SUFFIX.get(output_path.suffix.lower())):
        raise InvalidArgumentError(f"--out must end in .pdn or .html, got {output_path}")
    if is_filtered and output_files.is_same_file(input_path, output_path):
        raise InvalidArgumentError(
            f"{output_path} is the input, whose other games would be lost: choose another path for --out"
        )
    return output_format
