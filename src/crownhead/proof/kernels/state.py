"""The state of one thread of a proof search, and its access to the table."""

from typing import Annotated, Protocol

import numpy as np

from crownhead.jit import cast_to_record, get_record_type, inline
from crownhead.jit.records import RecordArray, create_dtype
from crownhead.proof.kernels import table
from crownhead.proof.kernels.entries import MISSING, SOLVED
from crownhead.proof.kernels.records import GOAL, Goal
from crownhead.rules.bitboard import Position
from crownhead.rules.hashing import hash_position
from crownhead.search.kernels.state import MOVE_LIST_LENGTH, STATE, SearchState

MAX_PROOF_PLY = 200


class ProofState(Protocol):
    """The state of one thread. The arrays are indexed by ply, and then by move."""

    search_address: int  # a `SearchState`, which provides the evaluation, the probes and the stop signal
    goal_address: int
    insert_count: int
    retraction_count: int
    path_keys: Annotated[RecordArray, np.int64, (MAX_PROOF_PLY,)]
    moves: Annotated[RecordArray, np.int64, (MAX_PROOF_PLY, MOVE_LIST_LENGTH)]
    child_keys: Annotated[RecordArray, np.int64, (MAX_PROOF_PLY, MOVE_LIST_LENGTH)]
    child_entries: Annotated[RecordArray, np.int64, (MAX_PROOF_PLY, MOVE_LIST_LENGTH)]


PROOF_STATE = create_dtype(ProofState)
PROOF_STATE_TYPE = get_record_type(PROOF_STATE)


@inline
def get_search_state(state: ProofState) -> SearchState:
    search_state: SearchState = cast_to_record(state.search_address, STATE)
    return search_state


@inline
def get_goal(state: ProofState) -> Goal:
    goal: Goal = cast_to_record(state.goal_address, GOAL)
    return goal


@inline
def compute_key(position: Position) -> int:
    """Return the table key of `position`. It is odd, because 0 marks an empty slot."""
    return hash_position(position) | 1


@inline
def load_entry(state: ProofState, key: int) -> int:
    goal = get_goal(state)
    return table.load_entry(goal.table_address, goal.slot_count, key)


@inline
def store_entry(state: ProofState, key: int, entry: int, retracts: bool) -> int:
    """Store `entry` as `table.update_entry` does, and return the entry that the position then has."""
    goal = get_goal(state)
    address = table.find_slot(goal.table_address, goal.slot_count, key, True)
    previous = table.update_entry(address, entry, retracts) if address else MISSING
    state.insert_count += previous == MISSING
    is_retracted = table.is_retraction(previous, entry, retracts)
    state.retraction_count += is_retracted
    return previous if previous & SOLVED and not is_retracted else entry
