"""The counters of the draw rules, packed in one integer that `Board`, batches and the search all use.

    byte 0   the quiet plies: those since the last capture or move of a man
    byte 1   the plies remaining in the active ending limit
    byte 2   the kind of that limit, or 0 if none is active
    byte 3   the plies counted for a lone king on the long diagonal

In a variant without ending limits the integer is just the quiet plies. The search needs only the *draw clock*
(`get_draw_clock`), which reaches `DRAW_PLIES` when the first of these counters draws the game.
"""

import numpy as np

from crownhead.jit import inline, popcount, subroutine
from crownhead.rules.bitboard import Position
from crownhead.rules.compiled import RULES
from crownhead.rules.movegen import DRAW_PLIES, apply_move, is_reversible
from crownhead.rules.ruleset import NEVER, DiagonalCondition, EndingLimit

REPETITIONS = RULES.repetitions
NO_LIMIT = 255  # the remaining plies when no limit is active

_BYTE_MASK = 255
_REMAINING_SHIFT = 8
_KIND_SHIFT = 16
_DIAGONAL_SHIFT = 24

# The kinds of ending limit, as bit flags.
_RESTARTING_LIMIT = 1  # a capture or a crowning restarts it
_LONE_KING_LIMIT = 2  # it continues through captures and crownings

_CROWNING_MASK = RULES.crowning_mask
_LONG_DIAGONAL = RULES.grid.long_diagonal
_HAS_ENDING_LIMITS = bool(RULES.ending_limits)
_HAS_QUIET_LIMIT = RULES.draw_moves != NEVER
_MAX_QUIET_CLOCK = RULES.max_quiet_clock
_MAX_ENDING_PIECES = RULES.max_ending_pieces
_ENDING_LIMITS = np.array(RULES.ending_limits, np.int64).reshape(-1, len(EndingLimit._fields))
_LONE_KING_ALONE = int(DiagonalCondition.LONE_KING_ALONE)
_STRONGER_KING = int(DiagonalCondition.STRONGER_KING)
_RESTART_QUIET_PLIES = DRAW_PLIES // 3
_DIAGONAL_PLIES = sum(2 * limit.moves for limit in RULES.ending_limits if limit.diagonal == _LONE_KING_ALONE)


@subroutine
def _find_ending_limit(position: Position, elapsed_plies: int) -> tuple[int, int, bool]:
    """Find the ending limit for `position`, assuming that it started `elapsed_plies` ago.

    Return its remaining plies, its kind, and whether the long-diagonal counter advances in this position.
    """
    own, opponent, kings, _ = position
    remaining_plies = NO_LIMIT
    kind = 0
    is_on_diagonal = False
    pieces = own | opponent
    is_stronger_to_move = popcount(own) > popcount(opponent)
    stronger, weaker = (own, opponent) if is_stronger_to_move else (opponent, own)
    for row in range(len(_ENDING_LIMITS) if own & kings and opponent & kings else 0):
        moves, min_pieces, max_pieces, lone_king, kings_only, diagonal, ends_early = _ENDING_LIMITS[row]
        if not min_pieces <= popcount(pieces) <= max_pieces or (kings_only and pieces != kings):
            continue
        if lone_king and popcount(weaker) > 1:
            continue
        if diagonal == _LONE_KING_ALONE:
            is_on_diagonal = pieces & _LONG_DIAGONAL == weaker
        elif diagonal != _STRONGER_KING or stronger & kings & _LONG_DIAGONAL:
            uncounted_plies = ends_early * (is_stronger_to_move + elapsed_plies & 1)
            remaining_plies = max(2 * moves - elapsed_plies - uncounted_plies, 0)
            kind = _LONE_KING_LIMIT if lone_king else _RESTARTING_LIMIT
    return remaining_plies, kind, is_on_diagonal


@inline
def _pack_counters(quiet_plies: int, remaining_plies: int, kind: int, diagonal_plies: int) -> int:
    limit = remaining_plies << _REMAINING_SHIFT | kind << _KIND_SHIFT if kind else 0
    return min(quiet_plies, _BYTE_MASK) | limit | min(diagonal_plies, _DIAGONAL_PLIES) << _DIAGONAL_SHIFT


@inline
def _is_ending_clock(position: Position, kind: int) -> bool:
    """Return whether a FEN's `:H` counts from the ending's start, and so may include moves of men."""
    return kind == _RESTARTING_LIMIT and (position.own | position.opponent) & ~position.kings != 0


@inline
def init_draw_counters(position: Position, fen_clock: int) -> int:
    """Return the counters of a position without history. `fen_clock` is the `:H` field of its FEN."""
    if not _HAS_ENDING_LIMITS:
        return fen_clock
    if popcount(position.own | position.opponent) > _MAX_ENDING_PIECES:
        return min(fen_clock, _BYTE_MASK)
    remaining_plies, kind, _ = _find_ending_limit(position, fen_clock)
    return _pack_counters(0 if _is_ending_clock(position, kind) else fen_clock, remaining_plies, kind, 0)


@inline
def get_quiet_plies(counters: int) -> int:
    return counters & _BYTE_MASK if _HAS_ENDING_LIMITS else counters


@inline
def restart_draw_counters(position: Position, counters: int) -> int:
    """Return `counters` with every limit restarted, keeping enough quiet plies to detect a recent cycle."""
    return init_draw_counters(position, 0) + min(get_quiet_plies(counters), _RESTART_QUIET_PLIES)


@subroutine
def _update_ending_counters(position: Position, move: int, counters: int, quiet_plies: int) -> int:
    child = apply_move(position, move, _CROWNING_MASK)
    remaining_plies, kind, is_on_diagonal = _find_ending_limit(child, 0)
    previous_kind = counters >> _KIND_SHIFT & _BYTE_MASK
    is_capture = move & position.opponent != 0
    has_material_changed = is_capture or popcount(child.kings) != popcount(position.kings)
    if previous_kind and (not has_material_changed or previous_kind == kind == _LONE_KING_LIMIT):
        remaining_plies = min(remaining_plies, max((counters >> _REMAINING_SHIFT & _BYTE_MASK) - 1, 0))
        kind = previous_kind
    diagonal_plies = 0 if is_capture or not previous_kind else (counters >> _DIAGONAL_SHIFT) + is_on_diagonal
    return _pack_counters(quiet_plies, remaining_plies, kind, diagonal_plies)


@inline
def update_draw_counters(position: Position, move: int, counters: int) -> int:
    """Return the counters after `move` is made in `position`."""
    quiet_plies = get_quiet_plies(counters) + 1 if is_reversible(position, move) else 0
    if not _HAS_ENDING_LIMITS:
        return quiet_plies
    if popcount(position.own | position.opponent & ~move) > _MAX_ENDING_PIECES:
        return min(quiet_plies, _BYTE_MASK)
    return _update_ending_counters(position, move, counters, quiet_plies)


@inline
def _get_remaining_plies(counters: int, kinds: int) -> int:
    """Return the remaining plies of the active limit if its kind is in `kinds`, and otherwise `NO_LIMIT`."""
    return counters >> _REMAINING_SHIFT & _BYTE_MASK if counters >> _KIND_SHIFT & kinds else NO_LIMIT


@inline
def _get_remaining_diagonal_plies(counters: int) -> int:
    return _DIAGONAL_PLIES - (counters >> _DIAGONAL_SHIFT) if counters >> _DIAGONAL_SHIFT else NO_LIMIT


@inline
def _get_quiet_clock(quiet_plies: int) -> int:
    """Return `quiet_plies`, capped below `DRAW_PLIES` in a variant where quiet plies never draw."""
    return quiet_plies if _HAS_QUIET_LIMIT else min(quiet_plies, _MAX_QUIET_CLOCK)


@inline
def get_draw_clock(counters: int) -> int:
    """Return the quiet plies, or `DRAW_PLIES` minus an ending limit's remaining plies if that is greater."""
    if not _HAS_ENDING_LIMITS or counters <= _BYTE_MASK:
        return _get_quiet_clock(counters)
    limit_plies = _get_remaining_plies(counters, _RESTARTING_LIMIT | _LONE_KING_LIMIT)
    remaining_plies = min(limit_plies, _get_remaining_diagonal_plies(counters))
    return max(_get_quiet_clock(counters & _BYTE_MASK), DRAW_PLIES - remaining_plies)


@inline
def is_lone_king_limit_expired(counters: int) -> bool:
    """Return whether a limit against a lone king, including that of the long diagonal, has no plies left."""
    limit_plies = _get_remaining_plies(counters, _LONE_KING_LIMIT)
    return min(limit_plies, _get_remaining_diagonal_plies(counters)) == 0


@inline
def get_max_plies_to_win(position: Position, counters: int) -> int:
    """Return the plies within which the game ends whatever moves are made, or `NO_LIMIT`."""
    if not _HAS_ENDING_LIMITS:
        return NO_LIMIT
    initial_plies = _get_remaining_plies(init_draw_counters(position, 0), _LONE_KING_LIMIT)
    return min(_get_remaining_plies(counters, _LONE_KING_LIMIT), initial_plies)


@subroutine
def read_clocks(own: int, opponent: int, kings: int, side: int, counters: int) -> tuple[int, int]:
    """Return the quiet plies in `counters`, and the `:H` field of the position's FEN."""
    position = Position(own, opponent, kings, side)
    quiet_plies = get_quiet_plies(counters)
    if _HAS_ENDING_LIMITS and _is_ending_clock(position, counters >> _KIND_SHIFT & _BYTE_MASK):
        initial_plies = _find_ending_limit(position, 0)[0]
        return quiet_plies, initial_plies - _get_remaining_plies(counters, _RESTARTING_LIMIT)
    return quiet_plies, quiet_plies
