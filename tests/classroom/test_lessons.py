from hypothesis import assume, example, given
from hypothesis import strategies as st

from crownhead import Board
from crownhead.classroom import LESSONS, material, search, trace
from crownhead.classroom.algorithms import minimax
from crownhead.classroom.leaf_evaluation import evaluate_leaf
from crownhead.evaluation import Heuristics
from tests.classroom.test_algorithms import boards, evaluate_with_noise

KINGS_FEN = "B:WK29,K32:BK1,K4"


def search_jumps_by_minimax(board, ply, evaluate):
    """Return the value for MAX after all pending jumps, without pruning."""
    if board.outcome() or not board.legal_moves[0].is_jump:
        return evaluate_leaf(board, ply, evaluate)
    values = []
    for move in board.legal_moves:
        board.push(move)
        values.append(search_jumps_by_minimax(board, ply + 1, evaluate))
        board.pop()
    return min(values) if ply % 2 else max(values)


@given(boards(), st.integers(0, 3), st.sampled_from([material, evaluate_with_noise]))
@example(Board(KINGS_FEN), 5, evaluate_with_noise)
@example(Board("B:WK29:BK21,K22"), 6, material)
def test_lessons_return_minimax_value_and_an_optimal_move(board, depth, evaluation):
    assume(board.quiet_plies + depth < 8)  # A transposition table ignores repetitions, which take 8 plies.
    root_ply = len(board.move_stack)
    for name in LESSONS:
        score_at_ply = search_jumps_by_minimax if name == "quiescence" else evaluate_leaf

        def score(leaf, score_at_ply=score_at_ply):
            return score_at_ply(leaf, len(leaf.move_stack) - root_ply, evaluation)

        result = search(board, depth, algorithm=name, evaluation=evaluation)
        assert result.value == minimax(board, depth, score)[0]
        if depth and not board.outcome():
            board.push(result.move)
            assert minimax(board, depth - 1, score, maximizing=False)[0] == result.value
            board.pop()


def test_each_lesson_improves_on_the_previous_search():
    alphabeta, deepening, transposition = (
        search(Board(), 6, algorithm=name, evaluation=Heuristics.default()).nodes
        for name in ("alphabeta", "deepening", "transposition")
    )
    assert alphabeta > deepening > transposition
    exchange = Board()
    for move in ("11-15", "22-18"):
        exchange.push(move)
    assert [search(exchange, 1, algorithm=name).value for name in LESSONS] == [100, 100, 0]


def test_traced_lesson_has_last_iteration_and_quiescence_nodes():
    board = Board("B:W17,19,24:B16,18,23")
    tree = trace(board, 2, algorithm="quiescence")
    assert tree.nodes[0].value == search(board, 2, algorithm="quiescence").value
    assert sorted(str(node.move) for node in tree.nodes if node.ply == 1) == sorted(
        map(str, board.legal_moves)
    )
    assert max(node.ply for node in tree.nodes) > 2
