import pytest

from crownhead import Board, Color, CrownheadError, Engine, Limit, Score, Termination
from crownhead.endgame import Endgames
from crownhead.endgame.format.values import WDL_ONLY_FLAG
from crownhead.endgame.tablebases import get_reader
from crownhead.rules.board import get_board_position
from crownhead.rules.variants import ENGLISH

ENDGAMES = Endgames()
NODE_LIMIT = Limit(nodes=20_000)


@pytest.fixture(scope="module")
def shared_engine():
    return Engine(hash_mb=1, book=False)


@pytest.fixture
def engine(shared_engine):
    shared_engine.new_game()
    return shared_engine


def play_to_end(engine, board):
    while not board.outcome():
        board.push(engine.search(board, NODE_LIMIT).move)
    return board


def make_board(fen, moves):
    board = Board(fen)
    for move in moves.split():
        board.push(move)
    return board


def count_losing_replies(board, move):
    board = board.copy()
    board.push(move)
    if ENDGAMES.probe(board).outcome != "draw":
        return -1
    count = 0
    for reply in board.legal_moves:
        board.push(reply)
        count += ENDGAMES.probe(board).outcome == "win"
        board.pop()
    return count


def test_engine_plays_dtm_optimal_line_for_both_sides(engine):
    board = Board("B:WK32:BK1,K5")
    result = engine.search(board, Limit(depth=1))
    assert (result.score, len(result.pv)) == (Score(outcome="win", plies=31), 31)
    assert play_to_end(engine, board).outcome().winner is Color.BLACK
    assert len(board.move_stack) == 31


def test_tablebase_root_supports_multi_pv_and_move_restriction(engine):
    board = Board("B:WK32:BK1,K5")
    assert [line.score.plies for line in engine.search(board, NODE_LIMIT, lines=9).lines] == [31, 31]
    assert str(engine.search(board, NODE_LIMIT, moves=["5-9"]).move) == "5-9"


@pytest.mark.parametrize("fen", ["W:WK15,K32:B1,K5", "B:WK11,K29:B7", "B:WK18,K27:BK2,K10", "B:WK27:BK10"])
def test_drawing_move_maximizes_losing_replies(engine, fen):
    board = Board(fen)
    result = engine.search(board, NODE_LIMIT)
    assert result.score == Score(outcome="draw")
    assert count_losing_replies(board, result.move) == max(
        count_losing_replies(board, move) for move in board.legal_moves
    )


def test_search_probes_tablebases_below_root(engine):
    board = Board("B:W18,K32:B14,K1,K5")
    assert engine.search(board, Limit(depth=1)).score.outcome == "win"
    assert Engine(hash_mb=1, endgames=False).search(board, Limit(depth=1)).score.outcome is None


def test_winner_avoids_threefold_repetition(engine):
    board = make_board("W:WK32:BK6,K5", "32-27 6-1 27-32 1-6 32-27 6-1 27-32")
    assert str(engine.search(board, NODE_LIMIT).move) == "5-9"
    assert play_to_end(engine, board).outcome().winner is Color.BLACK


def test_loser_forces_threefold_repetition(engine):
    board = make_board("B:WK32:BK1,K5", "1-6 32-27 6-1 27-32 1-6 32-27 6-1")
    assert engine.search(board, NODE_LIMIT).score == Score(0)
    assert play_to_end(engine, board).outcome().termination is Termination.REPETITION


@pytest.mark.parametrize("quiet_plies", [79, 70])
def test_winner_plays_zeroing_move_before_40_move_limit(engine, quiet_plies):
    board = Board("B:WK32:BK19,K23,1")
    assert ENDGAMES.probe(board).move.from_square != 1
    board = Board(f"{board.fen()}:H{quiet_plies}")
    assert play_to_end(engine, board).outcome().winner is Color.BLACK


def test_win_beyond_40_move_limit_scores_zero(engine):
    board = Board("B:WK32:BK1,K5:H76")
    assert engine.search(board, NODE_LIMIT).score == Score(0)


@pytest.mark.parametrize("fen", ["B:WK29,K32:BK1,K2,K3", "W:WK9,K19,28:BK4,K31", "B:WK20,32:BK10,K11,3"])
def test_engine_converts_wins_with_wdl_only(engine, fen):
    board = Board(fen)
    winner = board.turn
    assert (ENDGAMES.probe(board).outcome, ENDGAMES.probe(board).plies) == ("win", None)
    assert play_to_end(engine, board).outcome().winner is winner


def test_wdl_root_sorts_lines_by_outcome_and_reports_short_mates(engine):
    board = Board("W:WK13,K19,28:B20,K31")
    lines = engine.search(board, NODE_LIMIT, lines=9).lines
    outcomes = [line.score.outcome for line in lines]
    assert outcomes == sorted(outcomes, key=["win", "draw", "loss"].index)
    assert len(set(outcomes)) > 1
    assert engine.search(Board("B:WK29,K30:BK21,K22,K23"), NODE_LIMIT).score.plies


def test_engine_rejects_invalid_endgames_argument():
    with pytest.raises(CrownheadError, match="True, False or an Endgames"):
        Engine(hash_mb=1, endgames="folder").prepare()


@pytest.mark.parametrize("fen", ["B:WK32:BK1,K5", "W:WK32:BK1,K5", "B:WK32:BK1", "W:W18,K32:B6,K1"])
def test_wdl_only_flag_omits_distance(fen):
    board = Board(fen)
    reader = get_reader(ENDGAMES, ENGLISH)
    ending = ENDGAMES.probe(board)
    own, opponent, kings, side = get_board_position(board)
    wdl = {"win": 1, "loss": 2, "draw": 3}[ending.outcome]
    assert (
        reader.lookup.probe_for_search(reader.context, own, opponent, kings, side)
        == (ending.plies or 0) << 2 | wdl
    )
    assert reader.lookup.probe_for_search(reader.context, own, opponent, kings, side + WDL_ONLY_FLAG) == wdl


def test_win_from_wdl_probe_is_reported_with_dtm(engine):
    board = Board("B:WK15,26,28:B1,2,6,16,25")
    result = engine.search(board, NODE_LIMIT)
    for move in result.pv:
        board.push(move)
        if ending := ENDGAMES.probe(board):
            break
    assert result.score.plies == len(board.move_stack) + ending.plies
