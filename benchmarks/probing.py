"""Measure the search speed with tablebase probing, relative to the speed without it.

    python benchmarks/probing.py [--positions 200] [--time 0.1]

Each position has 10 to 14 pieces and comes from a separate game. Two sets are searched in sequence, because
the first read of each file page is slow: the second set represents a match in progress.
"""

import argparse
import random

from crownhead import Board, Engine, Limit, SearchResult
from crownhead.evaluation import Network
from crownhead.rules.board import get_board_position
from crownhead.rules.variants import ENGLISH
from crownhead.search.parameters import DEFAULT_PARAMETERS
from crownhead.training.tuning.game_pairs import FixedNodePlayer, generate_unbalanced_opening

PIECE_COUNTS = range(10, 15)
NODES_PER_MOVE = 3000


def generate_late_positions(count: int, rng: random.Random) -> list[Board]:
    network = Network.default()
    player = FixedNodePlayer(network, DEFAULT_PARAMETERS, NODES_PER_MOVE, ENGLISH)
    boards = list[Board]()
    while len(boards) < count:
        board = generate_unbalanced_opening(network, rng, ENGLISH)
        target_pieces = PIECE_COUNTS[len(boards) % len(PIECE_COUNTS)]
        while not board.outcome():
            own, opponent, *_ = get_board_position(board)
            pieces = (own | opponent).bit_count()
            moves = board.legal_moves
            if pieces <= target_pieces and len(moves) > 1 and not moves[0].is_jump:
                boards += [board] if pieces in PIECE_COUNTS else []
                break
            board.push(player.choose(board).move)
    return boards


def compare_speeds(boards: list[Board], engines: list[Engine], limit: Limit) -> str:
    results: list[list[SearchResult]] = [[] for _ in engines]
    for board in boards:
        for engine, engine_results in zip(engines, results, strict=True):
            engine.new_game()
            engine_results.append(engine.search(board, limit))
    probing_speed, baseline_speed = (
        sum(result.nodes for result in engine_results)
        / sum(result.seconds for result in engine_results)
        / 1e6
        for engine_results in results
    )
    return (
        f"{probing_speed / baseline_speed:.2f} of its speed: "
        f"{probing_speed:.2f} and {baseline_speed:.2f} million nodes a second"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=200)
    parser.add_argument("--time", type=float, default=0.1)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    engines = [Engine(book=False), Engine(book=False, endgames=False)]
    rng = random.Random(options.seed)
    for engine in engines:
        engine.prepare()
    for stage in ("at first", "under way"):
        print(
            stage,
            compare_speeds(
                generate_late_positions(options.positions, rng), engines, Limit(time=options.time)
            ),
        )


if __name__ == "__main__":
    main()
