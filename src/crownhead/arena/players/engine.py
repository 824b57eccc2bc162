"""`EnginePlayer`: the built-in engine, at any level and with any evaluation."""

import contextlib
import dataclasses
import math
import os
import random
import time
from typing import Any

from crownhead.arena.clock import GameClock
from crownhead.arena.game import Player, PlayerFaultError, Reply, check_timeout
from crownhead.arena.players.limits import compute_move_timeout, resolve_limit
from crownhead.book import Book
from crownhead.errors import InvalidArgumentError
from crownhead.evaluation import Evaluation, Heuristics, Network
from crownhead.evaluation.base import CompiledEvaluation, EvaluationError, call_evaluation
from crownhead.parallel.timeouts import TimeoutInterrupt, interrupt_after
from crownhead.rules import Board, Variant
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, get_rules
from crownhead.search import Engine, Limit, SearchResult
from crownhead.search.levels import (
    LEVELS,
    MAX_SKILL_LIMITED_LEVEL,
    choose_move,
    clamp_limit_to_level,
    prepare_level,
    sample_level,
    validate_level,
)
from crownhead.search.versions import get_component_versions
from crownhead.storage import StrPath

_SAMPLE_GAME_COUNT = 3


class EnginePlayer(Player):
    """A player with its own `Engine`. Arguments that are not listed here are those of `Engine`.

    Args:
        limit: The search limit for each move. The default is 0.1 seconds, or the limit of `level`.
        level: A level from 1 to 10, which may be fractional. `limit` replaces the level's time, but
            cannot raise its depth or nodes.
        name: The name in reports and PDN tags.
        timeout: The seconds per move after which a Python `evaluation` forfeits. The default is 30 times
            the move time, and at least 10.
    """

    def __init__(
        self,
        evaluation: Evaluation | None = None,
        *,
        limit: Limit | None = None,
        level: float | None = None,
        threads: int = 1,
        hash_mb: int = 32,
        endgames: bool = True,
        book: bool | Book | StrPath = True,
        name: str | None = None,
        timeout: float | None = None,
    ) -> None:
        check_timeout(timeout)
        level = None if level is None else validate_level(level)
        self.name = name or ("engine" if level is None else f"level {level}")
        self.threads = threads
        self._level = level
        self._requested_limit = limit and resolve_limit(limit)
        if level is None:
            self._limit = resolve_limit(limit)
        else:
            self._limit = clamp_limit_to_level(math.ceil(level), self._requested_limit)
        self._clock = GameClock(self._limit)
        self._timeout = timeout or compute_move_timeout(self._requested_limit or self._limit)
        self._evaluation = evaluation
        # A book file is loaded here, so that workers receive its content and do not need its path.
        book = Book(book) if isinstance(book, str | os.PathLike) else book
        self._book_file = book.file if isinstance(book, Book) else None
        self._engine_options: dict[str, Any] = {
            "threads": threads,
            "hash_mb": hash_mb,
            "endgames": endgames,
            "book": book,
        }
        self._rng = random.Random()
        self._engine: Engine | None = None

    def prepare(self, variant: Variant) -> None:
        self._ensure_engine().prepare(variant)
        if self._level is not None:
            prepare_level(self._ensure_engine(), self._level, variant)

    def new_game(self, seed: int) -> None:
        self._rng.seed(seed)
        self._clock = GameClock(self._limit)
        self._ensure_engine().new_game()

    def choose(self, board: Board) -> Reply:
        start_time = time.perf_counter()
        try:
            with self._enforce_timeout():
                result = self._search(board)
        except TimeoutInterrupt:
            self.close()  # The evaluation may still be running in that engine.
            raise PlayerFaultError(f"its evaluation hung: no move in {self._timeout:g} s") from None
        self._clock.record_move(board.turn, time.perf_counter() - start_time)
        if result.move is None:
            raise InvalidArgumentError(f"there is no legal move in {board.fen()}")
        return Reply(result.move, result.score, result.depth, result.nodes)

    def close(self) -> None:
        self._engine = None

    def settings(self) -> str:
        # Stored matches and journals contain a digest of this text, so its format must not change.
        limit = self._limit
        clock = () if limit.clock is None else (limit.clock, limit.increment)
        scores = self._sample_scores()
        book = self._book_file.digest if self._book_file else bool(self._engine_options["book"])
        options = self._engine_options | {"book": book}
        return repr((self._level, limit.time, limit.depth, limit.nodes, options, scores, *clock))

    @property
    def has_level(self) -> bool:
        """Internal: whether the player was created with a `level`."""
        return self._level is not None

    @property
    def has_default_evaluation(self) -> bool:
        """Internal: whether the player uses the variant's default evaluation."""
        return self._evaluation is None

    def has_unidentifiable_evaluation(self) -> bool:
        """Internal: return whether a custom evaluation is nondeterministic or fails on the sample boards."""
        return self._evaluation is not None and self._sample_scores() is None

    def get_standard_level(self) -> float | None:
        """Internal: return the level, or None if a limit or an option changes its strength."""
        if self._level is None or self._evaluation is not None or not self._engine_options["endgames"]:
            return None
        limit = self._limit
        standard_limit = LEVELS[math.ceil(self._level)].limit
        if (limit.depth, limit.nodes) != (standard_limit.depth, standard_limit.nodes):
            return None
        may_stop_early = limit.clock is not None or (limit.time or 1) < 1
        return None if may_stop_early and self._level > MAX_SKILL_LIMITED_LEVEL else self._level

    def get_component_versions(self, rules: Rules) -> dict[str, str]:
        """Internal: return the versions of the installed components that affect this player's moves."""
        is_timed = self._limit.time is not None or self._limit.clock is not None
        can_use_book = is_timed or (self._level or 0) > MAX_SKILL_LIMITED_LEVEL
        has_own_book = self._book_file is not None and self._book_file.variant == rules.name
        return get_component_versions(
            rules.name,
            evaluation=self.has_default_evaluation,
            endgames=self._engine_options["endgames"],
            book=can_use_book and not has_own_book and bool(self._engine_options["book"]),
        )

    def _search(self, board: Board) -> SearchResult:
        limit = self._clock.get_move_limit(board.turn)
        if self._level is None:
            return self._ensure_engine().search(board, limit)
        level = sample_level(self._level, self._rng)
        if level != self._level:
            limit = dataclasses.replace(clamp_limit_to_level(level, self._requested_limit), clock=limit.clock)
        return choose_move(self._ensure_engine(), board, level, self._rng, limit)

    def _enforce_timeout(self) -> contextlib.AbstractContextManager[None]:
        """Apply the timeout if the evaluation calls user code. Compiled evaluations cannot hang."""
        evaluation = self._evaluation
        has_python_terms = isinstance(evaluation, Heuristics) and evaluation.extra
        calls_python = has_python_terms or not isinstance(evaluation, CompiledEvaluation | None)
        return interrupt_after(self._timeout) if calls_python else contextlib.nullcontext()

    def _sample_scores(self) -> list[int] | None:
        """Return `sample_evaluation` of a custom evaluation, or None if there is none or it fails."""
        evaluation = self._evaluation
        if evaluation is None:
            return None
        # Stored matches identify any evaluation but a network by English positions, in every variant.
        rules = get_rules(evaluation.variant) if isinstance(evaluation, Network) else ENGLISH
        with contextlib.suppress(TimeoutInterrupt, EvaluationError), self._enforce_timeout():
            return sample_evaluation(evaluation, rules)
        return None

    def _ensure_engine(self) -> Engine:
        if self._engine is None:
            self._engine = Engine(evaluation=self._evaluation, **self._engine_options)
        return self._engine

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_engine": None}


def sample_evaluation(evaluation: Evaluation, rules: Rules) -> list[int] | None:
    """Return the scores of a fixed set of quiet positions, or None if `evaluation` is nondeterministic.

    The scores identify an evaluation by its behaviour, regardless of where it was loaded from.
    """
    rng = random.Random(0)
    boards = []
    for _ in range(_SAMPLE_GAME_COUNT):
        board = Board(variant=rules.name)
        while board.outcome() is None:
            if not board.legal_moves[0].is_jump:
                boards.append(board.copy())
            # Only `random()` is guaranteed to produce the same sequence in every Python version.
            board.push(board.legal_moves[int(rng.random() * len(board.legal_moves))])
    scores = [call_evaluation(evaluation, board.copy()) for board in boards]
    repeated_scores = [call_evaluation(evaluation, board.copy()) for board in boards]
    return scores if scores == repeated_scores else None
