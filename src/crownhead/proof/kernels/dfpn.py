"""Depth-first proof-number search (df-pn).

A repetition on the current path counts as a disproof, and so does a path that reaches a limit. Both depend on
the path, but the table stores the result for every path. `extraction` finds and repairs the disproofs that
this makes wrong, which is the graph-history interaction problem. Proofs never depend on the path.
"""

import math

from crownhead.jit import (
    INT,
    VOID,
    cast_to_record,
    get_value_type,
    inline,
    kernel,
    recursive,
)
from crownhead.jit.records import RecordArray
from crownhead.proof.kernels import table
from crownhead.proof.kernels.entries import (
    DISPROVEN,
    LONG_SEARCH,
    MAX_COST,
    MAX_NUMBER,
    MISSING,
    PROVEN,
    SOLVED,
    get_cost,
    get_numbers,
    pack_numbers,
)
from crownhead.proof.kernels.leaves import estimate_numbers, probe_leaf
from crownhead.proof.kernels.state import (
    MAX_PROOF_PLY,
    PROOF_STATE,
    PROOF_STATE_TYPE,
    ProofState,
    compute_key,
    get_goal,
    get_search_state,
    load_entry,
    store_entry,
)
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import POSITION
from crownhead.rules.movegen import (
    DRAW_PLIES,
    MUST_JUMP,
    apply_move,
    find_jumpers,
    generate_moves,
    is_reversible,
)
from crownhead.search.kernels.signals import clear_busy, should_abort, try_mark_busy
from crownhead.search.kernels.state import get_root_position

_FLOAT = get_value_type(0.0)
_MIN_CYCLE_PLIES = 4
_LONG_SEARCH_NODES = 256
_NO_CHILD = -1
_DRAW_ON_PATH = DISPROVEN | 10  # its cost makes a strategy prefer a short line to the tablebases
# The factors by which a child's number may exceed its sibling's before the search switches: 1 + epsilon.
_ATTACKER_MARGIN = 1.9
_DEFENDER_MARGIN = 1.3
# The least factors by which a child's numbers may grow in one visit. They limit the repeated expansions.
_MIN_PHI_GROWTH = 1.01
_MIN_DELTA_GROWTH = 1.6
_LIKELY_PROOF_RATIO = 16


@inline
def _is_draw_on_path(state: ProofState, key: int, ply: int, quiet_plies: int) -> bool:
    if quiet_plies >= DRAW_PLIES or ply >= MAX_PROOF_PLY - 1:
        return True
    for earlier_ply in range(ply - _MIN_CYCLE_PLIES, max(ply - quiet_plies, 0) - 1, -2):
        if state.path_keys[earlier_ply] == key:
            return True
    return False


@inline
def _count_quiet_plies(position: Position, move: int, quiet_plies: int) -> int:
    return quiet_plies + 1 if is_reversible(position, move) else 0


@inline
def load_children(state: ProofState, position: Position, ply: int) -> int:
    """Fill the rows `ply` of `state` with the moves and their table entries, and return the move count."""
    goal = get_goal(state)
    crowning = get_search_state(state).crowning
    move_count = generate_moves(position, state.moves[ply])
    for index in range(move_count):
        key = compute_key(apply_move(position, state.moves[ply, index], crowning))
        state.child_keys[ply, index] = key
        table.prefetch_slot(goal.table_address, goal.slot_count, key)
    for index in range(move_count):
        state.child_entries[ply, index] = load_entry(state, state.child_keys[ply, index])
    return move_count


@inline
def get_move_cost(position: Position, move: int, child_entry: int) -> int:
    """Return the `get_cost` that a position has if `move` is the only one in its proof or disproof."""
    return get_cost(child_entry) + 1 if child_entry & DISPROVEN or is_reversible(position, move) else 0


@inline
def _create_solved_entry(
    state: ProofState, position: Position, ply: int, move_count: int, status: int, is_success: bool
) -> int:
    """Return the entry of a position with `status`, which `is_success` for the side to move or not."""
    cost = MAX_COST if is_success else 0
    for index in range(move_count):
        child_entry = state.child_entries[ply, index]
        if child_entry & status:
            move_cost = get_move_cost(position, state.moves[ply, index], child_entry)
            if is_success:
                cost = min(cost, move_cost)
            else:
                cost = max(cost, move_cost) if status == PROVEN else cost + move_cost
    return status | min(cost, MAX_COST)


@inline
def _sum_numbers(entries: RecordArray, move_count: int, is_attacker: bool) -> tuple[int, float, float, float]:
    """Return the index of the child with the least phi, that phi, the second least, and the delta sum."""
    best_index = 0
    phi = math.inf
    second_phi = math.inf
    delta = 0.0
    for index in range(move_count):
        child_phi, child_delta = get_numbers(entries[index], is_attacker)
        second_phi = min(second_phi, max(phi, child_phi))
        delta += child_delta
        if child_phi < phi:
            phi = child_phi
            best_index = index
    return best_index, phi, second_phi, delta


@inline
def _claim_child(state: ProofState, ply: int, move_count: int, best_index: int) -> int:
    """Mark an unsolved child as busy, `best_index` if possible. Return its index, or `_NO_CHILD`."""
    search_state = get_search_state(state)
    if try_mark_busy(search_state, state.child_keys[ply, best_index]):
        return best_index
    for index in range(move_count):
        if not state.child_entries[ply, index] & SOLVED and try_mark_busy(
            search_state, state.child_keys[ply, index]
        ):
            return index
    return _NO_CHILD


@inline
def _widen_limit(limit: float, min_limit: float) -> float:
    """Return the greater of two limits, or infinity if a stored number could not reach it."""
    limit = max(limit, min_limit)
    return limit if limit < MAX_NUMBER else math.inf


@recursive(INT(PROOF_STATE_TYPE, POSITION, INT, INT, _FLOAT, _FLOAT))
def search_node(
    state: ProofState, position: Position, ply: int, quiet_plies: int, phi_limit: float, delta_limit: float
) -> int:
    """Search until `position` is solved or one of its numbers reaches its limit, and return its entry.

    The caller stores the entry. It is `MISSING` if the search stopped before it had evaluated every move.
    """
    search_state = get_search_state(state)
    start_nodes = search_state.nodes
    search_state.nodes += 1
    is_attacker = position.side == get_goal(state).attacker
    success = PROVEN if is_attacker else DISPROVEN
    state.path_keys[ply] = compute_key(position)
    move_count = load_children(state, position, ply)
    moves = state.moves[ply]
    keys = state.child_keys[ply]
    entries = state.child_entries[ply]

    # Step 1. Apply the draw rules to the unsolved children.
    for index in range(move_count):
        child_quiet_plies = _count_quiet_plies(position, moves[index], quiet_plies)
        if not entries[index] & SOLVED and _is_draw_on_path(state, keys[index], ply + 1, child_quiet_plies):
            entries[index] = _DRAW_ON_PATH
        if entries[index] & success:
            return _create_solved_entry(state, position, ply, move_count, success, True)

    # Step 2. Evaluate the new children. One with a forced jump is expanded, since its piece count will fall.
    # An estimate is as fast to compute as to load, so it is not stored.
    for index in range(move_count):
        if entries[index] != MISSING:
            continue
        search_state.nodes += 1
        child = apply_move(position, moves[index], search_state.crowning)
        jumpers = find_jumpers(child)
        entry = probe_leaf(state, child, jumpers)
        if entry == MISSING and MUST_JUMP and jumpers:
            child_quiet_plies = _count_quiet_plies(position, moves[index], quiet_plies)
            entry = search_node(state, child, ply + 1, child_quiet_plies, 0.0, 0.0)
        if entry == MISSING:
            entries[index] = estimate_numbers(state, child, jumpers)
        else:
            entries[index] = store_entry(state, keys[index], entry, False)
        if entries[index] & success:
            return _create_solved_entry(state, position, ply, move_count, success, True)
        if should_abort(search_state):
            return MISSING

    while True:
        # Step 3. The side to move needs one child to succeed, and fails only if all of them fail.
        best_index, phi, second_phi, delta = _sum_numbers(entries, move_count, is_attacker)
        if not phi or not delta:
            status = SOLVED ^ success if phi else success
            return _create_solved_entry(state, position, ply, move_count, status, not phi)
        proof_number, disproof_number = (phi, delta) if is_attacker else (delta, phi)
        if phi >= phi_limit or delta >= delta_limit or should_abort(search_state):
            is_long = search_state.nodes - start_nodes >= _LONG_SEARCH_NODES
            return pack_numbers(proof_number, disproof_number) | (LONG_SEARCH if is_long else 0)

        # Step 4. Where the side to move probably fails, every child needs a search, so threads divide them.
        claimed_index = _NO_CHILD
        is_proof_likely = proof_number * _LIKELY_PROOF_RATIO < disproof_number
        if search_state.is_multithreaded and is_attacker != is_proof_likely:
            claimed_index = _claim_child(state, ply, move_count, best_index)
        child_index = best_index if claimed_index == _NO_CHILD else claimed_index

        # Step 5. Search the child until this node reaches a limit, or another child is better by a margin.
        child_phi, child_delta = get_numbers(entries[child_index], is_attacker)
        margin = _ATTACKER_MARGIN if is_attacker else _DEFENDER_MARGIN
        min_phi_growth = _MIN_PHI_GROWTH if child_index == best_index else margin
        entry = search_node(
            state,
            apply_move(position, moves[child_index], search_state.crowning),
            ply + 1,
            _count_quiet_plies(position, moves[child_index], quiet_plies),
            _widen_limit(delta_limit - delta + child_delta, child_delta * _MIN_DELTA_GROWTH),
            _widen_limit(min(phi_limit, second_phi * margin), child_phi * min_phi_growth),
        )
        if claimed_index != _NO_CHILD:
            clear_busy(search_state, keys[child_index])
        if entry != MISSING:
            entries[child_index] = store_entry(state, keys[child_index], entry, False)

        # Step 6. Reload the other children, which transpositions and other threads may have changed.
        for index in range(move_count):
            if not entries[index] & SOLVED:
                entries[index] = load_entry(state, keys[index]) or entries[index]


@kernel(VOID(INT, INT))
def search_root(address: int, quiet_plies: int) -> None:
    """Search the root of the thread's `SearchState` until it is solved or the search stops."""
    state: ProofState = cast_to_record(address, PROOF_STATE)
    root = get_root_position(get_search_state(state))
    entry = search_node(state, root, 0, quiet_plies, math.inf, math.inf)
    if entry != MISSING:
        store_entry(state, compute_key(root), entry, False)
