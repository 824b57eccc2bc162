import json
import signal
import subprocess
import sys

import pytest

from crownhead import Board
from crownhead.evaluation import Heuristics


def test_analyse_reports_legal_pv(cli):
    report = cli("analyse", "--moves", "11-15 23-19", "--depth", 6, "--json").json
    assert (report["depth"], report["outcome"], report["plies"]) == (6, None, None)
    assert abs(report["score"]) < 100 and report["nodes"] > 0 and report["seconds"] > 0
    assert report["move"] == report["pv"][0] == report["lines"][0]["move"]
    board = Board(report["fen"])
    assert [str(board.push(move)) for move in report["pv"]] == report["pv"]


def test_analyse_sorts_multi_pv_lines(cli):
    lines = cli("analyse", "--lines", 3, "--nodes", 5000, "--json").json["lines"]
    assert len({line["move"] for line in lines}) == 3
    assert [line["score"] for line in lines] == sorted((line["score"] for line in lines), reverse=True)


def test_analyse_reports_proven_outcome_without_score(cli):
    arguments = ["analyse", "--fen", "B:W29:B18,25", "--depth", 4]
    report = cli(*arguments, "--json").json
    assert [report[key] for key in ("move", "score", "outcome", "plies")] == ["18-22", None, "win", 1]
    assert "win in 1 ply  18-22" in cli(*arguments).out


def test_analyse_reports_no_move_for_finished_game(cli):
    report = cli("analyse", "--fen", "B:W9:B", "--json").json
    assert [report[key] for key in ("move", "outcome", "plies", "lines")] == [None, "loss", 0, []]
    assert "The game is over. White wins" in cli("analyse", "--fen", "B:W9:B").out


def test_analyse_prints_progress_for_every_depth(cli):
    run = cli("analyse", "--depth", 3)
    assert [line.split()[1] for line in run.err.splitlines() if line.startswith("depth")] == ["1", "2", "3"]
    assert "Best move: " in run.out


def test_explain_sums_selected_heuristics(cli):
    arguments = ["analyse", "--fen", "W:W21,K32:B1", "--eval", "material", "--explain", "--depth", 1]
    rows = cli(*arguments, "--json").json["explanation"]
    assert [row for row in rows if row["value"]] == [
        {"name": "kings", "count": 1, "weight": 150, "value": 150}
    ]
    assert cli(*arguments).out.split()[-2:] == ["total", "+150"]


@pytest.mark.parametrize("eval_arguments", [(), ("--eval", "heuristics")])
def test_explain_uses_heuristics_of_variant(cli, eval_arguments):
    rows = cli("analyse", "--variant", "no-kings", *eval_arguments, "--explain", "--depth", 1, "--json").json
    weights = {row["name"]: row["weight"] for row in rows["explanation"]}
    assert weights == Heuristics.default("no-kings").weights != Heuristics.default().weights


def test_analyse_accepts_python_evaluation(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def on_16(board):\n    return -77 if board.piece_at(16) else 0\n")
    report = cli("analyse", "--eval", f"{tmp_path / 'mine.py'}:on_16", "--depth", 1, "--json").json
    assert (report["move"][-2:], report["score"]) == ("16", 77)


def test_analyse_reads_position_from_pdn(cli, tmp_path):
    (tmp_path / "game.pdn").write_text("1. 10-15 22-18 2. 15x22 25x18 *")
    assert (
        cli("analyse", "--pdn", tmp_path / "game.pdn", "--at", 2, "--depth", 2, "--json").json["move"]
        == "15x22"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["--depth", 0],
        ["--time", "nan"],
        ["--lines", 0],
        ["--threads", 0],
        ["--hash", -1],
        ["--eval", "absent.json"],
        ["--infinite", "--time", 1],
    ],
)
def test_analyse_rejects_invalid_options(cli, arguments):
    run = cli("analyse", *arguments)
    assert (run.status, run.out) == (2, "")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_analyse_prints_best_move_on_sigint():
    with subprocess.Popen(
        [sys.executable, "-m", "crownhead", "analyse", "--infinite"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stderr if line.startswith("depth  4"))
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate(timeout=30)
    assert (process.returncode, "Traceback" in stderr) == (0, False)
    assert Board().push(stdout.split("Best move: ")[1].split()[0])


@pytest.mark.slow
def test_bench_node_count_is_equal_across_processes(cli):
    in_process = cli("bench", "--depth", 7, "--json").json
    subprocess_output = subprocess.check_output(
        [sys.executable, "-m", "crownhead", "bench", "--depth", "7", "--json"]
    )
    assert (
        in_process["nodes"]
        == json.loads(subprocess_output)["nodes"]
        > cli("bench", "--depth", 6, "--json").json["nodes"]
    )
    assert in_process["nps"] > 0 and in_process["perft_nps"] > 0
