"""A book as a graph: the successors of its positions, the minimax backup, and how likely a position is."""

import collections
import math
from collections.abc import Iterable, Mapping

from crownhead.book.book_file import UNKNOWN_NODES, BookFile, Entries, Entry
from crownhead.errors import CrownheadError, FileError
from crownhead.rules import Board, Variant

# All values are in hundredths of a man.
PROVEN_WIN_VALUE = 1000
_SOFTMAX_TEMPERATURE = 10  # A move that is this much worse than another is e times less likely.
_MAX_IMBALANCE = 150  # Beyond this advantage the search needs no book.
# These factors multiply the priority of a line at each position that has a choice of moves.
_DEPTH_DISCOUNT = 0.7
_IMBALANCE_DISCOUNT = 0.01


class BookGraph:
    """The positions of a book, connected by irreversible moves, so that the graph is acyclic."""

    def __init__(self, variant: Variant, entries: Entries | None = None) -> None:
        self.variant = variant
        self.entries = {} if entries is None else entries
        self._successors: dict[str, dict[str, str]] = {}
        self._forced_fens: set[str] = set()

    def merge_file(self, file: BookFile) -> None:
        """Add the entries of `file`. One replaces an existing entry if its effort is greater or unknown."""
        for fen, entry in file.read_entries().items():
            try:
                self.get_successors(fen)
            except CrownheadError as error:
                raise FileError(f"{file.path} is damaged: {error}") from None
            existing_entry = self.entries.get(fen)
            if not existing_entry or entry.nodes > existing_entry.nodes or entry.nodes == UNKNOWN_NODES:
                self.entries[fen] = entry

    def get_successors(self, fen: str) -> dict[str, str]:
        """Return the FEN after each jump or man's move in `fen` that does not end the game."""
        if fen not in self._successors:
            board = Board(fen, self.variant)
            successors = {}
            for move in board.legal_moves:
                board.push(move)
                if not board.quiet_plies and not board.is_game_over():
                    successors[str(move)] = board.fen()
                board.pop()
            self._successors[fen] = successors
            if len(board.legal_moves) == 1:
                self._forced_fens.add(fen)
        return self._successors[fen]

    def get_forced_successor(self, fen: str) -> str | None:
        """Return the successor of `fen` if it has only one legal move, and otherwise None."""
        successors = self.get_successors(fen)
        return next(iter(successors.values()), None) if fen in self._forced_fens else None

    def sort_topologically(self, roots: Iterable[str]) -> list[str]:
        """Return the book positions that are reachable from `roots`, each after all of its successors."""
        order = []
        visited = set()
        stack = [(fen, False) for fen in roots if fen in self.entries]
        while stack:
            fen, is_expanded = stack.pop()
            if is_expanded:
                order.append(fen)
            elif fen not in visited:
                visited.add(fen)
                stack.append((fen, True))
                stack += [
                    (child, False) for child in self.get_successors(fen).values() if child in self.entries
                ]
        return order

    def propagate_values(self, roots: Iterable[str] | None = None) -> list[str]:
        """Back up the values of all positions, or of those below `roots`, and return them in that order."""
        order = self.sort_topologically(self.entries if roots is None else roots)
        for fen in order:
            self.back_up_entry(fen)
        return order

    def back_up_entry(self, fen: str) -> None:
        """Set each move of `fen` that leads to a book position to that position's negamax value.

        A position with one legal move takes the effort of its successor, and needs no entry beforehand.
        """
        values, nodes = self.entries.get(fen) or Entry({}, UNKNOWN_NODES)
        values = values.copy()
        for move, successor in self.get_successors(fen).items():
            if successor_entry := self.entries.get(successor):
                values[move] = -max(successor_entry.values.values())
                if fen in self._forced_fens:
                    nodes = successor_entry.nodes
        self.entries[fen] = Entry(values, nodes)

    def compute_priorities(self, roots: Mapping[str, float]) -> dict[str, float]:
        """Back up the values below `roots`, and return the priority of those positions and of their leaves.

        Drop-out expansion: a root starts with its weight in `roots`, and each position divides its priority
        among its moves by a softmax of their values. Transpositions add up. A priority is therefore a
        discounted probability that a game reaches the position: good lines grow deep, and poor ones drop out.
        """
        priorities = collections.defaultdict(float, roots)
        for fen in reversed(self.propagate_values(fen for fen, weight in roots.items() if weight)):
            values = self.entries[fen].values
            best_value = max(values.values())
            weights = {
                move: math.exp((value - best_value) / _SOFTMAX_TEMPERATURE) for move, value in values.items()
            }
            scale = priorities[fen] / sum(weights.values())
            for move, successor in self.get_successors(fen).items():
                if move not in values:
                    continue
                imbalance = max(abs(best_value), abs(values[move]))
                # A root's best move is always expanded, because the book does not play from a leaf.
                if fen in self._forced_fens or (values[move] == best_value and roots.get(fen)):
                    discount = 1.0
                elif imbalance < PROVEN_WIN_VALUE:
                    discount = _DEPTH_DISCOUNT if imbalance <= _MAX_IMBALANCE else _IMBALANCE_DISCOUNT
                else:
                    continue
                priorities[successor] += scale * weights[move] * discount
        return priorities
