"""Measure how often a shallow search wins three kings against two with only the packaged tablebases.

    python benchmarks/three_kings.py [--positions 16] [--nodes 10000] [--seed 1]

The positions are random wins with a DTM above 45 plies. The defender plays optimally, which requires a build
of five pieces.
"""

import argparse
import random
import statistics
import tempfile

from crownhead import Board, Limit
from crownhead.arena import EnginePlayer, play_game
from crownhead.endgame import Endgames
from crownhead.evaluation import load_evaluation

MIN_DTM = 45


def sample_long_win(endgames: Endgames, rng: random.Random) -> Board:
    while True:
        board = Board("B:WK{},K{}:BK{},K{},K{}".format(*rng.sample(range(1, 33), 5)))
        ending = endgames.probe(board)
        if ending.outcome == "win" and ending.plies > MIN_DTM:
            return board


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=16)
    parser.add_argument("--nodes", type=int, default=10_000)
    parser.add_argument("--eval", default="network")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    endgames = Endgames()
    rng = random.Random(options.seed)
    limit = Limit(nodes=options.nodes)
    if endgames.estimate(5).positions:
        parser.error("first run: crownhead endgame build --pieces 5")

    evaluation = load_evaluation(options.eval)
    excess_plies = []
    with tempfile.TemporaryDirectory() as empty_directory:
        attacker = EnginePlayer(evaluation, limit=limit, endgames=Endgames(empty_directory))
        defender = EnginePlayer(limit=limit)
        for _ in range(options.positions):
            board = sample_long_win(endgames, rng)
            game = play_game(attacker, defender, board)
            if game.winner is board.turn:
                excess_plies.append(len(game.board.move_stack) - endgames.probe(board).plies)
            else:
                print(f"not won: {board.fen()}: {game.board.outcome()} at {game.board.fen()}")
    print(f"won {len(excess_plies)} of {options.positions}")
    if excess_plies:
        print(
            f"plies more than best play: "
            f"median {statistics.median(excess_plies):.0f}, most {max(excess_plies)}"
        )


if __name__ == "__main__":
    main()
