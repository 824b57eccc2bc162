"""Fit the WDL model, which converts scores to win probabilities, to self-play games.

    python tools/fit_wdl_model.py [--games 600] [--nodes 10000] [--variants NAME...] [--write]

Run it with --write whenever the scale of the default evaluation changes. English needs the six-piece
tablebases, and the other 8x8 variants the five-piece ones. Without them, these shallow searches draw won
endgames, which flattens the curve.
"""

import argparse
import itertools
import json
import random
from pathlib import Path

import numpy as np

from crownhead import Color, Limit
from crownhead.arena import EnginePlayer, Verdict, ballots, play_game
from crownhead.endgame import Endgames
from crownhead.parallel import Executor
from crownhead.rules.variants import VARIANTS
from crownhead.search import wdl_model
from crownhead.search.wdl_model import compute_win_probability

MAX_RANDOM_PLIES = 5  # after the ballot, so that some games start unbalanced
MAX_SCORE = 400  # every game with a higher score is won, so such samples do not constrain the fit
BIN_EDGES = (0, 20, 40, 60, 80, 100, 150, MAX_SCORE)


class GameSampler:
    """Plays a game, and returns each unproven score with the result for its side: 1, 0 or -1."""

    def __init__(self, variant, nodes):
        self.openings = ballots(variant=variant)
        self.player = EnginePlayer(limit=Limit(nodes=nodes), hash_mb=4, book=False)

    def __call__(self, seed):
        rng = random.Random(seed)
        board = rng.choice(self.openings).copy()
        for _ in range(rng.randint(0, MAX_RANDOM_PLIES)):
            board.push(rng.choice(board.legal_moves))
        scores = []

        def record_score(board, reply):
            scores.append((board.turn.opponent, reply.score))

        def adjudicate_proven(board):
            side, score = scores[-1] if scores else (None, None)
            if score and score.outcome:
                return Verdict({"win": side, "loss": side.opponent, "draw": None}[score.outcome], "proven")
            return None

        winner = play_game(
            self.player, self.player, board, on_move=record_score, adjudicate=adjudicate_proven, seed=seed
        ).winner
        results = {side: 0 if winner is None else 1 if winner is side else -1 for side in Color}
        return [
            (score.value, results[side])
            for side, score in scores
            if abs(score.value or 0) < MAX_SCORE and not score.outcome
        ]


def compute_probabilities(values, margin, spread):
    curve = np.array(
        [compute_win_probability(value, margin, spread) for value in range(-MAX_SCORE, MAX_SCORE + 1)]
    )
    return curve[MAX_SCORE + values], curve[MAX_SCORE - values]


def fit_parameters(values, results):
    """Return the margin and spread with the least squared error, by grid search."""

    def compute_squared_error(parameters):
        win, loss = compute_probabilities(values, *parameters)
        return np.square(win - loss - results).sum()

    return min(
        ((margin, spread) for margin in range(0, 200, 2) for spread in range(6, 200, 2)),
        key=compute_squared_error,
    )


def print_calibration(values, results, margin, spread):
    win, loss = compute_probabilities(abs(values), margin, spread)
    points = (1 + np.where(values < 0, -results, results)) / 2
    for low, high in itertools.pairwise(BIN_EDGES):
        if (in_bin := (abs(values) >= low) & (abs(values) < high)).any():
            print(
                f"  lead {low:3}-{high - 1:3}: {in_bin.sum():6} positions, "
                f"scored {points[in_bin].mean():.2f}, fitted {((1 + win - loss) / 2)[in_bin].mean():.2f}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=600, help="games for each variant")
    parser.add_argument("--nodes", type=int, default=10_000, help="node limit for each move")
    parser.add_argument("--variants", nargs="+", default=list(VARIANTS))
    parser.add_argument("--write", action="store_true", help="replace the parameters in wdl_model.json")
    arguments = parser.parse_args()
    if "english" in arguments.variants and Endgames().pieces() < 6:
        parser.error("first run: crownhead endgame build --pieces 6")
    path = Path(wdl_model.__file__).with_suffix(".json")
    parameters_by_variant = json.loads(path.read_bytes())["curves"]
    for variant in arguments.variants:
        with Executor() as executor:
            games = executor.map(GameSampler(variant, arguments.nodes), range(arguments.games))
            values, results = np.array([sample for game in games for sample in game]).T
        margin, spread = fit_parameters(values, results)
        parameters_by_variant[variant] = {"margin": margin, "spread": spread}
        print(f"{variant}: {len(values)} positions, margin {margin}, spread {spread}")
        print_calibration(values, results, margin, spread)
    if arguments.write:
        text = json.dumps({"version": 1, "curves": parameters_by_variant}, indent=2)
        path.write_text(f"{text}\n", encoding="utf-8")
