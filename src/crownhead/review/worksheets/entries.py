"""The content of a worksheet for one problem: its task, title, source and answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from crownhead.messages import (
    create_message,
    find_message,
    join_messages,
)
from crownhead.pdn import Game, Node
from crownhead.review.game_tree import format_line, format_move_label
from crownhead.review.parse_errors import get_parse_errors
from crownhead.review.problems.solution import Solution
from crownhead.review.problems.solver import solve_problem
from crownhead.rules import Board
from crownhead.rules.board import get_board_position, get_board_rules
from crownhead.search import Engine, Limit
from crownhead.search.wdl_model import DRAW_RESULT, describe_result

DEFAULT_NODES = 500_000  # a node limit makes the worksheet reproducible
_EMBEDDED_COMMAND_PATTERN = re.compile(r"\[%[^\]]*\]")  # such as `[%clk 0:01:00]` in a comment
_PLACEHOLDER_NAMES = ("", "black", "white", "red")


class Paragraph(NamedTuple):
    """`depth` is the indentation level: 0 for the main line, and more for comments and variations."""

    depth: int
    text: str


@dataclass(frozen=True)
class Entry:
    board: Board
    task: str
    title: str
    source: str
    answer: tuple[Paragraph, ...]
    is_unproven: bool = False
    """Whether the answer is an estimate by the engine."""


def is_problem(game: Game) -> bool:
    """Return whether `game` starts from a non-initial position that has a legal move."""
    if not game.playable:
        return False
    board = game.board()
    return get_board_position(board) != get_board_rules(board).start_position and bool(board.legal_moves)


def needs_engine(game: Game) -> bool:
    return not game.moves


def create_entry(game: Game) -> Entry:
    """Return the entry for a problem that has a written solution."""
    return _build_entry(game, game.result, [*_format_comments("", game.root), *_format_move_tree(game)])


def solve_entry(game: Game, *, engine: Engine, limit: Limit | None = None) -> Entry:
    """Return the entry for a problem without a written solution, with the answer that `engine` finds."""
    solution = solve_problem(game, engine=engine, limit=limit or Limit(nodes=DEFAULT_NODES))
    # The engine's result overrides the published one only if it is proven.
    result = solution.result if solution.score.outcome else game.result
    answer = [
        *_format_comments("", game.root),
        Paragraph(0, format_line(game, solution.line, 0)),
        Paragraph(1, join_messages([*_describe_solution(solution)], " ")),
    ]
    return replace(_build_entry(game, result, answer), is_unproven=not solution.score.outcome)


def _build_entry(game: Game, result: str, answer: list[Paragraph]) -> Entry:
    board = game.board()
    names = [_get_tag(game, str(side)) for side in get_board_rules(board).sides]
    players = " - ".join(name for name in names if name.lower() not in _PLACEHOLDER_NAMES)
    source = ", ".join(filter(None, [players, _get_tag(game, "Date").replace(".??", "")]))
    grade = _get_tag(game, "Grade")
    event = find_message(_get_tag(game, "Event"), "stored.")
    title = join_messages(
        [*filter(None, [event, grade and create_message("sheet.grade", grade=grade)])], ", "
    )
    answer += [
        Paragraph(1, create_message("sheet.parse_error", cause=error.message))
        for error in get_parse_errors(game)
    ]
    # These tags can reveal the solution, so they are printed with the answer instead of the diagram.
    for tag_name, key_prefix in [("Themes", "theme."), ("Source", "stored.")]:
        if value := _get_tag(game, tag_name):
            value = join_messages([find_message(item, key_prefix) for item in value.split(", ")], ", ")
            answer.append(Paragraph(1, create_message(f"sheet.tag.{tag_name.lower()}", value=value)))
    return Entry(board, _format_task(board, result), title, source, tuple(answer))


def _get_tag(game: Game, name: str) -> str:
    """Return the value of the tag `name`, or an empty string for a placeholder such as `?`."""
    value = game.tags.get(name, "")
    return value.strip() if value.strip(" ?.*-") else ""


def _format_task(board: Board, result: str) -> str:
    winner = get_board_rules(board).parse_winner(result)
    if winner:
        goal = "win" if winner is board.turn else "loss"
    else:
        goal = "draw" if result == DRAW_RESULT else "best_move"
    return create_message(f"sheet.task.{goal}.{board.turn.name.lower()}")


def _describe_solution(solution: Solution) -> Iterator[str]:
    game = solution.game
    rules = game.root.rules
    yield create_message("sheet.proven_answer" if solution.score.outcome else "sheet.unproven_answer")
    if solution.agrees is False:
        yield create_message(
            "sheet.wrong_result", result=find_message(describe_result(game.result, rules), "result.")
        )
    elif game.result not in ("*", solution.result):
        yield create_message("sheet.other_result")
        return
    other_keys = [str(key) for key in solution.keys if key != solution.move]
    if other_keys and rules.parse_winner(solution.result) is not game.root.turn.opponent:
        yield create_message("sheet.other_keys", moves=", ".join(other_keys))


def _format_move_tree(game: Game) -> Iterator[Paragraph]:
    """Yield the main line and then each variation, depth first, each followed by its comments."""
    stack = [(node, 0, 0, game.root.variations[1:]) for node in game.root.variations[:1] if node.move]
    while stack:
        first_node, ply, depth, siblings = stack.pop()
        nodes = [first_node, *first_node.mainline()]
        labels = [format_move_label(game, ply + offset) for offset in range(len(nodes))]
        move_texts = []
        for label, node in zip(labels, nodes, strict=True):
            prefix = f"{label} " if node is first_node or not label.endswith("...") else ""
            move_texts.append(f"{prefix}{node.move}{node.mark}")
        line = " ".join(move_texts)
        yield Paragraph(depth, create_message("sheet.variation", moves=line) if depth else line)
        for label, node in zip(labels, nodes, strict=True):
            yield from _format_comments(f"{label} {node.move}", node, depth + 1)
        alternatives_by_offset = [siblings, *(node.variations[1:] for node in nodes)]
        branches = [
            (node, ply + offset)
            for offset, alternatives in enumerate(alternatives_by_offset)
            for node in alternatives
        ]
        stack += [(node, start_ply, depth + 1, []) for node, start_ply in reversed(branches) if node.move]


def _format_comments(move: str, node: Node, depth: int = 1) -> Iterator[Paragraph]:
    comments = f"{node.starting_comment} {node.comment} {node.closing_comment}"
    if text := " ".join(_EMBEDDED_COMMAND_PATTERN.sub("", comments).split()):
        yield Paragraph(depth, create_message("sheet.comment", move=move, comment=text) if move else text)
