import sys
from xml.etree import ElementTree

import pytest

from crownhead import Board
from crownhead.classroom import ALGORITHMS, measurement, trace

SHOT_FEN = "B:W17,19,24:B16,18,23"


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_compare_measures_every_algorithm_at_every_depth(cli):
    report = cli("compare", "--depth", 4, "--json").json
    rows = {(row["algorithm"], row["depth"]): row for row in report["rows"]}
    assert report["reached"] == dict.fromkeys([*ALGORITHMS, "engine"], 4)
    assert [rows["minimax", depth]["leaves"] for depth in (1, 2, 3, 4)] == [7, 49, 302, 1469]
    assert {rows[name, 4]["score"] for name in ALGORITHMS} == {0}
    # From depth 2, both peaks include the constant buffer of the jump generator.
    tree_growth, line_growth = (
        rows[name, 4]["peak_bytes"] - rows[name, 2]["peak_bytes"] for name in ("minimax-tree", "minimax")
    )
    assert tree_growth > max(10 * line_growth, 100_000)
    best_case = report["best_case"]
    assert best_case["minimax_leaves"] == 49 < best_case["ordered_leaves"] < rows["alphabeta", 4]["leaves"]


@pytest.mark.slow
def test_compare_prints_notes_and_writes_plot(cli, tmp_path):
    pytest.importorskip("matplotlib")
    out = cli("compare", "--fen", SHOT_FEN, "--depth", 4).out
    assert "the same value" in out and "pending jumps" in out and "16-20" in out
    assert (tmp_path / "compare.png").read_bytes().startswith(b"\x89PNG")


def test_compare_requires_matplotlib_only_for_explicit_plot(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert cli("compare", "--depth", 1).status == 0
    assert "[plot]" in cli("compare", "--depth", 1, "--plot", "c.png").err


def test_compare_reports_proven_result_as_outcome(cli):
    rows = cli("compare", "--fen", "B:W29:B18,25", "--depth", 2, "--json").json["rows"]
    assert {(row["score"], row["outcome"], row["plies"]) for row in rows if row["depth"] == 2} == {
        (None, "win", 1)
    }


def test_compare_time_limit_stops_every_algorithm(cli):
    report = cli("compare", "--time", 0.005, "--json").json
    assert {stop["algorithm"]: stop["depth"] - 1 for stop in report["stops"]} == report["reached"]
    assert all(row["seconds"] <= 0.005 for row in report["rows"])


def test_stored_leaf_limit_stops_only_tree_algorithms(cli, monkeypatch):
    monkeypatch.setattr(measurement, "MAX_STORED_LEAVES", 100)
    reached = cli("compare", "--depth", 3, "--json").json["reached"]
    assert {name for name, depth in reached.items() if depth < 3} == {"minimax-tree", "alphabeta-tree"}


def test_tree_svg_has_all_visited_and_pruned_nodes(cli, tmp_path):
    report = cli(
        "tree", "--fen", SHOT_FEN, "--depth", 4, "--eval", "material", "--out", "t.svg", "--json"
    ).json
    tree = trace(Board(SHOT_FEN), 4)
    assert (report["nodes"], report["pruned"], report["pv"][0]) == (55, 48, "16-20")
    assert (tmp_path / "t.svg").read_text(encoding="utf-8") == tree._repr_svg_()

    svg = ElementTree.parse("t.svg")
    assert [title.text for title in svg.iterfind(".//{*}title")] == [
        node.fen for node in tree.nodes if not node.cut
    ]
    texts = [text.text or "" for text in svg.iterfind(".//{*}text")]
    pruned_moves = [move for text in texts if text.startswith("cut: ") for move in text[5:].split(", ")]
    assert pruned_moves == [str(node.move) for node in tree.nodes if node.cut]
    assert {"▲ MAX", "▼ MIN"} <= set(texts)


@pytest.mark.parametrize(("fen", "depth"), [("B:W9:B", 3), ("B:W29:B18,25", 3), (SHOT_FEN, 0), (SHOT_FEN, 1)])
def test_tree_svg_handles_trivial_trees(fen, depth):
    tree = trace(Board(fen), depth)
    assert len(ElementTree.fromstring(tree.svg()).findall(".//{*}title")) == tree.visited


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tree --depth 5 --algorithm minimax", "too large to draw"),
        ("tree --depth 40 --eval material", "too large"),
        ("tree --out mine.py", "must end in .svg"),
        ("tree --out nowhere/t.svg", "cannot write"),
        ("tree --algorithm mcts --simulations 0", "from 1 to 1,000,000"),
        ("tree --simulations 9", "requires --algorithm mcts"),
        ("compare --algorithm negascout", "choose minimax-tree"),
        ("compare --positions 0", "from 1 to 10,000"),
        ("compare --positions 2 --moves 11-15", "no --fen or --moves"),
        ("compare --csv mine.py", "must end in .csv"),
        ("compare --depth 0", "from 1 to 64"),
        ("compare --time 0", "above 0"),
        ("compare --time nan", "above 0"),
        ("compare --fen B:W9:B", "the game is over"),
        ("compare --plot c.txt", ".png, .svg or .pdf"),
    ],
)
def test_invalid_arguments_report_cause_and_write_nothing(cli, tmp_path, arguments, message):
    run = cli(*arguments.split())
    assert (run.status, message in run.err, list(tmp_path.iterdir())) == (2, True, [])
