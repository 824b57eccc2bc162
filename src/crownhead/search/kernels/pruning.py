"""Forward pruning: razoring, reverse futility pruning, ProbCut, futility pruning and late move pruning.

Every margin grows with the depth, so a move that is pruned in one iteration is searched in a later one.
`eval_over_beta` is the static evaluation minus beta. A *sacrifice* is a move that lets the opponent jump.
"""

from crownhead.jit import inline, popcount
from crownhead.rules.bitboard import Position
from crownhead.rules.movegen import find_jumpers, flip_turn
from crownhead.search.constants import ENDGAME_MAX_PIECES
from crownhead.search.kernels.state import SearchState


@inline
def should_razor(state: SearchState, depth: int, eval_over_beta: int) -> bool:
    """Razoring: a node far below beta can recover only through a shot, which a shallower search finds too."""
    parameters = state.parameters
    return depth >= 2 and -eval_over_beta > parameters.razor_margin + parameters.razor_margin_per_ply * depth


@inline
def is_reverse_futile(state: SearchState, depth: int, eval_over_beta: int) -> bool:
    """Reverse futility pruning: near the horizon, a node far above beta is assumed to fail high."""
    parameters = state.parameters
    margin = parameters.reverse_futility_margin + parameters.reverse_futility_margin_per_ply * depth
    return depth <= parameters.reverse_futility_max_depth and eval_over_beta >= margin


@inline
def compute_probcut_margin(state: SearchState, depth: int) -> int:
    """ProbCut: return the margin by which the shallow search must beat beta at `depth`."""
    return state.parameters.probcut_margin + state.parameters.probcut_margin_per_16_plies * depth // 16


@inline
def compute_futility_margin(state: SearchState, reduced_depth: int, is_sacrifice: bool) -> int:
    """Futility pruning: return the most that a quiet move is expected to gain within `reduced_depth`."""
    parameters = state.parameters
    return (
        parameters.futility_base_margin
        + parameters.futility_depth_margin * reduced_depth
        + is_sacrifice * parameters.futility_sacrifice_margin
    )


@inline
def is_late_move(state: SearchState, depth: int, move_rank: int, is_sacrifice: bool) -> bool:
    """Late move pruning: near the horizon, a quiet move late in the ordering is unlikely to be best."""
    parameters = state.parameters
    max_move_count = parameters.lmp_move_count + parameters.lmp_move_count_per_ply * depth
    return depth <= parameters.lmp_max_depth and move_rank >= max_move_count and not is_sacrifice


@inline
def is_prunable_move(position: Position, child: Position) -> bool:
    """Return whether the move to `child` is a man's middlegame step that neither crowns nor threatens."""
    is_middlegame = popcount(position.own | position.opponent) > ENDGAME_MAX_PIECES
    return is_middlegame and child.kings == position.kings and not find_jumpers(flip_turn(child))
