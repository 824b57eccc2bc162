"""Resolving move text to legal moves: a fast path for full routes, and lookahead for ambiguous jumps."""

import functools
import re
from collections.abc import Iterable

from crownhead.errors import InvalidMoveError
from crownhead.formats.pdn.node import Node, create_node_board
from crownhead.formats.pdn.replay import find_matching_moves, resolve_plain_moves
from crownhead.rules import Board, Move
from crownhead.rules.bitboard import Position
from crownhead.rules.board import create_board, get_board_position, get_board_rules
from crownhead.rules.move import normalize_move_text, parse_candidate_routes, parse_route
from crownhead.rules.move_encoding import MoveList
from crownhead.rules.move_generator import MoveGenerator, get_move_generator

_MAX_CANDIDATES = 256  # positions that the lookahead tracks at once; a real game needs two or three
_INVALID_MOVE_CODE = -1


@functools.lru_cache(maxsize=1 << 12)
def parse_full_route(text: str, generator: MoveGenerator) -> tuple[Move | None, int]:
    """Return the move whose full route is `text` and its code, or `(None, _INVALID_MOVE_CODE)`.

    In a variant whose moves differ from those of English checkers, only steps are parsed here, because a
    jump's encoding depends on the position.
    """
    try:
        squares = parse_route(text, generator.rules.notation)
        if generator.rules.has_english_moves:
            move: Move | None = Move(*squares)
        else:
            move = generator.create_step(*squares) if len(squares) == 2 else None
    except InvalidMoveError:
        move = None
    # A route that exists only in other variants has a negative code.
    return (move, move.code) if move and move.code >= 0 else (None, _INVALID_MOVE_CODE)


def create_child_node(node: Node, text: str, later_moves: Iterable[str], move_buffer: MoveList) -> Node:
    """Return the child of `node` for the move `text`, without adding it to `node.variations`."""
    generator = get_move_generator(node.rules)
    move, code = parse_full_route(text, generator)
    own, opponent, kings, side = node.raw_position
    next_position = generator.apply_move_if_legal(
        own, opponent, kings, side, code, generator.crowning_mask, move_buffer
    )
    if move is None or next_position[3] == side:  # an illegal code leaves the side to move unchanged
        if plain_line := resolve_plain_moves(node.raw_position, node.rules, [text]):
            (move,), next_position = plain_line
        else:
            move = _resolve_ambiguous_move(create_node_board(node), text, later_moves)
            next_position = generator.apply_move(node.raw_position, move)
    return Node(node, move, next_position, node.rules)


def is_move_of_side_to_move(node: Node, text: str) -> bool:
    """Return whether the origin of the move `text` has a piece of the side to move at `node`."""
    try:
        notation = node.rules.notation
        (origin, *_), *other_routes = parse_candidate_routes(text, notation)
        if other_routes:  # `text` gives only the origin's file, on which both sides may have pieces
            is_legal_at_parent = node.parent and find_matching_moves(create_node_board(node.parent), text)
            return bool(find_matching_moves(create_node_board(node), text)) and not is_legal_at_parent
        return bool(node.raw_position[0] & notation.get_bit(origin))
    except InvalidMoveError:
        return False


def is_plausible_first_move(text: str) -> bool:
    """Return whether `text` could be a setup or a step in some variant, not a score, a date or a time."""
    if not text[0].isdigit():
        # Exclude round and board labels such as R1-R5 or Bd2.
        return text[0] == "/" or (
            normalize_move_text(text[0]) <= "l" and (text[1].isdigit() or text.islower())
        )
    squares = [int(number) for number in re.findall("[0-9]{1,3}", text)]
    return len(squares) == 2 and ":" not in text and 3 <= abs(squares[0] - squares[1]) <= 6


def _resolve_ambiguous_move(board: Board, text: str, later_moves: Iterable[str]) -> Move:
    """Return the move for `text`. Of several routes, choose the one that keeps `later_moves` legal longest.

    If that leaves no unique move, `Board.parse_move` raises the appropriate error.
    """
    matches = find_matching_moves(board, text)
    if len(matches) == 1:
        return matches[0]
    rules = get_board_rules(board)
    generator = get_move_generator(rules)
    moves_by_position = {
        _apply_move(get_board_position(board), move, generator): move for move in reversed(matches)
    }
    candidates = {(move, position) for position, move in moves_by_position.items()}
    for later_move in later_moves if len(candidates) > 1 else ():
        candidates = {
            (move, _apply_move(position, reply, generator))
            for move, position in candidates
            for reply in find_matching_moves(create_board(position, rules), later_move)
        }
        remaining_moves = {move for move, _ in candidates}
        if len(remaining_moves) == 1:
            return remaining_moves.pop()
        if not 0 < len(candidates) <= _MAX_CANDIDATES:
            break
    return board.parse_move(text)


def _apply_move(position: Position, move: Move, generator: MoveGenerator) -> Position:
    return Position(*generator.apply_move(position, move))
