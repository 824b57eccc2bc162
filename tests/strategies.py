"""Hypothesis strategies for reachable boards."""

import random

from hypothesis import strategies as st

from crownhead import Board


@st.composite
def played_boards(draw, variant="english", max_plies=90):
    """Draw an unfinished game of up to `max_plies` random moves."""
    rng = random.Random(draw(st.integers()))
    board = Board(variant=variant)
    for _ in range(draw(st.integers(0, max_plies))):
        board.push(rng.choice(board.legal_moves))
        if board.outcome():
            board.pop()
            break
    return board
