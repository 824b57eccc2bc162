"""Measurement of the reference searches, students' searches and the engine at increasing depths."""

import functools
import math
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from crownhead.classroom.leaf_evaluation import MAX_DEPTH, MAX_LEAF_ESTIMATE, get_win_distance, material
from crownhead.classroom.measurement import ALGORITHMS, LESSONS, Result, SearchRun
from crownhead.classroom.search_adapter import SearchLimitError, SearchTimeoutError, StudentSearch
from crownhead.errors import InvalidArgumentError
from crownhead.evaluation import Evaluation, Heuristics
from crownhead.rules import Board, Move
from crownhead.search import Engine, Limit, Score, SearchResult

ENGINE = "engine"
ENGINE_HASH_MB = 16
DEFAULT_TIMEOUT_SECONDS = 60.0
MAX_MEMORY_TRACED_SECONDS = 3.0  # `tracemalloc` makes a search several times slower
_MAX_REPEATS = 5
_MAX_REPEAT_SECONDS = 0.5
_BISECTION_STEPS = 50


@dataclass(frozen=True)
class Measurement:
    """One algorithm at one depth. `nodes`, `leaves` and `seconds` are totals over the positions."""

    algorithm: str
    depth: int
    scores: tuple[Score | None, ...]  # by position; None if a student's search returned NaN
    move: Move | None  # None if there are several positions
    nodes: int
    leaves: int | None  # None for the engine, which does not count leaves
    seconds: float
    peak_bytes: int | None  # in the first position

    @property
    def score(self) -> Score | None:
        return self.scores[0] if len(self.scores) == 1 else None

    @property
    def effective_branching_factor(self) -> float:
        """The b for which 1 + b + ... + b**depth is the mean number of nodes, as in Russell and Norvig."""
        mean_nodes = self.nodes / len(self.scores)
        low = 0.0
        high = mean_nodes ** (1 / self.depth)
        for _ in range(_BISECTION_STEPS):
            middle = (low + high) / 2
            if sum(middle**ply for ply in range(self.depth + 1)) < mean_nodes:
                low = middle
            else:
                high = middle
        return round(low, 3)


@dataclass(frozen=True)
class AbortedSearch:
    """The first depth that an algorithm did not complete, and the reason."""

    algorithm: str
    depth: int
    reason: str


def compare_algorithms(
    boards: Sequence[Board],
    algorithms: Sequence[str | StudentSearch],
    depth: int | None,
    seconds: float | None,
    evaluate: Evaluation = material,
) -> Iterator[Measurement | AbortedSearch]:
    """Measure each algorithm at every depth up to `depth`, or until its mean time exceeds `seconds`."""
    if depth is not None and not 1 <= depth <= MAX_DEPTH:
        raise InvalidArgumentError(f"depth must be from 1 to {MAX_DEPTH}, got {depth}")
    if seconds is not None and not 0 < seconds < math.inf:
        raise InvalidArgumentError(f"time must be a finite number of seconds above 0, got {seconds}")
    if outcome := boards[0].outcome():
        raise InvalidArgumentError(f"there is nothing to search, as the game is over. {outcome}")
    names = (*ALGORITHMS, *LESSONS, ENGINE)
    for algorithm in algorithms:
        if isinstance(algorithm, str) and algorithm not in names:
            raise InvalidArgumentError(f"unknown algorithm {algorithm!r}: choose {', '.join(names)}")
    timeout = seconds or DEFAULT_TIMEOUT_SECONDS
    for algorithm in algorithms:
        yield from measure_depths(boards, algorithm, depth or MAX_DEPTH, timeout, evaluate)


def measure_depths(
    boards: Sequence[Board],
    algorithm: str | StudentSearch,
    max_depth: int,
    timeout: float,
    evaluate: Evaluation,
    measure_memory: bool = True,
) -> Iterator[Measurement | AbortedSearch]:
    """Yield a `Measurement` for each depth. An `AbortedSearch` is last if `max_depth` is not reached."""
    measure: Callable[[int], Measurement]
    if algorithm == ENGINE:
        evaluation = Heuristics.material() if evaluate is material else evaluate  # its compiled equivalent
        engine = Engine(evaluation=evaluation, hash_mb=ENGINE_HASH_MB, book=False, endgames=False)
        engine.prepare(boards[0].variant)
        measure = functools.partial(_measure_engine, engine, boards, timeout)
    else:
        SearchRun(boards[0], 0, "minimax", evaluate).run()  # loads the evaluation's kernels before timing
        measure = functools.partial(_measure_algorithm, algorithm, evaluate, measure_memory, boards, timeout)
    for depth in range(1, max_depth + 1):
        try:
            yield measure(depth)
        except SearchLimitError as error:
            yield AbortedSearch(get_algorithm_name(algorithm), depth, str(error))
            return


def get_algorithm_name(algorithm: str | StudentSearch) -> str:
    return algorithm if isinstance(algorithm, str) else algorithm.name


def _measure_algorithm(
    algorithm: str | StudentSearch,
    evaluate: Evaluation,
    measure_memory: bool,
    boards: Sequence[Board],
    timeout: float,
    depth: int,
) -> Measurement:
    runs = [SearchRun(board, depth, algorithm, evaluate) for board in boards]
    results = _take_fastest_pass([run.run for run in runs], timeout)
    should_trace = measure_memory and results[0].seconds <= MAX_MEMORY_TRACED_SECONDS
    return Measurement(
        algorithm=get_algorithm_name(algorithm),
        depth=depth,
        scores=tuple(_to_score(result.value) for result in results),
        move=results[0].move if len(results) == 1 else None,
        nodes=sum(result.nodes for result in results),
        leaves=sum(result.leaves for result in results),
        seconds=sum(result.seconds for result in results),
        peak_bytes=_measure_peak_bytes(runs[0]) if should_trace else None,
    )


def _measure_engine(engine: Engine, boards: Sequence[Board], timeout: float, depth: int) -> Measurement:
    def run_search(board: Board, remaining_seconds: float) -> SearchResult:
        engine.new_game()
        # Unlike `search`, `analysis` does not return early on a forced move.
        return engine.analysis(board, Limit(depth=depth, time=remaining_seconds)).wait()

    results = _take_fastest_pass([functools.partial(run_search, board) for board in boards], timeout)
    if all(result.depth < depth for result in results):
        raise SearchLimitError("it had already proven the result")
    return Measurement(
        algorithm=ENGINE,
        depth=depth,
        scores=tuple(result.score for result in results),
        move=results[0].move if len(results) == 1 else None,
        nodes=sum(result.nodes for result in results),
        leaves=None,
        seconds=sum(result.seconds for result in results),
        peak_bytes=ENGINE_HASH_MB << 20,
    )


def _take_fastest_pass[T: (Result, SearchResult)](
    runs: Sequence[Callable[[float], T]], timeout: float
) -> list[T]:
    """Return the results of `runs`. A short pass is repeated and the fastest kept, to reduce timing noise."""
    start_time = time.perf_counter()
    passes = [_run_pass(runs, timeout)]
    while len(passes) < _MAX_REPEATS and time.perf_counter() - start_time < _MAX_REPEAT_SECONDS:
        try:
            passes.append(_run_pass(runs, timeout))
        except SearchLimitError:
            break
    return min(passes, key=lambda results: sum(result.seconds for result in results))


def _run_pass[T: (Result, SearchResult)](runs: Sequence[Callable[[float], T]], timeout: float) -> list[T]:
    """Call each of `runs` with the time that remains of `timeout` seconds per run."""
    results = []
    remaining_seconds = timeout * len(runs)
    reason = f"it took over {timeout:g} s" + (" per position" if len(runs) > 1 else "")
    for run in runs:
        try:
            results.append(run(remaining_seconds))
        except SearchTimeoutError:
            raise SearchLimitError(reason) from None
        remaining_seconds -= results[-1].seconds
        if remaining_seconds <= 0:
            raise SearchLimitError(reason)
    return results


def _to_score(value: float) -> Score | None:
    if abs(value) <= MAX_LEAF_ESTIMATE:
        return Score(round(value))
    if math.isnan(value):
        return None
    return Score(outcome="win" if value > 0 else "loss", plies=get_win_distance(value))


def _measure_peak_bytes(run: SearchRun) -> int:
    run.prepare()
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        initial_bytes, _ = tracemalloc.get_traced_memory()
        run.run_prepared()
        return tracemalloc.get_traced_memory()[1] - initial_bytes
    finally:
        if not was_tracing:
            tracemalloc.stop()
