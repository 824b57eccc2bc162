"""Add the opponent's previous move to each puzzle that lacks one, and print the puzzles.

python tools/add_previous_moves.py src/crownhead/puzzles/data/russian.pdn > russian.pdn

The source game is not available, so the move is reconstructed by retrograde analysis: of the legal moves
without a capture that lead to the puzzle, it is the one from the most balanced position.
"""

import argparse
from collections.abc import Iterator

from crownhead import Board, Engine, Limit, Move
from crownhead.pdn import read_games
from crownhead.puzzles.puzzle import create_previous_move_tags
from crownhead.rules.board import get_board_rules

LIMIT = Limit(nodes=3000)


def generate_unmoves(board: Board) -> Iterator[tuple[Board, Move]]:
    """Yield each position and legal move without a capture or a crowning that lead to `board`."""
    rules = get_board_rules(board)
    pieces = {square: piece for square in rules.grid.squares if (piece := board.piece_at(square))}
    cells = {square: rules.notation.get_coordinates(square) for square in rules.grid.squares}
    for target, piece in pieces.items():
        for origin in sorted(cells.keys() - pieces.keys()):
            row_offset, column_offset = (a - b for a, b in zip(cells[target], cells[origin], strict=True))
            if piece.color is board.turn or abs(row_offset) != abs(column_offset):
                continue
            if not piece.king and row_offset != (1 if str(piece.color) == "Black" else -1):
                continue
            previous_pieces = {origin if square == target else square: pieces[square] for square in pieces}
            piece_lists = [
                color[0]
                + ",".join(
                    "K" * other.king + rules.notation.format_square(square)
                    for square, other in previous_pieces.items()
                    if str(other.color) == color
                )
                for color in ("White", "Black")
            ]
            previous_board = Board(":".join([str(piece.color)[0], *piece_lists]), board.variant)
            for move in previous_board.legal_moves:
                if move.squares == (origin, target) and not move.is_jump:
                    yield previous_board, move


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    games = list(read_games(parser.parse_args().file))
    engine = Engine(hash_mb=1, book=False)

    def measure_imbalance(unmove: tuple[Board, Move]) -> float:
        score = engine.search(unmove[0], LIMIT).score
        return 0 if score.outcome == "draw" else float("inf") if score.value is None else abs(score.value)

    for game in games:
        if "PreviousMove" not in game.tags and (unmoves := list(generate_unmoves(game.board()))):
            game.tags |= create_previous_move_tags(*min(unmoves, key=measure_imbalance))
    print("\n".join(map(str, games)), end="")


if __name__ == "__main__":
    main()
