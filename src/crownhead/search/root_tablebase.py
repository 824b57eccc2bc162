"""Tablebase probes at the root.

The tablebases select the moves that preserve the result and make progress. The search only chooses among
equal moves and applies the draw rules, which the tablebases ignore. As in the search tree, a draw that has
already occurred is ignored (`restart_if_drawn`), but its quiet plies still make progress urgent.
"""

import collections
from collections.abc import Sequence

from crownhead.endgame import Endgames
from crownhead.endgame.format.values import DTM_MAX_PIECES
from crownhead.endgame.probe.root_moves import ProbeResult, RankedMove, extract_pv, probe_position, rank_moves
from crownhead.endgame.tablebases import open_reader
from crownhead.evaluation.base import Evaluator
from crownhead.jit import get_kernel_address
from crownhead.rules import Board, Move
from crownhead.rules.board import (
    compute_draw_clock,
    get_board_position,
    get_board_rules,
    list_draw_history,
    restart_if_drawn,
)
from crownhead.rules.ruleset import Rules
from crownhead.search.result import Line
from crownhead.search.root_plan import ProbeConfig, RootPlan
from crownhead.search.score import Score

# The DTZ-optimal move is often a sacrifice, so the search may spend this many quiet plies on a better one.
_PROGRESS_SLACK_PLIES = 12
# With WDL-only tables, the winner accepts any man's move that preserves the win after this many quiet plies,
# or after half of the variant's limit if that is less.
_URGENT_QUIET_PLIES = 30
# A probe of a larger table costs as much as several nodes, so it requires a minimum remaining depth.
_FAST_PROBE_MAX_PIECES = 6
_SLOW_PROBE_MIN_DEPTH = 5


class RootTablebase:
    """Connects one engine to the tablebases of one variant."""

    def __init__(self, endgames: bool | Endgames, rules: Rules) -> None:
        tablebases = Endgames() if endgames is True else endgames
        reader = open_reader(tablebases, rules)
        self._reader = reader
        self._complete_piece_count = tablebases.pieces(rules.name) if tablebases else 0
        self._probe_config = ProbeConfig(
            get_kernel_address(reader.lookup.probe_for_search),
            reader.context,
            reader.max_pieces,
            _FAST_PROBE_MAX_PIECES,
            _SLOW_PROBE_MIN_DEPTH,
        )
        self._distance_evaluator = Evaluator(
            get_kernel_address(reader.lookup.evaluate_distance), reader.context, reader
        )

    def probe_lines(self, board: Board, moves: Sequence[Move], multi_pv: int) -> tuple[Line, ...]:
        """Return the best `multi_pv` lines among `moves`, or no lines if a search is required."""
        ranked_moves = self._rank_moves(board, moves)
        if not ranked_moves or _is_wdl_only(ranked_moves) or self._is_draw_rule_near(board, ranked_moves[0]):
            return ()
        has_dtm = ranked_moves[0].result.dtm is not None
        if multi_pv == 1 and not has_dtm and len(_select_candidates(board, ranked_moves)) > 1:
            return ()
        return tuple(
            Line(ranked.move, _convert_to_score(ranked.result), extract_pv(self._reader, ranked))
            for ranked in ranked_moves[:multi_pv]
        )

    def create_plan(self, board: Board, moves: Sequence[Move], multi_pv: int = 1) -> RootPlan:
        """Select the `moves` to search, and the settings for probes in the search tree."""
        ranked_moves = self._rank_moves(board, moves)
        if not ranked_moves:
            return RootPlan(tuple(moves), self._probe_config)
        outcome = ranked_moves[0].result.outcome
        if _is_wdl_only(ranked_moves):
            return self._create_wdl_plan(board, ranked_moves, multi_pv)
        if self._is_draw_rule_near(board, ranked_moves[0]):
            root_moves = tuple(
                ranked.move for ranked in ranked_moves if multi_pv > 1 or ranked.result.outcome == outcome
            )
            return RootPlan(root_moves, self._probe_config, self._distance_evaluator, is_draw_rule_near=True)
        # Probes without DTM would give all candidates the same value, so the search could not rank them.
        max_pieces = 0 if outcome == "draw" else DTM_MAX_PIECES
        probe_config = self._probe_config._replace(probe_max_pieces=max_pieces)
        return RootPlan(tuple(_select_candidates(board, ranked_moves)), probe_config)

    def create_training_plan(self, start: Board) -> RootPlan:
        """Return the plan for self-play, which ends at the tablebases and probes only small complete sets."""
        max_pieces = min(self._complete_piece_count, _FAST_PROBE_MAX_PIECES)
        return RootPlan(tuple(start.legal_moves), self._probe_config._replace(probe_max_pieces=max_pieces))

    def rescore_line(self, board: Board, plan: RootPlan, line: Line) -> Line:
        """Return the searched `line`, with the tablebase result as its score if there is one."""
        self._reader.raise_if_corrupt()
        ranked_moves = self._rank_moves(board, [line.move])
        if not ranked_moves:
            return line
        result = ranked_moves[0].result
        score = _convert_to_score(result)
        rules = get_board_rules(board)
        can_draw_by_rule = plan.is_draw_rule_near or bool(rules.ending_limits)
        if can_draw_by_rule and score.outcome != "draw" and line.score.outcome != score.outcome:
            # The search applied the draw rules, so the tablebase overrides it only within the draw limit.
            draw_clock = compute_draw_clock(restart_if_drawn(board))
            if line.score.value == 0 or not result.metric or draw_clock + result.plies > rules.draw_plies:
                return line
        if score.plies is None and line.score.outcome == score.outcome:
            score = line.score  # the search may have found the distance to mate
        return Line(line.move, score, line.pv)

    def _create_wdl_plan(self, board: Board, ranked_moves: list[RankedMove], multi_pv: int) -> RootPlan:
        """Return a plan in which WDL probes preserve the result and the evaluation finds progress."""
        own, opponent, _, side = get_board_position(board)
        piece_count = (own | opponent).bit_count()
        outcome = ranked_moves[0].result.outcome
        move_count = max(multi_pv, sum(ranked.result.outcome == outcome for ranked in ranked_moves))
        is_urgent = board.quiet_plies >= min(_URGENT_QUIET_PLIES, get_board_rules(board).draw_plies // 2)
        if is_urgent:
            cutoff_max_pieces = piece_count
        elif board.quiet_plies >= _PROGRESS_SLACK_PLIES:
            cutoff_max_pieces = piece_count - 1
        else:
            cutoff_max_pieces = 0
        probe_config = self._probe_config._replace(
            slow_probe_min_depth=0,
            wdl_cutoff_max_pieces=cutoff_max_pieces,
            root_winner=side if outcome == "win" else 1 - side,
        )
        root_moves = tuple(ranked.move for ranked in ranked_moves[:move_count])
        return RootPlan(root_moves, probe_config, is_draw_rule_near=is_urgent)

    def _rank_moves(self, board: Board, moves: Sequence[Move]) -> list[RankedMove]:
        """Return `moves` with their tablebase results, best first, or an empty list if a probe fails."""
        position = get_board_position(board)
        if not probe_position(self._reader, position):
            return []
        ranked_moves = [ranked for ranked in rank_moves(self._reader, position) if ranked.move in moves]
        board = restart_if_drawn(board)
        for index, ranked in enumerate(ranked_moves):
            # A move that draws immediately ranks below other draws, since the opponent can no longer err.
            if ranked.result.outcome == "draw" and _is_drawn_by_rule(board, [ranked.move]):
                ranked_moves[index] = ranked._replace(rank=(ranked.rank[0], 1, 0))
        return sorted(ranked_moves, key=lambda ranked: ranked.rank)

    def _is_draw_rule_near(self, board: Board, best_move: RankedMove) -> bool:
        """Return whether a repetition or a move limit could change the win or loss after `best_move`."""
        if best_move.result.outcome == "draw":
            return False
        board = restart_if_drawn(board)
        rules = get_board_rules(board)
        max_occurrences = max(collections.Counter(list_draw_history(board)).values(), default=0)
        if max_occurrences >= rules.repetitions - 1:
            return True
        draw_clock = compute_draw_clock(board)
        can_reach_limit = draw_clock + best_move.result.plies >= rules.draw_plies
        if can_reach_limit and draw_clock >= rules.draw_plies // 2:
            return True
        # A DTM does not show where the draw clock resets, so replay the PV under the draw rules.
        needs_replay = can_reach_limit or bool(rules.ending_limits)
        return needs_replay and _is_drawn_by_rule(board, extract_pv(self._reader, best_move))


def _is_wdl_only(ranked_moves: list[RankedMove]) -> bool:
    """Return whether the root is won or lost, and a move with that outcome has no distance."""
    outcome = ranked_moves[0].result.outcome
    return outcome != "draw" and any(
        ranked.result.outcome == outcome and not ranked.result.metric for ranked in ranked_moves
    )


def _convert_to_score(result: ProbeResult) -> Score:
    return Score(outcome=result.outcome, plies=result.dtm)


def _is_drawn_by_rule(board: Board, moves: Sequence[Move]) -> bool:
    """Return whether playing `moves` on a copy of `board` ends the game in a draw."""
    board = board.copy()
    for move in moves:
        board.push(move)
        if outcome := board.outcome():
            return outcome.winner is None
    return False


def _select_candidates(board: Board, ranked_moves: list[RankedMove]) -> list[Move]:
    """Return the best-ranked moves, and for a DTZ win also those within the slack that repeat no position."""
    best_move = ranked_moves[0]
    if best_move.result.outcome != "win" or best_move.result.is_dtm:
        return [ranked.move for ranked in ranked_moves if ranked.rank == best_move.rank]
    previous_positions = set(list_draw_history(board))
    slack_plies = _PROGRESS_SLACK_PLIES - board.quiet_plies
    draw_plies = get_board_rules(board).draw_plies
    winning_moves = [
        ranked
        for ranked in ranked_moves
        if ranked.result.outcome == "win" and ranked.result.plies < draw_plies
    ]
    # `rank[1]` is the number of plies until the draw clock resets.
    return [
        ranked.move
        for ranked in winning_moves or [best_move]
        if ranked.rank[1] == best_move.rank[1]
        or (ranked.rank[1] <= slack_plies and ranked.next_position not in previous_positions)
    ]
