"""Generation and shrinking of test positions for `check_search` and `compare`."""

import random
from collections.abc import Iterator

from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board
from crownhead.rules.bitboard import Position
from crownhead.rules.board import create_board, get_board_position, get_board_rules
from crownhead.rules.ruleset import Rules

MAX_POSITIONS = 10_000
_MAX_GAME_PLIES = 90


def sample_positions(count: int, rules: Rules, seed: int) -> list[Board]:
    """Return `count` distinct boards without history, each from a random ply of a random game."""
    if not 1 <= count <= MAX_POSITIONS:
        raise InvalidArgumentError(f"positions must be from 1 to {MAX_POSITIONS:,}, got {count}")
    rng = random.Random(seed)
    boards: dict[Position, Board] = {}
    while len(boards) < count:
        board = Board(variant=rules.name)
        for _ in range(rng.randrange(_MAX_GAME_PLIES)):
            if board.legal_moves:
                board.push(rng.choice(board.legal_moves))
        if board.legal_moves:
            position = get_board_position(board)
            boards[position] = create_board(position, rules)
    return list(boards.values())


def generate_smaller_cases(board: Board, depth: int) -> Iterator[tuple[Board, int]]:
    """Yield each `(board, depth)` with one ply or one piece fewer, except terminal positions."""
    rules = get_board_rules(board)
    position = get_board_position(board)
    own, opponent, kings, side = position
    candidates = []
    if depth > 1:
        candidates.append((position, depth - 1))
        for move in board.legal_moves:
            board.push(move)
            candidates.append((get_board_position(board), depth - 1))
            board.pop()
    for square in rules.grid.list_squares(own | opponent):
        mask = rules.grid.all_squares & ~rules.grid.create_mask([square])
        candidates.append((Position(own & mask, opponent & mask, kings & mask, side), depth))
    for candidate, candidate_depth in candidates:
        if candidate.opponent and (candidate_board := create_board(candidate, rules)).legal_moves:
            yield candidate_board, candidate_depth
