"""International draughts in PDN, in the collection, and in the commands that read games."""

import pytest

from crownhead import Color
from crownhead.arena import read_openings
from crownhead.collection import Collection
from crownhead.pdn import parse_games, read_games
from tests.formats.pdn.helpers import parse_single_game
from tests.rules.test_international import create_international_board

MOVES = "1. 32-28 18-23 2. 37-32 23-29 3. 33x24 20x29 4. 34x23 17-22 5. 28x17 19x26"
GAME = f'[White "Ann"]\n[Black "Bea"]\n[Result "0-2"]\n[GameType "20"]\n\n{MOVES} 0-2\n'


@pytest.mark.parametrize(
    ("result_text", "result", "expected_tag", "winner"),
    [
        ("2-0", "1-0", "2-0", Color.WHITE),
        ("1-0", "1-0", "2-0", Color.WHITE),
        ("0-2", "0-1", "0-2", Color.BLACK),
        ("1-1", "1/2-1/2", "1-1", None),
        ("1/2-1/2", "1/2-1/2", "1-1", None),
        ("0-0", "*", "0-0", None),
    ],
)
def test_results_are_written_in_two_point_format(result_text, result, expected_tag, winner):
    game = parse_single_game(f'[GameType "20"] 1. 32-28 {result_text}')
    assert (game.result, game.winner, game.errors) == (result, winner, [])
    assert f'[Result "{expected_tag}"]' in str(game)


@pytest.mark.parametrize("tags", ["", '[GameType "20,W,10,10,N2,0"]', '[Variant "International"]'])
def test_variant_is_detected_from_tags_or_squares(tags):
    game = parse_single_game(f"{tags}\n{MOVES} *")
    assert (game.board().variant, game.errors, game.warnings) == ("international", [], [])
    assert str(game.moves[-1]) == "19x28x37x26"
    assert '[GameType "20"]' in str(game)


def test_error_in_untagged_game_names_the_move():
    game = parse_single_game("1. 32-28 18-23 2. 37-32 23-30 3. 41-37 *")
    assert (len(game.moves), game.errors[0].message[:16]) == (3, "23-30 is illegal")


def test_single_square_above_32_needs_confirming_moves():
    assert parse_single_game('[FEN "W:W32,45:B27,17,5"] 1. 32x12 5-10 *').board().variant == "international"
    assert "square 45 is outside 1-32" in parse_single_game('[FEN "W:W32,45:B27,17,5"] *').errors[0].message


def test_bare_position_is_international_with_a_warning():
    game = parse_single_game('[FEN "W:W31-50:B1-20"] *')
    assert (game.board(), game.errors) == (create_international_board(), [])
    assert "taken for international draughts" in game.warnings[0].message


@pytest.mark.parametrize(("tags", "variant"), [('[GameType "21"]', "english"), ("", "giveaway")])
def test_explicit_variant_disables_detection(tags, variant):
    assert "10x10" in parse_single_game(f"{tags} {MOVES} *", variant=variant).errors[0].message


def test_long_jump_round_trips():
    board = create_international_board("W:WK16:B7-10,17-21,26,28-32,39-43")
    move = board.push(board.legal_moves[0])
    assert len(move.captured) == 19
    assert parse_single_game(f'[GameType "20"] [FEN "{board.root().fen()}"] 1. {move} *').moves == [move]


@pytest.mark.parametrize(
    ("comment", "seconds"),
    [
        ("[%clk 1:55:21]", 6921),
        ("Forced. [%clock 0:00:07.5] Or so it seems.", 7.5),
        ("[%clock w0:00:10 B0:00:03]", 10),
        ("[%clock B0:00:03 w0:01:10]", 70),
        ("[%emt 0:00:10] at 1:00:00", None),
    ],
)
def test_clock_comments_are_parsed_and_preserved(comment, seconds):
    game = parse_single_game(str(parse_single_game(f'[GameType "20"] 1. 32-28 {{{comment}}} 19-23 *')))
    first, second = game.root.mainline()
    assert (first.comment, first.clock, second.clock) == (comment, seconds, None)


@pytest.mark.parametrize(
    ("name", "count", "faulty_numbers"),
    [("international.pdn", 13, []), ("international-untagged.pdn", 34, [])],
)
def test_reference_files_replay_and_round_trip(shared, name, count, faulty_numbers):
    games = list(read_games(shared / "pdn" / name))
    assert (len(games), [game.number for game in games if game.errors]) == (count, faulty_numbers)
    assert {game.board().variant for game in games} == {"international"}
    for game in games:
        reread_game = parse_single_game(str(game))
        assert (reread_game.moves, reread_game.result, str(reread_game)) == (
            game.moves,
            game.result,
            str(game),
        )


def test_explorer_counts_imported_game(tmp_path):
    collection = Collection(tmp_path / "c.sqlite")
    assert collection.import_games(parse_games(GAME + GAME)).duplicates == 1
    (first,) = collection.explore(create_international_board()).moves
    assert (str(first.move), first.black_wins, first.white_wins) == ("32-28", 1, 0)


def test_list_orders_players_like_the_result(cli, tmp_path):
    (path := tmp_path / "a.pdn").write_text(GAME + '\n[Black "Cy"] [White "Di"] 1. 11-15 1-0')
    rows = [line.split()[1:4] for line in cli("games", "list", path).out.splitlines()[:4]]
    assert rows == [
        ["White", "Black", "result"],
        ["Ann", "Bea", "0-2"],
        ["Black", "White", "result"],
        ["Cy", "Di", "1-0"],
    ]


def test_review_marks_move_that_allows_a_shot(cli, tmp_path):
    (path := tmp_path / "a.pdn").write_text(GAME)
    output = cli("review", path, "--nodes", 20_000).out
    assert "Ann - Bea, 0-2" in output
    assert "37-32??" in output


def test_openings_may_end_with_two_point_results(tmp_path):
    (path := tmp_path / "a.txt").write_text("1. 32-28 19-23 2-0\n1. 31-27 1-1\n")
    assert [len(board.move_stack) for board in read_openings(path, variant="international")] == [2, 1]
