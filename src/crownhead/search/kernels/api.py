"""The kernel API of the search. Every parameter is an integer, so any host can call it.

A host allocates a zeroed `STATE` record and passes its address. It calls `init_state` once. For each search
it calls `set_position`, `play_move` for each move of the game, `begin_search`, and then
`run_iterative_deepening` one or more times.
"""

from crownhead.jit import INT, VOID, cast_to_record, inline, kernel
from crownhead.rules.bitboard import Position
from crownhead.rules.draw_counters import get_quiet_plies, init_draw_counters, update_draw_counters
from crownhead.rules.movegen import apply_move
from crownhead.search.constants import (
    MIN_WIN,
    NO_VALUE,
    NO_WINNER,
    ROOT_KEY_INDEX,
    TT_BUCKET_BYTES,
    UNLIMITED_NODES,
)
from crownhead.search.kernels import transposition_table as tt
from crownhead.search.kernels.draws import init_search_draw_counters
from crownhead.search.kernels.iterative_deepening import search_next_depth
from crownhead.search.kernels.state import STACK_OFFSET, STATE, SearchState, get_root_position


@kernel(VOID(INT, INT, INT, INT, INT))
def init_state(address: int, tt_address: int, tt_bytes: int, signals_address: int, crowning: int) -> None:
    """Attach the zeroed state at `address` to the transposition table and signals that all threads share."""
    state: SearchState = cast_to_record(address, STATE)
    state.tt_address = tt_address
    state.tt_bucket_count = tt_bytes // TT_BUCKET_BYTES
    state.signals_address = signals_address
    state.crowning = crowning
    state.root_winner = NO_WINNER


@kernel(VOID(INT))
def clear_history(address: int) -> None:
    """Reset the history tables and the TT generation. The host clears the transposition table itself."""
    state: SearchState = cast_to_record(address, STATE)
    state.tt_generation = 0
    for ply in range(len(state.history_indices)):
        state.history_indices[ply] = 0
    for row in range(len(state.main_history)):
        state.main_history[row] = 0
        for column in range(len(state.main_history)):
            state.countermove_history[row, column] = 0
            state.follow_up_history[row, column] = 0


@inline
def _set_root(state: SearchState, position: Position) -> None:
    state.root[0], state.root[1], state.root[2], state.root[3] = position


@kernel(VOID(INT, INT, INT, INT, INT, INT))
def set_position(address: int, own: int, opponent: int, kings: int, side: int, fen_clock: int) -> None:
    """Set the root to a position without history. `fen_clock` is the `:H` field of its FEN."""
    state: SearchState = cast_to_record(address, STATE)
    position = Position(own, opponent, kings, side)
    _set_root(state, position)
    state.root_draw_counters = init_draw_counters(position, fen_clock)
    for plies_back in range(1, min(fen_clock, ROOT_KEY_INDEX) + 1):
        state.keys[ROOT_KEY_INDEX - plies_back] = 0


@kernel(VOID(INT, INT))
def play_move(address: int, move: int) -> None:
    """Advance the root by the legal `move`, updating the draw counters and the repetition history."""
    state: SearchState = cast_to_record(address, STATE)
    position = get_root_position(state)
    state.root_draw_counters = update_draw_counters(position, move, state.root_draw_counters)
    for plies_back in range(min(get_quiet_plies(state.root_draw_counters), ROOT_KEY_INDEX), 0, -1):
        state.keys[ROOT_KEY_INDEX - plies_back] = state.keys[ROOT_KEY_INDEX - plies_back + 1]
    _set_root(state, apply_move(position, move, state.crowning))


@kernel(VOID(INT, INT))
def begin_search(address: int, multi_pv: int) -> None:
    """Reset the state for a search of `multi_pv` lines without a node limit. Set `root_moves` first."""
    state: SearchState = cast_to_record(address, STATE)
    init_search_draw_counters(state)
    state.multi_pv = multi_pv
    state.node_limit = UNLIMITED_NODES
    state.depth = 0
    state.nodes = 0
    state.completed_pv_count = 0
    state.next_clock_check = 0
    state.mate_search_nodes = 0
    state.mate_search_target = MIN_WIN
    state.mate_search_depth = 1
    state.static_evals[STACK_OFFSET - 1] = NO_VALUE
    state.static_evals[STACK_OFFSET] = NO_VALUE
    state.tt_generation = (state.tt_generation + 1) % tt.GENERATION_COUNT
    for pv_index in range(multi_pv):
        state.root_values[pv_index] = NO_VALUE


@kernel(INT(INT, INT, INT, INT, INT))
def run_iterative_deepening(address: int, max_depth: int, soft_node_limit: int, _: int, __: int) -> int:
    """Run iterations up to `max_depth`, starting none once `soft_node_limit` nodes have been searched.

    Return the number of lines that the last iteration produced, or 0 if it was stopped too early to be used.
    The lines are at the start of `root_moves`, `root_values` and `root_pvs`, best first. The two unused
    parameters complete the signature that `call_address` requires.
    """
    state: SearchState = cast_to_record(address, STATE)
    state.is_stopped = 0
    line_count = 0
    while not state.is_stopped and state.depth < max_depth and state.nodes < soft_node_limit:
        line_count = search_next_depth(state)
    return line_count
