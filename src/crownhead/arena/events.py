"""`Event`: the pairings and results of a tournament or a rating run.

A stored game is keyed by its players' fingerprints, its opening and its round. A journal therefore stays
valid when players or rounds are added, and a modified player replays only its own games.
"""

import contextlib
import functools
import logging
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from crownhead.arena.game import PlayedGame, Player
from crownhead.arena.journal_store import JournalStore
from crownhead.arena.players.fingerprints import get_defaults_fingerprint, get_tablebase_fingerprint
from crownhead.arena.ratings.bradley_terry import GameScore
from crownhead.arena.records import compute_moves_digest, create_result_tags, format_pdn
from crownhead.arena.runner import GameRunner, ScheduledGame
from crownhead.errors import FileError, InvalidArgumentError
from crownhead.rules import Board, Color
from crownhead.storage import check_format_version
from crownhead.storage.journal import Journal, compute_digest

MAX_GAMES = 200_000
_VERSION = 1
_EVENT_NAME = "Crownhead tournament"
_BLACK_POINTS_BY_WINNER = {Color.BLACK: 1.0, None: 0.5, Color.WHITE: 0.0}
_logger = logging.getLogger(__name__)


class GameRecord(NamedTuple):
    """A journal entry. The field names are stored keys.

    `moves` is a digest. `forfeit` is the loser's forfeit reason, if any, and `details` is its traceback.
    """

    black_points: float
    moves: str
    forfeit: str | None
    details: str
    pdn: str


class GameResult(NamedTuple):
    """A finished game of an event."""

    game: ScheduledGame
    record: GameRecord

    @property
    def score(self) -> GameScore:
        game, record = self
        return GameScore(game.black_index, game.white_index, record.black_points, record.moves)

    @property
    def forfeiting_index(self) -> int | None:
        """The index of the player that forfeited, if any."""
        if self.record.forfeit is None:
            return None
        return self.game.white_index if self.record.black_points else self.game.black_index


class Event:
    """Pairs the players of `runner` and collects their results. The caller must lock `journal_path`."""

    def __init__(
        self, runner: GameRunner, openings: Sequence[Board], seed: int | None, journal_path: Path | None
    ) -> None:
        self.players = runner.players
        self.rules = runner.rules
        self._runner = runner
        self._openings = openings
        journal = Journal(journal_path, _EVENT_NAME)
        check_format_version(journal.resolve_setting("version", _VERSION), _VERSION, journal_path)
        self.seed = journal.resolve_setting("seed", random.getrandbits(31) if seed is None else seed)
        if seed not in (None, self.seed):
            raise FileError(
                f"{journal_path} contains games with the seed {self.seed}, not {seed}: "
                "use that seed or another directory"
            )
        self._fingerprints = [self._compute_fingerprint(player) for player in self.players]
        self._store = JournalStore[GameRecord](
            journal, self._compute_key, GameRecord._asdict, lambda fields: GameRecord(**fields)
        )
        self._schedule: list[ScheduledGame] = []
        self._records: dict[tuple[int, ...], GameRecord] = {}

    @property
    def results(self) -> list[GameResult]:
        """The finished games, in schedule order."""
        return [
            GameResult(game, record)
            for game in self._schedule
            if (record := self._records.get(_get_game_id(game))) is not None
        ]

    def schedule_pair(self, first_index: int, second_index: int, rounds: range) -> list[ScheduledGame]:
        """Return the games of two players for the zero-based `rounds`. Each opening has both colours.

        The games depend only on the seed and the two names, so other players do not affect them.
        """
        pair = sorted((first_index, second_index), key=lambda index: self.players[index].name)
        pair_seed = ascii([self.seed, *(self.players[index].name for index in pair)])
        rng = random.Random(pair_seed)
        rng.shuffle(pair)
        opening_count = min(len(self._openings), (rounds.stop + 1) // 2)
        opening_indices = rng.sample(range(len(self._openings)), opening_count)
        return [
            ScheduledGame(
                black_index=pair[round_index % 2],
                white_index=pair[1 - round_index % 2],
                round_number=round_index + 1,
                opening=self._openings[opening_indices[round_index // 2 % opening_count]],
                seed=int(compute_digest(f"{pair_seed} {round_index}"), 16),
            )
            for round_index in rounds
        ]

    def play(self, schedule: Sequence[ScheduledGame], on_game: Callable[[int], object] | None) -> None:
        """Load or play each game of `schedule`. `on_game` receives the event's count of finished games."""
        self._schedule += schedule
        pending_games = []
        for game in schedule:
            if game in self._store:
                self._records[_get_game_id(game)] = self._store[game]
            else:
                pending_games.append(game)
        if stored_count := len(schedule) - len(pending_games):
            _logger.info("%d of these %d games are in the record already", stored_count, len(schedule))
        if not pending_games:
            return
        self._runner.warm_up(
            index for game in pending_games for index in (game.black_index, game.white_index)
        )
        create_record = functools.partial(_create_record, tuple(player.name for player in self.players))
        with contextlib.closing(self._runner.run(pending_games, create_record, self._store)) as records:
            for game, record in records:
                self._records[_get_game_id(game)] = record
                if on_game is not None:
                    on_game(len(self._records))

    def _compute_fingerprint(self, player: Player) -> str:
        dependencies = (
            get_tablebase_fingerprint([player], self.rules),
            get_defaults_fingerprint([player], self.rules),
        )
        return compute_digest(ascii((player.name, player.settings(), dependencies)))

    def _compute_key(self, game: ScheduledGame) -> str:
        settings = self.rules.name, game.opening.fen(), game.round_number, self._runner.options.adjudicate
        fingerprints = self._fingerprints[game.black_index], self._fingerprints[game.white_index]
        return compute_digest(repr((*fingerprints, settings)))


def check_game_count(game_count: int) -> None:
    if game_count > MAX_GAMES:
        raise InvalidArgumentError(f"the schedule has {game_count:,} games, and the limit is {MAX_GAMES:,}")


def _get_game_id(game: ScheduledGame) -> tuple[int, ...]:
    return game.black_index, game.white_index, game.round_number


def _create_record(player_names: tuple[str, ...], game: ScheduledGame, played_game: PlayedGame) -> GameRecord:
    return GameRecord(
        black_points=_BLACK_POINTS_BY_WINNER[played_game.winner],
        moves=compute_moves_digest(played_game.board),
        forfeit=played_game.reason.partition(": ")[2] if played_game.forfeited else None,
        details=played_game.details,
        pdn=format_pdn(played_game, create_result_tags(_EVENT_NAME, player_names, game, played_game)),
    )
