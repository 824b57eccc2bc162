"""`HubPlayer`: an external engine, over the Hub protocol."""

import contextlib
import os
import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from crownhead.arena.clock import GameClock
from crownhead.arena.game import Player, PlayerFaultError, Reply, check_timeout
from crownhead.arena.players.hub_process import HubProcess
from crownhead.arena.players.limits import MIN_TIMEOUT_SECONDS, compute_move_timeout, resolve_limit
from crownhead.errors import CrownheadError, InvalidArgumentError
from crownhead.formats import hub
from crownhead.rules import Board, Variant
from crownhead.rules.board import create_board, get_board_rules, list_draw_history
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, INTERNATIONAL, get_rules
from crownhead.search import Limit

_HANDSHAKE_TIMEOUT_SECONDS = 30.0
_INIT_TIMEOUT_SECONDS = 600.0  # An engine may compile its kernels or load large tablebases.


class HubPlayer(Player):
    """An external Hub engine, which is restarted after a fault.

    Args:
        command: The command line, which is run without a shell.
        limit: The search limit for each move. The default is 0.1 seconds.
        parameters: Hub parameters to set before `init`. An undeclared parameter is an error.
        preferences: Hub parameters to set only if the engine declares them.
        timeout: The seconds per move after which the engine forfeits. The default is 30 times the move
            time, and at least 10.
        name: The name in reports and PDN tags.
    """

    def __init__(
        self,
        command: str | Sequence[str],
        *,
        limit: Limit | None = None,
        parameters: Mapping[str, object] | None = None,
        preferences: Mapping[str, object] | None = None,
        timeout: float | None = None,
        name: str | None = None,
    ) -> None:
        self._command = split_command(command) if isinstance(command, str) else list(map(str, command))
        if not self._command:
            raise InvalidArgumentError("a Hub engine's command line is empty")
        check_timeout(timeout)
        limit = resolve_limit(limit)
        self.name = name or " ".join([PurePath(self._command[0]).name, *self._command[1:]])
        self._parameters = dict(parameters or {})
        self._preferences = dict(preferences or {})
        self.threads = _parse_count(str({**self._preferences, **self._parameters}.get("threads"))) or 1
        self._limit = limit
        self._clock = GameClock(limit)
        self._timeout = timeout or compute_move_timeout(limit)
        self._process: HubProcess | None = None
        self._variant: str | None = None

    def prepare(self, variant: Variant) -> None:
        if self._process is not None and variant == self._variant:
            return
        self.close()
        try:
            self._process = HubProcess(self._command)
            with self._use_process() as process:
                self._run_handshake(process, get_rules(variant))
        except PlayerFaultError as fault:
            # An engine that has never started is a configuration error, not a forfeit.
            if self._variant is None:
                raise InvalidArgumentError(f"{self.name!r} did not start as a Hub engine: {fault}") from None
            raise
        self._variant = variant

    def new_game(self, seed: int) -> None:
        self._clock = GameClock(self._limit)
        with self._use_process() as process:
            # Wait for `pong`, so that the transposition table is cleared before the clock starts.
            process.send_request(["new-game", "ping"], "pong", max(self._timeout, MIN_TIMEOUT_SECONDS))

    def choose(self, board: Board) -> Reply:
        history = list_draw_history(board)
        start = hub.write_position(create_board(history[0], get_board_rules(board)) if history else board)
        moves = board.move_stack[-len(history) :] if history else ()
        if get_board_rules(board).limits_king_runs:
            # A Hub position cannot encode king runs, and they outlast the draw counters, so send all moves.
            start = hub.write_position(board.root())
            moves = board.move_stack
        position = hub.write_message("pos", pos=start, moves=" ".join(map(hub.write_move, moves)) or None)
        with self._use_process() as process:
            level = _format_level_command(self._clock.get_move_limit(board.turn))
            start_time = time.perf_counter()
            *_, done = process.send_request([position, level, "go think"], "done", self._timeout)
            self._clock.record_move(board.turn, time.perf_counter() - start_time)
            try:
                move = hub.read_move(board, done.arguments.get("move", ""))
            except CrownheadError as error:
                raise PlayerFaultError(f"it gave no legal move: {error}") from None
            return Reply(
                move, None, _parse_count(process.info.get("depth")), _parse_count(process.info.get("nodes"))
            )

    def close(self) -> None:
        if self._process is not None:
            self._process.shutdown()
            self._process = None

    def settings(self) -> str:
        return repr(
            (
                self._command,
                _format_level_command(self._limit),
                sorted((self._preferences | self._parameters).items()),
            )
        )

    def _run_handshake(self, process: HubProcess, rules: Rules) -> None:
        handshake = process.send_request(["hub"], "wait", _HANDSHAKE_TIMEOUT_SECONDS)
        declarations = {fields.get("name", ""): fields for command, fields in handshake if command == "param"}
        preferences = {**self._preferences, "orientation": "standard"}
        declared_variants = declarations.get("variant", {}).get("values", "").split()
        if names := [name for name in hub.list_variant_names(rules) if name in declared_variants]:
            preferences["variant"] = names[0]
        elif "variant" not in self._parameters and (
            declared_variants or rules not in (ENGLISH, INTERNATIONAL)
        ):
            choices = f": it plays {', '.join(declared_variants)}" * bool(declared_variants)
            raise InvalidArgumentError(f"{self.name!r} does not declare the variant {rules.name}{choices}")
        for name in self._parameters.keys() - declarations.keys():
            declared_names = ", ".join(declarations) or "none"
            raise InvalidArgumentError(
                f"{self.name!r} has no parameter {name!r}. It declares: {declared_names}"
            )
        values = {
            name: value for name, value in (preferences | self._parameters).items() if name in declarations
        }
        lines = [hub.write_message("set-param", name=name, value=value) for name, value in values.items()]
        for command, fields in process.send_request([*lines, "init"], "ready", _INIT_TIMEOUT_SECONDS):
            if command == "error":
                raise PlayerFaultError(f"it reported an error: {fields.get('message', '')}")

    @contextlib.contextmanager
    def _use_process(self) -> Iterator[HubProcess]:
        """Yield the process, and kill it on any exception, which leaves the protocol state unknown."""
        if self._process is None:
            raise InvalidArgumentError(f"{self.name!r} is not running: call prepare() first")
        try:
            yield self._process
        except BaseException:
            self._process.kill()
            self._process = None
            raise

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_process": None}


def _format_level_command(limit: Limit) -> str:
    # Hub adds the increment before the move, whereas `GameClock` adds it afterwards.
    clock = {} if limit.clock is None else {"time": limit.clock - limit.increment, "inc": limit.increment}
    return hub.write_message("level", depth=limit.depth, nodes=limit.nodes, move_time=limit.time, **clock)


def split_command(command: str) -> list[str]:
    """Split `command` into arguments without a shell. An existing path may contain unquoted spaces."""
    if os.path.isfile(command):
        return [os.path.abspath(command)]
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""  # On Windows, a backslash is the path separator.
    try:
        return [os.path.expanduser(argument) for argument in lexer]
    except ValueError as error:
        raise InvalidArgumentError(f"cannot parse the command line {command!r}: {error}") from None


def _parse_count(text: str | None) -> int:
    try:
        return max(0, int(float(text or 0)))
    except ValueError, OverflowError:
        return 0
