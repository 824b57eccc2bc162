"""The state of one search thread, stored as a single NumPy record."""

from typing import Annotated, Protocol

import numpy as np

from crownhead.jit import get_record_type, inline
from crownhead.jit.records import RecordArray, create_dtype
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import GRID
from crownhead.rules.hashing import hash_position
from crownhead.rules.move_encoding import MAX_MOVES
from crownhead.search.constants import MAX_PLY, ROOT_KEY_INDEX
from crownhead.search.parameters import PARAMETERS_DTYPE, SearchParameters

_HISTORY_SIZE = 8 * (GRID.bit_width + 1)  # the range of `move_ordering.get_history_index`
_MAX_MOVES = MAX_MOVES[GRID]
# The padding keeps the move lists of successive plies from mapping to the same cache sets.
MOVE_LIST_LENGTH = _MAX_MOVES + 8
# Some per-ply arrays are indexed by `ply + STACK_OFFSET`, so that every node can read two plies back.
STACK_OFFSET = 2


class SearchState(Protocol):
    """The state of one search thread. Flags are integers, and `_address` fields are raw pointers."""

    # Set once by the host.
    parameters: Annotated[SearchParameters, PARAMETERS_DTYPE]
    signals_address: int
    tt_address: int
    tt_bucket_count: int
    crowning: int  # the mask of squares on which men are crowned
    is_multithreaded: int
    clock_address: int  # an optional clock callback, for hosts without timer threads (see `signals`)
    clock_context: int

    # Set for each search.
    deadline: int  # in microseconds of the clock callback
    next_clock_check: int  # a node count
    node_limit: int
    tt_generation: int
    evaluate_address: int
    evaluate_context: int
    eval_cache_address: int  # used only for prefetching; 0 if the evaluation has no cache
    probe_address: int  # `ProbeConfig` documents this field and the next six
    probe_context: int
    probe_max_pieces: int
    fast_probe_max_pieces: int
    slow_probe_min_depth: int
    wdl_cutoff_max_pieces: int
    root_winner: int
    is_draw_rule_near: int  # see `RootPlan`
    root: Annotated[RecordArray, np.int64, (4,)]  # the fields of a `Position`
    root_draw_counters: int
    search_draw_counters: int  # see `draws.init_search_draw_counters`
    root_move_count: int
    multi_pv: int

    # The progress of the search.
    depth: int
    nodes: int
    is_stopped: int
    completed_pv_count: int  # in the current iteration
    first_move_nodes: int  # spent on the first root move in the current iteration
    mate_search_nodes: int
    mate_search_target: int
    mate_search_depth: int
    mate_search_node_limit: int
    root_moves: Annotated[RecordArray, np.int64, (_MAX_MOVES,)]
    root_values: Annotated[RecordArray, np.int64, (_MAX_MOVES,)]
    root_pv_lengths: Annotated[RecordArray, np.int64, (_MAX_MOVES,)]

    # The search stack, indexed by ply.
    keys: Annotated[RecordArray, np.int64, (ROOT_KEY_INDEX + MAX_PLY,)]
    history_indices: Annotated[RecordArray, np.int64, (STACK_OFFSET + MAX_PLY,)]  # of the moves played
    static_evals: Annotated[RecordArray, np.int64, (STACK_OFFSET + MAX_PLY,)]
    is_cut_node: Annotated[RecordArray, np.int64, (MAX_PLY,)]
    pv_lengths: Annotated[RecordArray, np.int64, (MAX_PLY,)]
    moves: Annotated[RecordArray, np.int64, (MAX_PLY, MOVE_LIST_LENGTH)]
    move_scores: Annotated[RecordArray, np.int32, (MAX_PLY, MOVE_LIST_LENGTH + 8)]
    pvs: Annotated[RecordArray, np.int64, (MAX_PLY, MAX_PLY)]
    root_pvs: Annotated[RecordArray, np.int64, (_MAX_MOVES, MAX_PLY)]

    # The history heuristic. The continuation histories are also indexed by the move one or two plies back.
    main_history: Annotated[RecordArray, np.int16, (_HISTORY_SIZE,)]
    countermove_history: Annotated[RecordArray, np.int16, (_HISTORY_SIZE, _HISTORY_SIZE)]
    follow_up_history: Annotated[RecordArray, np.int16, (_HISTORY_SIZE, _HISTORY_SIZE)]


STATE = create_dtype(SearchState)
STATE_TYPE = get_record_type(STATE)


@inline
def get_root_position(state: SearchState) -> Position:
    """Return the root position, and refresh its hash key in `state.keys`."""
    position = Position(state.root[0], state.root[1], state.root[2], state.root[3])
    state.keys[ROOT_KEY_INDEX] = hash_position(position)
    return position
