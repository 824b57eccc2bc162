"""Seeded property tests of the queries, the editing and the kernels of `Board`."""

import functools
import gc
import pickle
import random
import sys
import typing
from concurrent.futures import ThreadPoolExecutor

import pytest

from crownhead import (
    Board,
    Color,
    CrownheadError,
    IllegalMoveError,
    InvalidFenError,
    InvalidMoveError,
    Move,
    Piece,
    Variant,
)
from crownhead.rules.board import compute_draw_counters, get_draw_history_line
from crownhead.rules.fen import parse_fen
from crownhead.rules.variants import VARIANTS
from tests.variant_params import select_variants

PIECES = [Piece(color, king) for color in Color for king in (False, True)]
KING_ENDINGS = {32: "W:WK29,K30,21:BK1,K4,12", 50: "W:WK46,K47,36:BK1,K4,15"}


@pytest.fixture(params=select_variants("english", "russian", "spanish", "international", "frisian"))
def variant(request):
    return request.param


@functools.cache
def sample_boards(variant):
    """Return every board of one random game, and of one ending with kings. Tests must not change them."""
    rng = random.Random(variant)
    rules = VARIANTS[variant]
    boards = []
    for fen in [None] + [KING_ENDINGS[len(rules.grid.squares)]] * rules.has_kings:
        board = Board(fen, variant)
        while not board.is_game_over() and board.ply() < 100:
            board.push(rng.choice(board.legal_moves))
            boards.append(board.copy())
    return boards


def is_accepted_by_push(board, move):
    try:
        board.copy().push(move)
    except CrownheadError:
        return False
    return True


def test_variant_type_lists_every_variant():
    names = typing.get_args(Variant.__value__)
    assert names == tuple(VARIANTS)[: len(names)]  # other tests register more
    assert names[-1] == "russian-giveaway"


def test_keys_are_equal_exactly_for_equal_boards(variant):
    boards = sample_boards(variant)
    boards = [*boards, *(board.mirror() for board in boards)]
    assert all(board.key() == Board(board.fen(), variant).key() for board in boards)
    assert len({board.key() for board in boards}) == len({board.fen() for board in boards})
    assert Board("B:W21:B9", variant).key() != Board("W:W21:B9", variant).key()


def test_history_queries_match_move_stack(variant):
    for board in sample_boards(variant):
        assert (board.ply(), board.peek()) == (len(board.move_stack), board.move_stack[-1])
        assert board.is_game_over() == (board.outcome() is not None)
    with pytest.raises(IndexError, match="no move has been played"):
        Board(variant=variant).peek()


def test_is_legal_and_membership_match_push(variant):
    boards = sample_boards(variant)
    rng = random.Random(1)
    results = set()
    for board in boards:
        for move in [*board.legal_moves[:2], rng.choice(boards).peek()]:
            for candidate in (move, Move(*move.squares), str(move), f"{move.from_square}x{move.to_square}"):
                expected = is_accepted_by_push(board, candidate)
                assert board.is_legal(candidate) == (candidate in board.legal_moves) == expected
                results.add(expected)
    assert results == {False, True}


def test_malformed_or_ambiguous_text_is_not_legal():
    board = Board("B:W6,7,14,K15:B2")
    assert [board.is_legal(text) for text in ("2x9x18", "2x18", "", "2-99")] == [True, False, False, False]
    with pytest.raises(InvalidMoveError, match="must be a Move or text"):
        board.is_legal((2, 9, 18))


def test_legal_moves_behave_as_sorted_tuple(variant):
    for board in sample_boards(variant):
        moves = board.legal_moves
        expected = tuple(sorted(moves, key=lambda move: move.squares))
        assert (moves, hash(moves)) == (expected, hash(expected))
    moves = Board(variant=variant).legal_moves
    assert str(moves[0]) in pickle.loads(pickle.dumps(moves))


def test_constructed_move_is_played_with_variant_captures(variant):
    for board in sample_boards(variant):
        for move in board.legal_moves:
            constructed = pickle.loads(pickle.dumps(Move(*move.squares)))
            assert board.copy().push(constructed).captured == move.captured


def test_constructed_move_outside_english_checkers():
    step = Move(33, 28)
    assert (str(step), repr(step), step.is_jump, step.captured) == ("33-28", "Move(33, 28)", False, ())
    with pytest.raises(IllegalMoveError, match="square 33 is outside 1-32"):
        Board().push(step)
    with pytest.raises(InvalidMoveError, match="depend on the position"):
        _ = Move(46, 5).captured


def test_piece_map_matches_squares_and_names(variant):
    notation = VARIANTS[variant].notation
    for board in sample_boards(variant):
        pieces = board.piece_map()
        for color, king in PIECES:
            squares = [square for square, piece in pieces.items() if piece == (color, king)]
            assert squares == (board.kings(color) if king else board.men(color))
        assert all(board.piece_at(notation.format_square(square)) == pieces[square] for square in pieces)


def test_piece_at_accepts_algebraic_name():
    board = Board(variant="russian")
    assert board.piece_at("a1") == board.piece_at("A1") == Piece(Color.WHITE, king=False)
    with pytest.raises(CrownheadError, match="'a2' is not a dark square"):
        board.piece_at("a2")


def test_editing_changes_one_square_and_clears_history(variant):
    rng = random.Random(1)
    for original in sample_boards(variant):
        board = original.copy()
        square = rng.choice(VARIANTS[variant].grid.squares)
        piece = rng.choice(PIECES)
        expected = original.piece_map()
        assert board.remove_piece_at(square) == expected.pop(square, None)
        try:
            board.set_piece_at(square, piece)
            expected[square] = piece
        except CrownheadError:
            pass
        assert (board.piece_map(), board.turn) == (expected, original.turn)
        assert (board.ply(), board.quiet_plies) == (0, 0)
        assert board.legal_moves == Board(board.fen(), variant).legal_moves


@pytest.mark.parametrize(
    ("square", "piece", "message"),
    [
        (32, Piece(Color.BLACK, king=False), "crowning row"),
        (16, Piece(Color.BLACK, king=False), "13 pieces"),
        (16, "b", "piece must be"),
        (33, None, "outside 1-32"),
    ],
)
def test_invalid_edit_leaves_board_unchanged(square, piece, message):
    board = Board("B:W21:B2-12" if square == 32 else None)
    board.push("11-15")
    fen = board.fen()
    with pytest.raises(CrownheadError, match=message):
        board.set_piece_at(square, piece)
    assert (board.fen(), board.ply()) == (fen, 1)


def test_emptied_board_survives_pickle():
    board = Board("W:W21:B")
    board.remove_piece_at(21)
    assert pickle.loads(pickle.dumps(board)) == board


def test_mirror_reverses_colors_squares_and_moves(variant):
    square_sum = len(VARIANTS[variant].grid.squares) + 1
    for board in sample_boards(variant):
        mirrored = board.mirror()
        assert (mirrored.turn, mirrored.ply(), mirrored.mirror()) == (board.turn.opponent, 0, board)
        assert mirrored.piece_map() == {
            square_sum - square: (color.opponent, king) for square, (color, king) in board.piece_map().items()
        }
        assert {move.squares for move in mirrored.legal_moves} == {
            tuple(square_sum - square for square in move.squares) for move in board.legal_moves
        }


def test_mirror_keeps_king_runs_and_fen_counters():
    assert Board("W:WK42,K47,45:B16:+0+342", "frisian").mirror().fen() == "B:W35:BK4,6,K9:+309+0"
    assert Board("B:WK32:BK2:H30:F60").mirror().fen() == "W:WK31:BK1:H30:F60"


def test_draw_counters_match_replay_of_draw_history(variant):
    for board in sample_boards(variant):
        position, fen_clock, moves = get_draw_history_line(board)
        kernels = board.generator.draw_kernels
        counters = kernels.init_counters_unpacked(*position, fen_clock)
        for move in moves:
            counters = kernels.update_counters_unpacked(*position, move.code, counters)
            position = board.generator.apply_move(position, move)
        assert (position, counters) == (board.raw_position, compute_draw_counters(board))


def test_fen_kernel_accepts_only_what_lenient_parser_accepts(variant):
    rules = VARIANTS[variant]
    parse_plain_position = Board(variant=variant).generator.fen_codec.parse_plain_position
    rng = random.Random(1)
    for board in sample_boards(variant):
        fen = board.fen().partition(":+")[0]
        assert parse_plain_position(fen) == parse_fen(fen, rules)
        for _ in range(20):
            index = rng.randrange(len(fen) + 1)
            text = (
                fen[:index]
                + rng.choice(["", *"BWK:,-01359ah \0\u00e9\ud800"])
                + fen[index + rng.randrange(3) :]
            )
            if position := parse_plain_position(text):
                assert position == parse_fen(text, rules), text
    with pytest.raises(InvalidFenError, match="not bytes"):
        Board(b"B:W21:B1", variant)


def replay_random_games(variant, seed):
    rng = random.Random(seed)
    fens = []
    for _ in range(3):
        board = Board(variant=variant)
        while not board.is_game_over() and board.ply() < 200:
            board.push(rng.choice(board.legal_moves))
            fens.append(Board(board.fen(), variant).fen())
    return fens


def test_threads_play_same_games_as_one_thread(variant):
    replay = functools.partial(replay_random_games, variant)
    switch_interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as executor:
            games = list(executor.map(replay, range(8)))
    finally:
        sys.setswitchinterval(switch_interval)
    assert games == list(map(replay, range(8)))


@pytest.mark.slow
def test_kernels_leak_no_references():
    def count_blocks_after_games():
        replay_random_games("international", 1)
        gc.collect()
        return sys.getallocatedblocks()

    step = Board(variant="international").legal_moves[0]
    block_count = count_blocks_after_games()
    reference_count = sys.getrefcount(step)
    assert count_blocks_after_games() - block_count < 20  # a leak would add at least one for each jump
    assert sys.getrefcount(step) == reference_count
