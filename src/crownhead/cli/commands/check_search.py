"""`crownhead check-search`."""

import contextlib
import math
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import experiments, options
from crownhead.cli.output import print_json
from crownhead.cli.tables import print_table
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.classroom.checker import Mismatch, SearchCheck

_MAX_PRINTED_LEAVES = 40
_EXIT_CHECK_FAILED = 1


def run_command(
    function: Annotated[
        str,
        typer.Argument(
            metavar="FILE.py:NAME", help="A function of (board, depth, score). NAME is search by default."
        ),
    ],
    depth: Annotated[int, typer.Option(help="Check each depth up to this one, which is at most 6.")] = 4,
    positions: Annotated[int, typer.Option(help="The number of positions from random games.")] = 100,
    evaluation: experiments.Evaluation = "heuristics",
    variant: options.Variant = "english",
    seed: Annotated[int, typer.Option(help="The seed for sampling the positions.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Compare your own search with minimax, and show the smallest position in which they differ.

    A wrong value or move, an exception, a timeout and a missing pop are failures, with exit status 1.
    The check stops at the first depth with a failure, and then removes plies and pieces while it persists.

    The JSON keys are positions, depth, failures, is_negamax, your_leaves, alphabeta_leaves, minimax_leaves
    and mismatch, which is null or has fen, depth, value, move, your_value, problem and leaves.
    """
    from crownhead.classroom import check_search
    from crownhead.classroom.search_adapter import load_search
    from crownhead.evaluation import load_evaluation

    search = load_search(function)
    evaluate = load_evaluation(evaluation, variant)
    with contextlib.redirect_stdout(sys.stderr):  # keep the student's output out of the report
        check = check_search(
            search, depth=depth, positions=positions, evaluation=evaluate, variant=variant, seed=seed
        )
    if as_json:
        print_json(vars(check) | {"mismatch": check.mismatch and _serialize_mismatch(check.mismatch)})
    elif check.mismatch:
        _print_mismatch(check, check.mismatch)
    else:
        _print_success(check)
    if check.mismatch:
        raise typer.Exit(_EXIT_CHECK_FAILED)


def _serialize_mismatch(mismatch: Mismatch) -> dict[str, object]:
    student_value = mismatch.your_value
    return {
        "fen": mismatch.board.fen(),
        "depth": mismatch.depth,
        "value": mismatch.value,
        "move": str(mismatch.move),
        "your_value": student_value if student_value is not None and math.isfinite(student_value) else None,
        "problem": mismatch.problem,
        "leaves": [leaf._asdict() | {"moves": list(map(str, leaf.moves))} for leaf in mismatch.leaves],
    }


def _print_success(check: SearchCheck) -> None:
    kind = "negamax" if check.is_negamax else "search"
    print(f"Your {kind} agrees with minimax in all {check.positions} positions, to depth {check.depth}.\n")
    print_table(
        [
            ["yours", f"{check.your_leaves:,}"],
            ["alpha-beta", f"{check.alphabeta_leaves:,}"],
            ["minimax", f"{check.minimax_leaves:,}"],
        ],
        ["Search", f"Leaves at depth {check.depth}"],
        right_aligned={1},
    )
    if check.your_leaves >= check.minimax_leaves > check.alphabeta_leaves:
        experiments.print_paragraph(
            "It prunes nothing yet: alpha-beta finds the same values from fewer leaves."
        )


def _print_mismatch(check: SearchCheck, mismatch: Mismatch) -> None:
    kind = "negamax" if check.is_negamax else "search"
    print(
        f"Your {kind} goes wrong in {check.failures} of {check.positions} positions at depth {check.depth}."
    )
    print(f"The smallest case is {mismatch.board.fen()} at depth {mismatch.depth}:\n\n{mismatch.board}\n")
    print(sanitize_line(f"There {mismatch.problem}. Minimax plays {mismatch.move}."))
    print(f"\nThe leaves, with their values for {mismatch.board.turn}, and which searches scored each:")
    print_table(
        [
            [
                " ".join(map(str, leaf.moves)) or "(none)",
                leaf.value,
                *("yes" if flag else "-" for flag in (leaf.by_minimax, leaf.by_alphabeta, leaf.by_yours)),
            ]
            for leaf in mismatch.leaves[:_MAX_PRINTED_LEAVES]
        ],
        ["Moves", "Value", "Minimax", "Alpha-beta", "Yours"],
        right_aligned={1},
    )
    if (omitted_count := len(mismatch.leaves) - _MAX_PRINTED_LEAVES) > 0:
        print(f"and {omitted_count:,} more, which --json lists")
