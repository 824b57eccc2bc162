"""Descriptions of jumps for the page, which implements no rules."""

import itertools
from collections.abc import Sequence

from crownhead.messages import create_message
from crownhead.rules import Move
from crownhead.rules.ruleset import Priority, Rules


def describe_capture_priority(rules: Rules) -> str | None:
    """Return the capture priority of `rules` as a phrase that follows "you must", or None if it has none."""
    names = [str(priority.name).lower() for priority in Priority if priority in rules.priority]
    return create_message(f"priority.{'_'.join(names)}") if names else None


def list_landing_squares(move: Move, rules: Rules) -> list[list[int]]:
    """Return the equivalent landing squares for each square of the route of `move`.

    A flying king that continues in a straight line may land anywhere between two captured pieces.
    """
    notation = rules.notation
    landing_squares = [[square] for square in move.squares]
    for route_index, captured_pair in enumerate(itertools.pairwise(move.captured), 1):
        (row, column), (next_row, next_column) = map(notation.get_coordinates, captured_pair)
        row_distance = abs(row - next_row)
        column_distance = abs(column - next_column)
        is_straight_line = row_distance == column_distance or not (row_distance and column_distance)
        if rules.flying_kings and is_straight_line:
            squares_between = rules.grid.list_squares_between(*map(notation.convert_square, captured_pair))
            if move.squares[route_index] in (squares := [*map(notation.convert_square, squares_between)]):
                landing_squares[route_index] = squares
    return landing_squares


def has_route_prefix(move: Move, prefix: Sequence[int], rules: Rules) -> bool:
    """Return whether the route of `move` can start with the squares in `prefix`."""
    landing_squares = list_landing_squares(move, rules)
    return len(prefix) <= len(landing_squares) and all(
        square in alternatives for square, alternatives in zip(prefix, landing_squares, strict=False)
    )
