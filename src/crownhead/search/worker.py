"""`Worker`: the Python interface to the state of one search thread."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crownhead.evaluation.base import Evaluation, create_evaluator
from crownhead.jit import allocate_aligned
from crownhead.rules import Board
from crownhead.rules.board import get_draw_history_line
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.ruleset import Rules
from crownhead.search.constants import UNLIMITED_NODES
from crownhead.search.kernels.signals import STOP, Signals
from crownhead.search.limit import MAX_DEPTH
from crownhead.search.parameters import SearchParameters, get_tuned_parameters
from crownhead.search.root_plan import RootPlan


class SearchKernels(KernelModule):
    """The static type of `search.kernels.api`."""

    module = "search.kernels.api"
    STATE: np.dtype[np.void]
    init_state: Callable[[int, int, int, int, int], None]
    clear_history: Callable[[int], None]
    set_position: Callable[[int, int, int, int, int, int], None]
    play_move: Callable[[int, int], None]
    begin_search: Callable[[int, int], None]
    run_iterative_deepening: Callable[[int, int, int, int, int], int]


class RawLine(NamedTuple):
    """A line in the kernels' representation: an integer value, and the move codes of the PV."""

    value: int
    codes: list[int]


class Iteration(NamedTuple):
    """The result of one iteration of iterative deepening.

    Attributes:
        depth: The depth of the iteration.
        lines: The lines, best first.
        is_complete: False if the iteration was aborted.
        alternative_node_fraction: The fraction of its nodes not spent on the previous best move.
    """

    depth: int
    lines: list[RawLine]
    is_complete: bool
    alternative_node_fraction: float


class Worker:
    """The state of one search thread, attached to a transposition table and signals that others may share."""

    def __init__(
        self,
        table: NDArray[np.int64],
        signals: Signals,
        evaluation: Evaluation,
        rules: Rules,
        *,
        parameters: SearchParameters | None = None,
        is_multithreaded: bool = False,
    ) -> None:
        self._shared_arrays = table, signals  # the state holds only their addresses, so keep them alive
        self._kernels = kernels_for(rules, SearchKernels)
        self._buffer = allocate_aligned(1, self._kernels.STATE)
        self.address: int = self._buffer.ctypes.data
        self.state = self._buffer[0]
        self.evaluator = create_evaluator(evaluation, rules, lambda: signals.put(STOP, 1))
        self._kernels.init_state(
            self.address, table.ctypes.data, table.nbytes, signals.ctypes.data, rules.crowning_mask
        )
        self.state["parameters"] = tuple(parameters or get_tuned_parameters(rules))
        self.state["is_multithreaded"] = is_multithreaded

    @property
    def nodes(self) -> int:
        return int(self.state["nodes"])

    def set_node_limit(self, node_limit: int | None) -> None:
        self.state["node_limit"] = UNLIMITED_NODES if node_limit is None else node_limit

    def clear_history(self) -> None:
        """Reset the history tables. The transposition table's owner clears that."""
        self._kernels.clear_history(self.address)

    def begin_search(self, board: Board, plan: RootPlan, multi_pv: int = 1) -> None:
        """Prepare a search of `board` for `multi_pv` lines, without a node limit."""
        start_position, fen_clock, game_moves = get_draw_history_line(board)
        self._kernels.set_position(self.address, *start_position, fen_clock)
        for move in game_moves:
            self._kernels.play_move(self.address, move.code)

        state = self.state
        state["root_moves"][: len(plan.moves)] = [move.code for move in plan.moves]
        state["root_move_count"] = len(plan.moves)
        state["is_draw_rule_near"] = plan.is_draw_rule_near
        for field, value in plan.probe_config._asdict().items():
            state[field] = value
        evaluator = plan.evaluator or self.evaluator
        state["evaluate_address"] = evaluator.address
        state["evaluate_context"] = evaluator.context
        state["eval_cache_address"] = evaluator.cache_address
        self._kernels.begin_search(self.address, multi_pv)

    def search_next_depth(self, previous: Iteration | None) -> Iteration | None:
        """Run the iteration after `previous`, which any thread may have produced.

        Return None if it is aborted before it has a usable result.
        """
        state = self.state
        if previous:
            self._load_iteration(previous)
        start_nodes = self.nodes
        depth = int(state["depth"]) + 1
        line_count = self._kernels.run_iterative_deepening(self.address, depth, UNLIMITED_NODES, 0, 0)
        if not line_count:
            return None
        lines = [self._read_line(pv_index) for pv_index in range(line_count)]
        first_move_fraction = int(state["first_move_nodes"]) / max(self.nodes - start_nodes, 1)
        return Iteration(depth, lines, not state["is_stopped"], 1 - first_move_fraction)

    def search_fixed_nodes(self, node_limit: int) -> RawLine:
        """Search `node_limit` nodes in the calling thread, which avoids the overhead of an `Analysis`."""
        self.set_node_limit(node_limit)
        self._kernels.run_iterative_deepening(self.address, MAX_DEPTH, node_limit, 0, 0)
        return self._read_line(0)

    def _read_line(self, pv_index: int) -> RawLine:
        state = self.state
        codes = state["root_pvs"][pv_index, : state["root_pv_lengths"][pv_index]]
        return RawLine(int(state["root_values"][pv_index]), codes.tolist())

    def _load_iteration(self, iteration: Iteration) -> None:
        """Adopt the depth, best moves and values of `iteration`."""
        state = self.state
        best_moves = [line.codes[0] for line in iteration.lines]
        root_moves = state["root_moves"][: state["root_move_count"]]
        root_moves[:] = best_moves + [move for move in root_moves.tolist() if move not in best_moves]
        state["root_values"][: len(best_moves)] = [line.value for line in iteration.lines]
        state["depth"] = iteration.depth
