"""`crownhead selfplay`."""

import contextlib
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options, output_files
from crownhead.cli.incremental_writer import open_incremental_writer
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.errors import CrownheadError, InvalidArgumentError

if TYPE_CHECKING:
    from crownhead.arena import Player
    from crownhead.rules.ruleset import Rules

_MAX_GAMES = 1_000_000


@options.expand_option_groups
def run_command(
    *,
    games: Annotated[int, typer.Option("--games", min=1, max=_MAX_GAMES, help="The number of games.")] = 1,
    out: Annotated[
        Path | None,
        typer.Option("--out", help="Write the games to this PDN file, or resume an interrupted run."),
    ] = None,
    overwrite: options.Overwrite = False,
    watch: Annotated[
        bool | None,
        typer.Option("--watch/--no-watch", help="Show every move: the default for one game with no --out."),
    ] = None,
    delay: Annotated[
        float, typer.Option("--delay", min=0, max=60, help="Seconds that a watched move stays on a terminal.")
    ] = 0.7,
    level: Annotated[float | None, typer.Option("--level", help="Play at this level, from 1 to 10.")] = None,
    position: options.Position,
    limits: options.SearchLimits,
    engine: options.EngineSettings,
    evaluation_source: options.Eval = None,
    seed: options.Seed = None,
    parallel: options.ParallelOptions,
    as_json: options.Json = False,
) -> None:
    """Watch the engine play itself, or write many varied games.

    A move takes 0.1 seconds unless you set a limit or --level. A single game without --out is shown move by
    move, as is any run with --watch.

    Games start from different ballots. If more openings are needed, or if --fen or --moves sets the position,
    they are varied by moves that a shallow search finds sound. With --seed and a depth or node limit, the
    games are the same for any number of workers.

    The JSON keys are games, black_wins, white_wins and draws.
    """
    from crownhead.arena import EnginePlayer
    from crownhead.arena.runner import GameRunner, RunOptions, get_default_worker_count
    from crownhead.arena.selfplay import run_selfplay
    from crownhead.cli.commands.selfplay_printer import GamePrinter
    from crownhead.evaluation.base import CompiledEvaluation
    from crownhead.rules.board import get_board_rules

    workers = parallel.workers
    scheduler = parallel.scheduler
    if watch is None:
        watch = games == 1 and not (out or as_json or workers or scheduler)
    if watch and (as_json or workers not in (None, 1) or scheduler):
        raise InvalidArgumentError("--watch cannot be combined with --json, --workers or --scheduler")
    board = position.create_board()
    rules = get_board_rules(board)
    if outcome := board.outcome():
        raise InvalidArgumentError(f"the game is already over. {outcome}")
    evaluation = options.load_eval_option(evaluation_source, board.variant)
    player = EnginePlayer(evaluation, limit=limits.to_limit(), level=level, **engine.to_kwargs(board.variant))
    if workers is None and scheduler is None:
        # A Python evaluation from a user's file runs in this process by default.
        is_in_process = watch or not isinstance(evaluation, CompiledEvaluation | None)
        workers = 1 if is_in_process else min(games, get_default_worker_count([player]))
    run_options = RunOptions(workers=workers, scheduler=scheduler)
    runner = GameRunner([player], rules, run_options, observer=GamePrinter(delay) if watch else None)
    runner.warm_up([0])
    settings = _format_settings(games, seed, position, player, rules) if out else ""
    results: Counter[str] = Counter()
    try:
        with (
            runner,
            output_files.open_resumable_job([out] if out else [], settings, overwrite=overwrite) as journal,
            open_incremental_writer(out, journal) if out else contextlib.nullcontext() as writer,
            contextlib.nullcontext() if watch else show_progress_bar("Playing", games) as update_progress,
            contextlib.closing(run_selfplay(runner, board, games, seed, journal)) as records,
        ):
            for record in records:
                if writer:
                    writer.write(f"\n{record.pdn}" if results else record.pdn)
                results[record.result] += 1
                if update_progress:
                    update_progress(results.total())
    except KeyboardInterrupt, CrownheadError:
        if results:
            _print_summary(results, rules, out, as_json)
            resume_hint = " The same command resumes it." if out else ""
            print(f"Stopped after {results.total()} of {games} games.{resume_hint}", file=sys.stderr)
        raise
    _print_summary(results, rules, out, as_json)


def _format_settings(
    games: int, seed: int | None, position: options.Position, player: Player, rules: Rules
) -> str:
    """Return the text whose digest identifies a run in its journal. Its format must not change."""
    from crownhead.arena.players.fingerprints import get_dependency_fingerprints

    versions = get_dependency_fingerprints([player], rules)
    position_fields = (
        f"fen={position.fen!r}, moves={position.moves!r}, named_variant={position.explicit_variant!r}"
    )
    return f"({games}, {seed}, Position({position_fields}), {player.settings()!r}, {versions!r})"


def _print_summary(results: Counter[str], rules: Rules, out: Path | None, as_json: bool) -> None:
    from crownhead.rules import Color

    black, white, draws = (results[rules.format_result(winner)] for winner in (*Color, None))
    games = results.total()
    if as_json:
        print_json({"games": games, "black_wins": black, "white_wins": white, "draws": draws})
    else:
        destination = f", written to {out}" if out else ""
        print(
            f"{games} game{'s' * (games > 1)}{destination}: "
            f"Black won {black}, White won {white}, drawn {draws}."
        )
