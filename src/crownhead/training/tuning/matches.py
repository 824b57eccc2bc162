"""Matches that compare two evaluations, without a book or tablebases."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from crownhead.arena import EnginePlayer, MatchResult, ballots, match
from crownhead.evaluation import Evaluation
from crownhead.rules import Board, Variant
from crownhead.search import Limit


def create_bare_player(evaluation: Evaluation, limit: Limit) -> EnginePlayer:
    """Return a player without a book or tablebases. Its hash table is small, because each game clears it."""
    return EnginePlayer(evaluation, limit=limit, hash_mb=16 if limit.time else 1, book=False, endgames=False)


@dataclass(frozen=True)
class MatchRunner:
    """Plays matches between two evaluations, and calls `on_game` after each game."""

    variant: Variant
    workers: int | None
    scheduler: str | None
    on_game: Callable[[], object]

    def play_match(
        self, first: Evaluation, second: Evaluation, limit: Limit, game_count: int, seed: int
    ) -> MatchResult:
        return match(
            create_bare_player(first, limit),
            create_bare_player(second, limit),
            games=game_count,
            openings=_list_openings(self.variant),
            seed=seed,
            workers=self.workers,
            scheduler=self.scheduler,
            on_game=lambda _: self.on_game(),
        )


@functools.cache
def _list_openings(variant: Variant) -> list[Board]:
    """Return the ballots extended by two plies, without a one-sided capture or a pending jump.

    Fixed-depth games are deterministic, so a long match needs more openings than there are ballots.
    """
    boards_by_fen = {}
    for board in ballots(variant=variant):
        for move in board.legal_moves:
            board.push(move)
            for reply in board.legal_moves:
                board.push(reply)
                if move.is_jump == reply.is_jump and not board.legal_moves[0].is_jump:
                    boards_by_fen[board.fen()] = board.copy()
                board.pop()
            board.pop()
    return list(boards_by_fen.values())
