"""Agents as opponents on the page. They are loaded at startup, and a request can only select one by name."""

import random
import threading
from collections.abc import Iterable

from crownhead.arena import AgentPlayer, PlayerFaultError, parse_player
from crownhead.arena.players.parsing import prepare_or_raise
from crownhead.errors import InvalidArgumentError
from crownhead.messages import create_message
from crownhead.rules import Board, Move
from crownhead.rules.variants import ENGLISH

BUILT_IN_PLAYERS = tuple(f"mcts,simulations={count}" for count in (100, 1000, 10_000))


class ForfeitError(InvalidArgumentError):
    """An agent forfeits the game because it crashed, timed out or returned an illegal move."""


class SharedAgent:
    """One agent process that all tabs share. A lock serializes their requests."""

    def __init__(self, player: AgentPlayer) -> None:
        self.player = player
        self._lock = threading.Lock()
        self._previous_board: Board | None = None

    def choose_move(self, board: Board, rng: random.Random) -> Move:
        with self._lock:
            try:
                if not self._is_continuation(board):
                    self.player.prepare(board.variant)
                    self.player.new_game(rng.getrandbits(32))
                self._previous_board = board
                return self.player.choose(board.copy()).move
            except PlayerFaultError as error:
                raise ForfeitError(
                    create_message("error.agent_forfeit", agent=self.player.name, cause=error)
                ) from None

    def _is_continuation(self, board: Board) -> bool:
        """Return whether `board` continues the game of the previous request."""
        previous_board = self._previous_board
        if previous_board is None or previous_board.root() != board.root():
            return False
        return board.move_stack[: len(previous_board.move_stack)] == previous_board.move_stack


def choose_built_in_move(name: str, board: Board, seed: int) -> Move:
    """Return the move of `name`, one of `BUILT_IN_PLAYERS`. They keep no state, so no lock is needed."""
    player = parse_player(name)
    player.new_game(seed)
    return player.choose(board).move


def load_agents(player_specs: Iterable[str]) -> dict[str, SharedAgent]:
    """Return the agents by name. `player_specs` use the player syntax of `crownhead match`."""
    agents: dict[str, SharedAgent] = {}
    for spec in player_specs:
        player = parse_player(spec, show_output=True)
        if not isinstance(player, AgentPlayer):
            raise InvalidArgumentError(f"--agent must be a file that defines choose(board), got {spec!r}")
        if player.name in agents:
            raise InvalidArgumentError(f"two agents are named {player.name}: add ,name=Other to one")
        prepare_or_raise(player, ENGLISH.name)  # report a file that fails to load at startup
        agents[player.name] = SharedAgent(player)
    return agents
