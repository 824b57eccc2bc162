"""Tests of DTZ tables. The metric thresholds are lowered, so that three pieces store DTZ instead of six."""

import random

import numpy as np
import pytest

from crownhead import Board, Color, Engine, Limit, Score
from crownhead.endgame import Endgames
from crownhead.endgame.format.codec import decode_values
from crownhead.endgame.format.files import PACKAGED_DIRECTORY, TablebaseFile
from crownhead.endgame.format.slices import SideMaterial, Slice, count_indices
from crownhead.endgame.generate.bit_parallel.solver import BitParallelSolver
from crownhead.endgame.jobs import StopFlag
from crownhead.endgame.lru_cache import LruCache
from crownhead.jit import INT, kernel
from crownhead.rules.bitboard import EIGHT
from crownhead.rules.variants import ENGLISH


@pytest.fixture(scope="module")
def endgames(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        import crownhead.endgame.generate.builder
        import crownhead.endgame.verify.verifier
        import crownhead.search.root_tablebase  # noqa: F401  (compile before patching the constants)

        for module in ("endgame.format.values", "search.root_tablebase"):
            patch.setattr(f"crownhead.{module}.DTM_MAX_PIECES", 2)
        patch.setattr("crownhead.endgame.format.values.DTZ_MAX_PIECES", 3)
        endgames = Endgames(tmp_path_factory.mktemp("progress"))
        endgames.build(3)
        yield endgames


def test_dtz_tables_verify_and_match_dtm_counts(endgames):
    assert endgames.verify(3).faults == ()
    for actual, packaged in zip(endgames.stats(3), Endgames().stats(3), strict=True):
        assert (actual.wins, actual.draws, actual.losses) == (packaged.wins, packaged.draws, packaged.losses)


@pytest.mark.parametrize("player", ["probe", "engine"])
def test_dtz_play_converts_wins(endgames, player):
    engine = Engine(hash_mb=1, endgames=endgames)
    rng = random.Random(1)
    win_count = 0
    while win_count < 8:
        king, man, other = rng.sample(range(5, 29), 3)
        board = Board(f"B:WK{other}:BK{king},{rng.choice(('', 'K'))}{man}")
        ending = endgames.probe(board)
        if ending.outcome != "win":
            continue
        assert ending.plies is None
        while not board.outcome():
            best = endgames.probe(board) if player == "probe" else engine.search(board, Limit(depth=1))
            board.push(best.move)
        assert board.outcome().winner is Color.BLACK
        win_count += 1


def test_score_does_not_report_dtz_as_dtm(endgames):
    result = Engine(hash_mb=1, endgames=endgames).search(Board("B:WK32:BK1,K5"), Limit(depth=3))
    assert result.score == Score(outcome="win")


@kernel(INT(INT, INT, INT, INT))
def read_values(stream, index, count, output_address):
    return decode_values(stream, index, count, output_address)


@pytest.mark.parametrize("max_distance", [1, 7])
def test_distance_clamping_preserves_wdl(endgames, monkeypatch, max_distance):
    def solve_table():
        solver = BitParallelSolver(
            ENGLISH,
            lambda table_slice: TablebaseFile(
                PACKAGED_DIRECTORY / f"english-{table_slice.material.name}.edb"
            ),
            LruCache(1 << 30),
        )
        table = solver.solve(Slice(SideMaterial(0, 2, 0, EIGHT), SideMaterial(0, 1, 0, EIGHT)), StopFlag())[0]
        distances = np.empty(count_indices(table.mover, table.other), np.uint8)
        read_values(
            np.frombuffer(table.distance_stream, np.uint8).ctypes.data,
            0,
            len(distances),
            distances.ctypes.data,
        )
        return table, distances

    unclamped, _ = solve_table()
    monkeypatch.setattr("crownhead.endgame.generate.bit_parallel.steps.MAX_DISTANCE", max_distance)
    clamped, distances = solve_table()
    assert unclamped.longest_win > max_distance + 4
    assert (clamped.wdl_stream, clamped.counts) == (unclamped.wdl_stream, unclamped.counts)
    assert (clamped.longest_win, distances.max()) == (max_distance, max_distance // 2)
