"""The variant of a game that has no `GameType` or `Variant` tag."""

import io

import pytest

from crownhead import Color
from crownhead.pdn import parse_games, read_games

LARGE_BOARD_PROBLEM = '[FEN "W:W33:B19"] 1. 33-28 *\n\n'
AMBIGUOUS_PROBLEM = '[FEN "W:W23:B8"] 1. 23-18 *\n\n'
WON_PROBLEM = f'[Result "2-0"] {AMBIGUOUS_PROBLEM}'
ENGLISH_GAME = "1. 11-15 23-19 *\n\n"


class Pipe(io.BytesIO):
    def seek(self, *_):
        raise io.UnsupportedOperation("seek")


def get_variants(games):
    return [game.board().variant for game in games]


@pytest.mark.parametrize(
    ("problems", "expected_variants"),
    [
        ([LARGE_BOARD_PROBLEM, WON_PROBLEM], ["international"] * 2),
        ([LARGE_BOARD_PROBLEM, AMBIGUOUS_PROBLEM], ["international"] * 2),
        ([AMBIGUOUS_PROBLEM, "1. 32-28 19-23 2. 28x19 14x23 3. 37-32 *"], ["international"] * 2),
        ([WON_PROBLEM], ["international"]),
        ([WON_PROBLEM, ENGLISH_GAME], ["english"] * 2),
        ([LARGE_BOARD_PROBLEM, '[FEN "B:W23:B8"] 1. 8-11 *'], ["international", "english"]),
    ],
)
def test_ambiguous_position_follows_the_file_and_its_result(problems, expected_variants):
    games = list(parse_games("".join(problems)))
    assert (get_variants(games), [game.errors for game in games]) == (expected_variants, [[]] * len(games))


def test_ambiguous_position_in_a_mixed_file_is_english_with_a_warning():
    game, *_ = parse_games(AMBIGUOUS_PROBLEM + LARGE_BOARD_PROBLEM + ENGLISH_GAME)
    assert (game.board().variant, "10x10 games too" in game.warnings[0].message) == ("english", True)


@pytest.mark.parametrize(("position_count", "expected_variant"), [(1, "international"), (2, "english")])
def test_tagged_game_is_evidence_for_one_ambiguous_position(position_count, expected_variant):
    game, *_ = parse_games(AMBIGUOUS_PROBLEM * position_count + f'[GameType "20"] {LARGE_BOARD_PROBLEM}')
    assert game.board().variant == expected_variant


def test_survey_reads_beyond_the_window_of_a_pipe():
    padding = f'[Event "No moves"] {{{"é" * 50_000}}} *\n\n' * 12
    games = list(read_games(Pipe((AMBIGUOUS_PROBLEM + padding + LARGE_BOARD_PROBLEM).encode())))
    assert get_variants([games[0], games[-1]]) == ["international"] * 2
    assert (len(games), games[-1].line, str(games[-2]).count("é")) == (14, 27, 50_000)


def test_convert_writes_a_win_for_white(cli):
    run = cli("games", "convert", "-", stdin=LARGE_BOARD_PROBLEM + WON_PROBLEM)
    _, game = parse_games(run.out)
    assert (game.board().variant, game.winner) == ("international", Color.WHITE)
    assert "game 2, line 3: no tag names the game. By the file's other games" in run.err
    run = cli("games", "convert", "-", "--variant", "english", stdin=LARGE_BOARD_PROBLEM + WON_PROBLEM)
    assert list(parse_games(run.out))[1].board().variant == "english"


def test_web_reader_uses_the_whole_file():
    from crownhead.rules.variants import ENGLISH
    from crownhead.web.api.upload_reader import UploadReader

    reader = UploadReader(ENGLISH, chosen=False, encoding=None)
    text = next(reader.iter_game_texts((AMBIGUOUS_PROBLEM + LARGE_BOARD_PROBLEM).encode(), "problems.pdn"))
    assert reader.parse_game(text, 1).board().variant == "international"


def test_fault_names_frisian_if_all_moves_fit_it():
    (game,) = parse_games("1. 32-27 17-21 2. 34-29 21x23 *")
    assert game.errors[0].message.endswith("All its moves are legal in Frisian draughts")
    assert game.errors[0].variants == ("frisian",)


def test_illegal_first_move_from_a_large_board_position_is_named():
    (game,) = parse_games('[FEN "W:W32,38,43:B21,22"] 1. 32-26 *')
    assert (game.board().variant, game.errors[0].message[:16]) == ("international", "32-26 is illegal")
