"""Reading the files of `export web --games --puzzles`."""

import pytest

from crownhead.export.club import read_club
from crownhead.puzzles import shipped_puzzles
from crownhead.rules.variants import ENGLISH, RUSSIAN
from crownhead.web.api.game_trees import serialize_game

SHOT = '[FEN "B:W16,K19,24:BK10,12,13"]'


@pytest.fixture
def write_pdn(tmp_path):
    def write_file(text):
        (path := tmp_path / "club.pdn").write_text(text, encoding="utf-8")
        return path

    return write_file


def test_untagged_game_is_of_the_first_variant(write_pdn):
    path = write_pdn('1. c3-d4 {Хорошо} *\n[GameType "21"] 1. 11-15 *')
    games = read_club([RUSSIAN, ENGLISH], path, None).games
    assert [(game.variant, game.nodes[0].comment) for game in games] == [
        ("russian", "Хорошо"),
        ("english", ""),
    ]


def test_problem_omits_the_solvers_mistakes_and_warns_without_a_result(write_pdn, caplog):
    path = write_pdn(f"{SHOT} 1. 10-15 (1. 10-14? 19-15) (1. 13-17) 19x10 2. 12x28 *")
    (problem,) = read_club([ENGLISH], None, path).problems
    assert [node.move for node in problem.nodes] == ["10-15", "13-17", "19x10", "12x19x28"]
    assert (problem.tags["Result"], problem.tags["PuzzleFormat"]) == ("1-0", "1")
    assert "game 1, line 1: it has no result, so the task is to win" in caplog.text


def test_problem_starts_after_the_losers_first_move(write_pdn):
    path = write_pdn(
        '[Result "1-0"] [FEN "W:W16,K23,24:BK10,12,13"] {Look} 1... 23-19 2. 10-15 19x10 3. 12x28 *'
    )
    (problem,) = read_club([ENGLISH], None, path).problems
    assert (problem.fen, problem.comment) == ("B:W16,K19,24:BK10,12,13", "Look")
    assert [node.move for node in problem.nodes] == ["10-15", "19x10", "12x19x28"]


def test_generated_puzzle_is_unchanged(write_pdn):
    game = shipped_puzzles("english")[0].game
    assert read_club([ENGLISH], None, write_pdn(str(game))).problems == [serialize_game(game)]


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("--games", "1. 11-15 *\n1. 11-15 22-18 2. 8-11 *", "club.pdn: game 2, line 2: 8-11 is illegal"),
        ("--games", "1. 11-15 {Not read: 22-15} *", "22-15 is illegal"),
        ("--games", '[GameType "25"] 1. c3-d4 *', "russian, which is not among the exported variants"),
        ("--games", '1. 11-15 /FEN "B:W21:B9"/ 9-13 *', "a new set-up among its moves"),
        ("--games", "", "club.pdn has no games"),
        ("--puzzles", f"{SHOT} *", "game 1, line 1: it has no solution"),
    ],
)
def test_export_rejects_an_unusable_file_before_it_compiles(cli, write_pdn, tmp_path, option, text, cause):
    run = cli("export", "web", tmp_path / "site", option, write_pdn(text))
    assert (run.status, (tmp_path / "site").exists(), "Compiling" in run.err) == (2, False, False)
    assert cause in run.err
