"""The records that the threads of a proof search share with each other and with the host."""

from typing import Protocol

from crownhead.jit.records import create_dtype

NO_PARENT = -1


class Goal(Protocol):
    """The question whether the side `attacker` can force a win, with its table and its extraction queue."""

    queue_lock: int  # a spinlock for the queue and its counts. It is first, so its address is the record's.
    attacker: int
    table_address: int
    slot_count: int
    pass_number: int
    root_status: int  # `PROVEN` or `DISPROVEN` during an extraction pass
    queue_address: int
    queue_capacity: int
    queue_length: int
    started_count: int
    finished_count: int


class QueueItem(Protocol):
    """A position that the strategy can reach. The first four fields are those of a `Position`."""

    own: int
    opponent: int
    kings: int
    side: int
    parent_index: int
    # The position after the strategy's move. `next_opponent` is 0 if there is no such move.
    next_own: int
    next_opponent: int
    next_kings: int


GOAL = create_dtype(Goal)
QUEUE_ITEM = create_dtype(QueueItem)
