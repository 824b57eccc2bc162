"""`AgentPlayer`: a function in a user's file, as a player."""

import os
import random
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crownhead.arena.clock import GameClock
from crownhead.arena.game import Player, PlayerFaultError, Reply, check_timeout
from crownhead.errors import CrownheadError, FileError, InvalidArgumentError
from crownhead.evaluation.script_imports import hash_imported_files
from crownhead.rules import Board, Move, Variant
from crownhead.search import Limit
from crownhead.storage import StrPath, read_text
from crownhead.storage.journal import compute_digest

if TYPE_CHECKING:
    from crownhead.arena.agents.process import AgentProcess

DEFAULT_SECONDS = 1.0
DEFAULT_MEMORY_MB = 1024
DEFAULT_LOAD_TIMEOUT_SECONDS = 30.0
GRACE_SECONDS = 0.1  # Allows for a search that polls the clock only periodically.
_KILL_DELAY_SECONDS = 0.2  # The further wait, after the grace period, before the process is killed.
_MAX_FILE_BYTES = 16 << 20
_MEMORY_RANGE_MB = (16, 1 << 20)


class AgentPlayer(Player):
    """A function or class in a Python file, which is loaded in a new process for each game.

    Every fault raises `PlayerFaultError`, and the next `choose` restarts the process. The isolation guards
    against bugs, and is not a security sandbox.

    Args:
        path: The Python file.
        function: The name of a function, or of a class with a `choose` method.
        limit: The move time or clock. The default is 1 second per move.
        memory_mb: The memory that the agent may allocate, beyond Crownhead's own.
        timeout: The seconds allowed for loading the file.
        name: The name in reports and PDN tags.
        on_output: A callback that receives the text that the agent prints.
    """

    def __init__(
        self,
        path: StrPath,
        function: str = "choose",
        *,
        limit: Limit | None = None,
        memory_mb: int = DEFAULT_MEMORY_MB,
        timeout: float = DEFAULT_LOAD_TIMEOUT_SECONDS,
        name: str | None = None,
        on_output: Callable[[str], object] | None = None,
    ) -> None:
        min_memory_mb, max_memory_mb = _MEMORY_RANGE_MB
        if not isinstance(memory_mb, int) or not min_memory_mb <= memory_mb <= max_memory_mb:
            raise InvalidArgumentError(
                f"memory must be from {min_memory_mb} to {max_memory_mb:,} MB, got {memory_mb}"
            )
        check_timeout(timeout)
        self.path = Path(os.path.abspath(os.path.expanduser(path)))
        if not self.path.is_file():
            raise FileError(f"cannot read {path}: there is no such file")
        self.name = name or self.path.stem + ("" if function == "choose" else f":{function}")
        self._function = function
        self._memory_mb = memory_mb
        self._timeout = timeout
        self._on_output = on_output
        if limit is None or limit.time is limit.clock is None:
            limit = Limit(time=DEFAULT_SECONDS)
        self._limit = Limit(time=limit.time, clock=limit.clock, increment=limit.increment)
        self._clock = GameClock(self._limit)
        self._seed = random.getrandbits(32)
        self._process: AgentProcess | None = None
        self._sent_game: tuple[Board, tuple[Move, ...]] | None = None  # The root board and moves.
        self._variant = "english"
        self._has_loaded = False
        # A failure of the first load is cached, because each retry could take the full timeout.
        self._loading_fault: PlayerFaultError | None = None
        try:
            self._source = read_text(self.path, max_bytes=_MAX_FILE_BYTES)
        except FileError as error:
            cause = str(error).replace(str(self.path), self.path.name)
            self._source = ""
            self._loading_fault = PlayerFaultError(f"it failed to load: {cause}")
        self._code_digest = compute_digest(
            "".join([self._source, *hash_imported_files(self.path, self._source)])
        )

    def prepare(self, variant: Variant) -> None:
        self._variant = variant
        if not self._has_loaded:
            self._ensure_process()

    def new_game(self, seed: int) -> None:
        self.close()
        self._clock = GameClock(self._limit)
        self._seed = seed
        self._ensure_process()

    def choose(self, board: Board) -> Reply:
        if not board.legal_moves:
            raise InvalidArgumentError(f"there is no legal move in {board.fen()}")
        self._variant = board.variant
        process = self._ensure_process()
        soft_limit, hard_limit = self._clock.allocate_time(board.turn)
        request = self._build_board_update(board) | {
            "seconds": soft_limit,
            "clock": self._clock.get_remaining(board.turn),
        }
        timeout_reason = (
            f"it took more than its {hard_limit:g} s"
            if hard_limit == self._limit.time
            else "its clock ran out"
        )
        try:
            response = process.send_request(
                request, hard_limit + GRACE_SECONDS + _KILL_DELAY_SECONDS, timeout_reason
            )
            try:
                seconds = float(response["seconds"])
                reply = Reply(board.parse_move(response["move"]), None, response["depth"], response["nodes"])
            except CrownheadError, KeyError, TypeError, ValueError:
                raise process.terminate_with_fault("it gave no legal move") from None
            if seconds > hard_limit + GRACE_SECONDS:
                raise process.terminate_with_fault(timeout_reason)
        except PlayerFaultError as fault:
            self.close()
            raise PlayerFaultError(
                str(fault), details=f"In the position {board.fen()}\n{fault.details}".strip()
            ) from None
        except BaseException:
            self.close()
            raise
        self._clock.record_move(board.turn, seconds)
        return reply

    def close(self) -> None:
        process, self._process = self._process, None
        self._sent_game = None
        if process is not None:
            process.terminate()

    def settings(self) -> str:
        limit = self._limit
        times = limit.time, limit.clock, limit.increment
        return repr(("agent", self._code_digest, self._function, times, self._memory_mb))

    def _ensure_process(self) -> AgentProcess:
        if self._loading_fault:
            raise PlayerFaultError(str(self._loading_fault), details=self._loading_fault.details)
        if self._process is None:
            from crownhead.arena.agents.process import AgentProcess

            request = {"path": str(self.path), "source": self._source, "name": self._function}
            game = {"variant": self._variant, "seed": self._seed, "memory_mb": self._memory_mb}
            process = AgentProcess(self._on_output)
            try:
                process.send_request(
                    request | game, self._timeout, f"it failed to load in {self._timeout:g} s"
                )
            except PlayerFaultError as fault:
                self._loading_fault = None if self._has_loaded else fault
                raise
            self._process = process
            self._has_loaded = True
        return self._process

    def _build_board_update(self, board: Board) -> dict[str, Any]:
        """Return the moves that the process has not received, or the entire game if `board` diverges."""
        root = board.root()
        moves = tuple(board.move_stack)
        sent_game, self._sent_game = self._sent_game, (root, moves)
        if sent_game and sent_game[0] == root and sent_game[1] == moves[: len(sent_game[1])]:
            return {"moves": list(map(str, moves[len(sent_game[1]) :]))}
        return {"fen": root.fen(), "variant": root.variant, "moves": list(map(str, moves))}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_process": None, "_told": None}
