"""`GoalSearch`: the host's state for the question whether one side can force a win."""

import numpy as np

from crownhead.jit import allocate_aligned
from crownhead.proof.kernels.entries import DISPROVEN, LEAF, PROVEN, SOLVED
from crownhead.proof.kernels.records import GOAL, NO_PARENT, QUEUE_ITEM
from crownhead.proof.kernels.table import mark_root
from crownhead.proof.strategy import Strategy, create_strategy
from crownhead.proof.table import ProofTable
from crownhead.rules import Board, Color
from crownhead.rules.bitboard import Position
from crownhead.rules.board import get_board_position, get_board_rules, list_repeated_positions
from crownhead.rules.hashing import hash_position_unpacked
from crownhead.rules.move_encoding import MAX_MOVES

# The shares of the memory budget. Two goals run at once, and one array at a time is copied to resize it.
_TABLE_SHARE = 1 / 4
_QUEUE_SHARE = 1 / 12
_INITIAL_QUEUE_CAPACITY = 1 << 10


class GoalSearch:
    """The search alternates between df-pn, until the root is solved, and passes that extract a strategy."""

    def __init__(self, board: Board, attacker: Color, memory: int, thread_count: int) -> None:
        self.attacker = attacker
        self.table = ProofTable(int(memory * _TABLE_SHARE))
        self.pass_number = 0
        self.retraction_count = 0
        """The number of disproofs that the current pass has retracted."""
        self._root = get_board_position(board)
        self._buffer = allocate_aligned(1, GOAL)
        self._record = self._buffer[0]
        self.address: int = self._buffer.ctypes.data
        self._record["attacker"] = attacker.value
        self._queue = np.zeros(0, QUEUE_ITEM)
        self._max_queue_capacity = int(memory * _QUEUE_SHARE) // QUEUE_ITEM.itemsize
        # Each thread may finish one item after the queue reaches its capacity.
        self._queue_margin = thread_count * MAX_MOVES[get_board_rules(board).grid]
        draws = [
            (_compute_key(position), DISPROVEN | LEAF)
            for position in list_repeated_positions(board)
            if position != self._root
        ]
        self.table.insert_slots(np.array(draws, np.int64).reshape(-1, 2))

    @property
    def is_extracting(self) -> bool:
        return bool(self._record["root_status"])

    def prepare_slice(self) -> bool:
        """Make room for the next slice, and return False if the memory budget does not allow it."""
        record = self._record
        if not self.table.make_room():
            return False
        record["table_address"] = self.table.slots.ctypes.data
        record["slot_count"] = len(self.table.slots)
        if record["queue_length"] >= record["queue_capacity"]:
            capacity = min(max(2 * record["queue_length"], _INITIAL_QUEUE_CAPACITY), self._max_queue_capacity)
            if capacity <= record["queue_length"]:
                return False
            previous_items = self._queue[: record["queue_length"]]
            self._queue = np.zeros(capacity + self._queue_margin, QUEUE_ITEM)
            self._queue[: len(previous_items)] = previous_items
            record["queue_address"] = self._queue.ctypes.data
            record["queue_capacity"] = capacity
        return True

    def finish_slice(self) -> Strategy | None:
        """Start the next phase if the current one is over. Return the strategy once a pass has found it."""
        record = self._record
        status = self._visit_root()
        # After a retraction the pass restarts, or it would go on repairing lines that the strategy has left.
        if status and status == record["root_status"] and not self.retraction_count:
            is_finished = record["finished_count"] == record["queue_length"]
            return self._create_strategy(status) if is_finished else None
        record["root_status"] = status
        record["started_count"] = record["finished_count"] = record["queue_length"] = 0
        if status:
            self.pass_number += 1
            record["pass_number"] = self.pass_number
            self._visit_root()
            self._queue[0] = *self._root, NO_PARENT, 0, 0, 0
            record["queue_length"] = 1
            self.retraction_count = 0
        return None

    def _visit_root(self) -> int:
        slots = self.table.slots
        return mark_root(slots.ctypes.data, len(slots), _compute_key(self._root), self.pass_number) & SOLVED

    def _create_strategy(self, status: int) -> Strategy:
        items = self._queue[: self._record["queue_length"]]
        items = items[items["next_opponent"] != 0]
        before = np.column_stack([items["own"], items["opponent"], items["kings"]])
        after = np.column_stack([items["next_opponent"], items["next_own"], items["next_kings"]])
        if status == PROVEN:
            return create_strategy(self.attacker, "win", before, after)
        return create_strategy(self.attacker.opponent, "draw", before, after)


def _compute_key(position: Position) -> int:
    return hash_position_unpacked(*position) | 1
