"""The three-move ballots: the openings that English checkers tournaments draw by lot."""

import functools

from crownhead.rules import Board, Variant
from crownhead.rules.board import get_board_rules
from crownhead.rules.variants import ENGLISH, get_rules

BALLOT_PLIES = 3

# Each table below maps the first two plies to a list of third plies.
# Three plies reach 216 positions. These 42 lose a man immediately, so the American Checker Federation (ACF)
# does not number them.
_BLUNDERS = {
    "9-13 22-18": "5-9",
    "9-13 23-18": "13-17",
    "9-13 23-19": "12-16 13-17",
    "9-13 24-19": "12-16 13-17",
    "9-13 24-20": "13-17",
    "9-14 21-17": "14x21",
    "9-14 22-17": "12-16 14-18",
    "9-14 23-19": "12-16",
    "9-14 24-19": "12-16 14-18",
    "9-14 24-20": "12-16 14-18",
    "10-14 21-17": "14x21",
    "10-14 22-17": "12-16",
    "10-14 22-18": "14-17",
    "10-14 23-19": "12-16 14-17",
    "10-14 24-19": "12-16 14-17",
    "10-14 24-20": "12-16 14-17",
    "10-15 21-17": "12-16 15-19",
    "10-15 22-17": "12-16",
    "10-15 23-18": "15-19",
    "10-15 23-19": "12-16",
    "11-15 21-17": "12-16 15-18",
    "11-15 22-17": "12-16",
    "11-15 23-19": "12-16 15-18",
    "12-16 21-17": "10-14",
    "12-16 22-17": "9-13",
    "12-16 22-18": "10-15 11-15",
    "12-16 23-18": "10-14",
    "12-16 24-19": "10-15 11-15",
    "12-16 24-20": "16-19",
}

# Tournaments bar 18 of the other 174 as lost: the "defunct ballots" of Richard Pask, The Golden Dozen (2005).
_BARRED = {
    "9-13 21-17": "10-14",
    "9-13 23-18": "10-14",
    "9-13 24-19": "10-15",
    "9-13 24-20": "12-16",
    "9-14 22-18": "12-16 14-17",
    "9-14 23-19": "10-15",
    "9-14 24-19": "10-15",
    "10-14 24-19": "11-15",
    "10-15 21-17": "9-14",
    "10-15 22-17": "9-14",
    "10-15 24-20": "11-16",
    "11-15 21-17": "10-14",
    "11-16 21-17": "10-14",
    "11-16 22-18": "10-15",
    "11-16 24-19": "10-15",
    "12-16 23-18": "9-14",
    "12-16 23-19": "16x23",
}

# Among transpositions, the ACF lists the move order with the lowest square numbers, except for these.
_MOVE_ORDER_EXCEPTIONS = {
    "10-14 22-18": "6-10",
    "10-14 23-19": "6-10",
    "10-14 24-19": "6-10",
    "10-14 24-20": "6-10",
    "9-14 22-18": "14-17",
    "10-15 21-17": "9-13",
    "10-15 22-17": "9-14",
    "11-15 21-17": "9-13",
    "11-15 23-19": "9-13 9-14",
    "11-16 21-17": "9-13",
    "11-16 24-20": "16-19",
    "12-16 21-17": "9-13",
    "12-16 24-20": "8-12 10-15",
}


def ballots(*, barred: bool = False, variant: Variant = "english") -> list[Board]:
    """Return a board for each of the 156 three-move ballots of tournament play.

    Args:
        barred: Whether to include the 18 ballots that tournaments bar as lost.
        variant: A variant whose moves differ from English checkers has no official ballots. For it, the
            result is every position after three plies in which no jump was made or is pending.
    """
    start = Board(variant=get_rules(variant).name)
    boards_by_fen: dict[str, Board] = {}
    for board in _generate_three_ply_boards(start):
        boards_by_fen.setdefault(board.fen(), board)
    if not get_board_rules(start).has_same_moves(ENGLISH):
        return [
            board
            for board in boards_by_fen.values()
            if not any(move.is_jump for move in (*board.move_stack, *board.legal_moves))
        ]
    # Replacing a value preserves the order of the keys, on which stored match records depend.
    boards_by_fen |= {board.fen(): board for board in _expand_table(_MOVE_ORDER_EXCEPTIONS, start)}
    for table in [_BLUNDERS] if barred else [_BLUNDERS, _BARRED]:
        for board in _expand_table(table, start):
            del boards_by_fen[board.fen()]
    return list(boards_by_fen.values())


@functools.cache
def list_numbered_ballots() -> tuple[str, ...]:
    """Return the moves of all 174 ballots in ACF order. Index 0 is ballot number 1."""
    lines = [board.move_stack for board in ballots(barred=True, variant=ENGLISH.name)]
    lines.sort(key=lambda moves: [move.squares for move in moves])
    return tuple(" ".join(map(str, moves)) for moves in lines)


def list_transpositions(ballot: Board) -> list[Board]:
    """Return a board for each three-ply move order that reaches the position of `ballot`."""
    return [board for board in _generate_three_ply_boards(ballot.root()) if board.fen() == ballot.fen()]


def _generate_three_ply_boards(start: Board) -> list[Board]:
    boards = [start]
    for _ in range(BALLOT_PLIES):
        boards = [_play_moves(board, str(move)) for board in boards for move in board.legal_moves]
    return boards


def _expand_table(table: dict[str, str], start: Board) -> list[Board]:
    return [
        _play_moves(start, f"{first_plies} {third_ply}")
        for first_plies, third_plies in table.items()
        for third_ply in third_plies.split()
    ]


def _play_moves(board: Board, moves: str) -> Board:
    board = board.copy()
    for move in moves.split():
        board.push(move)
    return board
