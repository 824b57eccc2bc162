"""The PDN writer, and copying and pickling of games."""

import copy
import io
import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, IllegalMoveError
from crownhead.pdn import Game, parse_games, read_games, write_games
from tests.formats.pdn.helpers import parse_valid_game

SAMPLE = """\
[Event "A \\"short\\" game"]
[Result "1-0"]
[GameType "21"]

{Start} 1. 11-15! $14 {Usual} 1... 23-19 ({Or} 1... 22-18 2. 15x22 25x18 (2... 26x17?!))
2. 8-11(!) /FEN "W:W32:B1"/ 2... 32-28 *
"""


def summarize_tree(game):
    """Return the contents of every node, in breadth-first order."""
    nodes = [game.root]
    for node in nodes:
        nodes += node.variations
    return [
        (repr(node), node.comment, node.starting_comment, node.mark, node.nags, len(node.variations))
        for node in nodes
    ]


def parse_written_game(game):
    return parse_valid_game(str(game))


def test_clean_pdn_round_trips_unchanged():
    assert str(next(parse_games(SAMPLE))) == SAMPLE


@pytest.mark.parametrize("move_index", range(3))
def test_routes_with_same_endpoints_stay_distinct(move_index):
    board = Board("B:W7,8,14,15,16:BK10")
    board.push(board.legal_moves[move_index])
    parsed_game = parse_written_game(Game.from_board(board))
    assert (parsed_game.moves, parsed_game.final_board()) == (list(board.move_stack), board)


def test_no_kings_game_round_trips():
    board = Board("W:W5,K30:B1,29", variant="no-kings")
    board.push("30-26")
    assert parse_written_game(Game.from_board(board)).final_board() == board


def test_from_board_sets_result_and_fen():
    board = Board("W:W18:B14")
    board.push("18x9")
    assert str(Game.from_board(board, {"Round": 2})) == (
        '[Round "2"]\n[Result "0-1"]\n[GameType "21"]\n[FEN "W:W18:B14"]\n\n1... 18x9 *\n'
    )


def test_moves_after_error_become_a_comment():
    assert "11-15 {Not read: 23-20 (a) 2. 8-11}" in str(next(parse_games("1. 11-15 23-20 {a} 2. 8-11")))


def test_comments_and_tags_are_escaped():
    game = Game()
    game.tags["my tag"] = 'a"]\n[FEN "W:W18:B14'
    game.root.add_variation("11-15").comment = '} 23-19 * [Event "x"] {'
    parsed_game = parse_written_game(game)
    assert (len(parsed_game.moves), parsed_game.tags["My_tag"]) == (1, 'a"] [FEN "W:W18:B14')


def test_add_variation_rejects_illegal_move():
    with pytest.raises(IllegalMoveError):
        Game().root.add_variation("23-19")


def test_long_game_can_be_written_copied_and_pickled():
    game = next(parse_games('[FEN "B:WK32:BK1"] {Long} ' + "1-5 32-28 5-1 28-32 " * 500))
    for game_copy in (parse_written_game(game), copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        assert len(game_copy.moves) == 2000
        assert summarize_tree(game_copy) == summarize_tree(game)


def test_write_games_replaces_file_atomically(tmp_path):
    def generate_then_interrupt():
        yield Game()
        raise KeyboardInterrupt

    path = tmp_path / "a.pdn"
    stream = io.StringIO()
    assert write_games(path, parse_games(SAMPLE * 2)) == write_games(stream, parse_games(SAMPLE * 2)) == 2
    with pytest.raises(KeyboardInterrupt):
        write_games(path, generate_then_interrupt())
    assert path.read_text() == stream.getvalue() == f"{SAMPLE}\n{SAMPLE}"
    assert (len(list(read_games(path))), len(list(tmp_path.iterdir()))) == (2, 1)


TEXT = st.text(st.sampled_from('ab 1-0*.()[]"\\%$/é\n'), max_size=12)


@given(st.data(), st.sampled_from(["english", "no-kings"]), st.sampled_from([None, "W:WK10,22,23:BK14,15,6"]))
def test_random_tree_round_trips(data, variant, fen):
    game = Game.from_board(Board(fen, variant), {"Event": data.draw(TEXT).replace("\n", "")})
    nodes = [game.root]
    for _ in range(data.draw(st.integers(0, 25))):
        parent = data.draw(st.sampled_from(nodes[-4:]))
        if moves := parent.board().legal_moves:
            node = parent.add_variation(data.draw(st.sampled_from(moves)))
            node.comment = data.draw(TEXT).strip()
            node.starting_comment = data.draw(TEXT).strip() if len(parent.variations) > 1 else ""
            node.mark = data.draw(st.sampled_from(["", "!", "??", "(?!)"]))
            node.nags = tuple(data.draw(st.lists(st.integers(0, 255), max_size=2)))
            nodes.append(node)
    for game_copy in (parse_written_game(game), pickle.loads(pickle.dumps(game))):
        assert (game_copy.tags, summarize_tree(game_copy)) == (game.tags, summarize_tree(game))


@pytest.mark.parametrize("fen", [None, "W:W21-32:B1-12"])
def test_output_is_identical_before_and_after_tree_expansion(fen):
    board = Board(fen)
    rng = random.Random(1)
    while board.legal_moves:
        board.push(rng.choice(board.legal_moves))
        game = Game.from_board(board)
        game.first_number = len(board.move_stack)
        assert str(game) == (game.root and str(game))
