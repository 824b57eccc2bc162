"""Measure how long games stay in an opening book, and whether a longer search agrees with its moves.

    python benchmarks/book_quality.py coverage games.pdn [--variant english] [--book FILE]
    python benchmarks/book_quality.py soundness [--variant english] [--book FILE] [--positions 200]

`coverage` prints the quartiles of two counts. The first is the number of plies after which a game reaches a
position that is not in the book. The second is the number of plies before its first move that has no value.

`soundness` samples the positions from which the engine plays a book move, among at least two legal moves. It
searches each with `--factor` times the entry's effort, and then as long again for each playable move that
this search did not choose. A position fails if such a move is more than 0.3 of a man worse than the best.
"""

import argparse
import random
import statistics
from collections.abc import Callable

from crownhead import Board, Engine, Limit, Move, Score, Variant
from crownhead.book import Book
from crownhead.book.book import compute_move_weights
from crownhead.book.graph import PROVEN_WIN_VALUE
from crownhead.pdn import Game, read_games

MAX_LOSS = 30  # in hundredths of a man


def count_plies_while(game: Game, is_covered: Callable[[Board, Move], object]) -> int:
    board = game.board()
    for move in game.moves:
        if not is_covered(board, move):
            break
        board.push(move)
    return board.ply()


def measure_coverage(book: Book, variant: Variant, path: str) -> None:
    start = Board(variant=variant)
    games = [game for game in read_games(path) if game.playable and game.board() == start]
    if len(games) < 2:
        raise SystemExit(f"{path} needs at least 2 games from the {variant} start position, got {len(games)}")
    print(f"{len(games):,} games, {book.count_positions(variant):,} positions")
    predicates: dict[str, Callable[[Board, Move], object]] = {
        "the position is in the book": lambda board, _: book.get_entry(board),
        "the move has a book value": lambda board, move: move in book.moves(board),
    }
    for name, predicate in predicates.items():
        lower, median, upper = statistics.quantiles(count_plies_while(game, predicate) for game in games)
        print(f"plies while {name}: median {median:g}, quartiles {lower:g} and {upper:g}")


def convert_score(score: Score) -> int:
    return {"win": PROVEN_WIN_VALUE, "loss": -PROVEN_WIN_VALUE}.get(str(score.outcome), score.value or 0)


def compute_losses(engine: Engine, board: Board, moves: list[Move], limit: Limit) -> dict[Move, int]:
    """Return how much worse than the best move each of `moves` is."""
    engine.new_game()
    result = engine.search(board, limit)
    values = {result.move: convert_score(result.score)}
    for move in moves:
        if move not in values:
            values[move] = convert_score(engine.search(board, limit, moves=[move]).score)
    return {move: max(values.values()) - values[move] for move in moves}


def measure_soundness(book: Book, variant: Variant, position_count: int, factor: float, seed: int) -> None:
    files = book.load_variant(variant).files
    fens = sorted({fen for file in files for fen in file.read_entries()})
    random.Random(seed).shuffle(fens)
    engine = Engine(book=False, hash_mb=128)
    max_losses = []
    for fen in fens:
        board = Board(fen, variant)
        entry = book.get_entry(board)
        moves = list(compute_move_weights(book, board))
        if not (entry and entry.nodes and moves) or len(board.legal_moves) == 1:
            continue
        losses = compute_losses(engine, board, moves, Limit(nodes=round(entry.nodes * factor)))
        for move, loss in losses.items():
            if loss > MAX_LOSS:
                print(f"{fen}: {move} loses {loss / 100:.2f}", flush=True)
        max_losses.append(max(losses.values()))
        if len(max_losses) == position_count:
            break
    if not max_losses:
        raise SystemExit(f"the {variant} book has no playable position with a known effort")
    sound_count = sum(loss <= MAX_LOSS for loss in max_losses)
    print(f"{sound_count} of {len(max_losses)} positions are sound ({sound_count / len(max_losses):.1%})")
    mean_loss = statistics.mean(max_losses)
    print(f"loss of the worst playable move: mean {mean_loss / 100:.3f}, max {max(max_losses) / 100:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    coverage = commands.add_parser("coverage")
    coverage.add_argument("pdn_path")
    soundness = commands.add_parser("soundness")
    soundness.add_argument("--positions", type=int, default=200)
    soundness.add_argument("--factor", type=float, default=10)
    soundness.add_argument("--seed", type=int, default=0)
    for command in (coverage, soundness):
        command.add_argument("--book")
        command.add_argument("--variant", default="english", help="ignored with --book")
    arguments = parser.parse_args()
    book = Book(arguments.book)
    variant = book.file.variant if book.file else arguments.variant
    if arguments.command == "coverage":
        measure_coverage(book, variant, arguments.pdn_path)
    else:
        measure_soundness(book, variant, arguments.positions, arguments.factor, arguments.seed)


if __name__ == "__main__":
    main()
