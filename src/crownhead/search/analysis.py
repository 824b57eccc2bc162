"""`Analysis`: a search that runs in background threads, with its timer."""

import atexit
import contextlib
import math
import os
import queue
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from crownhead.errors import CrownheadError
from crownhead.parallel.timeouts import raise_in_thread
from crownhead.rules import Board
from crownhead.rules.board import decode_line, get_board_rules
from crownhead.search.kernels.signals import COMPLETED_DEPTH, STOP, Signals
from crownhead.search.kernels.stop_rule import should_stop
from crownhead.search.limit import MAX_DEPTH, Limit, get_time_control, get_time_limits
from crownhead.search.result import Line, SearchResult, create_result
from crownhead.search.score import decode_score, get_terminal_score
from crownhead.search.time_manager import compute_instability
from crownhead.search.worker import Iteration, Worker

# On Windows, Ctrl-C cannot interrupt a blocking wait, so every wait polls at this interval.
_POLL_SECONDS = 0.01
# How long a Python evaluation may keep running after its search has been abandoned.
_EVALUATION_TIMEOUT_SECONDS = 1.0
_INTERRUPT_ATTEMPTS = 3


class _EvaluationInterrupt(BaseException):
    """Raised in a search thread to end a Python evaluation that does not return."""


@dataclass(frozen=True)
class SearchJob:
    """The input of an `Analysis`. If there are no `workers`, `known_lines` is the result."""

    start_time: float
    signals: Signals
    board: Board
    workers: Sequence[Worker] = ()
    rescore_line: Callable[[Line], Line] = lambda line: line
    known_lines: tuple[Line, ...] = ()


class _Progress(NamedTuple):
    """An iteration, with the totals of the whole search at that time."""

    iteration: Iteration
    nodes: int
    seconds: float


class Analysis:
    """A running search, returned by `Engine.analysis`.

    Iterating over it yields a `SearchResult` for each depth. Leaving its `with` block stops the search.
    """

    def __init__(self, job: SearchJob, limit: Limit) -> None:
        self._job = job
        self._progress_queue: queue.SimpleQueue[_Progress | None] = queue.SimpleQueue()
        self._result = create_result(job.known_lines, 0, 0, time.perf_counter() - job.start_time)
        if not job.board.legal_moves:
            self._result = replace(self._result, score=get_terminal_score(get_board_rules(job.board)))
        self._error: BaseException | None = None
        self._finished = threading.Event()
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._best_iteration: Iteration | None = None
        self._thread_ids: list[int] = []
        self._apply_limit(limit, job.start_time)
        if job.workers:
            _STARTED_ANALYSES.add(self)
            try:
                threading.Thread(target=self._run_search, name="crownhead-search", daemon=True).start()
            except BaseException:  # interrupted before the caller could enter a `with` block
                self.stop()
                self._interrupt_evaluations()
                raise
        else:
            self._finish()

    def stop(self) -> None:
        """Request the end of the search. Any thread may call this at any time."""
        with self._lock:
            # The signals belong to the engine, which may have started another search since this one ended.
            if not self._finished.is_set():
                self._job.signals[STOP] = 1

    def set_limit(self, limit: Limit) -> None:
        """Replace the limit, measuring its time from now. Use this on a ponder hit."""
        self._apply_limit(limit, time.perf_counter())

    def wait(self) -> SearchResult:
        """Block until the search reaches its limit or is stopped, and return the final result."""
        self._wait_until_finished()
        if self._error:
            raise self._error
        return self._result

    def reset_after_fork(self) -> None:
        """Internal: end the search in a child process, which has none of the parent's threads."""
        if not self._finished.is_set():
            self._error = CrownheadError("this search runs in the parent process, not in a fork")
        # A thread of the parent may have held these locks at the time of the fork.
        self._lock = threading.Lock()
        self._finished = threading.Event()
        self._timer = None
        self._finish()

    def __iter__(self) -> Iterator[SearchResult]:
        if not self._job.workers:
            yield self._result
        while not (self._finished.is_set() and self._progress_queue.empty()):
            try:
                progress = self._progress_queue.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if progress:
                yield self._create_result(progress)
        self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object = None, *_: object) -> None:
        self.stop()
        # Kernels always respond to `STOP`, but a Python evaluation may hang.
        if not exception_type or not self._has_python_evaluation():
            self._wait_until_finished()
            return
        try:
            self._wait_until_finished(_EVALUATION_TIMEOUT_SECONDS)
        finally:  # a second Ctrl-C or timeout can interrupt the wait
            self._interrupt_evaluations()

    def _has_python_evaluation(self) -> bool:
        return not all(worker.evaluator.context for worker in self._job.workers)

    def _interrupt_evaluations(self, attempts: int = _INTERRUPT_ATTEMPTS) -> None:
        """Raise an exception in each Python evaluation. One attempt can miss a thread that is entering it."""
        if self._finished.is_set() or not self._has_python_evaluation():
            return
        with self._lock:
            for thread_id in self._thread_ids:
                raise_in_thread(thread_id, _EvaluationInterrupt)
        if attempts > 1:
            retry_timer = threading.Timer(
                _EVALUATION_TIMEOUT_SECONDS, self._interrupt_evaluations, [attempts - 1]
            )
            retry_timer.daemon = True
            with contextlib.suppress(RuntimeError):  # threads cannot start during interpreter shutdown
                retry_timer.start()

    def _wait_until_finished(self, timeout: float = math.inf) -> None:
        deadline = time.monotonic() + timeout
        while not self._finished.wait(_POLL_SECONDS) and time.monotonic() < deadline:
            pass

    def _apply_limit(self, limit: Limit, start_time: float) -> None:
        _, hard_limit = get_time_limits(limit)
        with self._lock:
            if self._finished.is_set():
                return
            self._limit_start_time = start_time
            self._time_control = get_time_control(limit)
            self._max_depth = limit.depth or MAX_DEPTH
            workers = self._job.workers
            for worker in workers:
                worker.set_node_limit(limit.nodes and limit.nodes // len(workers))
            if self._best_iteration and self._best_iteration.depth >= self._max_depth:
                self._job.signals[STOP] = 1
            if self._timer:
                self._timer.cancel()
            if workers and hard_limit < threading.TIMEOUT_MAX:
                self._timer = threading.Timer(start_time + hard_limit - time.perf_counter(), self.stop)
                self._timer.daemon = True
                self._timer.start()

    def _run_search(self) -> None:
        """Run the first worker in this thread and the others in helper threads, then publish the result."""
        job = self._job
        helper_threads = [
            threading.Thread(target=self._run_worker, args=(worker,), daemon=True)
            for worker in job.workers[1:]
        ]
        try:
            for thread in helper_threads:
                thread.start()
            self._run_worker(job.workers[0])
        except RuntimeError as error:  # the system's thread limit has been reached
            self._error = error
            job.signals[STOP] = 1
        try:
            for thread in helper_threads:
                if thread.is_alive():
                    thread.join()
            if self._best_iteration:
                self._result = self._create_result(self._measure_progress(self._best_iteration))
        except BaseException as error:
            self._error = error
        finally:
            for worker in job.workers:
                while worker.evaluator.failures:
                    self._error = worker.evaluator.failures.pop()
            self._finish()

    def _run_worker(self, worker: Worker) -> None:
        """Run iterative deepening. The first thread to complete a depth aborts the others at that depth."""
        signals = self._job.signals
        try:
            self._thread_ids.append(threading.get_ident())
            while True:
                previous = self._best_iteration
                # The first iteration always runs, since it produces a move even if it is aborted.
                if previous and (signals[STOP] or not previous.is_complete):
                    break
                iteration = worker.search_next_depth(previous)
                if worker.evaluator.failures:
                    break
                with self._lock:
                    is_superseded = signals[COMPLETED_DEPTH] > (previous.depth if previous else 0)
                    if iteration and not is_superseded:
                        self._record_iteration(iteration, previous)
                if not is_superseded and not (iteration and iteration.is_complete):
                    break
        except BaseException as error:
            self._error = error
        finally:
            signals[STOP] = 1
            with self._lock:
                self._thread_ids.remove(threading.get_ident())

    def _record_iteration(self, iteration: Iteration, previous: Iteration | None) -> None:
        """Apply the stop rule to `iteration`, and publish it. The caller holds the lock."""
        signals = self._job.signals
        best_line = iteration.lines[0]
        # Of two aborted iterations at one depth, the one with the higher value has searched more moves.
        recorded = self._best_iteration
        if recorded and recorded is not previous and recorded.lines[0].value >= best_line.value:
            return
        previous_line = previous.lines[0] if previous else best_line
        instability = compute_instability(
            iteration.alternative_node_fraction,
            previous_line.codes[0] != best_line.codes[0],
            previous_line.value - best_line.value,
        )
        values = [line.value for line in iteration.lines]
        elapsed_seconds = time.perf_counter() - self._limit_start_time
        # Set `STOP` first, so that no thread sees the new iteration and starts another beyond the limit.
        if should_stop(
            values, iteration.depth, self._max_depth, elapsed_seconds, self._time_control, instability
        ):
            signals[STOP] = 1
        self._best_iteration = iteration
        if iteration.is_complete:
            signals[COMPLETED_DEPTH] = iteration.depth
        self._progress_queue.put(self._measure_progress(iteration))

    def _measure_progress(self, iteration: Iteration) -> _Progress:
        nodes = sum(worker.nodes for worker in self._job.workers)
        return _Progress(iteration, nodes, time.perf_counter() - self._job.start_time)

    def _create_result(self, progress: _Progress) -> SearchResult:
        lines = []
        for value, codes in progress.iteration.lines:
            pv = decode_line(self._job.board, codes)
            lines.append(self._job.rescore_line(Line(pv[0], decode_score(value), pv)))
        return create_result(tuple(lines), progress.iteration.depth, progress.nodes, progress.seconds)

    def _finish(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._finished.set()
        self._progress_queue.put(None)


_STARTED_ANALYSES: weakref.WeakSet[Analysis] = weakref.WeakSet()


@atexit.register
def _stop_all_analyses() -> None:
    """Stop every search, because no kernel may run while the interpreter frees its memory."""
    for analysis in list(_STARTED_ANALYSES):
        analysis.__exit__(SystemExit)


def _reset_all_analyses() -> None:
    for analysis in list(_STARTED_ANALYSES):
        analysis.reset_after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_all_analyses)
