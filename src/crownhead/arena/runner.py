"""`GameRunner`: plays a schedule of games in parallel, for matches, tournaments, ratings and self-play."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from crownhead.arena.adjudication import Adjudicator
from crownhead.arena.agents.player import AgentPlayer
from crownhead.arena.game import (
    DEFAULT_TIMEOUT_SECONDS,
    PlayedGame,
    Player,
    PlayerFaultError,
    Reply,
    check_timeout,
    play_game,
)
from crownhead.arena.players.fingerprints import get_dependency_fingerprints
from crownhead.book.ballots import ballots
from crownhead.errors import InvalidArgumentError
from crownhead.evaluation.base import EvaluationError
from crownhead.parallel import Executor, count_available_cores
from crownhead.rules import Board
from crownhead.rules.ruleset import Rules


class ScheduledGame(NamedTuple):
    """One game of a schedule. The indices refer to `GameRunner.players`, and may be equal."""

    black_index: int
    white_index: int
    round_number: int
    opening: Board
    seed: int


type RecordFactory[Record] = Callable[[ScheduledGame, PlayedGame], Record]


class GameStore[Record](Protocol):
    """Persistent storage of finished games, from which an interrupted run resumes."""

    def __contains__(self, game: ScheduledGame) -> bool:
        """Return whether an earlier run finished `game`."""

    def add(self, game: ScheduledGame, record: Record) -> None:
        """Persist the `record` of `game`."""


class GameObserver(Protocol):
    """Callbacks that run in the process that plays the game."""

    def on_start(self, game: ScheduledGame) -> None: ...

    def on_move(self, board: Board, reply: Reply) -> None: ...

    def on_end(self, game: PlayedGame) -> None: ...


@dataclass(frozen=True)
class RunOptions:
    """The options that apply to every game of a run. `match` documents each field."""

    adjudicate: int | None = None
    workers: int | None = None
    scheduler: str | None = None
    timeout: float = DEFAULT_TIMEOUT_SECONDS


class GameRunner:
    """Plays games between `players`. As a context manager, it closes them on exit.

    An `EvaluationError` aborts the run, unless `forfeit_on_evaluation_error` limits it to one game.
    """

    def __init__(
        self,
        players: Sequence[Player],
        rules: Rules,
        options: RunOptions,
        *,
        observer: GameObserver | None = None,
        forfeit_on_evaluation_error: bool = False,
    ) -> None:
        check_timeout(options.timeout)
        self.players = players
        self.rules = rules
        self.options = options
        self._observer = observer
        self._forfeit_on_evaluation_error = forfeit_on_evaluation_error
        worker_count = options.workers
        if worker_count is None and options.scheduler is None:
            worker_count = get_default_worker_count(players)
        self._executor = Executor(worker_count, scheduler=options.scheduler)
        self._is_in_process = worker_count == 1
        self._warm_indices: set[int] = set()

    def __enter__(self) -> GameRunner:
        return self

    def __exit__(self, *_: object) -> None:
        self._close_players()

    def _close_players(self) -> None:
        with contextlib.ExitStack() as stack:
            for player in self.players:
                stack.enter_context(player)

    def warm_up(self, player_indices: Iterable[int]) -> None:
        """Prepare each of these players once, unless the games run on a cluster.

        This reports configuration errors before any file is written, and fills the kernel cache so that
        the workers do not all compile.
        """
        if self.options.scheduler is not None:
            return
        if self.options.adjudicate is not None:
            Adjudicator(self.options.adjudicate, self.rules.name)(Board("B:WK32:BK1", self.rules.name))
        # Players stay prepared only if they all play in the next game, in this process.
        should_close = not self._is_in_process or len(self.players) > 2
        for index in sorted(set(player_indices) - self._warm_indices):
            with contextlib.suppress(PlayerFaultError):  # The fault recurs in each game, as a forfeit.
                self.players[index].prepare(self.rules.name)
            if should_close:
                self.players[index].close()
            self._warm_indices.add(index)

    def run[Record](
        self,
        schedule: Iterable[ScheduledGame],
        create_record: RecordFactory[Record],
        store: GameStore[Record] | None,
    ) -> Generator[tuple[ScheduledGame, Record]]:
        """Play the games of `schedule` that `store` lacks, and yield them in order of completion.

        Each record is stored before it is yielded. `schedule` is consumed lazily. `create_record` runs in
        the workers, so it and its result must pickle. Closing the generator cancels the remaining games.
        """
        running_games: dict[int, ScheduledGame] = {}

        def generate_tasks() -> Iterator[tuple[int, ScheduledGame]]:
            for task_id, game in enumerate(schedule):
                if store is None or game not in store:
                    running_games[task_id] = game
                    yield task_id, game

        tasks = generate_tasks()
        if (first_task := next(tasks, None)) is None:
            return
        if not self._is_in_process:
            self._close_players()  # A player is required to pickle only when it is closed.
        worker = _GameWorker(
            self.players, self.options, create_record, self._observer, self._forfeit_on_evaluation_error
        )
        describe_environment = functools.partial(get_dependency_fingerprints, self.players, self.rules)
        with self._executor as executor:
            for task_id, record in executor.map(
                worker, itertools.chain([first_task], tasks), describe_environment=describe_environment
            ):
                game = running_games.pop(task_id)
                if store is not None:
                    store.add(game, record)
                yield game, record


def get_default_worker_count(players: Iterable[Player]) -> int:
    """Return the number of concurrent games that gives each search thread its own core."""
    return max(1, count_available_cores() // max(1, *(player.threads for player in players)))


def resolve_openings(openings: Iterable[Board] | None) -> list[Board]:
    """Return `openings` as a validated list, or the English ballots for None."""
    boards = ballots() if openings is None else list(openings)
    if len(variants := {board.variant for board in boards}) != 1:
        raise InvalidArgumentError(
            f"openings must contain at least one board, all of one variant, got {sorted(variants) or 'none'}"
        )
    return boards


@dataclass
class _GameWorker[Record]:
    """The callable that each worker process receives. Engines persist between its games."""

    players: Sequence[Player]
    options: RunOptions
    create_record: RecordFactory[Record]
    observer: GameObserver | None
    forfeit_on_evaluation_error: bool
    adjudicator: Adjudicator | None = None  # Created lazily, since it opens the worker's own tablebases.

    def __call__(self, task: tuple[int, ScheduledGame]) -> tuple[int, Record]:
        task_id, game = task
        if self.observer:
            self.observer.on_start(game)
        played_game = self._play_game(game)
        if self.observer:
            self.observer.on_end(played_game)
        return task_id, self.create_record(game, played_game)

    def _play_game(self, game: ScheduledGame) -> PlayedGame:
        if self.options.adjudicate is not None and self.adjudicator is None:
            self.adjudicator = Adjudicator(self.options.adjudicate, game.opening.variant)
        black = self.players[game.black_index]
        white = self.players[game.white_index]
        current_board = game.opening

        def on_move(board: Board, reply: Reply) -> None:
            nonlocal current_board
            current_board = board
            if self.observer:
                self.observer.on_move(board, reply)

        try:
            return play_game(
                black,
                white,
                game.opening,
                on_move=on_move,
                adjudicate=self.adjudicator,
                seed=game.seed,
                timeout=self.options.timeout,
            )
        except EvaluationError as error:
            if not self.forfeit_on_evaluation_error:
                raise
            side = current_board.turn
            return PlayedGame(current_board, side.opponent, f"{side} forfeits: {error}", True, {})
        finally:
            for player in (black, white):
                if isinstance(player, AgentPlayer):  # An agent's process lasts for one game.
                    player.close()
