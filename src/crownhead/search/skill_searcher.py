"""`SkillSearcher`: the Python host of the skill-limited search."""

import threading
from collections.abc import Callable

import numpy as np

from crownhead.evaluation.base import Evaluation
from crownhead.jit import allocate_aligned
from crownhead.rules import Board
from crownhead.rules.board import create_board, decode_line
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.ruleset import Rules
from crownhead.search.kernels.move_selection import get_skill_node_limit
from crownhead.search.kernels.signals import STOP, create_signals
from crownhead.search.limit import Limit, get_time_limits
from crownhead.search.result import Line, SearchResult, create_result
from crownhead.search.root_plan import RootPlan
from crownhead.search.score import decode_score
from crownhead.search.worker import Worker


class SkillKernels(KernelModule):
    """The static type of `search.kernels.skill`."""

    module = "search.kernels.skill"
    SKILL: np.dtype[np.void]
    SKILL_TT_WORDS: int
    NEEDS_FULL_SEARCH: int
    search_with_skill: Callable[[int, int, int, int, int], int]


class SkillSearcher:
    """Runs skill-limited searches. It has its own TT, so that an engine's analysis cannot add strength."""

    def __init__(self, evaluation: Evaluation, rules: Rules) -> None:
        self._signals = create_signals()
        self._kernels = kernels_for(rules, SkillKernels)
        table = allocate_aligned(self._kernels.SKILL_TT_WORDS, np.int64)
        self.worker = Worker(table, self._signals, evaluation, rules)
        # Vector environments call the kernel on this state directly, so initialize it fully here.
        self._begin_search(create_board(rules.start_position, rules), node_limit=0)

    def search(
        self, board: Board, skill_fields: tuple[float, ...], seed: int, limit: Limit
    ) -> SearchResult | None:
        """Choose a move on `board`, which must have one. Return None if the full search must choose it."""
        self._begin_search(board, limit.nodes or 0)
        skill_record = np.array([skill_fields], self._kernels.SKILL)
        _, hard_limit = get_time_limits(limit)
        timer = threading.Timer(hard_limit, self._signals.put, (STOP, 1))
        if hard_limit < threading.TIMEOUT_MAX:
            timer.start()
        try:
            move_code = self._kernels.search_with_skill(
                self.worker.address, skill_record.ctypes.data, seed, 0, 0
            )
        finally:
            timer.cancel()
        if failures := self.worker.evaluator.failures:
            raise failures.pop()
        if move_code == self._kernels.NEEDS_FULL_SEARCH:
            return None
        (move,) = decode_line(board, [move_code])
        state = self.worker.state
        line = Line(move, decode_score(int(state["root_values"][0])), (move,))
        return create_result((line,), int(state["depth"]), self.worker.nodes, 0.0)

    def _begin_search(self, board: Board, node_limit: int) -> None:
        self._signals[STOP] = 0
        self.worker.begin_search(board, RootPlan(()))
        self.worker.set_node_limit(get_skill_node_limit(node_limit))
