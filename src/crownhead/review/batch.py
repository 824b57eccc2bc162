"""Parallel review or solving of many games."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from typing import Any

from crownhead.parallel import Executor
from crownhead.pdn import Game
from crownhead.review.problems.solution import Solution
from crownhead.review.problems.solver import solve_problem
from crownhead.review.reviewer import review_game
from crownhead.review.verdicts import GameReview
from crownhead.search import Engine


class _GameTask[Result]:
    """Calls `function` on indexed games, with one engine for each worker process."""

    def __init__(self, function: Callable[..., Result], engine_options: Mapping[str, Any]) -> None:
        self._function = function
        self._engine_options = engine_options
        self._engine: Engine | None = None

    def __call__(self, indexed_game: tuple[int, Game]) -> tuple[int, Result]:
        index, game = indexed_game
        self._engine = self._engine or Engine(**self._engine_options)
        return index, self._function(game, engine=self._engine)


def map_games[Result](
    function: Callable[..., Result],
    games: Iterable[Game],
    workers: int,
    engine_options: Mapping[str, Any],
    *,
    load_result: Callable[[Game], Result | None] = lambda game: None,
    save_result: Callable[[Game, Result], object] = lambda game, result: None,
) -> Generator[Result]:
    """Yield `function(game, engine=engine)` for each of `games`, in input order.

    A game is skipped if `load_result` returns its result from an earlier run. `save_result` receives each new
    result as soon as it is computed.
    """
    games = iter(games)
    head = list(itertools.islice(games, 1))
    if head and head[0].playable:
        # Compile the kernels once here, so that the workers do not all compile them concurrently.
        Engine(**{**engine_options, "hash_mb": 1}).prepare(head[0].board().variant)
    running_games: dict[int, Game] = {}
    buffered_results: dict[int, Result] = {}
    next_index = 0

    def generate_tasks() -> Iterator[tuple[int, Game]]:
        for index, game in enumerate(itertools.chain(head, games)):
            if (stored_result := load_result(game)) is None:
                running_games[index] = game
                yield index, game
            else:
                buffered_results[index] = stored_result

    with Executor(workers) as executor:
        for index, result in executor.map(_GameTask(function, engine_options), generate_tasks()):
            save_result(running_games.pop(index), result)
            buffered_results[index] = result
            while next_index in buffered_results:
                yield buffered_results.pop(next_index)
                next_index += 1
    yield from map(buffered_results.pop, sorted(buffered_results))


def review_if_playable(game: Game, **options: Any) -> GameReview:
    """Return the review of `game`, which is empty if it is not playable, so that the output omits no game."""
    return review_game(game, **options) if game.playable else GameReview(game, (), 0.5)


def solve_if_playable(game: Game, **options: Any) -> tuple[Game, Solution | None]:
    """Return `game` and its solution, which is None if it is not playable."""
    return game, solve_problem(game, **options) if game.playable else None
