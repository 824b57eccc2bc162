"""A game's parse errors, including those that were lost when it was written as PDN and read again.

The reader keeps an illegal move and the rest of its line in a comment that starts with `Not read:`. A saved
copy therefore parses without errors, and that comment is the only record of them.
"""

import re
from collections.abc import Iterator

from crownhead.errors import CrownheadError
from crownhead.formats.pdn.node import create_node_board, format_move_number
from crownhead.messages import (
    create_message,
    join_messages,
)
from crownhead.pdn import Game, Node, Problem

_UNREAD_PATTERN = re.compile(r"Not read: (?P<move>[^\s()]+)")


def get_parse_errors(game: Game) -> list[Problem]:
    """Return `game.errors` or, if there are none, the errors that the game's comments record."""
    return game.errors or [Problem(game.number, game.line, message) for message in _recover_messages(game)]


def restore_parse_errors(game: Game, *, is_faulty: bool) -> Game:
    """Set `errors` on a game from the collection, whose record says whether it `is_faulty`, and return it."""
    unknown_error = Problem(game.number, game.line, create_message("reader.unknown_error"))
    game.errors = get_parse_errors(game) or [unknown_error] * is_faulty
    return game


def _recover_messages(game: Game) -> Iterator[str]:
    stack = [(game.root, 0, True)]
    while stack:
        node, ply, is_main_line = stack.pop()
        for move_text, ply_distance, is_variation in _find_unread_moves(node):
            origin = node
            origin_ply = ply
            while origin.parent and origin_ply > ply - ply_distance:
                origin = origin.parent
                origin_ply -= 1
            label = format_move_number(origin_ply, game.root.ply_offset, game.first_number)
            message = join_messages([label, _describe_error(origin, move_text)], " ")
            yield (
                create_message("reader.in_variation", cause=message)
                if is_variation or not is_main_line
                else message
            )
        stack += [
            (child, ply + (child.turn is not node.turn), is_main_line and not index)
            for index, child in reversed([*enumerate(node.variations)])
        ]


def _find_unread_moves(node: Node) -> Iterator[tuple[str, int, bool]]:
    """Yield each unread move, how many plies before `node` it is played, and whether it starts a variation.

    A variation whose first move is illegal is kept in parentheses, in the comment after the move
    that it replaces. That can be the `starting_comment` of the next move.
    """
    is_continuation = bool(node.parent and node.parent.variations[0] is node)
    comments = (node.starting_comment, 1 + is_continuation), (node.comment, 1), (node.closing_comment, 1)
    for comment, ply_distance in comments:
        depth = offset = 0
        for match in _UNREAD_PATTERN.finditer(comment):
            depth += comment.count("(", offset, match.start()) - comment.count(")", offset, match.start())
            offset = match.start()
            if depth > 0:
                yield match["move"], ply_distance, True
            elif not node.variations:  # otherwise the user has since entered the rest of the line
                yield match["move"], 0, False


def _describe_error(origin: Node, move_text: str) -> str:
    try:
        create_node_board(origin).parse_move(move_text)
    except CrownheadError as error:
        return str(error)
    return create_message("reader.unread_move", move=move_text)
