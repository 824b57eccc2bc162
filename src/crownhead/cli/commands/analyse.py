"""`crownhead analyse`: search one position and report its best lines."""

import sys
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crownhead.cli import game_position, options
from crownhead.cli.commands.endgame import get_build_hint
from crownhead.cli.output import print_json
from crownhead.cli.tables import format_table, print_table
from crownhead.errors import InvalidArgumentError

if TYPE_CHECKING:
    from crownhead.evaluation import Evaluation
    from crownhead.rules import Board
    from crownhead.search import Analysis, Line, SearchResult

_DEFAULT_SECONDS = 3.0
_PROGRESS_PV_PLIES = 7  # so that a progress line fits in 80 columns


@options.expand_option_groups
def run_command(
    *,
    start: game_position.StartPosition,
    lines: Annotated[int, typer.Option("--lines", min=1, help="Show this many best moves (multi-PV).")] = 1,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the count, weight and value of each heuristic.")
    ] = False,
    infinite: Annotated[bool, typer.Option("--infinite", help="Search until Ctrl-C.")] = False,
    limits: options.SearchLimits,
    settings: options.EngineSettings,
    evaluation_source: options.Eval = None,
    as_json: options.Json = False,
) -> None:
    """Find the best moves in a position.

    The search runs for 3 seconds by default, and prints each depth as it completes. Ctrl-C prints the best
    move so far and exits with status 0. Scores are for the side to move, in hundredths of a man.

    `--explain` evaluates the position without searching. It uses the heuristics of `--eval`, or the default
    heuristics if that is another kind of evaluation.

    With `--json`, the output has `move` (null if there is none), `pv`, `score` (null if the result is
    proven), `outcome` ("win", "loss" or "draw" if proven) and `plies` (until the loser has no move, if
    known). `lines` has those five keys for each line. The other keys are `depth`, `nodes`, `seconds`, `fen`
    and, with `--explain`, `explanation`: the `name`, `count`, `weight` and `value` of each heuristic.
    """
    from crownhead.search import Engine, Limit

    board = start.create_board()
    limit = limits.to_limit()
    if infinite and limit:
        raise InvalidArgumentError("--infinite cannot be combined with --time, --depth or --nodes")
    if not infinite:
        limit = limit or Limit(time=_DEFAULT_SECONDS)
    evaluation = options.load_eval_option(evaluation_source, board.variant)
    engine = Engine(evaluation=evaluation, **settings.to_kwargs())
    engine.prepare(board.variant)
    if not as_json:
        _print_position(board)
    with engine.analysis(board, limit, lines=lines) as analysis:
        result = _wait_for_result(analysis, show_progress=sys.stderr.isatty() or not as_json)
    report = _create_report(board, result)
    if explain:
        report["explanation"] = _explain_evaluation(board, evaluation)
    if as_json:
        print_json(report)
        return
    _print_result(result)
    if result.move and not result.score.outcome and (build_hint := get_build_hint([board], settings)):
        print(build_hint)
    if explain:
        _print_explanation(board, report["explanation"])


def _wait_for_result(analysis: Analysis, show_progress: bool) -> SearchResult:
    """Return the final result. Ctrl-C stops the search instead of ending the command."""
    try:
        for result in analysis:
            if show_progress and result.depth:
                pv_text = " ".join(map(str, result.pv[:_PROGRESS_PV_PLIES]))
                progress = f"depth {result.depth:>2} {result.seconds:>7.2f} s {result.score!s:>7}  {pv_text}"
                print(progress, file=sys.stderr, flush=True)
    except KeyboardInterrupt:
        analysis.stop()
    return analysis.wait()


def _create_report(board: Board, result: SearchResult) -> dict[str, Any]:
    def describe_line(line: Line | SearchResult) -> dict[str, Any]:
        return {
            "move": line.move and str(line.move),
            "score": line.score.value,
            "outcome": line.score.outcome,
            "plies": line.score.plies,
            "pv": [str(move) for move in line.pv],
        }

    return describe_line(result) | {
        "depth": result.depth,
        "nodes": result.nodes,
        "seconds": result.seconds,
        "lines": [describe_line(line) for line in result.lines],
        "fen": board.fen(),
    }


def _explain_evaluation(board: Board, evaluation: Evaluation | None) -> list[dict[str, Any]]:
    """Return a row for each heuristic. Any other kind of `evaluation` is replaced by the default ones."""
    from crownhead.evaluation import Heuristics

    heuristics = evaluation if isinstance(evaluation, Heuristics) else Heuristics.default(board.variant)
    counts = heuristics.features(board)
    return [
        {"name": name, "count": counts[name], "weight": heuristics.weights[name], "value": value}
        for name, value in heuristics.explain(board).items()
    ]


def _print_position(board: Board) -> None:
    if sys.stdout.isatty():
        from crownhead.cli.board_view import show_board

        show_board(board)
    print(board.fen())
    outcome = board.outcome()
    print(f"The game is over. {outcome}." if outcome else f"{board.turn} to move.", flush=True)


def _print_result(result: SearchResult) -> None:
    if result.move is None:
        return
    statistics = f"depth {result.depth}, {result.nodes:,} nodes, {result.seconds:.2f} s"
    print(f"\nBest move: {result.move} ({statistics if result.depth else 'from the endgame databases'})")
    rows = [(line.score, " ".join(map(str, line.pv))) for line in result.lines]
    print(textwrap.indent(format_table(rows, right_aligned={0}), "  "))


def _print_explanation(board: Board, rows: list[dict[str, Any]]) -> None:
    print(f"\nWithout searching, {board.turn}'s count less {board.turn.opponent}'s, in hundredths of a man:")
    table_rows = [
        (row["name"], f"{row['count']:g}", row["weight"], f"{row['value']:+}")
        for row in sorted(rows, key=lambda row: -abs(row["value"]))
    ]
    table_rows.append(("total", "", "", f"{sum(row['value'] for row in rows):+}"))
    print_table(table_rows, ("heuristic", "count", "weight", "value"), right_aligned={1, 2, 3})
