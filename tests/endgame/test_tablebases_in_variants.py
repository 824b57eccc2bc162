"""Tablebases in variants other than English checkers."""

import random

import pytest

from crownhead import Board, CrownheadError, Engine, Limit, Score
from crownhead.endgame import Endgames
from crownhead.review.position_evaluator import probe_move_scores
from crownhead.rules import variants
from tests.rules.test_international import create_international_board
from tests.variant_params import select_variants

TABLEBASE_VARIANTS = [
    "russian",
    "giveaway",
    "optional-jumps",
    "antidraughts",
    "breakthrough",
    "russian-giveaway",
]


def create_random_endgame(variant, pieces, rng):
    while True:
        rules = variants.get_rules(variant)
        inner_squares = rules.grid.squares[rules.grid.row_length : -rules.grid.row_length]
        squares = [
            rng.choice(("", "K" * rules.has_kings)) + str(square)
            for square in rng.sample(inner_squares, pieces)
        ]
        white_count = rng.randrange(1, pieces)
        board = Board(
            f"{rng.choice('BW')}:W{','.join(squares[:white_count])}:B{','.join(squares[white_count:])}",
            variant,
        )
        if board.legal_moves:
            return board


def solve_by_minimax(board, depth):
    """Return `(sign, plies)`, with sign 1 if the side to move wins and -1 if it loses, or else None."""
    if not board.legal_moves:
        return (1 if board.outcome().winner is board.turn else -1), 0
    if not depth:
        return None
    results = []
    for move in board.legal_moves:
        board.push(move)
        results.append(solve_by_minimax(board, depth - 1))
        board.pop()
    if wins := [plies for sign, plies in filter(None, results) if sign < 0]:
        return 1, min(wins) + 1
    return (-1, max(plies for _, plies in results) + 1) if all(results) else None


@pytest.mark.slow
def test_four_piece_international_tablebases_are_bundled(tmp_path):
    endgames = Endgames(tmp_path)
    assert endgames.pieces("international") == 4
    assert endgames.verify(variant="international", workers=1, sample=20_000).faults == ()
    # Three kings cannot catch one that controls the long diagonal.
    assert endgames.probe(create_international_board("B:WK47,K48,K49:BK5")).outcome == "draw"
    assert endgames.probe(create_international_board("B:WK28:BK46")).outcome == "win"


def test_win_beyond_ending_limit_is_a_draw(tmp_path):
    board = create_international_board("W:WK2,6:BK50")
    endgames = Endgames(tmp_path)

    def compute_scores():
        engines = (Engine(hash_mb=1, endgames=tablebases) for tablebases in (endgames, False))
        search_scores = [engine.search(board, Limit(depth=20)).score for engine in engines]
        return [*search_scores, max(probe_move_scores(board, endgames).values())]

    assert compute_scores() == [Score(outcome="win", plies=9)] * 3
    for move in ("2-7", "50-17", "7-2", "17-50"):  # back to the same position, with six plies left
        board.push(move)
    assert set(compute_scores()) <= {Score(0), Score(outcome="draw")}


def test_international_tablebases_are_limited_to_six_pieces(tmp_path):
    with pytest.raises(CrownheadError, match="from 2 to 6"):
        Endgames(tmp_path).build(7, variant="international")
    assert Endgames(tmp_path).estimate(5, variant="international").positions == 1_613_387_095


def test_frisian_tablebases_exclude_positions_with_king_move_limit(tmp_path):
    endgames = Endgames(tmp_path)
    assert endgames.probe(Board("W:WK46:B26", "frisian")).outcome == "win"
    assert endgames.probe(Board("B:WK41,46:B11", "frisian")) is None
    with pytest.raises(CrownheadError, match="count of consecutive king moves"):
        endgames.build(3, variant="frisian")


@pytest.mark.slow
@pytest.mark.parametrize("variant", select_variants("russian", "giveaway", candidates=TABLEBASE_VARIANTS))
def test_search_and_tablebases_agree_with_minimax(variant, tmp_path):
    endgames = Endgames(tmp_path)
    rng = random.Random(1)
    endgames.build(3, variant=variant, workers=1)
    assert endgames.verify(variant=variant, workers=1).faults == ()
    engine = Engine(hash_mb=1, endgames=False)
    decided_count = 0
    while decided_count < 25:
        board = create_random_endgame(variant, 3, rng)
        if result := solve_by_minimax(board, 4):
            decided_count += 1
            outcome = "win" if result[0] > 0 else "loss"
            probe_result = endgames.probe(board)
            assert (probe_result.outcome, probe_result.plies) == (outcome, result[1]), board
            assert engine.search(board, Limit(depth=14)).score == Score(outcome=outcome, plies=result[1]), (
                board
            )
    with pytest.raises(CrownheadError, match="pieces must be from 2 to"):
        endgames.build(9, variant=variant)
