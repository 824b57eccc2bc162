"""The records that the verifier's kernel shares with its host, and the kernel's result codes."""

from typing import Annotated, Protocol

import numpy as np

from crownhead.jit.records import RecordArray, create_dtype

UNFINISHED, VALID, MISSING_MOVE, ILLEGAL_MOVE, WRONG_RESULT, CYCLE, DRAW_RULE = range(7)
NO_ROW = -1


class Walk(Protocol):
    """A depth-first walk over one strategy. Each `_address` field points to an array."""

    side: int  # the strategy's owner
    claims_win: int
    crowning: int
    probe_address: int
    probe_context: int
    row_count: int
    positions_address: int
    moves_address: int
    repeated_count: int
    repeated_address: int  # the positions whose next occurrence draws the game, four words each
    visits_address: int  # `2 * row_count` records of `VISIT`
    frames_address: int  # `row_count + 1` records of `FRAME`
    frame_count: int
    position: Annotated[RecordArray, np.int64, (4,)]  # the position that was examined last


class Frame(Protocol):
    """A position on the current path with the owner's opponent to move."""

    own: int
    opponent: int
    kings: int
    counters: int
    row: int  # the row whose move led here
    reply_index: int


class Visit(Protocol):
    """The draw counters with which a row was verified."""

    counters: int
    row_number: Annotated[int, np.int32]  # one more than the row's index, so that 0 marks an unused record
    is_on_path: Annotated[int, np.int32]


WALK = create_dtype(Walk)
FRAME = create_dtype(Frame)
VISIT = create_dtype(Visit)
