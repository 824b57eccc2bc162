"""`prove_position`: results, limits, draw rules and checkpoints."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from crownhead import Board, Limit
from crownhead.errors import InvalidArgumentError
from crownhead.proof import prove_position, verify_certificate
from tests.proof.positions import DRAW_FEN, HARD_FEN, WIN_FEN, check_against_tablebases, create_random_boards
from tests.web.background_server import wait_until


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 3])
def test_proofs_without_tablebases_agree_with_them(threads):
    boards = create_random_boards("english", 2, 10, seed=threads) + create_random_boards(
        "english", 3, 30, seed=threads
    )
    outcomes = [check_against_tablebases(board, 1_000_000, threads).outcome for board in boards]
    assert {"win", "draw", "loss"} <= set(outcomes)
    assert outcomes.count(None) <= 4


def test_draw_is_proven_outside_the_tablebases():
    board = Board(DRAW_FEN)
    proof = prove_position(board, threads=1)
    assert (proof.lower_bound, proof.upper_bound, proof.stop_reason) == ("draw", "draw", None)
    assert str(proof) == "The position is a draw."
    assert proof.certificate.list_moves(board) == [proof.move]
    assert board == Board(DRAW_FEN)
    board.push(proof.move)
    assert prove_position(board, threads=1).outcome == "draw"


def test_winner_follows_its_certificate_to_the_end_against_any_reply():
    board = Board(WIN_FEN)
    proof = prove_position(board, threads=1, endgames=False)
    assert str(proof) == "Black wins."
    while not board.outcome():
        moves = proof.certificate.list_moves(board)
        assert len(moves) == (1 if board.turn is proof.turn else len(board.legal_moves))
        board.push(moves[-1])
    assert board.outcome().winner is proof.turn


@pytest.mark.parametrize(
    ("fen", "outcome"),
    [(WIN_FEN, "win"), ("W:WK32:BK1", "draw"), ("W:W5:B1", "loss"), (f"{WIN_FEN}:H80", "draw")],
)
def test_tablebases_and_rules_decide_without_a_search(fen, outcome):
    proof = prove_position(Board(fen))
    assert (proof.outcome, proof.nodes, len(proof.certificate)) == (outcome, 0, 0)
    assert verify_certificate(proof.certificate).outcome == outcome


def test_win_that_exceeds_the_move_limit_is_not_claimed():
    proof = prove_position(Board(f"{WIN_FEN}:H70"), Limit(nodes=2_000_000), threads=1, endgames=False)
    assert (proof.lower_bound, proof.upper_bound, proof.stop_reason) == ("draw", "win", "draw rules")
    assert str(proof) == "Black at least draws."


def test_repetition_in_the_history_turns_a_loss_into_a_draw():
    board = Board(WIN_FEN)
    for move in ["5-9", "32-28", "9-5", "28-32", "5-9", "32-28", "9-5"]:
        board.push(move)
    proof = prove_position(board, threads=1, endgames=False)
    assert (proof.outcome, str(proof.move)) == ("draw", "28-32")
    assert prove_position(Board(board.fen()), threads=1, endgames=False).outcome == "loss"


@pytest.mark.parametrize("limit", [Limit(nodes=20_000), Limit(time=0)])
def test_limit_stops_with_open_bounds(limit):
    proof = prove_position(Board(HARD_FEN), limit, threads=2)
    assert (proof.outcome, proof.move, proof.stop_reason, str(proof)) == (
        None,
        None,
        "limit",
        "Nothing is proven.",
    )
    assert proof.nodes < 21_000


def test_cancel_stops_at_the_next_progress_report():
    cancel = threading.Event()
    node_counts = []
    proof = prove_position(
        Board(HARD_FEN),
        cancel=cancel,
        progress=lambda interim: (node_counts.append(interim.nodes), cancel.set()),
    )
    assert (proof.stop_reason, [proof.nodes]) == ("cancel", node_counts)


@pytest.mark.slow
def test_full_memory_stops_with_bounds_and_more_memory_resumes(tmp_path):
    options = {"threads": 2, "checkpoint_directory": tmp_path}
    proof = prove_position(Board(HARD_FEN), memory=1_000_000, **options)
    assert (proof.outcome, proof.stop_reason) == (None, "memory")
    larger = prove_position(Board(HARD_FEN), Limit(nodes=500_000), **options)
    assert larger.nodes >= proof.nodes + 500_000
    (path,) = tmp_path.iterdir()
    content = path.read_bytes()
    assert prove_position(Board(HARD_FEN), memory=1_000_000, **options).stop_reason == "memory"
    assert path.read_bytes() == content


def test_repeated_short_runs_finish_a_proof_and_delete_the_checkpoint(tmp_path):
    limit = Limit(nodes=prove_position(Board(DRAW_FEN), threads=1).nodes // 5)
    bounds = []
    while not bounds or bounds[-1] != ("draw", "draw"):
        assert len(bounds) < 30
        proof = prove_position(Board(DRAW_FEN), limit, threads=1, checkpoint_directory=tmp_path)
        bounds.append((proof.lower_bound, proof.upper_bound))
    assert len(bounds) > 2
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_killed_proof_resumes(tmp_path):
    script = (
        "import sys; from crownhead import Board; from crownhead.proof import prover\n"
        "prover._MIN_CHECKPOINT_INTERVAL_SECONDS = 0.1\n"
        "prover.prove_position(Board(sys.argv[1]), threads=1, checkpoint_directory=sys.argv[2])"
    )
    with subprocess.Popen([sys.executable, "-c", script, HARD_FEN, tmp_path]) as process:
        wait_until(lambda: list(tmp_path.glob("*.checkpoint")))
        process.kill()
    assert prove_position(Board(HARD_FEN), Limit(time=0), checkpoint_directory=tmp_path).nodes > 0


def test_damaged_checkpoint_is_replaced(tmp_path, caplog):
    prove_position(Board(DRAW_FEN), Limit(nodes=100), checkpoint_directory=tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-30])
    assert prove_position(Board(DRAW_FEN), checkpoint_directory=tmp_path).outcome == "draw"
    assert f"{path} is damaged" in caplog.text


def test_unwritable_checkpoint_does_not_lose_the_bounds(tmp_path, caplog):
    (tmp_path / "file").touch()
    proof = prove_position(Board(DRAW_FEN), Limit(nodes=100), checkpoint_directory=tmp_path / "file")
    assert proof.stop_reason == "limit"
    assert "the proof is not saved for resuming" in caplog.text


def test_oldest_checkpoints_are_deleted_beyond_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("crownhead.proof.checkpoint._MAX_DIRECTORY_BYTES", 1)
    prove_position(Board(DRAW_FEN), Limit(nodes=100), checkpoint_directory=tmp_path)
    (first_path,) = tmp_path.iterdir()
    prove_position(Board(HARD_FEN), Limit(nodes=100), checkpoint_directory=tmp_path)
    (second_path,) = tmp_path.iterdir()
    assert second_path != first_path


def test_concurrent_proofs_share_a_checkpoint_directory(tmp_path):
    with ThreadPoolExecutor(2) as executor:
        futures = [
            executor.submit(
                prove_position, Board(DRAW_FEN), Limit(nodes=nodes), checkpoint_directory=tmp_path
            )
            for nodes in (100, 200, 300, None)
        ]
    assert [future.result().outcome for future in futures][-1] == "draw"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": Limit(depth=3)}, "only time and nodes"),
        ({"threads": 0}, "threads must be from 1 to 256, got 0"),
        ({"memory": 1000}, "memory must be at least 1,000,000 bytes, got 1000"),
        ({"endgames": "directory"}, "endgames must be True, False or an Endgames"),
    ],
)
def test_prover_rejects_invalid_options(options, message):
    with pytest.raises(InvalidArgumentError, match=message):
        prove_position(Board(DRAW_FEN), **options)
