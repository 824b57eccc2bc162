"""Check that `review`'s accuracy ranks players by strength. Each plays the same opponent from ballots.

    python benchmarks/accuracy.py play GAMES.pdn [--games 20] [--opponent 5] [--seed 1]
    python benchmarks/accuracy.py review GAMES.pdn [--nodes 30000]

With `--opponent self`, each player plays itself. The exit status is 1 unless accuracy rises with strength.
"""

import argparse
import collections
import itertools
import random
import statistics
import sys

from crownhead import Color, Engine, Limit
from crownhead.arena import EnginePlayer, RandomPlayer, ballots, play_game
from crownhead.pdn import Game, read_games, write_games
from crownhead.review import review_game

PLAYERS = "random", "1", "3", "5", "7", "9"


def create_player(name):
    return RandomPlayer() if name == "random" else EnginePlayer(level=int(name), hash_mb=4)


def play_games(path, game_count, opponent, seed):
    openings = random.Random(seed).sample(ballots(), game_count)
    games = []
    for name in PLAYERS:
        players = create_player(name), create_player(name if opponent == "self" else opponent)
        for index, opening in enumerate(openings):
            record = play_game(*players[:: -1 if index % 2 else 1], opening, seed=seed * game_count + index)
            tags = {"Event": name, "Measured": Color.WHITE if index % 2 else Color.BLACK}
            games.append(Game.from_board(record.board, tags | {"Result": record.result}))
        write_games(path, games)


def review_games(path, nodes):
    engine = Engine(hash_mb=4)
    accuracies = collections.defaultdict(list)
    for game in read_games(path):
        review = review_game(game, engine=engine, limit=Limit(nodes=nodes))
        accuracies[game.tags["Event"]].append(review.accuracy(Color[game.tags["Measured"].upper()]))
    means = []
    for name, values in accuracies.items():
        means.append(statistics.fmean(values))
        standard_error = statistics.stdev(values) / len(values) ** 0.5
        print(f"{name:>6}: {means[-1]:.1f} ± {standard_error:.1f} in {len(values)} games")
    return all(weaker < stronger for weaker, stronger in itertools.pairwise(means))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("step", choices=["play", "review"])
    parser.add_argument("file")
    parser.add_argument("--games", type=int, default=20, help="games for each player")
    parser.add_argument("--opponent", default="5", help="a level, random or self")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--nodes", type=int, default=30_000, help="node limit for each reviewed position")
    arguments = parser.parse_args()
    if arguments.step == "play":
        play_games(arguments.file, arguments.games, arguments.opponent, arguments.seed)
    else:
        sys.exit(not review_games(arguments.file, arguments.nodes))
