"""Measure how often the engine converts tablebase wins against a defender with the same tablebases.

    python benchmarks/won_endings.py [--positions 200] [--time 0.1] [--seed 1] [--even] [--pieces 5 6]
                                     [--variant NAME]

The positions cycle through the counts in `--pieces`, and are sampled uniformly from the built wins. `--even`
selects harder positions, in which the winner has no extra piece and no jump.
"""

import argparse
import random
import statistics

from crownhead import Board, CrownheadError, Limit
from crownhead.arena import EnginePlayer, play_game
from crownhead.endgame import Endgames
from crownhead.rules.variants import format_variant_option, get_rules


def sample_won_position(
    endgames: Endgames, variant: str, pieces: int, is_balanced: bool, rng: random.Random
) -> Board:
    while True:
        sides: dict[str, list[str]] = {"B": [], "W": []}
        for square in rng.sample(get_rules(variant).grid.squares, pieces):
            sides[rng.choice("BW")].append(rng.choice(("", "K")) + str(square))
        turn = rng.choice("BW")
        if not all(sides.values()) or (is_balanced and len(sides[turn]) != pieces // 2):
            continue
        try:
            board = Board(f"{turn}:W{','.join(sides['W'])}:B{','.join(sides['B'])}", variant)
        except CrownheadError:  # a man is on its crowning row
            continue
        ending = endgames.probe(board)
        is_covered = max(map(len, sides.values())) <= 4 or pieces <= endgames.pieces(variant)
        is_won = is_covered and ending and ending.outcome == "win" and not ending.in_doubt
        if is_won and not (is_balanced and board.legal_moves[0].is_jump):
            return board


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=200)
    parser.add_argument("--time", type=float, default=0.1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--even", action="store_true")
    parser.add_argument("--pieces", type=int, nargs="+", default=[5, 6])
    parser.add_argument("--variant", default="english")
    options = parser.parse_args()
    endgames = Endgames()
    rng = random.Random(options.seed)
    if endgames.estimate(max_pieces := max(options.pieces), variant=options.variant, per_side=4).positions:
        parser.error(
            f"first run: crownhead endgame build --pieces {max_pieces} "
            f"--per-side 4{format_variant_option(options.variant)}"
        )

    players = [EnginePlayer(limit=Limit(time=options.time)) for _ in range(2)]
    game_lengths = []
    for index in range(options.positions):
        pieces = options.pieces[index % len(options.pieces)]
        board = sample_won_position(endgames, options.variant, pieces, options.even, rng)
        final_board = play_game(*players, board).board
        outcome = final_board.outcome()
        if outcome and outcome.winner is board.turn:
            game_lengths.append(len(final_board.move_stack))
        else:
            print(f"not won: {board.fen()}: {outcome} at {final_board.fen()}")
    print(f"won {len(game_lengths)} of {options.positions}")
    print(f"plies: median {statistics.median(game_lengths):.0f}, longest {max(game_lengths)}")


if __name__ == "__main__":
    main()
