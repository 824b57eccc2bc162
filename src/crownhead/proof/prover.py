"""`prove_position`: the search for both sides' strategies, with verification and checkpoints."""

import dataclasses
import math
import threading
import time
from collections.abc import Callable
from typing import Literal

import psutil

from crownhead.endgame import Endgames
from crownhead.endgame.probe.draw_rules import probe_board
from crownhead.endgame.tablebases import describe_coverage, get_largest_size, open_reader
from crownhead.errors import InvalidArgumentError
from crownhead.parallel import count_available_cores
from crownhead.proof.bounds import Bounds, compute_bounds
from crownhead.proof.certificate import Certificate
from crownhead.proof.checkpoint import Checkpoint
from crownhead.proof.goal_search import GoalSearch
from crownhead.proof.strategy import Strategy
from crownhead.proof.threads import ProofThreads
from crownhead.proof.verify import records
from crownhead.proof.verify.verifier import check_root, check_strategy
from crownhead.rules import Board, Color, Move
from crownhead.rules.board import get_board_rules, list_repeated_positions
from crownhead.search import Limit
from crownhead.search.engine import MAX_THREADS, check_range
from crownhead.storage import StrPath

type StopReason = Literal["limit", "memory", "cancel", "draw rules", "verification"]

DEFAULT_LIMIT = Limit(time=60)
MIN_MEMORY = 1_000_000
_MIN_CHECKPOINT_INTERVAL_SECONDS = 5
_MAX_CHECKPOINT_TIME_FRACTION = 0.04


@dataclasses.dataclass(frozen=True)
class Proof(Bounds):
    """The result of `prove_position`: the `Bounds` that its verified certificate proves.

    Attributes:
        move: A move that achieves `lower_bound`, or None if that is a loss or the game is over.
        certificate: The evidence for the bounds.
        nodes: The number of nodes searched, including those of resumed runs.
        seconds: The duration of this run.
        stop_reason: Why `outcome` is None: `"limit"`, `"memory"`, `"cancel"`, `"draw rules"` if a win was
            found that a draw rule may interrupt, or `"verification"` if a strategy was rejected for another
            fault. It is None if `outcome` is proven, and while the search runs.
    """

    move: Move | None
    certificate: Certificate
    nodes: int
    seconds: float
    stop_reason: StopReason | None


def prove_position(
    board: Board,
    limit: Limit | None = None,
    *,
    threads: int | None = None,
    memory: int | None = None,
    endgames: bool | Endgames = True,
    checkpoint_directory: StrPath | None = None,
    progress: Callable[[Proof], object] | None = None,
    cancel: threading.Event | None = None,
) -> Proof:
    """Prove the result of `board` by proof-number search down to the tablebases, or else a bound on it.

    Args:
        board: The position. Its draw counters and repetitions apply.
        limit: The time or the nodes for this run, by default 60 seconds. `Limit()` sets no limit.
        threads: The number of threads, by default one for each core.
        memory: The most bytes for the search's tables. The default is half of the installed memory.
        endgames: As for `Engine`. Larger tablebases prove far more.
        checkpoint_directory: Where an unfinished search is saved, so that the same call resumes it.
        progress: Called with the proof so far, at least twice a second during the search.
        cancel: An event that any thread may set to stop the search.
    """
    limit = limit or DEFAULT_LIMIT
    if limit != Limit(time=limit.time, nodes=limit.nodes):
        raise InvalidArgumentError(f"a proof's limit may set only time and nodes, got {limit!r}")
    threads = min(count_available_cores(), MAX_THREADS) if threads is None else threads
    check_range("threads", threads, MAX_THREADS)
    memory = psutil.virtual_memory().total // 2 if memory is None else memory
    if not isinstance(memory, int) or memory < MIN_MEMORY:
        raise InvalidArgumentError(f"memory must be at least {MIN_MEMORY:,} bytes, got {memory!r}")
    prover = _Prover(board.copy(), Endgames() if endgames is True else endgames, progress)
    if not prover.try_decide_root():
        prover.search(limit, threads, memory, checkpoint_directory, cancel or threading.Event())
    return prover.create_proof()


class _Prover:
    def __init__(
        self, board: Board, endgames: Endgames | Literal[False], progress: Callable[[Proof], object] | None
    ) -> None:
        self._board = board
        self._endgames = endgames
        self._progress = progress
        self._reader = open_reader(endgames, get_board_rules(board))
        self._tablebase_size = get_largest_size(endgames, get_board_rules(board))
        self._start_time = time.perf_counter()
        self._strategies: dict[Color, Strategy] = {}
        self._goals: list[GoalSearch] = []
        self._nodes = 0
        self._stop_reason: StopReason | None = None

    def try_decide_root(self) -> bool:
        """Return whether the rules or the tablebases decide the position, which then needs no search."""
        if check_root(self._board, Strategy(Color.BLACK, "draw"), self._reader) == records.UNFINISHED:
            return False
        for color in Color:
            self._add_strategy(Strategy(color, "win"))
        return True

    def search(
        self, limit: Limit, thread_count: int, memory: int, directory: StrPath | None, cancel: threading.Event
    ) -> None:
        self._goals = [GoalSearch(self._board, color, memory, thread_count) for color in Color]
        checkpoint = None if directory is None else Checkpoint(directory, self._describe_settings())
        if checkpoint:
            strategies, self._nodes, do_tables_fit = checkpoint.load(self._goals)
            for strategy in strategies:
                self._add_strategy(strategy)
            if not do_tables_fit:
                self._stop_reason = "memory"
                return
        try:
            with ProofThreads(self._board, self._reader, thread_count) as threads:
                self._run_slices(threads, limit, checkpoint, cancel)
        finally:
            if checkpoint and self._goals:
                checkpoint.save(self._goals, [*self._strategies.values()], self._nodes)
            elif checkpoint:
                checkpoint.delete()

    def create_proof(self) -> Proof:
        board = self._board
        lower_bound, upper_bound = compute_bounds(board.turn, self._strategies.values())
        certificate = Certificate(board, [*self._strategies.values()], self._tablebase_size)
        move = None
        if lower_bound != "loss" and not board.outcome():
            ending = probe_board(self._reader, board)
            move = ending.move if ending else certificate.list_moves(board)[0]
        seconds = time.perf_counter() - self._start_time
        stop_reason = None if lower_bound == upper_bound else self._stop_reason
        return Proof(
            board.turn, lower_bound, upper_bound, move, certificate, self._nodes, seconds, stop_reason
        )

    def _describe_settings(self) -> str:
        board = self._board
        coverage = self._endgames and describe_coverage(self._endgames, get_board_rules(board))
        return repr((board.variant, board.raw_position, list_repeated_positions(board), coverage))

    def _run_slices(
        self, threads: ProofThreads, limit: Limit, checkpoint: Checkpoint | None, cancel: threading.Event
    ) -> None:
        # The clock starts here, so that compiling the kernels does not use up the limit.
        start_time = time.perf_counter()
        deadline = start_time + (math.inf if limit.time is None else limit.time)
        max_nodes = self._nodes + (limit.nodes or math.inf)
        next_save_time = start_time + _MIN_CHECKPOINT_INTERVAL_SECONDS
        while self._goals:
            now = time.perf_counter()
            if cancel.is_set() or now >= deadline or self._nodes >= max_nodes:
                self._stop_reason = "cancel" if cancel.is_set() else "limit"
                return
            if checkpoint and now >= next_save_time:
                checkpoint.save(self._goals, [*self._strategies.values()], self._nodes)
                interval = (time.perf_counter() - now) / _MAX_CHECKPOINT_TIME_FRACTION
                next_save_time = now + max(interval, _MIN_CHECKPOINT_INTERVAL_SECONDS)
            if not (goals := [goal for goal in self._goals if goal.prepare_slice()]):
                self._stop_reason = "memory"
                return
            self._nodes += threads.run_slice(goals, deadline - now, max_nodes - self._nodes)
            for goal in goals:
                if goal in self._goals and (strategy := goal.finish_slice()):
                    self._add_strategy(strategy)
                    self._goals = [other for other in self._goals if other is not goal]
            if self._progress:
                self._progress(self.create_proof())

    def _add_strategy(self, strategy: Strategy) -> None:
        """Verify `strategy`, or failing that its use as a draw, and close the goals that it answers."""
        code, _ = check_strategy(self._board, strategy, self._reader)
        if code == records.VALID:
            self._strategies[strategy.color] = strategy
            self._goals = [
                goal for goal in self._goals if strategy.claim == "draw" and goal.attacker is strategy.color
            ]
            return
        if self._stop_reason != "draw rules":
            self._stop_reason = "draw rules" if code == records.DRAW_RULE else "verification"
        if strategy.claim == "win":
            self._add_strategy(dataclasses.replace(strategy, claim="draw"))
