"""The opponents of `crownhead play`: the engine at a skill level, or any arena player."""

import contextlib
import random
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol, Self

from crownhead.cli.options import DEFAULT_HASH_MB, EngineSettings, VariantName
from crownhead.errors import CrownheadError
from crownhead.rules import Board, Move
from crownhead.search import Engine, Limit
from crownhead.search.levels import choose_move, get_level_name, validate_level
from crownhead.text import replace_control_characters, sanitize_line

if TYPE_CHECKING:
    from crownhead.arena import Player


class ForfeitError(CrownheadError):
    """The opponent forfeited the game, for example by raising an exception or playing an illegal move."""


class Opponent(Protocol):
    name: str
    full_name: str

    def choose(self, board: Board) -> Move: ...

    def start_game(self) -> None: ...


class LevelOpponent:
    name = "Crownhead"

    def __init__(self, engine: Engine, level: float, limit: Limit | None, rng: random.Random) -> None:
        self._engine = engine
        self._level = validate_level(level)
        self._limit = limit
        self._rng = rng
        self.full_name = f"Crownhead, level {self._level} ({get_level_name(level)})"

    def choose(self, board: Board) -> Move:
        move = choose_move(self._engine, board, self._level, self._rng, self._limit).move
        assert move is not None
        return move

    def start_game(self) -> None:
        pass


class PlayerOpponent:
    def __init__(self, player: Player, variant: VariantName, rng: random.Random) -> None:
        self._player = player
        self._variant = variant
        self._rng = rng
        self._is_game_started = False
        self.name = self.full_name = sanitize_line(player.name)

    @classmethod
    @contextlib.contextmanager
    def open(
        cls,
        player_spec: str,
        limit: Limit | None,
        settings: EngineSettings,
        variant: VariantName,
        rng: random.Random,
    ) -> Iterator[Self]:
        """Start the player that `player_spec` describes, or raise. An agent's own output is shown."""
        from crownhead.arena.players.parsing import parse_player, prepare_or_raise

        options = settings.to_kwargs()
        if settings.hash_mb == DEFAULT_HASH_MB:
            del options["hash_mb"]  # a Hub engine keeps its own default
        with parse_player(player_spec, limit=limit, variant=variant, show_output=True, **options) as player:
            prepare_or_raise(player, variant)
            yield cls(player, variant, rng)

    def choose(self, board: Board) -> Move:
        from crownhead.arena import PlayerFaultError

        try:
            self._player.prepare(self._variant)
            if not self._is_game_started:
                self._player.new_game(self._rng.getrandbits(32))
                self._is_game_started = True
            return self._player.choose(board.copy()).move
        except PlayerFaultError as error:
            if error.details:
                print(replace_control_characters(error.details), file=sys.stderr)
            raise ForfeitError(sanitize_line(error)) from None

    def start_game(self) -> None:
        self._is_game_started = False
