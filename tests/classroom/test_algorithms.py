import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from crownhead import Board, CrownheadError
from crownhead.classroom import ALGORITHMS, material, search, trace
from crownhead.classroom.leaf_evaluation import WIN_VALUE
from crownhead.classroom.measurement import SearchRun
from crownhead.rules.perft import perft


@st.composite
def boards(draw):
    """Generate a position from a random game, possibly a terminal one."""
    board = Board(variant=draw(st.sampled_from(["english", "no-kings"])))
    rng = draw(st.randoms(use_true_random=True))
    for _ in range(rng.randrange(90)):
        if not board.outcome():
            board.push(rng.choice(board.legal_moves))
    return board


def evaluate_with_noise(board):
    """Return material plus deterministic noise, so that few leaves tie."""
    return material(board) + sum(square**2 for square in board.men(board.turn) + board.kings(board.turn)) % 41


@given(boards(), st.integers(0, 3), st.sampled_from([material, evaluate_with_noise]))
@example(Board("B:WK2,5,17,29:B8,12,15,28"), 3, material)
def test_algorithms_agree_on_value_and_move(board, depth, evaluation):
    initial_moves = board.move_stack
    results = {name: search(board, depth, algorithm=name, evaluation=evaluation) for name in ALGORITHMS}
    ordered = results.pop("alphabeta-ordered")
    assert len({(result.value, result.move) for result in results.values()}) == 1
    assert ordered.value == results["minimax"].value
    if ordered.move != results["minimax"].move:  # a different move order may break a tie differently
        nodes = dict(index_nodes_by_path(trace(board, depth, algorithm="minimax", evaluation=evaluation)))
        assert nodes[(ordered.move,)].value == ordered.value
    assert results["minimax"].leaves == results["minimax-tree"].leaves >= results["alphabeta"].leaves
    assert results["alphabeta"].leaves == results["alphabeta-tree"].leaves
    assert results["minimax"].nodes == results["minimax-tree"].nodes == results["alphabeta-tree"].nodes
    assert board.move_stack == initial_moves


@given(boards(), st.integers(1, 3))
def test_traced_bounds_are_consistent_with_minimax(board, depth):
    tree = trace(board, depth, evaluation=evaluate_with_noise)
    minimax_values = {
        path: node.value
        for path, node in index_nodes_by_path(
            trace(board, depth, algorithm="minimax", evaluation=evaluate_with_noise)
        )
    }
    for path, node in index_nodes_by_path(tree):
        if not node.cut:
            minimax_value = minimax_values[path]
            assert {
                "exact": minimax_value == node.value,
                "lower": minimax_value >= node.value,
                "upper": minimax_value <= node.value,
            }[node.bound]
    assert tree.visited == search(board, depth, evaluation=evaluate_with_noise).nodes
    assert tree.visited + tree.pruned == len(minimax_values)
    assert {(node.value, node.bound) for node in tree.nodes if node.on_best_path} == {
        (minimax_values[()], "exact")
    }


def index_nodes_by_path(tree):
    paths = [()]
    for node in tree.nodes[1:]:
        paths.append((*paths[node.parent], node.move))
    return zip(paths, tree.nodes, strict=True)


def test_leaf_counts_match_perft_and_pruning_ratio():
    minimax = search(Board(), 6, algorithm="minimax")
    alphabeta = search(Board(), 6)
    assert minimax.leaves == perft(Board(), 6) == 36768
    assert minimax.nodes == sum(perft(Board(), depth) for depth in range(7))
    assert alphabeta.value == minimax.value
    assert alphabeta.leaves < minimax.leaves / 10


def test_move_ordering_converges_after_warm_up():
    search_run = SearchRun(Board(), 5, "alphabeta-ordered", evaluate_with_noise)
    assert (
        search_run.run().leaves
        == search_run.run().leaves
        < search(Board(), 5, evaluation=evaluate_with_noise).leaves / 2
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_search_does_not_treat_bound_as_tie(algorithm):
    assert str(search(Board("B:W17,19,24:B16,18,23"), 4, algorithm=algorithm).move) == "16-20"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_terminal_positions_get_win_values(algorithm):
    blocking = search(Board("B:W29:B18,25"), 5, algorithm=algorithm)
    assert (blocking.value, str(blocking.move)) == (WIN_VALUE - 1, "18-22")
    assert search(Board("W:W29:B22,25"), 3, algorithm=algorithm).value == -WIN_VALUE


def test_repetition_scores_zero():
    board = Board("B:WK32:BK1,K2")
    for move in ["1-5", "32-28", "5-1", "28-32", "1-5", "32-28", "5-1"]:
        board.push(move)
    result = search(board, 1)
    assert (result.value, str(result.move)) == (0, "28-32")


def test_node_count_excludes_evaluation_moves():
    def evaluate_with_lookahead(board):
        board.push(board.legal_moves[0])
        board.pop()
        board.root().copy().push("11-15")
        return 0

    assert search(Board(), 2, algorithm="minimax", evaluation=evaluate_with_lookahead).nodes == 1 + 7 + 49


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": -1}, "from 0 to 64"),
        ({"depth": 2, "algorithm": "negascout"}, "negascout"),
        ({"depth": 2, "evaluation": lambda board: None}, "returned None, not a number"),
    ],
)
@pytest.mark.parametrize("function", [search, trace])
def test_search_and_trace_reject_invalid_arguments(function, options, message):
    with pytest.raises(CrownheadError, match=message):
        function(Board(), **options)
