"""Extraction of a strategy from the table, with repair of the disproofs that depend on a path.

A *pass* visits, breadth first, every position that the strategy of the root's successful side can reach. A
position is *supported* if its children's entries justify its own. One that is not is searched again, and if
that retracts its disproof, so is its parent. A pass without a retraction has visited a closed set of
positions, which is a valid strategy whatever the path.
"""

import math

from crownhead.jit import INT, VOID, cast_to_record, inline, kernel, load_flag, subroutine
from crownhead.jit.atomics import compare_and_swap
from crownhead.proof.kernels import table
from crownhead.proof.kernels.dfpn import get_move_cost, load_children, search_node
from crownhead.proof.kernels.entries import (
    LEAF,
    PROVEN,
    SOLVED,
    get_pass_number,
    pack_numbers,
    set_pass_number,
)
from crownhead.proof.kernels.records import NO_PARENT, QUEUE_ITEM, Goal, QueueItem
from crownhead.proof.kernels.state import (
    PROOF_STATE,
    ProofState,
    compute_key,
    get_goal,
    get_search_state,
    load_entry,
    store_entry,
)
from crownhead.rules.bitboard import Position
from crownhead.rules.movegen import apply_move
from crownhead.search.kernels.signals import should_abort

_ITEM_BYTES = QUEUE_ITEM.itemsize
_REPAIR_NODES = 300  # a position that needs more is left to the search from the root
_UNSUPPORTED = -1
_ALL_MOVES = -2
_IDLE_SPIN_COUNT = 1000  # the delay between attempts to lock an empty queue


@inline
def _set_lock(state: ProofState, is_locked: int) -> None:
    while compare_and_swap(state.goal_address, 1 - is_locked, is_locked) == is_locked:
        pass


@inline
def _get_item(goal: Goal, index: int) -> QueueItem:
    item: QueueItem = cast_to_record(goal.queue_address + index * _ITEM_BYTES, QUEUE_ITEM)
    return item


@inline
def _append_item(goal: Goal, position: Position, parent_index: int) -> None:
    item = _get_item(goal, goal.queue_length)
    item.own, item.opponent, item.kings, item.side = position
    item.parent_index = parent_index
    item.next_opponent = 0
    goal.queue_length += 1


@inline
def _try_mark_visited(goal: Goal, key: int) -> bool:
    """Mark the position with `key` as visited, and return whether this pass has yet to expand it."""
    address = table.find_slot(goal.table_address, goal.slot_count, key, False)
    entry = load_flag(address)
    return bool(
        entry & goal.root_status
        and not entry & LEAF
        and get_pass_number(entry) != goal.pass_number
        and compare_and_swap(address, entry, set_pass_number(entry, goal.pass_number)) == entry
    )


@inline
def _select_move(state: ProofState, position: Position, move_count: int) -> int:
    """Return the index of the strategy's move, `_ALL_MOVES` if its opponent is to move, or `_UNSUPPORTED`."""
    goal = get_goal(state)
    entries = state.child_entries[0]
    if (position.side == goal.attacker) != (goal.root_status == PROVEN):
        for index in range(move_count):
            if not entries[index] & goal.root_status:
                return _UNSUPPORTED
        return _ALL_MOVES
    best_index = _UNSUPPORTED
    best_rank = 0
    for index in range(move_count):
        entry = entries[index]
        cost = get_move_cost(position, state.moves[0, index], entry)
        is_new = not entry & LEAF and get_pass_number(entry) != goal.pass_number
        # A win must reduce the cost. A draw only has to keep the strategy small.
        rank = 2 * cost + is_new if entry & PROVEN else cost * is_new
        if entry & goal.root_status and (best_index == _UNSUPPORTED or rank < best_rank):
            best_index = index
            best_rank = rank
    return best_index


@subroutine
def _repair_position(state: ProofState, position: Position) -> bool:
    """Search `position` again, and retract its disproof unless that confirms it within the node limit.

    Return False, and retract nothing, if the host stopped the search first.
    """
    search_state = get_search_state(state)
    node_limit = search_state.node_limit
    search_state.node_limit = search_state.nodes + _REPAIR_NODES
    entry = search_node(state, position, 0, 0, math.inf, math.inf)
    is_complete = entry & SOLVED != 0 or search_state.nodes >= search_state.node_limit
    if is_complete:
        store_entry(state, compute_key(position), entry or pack_numbers(1.0, 1.0), True)
    search_state.node_limit = node_limit
    search_state.is_stopped = 0
    return is_complete


@subroutine
def _expand_item(state: ProofState, item_index: int) -> None:
    """Append the successors of an item to the queue, repairing it and its ancestors as necessary."""
    goal = get_goal(state)
    search_state = get_search_state(state)
    is_retracted = False
    while item_index != NO_PARENT:
        item = _get_item(goal, item_index)
        position = Position(item.own, item.opponent, item.kings, item.side)
        if not load_entry(state, compute_key(position)) & goal.root_status:
            if not is_retracted:
                return
            item_index = item.parent_index
            continue
        search_state.nodes += 1
        move_count = load_children(state, position, 0)
        move_index = _select_move(state, position, move_count)
        if move_index == _UNSUPPORTED:
            if _repair_position(state, position):
                is_retracted = True
                continue
            move_count = 0
        _set_lock(state, 1)
        if move_index == _UNSUPPORTED:
            _append_item(goal, position, item.parent_index)
        for index in range(move_count):
            if move_index in (index, _ALL_MOVES):
                child = apply_move(position, state.moves[0, index], search_state.crowning)
                if move_index == index:
                    item.next_own, item.next_opponent, item.next_kings, _ = child
                if _try_mark_visited(goal, state.child_keys[0, index]):
                    _append_item(goal, child, item_index)
        _set_lock(state, 0)
        return


@kernel(VOID(INT))
def run_extraction(address: int) -> None:
    """Process the queue until it is finished or nearly full, or the search stops."""
    state: ProofState = cast_to_record(address, PROOF_STATE)
    goal = get_goal(state)
    has_finished_item = False
    while True:
        is_stopped = should_abort(get_search_state(state))
        _set_lock(state, 1)
        goal.finished_count += has_finished_item
        item_index = goal.started_count
        is_stopped |= goal.finished_count == goal.queue_length or goal.queue_length >= goal.queue_capacity
        has_finished_item = not is_stopped and item_index < goal.queue_length
        goal.started_count += has_finished_item
        _set_lock(state, 0)
        if is_stopped:
            return
        if has_finished_item:
            _expand_item(state, item_index)
        for _ in range(0 if has_finished_item else _IDLE_SPIN_COUNT):
            should_abort(get_search_state(state))
