import inspect
from math import inf

import pytest

from crownhead import Board
from crownhead.classroom import algorithms, check_search, material

SOURCE = "from math import inf\nfrom crownhead import *\nScorer = Choice = None\n" + inspect.getsource(
    algorithms.alphabeta
)


def patch_alphabeta(old="", new=""):
    """Return `alphabeta` with `old` replaced by `new` in its source."""
    assert old in SOURCE
    namespace = {}
    exec(SOURCE.replace(old, new), namespace)
    return namespace["alphabeta"]


def negamax(board, depth, alpha, beta, evaluate):
    if depth == 0 or board.outcome():
        return evaluate(Board(board.fen()))
    best_value = -inf
    for move in board.legal_moves:
        child = board.copy()
        child.push(move)
        best_value = max(best_value, -negamax(child, depth - 1, -beta, -max(alpha, best_value), evaluate))
        if best_value >= beta:
            break
    return best_value


@pytest.mark.parametrize("search", [algorithms.alphabeta, negamax])
def test_correct_search_passes_with_alphabeta_leaf_count(search):
    check = check_search(search, depth=3, positions=15)
    assert (check.mismatch, check.depth, check.is_negamax) == (None, 3, search is negamax)
    assert check.your_leaves == check.alphabeta_leaves < check.minimax_leaves


@pytest.mark.parametrize(
    ("old", "new", "depth", "problem"),
    [
        ("not maximizing, alpha", "maximizing, alpha", 2, "its value is"),
        ("alpha >= beta", "alpha <= beta", 1, "its value is"),
        ("min(beta, best_value)", "min(alpha, best_value)", 2, "its value is"),
        (" or board.outcome()", "", 2, "inf"),
        ("value > best_value if", "value >= best_value if", 2, "its value is right, but its move"),
        ("return best_value, best_move", "pass", 1, "returned None"),
        ("depth - 1", "depht - 1", 1, "raised NameError: name 'depht' is not defined, at line 14"),
    ],
)
def test_failure_is_shrunk_to_small_position(old, new, depth, problem):
    mismatch = check_search(patch_alphabeta(old, new), depth=3, positions=60, evaluation=material).mismatch
    assert problem in mismatch.problem and mismatch.depth <= depth + 1
    assert sum(mismatch.board.piece_at(square) is not None for square in range(1, 33)) <= 6


def test_mismatch_lists_wrongly_pruned_leaves():
    mismatch = check_search(patch_alphabeta("alpha >= beta", "alpha <= beta"), positions=10).mismatch
    (best_leaf,) = [leaf for leaf in mismatch.leaves if leaf.moves == (mismatch.move,)]
    assert (best_leaf.value, best_leaf.by_minimax, best_leaf.by_yours) == (mismatch.value, True, False)


def test_infinite_loop_is_reported_as_timeout(monkeypatch):
    monkeypatch.setattr("crownhead.classroom.checker._BASE_TIMEOUT_SECONDS", 0.05)
    search = patch_alphabeta("    best_move = None", "    while True: pass")
    assert "no answer" in check_search(search).mismatch.problem


def test_check_search_command_reports_success_mismatch_and_bad_signature(cli, tmp_path):
    path = tmp_path / "mine.py"
    quick_options = "--positions", 10, "--depth", 2
    assert cli("new-agent", path).status == 0
    assert "prunes nothing yet" in cli("check-search", path, *quick_options).out
    path.write_text(SOURCE.replace("not maximizing, alpha", "print('x') or maximizing, alpha"))
    run = cli("check-search", f"{path}:alphabeta", *quick_options, "--json")
    assert run.status == 1 and run.json["mismatch"]["value"] != run.json["mismatch"]["your_value"]
    assert run.json["mismatch"]["fen"] in cli("check-search", f"{path}:alphabeta", *quick_options).out
    path.write_text("def search(board, depth, alpha, beta): pass")
    run = cli("check-search", path)
    assert run.status == 2 and "(board, depth, score)" in run.err


def test_search_annotations_are_not_evaluated():
    search = patch_alphabeta("board: Board", "board: NameImportedOnlyForTypeChecking")
    assert check_search(search, positions=2, depth=2).mismatch is None
