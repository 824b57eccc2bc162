"""`crownhead endgame`: build, probe, verify and stats."""

import contextlib
import dataclasses
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crownhead.cli import options
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.errors import InvalidArgumentError

if TYPE_CHECKING:
    from crownhead.endgame import Report
    from crownhead.rules import Board

group = typer.Typer(no_args_is_help=True, help="Build, verify and probe endgame tablebases.")

_MAX_FAULTS_SHOWN = 10
_IN_DOUBT_SUFFIX = ", unless the limit on moves comes first"
_MAX_GIGABYTES = 100_000
_PV_SEARCH_NODES = 1_000_000  # the node limit of the search for a PV where the tables store WDL only
_LOG_INTERVAL_SECONDS = 60  # between progress lines when stderr is not a terminal
_WARMUP_FRACTION = 0.05  # the initial fraction of a build, which is excluded from the rate
_MIN_TIMED_FRACTION = 0.1  # the fraction that must be timed before a remaining time is shown
Threads = Annotated[
    int | None, typer.Option("--workers", help="The number of threads. Defaults to one per core.")
]
MaxPieces = Annotated[
    int | None, typer.Option("--pieces", help="Include only positions with at most this many pieces.")
]
PerSide = Annotated[
    int | None,
    typer.Option("--per-side", help="Include only endings with at most this many pieces on each side."),
]
Memory = Annotated[
    float | None,
    typer.Option("--memory", help="The memory budget in gigabytes. Defaults to at most half of the RAM."),
]


@group.command("build")
def build_tablebases(
    pieces: Annotated[int, typer.Option("--pieces", help="Solve every position of up to this many pieces.")],
    per_side: PerSide = None,
    variant: options.Variant = "english",
    workers: Threads = None,
    memory: Memory = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Generate endgame tablebases for the engine. An interrupted build resumes when it is run again.

    It first prints an estimate of the time, memory and disk space. The limit is 8 pieces, or 6 on the 10x10
    board, and lower in some variants. The JSON keys are `positions`, `seconds` and `bytes`.
    """
    from crownhead.endgame import Endgames

    endgames = Endgames()
    build_options: dict[str, Any] = {
        "variant": variant,
        "per_side": per_side,
        "memory": convert_gigabytes(memory),
    }
    build_options["workers"] = 1 if scheduler else workers
    estimate = endgames.estimate(pieces, **build_options)
    if estimate.positions:
        print(
            f"{estimate.positions:,} positions to solve: about {_format_duration(estimate.seconds)}"
            f"{' of one worker' if scheduler else ''}, with {_format_size(estimate.memory)} of memory, "
            f"and {_format_size(estimate.bytes)} in {endgames.folder}",
            file=sys.stderr,
        )
    stages = [endgames.estimate(piece_count, **build_options) for piece_count in range(2, pieces)] + [
        estimate
    ]
    with _track_progress("Solving", [(stage.positions, stage.seconds) for stage in stages]) as progress:
        build_options["workers"] = workers
        report = endgames.build(pieces, **build_options, scheduler=scheduler, progress=progress)
    _print_report(report, "Built" if estimate.positions else "Already built:", as_json)


@group.command("verify")
def verify_tablebases(
    pieces: MaxPieces = None,
    per_side: PerSide = None,
    sample: Annotated[
        int | None, typer.Option("--sample", help="Check the values of only this many random positions.")
    ] = None,
    variant: options.Variant = "english",
    workers: Threads = None,
    memory: Memory = None,
    as_json: options.Json = False,
) -> None:
    """Verify the checksums and totals, and check every stored value against its successors.

    The exit status is 1 if there is a fault. The JSON keys are `positions`, `seconds`, `bytes` and `faults`.
    """
    from crownhead.endgame import Endgames

    with show_progress_bar("Verifying") as progress:
        report = Endgames().verify(
            pieces,
            variant=variant,
            workers=workers,
            progress=progress,
            per_side=per_side,
            memory=convert_gigabytes(memory),
            sample=sample,
        )
    for fault in report.faults[:_MAX_FAULTS_SHOWN]:
        print(f"fault: {fault}", file=sys.stderr)
    if len(report.faults) > _MAX_FAULTS_SHOWN:
        print(f"and {len(report.faults) - _MAX_FAULTS_SHOWN:,} more, which --json lists", file=sys.stderr)
    if as_json or not report.faults:
        _print_report(report, "Verified", as_json)
    raise typer.Exit(1 if report.faults else 0)


@group.command("probe")
@options.expand_option_groups
def probe_position(
    *,
    position: options.Position,
    as_json: options.Json = False,
) -> None:
    """Print the tablebase result of a position and of each legal move, and a principal variation.

    With six pieces the variation ends at the next jump or man move, and where no distance is stored a search
    finds it. The JSON keys are `outcome`, `plies`, `in_doubt`, `move`, `moves` and `pv`.
    """
    from crownhead.endgame import Endgames
    from crownhead.endgame.probe.build_hints import explain_missing_position
    from crownhead.endgame.probe.draw_rules import rank_moves_with_draw_rules
    from crownhead.endgame.probe.root_moves import extract_pv
    from crownhead.endgame.tablebases import get_reader
    from crownhead.rules.board import get_board_rules

    board = position.create_board()
    endgames = Endgames()
    ending = endgames.probe(board)
    if ending is None:
        raise InvalidArgumentError(explain_missing_position(board, endgames.pieces(board.variant)))
    reader = get_reader(endgames, get_board_rules(board))
    ranked_moves = rank_moves_with_draw_rules(reader, board)
    pv = extract_pv(reader, ranked_moves[0]) if ranked_moves else ()
    if (
        ending.outcome != "draw"
        and ranked_moves
        and not all(ranked_move.result.metric for ranked_move in ranked_moves)
    ):
        from crownhead.search import Engine, Limit

        engine = Engine(threads=1, book=False, endgames=endgames)
        optimal_moves = [
            ranked_move.move for ranked_move in ranked_moves if ranked_move.result.outcome == ending.outcome
        ]
        pv = engine.search(board, Limit(nodes=_PV_SEARCH_NODES), moves=optimal_moves).pv
        ranked_moves.sort(key=lambda ranked_move: ranked_move.move != pv[0])
    pv_notation = [str(pv_move) for pv_move in pv]
    move = pv_notation[0] if pv_notation else None
    move_results = [
        (str(ranked_move.move), ranked_move.result.outcome, ranked_move.result.dtm)
        for ranked_move in ranked_moves
    ]
    if as_json:
        moves = [
            dict(zip(("move", "outcome", "plies"), move_result, strict=True)) for move_result in move_results
        ]
        summary = {"outcome": ending.outcome, "plies": ending.plies, "in_doubt": ending.in_doubt}
        print_json({**summary, "move": move, "moves": moves, "pv": pv_notation})
        return
    result = {"win": f"{board.turn} wins", "loss": f"{board.turn} loses", "draw": "Draw"}[ending.outcome]
    distance_text = _format_distance(ending.plies) + _IN_DOUBT_SUFFIX * ending.in_doubt
    print(f"{result}{distance_text}. Best move: {move}" if move else f"{result}: there is no move.")
    for (name, outcome, plies), ranked_move in zip(move_results, ranked_moves, strict=True):
        print(f"  {name:<10} {outcome}{_format_distance(plies)}{_IN_DOUBT_SUFFIX * ranked_move.in_doubt}")
    if len(pv_notation) > 1:
        print(f"Best play: {' '.join(pv_notation)}")


@group.command("stats")
def show_statistics(
    pieces: MaxPieces = None,
    per_side: PerSide = None,
    variant: options.Variant = "english",
    as_json: options.Json = False,
) -> None:
    """Print the wins, draws, losses and longest win of each material, for Black and with Black to move.

    The JSON key is `rows`.
    """
    from crownhead.endgame import Endgames

    rows = Endgames().stats(pieces, variant=variant, per_side=per_side)
    if as_json:
        print_json({"rows": [dataclasses.asdict(row) for row in rows]})
        return
    row_format = "{:<7}{:<7}{:>16}{:>16}{:>16}{:>13}"
    print("Black to move; m is a man and k a king; the longest win is in plies.")
    print(row_format.format("Black", "White", "wins", "draws", "losses", "longest win"))
    for row in rows:
        sides = (
            _format_material(row.black_men, row.black_kings),
            _format_material(row.white_men, row.white_kings),
        )
        counts = (f"{count:,}" for count in (row.wins, row.draws, row.losses))
        print(row_format.format(*sides, *counts, row.longest_win or "").rstrip())


def get_build_hint(
    boards: Iterable[Board], settings: options.EngineDataOptions, *, for_proof: bool = False
) -> str | None:
    """Return the build hint for the largest of `boards` that has one, unless tablebases are disabled."""
    from crownhead.endgame import Endgames
    from crownhead.endgame.probe.build_hints import (
        format_build_hint,
        format_largest_build_hint,
        format_proof_hint,
    )

    format_hint = format_proof_hint if for_proof else format_build_hint
    return format_largest_build_hint(boards, Endgames(), format_hint) if settings.endgames else None


def _format_distance(plies: int | None) -> str:
    return f" in {plies} {'ply' if plies == 1 else 'plies'}" if plies else ""


def convert_gigabytes(gigabytes: float | None) -> int | None:
    if gigabytes is not None and not 0 < gigabytes < _MAX_GIGABYTES:
        raise InvalidArgumentError(
            f"--memory must be a number of gigabytes in (0, {_MAX_GIGABYTES:,}), got {gigabytes:g}"
        )
    return None if gigabytes is None else math.ceil(gigabytes * 1e9)


@contextlib.contextmanager
def _track_progress(
    description: str, stages: list[tuple[int, float]]
) -> Iterator[Callable[[int, int], None]]:
    """Yield a progress callback that displays the remaining time.

    Positions differ in cost, so `stages` lists cumulative (position count, estimated seconds) pairs. The
    start of a build is excluded from the rate, since compilation and small files dominate it.
    """
    import numpy as np

    positions, seconds = zip((0, 0.0), *stages, strict=True)
    last_log_time = time.monotonic()
    timing_start = None
    with show_progress_bar(description) as update_bar:

        def report_progress(completed_count: int, total: int) -> None:
            nonlocal last_log_time, timing_start
            now = time.monotonic()
            fraction = float(np.interp(completed_count, positions, seconds)) / seconds[-1]
            remaining_text = ""
            if timing_start is None and fraction >= _WARMUP_FRACTION:
                timing_start = now, fraction
            if timing_start and fraction >= timing_start[1] + _MIN_TIMED_FRACTION:
                update_bar(fraction, 1)
                total_seconds = (now - timing_start[0]) / (fraction - timing_start[1])
                remaining_text = f", about {_format_duration(total_seconds * (1 - fraction))} left"
            if now - last_log_time >= _LOG_INTERVAL_SECONDS and not sys.stderr.isatty():
                last_log_time = now
                print(f"{completed_count:,} of {total:,} positions{remaining_text}", file=sys.stderr)

        yield report_progress


def _print_report(report: Report, verb: str, as_json: bool) -> None:
    if as_json:
        print_json(dataclasses.asdict(report))
    else:
        print(
            f"{verb} {report.positions:,} positions in {_format_size(report.bytes)} "
            f"({_format_duration(report.seconds)})"
        )


def _format_material(men: int, kings: int) -> str:
    return " ".join(f"{count}{letter}" for count, letter in ((men, "m"), (kings, "k")) if count)


def _format_duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 6000 else f"{seconds / 3600:.1f} hours"


def _format_size(byte_count: int) -> str:
    if byte_count < 1e6:
        return f"{byte_count / 1e3:.0f} kB"
    return f"{byte_count / 1e6:.1f} MB" if byte_count < 1e9 else f"{byte_count / 1e9:.1f} GB"
