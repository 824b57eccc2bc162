"""The entry of a position that has not been expanded: its exact result, or estimated proof numbers."""

import math
from typing import NamedTuple

import numpy as np

from crownhead.jit import inline, popcount, subroutine
from crownhead.proof.kernels.entries import DISPROVEN, LEAF, MISSING, PROVEN, pack_numbers
from crownhead.proof.kernels.state import ProofState, get_goal, get_search_state
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import GRID
from crownhead.rules.movegen import find_jumpers, flip_turn, generate_steps
from crownhead.search.constants import INFINITY, NO_VALUE
from crownhead.search.kernels.quiescence import evaluate_position, probe_exact_value, search_quiescence
from crownhead.search.kernels.tablebase_probe import probe_tablebase


class _Features(NamedTuple):
    """The terms of a linear model of a number's binary logarithm, or their weights."""

    constant: float
    attacker_excess: float  # the side's pieces beyond half of the largest tablebase
    defender_excess: float
    defender_kings: float
    lead: float  # the attacker's score in men if it is positive, and otherwise 0
    deficit: float  # likewise if it is negative
    small_lead: float  # rises from 0 to 1, mostly within the first half man of `lead`
    is_attacker_to_move: float
    defender_mobility: float
    defender_advance: float  # the rows by which the defender's pieces are past the middle
    has_threat: float  # whether the side that has just moved threatens a jump


# These weights were tuned by SPSA, to minimize the nodes of English proofs from 10 to 14 pieces.
_PROOF_WEIGHTS = _Features(8.0, 0.7, 1.2, 0.3, -2.6, -3.7, -3.0, 0.0, 0.15, 0.0, -0.5)
_DISPROOF_WEIGHTS = _Features(6.0, 2.4, 0.6, 0.5, 3.2, 0.8, 0.0, 1.2, -0.24, 0.14, -0.7)
_MAX_SCORE_MEN = 3.0
_SMALL_LEAD_MEN = 0.25
_TYPICAL_MOBILITY = 6
_MAX_MOBILITY = 14  # flying kings would otherwise outweigh every other term
_ROWS = np.array(GRID.rows)
_ROW_COUNT = GRID.size


@subroutine
def probe_leaf(state: ProofState, position: Position, jumpers: int) -> int:
    """Return the entry of a finished game or a tablebase position, or else `MISSING`."""
    search_state = get_search_state(state)
    if jumpers:
        value = probe_tablebase(search_state, position, 0, 0, 0, False)
    else:
        value = probe_exact_value(search_state, position, 0, 0, 0, False)
    if value == NO_VALUE:
        return MISSING
    is_win = value > 0 if position.side == get_goal(state).attacker else value < 0
    return LEAF | (PROVEN if is_win else DISPROVEN)


@inline
def _compute_advance(position: Position) -> int:
    """Return the `defender_advance` of the side to move. A king counts as a man on the crowning row."""
    own, _, kings, side = position
    advance = popcount(own & kings) * (_ROW_COUNT - 1) - popcount(own) * (_ROW_COUNT // 2 - 1)
    for row in range(_ROW_COUNT):
        advance += popcount(own & ~kings & _ROWS[row]) * (_ROW_COUNT - 1 - row if side else row)
    return int(advance)


@inline
def _compute_number(features: _Features, weights: _Features) -> float:
    logarithm = 0.0
    for index in range(len(features)):
        logarithm += features[index] * weights[index]
    return math.exp(logarithm * math.log(2.0))


@subroutine
def estimate_numbers(state: ProofState, position: Position, jumpers: int) -> int:
    """Return an unsolved entry that estimates the sizes of the proof and the disproof of `position`."""
    search_state = get_search_state(state)
    if jumpers:
        value = search_quiescence(search_state, position, jumpers, 0, -INFINITY, INFINITY)
    else:
        value = evaluate_position(search_state, position)
    is_attacker = position.side == get_goal(state).attacker
    score = max(-_MAX_SCORE_MEN, min((value if is_attacker else -value) / 100, _MAX_SCORE_MEN))
    lead = max(score, 0.0)
    defender_view = flip_turn(position) if is_attacker else position
    side_limit = search_state.probe_max_pieces / 2
    mobility = min(generate_steps(defender_view, search_state.moves[0]), _MAX_MOBILITY)
    features = _Features(
        constant=1.0,
        attacker_excess=max(popcount(defender_view.opponent) - side_limit, 0.0),
        defender_excess=max(popcount(defender_view.own) - side_limit, 0.0),
        defender_kings=float(popcount(defender_view.own & position.kings)),
        lead=lead,
        deficit=min(score, 0.0),
        small_lead=lead / (lead + _SMALL_LEAD_MEN),
        is_attacker_to_move=1.0 if is_attacker else 0.0,
        defender_mobility=float(mobility - _TYPICAL_MOBILITY),
        defender_advance=float(_compute_advance(defender_view)),
        has_threat=1.0 if find_jumpers(flip_turn(position)) else 0.0,
    )
    return pack_numbers(
        _compute_number(features, _PROOF_WEIGHTS), _compute_number(features, _DISPROOF_WEIGHTS)
    )
