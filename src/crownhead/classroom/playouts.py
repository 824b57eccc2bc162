"""Random playouts for MCTS. They take nearly all of its time in Python, so they are compiled."""

import random
from typing import TYPE_CHECKING

from crownhead.rules import Board, Color
from crownhead.rules.board import compute_draw_counters, get_board_position, get_board_rules
from crownhead.rules.compiled import KernelModule, kernels_for

if TYPE_CHECKING:
    from crownhead.classroom import playout_kernel


class _PlayoutKernels(KernelModule):
    module = "classroom.playout_kernel"
    if TYPE_CHECKING:
        find_winning_side = staticmethod(playout_kernel.find_winning_side)


def play_random_game(board: Board, rng: random.Random) -> Color | None:
    """Return the winner after uniformly random moves from `board`, or None for a draw.

    It leaves `board` unchanged, and ignores repetitions after the first move. Otherwise it is equivalent to:

        while not board.outcome():
            board.push(rng.choice(board.legal_moves))
        return board.outcome().winner
    """
    if outcome := board.outcome():
        return outcome.winner
    rules = get_board_rules(board)
    side = kernels_for(rules, _PlayoutKernels).find_winning_side(
        *get_board_position(board),
        compute_draw_counters(board),
        rules.crowning_mask,
        rng.getrandbits(63),
        board.generator.allocate_move_list(),
    )
    return None if side < 0 else (Color.BLACK, Color.WHITE)[side]
