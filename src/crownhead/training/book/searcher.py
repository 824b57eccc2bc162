"""The search that produces a book entry."""

from typing import Any

from crownhead.book.book_file import Entry
from crownhead.book.graph import PROVEN_WIN_VALUE
from crownhead.rules import Board, Variant
from crownhead.search import Engine, Limit, Score
from crownhead.search.versions import get_component_versions

_MULTI_PV = 4  # More lines would cost depth, and other moves still enter the book by transposition.


class PositionSearcher:
    """Searches a position for its best moves. Each worker's copy creates its own engine."""

    def __init__(self, variant: Variant, limit: Limit, **engine_options: Any) -> None:
        self._variant = variant
        self._limit = limit
        self._engine_options: dict[str, Any] = engine_options | {"book": False}
        self._engine: Engine | None = None

    def prepare_engine(self) -> Engine:
        """Return the engine. The first call creates it and compiles its kernels."""
        if self._engine is None:
            self._engine = Engine(**self._engine_options)
            self._engine.prepare(self._variant)
        return self._engine

    def describe_environment(self) -> dict[str, str]:
        endgames = self._engine_options.get("endgames", True)
        return get_component_versions(self._variant, evaluation=True, endgames=endgames, book=False)

    def __call__(self, fen: str) -> tuple[str, Entry]:
        """Return `fen` and its entry."""
        engine = self.prepare_engine()
        engine.new_game()  # A value must not depend on the worker's earlier searches, or on a restart.
        with engine.analysis(Board(fen, self._variant), self._limit, lines=_MULTI_PV) as analysis:
            result = analysis.wait()
        values = {str(line.move): _to_book_value(line.score) for line in result.lines}
        # A search that proves its result before a pure node limit is as good as one that reaches the limit.
        node_limit = self._limit.nodes if self._limit == Limit(nodes=self._limit.nodes) else None
        return fen, Entry(values, node_limit or max(result.nodes, 1))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_engine": None}


def _to_book_value(score: Score) -> int:
    if score.value is None:
        return {"win": PROVEN_WIN_VALUE, "loss": -PROVEN_WIN_VALUE, "draw": 0}[str(score.outcome)]
    return max(1 - PROVEN_WIN_VALUE, min(score.value, PROVEN_WIN_VALUE - 1))
