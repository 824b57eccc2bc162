from types import SimpleNamespace

import pytest

from crownhead import Board


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    # Import before changing `CROWNHEAD_HOME`, so that the kernels load from the shared cache.
    import crownhead.endgame.generate.builder
    import crownhead.endgame.verify.verifier  # noqa: F401

    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
    return tmp_path


def test_build_prints_estimate_and_is_idempotent(cli, home):
    run = cli("endgame", "build", "--pieces", 2, "--json")
    assert "3,488 positions to solve: about" in run.err
    assert (run.json["positions"], run.json["bytes"]) == (
        3488,
        sum(path.stat().st_size for path in home.glob("endgames/*.edb")),
    )
    assert cli("endgame", "build", "--pieces", 2).out.startswith("Already built")


def test_verify_exit_status_reflects_faults(cli, home):
    run = cli("endgame", "verify", "--pieces", 3, "--json")
    assert (run.status, run.json["positions"], run.json["faults"]) == (0, 199_520, [])
    (home / "endgames").mkdir()
    (home / "endgames/english-5.edb").write_text("not a database")
    run = cli("endgame", "verify")
    assert (run.status, run.out) == (1, "")
    assert "english-5.edb is damaged" in run.err


def test_probe_prints_result_moves_and_pv(cli):
    position = "--fen", "B:WK32:BK1,K5"
    result = cli("endgame", "probe", *position, "--json").json
    board = Board(position[1])
    assert (result["outcome"], result["plies"], result["move"], len(result["pv"])) == ("win", 31, "1-6", 31)
    for move in result["pv"]:
        board.push(move)
    assert board.outcome().result() == "1-0"
    moves = cli("endgame", "probe", "--fen", "B:WK23:BK14", "--json").json["moves"]
    assert (len(moves), moves[-1]) == (4, {"move": "14-18", "outcome": "loss", "plies": 2})
    assert cli("endgame", "probe", *position, "--moves", "5-9").out.startswith("White loses in 30 plies.")
    assert cli("endgame", "probe", "--fen", "B:W9:B", "--json").json == {
        "in_doubt": False,
        "outcome": "loss",
        "plies": 0,
        "move": None,
        "moves": [],
        "pv": [],
    }


def test_probe_searches_for_pv_in_wdl_tables(cli):
    result = cli("endgame", "probe", "--fen", "B:WK29,K32:BK1,K2,K3", "--json").json
    assert (result["outcome"], result["plies"], result["move"]) == ("win", None, result["pv"][0])
    assert result["moves"][0] == {"move": result["move"], "outcome": "win", "plies": None}
    assert len(result["pv"]) > 5


@pytest.mark.slow
def test_verify_checks_requested_sample_size(cli):
    report = cli("endgame", "verify", "--sample", 50_000, "--per-side", 3, "--json").json
    assert (report["positions"], report["faults"]) == (pytest.approx(50_000, rel=0.05), [])


def test_build_hint_is_printed_once(cli, tmp_path):
    fens = "B:W30,31,32:B1,2,3", "B:W29,30,31,32:B1,2,3,4"
    assert "build --pieces 6\n" in cli("analyse", "--fen", fens[0], "--depth", 2).out
    assert "build" not in cli("analyse", "--fen", fens[0], "--depth", 2, "--no-endgames").out
    assert "build" not in cli("analyse", "--depth", 2).out
    (tmp_path / "p.pdn").write_text("".join(f'[FEN "{fen}"]\n*\n\n' for fen in fens))
    out = cli("solve", tmp_path / "p.pdn", "--depth", 2, "--workers", 1).out
    assert (out.count("endgame build"), out.count("build --pieces 8 --per-side 4")) == (1, 1)


def test_stats_prints_wdl_counts(cli):
    row = cli("endgame", "stats", "--pieces", 2, "--json").json["rows"][0]
    assert [row[key] for key in ("wins", "draws", "losses", "longest_win")] == [230, 654, 108, 11]
    assert ["2k", "1k", "14,846", "34", "0", "33"] in map(str.split, cli("endgame", "stats").out.splitlines())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("build --pieces 1", "from 2 to 8"),
        ("build --pieces 9", "from 2 to 8"),
        ("build --pieces 2 --workers 0", "workers"),
        ("build --pieces 2 --variant polish", "unknown variant"),
        ("verify --pieces 6", "6 pieces are not built"),
        ("stats --pieces 0", "from 2 to 8"),
        ("probe", "24 pieces"),
        ("probe --fen B:W30,31,32:B1,2,3", "build --pieces 6`"),
        ("probe --fen B:W30,31,32:B1,2,3,4", "build --pieces 7 --per-side 4`"),
        ("build --pieces 4 --per-side 0", "per_side"),
        ("build --pieces 4 --memory 0", "gigabytes"),
        ("build --pieces 4 --memory nan", "gigabytes"),
        ("build --pieces 4 --memory 0.1", "needs 0.6 GB"),
        ("build --pieces 4 --workers 2 --scheduler tcp://127.0.0.1:1", "not both"),
        ("verify --sample 0", "sample"),
        ("probe --fen W:W9:B", "Black has no pieces"),
        ("probe --fen B:WK9:B1 --variant no-kings", "king"),
    ],
)
def test_commands_reject_invalid_arguments(cli, arguments, cause):
    run = cli("endgame", *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


def test_progress_omits_remaining_time_until_rate_is_measured(monkeypatch, capsys):
    from crownhead.cli.commands import endgame
    from crownhead.cli.commands.endgame import _track_progress

    clock = iter([0, 60, 120, 220])
    monkeypatch.setattr(endgame, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with _track_progress("Solving", [(1000, 14.0)]) as advance:
        for completed_count in (1, 100, 200):
            advance(completed_count, 1000)
    assert capsys.readouterr().err.splitlines() == [
        "1 of 1,000 positions",
        "100 of 1,000 positions",
        "200 of 1,000 positions, about 13 minutes left",
    ]
