"""`Engine`: the public interface to the search, and the owner of the transposition table."""

import dataclasses
import functools
import os
import random
import threading
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from crownhead.errors import InvalidArgumentError
from crownhead.evaluation.base import Evaluation
from crownhead.evaluation.loading import load_default_evaluation
from crownhead.jit import allocate_aligned
from crownhead.rules import Board, Move, Variant
from crownhead.rules.board import get_board_rules
from crownhead.rules.move_encoding import MAX_MOVES
from crownhead.rules.variants import get_rules
from crownhead.search.analysis import Analysis, SearchJob
from crownhead.search.book_probe import choose_book_line, load_book
from crownhead.search.kernels.signals import create_signals
from crownhead.search.kernels.stop_rule import get_game_depth_limit
from crownhead.search.limit import Limit
from crownhead.search.result import SearchResult, create_result
from crownhead.search.skill_searcher import SkillSearcher
from crownhead.search.worker import Worker
from crownhead.storage import StrPath

if TYPE_CHECKING:
    from crownhead.book import Book
    from crownhead.endgame import Endgames

MAX_THREADS = 256
MAX_HASH_MB = 65_536
_WORDS_PER_MB = 1 << 17


class Engine:
    """An alpha-beta engine for every variant. Starting a search stops the one that is running.

    The engine keeps its transposition table and move ordering history until `new_game`.

    Args:
        threads: The number of search threads, from 1 to 256.
        hash_mb: The size of the transposition table in megabytes, from 1 to 65,536.
        evaluation: A function from a board to an integer score for the side to move. The default is the
            variant's NNUE.
        endgames: Whether to probe the endgame tablebases, or the `Endgames` to probe.
        book: Whether to use the opening book, or a `Book` or the path of one. A file replaces the
            default book only in its own variant.
        seed: The seed for the random choice among book moves.
    """

    def __init__(
        self,
        *,
        threads: int = 1,
        hash_mb: int = 32,
        evaluation: Evaluation | None = None,
        endgames: bool | Endgames = True,
        book: bool | Book | StrPath = True,
        seed: int | None = None,
    ) -> None:
        check_range("threads", threads, MAX_THREADS)
        check_range("hash_mb", hash_mb, MAX_HASH_MB)
        if evaluation is not None and not callable(evaluation):
            raise InvalidArgumentError(
                f"evaluation must be a function from a board to an integer, got {evaluation!r}; "
                "use crownhead.evaluation.load_evaluation to read one from a file"
            )
        self._thread_count = threads
        self._evaluation = evaluation
        self._endgames = endgames
        self._book = book
        self._rng = random.Random(seed)
        try:
            self._table = allocate_aligned(hash_mb * _WORDS_PER_MB, np.int64)
        except MemoryError:
            raise InvalidArgumentError(f"not enough memory for a hash table of {hash_mb} MB") from None
        # False, so that `prepare` clears the table and the first search incurs no page faults.
        self._is_table_clear = False
        self._signals = create_signals()
        self._lock = threading.RLock()
        # The variant and the process ID. A fork can copy workers in mid-update, so it must create its own.
        self._prepared_for: tuple[str, int] | None = None
        self._workers: list[Worker] = []
        self._analysis: Analysis | None = None
        self._skill_searchers: dict[str, SkillSearcher] = {}

    @property
    def endgames(self) -> bool | Endgames:
        """Internal: the `endgames` argument of the constructor."""
        return self._endgames

    def prepare(self, variant: Variant = "english") -> None:
        """Compile or load everything that a search of `variant` needs, before a clock starts.

        A search calls this itself if necessary.
        """
        variant = get_rules(variant).name
        if self._book:
            load_book(self._book, variant).load_variant(variant)
        self._prepare_search(variant)

    def _prepare_search(self, variant: Variant) -> None:
        with self._lock:
            if (variant, os.getpid()) == self._prepared_for:
                return
            from crownhead.search.root_tablebase import RootTablebase

            rules = get_rules(variant)
            self.new_game()
            evaluation = self._get_evaluation(variant)
            self._workers = [
                Worker(self._table, self._signals, evaluation, rules, is_multithreaded=self._thread_count > 1)
                for _ in range(self._thread_count)
            ]
            self._tablebase = RootTablebase(self._endgames, rules)
            self._prepared_for = variant, os.getpid()

    def new_game(self) -> None:
        """Stop any search, and clear the transposition table and the move ordering history."""
        with self._lock:
            self._stop_analysis()
            if not self._is_table_clear:
                self._table.fill(0)
                self._is_table_clear = True
            for worker in self._workers:
                worker.clear_history()
            for searcher in self._skill_searchers.values():
                searcher.worker.clear_history()

    def search(
        self, board: Board, limit: Limit, *, lines: int = 1, moves: Iterable[Move | str] | None = None
    ) -> SearchResult:
        """Search `board` and return the best move.

        With a time limit or a clock, and the default `lines` and `moves`, the engine plays as in a game: it
        returns a book move or a forced move at once. A board that a draw rule has ended is searched as if the
        game continued.

        Args:
            board: The position, with its history. It is not modified.
            limit: The limit, which must set `time`, `depth`, `nodes` or `clock`.
            lines: The number of best lines to find (multi-PV).
            moves: The root moves to search. The default is all legal moves.
        """
        if not isinstance(limit, Limit) or all(
            field is None for field in (limit.time, limit.depth, limit.nodes, limit.clock)
        ):
            raise InvalidArgumentError(
                f"search() needs a limit such as Limit(time=0.5), got {limit!r}; analysis() needs none"
            )
        is_timed = limit.time is not None or limit.clock is not None
        if is_timed and lines == 1 and moves is None:
            if book_result := self.probe_book(board, self._rng):
                return book_result
            depth_limit = get_game_depth_limit(limit.depth or 0, len(board.legal_moves))
            limit = dataclasses.replace(limit, depth=depth_limit or None)
        with self.analysis(board, limit, lines=lines, moves=moves) as analysis:
            return analysis.wait()

    def analysis(
        self,
        board: Board,
        limit: Limit | None = None,
        *,
        lines: int = 1,
        moves: Iterable[Move | str] | None = None,
    ) -> Analysis:
        """Start a search in the background. It never uses the opening book.

        The search runs until it reaches `limit`, is stopped, or has confirmed a win or a loss.

        Args:
            board: The position, with its history. It is not modified.
            limit: The limit, if any.
            lines: The number of best lines to find (multi-PV).
            moves: The root moves to search. The default is all legal moves.
        """
        if not isinstance(lines, int) or lines < 1:
            raise InvalidArgumentError(f"lines must be an integer of at least 1, got {lines!r}")
        board = board.copy()
        root_moves = _remove_duplicate_routes(
            board.legal_moves if moves is None else _parse_moves(board, moves)
        )
        max_move_count = MAX_MOVES[get_board_rules(board).grid]
        if len(root_moves) > max_move_count:
            raise InvalidArgumentError(
                f"the engine can search up to {max_move_count} root moves, got {len(root_moves)}"
            )
        with self._lock:
            self._prepare_search(board.variant)
            self._stop_analysis()
            self._analysis = Analysis(self._create_job(board, root_moves, lines), limit or Limit())
            return self._analysis

    def probe_book(self, board: Board, rng: random.Random) -> SearchResult | None:
        """Internal: return a book move for `board`, chosen with `rng`, or None."""
        line = choose_book_line(self._book, board, rng) if self._book else None
        return create_result((line,), 0, 0, 0.0) if line else None

    def get_skill_searcher(self, variant: Variant) -> SkillSearcher:
        """Internal: return the searcher for the skill-limited levels, compiling it on first use."""
        if variant not in self._skill_searchers:
            self._skill_searchers[variant] = SkillSearcher(self._get_evaluation(variant), get_rules(variant))
        return self._skill_searchers[variant]

    def _get_evaluation(self, variant: Variant) -> Evaluation:
        return load_default_evaluation(variant) if self._evaluation is None else self._evaluation

    def _create_job(self, board: Board, moves: Sequence[Move], multi_pv: int) -> SearchJob:
        start_time = time.perf_counter()
        if not moves:
            return SearchJob(start_time, self._signals, board)
        if tablebase_lines := self._tablebase.probe_lines(board, moves, multi_pv):
            return SearchJob(start_time, self._signals, board, known_lines=tablebase_lines)
        plan = self._tablebase.create_plan(board, moves, multi_pv)
        for worker in self._workers:
            worker.begin_search(board, plan, min(multi_pv, len(plan.moves)))
        self._signals.fill(0)
        self._is_table_clear = False
        rescore_line = functools.partial(self._tablebase.rescore_line, board, plan)
        return SearchJob(start_time, self._signals, board, self._workers, rescore_line)

    def _stop_analysis(self) -> None:
        if self._analysis:
            self._analysis.__exit__()
            self._analysis = None


def check_range(name: str, value: int, maximum: int) -> None:
    if not isinstance(value, int) or not 1 <= value <= maximum:
        raise InvalidArgumentError(f"{name} must be from 1 to {maximum:,}, got {value!r}")


def _parse_moves(board: Board, moves: Iterable[Move | str]) -> list[Move]:
    """Return the distinct legal moves that `moves` names, or raise an error for an illegal one."""
    parsed_moves = []
    for move in [moves] if isinstance(moves, str) else moves:
        board.push(move)
        parsed_moves.append(board.pop())
    if not parsed_moves and board.legal_moves:
        raise InvalidArgumentError("moves must contain at least one move")
    return list(dict.fromkeys(parsed_moves))


def _remove_duplicate_routes(moves: Sequence[Move]) -> list[Move]:
    """Keep one of each group of jumps that differ only in their route, since they share a move code."""
    moves_by_code = {move.code: move for move in reversed(moves)}
    return list(reversed(moves_by_code.values()))
