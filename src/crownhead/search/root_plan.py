"""`RootPlan`: the root moves and the tablebase settings of one search."""

from typing import NamedTuple

from crownhead.evaluation.base import Evaluator
from crownhead.rules import Move
from crownhead.search.constants import NO_WINNER


class ProbeConfig(NamedTuple):
    """The settings for tablebase probes in the search tree. Each is copied to the `SearchState` field.

    Attributes:
        probe_address: The address of the probe kernel.
        probe_context: The first argument of that kernel.
        probe_max_pieces: The largest piece count to probe.
        fast_probe_max_pieces: The largest piece count to probe at any depth.
        slow_probe_min_depth: The remaining depth that probes with more pieces require.
        wdl_cutoff_max_pieces: The largest piece count at which a WDL-only win for `root_winner` ends a line.
            Wins with more pieces are searched further, to find progress.
        root_winner: The side that wins the root according to a WDL-only table, or `NO_WINNER`.
    """

    probe_address: int = 0
    probe_context: int = 0
    probe_max_pieces: int = 0
    fast_probe_max_pieces: int = 0
    slow_probe_min_depth: int = 0
    wdl_cutoff_max_pieces: int = 0
    root_winner: int = NO_WINNER


class RootPlan(NamedTuple):
    """The root moves and the tablebase settings of one search.

    Attributes:
        moves: The root moves to search.
        probe_config: The settings for tablebase probes.
        evaluator: A replacement for the engine's evaluation, if any.
        is_draw_rule_near: Whether a draw rule could change a tablebase result. The search then uses a result
            only directly after a move that resets the draw clock.
    """

    moves: tuple[Move, ...]
    probe_config: ProbeConfig = ProbeConfig()
    evaluator: Evaluator | None = None
    is_draw_rule_near: bool = False
