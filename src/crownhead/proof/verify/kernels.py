"""The walk that verifies a strategy. It plays the strategy's move and every reply, starting at the root.

A line must end in a finished game or a tablebase position that achieves the claim. For a draw it may also
return to a visited position, since endless play does not lose. For a win it may not return to a position on
its own path, and must not be drawn by a rule.
"""

import numpy as np

from crownhead.endgame.format.values import WDL_ONLY_FLAG
from crownhead.jit import INT, call_address, cast_to_pointer, cast_to_record, inline, kernel, subroutine
from crownhead.proof.verify.records import (
    CYCLE,
    DRAW_RULE,
    FRAME,
    ILLEGAL_MOVE,
    MISSING_MOVE,
    NO_ROW,
    UNFINISHED,
    VALID,
    VISIT,
    WALK,
    WRONG_RESULT,
    Frame,
    Visit,
    Walk,
)
from crownhead.rules.bitboard import Position
from crownhead.rules.draw_counters import (
    NO_LIMIT,
    get_draw_clock,
    get_max_plies_to_win,
    get_quiet_plies,
    update_draw_counters,
)
from crownhead.rules.move_encoding import MoveList
from crownhead.rules.movegen import (
    BLOCKED_SIDE_WINS,
    DRAW_PLIES,
    MOVE_LIST,
    apply_move,
    generate_moves,
    has_legal_move,
)

_FRAME_BYTES = FRAME.itemsize
_VISIT_BYTES = VISIT.itemsize
_PROBE_MISS, _PROBE_WIN, _PROBE_LOSS, _PROBE_DRAW = range(4)


@inline
def _read_row(address: int, row: int, side: int) -> Position:
    words = cast_to_pointer(address, np.int64)
    return Position(words[3 * row], words[3 * row + 1], words[3 * row + 2], side)


@inline
def _find_row(walk: Walk, position: Position) -> int:
    """Return the row of `position` by binary search, or `NO_ROW`."""
    low = 0
    high = walk.row_count
    while low < high:
        middle = (low + high) // 2
        candidate = _read_row(walk.positions_address, middle, position.side)
        if candidate == position:
            return middle
        if candidate < position:
            low = middle + 1
        else:
            high = middle
    return NO_ROW


@inline
def _get_visit(walk: Walk, index: int) -> Visit:
    visit: Visit = cast_to_record(walk.visits_address + index * _VISIT_BYTES, VISIT)
    return visit


@inline
def _get_frame(walk: Walk, index: int) -> Frame:
    frame: Frame = cast_to_record(walk.frames_address + index * _FRAME_BYTES, FRAME)
    return frame


@inline
def _push_frame(walk: Walk, position: Position, counters: int, row: int) -> None:
    frame = _get_frame(walk, walk.frame_count)
    frame.own, frame.opponent, frame.kings, _ = position
    frame.counters = counters
    frame.row = row
    frame.reply_index = 0
    walk.frame_count += 1


@inline
def _update_counters(walk: Walk, position: Position, move: int, counters: int) -> int:
    """Return the draw counters after `move`. A draw is verified without them, so it holds on any path."""
    return update_draw_counters(position, move, counters) if walk.claims_win else 0


@subroutine
def _check_game_over(walk: Walk, position: Position, counters: int) -> int:
    """Return the result code if the game ends at `position`, and otherwise `UNFINISHED`."""
    walk.position[0], walk.position[1], walk.position[2], walk.position[3] = position
    if not has_legal_move(position):
        return VALID if (position.side == walk.side) == BLOCKED_SIDE_WINS else WRONG_RESULT
    is_drawn = get_draw_clock(counters) >= DRAW_PLIES
    words = cast_to_pointer(walk.repeated_address, np.int64)
    for index in range(0, 4 * walk.repeated_count, 4):
        is_drawn |= position == Position(words[index], words[index + 1], words[index + 2], words[index + 3])
    return (DRAW_RULE if walk.claims_win else VALID) if is_drawn else UNFINISHED


@subroutine
def _check_tablebase(walk: Walk, position: Position, counters: int) -> int:
    """Return the result code if `position` is in the tablebases, and otherwise `UNFINISHED`."""
    own, opponent, kings, side = position
    max_distance = get_max_plies_to_win(position, counters)
    side_and_flag = side + WDL_ONLY_FLAG if max_distance == NO_LIMIT else side
    result = call_address(walk.probe_address, walk.probe_context, own, opponent, kings, side_and_flag)
    wdl = result & 3
    if wdl == _PROBE_MISS:
        return UNFINISHED
    if wdl == _PROBE_DRAW:
        return WRONG_RESULT if walk.claims_win else VALID
    is_owner_winning = (wdl == _PROBE_WIN) == (side == walk.side)
    if result >> 2 > max_distance:  # a limit against a lone king draws the game first
        return (DRAW_RULE if is_owner_winning else WRONG_RESULT) if walk.claims_win else VALID
    return VALID if is_owner_winning else WRONG_RESULT


@inline
def _try_record_visit(walk: Walk, row: int, counters: int) -> bool:
    """Record a visit of `row`. Return False if an earlier one had equal limits and as many quiet plies."""
    limits = counters - get_quiet_plies(counters)
    # A row has a record of its own without ending limits. With them, it shares one that others may overwrite.
    visit = _get_visit(walk, walk.row_count + (row + limits * 31) % walk.row_count if limits else row)
    if visit.row_number == row + 1 and counters <= visit.counters == limits + get_quiet_plies(visit.counters):
        return False
    visit.row_number = row + 1
    visit.counters = counters
    return True


@subroutine
def _play_strategy_move(walk: Walk, position: Position, counters: int, moves: MoveList) -> int:
    """Check the owner's move in `position`, and push a frame if the replies to it need checking."""
    row = _find_row(walk, position)
    if row == NO_ROW:
        return _check_tablebase(walk, position, counters) or MISSING_MOVE
    if _get_visit(walk, row).is_on_path:
        return CYCLE if walk.claims_win else VALID
    if not _try_record_visit(walk, row, counters):
        return VALID
    toggled = _read_row(walk.moves_address, row, 0)
    own, opponent, kings, side = position
    successor = Position(opponent ^ toggled.opponent, own ^ toggled.own, kings ^ toggled.kings, 1 - side)
    for index in range(generate_moves(position, moves)):
        if apply_move(position, moves[index], walk.crowning) == successor:
            counters = _update_counters(walk, position, moves[index], counters)
            code = _check_game_over(walk, successor, counters) or _check_tablebase(walk, successor, counters)
            if code == UNFINISHED:
                _get_visit(walk, row).is_on_path = 1
                _push_frame(walk, successor, counters, row)
            return code or VALID
    return ILLEGAL_MOVE


@kernel(INT(INT, INT, MOVE_LIST))
def begin_walk(address: int, counters: int, moves: MoveList) -> int:
    """Start at `walk.position`, an unfinished game with the draw `counters`. Return a result code."""
    walk: Walk = cast_to_record(address, WALK)
    root = Position(walk.position[0], walk.position[1], walk.position[2], walk.position[3])
    counters = counters if walk.claims_win else 0
    if root.side != walk.side:
        _push_frame(walk, root, counters, NO_ROW)
        return UNFINISHED
    code = _play_strategy_move(walk, root, counters, moves)
    return UNFINISHED if code == VALID else code


@kernel(INT(INT, INT, MOVE_LIST))
def continue_walk(address: int, max_steps: int, moves: MoveList) -> int:
    """Check up to `max_steps` replies. Return `VALID`, `UNFINISHED`, or the fault at `walk.position`."""
    walk: Walk = cast_to_record(address, WALK)
    for _ in range(max_steps):
        if not walk.frame_count:
            return VALID
        frame = _get_frame(walk, walk.frame_count - 1)
        position = Position(frame.own, frame.opponent, frame.kings, 1 - walk.side)
        if frame.reply_index == generate_moves(position, moves):
            if frame.row != NO_ROW:
                _get_visit(walk, frame.row).is_on_path = 0
            walk.frame_count -= 1
            continue
        reply = moves[frame.reply_index]
        frame.reply_index += 1
        child = apply_move(position, reply, walk.crowning)
        counters = _update_counters(walk, position, reply, frame.counters)
        code = _check_game_over(walk, child, counters) or _play_strategy_move(walk, child, counters, moves)
        if code != VALID:
            return code
    return UNFINISHED
