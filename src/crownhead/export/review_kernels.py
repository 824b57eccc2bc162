"""The kernels that the site's review calls through `sources/review.c`.

Each takes the address of a `ReviewWorkspace`. It reads its arguments from `operands`, and overwrites them
with its results. `site/review/kernels.js` is the other side of this interface.
"""

from typing import Annotated, Any, Protocol

import numpy as np

from crownhead.endgame.format.values import DTM
from crownhead.endgame.probe.draw_rule_search import SEARCH_STATE, is_pv_in_time, search_draw_rules
from crownhead.endgame.probe.lookup import evaluate_distance
from crownhead.export.memory import HOST, Host
from crownhead.export.routes import list_routes
from crownhead.jit import call_address, cast_to_record, inline, subroutine
from crownhead.jit.records import RecordArray, create_dtype
from crownhead.review import classification
from crownhead.rules.bitboard import Position
from crownhead.rules.compiled import RULES
from crownhead.rules.draw_counters import get_draw_clock, get_quiet_plies, init_draw_counters
from crownhead.rules.hashing import hash_position
from crownhead.rules.move_encoding import MAX_ROUTES
from crownhead.rules.movegen import apply_move
from crownhead.search.kernels.state import SearchState, get_root_position
from crownhead.search.wdl_model import WdlModel, get_wdl_model, predict_wdl_sign

_MARGIN, _SPREAD = get_wdl_model(RULES)
_POSITION_FIELD_COUNT = 4  # in the results of `describe_position`, before those of the moves
_PLAN_FIELD_COUNT = 3  # in the arguments of `set_root_plan`, before the move indices
_OPERAND_COUNT = _POSITION_FIELD_COUNT + 2 * MAX_ROUTES[RULES.grid]


class ReviewWorkspace(Protocol):
    """The memory that a review needs in addition to the `Host`."""

    operands: Annotated[RecordArray, np.float64, (_OPERAND_COUNT,)]  # at offset 0
    host_address: int
    network_evaluation_address: int
    distance_evaluation_address: int
    draw_search: Annotated[Any, SEARCH_STATE, (1,)]


_WORKSPACE = create_dtype(ReviewWorkspace)
_WORKSPACE_BYTES = _WORKSPACE.itemsize


@inline
def _get_workspace(address: int) -> ReviewWorkspace:
    workspace: ReviewWorkspace = cast_to_record(address, _WORKSPACE)
    return workspace


@inline
def _get_host(address: int) -> Host:
    host: Host = cast_to_record(_get_workspace(address).host_address, HOST)
    return host


@inline
def _get_model() -> WdlModel:
    return WdlModel(_MARGIN, _SPREAD)


@inline
def _probe_position(state: SearchState, position: Position) -> int:
    own, opponent, kings, side = position
    if not opponent:
        return 0
    return int(call_address(state.probe_address, state.probe_context, own, opponent, kings, side))


@subroutine
def get_workspace_size() -> int:
    return _WORKSPACE_BYTES


@subroutine
def init_workspace(address: int, host_address: int, network_address: int, distance_address: int) -> None:
    """Attach a zeroed workspace to a `Host`, and to the addresses of its two evaluation functions."""
    workspace = _get_workspace(address)
    workspace.host_address = host_address
    workspace.network_evaluation_address = network_address
    workspace.distance_evaluation_address = distance_address


@subroutine
def describe_position(address: int) -> None:
    """Write the root's draw clock, quiet plies, whether its counters are reset, and its probe result.

    Two results follow for each legal move: the index of the first route with the same move code, and the
    probe result of the next position. A probe result has the format of `probe_for_search`.
    """
    workspace = _get_workspace(address)
    host = _get_host(address)
    state = host.state
    position = get_root_position(state)
    counters = state.root_draw_counters
    operands = workspace.operands
    operands[0] = get_draw_clock(counters)
    operands[1] = get_quiet_plies(counters)
    operands[2] = int(counters == init_draw_counters(position, 0))
    operands[3] = _probe_position(state, position)
    for index in range(list_routes(workspace.host_address, position)):
        move = host.move_codes[host.move_order[index]]
        first_index = 0
        while host.move_codes[host.move_order[first_index]] != move:
            first_index += 1
        offset = _POSITION_FIELD_COUNT + 2 * index
        operands[offset] = first_index
        operands[offset + 1] = _probe_position(state, apply_move(position, move, state.crowning))


@subroutine
def set_root_plan(address: int) -> None:
    """Apply a `RootPlan` to the search that `start_search` has just prepared.

    The arguments are whether to probe the tablebases, whether a draw rule is near, the number of root moves,
    and the index of each among the legal moves.
    """
    workspace = _get_workspace(address)
    host = _get_host(address)
    state = host.state
    operands = workspace.operands
    state.fast_probe_max_pieces = host.tablebases.pieces
    state.probe_max_pieces = host.tablebases.pieces if operands[0] else 0
    state.is_draw_rule_near = int(operands[1])
    if state.is_draw_rule_near:
        state.evaluate_address = workspace.distance_evaluation_address
        state.evaluate_context = state.probe_context
    else:
        state.evaluate_address = workspace.network_evaluation_address
        state.evaluate_context = workspace.host_address
    state.root_move_count = int(operands[2])
    for index in range(state.root_move_count):
        state.root_moves[index] = host.move_codes[host.move_order[int(operands[_PLAN_FIELD_COUNT + index])]]


@subroutine
def reset_draw_search(address: int) -> None:
    """Clear the state of the draw-rule search. The argument is its limit of probes."""
    workspace = _get_workspace(address)
    search = workspace.draw_search[0]
    search.context = _get_host(address).state.probe_context
    search.metric = DTM
    search.probes_left = int(workspace.operands[0])
    search.repeated_count = 0
    for index in range(len(search.cache)):
        search.cache[index, 0] = 0


@subroutine
def add_repeated_position(address: int) -> None:
    """Make the draw-rule search treat another occurrence of the root as a draw."""
    search = _get_workspace(address).draw_search[0]
    if search.repeated_count < len(search.repeated_keys):
        position = get_root_position(_get_host(address).state)
        search.repeated_keys[search.repeated_count] = hash_position(position)
        search.repeated_count += 1


@subroutine
def check_pv_in_time(address: int) -> None:
    """Write the result of `is_pv_in_time` for the root."""
    workspace = _get_workspace(address)
    state = _get_host(address).state
    own, opponent, kings, side = get_root_position(state)
    workspace.operands[0] = is_pv_in_time(
        workspace.draw_search[:], own, opponent, kings, side, state.root_draw_counters
    )


@subroutine
def run_draw_search(address: int) -> None:
    """Write the result of `search_draw_rules` for the root. The argument is whether the winner is to move."""
    workspace = _get_workspace(address)
    state = _get_host(address).state
    own, opponent, kings, side = get_root_position(state)
    is_winners_turn = int(workspace.operands[0])
    workspace.operands[0] = search_draw_rules(
        workspace.draw_search[:], own, opponent, kings, side, state.root_draw_counters, is_winners_turn
    )


@subroutine
def evaluate_score(address: int) -> None:
    """Convert a score's key to its expected points and the sign of its predicted result."""
    operands = _get_workspace(address).operands
    operands[0] = classification.compute_points(int(operands[0]), _get_model())
    operands[1] = predict_wdl_sign(operands[0])


@subroutine
def is_key_better(address: int) -> None:
    operands = _get_workspace(address).operands
    operands[0] = int(classification.is_key_better(int(operands[0]), int(operands[1])))


@subroutine
def compute_cost(address: int) -> None:
    operands = _get_workspace(address).operands
    operands[0] = classification.compute_cost(int(operands[0]), int(operands[1]), _get_model())


@subroutine
def is_piece_loss_penalized(address: int) -> None:
    operands = _get_workspace(address).operands
    is_penalized = classification.is_piece_loss_penalized(int(operands[0]), int(operands[1]), _get_model())
    operands[0] = int(is_penalized)


@subroutine
def classify_move(address: int) -> None:
    """Write the fields of a `Classification`, the move's accuracy, and `is_decided_for_accuracy`."""
    operands = _get_workspace(address).operands
    played = int(operands[0])
    alternative = int(operands[1])
    result = classification.classify_move(played, alternative, int(operands[2]), _get_model())
    best = alternative if result.is_alternative_better else played
    operands[0] = result.verdict_index
    operands[1] = int(result.is_alternative_better)
    operands[2] = result.loss
    operands[3] = result.cost
    operands[4] = int(result.is_only_move)
    operands[5] = classification.compute_accuracy(result.cost)
    operands[6] = int(classification.is_decided_for_accuracy(played, alternative, best))


@subroutine
def compute_claim_error(address: int) -> None:
    operands = _get_workspace(address).operands
    operands[0] = classification.compute_claim_error(operands[0], operands[1])


@subroutine
def classify_retry(address: int) -> None:
    operands = _get_workspace(address).operands
    is_best = operands[4] != 0
    operands[0] = classification.classify_retry(operands[0], operands[1], operands[2], operands[3], is_best)


# The kernels by their symbols, which `sources/review.c` declares.
ENTRY_POINTS = {
    "kernel_get_workspace_size": get_workspace_size,
    "kernel_init_workspace": init_workspace,
    "kernel_evaluate_distance": evaluate_distance,
    "kernel_describe_position": describe_position,
    "kernel_set_root_plan": set_root_plan,
    "kernel_reset_draw_search": reset_draw_search,
    "kernel_add_repeated_position": add_repeated_position,
    "kernel_check_pv_in_time": check_pv_in_time,
    "kernel_run_draw_search": run_draw_search,
    "kernel_evaluate_score": evaluate_score,
    "kernel_is_key_better": is_key_better,
    "kernel_compute_cost": compute_cost,
    "kernel_is_piece_loss_penalized": is_piece_loss_penalized,
    "kernel_classify_move": classify_move,
    "kernel_compute_claim_error": compute_claim_error,
    "kernel_classify_retry": classify_retry,
}
