"""Draw-rule-aware probing: a board's draw counters and repetitions can turn a tablebase win into a draw."""

from typing import Any

import numpy as np

from crownhead.endgame.kernel_modules import DrawRuleKernels
from crownhead.endgame.probe.reader import TablebaseReader
from crownhead.endgame.probe.root_moves import ProbeResult, RankedMove, probe_position, rank_moves
from crownhead.endgame.results import Ending
from crownhead.rules import Board
from crownhead.rules.board import (
    compute_draw_clock,
    compute_draw_counters,
    get_board_position,
    get_board_rules,
    list_draw_history,
    list_repeated_positions,
)
from crownhead.rules.compiled import kernels_for
from crownhead.rules.hashing import hash_position_unpacked

_MAX_PROBES = 400_000  # the total for all the moves of one position
_OUTCOME_ORDER = ("win", "draw", "loss")


def probe_board(reader: TablebaseReader, board: Board) -> Ending | None:
    """Return the result and best move of `board`, or None if no table contains the position."""
    if not (result := probe_position(reader, get_board_position(board))):
        return None
    if not (ranked_moves := rank_moves_with_draw_rules(reader, board)):
        return Ending(result.outcome, result.dtm, None)
    best_result = ranked_moves[0].result
    if board.outcome() or best_result.outcome == "draw":
        return Ending("draw", None, ranked_moves[0].move)
    plies = result.dtm and best_result.dtm
    return Ending(best_result.outcome, plies, ranked_moves[0].move, ranked_moves[0].in_doubt)


def rank_moves_with_draw_rules(reader: TablebaseReader, board: Board) -> list[RankedMove]:
    """Rank the moves as `rank_moves` does, but as draws where a draw rule would apply first."""
    ranked_moves = []
    search = _DrawRuleSearch(reader, board)
    board = board.copy()
    is_near_limit = 2 * compute_draw_clock(board) >= get_board_rules(board).draw_plies
    is_counter_running = bool(compute_draw_clock(board) or list_draw_history(board))
    for ranked_move in rank_moves(reader, get_board_position(board)):
        result = ranked_move.result
        board.push(ranked_move.move)
        # Without distances the search seldom finds a conversion, so a WDL is trusted until half of the draw
        # limit has elapsed.
        is_at_risk = search.has_repeated or is_near_limit or (is_counter_running and result.metric)
        if result.outcome != "draw" and (is_at_risk or search.may_exceed_limit(board, result)):
            in_time = search.is_in_time(board, result)
            ranked_move = ranked_move._replace(in_doubt=in_time is None)
            if in_time is False:
                ranked_move = ranked_move._replace(result=ProbeResult("draw", 0, result.metric))
        board.pop()
        ranked_moves.append(ranked_move)
    # A proven win sorts before a doubtful win, and a proven loss after a doubtful loss.
    return sorted(
        ranked_moves,
        key=lambda ranked: (
            _OUTCOME_ORDER.index(ranked.result.outcome),
            ranked.in_doubt == (ranked.result.outcome == "win"),
        ),
    )


class _DrawRuleSearch:
    """The draw-rule searches for the moves of one position, which share a lazily allocated state."""

    def __init__(self, reader: TablebaseReader, board: Board) -> None:
        self._reader = reader
        self._rules = get_board_rules(board)
        self._repeated = list_repeated_positions(board)
        self.has_repeated = bool(self._repeated)
        self._state: Any = None

    def may_exceed_limit(self, board: Board, result: ProbeResult) -> bool:
        """Return whether a reset or future draw counter could expire. `result` is that of the last move."""
        own, opponent, kings, _ = get_board_position(board)
        exceeds_limit = result.plies - 1 + compute_draw_clock(board) > self._rules.draw_plies
        if not result.is_dtm:
            return exceeds_limit
        if (own | opponent).bit_count() <= self._rules.max_ending_pieces or (
            exceeds_limit and own | opponent == kings
        ):
            return True
        if not (exceeds_limit or self._rules.ending_limits):
            return False
        kernels = kernels_for(self._rules, DrawRuleKernels)
        return not kernels.is_pv_in_time(
            self._prepare_state(result), *get_board_position(board), compute_draw_counters(board)
        )

    def is_in_time(self, board: Board, result: ProbeResult) -> bool | None:
        """Return whether the last move's `result` precedes any draw, or None if that is unresolved."""
        if (outcome := board.outcome()) is not None:
            return outcome.winner is not None
        exceeds_limit = result.plies - 1 + compute_draw_clock(board) > self._rules.draw_plies
        if result.metric and not (exceeds_limit or self.has_repeated or self._rules.ending_limits):
            return True
        if exceeds_limit and not (result.is_dtm or compute_draw_clock(board)):
            # The search assumes that a reset counter is sufficient, but this distance exceeds the whole
            # limit.
            return None
        kernels = kernels_for(self._rules, DrawRuleKernels)
        search_result = kernels.search_draw_rules(
            self._prepare_state(result),
            *get_board_position(board),
            compute_draw_counters(board),
            result.outcome == "loss",
        )
        self._reader.raise_if_corrupt()
        return None if search_result == kernels.UNRESOLVED else bool(search_result == kernels.IN_TIME)

    def _prepare_state(self, result: ProbeResult) -> Any:
        if self._state is None:
            self._state = state = np.zeros(1, kernels_for(self._rules, DrawRuleKernels).SEARCH_STATE)
            keys = [
                hash_position_unpacked(*position)
                for position in self._repeated[-state["repeated_keys"].size :]
            ]
            state["context"] = self._reader.context
            state["probes_left"] = _MAX_PROBES
            state["repeated_keys"][0, : len(keys)] = keys
            state["repeated_count"] = len(keys)
        self._state["metric"] = result.metric
        return self._state
