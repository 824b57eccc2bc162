"""The search for one `go` command. It sends `info` messages, and always ends with `done`."""

import dataclasses
import functools
import random
import threading
from collections.abc import Callable
from typing import Any, Literal

from crownhead.errors import CrownheadError
from crownhead.formats.hub import Numbering, write_message, write_move
from crownhead.rules import Board
from crownhead.search import Analysis, Engine, Limit, Score, SearchResult
from crownhead.search.levels import MAX_LEVEL, choose_move, clamp_limit_to_level
from crownhead.search.limit import get_time_limits

type SearchMode = Literal["think", "ponder", "analyze"]

# A shorter search sends only its final `info`, since one for each depth would measurably slow it.
_MIN_PROGRESS_SECONDS = 0.1
# A search this short ends as quickly as `stop` could end it, so it runs on the calling thread.
_MAX_SYNCHRONOUS_SECONDS = 0.02
# Scores in men. Clients read a score above 90 as a win in (100 - score) * 100 plies.
_MATE_SCORE = 100.0
_UNKNOWN_DISTANCE_WIN_SCORE = 90.0
_MAX_EVALUATION_SCORE = 80.0


class ObservableEngine(Engine):
    """Passes each new `Analysis` to `on_analysis`, so that a blocking `search` can be observed or stopped."""

    on_analysis: Callable[[Analysis], None]

    def analysis(self, *args: Any, **kwargs: Any) -> Analysis:
        analysis = super().analysis(*args, **kwargs)
        self.on_analysis(analysis)
        return analysis


class SearchTask:
    """A search that starts on construction. In `ponder` mode its time limits apply from the ponder hit.

    A `level` below the maximum gains nothing from pondering, so it returns its move without waiting.
    """

    def __init__(
        self,
        engine: ObservableEngine,
        board: Board,
        limit: Limit,
        mode: SearchMode,
        send: Callable[..., None],
        numbering: Numbering,
        level: int,
    ) -> None:
        self._level = level if mode != "analyze" and limit != Limit() else MAX_LEVEL
        if self._level < MAX_LEVEL:
            mode = "think"
            limit = clamp_limit_to_level(level, limit)
        self._engine = engine
        self._board = board
        self._limit = limit
        self._send = send
        self._write_move = functools.partial(write_move, numbering=numbering)
        self._is_game_move = mode == "think" and limit != Limit()
        self._is_pondering = mode == "ponder"
        self._initial_limit = Limit(depth=limit.depth, nodes=limit.nodes) if self._is_pondering else limit
        self._lock = threading.Lock()
        self._analysis: Analysis | None = None
        self._pending_action: Callable[[Analysis], None] | None = None
        self._last_info_key: tuple[object, ...] = ()
        self._thread: threading.Thread | None = None
        if get_time_limits(self._initial_limit)[1] <= _MAX_SYNCHRONOUS_SECONDS:
            self._run_search()
        else:
            self._thread = threading.Thread(target=self._run_search, daemon=True)
            self._thread.start()

    def stop(self) -> None:
        """Stop the search, and block until `done` has been sent."""
        self._is_pondering = False
        self._apply_to_analysis(Analysis.stop)
        if self._thread is not None:
            self._thread.join()

    def handle_ponder_hit(self) -> None:
        """Apply the time limits from now on."""
        if self._is_pondering:
            self._is_pondering = False
            is_forced = len(self._board.legal_moves) == 1
            limit = dataclasses.replace(self._limit, time=0.0) if is_forced else self._limit
            self._apply_to_analysis(lambda analysis: analysis.set_limit(limit))

    def _apply_to_analysis(self, action: Callable[[Analysis], None]) -> None:
        """Call `action` on the running analysis, and on any analysis that starts later."""
        with self._lock:
            self._pending_action = action
            if self._analysis is not None:
                action(self._analysis)

    def _run_search(self) -> None:
        self._engine.on_analysis = self._monitor_analysis
        try:
            if self._level < MAX_LEVEL:
                result = choose_move(self._engine, self._board, self._level, random.Random(), self._limit)
            elif self._is_game_move:
                result = self._engine.search(self._board, self._limit)
            else:
                result = self._engine.analysis(self._board, self._initial_limit).wait()
            pv = [*map(self._write_move, result.pv[:2]), None]
            self._send(*self._format_new_info(result), write_message("done", move=pv[0], ponder=pv[1]))
        except Exception as error:  # the client blocks until `done`, whatever the error
            self._send(format_error(error), "done")

    def _monitor_analysis(self, analysis: Analysis) -> None:
        with self._lock:
            self._analysis = analysis
            if self._pending_action is not None:
                self._pending_action(analysis)
        if get_time_limits(self._initial_limit)[0] >= _MIN_PROGRESS_SECONDS:
            for result in analysis:
                self._send(*self._format_new_info(result))

    def _format_new_info(self, result: SearchResult) -> list[str]:
        """Return the `info` message for `result` in a list, which is empty if it was already sent."""
        info_key = result.depth, result.score, result.pv, result.nodes
        if info_key == self._last_info_key:
            return []
        self._last_info_key = info_key
        info = write_message(
            "info",
            depth=result.depth,
            score=f"{_to_hub_score(result.score):.2f}",
            nodes=result.nodes,
            time=f"{result.seconds:.3f}",
            nps=f"{result.nodes / max(result.seconds, 1e-6) / 1e6:.2f}",
            pv=" ".join(map(self._write_move, result.pv)),
        )
        return [info]


def format_error(error: Exception) -> str:
    return write_message("error", message=str(error) if isinstance(error, CrownheadError) else repr(error))


def _to_hub_score(score: Score) -> float:
    if score.outcome in (None, "draw"):
        return max(-_MAX_EVALUATION_SCORE, min((score.value or 0) / 100, _MAX_EVALUATION_SCORE))
    win_score = _UNKNOWN_DISTANCE_WIN_SCORE if score.plies is None else _MATE_SCORE - score.plies / 100
    return win_score if score.outcome == "win" else -win_score
