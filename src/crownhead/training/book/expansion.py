"""`BookBuilder`: expanding an opening book, and searching its positions again."""

import heapq
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Self

from crownhead.book.graph import BookGraph
from crownhead.parallel import Executor
from crownhead.training.book.roots import Roots
from crownhead.training.book.searcher import PositionSearcher

# Saving takes about this fraction of the time. The book is also saved whenever this fraction of its entries
# is new, so a small book is saved after every search.
_SAVE_FRACTION = 0.02
# Selecting leaves traverses every position below the roots, so a batch is this fraction of their number.
_BATCH_FRACTION = 0.02
_MIN_BATCH_SIZE = 4


class BookBuilder:
    """Stores searches in `graph`, and calls `write_graph` periodically and when its `with` block ends.

    `on_progress` is called once for each position that is added or searched again.
    """

    def __init__(
        self,
        graph: BookGraph,
        searcher: PositionSearcher,
        executor: Executor,
        write_graph: Callable[[], object],
        on_progress: Callable[[], object],
    ) -> None:
        self._graph = graph
        self._searcher = searcher
        self._executor = executor
        self._write_graph = write_graph
        self._on_progress = on_progress
        # For each position that is being searched, the new positions whose forced moves lead to it.
        self._forced_lines: dict[str, list[str]] = {}
        self._pending_fens: set[str] = set()
        self._unsaved_count = 0
        self._next_save_time = 0.0

    def __enter__(self) -> Self:
        self._save_book()  # An unwritable path fails before the first search.
        self._searcher.prepare_engine()  # The workers then load the kernels from the cache.
        return self

    def __exit__(self, *_: object) -> None:
        self._save_book()

    def search_positions(self, fens: Iterable[str]) -> None:
        """Search each of `fens`, and add or replace its entry."""
        searcher = self._searcher
        for fen, entry in self._executor.map(
            searcher, fens, describe_environment=searcher.describe_environment
        ):
            self._graph.entries[fen] = entry
            self._count_entry(fen)
            self._add_forced_line(self._forced_lines.pop(fen, []))
            is_save_due = self._unsaved_count > len(self._graph.entries) * _SAVE_FRACTION
            if is_save_due or time.monotonic() >= self._next_save_time:
                self._save_book()

    def expand_book(self, roots: Roots, target_size: int) -> None:
        """Add `roots`, and then the leaves below them, until the book has `target_size` positions.

        This ends earlier only if every line below `roots` is decided.
        """
        previous_size = None
        # The task iterator ends early when every leaf is pending, and those results then add new leaves.
        while previous_size != len(self._graph.entries) < target_size:
            previous_size = len(self._graph.entries)
            self.search_positions(self._iter_tasks(roots, target_size))

    def _iter_tasks(self, roots: Roots, target_size: int) -> Iterator[str]:
        """Yield the positions to search. Those with one legal move are added without a search."""
        yield from self._schedule_leaves(roots, target_size)
        previous_count = None
        while previous_count != self._count_scheduled_positions() < target_size:
            previous_count = self._count_scheduled_positions()
            priorities = self._graph.compute_priorities(roots)
            leaves = [fen for fen in priorities if not self._is_scheduled(fen)]
            batch_size = max(_MIN_BATCH_SIZE, int((len(priorities) - len(leaves)) * _BATCH_FRACTION))
            batch = heapq.nlargest(batch_size, leaves, key=priorities.__getitem__)
            yield from self._schedule_leaves(batch, target_size)

    def _schedule_leaves(self, leaves: Iterable[str], target_size: int) -> Iterator[str]:
        for leaf in leaves:
            remaining_count = target_size - self._count_scheduled_positions()
            if remaining_count <= 0:
                return
            line: list[str] = []
            fen: str | None = leaf
            while fen and not self._is_scheduled(fen) and len(line) < remaining_count:
                line.append(fen)
                fen = self._graph.get_forced_successor(fen)
            if fen in self._graph.entries:
                self._add_forced_line(line)
            elif fen not in self._pending_fens:
                self._pending_fens.update(line)
                self._forced_lines[line[-1]] = line[:-1]
                yield line[-1]

    def _is_scheduled(self, fen: str) -> bool:
        return fen in self._graph.entries or fen in self._pending_fens

    def _count_scheduled_positions(self) -> int:
        return len(self._graph.entries) + len(self._pending_fens)

    def _add_forced_line(self, fens: list[str]) -> None:
        for fen in reversed(fens):
            self._graph.back_up_entry(fen)
            self._count_entry(fen)

    def _count_entry(self, fen: str) -> None:
        self._pending_fens.discard(fen)
        self._unsaved_count += 1
        self._on_progress()

    def _save_book(self) -> None:
        start_time = time.monotonic()
        self._graph.propagate_values()
        self._write_graph()
        self._unsaved_count = 0
        self._next_save_time = start_time + (time.monotonic() - start_time) / _SAVE_FRACTION


def list_shallow_positions(graph: BookGraph, roots: Roots | None, nodes: int) -> list[str]:
    """Return the positions below `roots`, or all of them, whose effort is less than `nodes`.

    Each comes before its successors. A position whose forced move stays in the book needs no search.
    """
    sources = graph.entries if roots is None else [fen for fen, weight in roots.items() if weight]
    return [
        fen
        for fen in reversed(graph.sort_topologically(sources))
        if graph.entries[fen].nodes < nodes and graph.get_forced_successor(fen) not in graph.entries
    ]
