"""The PDN of Frisian draughts, Frysk!, antidraughts, breakthrough and Russian giveaway."""

import pytest

from crownhead import Board, Color
from crownhead.pdn import Game
from tests.formats.pdn.helpers import parse_single_game


@pytest.mark.parametrize(
    ("tags", "variant"),
    [
        ('[GameType "40"]', "frisian"),
        ('[GameType "40,W,10,10,N2,0"]', "frisian"),
        ('[Variant "Frisian"]', "frisian"),
        ('[GameType "97"] [FEN "W:W46,47,48,49,50:B1,2,3,4,5:H0:F1:+0+0"]', "frysk"),
        ('[GameType "40"] [Variant "Frysk!"]', "frysk"),
        ('[GameType "98"]', "antidraughts"),
        ('[GameType "20"] [Variant "Antidraughts"]', "antidraughts"),
        ('[GameType "96"]', "breakthrough"),
        ('[GameType "20"] [Variant "Breakthrough"]', "breakthrough"),
        ('[GameType "25"] [Variant "Russian giveaway"]', "russian-giveaway"),
        ('[Variant "Poddavki"]', "russian-giveaway"),
    ],
)
def test_site_tags_select_variant(tags, variant):
    board = Board(variant=variant)
    game = parse_single_game(f'{tags} [Result "2-0"] 1. {board.push(board.legal_moves[0])} 2-0')
    assert (game.errors, game.warnings, game.final_board(), game.winner) == ([], [], board, Color.WHITE)
    assert parse_single_game(str(game)).final_board() == board


@pytest.mark.parametrize(
    "tags", ['[GameType "40"] [Variant "Antidraughts"]', '[Variant "Anti-checkers"]', '[Variant "Losing"]']
)
def test_ambiguous_variant_tags_are_rejected(tags):
    assert "its Variant tag says" in parse_single_game(f"{tags} 1. 32-28 *").errors[0].message


def test_frisian_king_move_count_is_saved_and_enforced():
    board = Board("W:WK42,45:B16:+0+242", "frisian")
    board.push("42-37")
    board.push("16-21")
    text = str(Game.from_board(board))
    assert parse_single_game(text).final_board().fen() == "W:WK37,45:B21:+0+337"
    assert (
        "three times running" in parse_single_game(text.replace("16-21", "16-21 2. 37-42")).errors[0].message
    )
