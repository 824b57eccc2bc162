import pytest

from crownhead import Board, Limit
from crownhead.endgame import Endgames
from crownhead.proof import prove_position
from crownhead.rules.variants import VARIANTS
from tests.proof.positions import RANKS, create_random_boards
from tests.variant_params import select_variants


@pytest.mark.slow
@pytest.mark.parametrize("variant", select_variants("international", candidates=VARIANTS))
def test_proofs_agree_with_two_piece_tablebases_and_with_their_successors(variant, tmp_path):
    endgames = Endgames(tmp_path)
    if endgames.pieces(variant) < 2:
        endgames.build(2, variant=variant, workers=1)

    def prove_board(board, endgames):
        proof = prove_position(board, Limit(nodes=100_000), threads=1, endgames=endgames)
        assert proof.stop_reason != "verification", board.fen()
        return RANKS[proof.lower_bound], RANKS[proof.upper_bound]

    settled_count = 0
    for board in create_random_boards(variant, 2, 8):
        lower_bound, upper_bound = prove_board(board, False)
        assert lower_bound <= RANKS[endgames.probe(board).outcome] <= upper_bound, board.fen()
    for board in create_random_boards(variant, endgames.pieces(variant) + 1, 8):
        lower_bound, upper_bound = prove_board(board, endgames)
        settled_count += lower_bound == upper_bound
        successors = [Board(board.fen(), variant) for _ in board.legal_moves]
        for successor, move in zip(successors, board.legal_moves, strict=True):
            successor.push(move)
        move_bounds = [prove_board(successor, endgames) for successor in successors]
        assert lower_bound <= max(2 - lower for lower, _ in move_bounds), board.fen()
        assert upper_bound >= max(2 - upper for _, upper in move_bounds), board.fen()
    assert settled_count
