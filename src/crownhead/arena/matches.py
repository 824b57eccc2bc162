"""Matches: two players play each opening with both colours, up to a game count or an SPRT decision."""

import contextlib
import functools
import logging
import random
import textwrap
from collections.abc import Callable, Iterable, Iterator

from crownhead.arena.game import DEFAULT_TIMEOUT_SECONDS, Player
from crownhead.arena.pdn_store import PdnStore, create_match_record
from crownhead.arena.players.fingerprints import (
    get_defaults_fingerprint,
    get_tablebase_fingerprint,
    has_incomplete_settings,
)
from crownhead.arena.ratings.pentanomial import Sprt
from crownhead.arena.reports.match_result import GameSummary, MatchAccumulator, MatchResult
from crownhead.arena.runner import GameRunner, RunOptions, ScheduledGame, resolve_openings
from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board
from crownhead.rules.board import get_board_rules
from crownhead.storage import StrPath

MAX_GAMES = 10_000_000
_FAULT_KEY_LENGTH = 40  # The prefix of a forfeit reason that identifies the kind of fault.
_logger = logging.getLogger(__name__)


def match(
    first: Player,
    second: Player,
    *,
    games: int = 100,
    openings: Iterable[Board] | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    sprt: Sprt | None = None,
    adjudicate: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_game: Callable[[MatchResult], object] | None = None,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> MatchResult:
    """Play a match, close both players, and return the result from the side of `first`.

    Args:
        first: The player that is Black in odd-numbered games.
        second: Its opponent.
        games: The even number of games, which is an upper limit with `sprt`.
        openings: Starting boards, each played with both colours. The default is `ballots()`.
        out: A PDN file to which each game is appended. The same call resumes an existing file.
        overwrite: Replace `out` if it cannot be resumed, instead of raising `FileError`.
        sprt: A sequential test that stops the match when it reaches a decision.
        adjudicate: The piece count at which the tablebases decide a game.
        seed: The seed for the order of the openings and the players' random choices.
        workers: The number of processes. By default, each search thread has its own core.
        scheduler: The address of a Dask scheduler, as an alternative to `workers`.
        on_game: A callback that receives the current result after each game.
        timeout: The move timeout in seconds, as in `play_game`.
    """
    boards = resolve_openings(openings)
    if not 2 <= games <= MAX_GAMES or games % 2:
        raise InvalidArgumentError(
            f"games must be even and from 2 to {MAX_GAMES:,}, got {games}: "
            "each opening is played with both colours"
        )
    options = RunOptions(adjudicate, workers, scheduler, timeout)
    with contextlib.ExitStack() as stack:
        runner = stack.enter_context(GameRunner((first, second), get_board_rules(boards[0]), options))
        runner.warm_up((0, 1))
        store = None
        if out is not None:
            store = stack.enter_context(_open_store(out, runner, boards, seed, overwrite))
            seed = store.seed
        elif seed is None:
            seed = random.getrandbits(31)
        names = first.name, second.name
        accumulator = MatchAccumulator(names, seed, sprt)
        for summary in store.summaries.values() if store else ():
            accumulator.add(summary)
        result = accumulator.get_result()
        if result.passed is not None:
            return result

        create_record = functools.partial(create_match_record, names, store.format_stamp() if store else None)
        records = runner.run(_generate_schedule(boards, games, seed), create_record, store)
        logged_faults: set[str] = set()
        for _, (summary, _) in stack.enter_context(contextlib.closing(records)):
            _log_forfeit(summary, logged_faults)
            accumulator.add(summary)
            result = accumulator.get_result()
            if on_game is not None:
                on_game(result)
            if result.passed is not None:
                break
        return result


def _generate_schedule(openings: list[Board], game_count: int, seed: int) -> Iterator[ScheduledGame]:
    openings = openings.copy()
    random.Random(seed).shuffle(openings)
    for index in range(game_count):
        number = index + 1
        opening = openings[index // 2 % len(openings)]
        yield ScheduledGame(index % 2, 1 - index % 2, number, opening, seed * MAX_GAMES + number)


@contextlib.contextmanager
def _open_store(
    path: StrPath, runner: GameRunner, openings: list[Board], seed: int | None, overwrite: bool
) -> Iterator[PdnStore]:
    """Open the match's PDN file, and warn about anything that may have changed since its last game."""
    players = runner.players
    opening_keys = [(board.variant, board.fen()) for board in openings]
    store = PdnStore(
        path,
        settings=repr((*(player.settings() for player in players), opening_keys, runner.options.adjudicate)),
        defaults_fingerprint=get_defaults_fingerprint(players, runner.rules),
        tablebase_fingerprint=get_tablebase_fingerprint(players, runner.rules),
        seed=seed,
    )
    with store.open(overwrite):
        if store.has_other_defaults:
            _logger.warning(
                "%s has games by another release's evaluation or levels, which count in the result", path
            )
        if store.summaries:
            _logger.info("Resuming after the %d games in %s", len(store.summaries), path)
            for player in filter(has_incomplete_settings, players):
                _logger.warning(
                    "If %s has changed, its stored games still count: the change cannot be detected",
                    player.name,
                )
        yield store


def _log_forfeit(summary: GameSummary, logged_faults: set[str]) -> None:
    """Log a forfeit, if any. Each kind of fault has its traceback logged once, to keep the output short."""
    if not summary.forfeit_reason:
        return
    _logger.warning("Game %d: %s", summary.number, summary.forfeit_reason)
    fault_key = summary.forfeit_reason.partition(": ")[2][:_FAULT_KEY_LENGTH]
    if summary.forfeit_details and fault_key not in logged_faults:
        logged_faults.add(fault_key)
        _logger.warning("%s", textwrap.indent(summary.forfeit_details, "    "))
