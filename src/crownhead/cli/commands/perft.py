"""`crownhead perft`."""

import time
from typing import Annotated

import typer

from crownhead.cli import options
from crownhead.cli.output import print_json


@options.expand_option_groups
def run_command(
    *,
    depth: Annotated[int, typer.Argument(help="The length of the move sequences, in plies (0 to 64).")],
    position: options.Position,
    distinct: Annotated[
        bool,
        typer.Option(
            "--distinct", help="Count jumps with the same origin, destination and captures as one move."
        ),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Count the move sequences of a given length, to test and benchmark the move generator."""
    from crownhead.rules.perft import perft

    board = position.create_board()
    start_time = time.perf_counter()
    node_count = perft(board, depth, distinct)
    seconds = time.perf_counter() - start_time
    if as_json:
        print_json({"depth": depth, "nodes": node_count, "seconds": seconds})
    else:
        print(f"perft {depth} = {node_count} in {seconds:.3f} s")
