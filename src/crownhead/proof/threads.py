"""`ProofThreads`: the threads of a proof search, which run in short slices."""

import concurrent.futures
import math
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from crownhead.endgame.probe.reader import TablebaseReader
from crownhead.evaluation.loading import load_default_evaluation
from crownhead.jit import allocate_aligned, get_kernel_address
from crownhead.proof.goal_search import GoalSearch
from crownhead.rules import Board
from crownhead.rules.board import get_board_rules
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.search.constants import TT_BUCKET_BYTES
from crownhead.search.kernels.signals import STOP, Signals, create_signals
from crownhead.search.root_plan import ProbeConfig, RootPlan
from crownhead.search.worker import Worker

_MAX_SLICE_SECONDS = 0.5
_INITIAL_NODE_COUNT = 1 << 20


class _DfpnKernels(KernelModule):
    module = "proof.kernels.dfpn"
    PROOF_STATE: np.dtype[np.void]
    search_root: Callable[[int, int], None]


class _ExtractionKernels(KernelModule):
    module = "proof.kernels.extraction"
    run_extraction: Callable[[int], None]


class _ProofWorker:
    """The state of one thread."""

    def __init__(self, board: Board, reader: TablebaseReader, signals: Signals, thread_count: int) -> None:
        rules = get_board_rules(board)
        self._dfpn = kernels_for(rules, _DfpnKernels)
        self._extraction = kernels_for(rules, _ExtractionKernels)
        self._quiet_plies = min(board.quiet_plies, rules.draw_plies - 1)
        unused_table = np.zeros(TT_BUCKET_BYTES, np.int64)
        evaluation = load_default_evaluation(rules.name)
        self.search = Worker(unused_table, signals, evaluation, rules, is_multithreaded=thread_count > 1)
        probe_address = get_kernel_address(reader.lookup.probe_for_search)
        probe_config = ProbeConfig(probe_address, reader.context, reader.max_pieces, reader.max_pieces)
        self.search.begin_search(board, RootPlan((), probe_config))
        # `should_abort` treats depth 0 as completed, and ignores `STOP` while the node count is low.
        self.search.state["depth"] = 1
        self.search.state["nodes"] = _INITIAL_NODE_COUNT
        self._buffer = allocate_aligned(1, self._dfpn.PROOF_STATE)
        self.state = self._buffer[0]
        self.state["search_address"] = self.search.address

    def run_slice(self, goal: GoalSearch, node_count: int) -> int:
        """Work on `goal` for at most `node_count` nodes, and return the number searched."""
        self.state["goal_address"] = goal.address
        self.state["insert_count"] = self.state["retraction_count"] = 0
        start_nodes = self.search.nodes
        self.search.state["is_stopped"] = 0
        self.search.set_node_limit(start_nodes + node_count)
        if goal.is_extracting:
            self._extraction.run_extraction(self._buffer.ctypes.data)
        else:
            self._dfpn.search_root(self._buffer.ctypes.data, self._quiet_plies)
        return self.search.nodes - start_nodes


class ProofThreads:
    """A context manager that owns `thread_count` threads. Between slices, the host may change the tables."""

    def __init__(self, board: Board, reader: TablebaseReader, thread_count: int) -> None:
        self._reader = reader
        self._signals = create_signals()
        self._workers = [
            _ProofWorker(board, reader, self._signals, thread_count) for _ in range(thread_count)
        ]
        self._executor = concurrent.futures.ThreadPoolExecutor(thread_count)
        self._slice_count = 0

    def run_slice(self, goals: Sequence[GoalSearch], max_seconds: float, max_nodes: float) -> int:
        """Divide the threads among `goals`, and run them until one ends. Return the nodes searched."""
        self._slice_count += 1
        self._signals[STOP] = 0
        assigned_goals = [
            goals[(index + self._slice_count) % len(goals)] for index in range(len(self._workers))
        ]
        assignments = list(zip(self._workers, assigned_goals, strict=True))
        futures = []
        try:
            for worker, goal in assignments:
                # A node adds at most one entry to the table.
                node_count = math.ceil(
                    min(goal.table.free_count / assigned_goals.count(goal), max_nodes / len(assignments))
                )
                futures.append(self._executor.submit(worker.run_slice, goal, node_count))
            concurrent.futures.wait(futures, min(max_seconds, _MAX_SLICE_SECONDS), "FIRST_COMPLETED")
        finally:
            self._signals[STOP] = 1
            for future, (worker, goal) in zip(futures, assignments, strict=False):
                future.result()
                goal.table.entry_count += int(worker.state["insert_count"])
                goal.retraction_count += int(worker.state["retraction_count"])
        self._reader.raise_if_corrupt()
        return sum(future.result() for future in futures)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
