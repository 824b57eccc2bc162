import itertools
from pathlib import Path

import numpy as np
import pytest

from crownhead import Board, CrownheadError
from crownhead.endgame import Endgames
from crownhead.evaluation import Heuristics
from crownhead.evaluation.nnue.piece_values import ENGLISH_PIECE_VALUES
from crownhead.rules.bitboard import EIGHT
from crownhead.rules.variants import ENGLISH
from crownhead.search.constants import MATE, TABLEBASE_WIN
from crownhead.training import board_of, read_selfplay
from crownhead.training.nnue.labels import compute_labels, create_examples
from crownhead.training.nnue.records import RECORD, write_records
from crownhead.training.nnue.selfplay import SelfPlayTask, run_selfplay_task


def generate_records(number=0):
    return run_selfplay_task(SelfPlayTask(number, Heuristics.default(), 3000, 60, (1,), True, ENGLISH))[1]


@pytest.fixture(scope="module")
def records():
    return generate_records()


def test_selfplay_task_is_deterministic_per_number(records):
    assert generate_records().tobytes() == records.tobytes() != generate_records(1).tobytes()


def test_consecutive_records_differ_by_legal_move(records):
    for record, next_record in itertools.pairwise(records):
        board = board_of(record)
        assert record["jump"] == board.legal_moves[0].is_jump
        if not record["last"]:
            successors = []
            for move in board.legal_moves:
                board.push(move)
                successors.append(Board(board.fen()))
                board.pop()
            assert board_of(next_record) in successors
            assert next_record["result"] == -record["result"]


def test_endgame_results_match_tablebases(records):
    tablebases = Endgames()
    probed_records = [
        (record, probe_result) for record in records if (probe_result := tablebases.probe(board_of(record)))
    ]
    assert len(probed_records) > 20
    for record, probe_result in probed_records:
        assert record["result"] == {"win": 1, "draw": 0, "loss": -1}[probe_result.outcome]


def test_td_trace_is_cut_at_random_move():
    game = np.zeros(4, RECORD)
    game["random"][0] = True
    game["last"][3] = True
    game["score"][3] = 29_000
    game["result"][3] = 1
    distant_win = (np.tanh(2) + 1) / 2  # The mean of a certain lead's label and the result.
    assert compute_labels(game, ENGLISH_PIECE_VALUES, EIGHT) == pytest.approx(
        distant_win * np.array([0, 0.75**2, -0.75, 1])
    )


def test_examples_are_rotated_for_white():
    record = np.zeros(1, RECORD)
    record["black"] = 0b11
    record["white"] = 1 << 31
    record["kings"] = 0b10
    record["turn"] = 1
    record["last"] = True
    assert create_examples(record, ENGLISH_PIECE_VALUES, EIGHT)[0, :4].tolist() == [1, 1 << 31, 0, 1 << 30]


def test_records_round_trip_through_file(records, tmp_path):
    write_records(tmp_path / "games-0000.npz", records, ENGLISH)
    assert read_selfplay(tmp_path).tobytes() == records.tobytes()


def test_read_selfplay_reads_version_1():
    sample = read_selfplay(Path(__file__).with_name("games-version-1.npz"))
    assert (len(sample), board_of(sample[-1]).fen(), sample["score"].sum()) == (
        101,
        "B:WK6,12,K23:B3,K16,K30",
        -29805,
    )


def test_read_selfplay_rejects_damaged_and_newer_files(records, tmp_path):
    path = tmp_path / "games-0000.npz"
    with pytest.raises(CrownheadError, match="no self-play data"):
        read_selfplay(tmp_path)
    write_records(path, records, ENGLISH)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(CrownheadError, match=r"games-0000\.npz .* damaged"):
        read_selfplay(tmp_path)
    np.savez(path, selfplay_version=3)
    with pytest.raises(CrownheadError, match="version 3"):
        read_selfplay(path)


def test_label_increases_with_nearer_win_and_extra_piece():
    wins = np.zeros(4, RECORD)
    wins["last"] = True
    wins["white"] = 1 << 31
    wins["black"] = [1, 1, 1, 3]
    wins["score"] = [150, MATE - 60, MATE - 20, MATE - 20]
    assert (np.diff(compute_labels(wins, ENGLISH_PIECE_VALUES, EIGHT)) > 0.05).all()


def test_endgame_task_records_exact_tablebase_values():
    tablebases = Endgames()
    endgame_records = run_selfplay_task(
        SelfPlayTask(0, Heuristics.default(), 300, 1, (1,), True, ENGLISH, "endings")
    )[1]
    assert set(endgame_records["result"]) == {-1, 0, 1}
    for record in endgame_records:
        probe_result = tablebases.probe(board_of(record))
        sign = {"win": 1, "draw": 0, "loss": -1}[probe_result.outcome]
        win_score = TABLEBASE_WIN if probe_result.plies is None else MATE - probe_result.plies
        assert (record["result"], record["score"]) == (sign, sign * win_score)
    assert {abs(score) > TABLEBASE_WIN for score in endgame_records["score"] if score} == {True, False}


def test_late_games_start_with_few_pieces():
    late_records = run_selfplay_task(
        SelfPlayTask(0, Heuristics.default(), 1000, 30, (1,), True, ENGLISH, "late games")
    )[1]
    assert np.median(np.bitwise_count(late_records["black"] | late_records["white"])) <= 11
