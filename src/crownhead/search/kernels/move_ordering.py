"""Move ordering: the TT move, then jumps by captured material, then quiet moves by history score.

A move's *index* is its position in the generated list, and its *rank* is its position in the search order.
"""

from crownhead.jit import find_lowest_bit, inline, popcount
from crownhead.jit.records import RecordArray
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import FLAG_SHIFT, LONG_SHIFT
from crownhead.rules.movegen import MUST_JUMP, is_jump
from crownhead.search.kernels.state import MOVE_LIST_LENGTH, STACK_OFFSET, SearchState

HISTORY_BITS = 13  # the magnitude of a history entry is at most 2**HISTORY_BITS
_INDEX_BITS = (MOVE_LIST_LENGTH - 1).bit_length()
_INDEX_MASK = (1 << _INDEX_BITS) - 1
_TT_MOVE_SCORE = 1 << 30 - _INDEX_BITS
_JUMP_SCORE = 0 if MUST_JUMP else 4 << HISTORY_BITS  # above the score of any quiet move


@inline
def get_history_index(move: int, side: int) -> int:
    """Return the index of `move` in the history tables, which is unique among the steps of `side`."""
    lowest_bit = find_lowest_bit(move)
    direction = move >> lowest_bit >> (LONG_SHIFT - 2) & 4
    origin_flag = move >> (FLAG_SHIFT - 1) & 2
    return int(lowest_bit << 3 | direction | origin_flag | side)


@inline
def _get_continuation_histories(state: SearchState, ply: int) -> tuple[RecordArray, RecordArray]:
    """Return the history rows for the moves played one ply and two plies before `ply`."""
    return (
        state.countermove_history[state.history_indices[ply + STACK_OFFSET - 1]],
        state.follow_up_history[state.history_indices[ply + STACK_OFFSET - 2]],
    )


@inline
def score_moves(
    state: SearchState, position: Position, ply: int, move_count: int, tt_move_index: int
) -> None:
    """Score the moves at `ply`. The low bits of each score hold its move's index, so a maximum finds both."""
    moves = state.moves[ply]
    scores = state.move_scores[ply]
    countermove_history, follow_up_history = _get_continuation_histories(state, ply)
    for move_index in range(move_count):
        move = moves[move_index]
        if is_jump(move):
            captured = move & position.opponent
            score = _JUMP_SCORE + 2 * popcount(captured) + popcount(captured & position.kings)
        else:
            index = get_history_index(move, position.side)
            score = state.main_history[index] + countermove_history[index] + follow_up_history[index]
        if move_index == tt_move_index:
            score = _TT_MOVE_SCORE
        scores[move_index] = score << _INDEX_BITS | move_index


@inline
def pick_next_move(state: SearchState, ply: int, move_rank: int, move_count: int) -> int:
    """Bring the best remaining score to `move_rank`, and return its move's index.

    This is one pass of a selection sort. Most nodes search only one or two moves, so a full sort is slower.
    """
    scores = state.move_scores[ply]
    best_score = scores[move_rank]
    for rank in range(move_rank + 1, move_count):
        score = scores[rank]
        scores[rank] = min(score, best_score)
        best_score = max(score, best_score)
    scores[move_rank] = best_score
    return int(best_score & _INDEX_MASK)


@inline
def get_move_index(state: SearchState, ply: int, move_rank: int) -> int:
    """Return the index of the move that `pick_next_move` picked for `move_rank`."""
    return int(state.move_scores[ply, move_rank] & _INDEX_MASK)


@inline
def get_move_score(state: SearchState, ply: int, move_rank: int) -> int:
    """Return the score of the move that `pick_next_move` picked for `move_rank`."""
    return int(state.move_scores[ply, move_rank] >> _INDEX_BITS)


@inline
def _add_bonus(history: RecordArray, index: int, bonus: int) -> None:
    # History gravity: the update shrinks as the entry nears its limit, so older results decay.
    history[index] += bonus - (history[index] * abs(bonus) >> HISTORY_BITS)


@inline
def update_histories(state: SearchState, side: int, ply: int, depth: int, cutoff_rank: int) -> None:
    """Give a bonus to the quiet move at `cutoff_rank`, and an equal penalty to each move ranked before it."""
    moves = state.moves[ply]
    countermove_history, follow_up_history = _get_continuation_histories(state, ply)
    magnitude = min(state.parameters.history_bonus_per_ply * depth, state.parameters.history_bonus_limit)
    for move_rank in range(cutoff_rank + 1):
        index = get_history_index(moves[get_move_index(state, ply, move_rank)], side)
        bonus = magnitude if move_rank == cutoff_rank else -magnitude
        _add_bonus(state.main_history, index, bonus)
        _add_bonus(countermove_history, index, bonus)
        _add_bonus(follow_up_history, index, bonus)
