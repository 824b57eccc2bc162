"""Conversion of self-play records to labelled training examples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead.evaluation.nnue.architecture import MAN_SCORE
from crownhead.evaluation.nnue.piece_values import PieceValues
from crownhead.rules.bitboard import EIGHT, TEN, Grid
from crownhead.search.constants import MATE, MIN_MATE, MIN_WIN, TABLEBASE_WIN
from crownhead.training.nnue.records import Records

# A row holds the masks of own men, opposing men, own kings and opposing kings, from the perspective of the
# side to move, and then the bits of a float32 label. A mask takes one word, or two on the 10x10 board.
Examples = NDArray[np.uint32]

# TD(lambda): the weight of the next position's label, and the horizon in plies. A move takes longer to show
# its effect on the 10x10 board, where a lambda near 0.95 is about 15 Elo stronger than 0.75.
_TD_PARAMETERS = {EIGHT: (0.75, 30), TEN: (0.95, 70)}
_REVERSED_BYTES = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")

# Beyond a lead of `_CERTAIN_LEAD` men the result is certain, and a higher label means a nearer win.
_CERTAIN_LEAD = 2.0
_CERTAIN_WIN_SLOPE = 0.15
_MAX_WIN_PLIES = 90  # All wins at this distance or more get the same label.
_SCORE_PER_PLY = 4
_WDL_WIN_PLIES = 70  # The distance assumed for a tablebase win that has no DTM.
_WIN_DECAY_PER_PLY = 0.02  # Makes the later of two certain wins worth less.


def convert_lead_to_label(lead: Any, xp: Any = np) -> Any:
    """Return the label for `lead` in men: the expected result in [-1, 1], plus a bonus for a certain win.

    This defines the network's scale: a lead of one man has the label 0.76. `xp` is `numpy` or `jax.numpy`.
    """
    return xp.tanh(lead) + _CERTAIN_WIN_SLOPE * (lead - xp.clip(lead, -_CERTAIN_LEAD, _CERTAIN_LEAD))


def compute_leads(records: Records, piece_values: PieceValues) -> NDArray[np.float32]:
    """Return the scores in men. A proven win is `_CERTAIN_LEAD`, plus bonuses for material and proximity."""
    scores = records["score"].astype(np.int32)
    black, white, kings = records["black"], records["white"], records["kings"]
    piece_difference = _count_pieces(black) - _count_pieces(white)
    king_difference = _count_pieces(black & kings) - _count_pieces(white & kings)
    black_material = (
        piece_values.man * piece_difference + (piece_values.king - piece_values.man) * king_difference
    )
    is_black_winning = (records["turn"] == 0) == (scores > 0)
    material_bonus = np.maximum(np.where(is_black_winning, black_material, -black_material), 0)
    magnitudes = np.abs(scores)
    plies = np.where(magnitudes >= MIN_MATE, MATE - magnitudes, TABLEBASE_WIN - magnitudes + _WDL_WIN_PLIES)
    proximity_bonus = _SCORE_PER_PLY * np.maximum(_MAX_WIN_PLIES - plies, 0)
    win_scores = MAN_SCORE * _CERTAIN_LEAD + material_bonus + proximity_bonus
    leads = np.where(magnitudes >= MIN_WIN, np.sign(scores) * win_scores, scores) / MAN_SCORE
    return leads.astype(np.float32)


def compute_labels(records: Records, piece_values: PieceValues, grid: Grid) -> NDArray[np.float32]:
    """Return TD(lambda) labels: each search score blended with the later scores, and finally the result.

    The trace is cut at a random move, because the play after it says nothing about the position before it.
    """
    td_lambda, horizon = _TD_PARAMETERS[grid]
    search_labels = convert_lead_to_label(compute_leads(records, piece_values))
    is_undecided_end = records["last"] & (np.abs(search_labels) < 1)
    search_labels = np.where(is_undecided_end, (search_labels + records["result"]) / 2, search_labels)
    # A position with a jump takes the next label in full, because a forced move is barely searched.
    next_weights = np.where(records["jump"], np.float32(1), np.float32(td_lambda))
    next_weights[records["last"] | records["random"]] = 0
    own_terms = (1 - next_weights) * search_labels
    labels: NDArray[np.float32] = search_labels.astype(np.float32)
    for _ in range(horizon):
        next_labels = labels[1:] - _WIN_DECAY_PER_PLY * (labels[1:] - labels[1:].clip(-1, 1))
        labels[:-1] = own_terms[:-1] - next_weights[:-1] * next_labels
    return labels


def create_examples(records: Records, piece_values: PieceValues, grid: Grid) -> Examples:
    """Return an example for each position without a jump, because the search evaluates only those."""
    is_quiet = ~records["jump"]
    labels = compute_labels(records, piece_values, grid)[is_quiet]
    records = records[is_quiet]
    black, white, kings = (np.ascontiguousarray(records[name]) for name in ("black", "white", "kings"))
    square_count = len(grid.squares)
    first_row = (1 << grid.row_length) - 1
    # The network treats a man on its crowning row as a king.
    kings = kings | black & first_row << square_count - grid.row_length | white & first_row
    is_white_turn = records["turn"] == 1
    own = np.where(is_white_turn, _reverse_bits(white, square_count), black)
    opponent = np.where(is_white_turn, _reverse_bits(black, square_count), white)
    kings = np.where(is_white_turn, _reverse_bits(kings, square_count), kings)
    pieces = np.stack([own & ~kings, opponent & ~kings, own & kings, opponent & kings], 1)
    return np.column_stack([pieces.view(np.uint32), labels.view(np.uint32)])


def _count_pieces(masks: Any) -> NDArray[np.int32]:
    return np.asarray(np.bitwise_count(masks), np.int32)


def _reverse_bits(masks: NDArray[Any], bit_count: int) -> NDArray[Any]:
    reversed_words = _REVERSED_BYTES[masks.view(np.uint8)].view(masks.dtype).byteswap()
    return np.asarray(reversed_words >> 8 * masks.itemsize - bit_count)
