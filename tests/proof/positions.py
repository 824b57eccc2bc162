"""Seeded positions, and their comparison with the tablebases."""

import random

from crownhead import Board, Limit
from crownhead.endgame import Endgames
from crownhead.proof import prove_position, verify_certificate

RANKS = {"loss": 0, "draw": 1, "win": 2}
WIN_FEN = "B:WK32:BK1,K5"  # without tablebases, the win has many transpositions and possible cycles
DRAW_FEN = "B:W11,20,22:B10,12,14"
HARD_FEN = "B:W19,21,22,26,27,31:B5,6,7,10,12,14"


def create_random_boards(variant, piece_count, board_count, *, seed=1):
    """Return unfinished games in which the pieces are divided as evenly as possible."""
    rng = random.Random(seed)
    boards = []
    while len(boards) < board_count:
        board = Board(variant=variant)
        while len(board.piece_map()) > piece_count and not board.outcome():
            board.push(rng.choice(board.legal_moves))
        own_count = board.raw_position[0].bit_count()
        if (
            not board.outcome()
            and len(board.piece_map()) == piece_count
            and abs(2 * own_count - piece_count) <= 1
        ):
            boards.append(Board(board.fen(), variant))
    return boards


def check_against_tablebases(board, nodes, threads=1):
    """Prove `board` without tablebases, assert that they do not contradict it, and return the proof."""
    proof = prove_position(board, Limit(nodes=nodes), threads=threads, endgames=False)
    ending = Endgames().probe(board)
    assert proof.stop_reason != "verification", board.fen()
    if not ending.in_doubt:
        assert RANKS[proof.lower_bound] <= RANKS[ending.outcome] <= RANKS[proof.upper_bound], board.fen()
    # Tablebases that the search did not have cut its lines short, and must agree with each of them.
    for endgames in (False, True):
        assert verify_certificate(proof.certificate, endgames=endgames).outcome == proof.outcome
    return proof
