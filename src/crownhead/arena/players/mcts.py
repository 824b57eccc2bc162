"""`MctsPlayer`: Monte Carlo tree search as a player."""

import random
import time

from crownhead.arena.clock import GameClock
from crownhead.arena.game import Player, Reply
from crownhead.arena.players.limits import resolve_limit
from crownhead.classroom.mcts import DEFAULT_SIMULATIONS, MAX_SIMULATIONS, check_simulations, search_mcts
from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board, Variant
from crownhead.rules.board import restart_if_drawn
from crownhead.rules.variants import get_rules
from crownhead.search import Limit


class MctsPlayer(Player):
    """Plays the move of `crownhead.classroom.search_mcts`, and reports its simulations as nodes.

    Args:
        limit: The limit for each move, by default 0.1 s. `nodes` is the number of simulations. MCTS has no
            depth limit, so a limit with only `depth` means 400 simulations.
        name: The player's name.
    """

    def __init__(self, limit: Limit | None = None, *, name: str = "mcts") -> None:
        self.name = name
        self._limit = limit = resolve_limit(limit)
        is_timed = limit.time is not None or limit.clock is not None
        self._simulations = limit.nodes or (MAX_SIMULATIONS if is_timed else DEFAULT_SIMULATIONS)
        check_simulations(self._simulations)
        self._clock = GameClock(limit)
        self._rng = random.Random()

    def prepare(self, variant: Variant) -> None:
        search_mcts(Board(variant=get_rules(variant).name), 1)  # compiles the playout

    def new_game(self, seed: int) -> None:
        self._rng.seed(seed)
        self._clock = GameClock(self._limit)

    def choose(self, board: Board) -> Reply:
        if not board.legal_moves:
            raise InvalidArgumentError(f"there is no legal move in {board.fen()}")
        start_time = time.perf_counter()
        seconds, _ = self._clock.allocate_time(board.turn)
        simulations = self._simulations if len(board.legal_moves) > 1 else 1
        root = search_mcts(
            restart_if_drawn(board), simulations, seconds=seconds, seed=self._rng.getrandbits(63)
        )
        self._clock.record_move(board.turn, time.perf_counter() - start_time)
        pv = []
        node = root.best_child
        while node and node.move:
            pv.append(node.move)
            node = node.best_child
        return Reply(pv[0], None, len(pv), root.visits)

    def settings(self) -> str:
        return repr(("mcts", self._simulations, self._limit.time, self._limit.clock, self._limit.increment))
