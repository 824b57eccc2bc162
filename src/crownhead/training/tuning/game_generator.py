"""Generating the self-play games to which heuristic weights are fitted."""

import random
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crownhead.arena import Reply, Verdict, play_game
from crownhead.evaluation import Heuristics
from crownhead.evaluation.handcrafted.feature_names import FEATURES
from crownhead.rules import Board, Color
from crownhead.rules.variants import get_rules
from crownhead.search import Limit
from crownhead.training.tuning.matches import create_bare_player

_OPENING_PLIES = range(4, 11)
_MATERIAL_FEATURES = ("men", "kings")
_WEIGHT_NOISE = 0.3  # The standard deviation of the factor that perturbs a weight.
_DROPOUT_PROBABILITY = 0.1
_NO_PROGRESS_PLIES = 24
_WINNING_PIECE_LEAD = 4


class TrainingSample(NamedTuple):
    """One game from Black's perspective: a feature row per quiet position, and the result (1, 0.5 or 0)."""

    features: NDArray[np.float64]
    result: float


@dataclass(frozen=True)
class GameGenerator:
    """Plays one game per seed, between two random perturbations of `heuristics`."""

    heuristics: Heuristics
    limit: Limit
    variant: str

    def __call__(self, seed: int) -> tuple[int, TrainingSample]:
        rng = random.Random(seed)
        rows = []

        def record_features(board: Board, _: Reply) -> None:
            # The search evaluates only positions without a pending jump, so only those are recorded.
            if not board.outcome() and not board.legal_moves[0].is_jump:
                sign = 1 if board.turn is Color.BLACK else -1
                rows.append([sign * count for count in self.heuristics.features(board).values()])

        black, white = (create_bare_player(self._sample_heuristics(rng), self.limit) for _ in Color)
        opening = _generate_opening(self.variant, rng)
        game = play_game(black, white, opening, on_move=record_features, adjudicate=_adjudicate_by_material)
        features = np.array(rows, np.float64).reshape(-1, len(self.heuristics.weights))
        return seed, TrainingSample(features, {Color.BLACK: 1.0, None: 0.5, Color.WHITE: 0.0}[game.winner])

    def _sample_heuristics(self, rng: random.Random) -> Heuristics:
        """Return perturbed weights, so that the games reach positions on which the two players disagree.

        A user's Python heuristics are recorded but omitted here, because they slow the search tenfold.
        """
        weights = {name: self.heuristics.weights[name] for name in FEATURES}
        for name in weights:
            if name not in _MATERIAL_FEATURES:
                weights[name] *= 0 if rng.random() < _DROPOUT_PROBABILITY else rng.gauss(1, _WEIGHT_NOISE)
        return Heuristics(weights)


def _adjudicate_by_material(board: Board) -> Verdict | None:
    """End a game that is decided or makes no progress, because its remaining positions add no information.

    The side with more pieces wins, as it nearly always would, although a shallow search may not find the win.
    """
    if board.legal_moves[0].is_jump:
        return None
    mover = board.turn
    opponent = mover.opponent
    piece_lead = len(board.men(mover) + board.kings(mover)) - len(board.men(opponent) + board.kings(opponent))
    if piece_lead < _WINNING_PIECE_LEAD and board.quiet_plies < _NO_PROGRESS_PLIES:
        return None
    return Verdict(mover if piece_lead > 0 else opponent if piece_lead < 0 else None, "a count of pieces")


def _generate_opening(variant: str, rng: random.Random) -> Board:
    """Return a board after random moves. Blunders are needed, to show the value of a man."""
    board = Board(variant=get_rules(variant).name)
    for _ in range(rng.choice(_OPENING_PLIES)):
        board.push(rng.choice(board.legal_moves))
    return board
