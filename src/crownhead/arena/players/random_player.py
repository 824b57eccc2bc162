"""`RandomPlayer`: the zero point of the rating scale."""

import random

from crownhead.arena.game import Player, Reply
from crownhead.rules import Board


class RandomPlayer(Player):
    """Chooses uniformly among the legal moves."""

    name = "random"

    def __init__(self) -> None:
        self._rng = random.Random()

    def new_game(self, seed: int) -> None:
        self._rng.seed(seed)

    def choose(self, board: Board) -> Reply:
        return Reply(self._rng.choice(board.legal_moves))
