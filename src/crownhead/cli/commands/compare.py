"""`crownhead compare`."""

import contextlib
import dataclasses
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import experiments, options, output_files
from crownhead.cli.experiments import print_paragraph
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.cli.tables import print_table
from crownhead.errors import InvalidArgumentError
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.classroom.claims import BestCaseResult, EqualTimeResult
    from crownhead.classroom.comparison import AbortedSearch, Measurement
    from crownhead.classroom.search_adapter import StudentSearch
    from crownhead.rules import Board

_DEFAULT_DEPTH = 6
_DEFAULT_DEPTH_FOR_SAMPLES = 4
_ENGINE_NOTE = (
    "The engine's score may differ, as it searches another tree: it plays out pending jumps at the leaves, "
    "and cuts unpromising lines short. Its nodes include every shallower depth, it counts no leaves, and "
    "its memory is its hash table."
)
_TREE_NOTE = "A -tree search builds the whole tree first."
_NOTES = {
    "minimax-tree": _TREE_NOTE,
    "alphabeta-tree": _TREE_NOTE,
    "alphabeta-ordered": "alphabeta-ordered is told each node's best move in advance.",
    "deepening": "The counts of deepening include every shallower depth.",
    "transposition": "transposition adds a transposition table to deepening.",
    "quiescence": "quiescence also plays out the pending jumps at the leaves, so its score may differ.",
}


@options.expand_option_groups
def run_command(
    *,
    searches: Annotated[
        list[str] | None,
        typer.Option("--search", metavar="FILE.py:NAME", help="Also measure your own search. Repeatable."),
    ] = None,
    algorithm_names: Annotated[
        list[str] | None,
        typer.Option(
            "--algorithm",
            help="Measure only this one of ours: minimax, alphabeta, minimax-tree, alphabeta-tree, "
            "alphabeta-ordered, engine, or the lessons deepening, transposition and quiescence. Repeatable. "
            "The default is all except the lessons.",
        ),
    ] = None,
    depth: Annotated[
        int | None,
        typer.Option(
            "--depth",
            help=f"The maximum depth: {_DEFAULT_DEPTH}, or {_DEFAULT_DEPTH_FOR_SAMPLES} with --positions, "
            "unless --time is given.",
        ),
    ] = None,
    time: Annotated[
        float | None,
        typer.Option("--time", help="Find the depth that each algorithm reaches in this many seconds."),
    ] = None,
    positions: Annotated[
        int | None, typer.Option("--positions", help="Search this many positions from random games.")
    ] = None,
    seed: Annotated[int, typer.Option("--seed", help="The seed for sampling the positions.")] = 0,
    evaluation: experiments.Evaluation = "material",
    csv_path: Annotated[Path | None, typer.Option("--csv", help="Write the table to this CSV file.")] = None,
    plot: experiments.Plot = None,
    no_plot: experiments.NoPlot = False,
    overwrite: options.Overwrite = False,
    position: options.Position,
    as_json: options.Json = False,
) -> None:
    """Measure minimax, alpha-beta, the engine and your own searches at each depth.

    Nodes are the positions generated, and leaves are those whose values were used. The effective branching
    factor (EBF) is the b for which 1 + b + ... + b^depth is the mean number of nodes.
    With --positions, the counts and seconds are totals, and --time limits the mean.
    A short search is timed as the fastest of up to five runs.
    Memory is traced in a separate run in the first position, for searches of at most 3 s.

    Your search is called as in check-search, and its nodes are the moves that it pushes on the board or its
    copies. It may omit score and call its own evaluation: its leaves are then the nodes without a child.
    Its file is executed again before each search, so that a global table starts empty.

    Without --time, a search is aborted after 60 s. A stored tree is limited to 2,000,000 leaves.
    The plot goes to compare.png by default. With --json, there is a plot only if --plot is given.
    """
    from crownhead.classroom import ALGORITHMS, claims, material
    from crownhead.classroom.comparison import (
        ENGINE,
        AbortedSearch,
        Measurement,
        compare_algorithms,
        get_algorithm_name,
    )
    from crownhead.classroom.comparison_files import serialize_row, write_comparison_csv
    from crownhead.classroom.plotting import plot_comparison
    from crownhead.classroom.search_adapter import StudentSearch, load_search
    from crownhead.evaluation import load_evaluation

    boards = _select_boards(position, positions, seed)
    variant = boards[0].variant
    evaluate = material if evaluation == "material" else load_evaluation(evaluation, variant)
    default_plot_path = None if as_json else Path("compare.png")
    plot_path = (
        None if no_plot else experiments.resolve_plot_path(plot, default_plot_path, overwrite=overwrite)
    )
    if csv_path:
        _check_csv_path(csv_path)
    if depth is None and time is None:
        depth = _DEFAULT_DEPTH if positions is None else _DEFAULT_DEPTH_FOR_SAMPLES
    results = []
    with output_files.lock_output_file(csv_path, overwrite=overwrite):
        with show_progress_bar("Searching") as update_progress, contextlib.redirect_stdout(sys.stderr):
            students = [
                StudentSearch(load_search(name), variant, name) for name in dict.fromkeys(searches or ())
            ]
            # Students' searches come first, so that an error in one is reported at once.
            algorithms: list[str | StudentSearch] = [
                *students,
                *dict.fromkeys(algorithm_names or (*ALGORITHMS, ENGINE)),
            ]
            names = list(map(get_algorithm_name, algorithms))
            for result in compare_algorithms(boards, algorithms, depth, time, evaluate):
                results.append(result)
                update_progress(names.index(result.algorithm), len(names))
            rows = sorted((row for row in results if isinstance(row, Measurement)), key=lambda row: row.depth)
            has_claim = len(boards) == 1 and "alphabeta" in names
            equal_time = claims.measure_equal_time(rows, boards[0], evaluate) if has_claim else None
        if csv_path:
            write_comparison_csv(rows, csv_path)
    aborted_searches = [result for result in results if isinstance(result, AbortedSearch)]
    max_depths = dict.fromkeys(names, 0) | {row.algorithm: row.depth for row in rows}
    best_case = claims.find_best_case(rows)

    if as_json:
        print_json(
            {
                "rows": [serialize_row(row) for row in rows],
                "reached": max_depths,
                "stops": [dataclasses.asdict(search) for search in aborted_searches],
                "same_time": equal_time and dataclasses.asdict(equal_time),
                "best_case": best_case and dataclasses.asdict(best_case),
                "note": _ENGINE_NOTE,
            }
        )
    else:
        _print_rows(rows, len(boards))
        _print_agreement([row for row in rows if row.algorithm in ALGORITHMS], rows, students)
        _print_claims(equal_time, best_case)
        _print_max_depths(max_depths, aborted_searches, time)
        if csv_path:
            print_paragraph(f"The table is in {csv_path}.")
    if plot_path and rows:
        subject = boards[0].fen() if len(boards) == 1 else f"{len(boards):,} positions"
        plot_comparison(rows, f"The cost of searching {subject}", plot_path)
        if not as_json:
            print_paragraph(f"The plot is in {plot_path}.")


def _select_boards(position: options.Position, count: int | None, seed: int) -> list[Board]:
    from crownhead.classroom.position_samples import sample_positions
    from crownhead.rules.variants import get_rules

    if count is None:
        return [position.create_board()]
    if position.is_specified:
        raise InvalidArgumentError("--positions samples its own positions, so it takes no --fen or --moves")
    return sample_positions(count, get_rules(position.variant), seed)


def _check_csv_path(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ""):
        raise InvalidArgumentError(f"--csv must end in .csv, got {path.suffix}")
    experiments.check_writable(path)


def _print_rows(rows: list[Measurement], position_count: int) -> None:
    has_scores = position_count == 1
    headers = [
        "Depth",
        "Algorithm",
        *["Score", "Move"] * has_scores,
        "Nodes",
        "Leaves",
        "EBF",
        "Seconds",
        "Peak kB",
    ]
    print_table(
        [
            [
                row.depth,
                row.algorithm,
                *[row.score or "-", row.move or "-"] * has_scores,
                f"{row.nodes:,}",
                "-" if row.leaves is None else f"{row.leaves:,}",
                f"{row.effective_branching_factor:.2f}",
                f"{row.seconds:.4f}",
                "-" if row.peak_bytes is None else f"{row.peak_bytes / 1024:,.0f}",
            ]
            for row in rows
        ],
        headers,
        right_aligned={0, *range(2, len(headers))},
    )
    units = (
        "Scores are in men, for the side to move."
        if has_scores
        else f"Nodes, leaves and seconds are totals over {position_count:,} positions."
    )
    notes = dict.fromkeys(_NOTES[row.algorithm] for row in rows if row.algorithm in _NOTES)
    print_paragraph(" ".join([*notes, "EBF is the effective branching factor.", units]))
    if any(row.algorithm == "engine" for row in rows):
        print_paragraph(_ENGINE_NOTE)


def _print_agreement(
    textbook_rows: list[Measurement], rows: list[Measurement], students: list[StudentSearch]
) -> None:
    """Say whether the textbook searches found the same values, and whether each of `students` did."""
    scores_by_depth = {row.depth: row.scores for row in textbook_rows}
    if any(row.scores != scores_by_depth[row.depth] for row in textbook_rows):
        print_paragraph("The textbook searches disagree: does the evaluation always score a position alike?")
    elif len(textbook_rows) > len(scores_by_depth):
        print_paragraph("At each depth, the textbook searches all found the same value.")
    for student in students:
        name = sanitize_line(student.name)
        own_rows = [row for row in rows if row.algorithm == student.name and row.depth in scores_by_depth]
        if not student.takes_score:
            print_paragraph(
                f"{name} calls its own evaluation, so its values and cutoffs may differ from ours."
            )
        elif mismatch := next((row for row in own_rows if row.scores != scores_by_depth[row.depth]), None):
            print_paragraph(
                f"{name} disagrees with minimax at depth {mismatch.depth}. Unless it searches further, as "
                "quiescence search does, find the cause with check-search."
            )
        elif own_rows:
            print_paragraph(f"{name} found the values of minimax.")


def _print_claims(equal_time: EqualTimeResult | None, best_case: BestCaseResult | None) -> None:
    if equal_time:
        next_depth_seconds = equal_time.next_depth_seconds
        print_paragraph(
            f"In the {equal_time.minimax_seconds:.3f} s that minimax took for depth "
            f"{equal_time.minimax_depth}, alpha-beta reached depth {equal_time.alphabeta_depth} "
            f"(in {equal_time.alphabeta_seconds:.3f} s)."
            + (f" One ply more took {next_depth_seconds:.3f} s." if next_depth_seconds else "")
        )
    if best_case:
        print_paragraph(
            f"With perfect ordering, alpha-beta opened {best_case.ordered_leaves:,} leaves at depth "
            f"{best_case.depth}: {best_case.ordered_leaves / best_case.minimax_leaves:.1f} times minimax's "
            f"{best_case.minimax_leaves:,} at depth {best_case.half_depth}. Theory says about twice: "
            "one such tree proves that the value is no lower, and another that it is no higher."
        )


def _print_max_depths(
    max_depths: dict[str, int], aborted_searches: list[AbortedSearch], time: float | None
) -> None:
    if not time and not aborted_searches:
        return
    reasons = {search.algorithm: f"at depth {search.depth}, {search.reason}" for search in aborted_searches}
    print()
    print_table(
        [[name, depth, reasons.get(name, "it is the last depth")] for name, depth in max_depths.items()],
        ["Algorithm", f"Depth in {time:g} s" if time else "Depth", "Why no deeper"],
        right_aligned={1},
    )
