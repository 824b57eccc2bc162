"""Move generation, notation and termination in the variants other than English checkers."""

import json
import pickle
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crownhead import Board, Color, CrownheadError, Termination
from crownhead.rules.perft import perft
from crownhead.rules.variants import VARIANTS
from tests.rules import reference, reference_variants
from tests.rules.reference_variants import REFERENCE_RULES

MIRRORED_SQUARES = [4 * row + offset for row in range(8) for offset in (4, 3, 2, 1)]
LIDRAUGHTS_VARIANTS = ["frisian", "frysk", "antidraughts", "breakthrough", "russian-giveaway"]
SQUARE_NUMBERS = {"italian": MIRRORED_SQUARES, "spanish": [33 - square for square in MIRRORED_SQUARES]}


def convert_square(variant, square):
    return SQUARE_NUMBERS[variant][square - 1] if variant in SQUARE_NUMBERS else square


def create_board(variant, position):
    pieces, turn = position
    renumbered = {convert_square(variant, square): piece for square, piece in pieces.items()}
    return Board(reference.format_fen((renumbered, turn)), variant)


def list_move_texts(fen, variant):
    return [str(move) for move in Board(fen, variant).legal_moves]


@pytest.mark.slow
@pytest.mark.parametrize("max_nodes", [20_000_000, pytest.param(10**12, marks=pytest.mark.every_game)])
def test_perft_matches_published_counts(shared, max_nodes):
    lines = (shared / "positions" / "perft-variants.jsonl").read_text().splitlines()
    cases = [case for case in map(json.loads, lines) if case["variant"] in VARIANTS]
    assert len(cases) == 23
    for case in cases:
        for mode in {"routes", "distinct"} & case.keys():
            board = Board(case["fen"], case["variant"])
            counts = [count for count in case[mode][:11] if count <= max_nodes]
            assert [perft(board, depth, mode == "distinct") for depth in range(1, len(counts) + 1)] == counts


def test_perft_command_merges_routes_with_distinct(cli):
    arguments = "perft", 1, "--fen", "B:W6,7,14,15:BK2", "--json"
    assert (cli(*arguments).json["nodes"], cli(*arguments, "--distinct").json["nodes"]) == (2, 1)


@pytest.mark.slow
@pytest.mark.parametrize("variant", REFERENCE_RULES)
@settings(max_examples=150)
@given(data=st.data())
def test_moves_match_reference_generator(variant, data):
    position = pieces, turn = data.draw(reference.positions(REFERENCE_RULES[variant].size))
    if variant == "breakthrough":  # a king would end the game, so use only men
        crowning_rows = reference.CROWNING_ROWS[10]
        men = {
            square: piece.lower()
            for square, piece in pieces.items()
            if square not in crowning_rows[piece.lower()]
        }
        position = men or {25: turn}, turn
    board = create_board(variant, position)
    expected = {}
    for move in reference_variants.generate_legal_moves(variant, position):
        origin, captured, destination, _ = move
        squares = tuple(convert_square(variant, square) for square in (origin, *captured, destination))
        expected[squares] = create_board(variant, reference_variants.apply_move(position, move))
    assert {
        (move.from_square, *move.captured, move.to_square) for move in board.legal_moves
    } == expected.keys()
    assert len(board.legal_moves) == perft(board, 1)
    for move in board.legal_moves:
        assert board.push(str(move)) == move
        without_runs = (
            Board(board.fen().partition(":+")[0], variant) if REFERENCE_RULES[variant].is_frisian else board
        )
        assert without_runs == expected[move.from_square, *move.captured, move.to_square]
        assert Board(board.fen(), variant) == board
        board.pop()
    assert Board(board.fen(), variant) == board


def generate_random_boards(variant, ply_count):
    """Yield boards from random games. To exercise king runs, Frisian games favor kings and their moves."""
    rng = random.Random(variant)
    board = Board(variant=variant)
    start_fens = [None] + ["W:W36,45,K47:BK4,6,15", "W:WK46,K47,50:B1,K4,K5"] * REFERENCE_RULES[
        variant
    ].is_frisian
    for _ in range(ply_count):
        yield board
        if board.outcome() or board.quiet_plies > 20:
            board = Board(rng.choice(start_fens), variant)
        king_moves = [move for move in board.legal_moves if board.piece_at(move.from_square).king]
        board.push(rng.choice(king_moves if king_moves and rng.random() < 0.7 else board.legal_moves))


@pytest.mark.parametrize("ply_count", [500, pytest.param(5000, marks=pytest.mark.every_game)])
@pytest.mark.parametrize("variant", LIDRAUGHTS_VARIANTS)
def test_random_games_match_reference_generator(variant, ply_count):
    history = []
    squares = VARIANTS[variant].grid.squares
    restricted_count = 0
    for board in generate_random_boards(variant, ply_count):
        if board.move_stack:
            move = board.pop()
            is_king = board.piece_at(move.from_square).king
            history[len(board.move_stack) :] = [(move.from_square, move.captured, move.to_square, is_king)]
            board.push(move)
        pieces = {square: piece.symbol() for square in squares if (piece := board.piece_at(square))}
        position = pieces, str(board.turn)[0].lower()
        expected = {move[:3] for move in reference_variants.generate_legal_moves(variant, position, history)}
        assert {
            (move.from_square, move.captured, move.to_square) for move in board.legal_moves
        } == expected, board
        restricted_count += "+3" in board.fen()
    assert bool(restricted_count) == REFERENCE_RULES[variant].is_frisian


@pytest.mark.slow
@pytest.mark.parametrize("ply_count", [40, pytest.param(500, marks=pytest.mark.every_game)])
@pytest.mark.parametrize("variant", LIDRAUGHTS_VARIANTS[:-1])
def test_random_games_match_pydraughts(variant, ply_count):
    draughts = pytest.importorskip("draughts")
    for board in generate_random_boards(variant, ply_count):
        if len(board.move_stack) <= 1:
            name = "frysk!" if variant == "frysk" else variant
            peer_board = draughts.Board(name, board.root().fen())
            peer_moves = None
        if board.move_stack:
            last_move = board.move_stack[-1]
            effect = last_move.from_square, last_move.to_square, *sorted(last_move.captured)
            peer_board.push(
                next(
                    move
                    for move in peer_moves or peer_board.legal_moves()
                    if get_peer_move_effect(move) == effect
                )
            )
        peer_moves = peer_board.legal_moves()
        if board.legal_moves or variant != "breakthrough":
            effects = {
                (move.from_square, move.to_square, *sorted(move.captured)) for move in board.legal_moves
            }
            assert {get_peer_move_effect(move) for move in peer_moves} == effects, board
        else:
            assert peer_board.is_over()


def get_peer_move_effect(peer_move):
    return peer_move.steps_move[0], peer_move.steps_move[-1], *sorted(peer_move.captures)


@pytest.mark.parametrize(
    ("variant", "fen", "expected"),
    [
        ("russian", "W:Wb6:Bc7,f6", ["b6:d8:g5", "b6:d8:h4"]),  # crowned in passing
        ("brazilian", "W:Wb6:Bc7,f6", ["b6xd8"]),
        ("russian", "W:WKa1:Bc3,f4", ["a1:e5:g3", "a1:e5:h2"]),  # a king must land where it can jump again
        ("czech", "W:WKh2,a3:Bb4,d6,g3", ["h2xf4xb8", "h2xf4xc7"]),
        ("italian", "W:W22:BK18", ["22-19"]),
        ("optional-jumps", "B:W15:B11", ["11-16", "11x18"]),
    ],
)
def test_legal_moves_follow_variant_specific_rule(variant, fen, expected):
    assert list_move_texts(fen, variant) == expected


@pytest.mark.parametrize(
    ("variant", "first_move", "fen"),
    [
        ("russian", "a3-b4", "W:Wa3,c3,e3,g3,b2,d2,f2,h2,a1,c1,e1,g1:Bb8,d8,f8,h8,a7,c7,e7,g7,b6,d6,f6,h6"),
        ("italian", "21-17", "W:W21-32:B1-12"),
        ("spanish", "9-13", "W:W1-12:B21-32"),
        ("pool", "9-13", "B:W21-32:B1-12"),
    ],
)
def test_start_position_matches_variant(variant, first_move, fen):
    assert (list_move_texts(None, variant)[0], Board(variant=variant)) == (first_move, Board(fen, variant))


def test_diagram_mirrors_mirrored_board():
    assert str(Board("W:W32:B1", "italian")).splitlines()[::7] == ["b   .   .   .", "  .   .   .   w"]
    assert str(Board("W:W1:B32", "spanish")).splitlines()[::7] == ["b   .   .   .", "  .   .   .   w"]
    assert ">a1<" in Board(variant="russian").svg()


@pytest.mark.parametrize("text", ["a1:g7", "A1xG7", "a1:d4:g7", "a1-e5-g7", "a1g7", "\u04301:g7", "29x8"])
def test_parse_move_accepts_flying_jump_spellings(text):
    assert str(Board("W:WKa1:Bb2,f6", "russian").parse_move(text)) == "a1:c3:g7"


@pytest.mark.parametrize(
    ("fen", "text", "message"),
    [
        (None, "c3-c4", "c4 is a light square"),
        (None, "c3-e5", "the piece on c3 cannot go to e5"),
        (None, "hello", "write a step as f6-e5"),
        ("W:Wa2:Bb8", "", "a2 is a light square"),
        ("W:Wb8:Bd8", "", "a king is Kb8"),
    ],
)
def test_errors_use_algebraic_notation(fen, text, message):
    with pytest.raises(CrownheadError, match=message):
        Board(fen, "russian").push(text)


def test_giveaway_side_without_pieces_wins():
    outcome = Board("W:W:B11", "giveaway").outcome()
    assert (outcome.winner, str(outcome)) == (Color.WHITE, "White wins: White has no pieces left")


@pytest.mark.parametrize(("variant", "fen"), [("antidraughts", "W:W6:B1"), ("russian-giveaway", "W:Wa7:Bb8")])
def test_giveaway_variants_blocked_side_wins(variant, fen):
    assert str(Board(fen, variant).outcome()) == "White wins: White has no move left"


def test_breakthrough_first_crowning_wins():
    board = Board("W:W7:B45", "breakthrough")
    board.push("7-1")
    assert (board.legal_moves, str(board.outcome())) == ((), "White wins by crowning a man")
    assert Board(board.fen(), "breakthrough").outcome() == board.outcome()
    with pytest.raises(CrownheadError, match="White has a king, which ends breakthrough"):
        Board("W:WK1:B45", "breakthrough")
    board = Board("W:W12:B8,9,45", "breakthrough")
    assert (str(board.push("12x14")), board.outcome()) == ("12x3x14", None)


def test_result_lists_first_mover_first():
    assert Board("B:Wa1:B", "russian").outcome().result() == "1-0"


def test_russian_draws_after_fifteen_quiet_moves():
    board = Board("W:WKa3,Kc1:BKh4,Kg1", "russian")
    visited_fens = set()
    while not board.outcome():
        for move in board.legal_moves:
            board.push(move)
            if board.fen() not in visited_fens and not board.legal_moves[0].is_jump:
                break
            board.pop()
        visited_fens.add(board.fen())
    assert (len(board.move_stack), board.outcome().termination) == (30, Termination.QUIET_MOVES)


def test_variant_board_and_move_survive_pickle():
    board = Board("W:WKa1:Bb2,f6,a7", "russian")
    move = board.push("a1:h8")
    restored_board, restored_move = pickle.loads(pickle.dumps((board, move)))
    assert (restored_board.move_stack, str(restored_move), restored_move.captured) == (
        (move,),
        "a1:c3:h8",
        move.captured,
    )
