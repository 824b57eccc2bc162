"""Round-robin tournaments."""

import collections
import itertools
from collections.abc import Callable, Iterable

from crownhead.arena.events import check_game_count
from crownhead.arena.game import DEFAULT_TIMEOUT_SECONDS, Player
from crownhead.arena.reports.output_directory import open_event, write_standings
from crownhead.arena.reports.standings import TournamentResult, compute_tournament_result
from crownhead.arena.runner import RunOptions
from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board
from crownhead.storage import StrPath

MAX_PLAYERS = 500


def tournament(
    players: Iterable[Player],
    *,
    games: int = 2,
    openings: Iterable[Board] | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    adjudicate: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_game: Callable[[int, int], object] | None = None,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> TournamentResult:
    """Play a round robin, close the players, and return the standings. Other arguments are as in `match`.

    Args:
        players: From 2 to 500 players with unique names.
        games: The number of games for each pair of players.
        out: A directory for the journal and the reports. A later call plays only the missing games.
        overwrite: Replace reports in `out` that were edited, instead of raising `FileError`.
        on_game: A callback that receives the numbers of finished and scheduled games.
    """
    entrants = list(players)
    _check_arguments(entrants, games)
    options = RunOptions(adjudicate, workers, scheduler, timeout)
    with open_event(entrants, openings, options, seed, out, overwrite) as event:
        pairs = itertools.combinations(range(len(entrants)), 2)
        schedule = [game for pair in pairs for game in event.schedule_pair(*pair, range(games))]
        # Ordering by round keeps the standings of an interrupted tournament balanced.
        schedule.sort(key=lambda game: (game.round_number, game.seed))
        try:
            event.play(schedule, on_game and (lambda finished_count: on_game(finished_count, len(schedule))))
        finally:
            result = compute_tournament_result(event, len(schedule))
            if out is not None and result.games:
                write_standings(out, result)
        return result


def _check_arguments(players: list[Player], games: int) -> None:
    if not 2 <= len(players) <= MAX_PLAYERS:
        raise InvalidArgumentError(f"a tournament needs from 2 to {MAX_PLAYERS} players, got {len(players)}")
    if not isinstance(games, int) or games < 1:
        raise InvalidArgumentError(f"games must be an integer of at least 1, got {games}")
    check_game_count(len(players) * (len(players) - 1) // 2 * games)
    name, count = collections.Counter(player.name for player in players).most_common(1)[0]
    if count > 1:
        raise InvalidArgumentError(f"player names must be unique, but {count} players are named {name!r}")
