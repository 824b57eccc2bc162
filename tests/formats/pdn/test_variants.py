"""Variants other than English checkers in PDN, and in the commands that read it."""

import random

import pytest

from crownhead import Board, Color
from crownhead.collection import Collection
from crownhead.pdn import Game, parse_games, read_games
from crownhead.rules.variants import VARIANTS
from tests.formats.pdn.helpers import parse_single_game

RUSSIAN_GAME = '[GameType "25"]\n[White "Ann"]\n[Result "1-0"]\n\n1. c3-d4 f6-e5 2. d4:f6 g7:e5 *\n'


@pytest.mark.parametrize("variant", VARIANTS)
def test_random_games_round_trip(variant):
    rng = random.Random(variant)
    for _ in range(10):
        board = Board(variant=variant)
        while not board.outcome():
            board.push(rng.choice(board.legal_moves))
        text = str(Game.from_board(board))
        game = parse_single_game(text)
        assert (game.errors, game.warnings, game.final_board()) == ([], [], board)
        assert (game.winner, game.root.variations[0].move) == (board.outcome().winner, board.move_stack[0])
        assert str(game) == text


def test_russian_reference_file_is_czech_draughts(shared):
    """The file is named for its notation. Its men never jump backwards, which Russian draughts requires."""
    path = shared / "pdn" / "russian.pdn"
    games = list(read_games(path, variant="czech"))
    assert (len(games), [game.errors + game.warnings for game in games if game.errors]) == (44, [])
    assert [parse_single_game(str(game)).moves for game in games] == [game.moves for game in games]
    faults = [game.errors[0].message for game in read_games(path, variant="russian") if game.errors]
    assert len(faults) == 34
    assert all(fault.endswith("All its moves are legal in Czech draughts") for fault in faults)


def test_untagged_game_error_suggests_variants(cli, tmp_path):
    (path := tmp_path / "a.pdn").write_text("1. c3-d4 f6-e5 2. d4:f6 g7:e5 *")
    assert "--variant russian, brazilian or czech" in cli("games", "check", path).out
    assert cli("games", "check", path, "--variant", "russian").status == 0


def test_tags_override_default_variant():
    assert parse_single_game(RUSSIAN_GAME, variant="italian").board().variant == "russian"
    assert parse_single_game('[Variant "Russian draughts"] 1. c3-d4 *').board().variant == "russian"
    assert parse_single_game('[GameType "24,W,8,8,N1,1"] 1. 11-15 *').board().variant == "spanish"


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ('[GameType "23,W,10,10,A0,0"]', "no game that Crownhead knows"),
        ('[GameType "25"] [Variant "italian"]', "Russian draughts, but its Variant tag says 'italian'"),
    ],
)
def test_unknown_or_contradictory_tags_are_rejected(tags, cause):
    assert cause in parse_single_game(f"{tags} 1. c3-d4 *").errors[0].message


def test_move_numbers_precede_white_moves():
    game = parse_single_game('[GameType "25"] [FEN "B:Wc3:Bf6"] 1... f6-g5 (1... f6-e5 {a note}) 2. c3-b4 *')
    assert str(game).endswith("1... f6-g5 (1... f6-e5 {a note}) 2. c3-b4 *\n")


def test_win_is_credited_to_correct_color(cli, tmp_path):
    assert (
        parse_single_game(RUSSIAN_GAME).winner
        is parse_single_game(RUSSIAN_GAME.replace("1-0", "White wins")).winner
        is Color.WHITE
    )
    collection = Collection(tmp_path / "c.sqlite")
    collection.import_games(parse_games(RUSSIAN_GAME))
    (first,) = collection.explore(Board(variant="russian")).moves
    assert (str(first.move), first.black_wins, first.white_wins) == ("c3-d4", 0, 1)
    (path := tmp_path / "a.pdn").write_text(RUSSIAN_GAME)
    assert len(cli("games", "find", path, "--player", "Ann", "--result", "win", "--json").json["games"]) == 1
