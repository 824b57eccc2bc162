"""Measure the prover: how many positions of master games it settles, and whether it contradicts a tablebase.

    python benchmarks/proofs.py settled GAMES.pdn --pieces 12
    python benchmarks/proofs.py contradictions --pieces 8 --allowed 6

Both use the tablebases in the data directory.
"""

import argparse
import collections
import random
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from crownhead import Board, Color, Limit
from crownhead.endgame import Endgames
from crownhead.pdn import read_games
from crownhead.proof import prove_position
from crownhead.rules.bitboard import Position
from crownhead.rules.board import create_board, get_board_position, get_board_rules, is_jump_forced
from crownhead.rules.variants import get_rules

RANKS = {"loss": 0, "draw": 1, "win": 2}


def is_quiet(board: Board) -> bool:
    """Return whether neither side could jump if it were to move."""
    own, opponent, kings, side = get_board_position(board)
    reversed_board = create_board(Position(opponent, own, kings, 1 - side), get_board_rules(board))
    return not (board.outcome() or is_jump_forced(board) or is_jump_forced(reversed_board))


def list_quiet_fens(path: Path, piece_count: int, parity: int) -> list[str]:
    """Return the first quiet position with `piece_count` pieces of each game whose number has `parity`."""
    fens = []
    for game in read_games(path):
        if game.playable and game.number % 2 == parity:
            board = game.board()
            for move in game.moves:
                board.push(move)
                if len(board.piece_map()) == piece_count and is_quiet(board):
                    fens.append(board.fen())
                    break
    return list(dict.fromkeys(fens))


def measure_settled_share(arguments: argparse.Namespace) -> None:
    # The estimates in `proof/kernels/leaves.py` are tuned on the odd-numbered games.
    tuning_fens = set(list_quiet_fens(arguments.games, arguments.pieces, 1))
    fens = [fen for fen in list_quiet_fens(arguments.games, arguments.pieces, 0) if fen not in tuning_fens]
    random.Random(1).shuffle(fens)
    fens = fens[: arguments.count]
    durations = []
    for fen in fens:
        proof = prove_position(Board(fen), Limit(time=arguments.time), threads=arguments.threads)
        print(
            f"{fen}  {proof.seconds:.1f} s, {proof.nodes:,} nodes, {len(proof.certificate):,} rows. {proof}",
            flush=True,
        )
        if proof.outcome and proof.seconds <= arguments.time:
            durations.append(proof.seconds)
    median = f", in a median of {statistics.median(durations):.1f} s" if durations else ""
    print(f"{arguments.pieces} pieces: settled {len(durations)} of {len(fens)}{median}")


def generate_random_boards(variant: str, piece_count: int, max_lead: int) -> Iterator[Board]:
    """Yield distinct quiet positions of random games, in which no side leads by over `max_lead` pieces."""
    rng = random.Random(1)
    seen_fens = set()
    while True:
        board = Board(variant=get_rules(variant).name)
        while len(board.piece_map()) >= piece_count and not board.outcome():
            black_count = len(board.men(Color.BLACK)) + len(board.kings(Color.BLACK))
            is_balanced = abs(2 * black_count - piece_count) <= max_lead
            if len(board.piece_map()) == piece_count and is_balanced and is_quiet(board):
                if board.fen() not in seen_fens:
                    seen_fens.add(board.fen())
                    yield Board(board.fen(), board.variant)
                break
            board.push(rng.choice(board.legal_moves))


def count_contradictions(arguments: argparse.Namespace) -> None:
    reference = Endgames()
    counts: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as directory:
        for material, path in reference.open_variant(get_rules(arguments.variant))[0].paths.items():
            if material.pieces <= arguments.allowed:
                (Path(directory) / path.name).symlink_to(path)
        allowed = Endgames(directory)
        boards = generate_random_boards(arguments.variant, arguments.pieces, arguments.pieces % 2)
        for board, _ in zip(boards, range(arguments.count), strict=False):
            if not (ending := reference.probe(board)) or allowed.probe(board):
                sys.exit(f"{board.fen()} must be in the built tablebases, and not in the allowed ones")
            proof = prove_position(
                board, Limit(nodes=arguments.nodes), threads=arguments.threads, endgames=allowed
            )
            # A win that is in doubt may be a draw.
            ranks = [RANKS[ending.outcome], *[RANKS["draw"]] * ending.in_doubt]
            if not any(RANKS[proof.lower_bound] <= rank <= RANKS[proof.upper_bound] for rank in ranks):
                print(f"{board.fen()}: the tablebase has {ending.outcome}. {proof}", flush=True)
                counts["contradictions"] += 1
            counts[proof.outcome or ("one bound" if proof.certificate.strategies else "no bound")] += 1
            counts["rejected by the verifier"] += proof.stop_reason == "verification"
    print(f"{counts.pop('contradictions', 0)} contradictions in {arguments.count} positions: {dict(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    settled = commands.add_parser("settled")
    settled.set_defaults(function=measure_settled_share)
    settled.add_argument("games", type=Path)
    settled.add_argument("--count", type=int, default=50)
    settled.add_argument("--time", type=float, default=60)
    contradictions = commands.add_parser("contradictions")
    contradictions.set_defaults(function=count_contradictions)
    contradictions.add_argument("--allowed", type=int, required=True, help="the prover's largest tablebases")
    contradictions.add_argument("--variant", default="english")
    contradictions.add_argument("--count", type=int, default=1000)
    contradictions.add_argument("--nodes", type=int, default=500_000)
    for command in (settled, contradictions):
        command.add_argument("--pieces", type=int, required=True)
        command.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    arguments.function(arguments)


if __name__ == "__main__":
    main()
