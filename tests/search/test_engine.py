import subprocess
import sys
import threading

import pytest

from crownhead import Board, CrownheadError, Engine, IllegalMoveError, Limit, Move, Score
from tests.search.minimax import MATERIAL


@pytest.fixture
def engine():
    return Engine(hash_mb=2, book=False)


def summarize_result(result):
    return result.move, result.score, result.pv, result.depth, result.nodes


@pytest.mark.parametrize("limit", [Limit(depth=11), Limit(nodes=30_000)])
def test_single_threaded_search_is_deterministic_after_new_game(engine, limit):
    expected = summarize_result(engine.search(Board(), limit))
    assert summarize_result(engine.search(Board(), limit)) != expected
    engine.new_game()
    assert summarize_result(engine.search(Board(), limit)) == expected
    assert summarize_result(Engine(hash_mb=2).search(Board(), limit)) == expected


def test_search_obeys_depth_and_node_limits(engine):
    assert engine.search(Board(), Limit(depth=7)).depth == 7
    assert 5000 <= engine.search(Board(), Limit(nodes=5000)).nodes < 5200


@pytest.mark.parametrize(
    "limit",
    [Limit(nodes=1), Limit(time=0), Limit(time=0.01), Limit(clock=0), Limit(clock=0.2, increment=0.01)],
)
def test_search_returns_move_with_minimal_limit(engine, limit):
    assert engine.search(Board(), limit).move in Board().legal_moves


def test_timed_search_returns_forced_move_immediately(engine):
    assert engine.search(Board("B:W18,29,30,31,32:B1,2,3,4,15"), Limit(time=3600)).move == Move(15, 22)


def test_search_returns_no_move_for_finished_game(engine):
    result = engine.search(Board("B:W9:B"), Limit(depth=3))
    assert (result.move, result.score, result.lines) == (None, Score(outcome="loss", plies=0), ())


def test_search_does_not_modify_board(engine):
    board = Board()
    board.push("11-15")
    engine.search(board, Limit(depth=5), moves=["23-19", Move(22, 18)])
    assert board.move_stack == (Move(11, 15),)


def test_moves_argument_restricts_root_moves(engine):
    assert engine.search(Board(), Limit(depth=5), moves=["9-13"]).move == Move(9, 13)
    with pytest.raises(IllegalMoveError):
        engine.search(Board(), Limit(depth=5), moves=["9-18"])


def test_analysis_yields_every_depth_until_stopped(engine):
    depths = []
    with engine.analysis(Board(), lines=3) as analysis:
        for result in analysis:
            assert len(result.lines) == 3
            depths.append(result.depth)
            if result.depth == 6:
                analysis.stop()
    assert depths[:6] == [1, 2, 3, 4, 5, 6]
    assert analysis.wait().depth == depths[-1] < 100


def test_analysis_can_be_stopped_from_another_thread(engine):
    analysis = engine.analysis(Board())
    threading.Timer(0.02, analysis.stop).start()
    assert analysis.wait().move in Board().legal_moves


def test_set_limit_ends_unlimited_analysis(engine):
    analysis = engine.analysis(Board())
    analysis.set_limit(Limit(time=0.01))
    assert analysis.wait().move in Board().legal_moves


def test_new_analysis_stops_previous_and_ignores_its_stop(engine):
    old_analysis = engine.analysis(Board())
    new_analysis = engine.analysis(Board(), Limit(depth=12))
    old_analysis.stop()
    assert old_analysis.wait().move is not None
    assert new_analysis.wait().depth == 12


def test_analysis_completes_while_one_thread_is_blocked():
    """The first thread to evaluate blocks until the search ends, so the other thread produces the result."""
    blocked_thread = {}
    finished = threading.Event()
    wait_results = []

    def evaluate_blocking(board):
        if blocked_thread.setdefault("thread", threading.get_ident()) == threading.get_ident():
            wait_results.append(finished.wait(20))
        return MATERIAL(board)

    engine = Engine(threads=2, hash_mb=1, evaluation=evaluate_blocking, endgames=False)
    with engine.analysis(Board("B:W29:B18,25,K1"), Limit(depth=4)) as analysis:
        depths = []
        for result in analysis:
            depths.append(result.depth)
            if result.depth == 4:
                finished.set()
    assert depths == [1, 2, 3, 4]
    assert wait_results and all(wait_results)
    assert analysis.wait().score == Score(outcome="win", plies=1)


@pytest.mark.parametrize("lines", [1, 3])
def test_multithreaded_analysis_reports_every_depth_once_and_finds_mate(lines):
    engine = Engine(threads=3, hash_mb=2, endgames=False)
    results = list(engine.analysis(Board(), Limit(depth=14), lines=lines))
    assert [(result.depth, len(result.lines)) for result in results] == [(n, lines) for n in range(1, 15)]
    assert engine.search(Board("B:WK32:BK1,K5"), Limit(depth=66)).score == Score(outcome="win", plies=31)


def test_multithreaded_search_completes_depth_with_differing_mate_distances():
    engine = Engine(threads=3, hash_mb=2, endgames=False)
    for _ in range(15):  # multithreaded searches are nondeterministic
        engine.new_game()
        assert engine.search(Board("B:WK32:BK1,K5"), Limit(depth=40, nodes=6_000_000)).depth == 40


def test_interrupt_at_search_start_ends_hanging_evaluation(monkeypatch):
    entered = threading.Event()
    original_start = threading.Thread.start
    threads = []

    def evaluate_forever(_):
        entered.set()
        while True:
            pass

    def start_and_interrupt(thread):
        original_start(thread)
        if thread.name == "crownhead-search":
            threads.append(thread)
            entered.wait()
            raise KeyboardInterrupt

    monkeypatch.setattr(threading.Thread, "start", start_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        Engine(evaluation=evaluate_forever, hash_mb=1).search(Board(), Limit(depth=1))
    threads[0].join(10)
    assert not threads[0].is_alive()


def test_node_limit_is_shared_between_threads():
    assert Engine(threads=3, hash_mb=2).search(Board(), Limit(nodes=30_000)).nodes < 31_000


def test_engine_switches_between_variants(engine):
    assert engine.search(Board("B:W5,9:B27", "no-kings"), Limit(depth=6)).score.outcome == "loss"
    assert engine.search(Board(), Limit(depth=3)).score.outcome is None


def test_search_uses_python_evaluation():
    def evaluate_square_13(board):
        return -50 * (13 in board.men(board.turn.opponent))

    result = Engine(evaluation=evaluate_square_13, hash_mb=1).search(Board(), Limit(depth=1))
    assert (result.move, result.score) == (Move(9, 13), Score(50))


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda board: 1 // 0, "ZeroDivisionError"), (lambda board: "good", "not a number")],
)
def test_search_reports_evaluation_error(function, message):
    with pytest.raises(CrownheadError, match=message):
        Engine(evaluation=function, hash_mb=1, threads=2).search(Board(), Limit(depth=50))


@pytest.mark.parametrize(
    "options", [{"threads": 0}, {"hash_mb": 0}, {"hash_mb": 10**9}, {"evaluation": "x.json"}]
)
def test_engine_rejects_invalid_options(options):
    with pytest.raises(CrownheadError):
        Engine(**options)


def test_search_requires_limit(engine):
    with pytest.raises(CrownheadError, match="needs a limit"):
        engine.search(Board(), Limit())


@pytest.mark.slow
def test_interpreter_exits_cleanly_during_analysis():
    program = "from crownhead import *; print(next(iter(Engine(threads=2).analysis(Board()))).depth)"
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (process.returncode, process.stdout) == (0, "1\n")
