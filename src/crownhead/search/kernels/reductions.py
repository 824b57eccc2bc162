"""Late move reductions (LMR).

Reductions grow logarithmically with the depth, so every move is eventually searched to any given depth.
"""

import math

import numpy as np

from crownhead.jit import inline
from crownhead.search.constants import MAX_PLY
from crownhead.search.kernels.move_ordering import HISTORY_BITS, get_move_score
from crownhead.search.kernels.state import MOVE_LIST_LENGTH, SearchState
from crownhead.search.parameters import FIXED_POINT_ONE

_LOG_FRACTION_BITS = 4
_LOG_TABLE = np.array(
    [round(math.log(max(n, 1)) * 2**_LOG_FRACTION_BITS) for n in range(max(MAX_PLY, MOVE_LIST_LENGTH) + 1)]
)
_CUT_NODE_MIN_DEPTH = 3


@inline
def compute_base_reduction(state: SearchState, depth: int, move_rank: int, is_pv_node: bool) -> int:
    """Return the reduction for a quiet move at `move_rank` in the ordering, in fixed-point plies."""
    parameters = state.parameters
    log_term = parameters.lmr_log_factor * _LOG_TABLE[depth] * _LOG_TABLE[move_rank + 1]
    reduction = parameters.lmr_base + (log_term >> 2 * _LOG_FRACTION_BITS)
    reduction -= is_pv_node * parameters.lmr_pv_discount
    return int(max(0, min(reduction, FIXED_POINT_ONE * (depth - 2))))


@inline
def compute_reduction(
    state: SearchState,
    depth: int,
    ply: int,
    move_rank: int,
    is_pv_node: bool,
    is_cut_node: bool,
    is_improving: bool,
    is_threatened: bool,
    is_sacrifice: bool,
) -> int:
    """Return the reduction for a quiet move at `move_rank` in the ordering, in whole plies."""
    parameters = state.parameters
    reduction = compute_base_reduction(state, depth, move_rank, is_pv_node)
    reduction += (not is_improving) * parameters.lmr_not_improving
    reduction -= get_move_score(state, ply, move_rank) * parameters.lmr_history_discount >> HISTORY_BITS
    # The jumps that follow a sound sacrifice reveal it even at a low depth.
    reduction += is_sacrifice * parameters.lmr_sacrifice
    # Few moves defend against a threat.
    reduction += is_threatened * parameters.lmr_threat
    # If the first move at a cut node fails to cause a cutoff, the later ones rarely cause one.
    reduction += (is_cut_node and depth >= _CUT_NODE_MIN_DEPTH) * parameters.lmr_cut_node
    return max(0, min(reduction // FIXED_POINT_ONE, depth - 1))
