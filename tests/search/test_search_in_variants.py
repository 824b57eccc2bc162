"""The search in variants other than English checkers."""

import random

import pytest

from crownhead import Board, Color, Engine, Limit, Score
from crownhead.evaluation import Heuristics
from crownhead.pdn import Game
from crownhead.review import review_game
from crownhead.rules import variants
from crownhead.rules.notation import Notation
from crownhead.rules.ruleset import Rules
from tests.rules.test_international import create_international_board


def test_search_finds_international_opening_shot():
    board = create_international_board()
    for move in ("32-28", "18-23", "37-32"):
        board.push(move)
    result = Engine(hash_mb=1).search(board, Limit(nodes=50_000))
    assert (str(result.move), result.score > Score(100)) == ("23-29", True)


def test_search_sees_remaining_plies_of_ending_clock():
    engine = Engine(evaluation=Heuristics.material(), hash_mb=1, endgames=False)
    fen = "W:WKc1,g1,e1:BKb8,a7"
    assert engine.search(Board(f"{fen}:H40", "russian"), Limit(depth=2)).score > Score(50)
    assert engine.search(Board(f"{fen}:H58", "russian"), Limit(depth=2)).score == Score(0)


def test_search_respects_frisian_king_move_limit():
    engine = Engine(hash_mb=1, endgames=False)
    fen = "B:WK41,46:B11"
    assert engine.search(Board(f"{fen}:+0+341", "frisian"), Limit(depth=4)).score == Score(
        outcome="win", plies=1
    )
    assert engine.search(Board(fen, "frisian"), Limit(depth=4)).score < Score(0)


@pytest.mark.every_game
def test_registered_variant_is_playable(monkeypatch):
    monkeypatch.setattr(variants, "VARIANTS", dict(variants.VARIANTS))
    variants.register_variant(
        Rules(
            "backwards-giveaway",
            "giveaway in which men jump backwards",
            notation=Notation(algebraic=True),
            men_jump_backwards=True,
            blocked_side_wins=True,
        )
    )
    assert [*map(str, Board("W:Wd4:Bc3", "backwards-giveaway").legal_moves)] == ["d4xb2"]
    board = Board(variant="backwards-giveaway")
    engine = Engine(hash_mb=1)
    rng = random.Random(1)
    while not board.outcome():
        is_engine_turn = board.turn is Color.BLACK
        board.push(
            engine.search(board, Limit(nodes=5000)).move if is_engine_turn else rng.choice(board.legal_moves)
        )
    assert board.outcome().winner is Color.BLACK


def test_losing_last_piece_wins_giveaway_in_compare_search_and_review(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    board = Board("W:W19:B10", "giveaway")
    board.push("19-15")
    comparison = cli("compare", "--variant", "giveaway", "--fen", board.fen(), "--depth", 1, "--json").json
    assert {row["outcome"] for row in comparison["rows"]} == {"loss"}
    board.push("10x19")
    assert Engine(hash_mb=1).search(board, Limit(depth=1)).score == Score(outcome="win", plies=0)
    review = review_game(Game.from_board(board), limit=Limit(depth=3))
    assert [reviewed_move.score.outcome for reviewed_move in review.moves] == ["win", "loss"]


def test_routes_to_same_position_are_one_pv():
    board = Board("W:Wc1:Bb2,b4,d2,d4,h8", "russian")
    assert len(board.legal_moves) == 2
    assert len(Engine(hash_mb=1).search(board, Limit(depth=3), lines=2).lines) == 1
