"""The kernels that `sources/crownhead.c` calls. The first argument of each is the address of a `Host`."""

import numpy as np

from crownhead.endgame.format.dimensions import SIDE_CODE_COUNT
from crownhead.endgame.format.files import HEADER_BYTES
from crownhead.endgame.format.records import TABLE_RECORD
from crownhead.endgame.format.values import WDL_ONLY_FLAG
from crownhead.endgame.probe.lookup import probe_for_search
from crownhead.export.constants import BLACK_PIECE, KING, RUN_SHIFT, WHITE_PIECE
from crownhead.export.memory import HOST, HOST_BYTES, ROUTE_BYTES, WORKSPACE, Host, get_field_offset
from crownhead.export.routes import SQUARE_NUMBERS, list_routes
from crownhead.export.search_driver import copy_position, start_search, step_search
from crownhead.jit import call_address, cast_to_pointer, cast_to_record, inline, popcount, subroutine
from crownhead.rules.compiled import RULES
from crownhead.rules.draw_counters import get_quiet_plies, read_clocks
from crownhead.rules.hashing import hash_position
from crownhead.rules.king_runs import decode_king_run, encode_king_run
from crownhead.rules.movegen import apply_move, has_legal_move
from crownhead.rules.termination import find_termination
from crownhead.search.constants import MATE, MIN_MATE, MIN_WIN, ROOT_KEY_INDEX
from crownhead.search.kernels import api
from crownhead.search.kernels.skill import SKILL_TT_WORDS
from crownhead.search.kernels.state import STATE, SearchState, get_root_position
from crownhead.search.parameters import get_tuned_parameters

_STATE_OFFSET = get_field_offset("state")
_SKILL_STATE_OFFSET = get_field_offset("skill_state")
_SKILL_TT_OFFSET = get_field_offset("skill_tt")
_SIGNALS_OFFSET = get_field_offset("signals")
_TABLEBASES_OFFSET = get_field_offset("tablebases")
_TABLEBASE_DIRECTORY_OFFSET = get_field_offset("tablebase_directory")
_TABLEBASE_CACHE_OFFSET = get_field_offset("tablebase_cache")
_EVAL_CACHE_OFFSET = get_field_offset("eval_cache", WORKSPACE)
_PARAMETERS_OFFSET = get_field_offset("parameters", STATE)

_CROWNING_MASK = RULES.crowning_mask
_HAS_KING_RUNS = RULES.limits_king_runs
_SEARCH_PARAMETERS = np.array(get_tuned_parameters(RULES))
_SKILL_TT_BYTES = 8 * SKILL_TT_WORDS
_TABLE_RECORD_BYTES = TABLE_RECORD.itemsize
_PROBE_DRAW = 3  # the result of `probe_for_search` for a draw

_decode_king_run = inline(decode_king_run)
_encode_king_run = inline(encode_king_run)


@subroutine
def init_host(
    address: int,
    tt_bytes: int,
    evaluate_address: int,
    probe_address: int,
    clock_address: int,
    clock_context: int,
) -> None:
    """Initialize a `Host` that is zeroed except for `network`, with the addresses of three callbacks."""
    host: Host = cast_to_record(address, HOST)
    signals_address = address + _SIGNALS_OFFSET
    api.init_state(address + _STATE_OFFSET, address + HOST_BYTES, tt_bytes, signals_address, _CROWNING_MASK)
    skill_tt_address = address + _SKILL_TT_OFFSET
    api.init_state(
        address + _SKILL_STATE_OFFSET, skill_tt_address, _SKILL_TT_BYTES, signals_address, _CROWNING_MASK
    )
    for state_offset in (_STATE_OFFSET, _SKILL_STATE_OFFSET):
        state: SearchState = cast_to_record(address + state_offset, STATE)
        state.evaluate_address = evaluate_address
        state.evaluate_context = address
        state.eval_cache_address = address + _EVAL_CACHE_OFFSET
        state.probe_address = probe_address
        state.probe_context = address + _TABLEBASES_OFFSET
        state.clock_address = clock_address
        state.clock_context = clock_context
        parameters = cast_to_pointer(address + state_offset + _PARAMETERS_OFFSET, np.int64)
        for index in range(len(_SEARCH_PARAMETERS)):
            parameters[index] = _SEARCH_PARAMETERS[index]
    host.tablebases.crowning = _CROWNING_MASK
    host.tablebases.directory = address + _TABLEBASE_DIRECTORY_OFFSET
    host.tablebases.recent = address + _TABLEBASE_CACHE_OFFSET


@subroutine
def mount_tablebase(address: int, file_address: int, table_count: int, piece_count: int) -> None:
    """Register the tables of a tablebase file that is in memory at `file_address`."""
    host: Host = cast_to_record(address, HOST)
    host.tablebases.pieces = max(host.tablebases.pieces, piece_count)
    for table_index in range(table_count):
        record_address = file_address + HEADER_BYTES + table_index * _TABLE_RECORD_BYTES
        table = cast_to_record(record_address, TABLE_RECORD)
        host.tablebase_directory[table.mover * SIDE_CODE_COUNT + table.other].record = record_address


@subroutine
def clear_history(address: int) -> None:
    api.clear_history(address + _STATE_OFFSET)
    api.clear_history(address + _SKILL_STATE_OFFSET)


@subroutine
def set_position(address: int, squares_address: int, side: int, quiet_plies: int) -> None:
    """Set the root. `squares_address` points to one byte for each square number (see `constants`)."""
    squares = cast_to_pointer(squares_address, np.int8)
    black = 0
    white = 0
    kings = 0
    for bit in range(len(SQUARE_NUMBERS)):
        piece = np.int64(squares[SQUARE_NUMBERS[bit]])
        black |= (piece & BLACK_PIECE != 0) << bit
        white |= (piece & WHITE_PIECE != 0) << bit
        kings |= (piece & KING != 0) << bit
    for bit in range(len(SQUARE_NUMBERS)):
        run_length = int(np.int64(squares[SQUARE_NUMBERS[bit]])) >> RUN_SHIFT
        is_white = white >> bit & 1
        pieces = white if is_white else black
        if run_length and pieces & ~kings:
            kings |= _encode_king_run(pieces & kings, 1 << bit, run_length, is_white)
    own, opponent = (white, black) if side else (black, white)
    api.set_position(address + _STATE_OFFSET, own, opponent, kings, side, quiet_plies)


@subroutine
def save_position(address: int) -> None:
    """Copy the root to `skill_state`, whose own root is unused between searches, for `restore_position`."""
    host: Host = cast_to_record(address, HOST)
    copy_position(host.state, host.skill_state)


@subroutine
def restore_position(address: int) -> None:
    host: Host = cast_to_record(address, HOST)
    copy_position(host.skill_state, host.state)


@subroutine
def clear_search(address: int) -> None:
    """End the search and discard its lines, which belong to the previous position."""
    host: Host = cast_to_record(address, HOST)
    host.is_searching = 0
    host.line_count = 0


@subroutine
def get_position(address: int, squares_address: int) -> int:
    """Write the root in the format of `set_position`. Return `side + 2 * h`, where h is the FEN's `:H`."""
    state: SearchState = cast_to_record(address, HOST).state
    squares = cast_to_pointer(squares_address, np.int8)
    own, opponent, kings, side = get_root_position(state)
    black, white = (opponent, own) if side else (own, opponent)
    for bit in range(len(SQUARE_NUMBERS)):
        is_white = white >> bit & 1
        piece = (black >> bit & 1) * BLACK_PIECE | is_white * WHITE_PIECE | (kings >> bit & 1) * KING
        if _HAS_KING_RUNS:
            run_king, run_length = _decode_king_run(white if is_white else black, kings, is_white)
            piece |= (run_king >> bit & 1) * run_length << RUN_SHIFT
        squares[SQUARE_NUMBERS[bit]] = piece
    quiet_plies, fen_clock = read_clocks(own, opponent, kings, side, state.root_draw_counters)
    return int(side + 2 * max(quiet_plies, fen_clock))


@subroutine
def list_moves(address: int) -> int:
    """Generate the root's legal moves for `get_move` and `play_move`, and return their count."""
    return list_routes(address, get_root_position(cast_to_record(address, HOST).state))


@subroutine
def get_move(address: int, index: int, route_address: int) -> int:
    """Copy the route of the move at `index`. Return the resulting position's hash, to identify its effect."""
    host: Host = cast_to_record(address, HOST)
    route = cast_to_pointer(route_address, np.uint8)
    move_index = host.move_order[index]
    for offset in range(ROUTE_BYTES):
        route[offset] = host.routes[move_index, offset]
    root = get_root_position(host.state)
    return hash_position(apply_move(root, host.move_codes[move_index], _CROWNING_MASK))


@subroutine
def play_move(address: int, index: int) -> None:
    host: Host = cast_to_record(address, HOST)
    api.play_move(address + _STATE_OFFSET, host.move_codes[host.move_order[index]])


@subroutine
def get_termination(address: int) -> int:
    """Return the root's code from `rules.termination_codes`, which is 0 if the game is not over."""
    state: SearchState = cast_to_record(address, HOST).state
    position = get_root_position(state)
    occurrence_count = 1
    for distance in range(1, min(get_quiet_plies(state.root_draw_counters), ROOT_KEY_INDEX) + 1):
        occurrence_count += state.keys[ROOT_KEY_INDEX - distance] == state.keys[ROOT_KEY_INDEX]
    return find_termination(position, has_legal_move(position), state.root_draw_counters, occurrence_count)


@inline
def _is_tablebase_draw(state: SearchState, move: int) -> bool:
    """Return whether the tablebases cover the root, and give a draw after `move`."""
    root = get_root_position(state)
    if popcount(root.own | root.opponent) > state.probe_max_pieces:
        return False
    own, opponent, kings, side = apply_move(root, move, _CROWNING_MASK)
    wdl = call_address(state.probe_address, state.probe_context, own, opponent, kings, side + WDL_ONLY_FLAG)
    return bool(wdl == _PROBE_DRAW)


@subroutine
def get_line(address: int, line_index: int, fields_address: int) -> int:
    """Write a line's depth, nodes, value, result, plies and draw flag. Return its length, or 0 if absent."""
    host: Host = cast_to_record(address, HOST)
    if not 0 <= line_index < host.line_count:
        return 0
    is_draw = host.uses_endgames != 0 and _is_tablebase_draw(host.state, host.lines[line_index, 0])
    value = 0 if is_draw else host.values[line_index]
    is_proven = abs(value) >= MIN_WIN
    fields = cast_to_pointer(fields_address, np.int64)
    fields[0] = host.depth
    fields[1] = host.nodes
    fields[2] = 0 if is_proven else value
    fields[3] = is_proven * (1 if value > 0 else -1)
    fields[4] = MATE - abs(value) if abs(value) >= MIN_MATE else 0
    fields[5] = is_draw
    return int(host.line_lengths[line_index])


@subroutine
def find_pv_move(address: int, line_index: int, ply: int) -> int:
    """Generate the legal moves at `ply` of a line for `get_move`, and return the index of the line's move."""
    host: Host = cast_to_record(address, HOST)
    position = get_root_position(host.state)
    for earlier_ply in range(ply):
        position = apply_move(position, host.lines[line_index, earlier_ply], _CROWNING_MASK)
    for index in range(list_routes(address, position)):
        if host.move_codes[host.move_order[index]] == host.lines[line_index, ply]:
            return index
    return 0


# The kernels by their symbols, which `sources/internal.h` declares.
ENTRY_POINTS = {
    "kernel_init_host": init_host,
    "kernel_mount_tablebase": mount_tablebase,
    "kernel_clear_history": clear_history,
    "kernel_set_position": set_position,
    "kernel_save_position": save_position,
    "kernel_restore_position": restore_position,
    "kernel_clear_search": clear_search,
    "kernel_get_position": get_position,
    "kernel_list_moves": list_moves,
    "kernel_get_move": get_move,
    "kernel_play_move": play_move,
    "kernel_get_termination": get_termination,
    "kernel_start_search": start_search,
    "kernel_step_search": step_search,
    "kernel_get_line": get_line,
    "kernel_find_pv_move": find_pv_move,
    "kernel_probe_tablebase": probe_for_search,
}
