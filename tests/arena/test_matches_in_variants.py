"""Matches in variants other than English checkers."""

import itertools

import pytest

from crownhead import Board, Limit
from crownhead.arena import EnginePlayer, Player, RandomPlayer, Reply, ballots, match, play_game
from tests.variant_params import select_variants

KINGS_ONLY_FEN = "W:WK47,K48:BK1,K6"
MOVE_CYCLE = ("47-42", "1-7", "42-47", "7-1")
TABLEBASE_VARIANTS = [
    "russian",
    "giveaway",
    "optional-jumps",
    "antidraughts",
    "breakthrough",
    "russian-giveaway",
]
LIDRAUGHTS_VARIANTS = ["frisian", "frysk", "antidraughts", "breakthrough", "russian-giveaway"]


def test_match_adjudicates_game_without_a_draw_rule():
    class CyclingPlayer(Player):
        name = "cycling"
        moves = itertools.cycle(MOVE_CYCLE)

        def choose(self, board):
            return Reply(board.parse_move(next(self.moves)))

    record = play_game(player := CyclingPlayer(), player, Board(KINGS_ONLY_FEN, "frisian"))
    assert (record.result, record.reason) == ("1/2-1/2", "Draw by adjudication: 50 moves of kings alone")
    assert len(record.board.move_stack) == 100


@pytest.mark.parametrize(
    "variant",
    select_variants(
        "russian", "giveaway", "frisian", candidates=[*TABLEBASE_VARIANTS, *LIDRAUGHTS_VARIANTS[:2]]
    ),
)
def test_match_is_won_recorded_and_resumed(variant, tmp_path):
    def play_match(games):
        engine = EnginePlayer(limit=Limit(nodes=3000), hash_mb=1)
        options = {"openings": ballots(variant=variant), "out": tmp_path / "m.pdn", "seed": 1}
        return match(engine, RandomPlayer(), games=games, workers=1, **options)

    assert (play_match(2).wins, play_match(6).wins) == (2, 6)
