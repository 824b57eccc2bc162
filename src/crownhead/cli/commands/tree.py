"""`crownhead tree`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from crownhead.cli import experiments, options, output_files
from crownhead.cli.output import print_json
from crownhead.cli.tables import print_table
from crownhead.errors import InvalidArgumentError
from crownhead.storage import atomic_write

_STUDENT_TIMEOUT_SECONDS = 60


@options.expand_option_groups
def run_command(
    *,
    depth: Annotated[int, typer.Option("--depth", help="The search depth in plies.")] = 3,
    out: Annotated[Path, typer.Option("--out", help="The SVG file to write.")] = Path("tree.svg"),
    overwrite: options.Overwrite = False,
    algorithm: Annotated[
        str | None,
        typer.Option(
            "--algorithm",
            help="alphabeta (the default), minimax, deepening, transposition, quiescence or mcts.",
        ),
    ] = None,
    search: Annotated[
        str | None,
        typer.Option("--search", metavar="FILE.py:NAME", help="Draw your own search, as compare calls it."),
    ] = None,
    evaluation: experiments.Evaluation = "heuristics",
    simulations: Annotated[
        int | None, typer.Option("--simulations", help="The simulations of mcts: 400 by default.")
    ] = None,
    seed: Annotated[int, typer.Option("--seed", help="The seed of mcts.")] = 0,
    position: options.Position,
    as_json: options.Json = False,
) -> None:
    """Draw a search tree as SVG, with its values, windows, cutoffs and principal variation.

    Nodes appear from top to bottom in the order of visiting, and each has its FEN as a tooltip.
    Your own search is drawn with the alpha and beta that it received and the values that it returned, for the
    side to move at the root. Of iterative deepening, only the last iteration is drawn.
    An mcts tree has visit counts, and is drawn to --depth.

    The limits are 40,000 leaves and 400 rows. The JSON keys are algorithm, nodes (visited), pruned, pv and
    out. For mcts, visits maps each first move to its count.
    """
    from crownhead.classroom.mcts import DEFAULT_SIMULATIONS
    from crownhead.classroom.search_adapter import (
        SearchTimeoutError,
        StudentSearch,
        limit_search_time,
        load_search,
    )
    from crownhead.classroom.tracing import trace, trace_student_search
    from crownhead.evaluation import load_evaluation

    if out.suffix.lower() not in (".svg", ""):
        raise InvalidArgumentError(f"--out must end in .svg, got {out.suffix}")
    if search is not None and algorithm is not None:
        raise InvalidArgumentError("--search replaces --algorithm: give only one of them")
    if simulations is not None and algorithm != "mcts":
        raise InvalidArgumentError("--simulations requires --algorithm mcts")
    board = position.create_board()
    evaluate = load_evaluation(evaluation, board.variant)
    with contextlib.redirect_stdout(sys.stderr):  # keep the student's output out of the report
        if search is None:
            tree = trace(
                board,
                depth,
                algorithm="alphabeta" if algorithm is None else algorithm,
                evaluation=evaluate,
                simulations=DEFAULT_SIMULATIONS if simulations is None else simulations,
                seed=seed,
            )
        else:
            student_search = StudentSearch(load_search(search), board.variant, search)
            try:
                with limit_search_time(_STUDENT_TIMEOUT_SECONDS):
                    tree = trace_student_search(board, depth, student_search, evaluate)
            except SearchTimeoutError as error:
                raise InvalidArgumentError(f"{search} did not finish depth {depth}: {error}") from None
    svg = tree.svg()
    with output_files.lock_output_file(out, overwrite=overwrite), atomic_write(out) as file:
        file.write(svg)
    pv = [str(move) for move in tree.best_path]
    first_nodes = [node for node in tree.nodes if node.ply == 1]
    if as_json:
        report = {"algorithm": tree.algorithm, "nodes": tree.visited, "pruned": tree.pruned, "pv": pv}
        if algorithm == "mcts":
            report["visits"] = {str(node.move): node.visits for node in first_nodes}
        print_json(report | {"out": str(out)})
    elif algorithm == "mcts":
        rows = [[node.move, f"{node.visits:,}", f"{node.value}%"] for node in first_nodes]
        print_table(rows, ["Move", "Visits", f"Points for {board.turn}"], right_aligned={1, 2})
        print(f"\nMost visited path: {' '.join(pv) or 'none'}. Open {out} in a browser.")
    else:
        print(f"Best path: {' '.join(pv) or 'none'}, worth {tree.nodes[0].label} to {board.turn}.")
        print(f"{tree.visited:,} nodes visited and {tree.pruned:,} pruned. Open {out} in a browser.")
