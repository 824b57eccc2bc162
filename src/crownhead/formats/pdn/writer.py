"""Serialization of a game as PDN 3.0."""

import functools
import operator
import re
from collections.abc import Iterable, Iterator, Mapping

from crownhead.formats.pdn.node import Node, create_node_board, format_move_number
from crownhead.formats.pdn.tags import format_tag
from crownhead.formats.pdn.tokens import NEXT_GAME
from crownhead.rules import Move
from crownhead.text import replace_control_characters

_LINE_WIDTH = 80
_WRAPPED_LINE = re.compile(rf"(.{{1,{_LINE_WIDTH - 1}}})(?:\x00|\Z)")  # NUL marks a permitted line break

# A literal token, or a node with its ply and its alternatives.
type _StackItem = str | tuple[Node, int, list[Node]]


def format_game(
    tags: Mapping[str, str],
    root: Node,
    unexpanded_moves: list[Move],
    first_number: int,
    unparsed_movetext: str | None,
) -> str:
    """Return a game's PDN. The movetext is `unparsed_movetext`, `unexpanded_moves` or the tree at `root`.

    PDN 3.0 terminates every game with `*`, and gives the result only in the `Result` tag.
    """
    header = "".join([f"{format_tag(name, str(value))}\n" for name, value in tags.items()])
    if unparsed_movetext is not None:
        movetext = f"{replace_control_characters(unparsed_movetext)}\n*".lstrip()
    elif unexpanded_moves:
        movetext = _format_plain_moves(unexpanded_moves, root.ply_offset, first_number)
    else:
        movetext = _wrap_tokens([*_generate_tokens(root, first_number), "*"])
    return f"{header}\n{movetext}\n".lstrip("\n")


def _format_plain_moves(moves: list[Move], ply_offset: int, first_number: int) -> str:
    """Return what `_generate_tokens` and `_wrap_tokens` produce for an unannotated game, but faster."""
    tokens = [*map(str, moves), "*"]
    numbered_plies = slice(ply_offset, -1, 2)
    labels = _list_move_labels(first_number + ply_offset, (len(moves) + 1 - ply_offset) // 2)
    tokens[numbered_plies] = map(operator.add, labels, tokens[numbered_plies], strict=True)
    if ply_offset:
        tokens[0] = f"{format_move_number(0, ply_offset, first_number)} {tokens[0]}"
    return "\n".join(_WRAPPED_LINE.findall("\0".join(tokens))).replace("\0", " ")


@functools.lru_cache(maxsize=256)
def _list_move_labels(first_number: int, count: int) -> list[str]:
    return [f"{number}. " for number in range(first_number, first_number + count)]


def _generate_tokens(root: Node, first_number: int) -> Iterator[str]:
    """Yield the movetext of the tree at `root`. An explicit stack avoids the recursion limit."""
    yield from format_comment(root.comment)
    yield from (f"${nag}" for nag in root.nags)
    ply_offset = root.ply_offset
    stack: list[_StackItem] = []
    _push_children(stack, root, 0)
    needs_number = True
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            yield item
            needs_number = True
            continue
        node, ply, alternatives = item
        yield from format_comment(node.starting_comment)
        if node.move:
            label = format_move_number(ply, ply_offset, first_number)
            is_numbered = needs_number or node.starting_comment or not label.endswith("...")
            yield f"{label} {node.move}{node.mark}" if is_numbered else f"{node.move}{node.mark}"
        else:
            yield f'/FEN "{create_node_board(node).fen()}"/'
        yield from (f"${nag}" for nag in node.nags)
        yield from format_comment(node.comment)
        needs_number = bool(node.comment) or not node.move
        # A setup advances the ply only if it changes the side to move.
        has_turn_changed = (ply + ply_offset) % 2 != node.ply_offset
        _push_children(stack, node, ply + has_turn_changed)
        stack += format_comment(node.closing_comment)
        for alternative in reversed(alternatives):
            stack += [")", (alternative, ply, []), "("]


def _push_children(stack: list[_StackItem], node: Node, ply: int) -> None:
    if node.variations:
        stack.append((node.variations[0], ply, node.variations[1:]))


def format_comment(text: str) -> list[str]:
    """Return a list with `text` as one comment token, or an empty list if `text` is blank.

    PDN cannot escape a brace, so braces become parentheses if they could end the comment early.
    """
    if "}" in text or NEXT_GAME.search(text):
        text = text.replace("{", "(").replace("}", ")")
    text = replace_control_characters(re.sub(r"\r\n?", "\n", text)).strip()
    return [f"{{{text}}}"] if text else []


def _wrap_tokens(tokens: Iterable[str]) -> str:
    """Join `tokens` into lines. A comment is never wrapped, so that it survives a round trip."""
    parts: list[str] = []
    column = 0
    for token in tokens:
        if parts and parts[-1] != "(" and token != ")":
            fits_line = column + 1 + len(token) < _LINE_WIDTH
            parts.append(" " if fits_line else "\n")
            column = column + 1 if fits_line else 0
        parts.append(token)
        column += len(token)
    return "".join(parts)
