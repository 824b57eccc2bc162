"""Detection of the first move of a game that is in neither the opening book nor other games."""

import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from crownhead.book import Book
from crownhead.collection import explorer
from crownhead.collection.position_keys import compute_position_keys
from crownhead.pdn import Game
from crownhead.review.annotations import count_imposed_plies
from crownhead.rules import Board, Color, Move

_PLAYABLE_MARGIN = 30  # in hundredths of a man below the best, since the book also lists bad moves


@dataclass(frozen=True)
class Deviation:
    """A game's first unknown move, after `ply` plies. `by` is "nobody" if no move is `known` there."""

    ply: int
    by: Literal["player", "opponent", "nobody"]
    fen: str
    move: Move
    known: tuple[Move, ...]


class KnownMoves:
    """The book's moves and those of other games. A player's own move counts only if another played it.

    One instance serves the games of one variant.
    """

    def __init__(self, db: sqlite3.Connection, sides: Mapping[int, Color], book: Book) -> None:
        self._db = db
        self._sides = sides
        self._book = book
        # Each key includes whether the player is to move.
        self._game_ids_by_move: dict[tuple[int, int, bool], list[int]] = {}
        self._moves_by_position: dict[tuple[int, bool, bool], dict[Move, int | None]] = {}

    def find_deviation(self, id: int, game: Game) -> Deviation | None:
        """Return the first deviation in game `id`, ignoring imposed or forced moves and transpositions."""
        board = game.board()
        imposed_ply_count = count_imposed_plies(game)
        moves = game.moves
        keys = compute_position_keys(board, [move.code for move in moves])[0].tolist()
        player_parity = board.turn is not self._sides[id]
        for ply, move in enumerate(moves):
            is_own = ply % 2 == player_parity
            if (
                ply >= imposed_ply_count
                and not self._is_played_elsewhere(board, keys[ply], move, is_own, id)
                and len(board.legal_moves) > 1
            ):
                sole_ids_by_move = self._find_known_moves(board, keys[ply], is_own)
                known = tuple(other for other, sole_id in sole_ids_by_move.items() if sole_id != id)
                if move not in known and not self._is_transposition(board, move, keys[ply + 1]):
                    by: Literal["player", "opponent"] = "player" if is_own else "opponent"
                    return Deviation(ply, by if known else "nobody", board.fen(), move, known)
            board.push(move)
        return None

    def _is_played_elsewhere(self, board: Board, key: int, move: Move, is_own: bool, id: int) -> bool:
        """Return whether a game besides `id` makes `move` known. This is cheaper than listing every move."""
        cache_key = key, move.code, is_own
        if (ids := self._game_ids_by_move.get(cache_key)) is None:
            ids = explorer.find_games_with_move(self._db, key, move, self._create_predicate(board, is_own), 2)
            self._game_ids_by_move[cache_key] = ids
        return ids not in ([], [id])

    def _create_predicate(self, board: Board, is_own: bool) -> Callable[[int], bool]:
        """Return the test of whether a game's move at `board` counts as known."""
        turn = board.turn
        return lambda game: not is_own or self._sides.get(game) is not turn

    def _is_transposition(self, board: Board, move: Move, child_key: int) -> bool:
        """Return whether `move` reaches a position of the book or of a game by other players."""
        board.push(move)
        played = explorer.group_games_by_move(
            self._db, board, child_key, lambda game: game not in self._sides, 1
        )
        is_known = bool(played or self._book.moves(board))
        board.pop()
        return is_known

    def _find_known_moves(self, board: Board, key: int, is_own: bool) -> dict[Move, int | None]:
        """Map each known move at `board` to the id of the only game that makes it known, or else to None."""
        cache_key = key, bool(board.quiet_plies), is_own  # the book has no moves after a quiet ply
        if cache_key not in self._moves_by_position:
            values = self._book.moves(board)
            min_value = max(values.values(), default=0) - _PLAYABLE_MARGIN
            sole_ids: dict[Move, int | None] = {move: None for move in values if values[move] >= min_value}
            # Two ids for each move are enough to show that it has no sole game.
            predicate = self._create_predicate(board, is_own)
            for move, ids in explorer.group_games_by_move(self._db, board, key, predicate, 2).items():
                sole_ids.setdefault(move, ids[0] if len(ids) == 1 else None)
            self._moves_by_position[cache_key] = sole_ids
        return self._moves_by_position[cache_key]
