import csv
import dataclasses
import runpy
from pathlib import Path
from xml.etree import ElementTree

import pytest

from crownhead import Board
from crownhead.classroom import check_search, material, search, search_adapter, trace
from tests.classroom.test_algorithms import evaluate_with_noise

SHOT_FEN = "B:W17,19,24:B16,18,23"
SOURCE = """
import copy
from math import inf

from crownhead import Color
from crownhead.classroom import material

print("loading")
seen = set()


def minimax(board, depth, score, maximizing=True):
    if depth == 0 or board.outcome():
        return score(board)
    children = [copy.deepcopy(board) for _ in board.legal_moves]
    for child, move in zip(children, board.legal_moves):
        child.push(move)
    choose = max if maximizing else min
    return choose(minimax(child, depth - 1, score, not maximizing) for child in children)


def negamax(board, depth, alpha, beta, evaluate):
    if depth == 0 or board.outcome():
        return evaluate(board)
    best = -inf
    for move in board.legal_moves:
        board.push(move)
        best = max(best, -negamax(board, depth - 1, -beta, -max(alpha, best), evaluate))
        board.pop()
        if best >= beta:
            break
    return best


def own(board, depth, alpha, beta, table=None):
    return negamax(board, depth, alpha, beta, lambda leaf: material(leaf) / 100)


def for_black(board, depth):
    def score_for_black(leaf):
        return material(leaf) if leaf.turn is Color.BLACK else -material(leaf)

    return minimax(board, depth, score_for_black, board.turn is Color.BLACK)


def remembers(board, depth, score):
    assert depth not in seen
    seen.add(depth)
    print("searching")
    return minimax(board, depth, score)


def maximizes(board, depth, score):
    return minimax(board, depth, score) + 1


def misspells(board, depth):
    return depht


def forgets_pop(board, depth):
    board.push(board.legal_moves[0])
    return 0


def forgets_return(board, depth):
    pass


def ignores_board(board, depth):
    return 0


def hangs(board, depth):
    while True:
        pass


def search(board):
    pass
"""


@pytest.fixture(autouse=True)
def student_functions(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("s.py").write_text(SOURCE)
    functions = runpy.run_path("s.py")
    capsys.readouterr()
    return functions


@pytest.mark.slow
def test_correct_searches_get_reference_counts_in_100_positions(cli):
    options = "--algorithm minimax --algorithm alphabeta --positions 100 --depth 3 --csv t.csv --json"
    rows = cli("compare", "--search", "s.py:minimax", "--search", "s.py:negamax", *options.split()).json[
        "rows"
    ]
    counts = {(row["algorithm"], row["depth"]): (row["nodes"], row["leaves"]) for row in rows}
    for depth in (1, 2, 3):
        assert counts["s.py:minimax", depth] == counts["minimax", depth]
        assert counts["s.py:negamax", depth] == counts["alphabeta", depth]
    assert counts["alphabeta", 3] < counts["minimax", 3]
    csv_rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    assert [(row["algorithm"], int(row["nodes"])) for row in csv_rows] == [
        (row["algorithm"], row["nodes"]) for row in rows
    ]
    for row in rows:
        powers = (row["effective_branching_factor"] ** ply for ply in range(row["depth"] + 1))
        assert sum(powers) == pytest.approx(row["nodes"] / 100, rel=0.001)


@pytest.mark.parametrize(("name", "reference"), [("own", "alphabeta"), ("for_black", "minimax")])
def test_search_with_own_evaluation_gets_reference_counts(student_functions, name, reference):
    result, expected = (
        search(Board(), 4, algorithm=algorithm) for algorithm in (student_functions[name], reference)
    )
    assert (result.nodes, result.leaves) == (expected.nodes, expected.leaves)


@pytest.mark.parametrize(("name", "reference"), [("negamax", "alphabeta"), ("minimax", "minimax")])
@pytest.mark.parametrize("fen", [SHOT_FEN, "W:W29,30,22:B18,K9,3"])
def test_traced_search_equals_reference_trace(student_functions, name, reference, fen):
    tree, expected = (
        trace(Board(fen), 4, algorithm=algorithm, evaluation=evaluate_with_noise)
        for algorithm in (student_functions[name], reference)
    )
    assert dataclasses.replace(tree, algorithm=reference) == expected


@pytest.mark.parametrize(
    ("name", "reference", "scale"), [("own", "alphabeta", 100), ("for_black", "minimax", 1)]
)
def test_traced_own_evaluation_is_converted_to_values_for_max(student_functions, name, reference, scale):
    board = Board("W:W17,19,24,28:B16,18,23")
    tree = trace(board, 3, algorithm=student_functions[name])
    assert [node.value and node.value * scale for node in tree.nodes] == [
        node.value for node in trace(board, 3, algorithm=reference).nodes
    ]


def test_tree_command_draws_student_search(cli):
    report = cli("tree", "--search", "s.py:own", "--fen", SHOT_FEN, "--depth", 4, "--json").json
    assert (report["algorithm"], report["nodes"], report["pruned"]) == ("s.py:own", 55, 48)
    assert len(ElementTree.parse("tree.svg").findall(".//{*}title")) == 55


def test_compare_resets_globals_and_reports_disagreement(cli):
    options = "--search s.py:remembers --search s.py:maximizes --algorithm minimax --depth 2 --no-plot"
    out = cli("compare", *options.split()).out
    assert "remembers found the values of minimax" in out and "maximizes disagrees with minimax" in out
    assert "searching" not in out and "loading" not in out


def test_negamax_is_detected_when_leaves_tie(student_functions):
    check = check_search(student_functions["negamax"], depth=2, positions=10, evaluation=material)
    assert (check.is_negamax, check.mismatch) == (True, None)


def test_infinite_loop_stops_only_that_search(cli, monkeypatch):
    monkeypatch.setattr(search_adapter, "_TIMEOUT_GRACE_SECONDS", 0)
    options = "--search s.py:hangs --algorithm minimax --depth 1 --time 0.2 --json"
    assert cli("compare", *options.split()).json["reached"] == {"s.py:hangs": 0, "minimax": 1}


@pytest.mark.parametrize("command", ["compare --csv t.csv", "tree"])
@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("s.py:misspells", "NameError: name 'depht' is not defined, at line"),
        ("s.py:forgets_pop", "each push needs one pop"),
        ("s.py:forgets_return", "it returned None"),
        ("s.py:ignores_board", "its nodes cannot be counted"),
        ("s.py", "cannot call search(board)"),
        ("s.py:absent", "no function named 'absent'"),
    ],
)
def test_faulty_search_reports_cause_and_writes_nothing(cli, tmp_path, command, reference, message):
    run = cli(*command.split(), "--search", reference)
    assert (run.status, message in run.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["s.py"]
