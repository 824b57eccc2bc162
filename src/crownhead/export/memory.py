"""The memory layout of an exported engine: one `Host` record, followed by the transposition table."""

from typing import Annotated, Any, Protocol

import numpy as np

from crownhead.endgame.format.dimensions import SIDE_CODE_COUNT
from crownhead.endgame.format.records import DIRECTORY_ENTRY, PROBE_CONTEXT, VALUE_CACHE_BITS
from crownhead.evaluation import Network
from crownhead.evaluation.nnue.inference import create_workspace_dtype
from crownhead.jit.memory import CACHE_LINE_BYTES
from crownhead.jit.records import RecordArray, create_dtype
from crownhead.rules.compiled import RULES
from crownhead.rules.move_encoding import MAX_MOVES, MAX_ROUTES, ROUTE_LOG_ROW_BYTES
from crownhead.search.constants import MAX_PLY
from crownhead.search.kernels.signals import SIGNAL_WORDS
from crownhead.search.kernels.skill import SKILL, SKILL_TT_WORDS, Skill
from crownhead.search.kernels.state import STATE, SearchState

WORKSPACE = create_workspace_dtype(Network.default(RULES.name).width, RULES.grid)
# A route is two zero-terminated arrays: the squares that the piece visits, and the squares that it captures.
ROUTE_BYTES = 2 * ROUTE_LOG_ROW_BYTES
_MAX_MOVES = MAX_MOVES[RULES.grid]
_MAX_ROUTES = MAX_ROUTES[RULES.grid]

_Double = Annotated[float, np.float64]


class Request(Protocol):
    """The limits of a search, in the order in which `crownhead_begin` writes them. 0 means unset."""

    depth: _Double
    nodes: _Double
    time: _Double
    clock: _Double
    increment: _Double
    moves_to_go: _Double
    level: _Double
    lines: _Double
    seed: _Double
    book: _Double
    endgames: _Double
    slice: _Double


REQUEST = create_dtype(Request)


class Host(Protocol):
    """The whole state of an exported engine. Flags are integers."""

    network: Annotated[Any, WORKSPACE]  # `crownhead_new` copies the NNUE to offset 0
    state: Annotated[SearchState, STATE]
    skill_state: Annotated[SearchState, STATE]  # for the skill-limited search of the lower levels
    skill_tt: Annotated[RecordArray, np.int64, (SKILL_TT_WORDS,)]
    skill: Annotated[Skill, SKILL]
    signals: Annotated[RecordArray, np.int64, (SIGNAL_WORDS,)]
    tablebases: Annotated[Any, PROBE_CONTEXT]
    tablebase_directory: Annotated[RecordArray, DIRECTORY_ENTRY, (SIDE_CODE_COUNT * SIDE_CODE_COUNT,)]
    tablebase_cache: Annotated[RecordArray, np.int64, (1 << VALUE_CACHE_BITS,)]

    # The legal moves of the root, or of a position in a PV. `routes.list_routes` fills these fields.
    move_count: int
    move_codes: Annotated[RecordArray, np.int64, (_MAX_ROUTES,)]
    move_order: Annotated[RecordArray, np.int64, (_MAX_ROUTES,)]
    route_log: Annotated[RecordArray, np.int8, ((1 + _MAX_ROUTES) * ROUTE_LOG_ROW_BYTES,)]
    routes: Annotated[RecordArray, np.uint8, (_MAX_ROUTES, ROUTE_BYTES)]

    # The current search, and its best lines so far.
    request: Annotated[Request, REQUEST]
    is_searching: int
    restart_count: int  # how often a time slice has interrupted the current iteration
    uses_endgames: int  # whether the lines come from a search that probes the tablebases
    evaluation_noise: int
    previous_best_move: int  # of the last completed iteration
    previous_best_value: int
    depth: int
    nodes: int
    line_count: int
    values: Annotated[RecordArray, np.int64, (_MAX_MOVES,)]
    line_lengths: Annotated[RecordArray, np.int64, (_MAX_MOVES,)]
    lines: Annotated[RecordArray, np.int64, (_MAX_MOVES, MAX_PLY)]


HOST = create_dtype(Host)
HOST_BYTES = HOST.itemsize + -HOST.itemsize % CACHE_LINE_BYTES


def get_field_offset(field: str, record: np.dtype[np.void] = HOST) -> int:
    assert record.fields
    return record.fields[field][1]
