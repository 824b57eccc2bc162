"""International draughts: notation, ending limits, and the positions with the most moves."""

import pickle

import pytest

from crownhead import Board, CrownheadError, Termination
from crownhead.rules.perft import perft
from tests.rules import reference_variants

# Each row is a FEN found by simulated annealing, its route count, and its count of distinct results.
CROWDED_POSITIONS = [
    ("W:WK1-6,K15,K16,K25,K26,K35,K36,K45-50:B", 128, 128),
    ("W:WK5,K13,K15,K36,K46-49:BK4,K8,K9,K18,K19,K22,K24,K27,K30,K31,K35,K40-44", 416, 407),
    (
        "W:WK1,K2,K6,K17,K19,K26,K30,K35,K37,K39,K46,K50:BK10-14,K21,K24,K28,K31,K34,K41-44,K48",
        1472,
        72,
    ),
]


def create_international_board(fen=None):
    return Board(fen, "international")


def play_king_steps_until_over(board, visited_fens=()):
    """Play king steps without repetition until the game ends. Return `(plies, termination)` or `None`."""
    if outcome := board.outcome():
        return len(board.move_stack), outcome.termination
    for move in board.legal_moves:
        if board.piece_at(move.from_square).king and not move.is_jump:
            board.push(move)
            is_quiet = board.fen() not in visited_fens and not board.legal_moves[0].is_jump
            if is_quiet and (result := play_king_steps_until_over(board, (*visited_fens, board.fen()))):
                return result
            board.pop()
    return None


def test_start_position_has_expected_perft_and_diagram():
    board = create_international_board()
    assert board == create_international_board("W:W31-50:B1-20")
    assert [perft(board, depth) for depth in range(1, 7)] == [9, 81, 658, 4265, 27117, 167140]
    assert str(board).splitlines()[::9] == ["  b   b   b   b   b", "w   w   w   w   w"]
    assert 'viewBox="0 0 400 400"' in board.svg()
    assert ">50<" in board.svg()


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        ("W:W32,40:B27,17,34", ["32x21x12"]),  # the majority
        ("W:W32,40:BK27,34", ["32x21", "40x29"]),  # a king counts as one piece
        ("W:W12:B8,9", ["12x3x14"]),
        ("W:W28:B32", ["28x37"]),
        ("W:WK46:B10", ["46x5"]),
    ],
)
def test_jump_generation_follows_majority_rule(fen, expected):
    assert [*map(str, create_international_board(fen).legal_moves)] == expected


def test_man_passing_crowning_row_is_not_crowned():
    board = create_international_board("W:W12:B8,9,20")
    board.push("12x25")
    assert board.fen() == "B:W25:B"


@pytest.mark.parametrize(
    ("fen", "ply_count", "termination"),
    [
        ("W:WK47:BK4", 10, Termination.LONE_KING),
        ("W:WK47,K48:BK4", 10, Termination.LONE_KING),
        ("W:WK47,50:BK4", 10, Termination.LONE_KING),
        ("W:WK47,K48,K49:BK4", 32, Termination.LONE_KING),
        ("W:WK47,49,50:BK4", 32, Termination.LONE_KING),
        ("W:WK47,K48,49,50:BK4", 50, Termination.QUIET_MOVES),
        ("W:WK47,K48:BK4,K3", 50, Termination.QUIET_MOVES),
    ],
)
def test_ending_is_drawn_at_move_limit(fen, ply_count, termination):
    assert play_king_steps_until_over(create_international_board(fen)) == (ply_count, termination)


def test_man_move_does_not_restart_lone_king_limit():
    board = create_international_board("W:WK47,50:BK3")
    for move in ("50-45", "3-8", "45-40", "8-2"):
        board.push(move)
    assert play_king_steps_until_over(board) == (10, Termination.LONE_KING)
    assert pickle.loads(pickle.dumps(board)).outcome() == board.outcome()
    board.pop()
    assert board.outcome() is None


def test_ending_limit_starts_when_both_sides_have_king():
    board = create_international_board("W:W11,50:BK3")
    for move in ("11-6", "3-8", "6-1"):
        board.push(move)
    assert play_king_steps_until_over(board) == (3 + 10, Termination.LONE_KING)


def test_capture_reduces_sixteen_move_limit_to_five():
    board = create_international_board("B:WK47,14,50:BK3")
    board.push("3x25")
    assert play_king_steps_until_over(board) == (1 + 10, Termination.LONE_KING)


@pytest.mark.parametrize(("fen", "route_count", "distinct_count"), CROWDED_POSITIONS)
def test_move_lists_fit_most_crowded_positions(fen, route_count, distinct_count):
    board = create_international_board(fen)
    assert (len(set(board.legal_moves)), perft(board, 1), perft(board, 1, True)) == (
        route_count,
        route_count,
        distinct_count,
    )
    position = {square: piece.symbol() for square in range(1, 51) if (piece := board.piece_at(square))}, "w"
    reference_moves = reference_variants.generate_legal_moves("international", position)
    assert {(move.from_square, move.captured, move.to_square) for move in board.legal_moves} == {
        move[:3] for move in reference_moves
    }


@pytest.mark.parametrize(
    ("fen", "text", "message"),
    [
        (None, "46-51", "square 51 is outside 1-50"),
        (None, "hello", "write a step as 32-28 and a jump as 28x19"),
        ("W:W51:B1", "", "square 51 is outside 1-50"),
        ("W:W30-50:B1", "", "White has 21 pieces, and the most is 20"),
        ("W:W31:B46", "", "a king is K46"),
    ],
)
def test_errors_use_10x10_notation(fen, text, message):
    with pytest.raises(CrownheadError, match=message):
        create_international_board(fen).push(text)


def test_fen_error_suggests_international_variant():
    with pytest.raises(CrownheadError, match="choose the variant international"):
        Board("W:W31-50:B1-20")
