"""The command loop of the Hub engine."""

import contextlib
import dataclasses
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from pathlib import Path
from typing import NamedTuple, TextIO

from crownhead import __version__
from crownhead.errors import CrownheadError, InvalidArgumentError
from crownhead.evaluation.loading import is_script_source, load_evaluation
from crownhead.formats import hub
from crownhead.hub.fallback import choose_fallback_move, prepare_fallback
from crownhead.hub.parameters import HubParameters, parse_limit
from crownhead.hub.pipes import wait_until_read
from crownhead.hub.search_task import ObservableEngine, SearchMode, SearchTask, format_error
from crownhead.rules import Board, Color
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import get_rules
from crownhead.search import Limit
from crownhead.search.levels import prepare_level
from crownhead.search.limit import get_time_limits

Arguments = dict[str, str]

_DEFAULT_LIMIT = Limit(time=1.0)
_FINAL_REPLIES = ("wait", "ready", "done", "pong")  # the client waits for these, and no output may follow
_REQUIRED_REPLIES = {"go": ["done"], "init": ["ready"]}
_CRITICAL_PARAMETERS = ("variant", "eval")  # after an invalid value, `go` fails until a valid one is set
_LIDRAUGHTS_BOT_PARAMETER = "initial-time"  # lidraughts-bot starts its engine when the clock already runs
_COMPILE_WAIT_FRACTION = 0.5  # the fraction of a move's time spent waiting for the search to compile
_FALLBACK_MESSAGE = "the search is still being compiled, so this move is a weak one"


class _ReplayedGame(NamedTuple):
    """The result of the last `pos` command. `start` is the variant, the position and the numbering."""

    start: tuple[str, str, hub.Numbering]
    moves: list[str]
    board: Board


class _InfoLogHandler(logging.Handler):
    """Sends log records to the client as `info` messages."""

    def __init__(self, send: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send(hub.write_message("info", message=record.getMessage()))


def _create_engine(parameters: HubParameters, variant_name: str, book_path: Path | None) -> ObservableEngine:
    variant = get_rules(variant_name).name
    engine = ObservableEngine(
        threads=parameters.threads,
        hash_mb=parameters.hash,
        evaluation=load_evaluation(parameters.eval, variant) if parameters.eval else None,
        endgames=parameters.endgames,
        book=parameters.book and (book_path or True),
    )
    engine.prepare(variant)
    prepare_level(engine, parameters.level, variant)
    return engine


def _wait_for_engine(engine_future: futures.Future[ObservableEngine], limit: Limit) -> Limit:
    """Wait for `engine_future` for a fraction of the move's time, and return `limit` minus that wait."""
    start_time = time.perf_counter()
    timeout = _COMPILE_WAIT_FRACTION * get_time_limits(limit)[0]
    futures.wait([engine_future], timeout if math.isfinite(timeout) else None)
    elapsed_seconds = time.perf_counter() - start_time
    return dataclasses.replace(
        limit,
        time=limit.time and max(limit.time - elapsed_seconds, 0.0),
        clock=limit.clock and max(limit.clock - elapsed_seconds, 0.0),
    )


def _parse_search_mode(arguments: Arguments) -> SearchMode:
    if "ponder" in arguments:
        return "ponder"
    return "analyze" if {"analyze", "analyse"} & arguments.keys() else "think"


class HubSession:
    """Executes Hub commands and writes the replies to `output`.

    `max_limit` caps every search, and is the limit until the client sets one. `book_path` is the book that
    the parameter `book` enables, if it is not the default.
    """

    def __init__(
        self,
        parameters: HubParameters,
        max_limit: Limit | None,
        output: TextIO,
        *,
        book_path: Path | None = None,
    ) -> None:
        self._parameters = parameters
        self._book_path = book_path
        self._max_limit = max_limit
        self._output = output
        self._output_lock = threading.Lock()
        # One engine for each variant, since an evaluation may support only one.
        self._engines: dict[str, futures.Future[ObservableEngine]] = {}
        self._background_loader: futures.Executor | None = None
        self._is_lidraughts_bot = False
        self._command_line_eval = parameters.eval
        self._parameter_errors: dict[str, CrownheadError] = {}
        self._search_task: SearchTask | None = None
        self._position_arguments: Arguments = {}
        self._last_game: _ReplayedGame | None = None
        self._level_arguments: Arguments = {}
        self._has_searched_since_level = False
        self._handlers: dict[str, Callable[[Arguments], object]] = {
            "hub": self._handle_hub,
            "set-param": self._handle_set_param,
            "init": self._handle_init,
            "new-game": self._handle_new_game,
            "pos": self._handle_pos,
            "level": self._handle_level,
            "go": self._handle_go,
            "ponder-hit": self._handle_ponder_hit,
            "stop": lambda _: self._stop_search(),
            "ping": lambda _: self._send("pong"),
        }

    def run(self, source: TextIO) -> None:
        """Execute commands from `source` until `quit` or end of file."""
        try:
            while line := source.readline(hub.MAX_LINE_LENGTH):
                command, arguments = hub.read_message(line)
                if len(line) == hub.MAX_LINE_LENGTH and not line.endswith("\n"):
                    self._skip_long_line(source, command)
                elif command == "quit":
                    break
                elif handler := self._handlers.get(command):
                    try:
                        handler(arguments)
                    except CrownheadError as error:
                        # The client blocks until it receives the command's usual reply.
                        self._send(format_error(error), *_REQUIRED_REPLIES.get(command, []))
        finally:
            self._stop_search()

    @contextlib.contextmanager
    def forward_warnings(self) -> Iterator[None]:
        """Send the library's warnings to the client, since its user sees no other output."""
        handler = _InfoLogHandler(self._send)
        logger = logging.getLogger("crownhead")
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)

    def _skip_long_line(self, source: TextIO, command: str) -> None:
        while (chunk := source.readline(hub.MAX_LINE_LENGTH)) and not chunk.endswith("\n"):
            pass
        if command == "pos":
            self._position_arguments = {"pos": ""}  # invalid, so that `go` cannot search the old position
        message = f"a line is limited to {hub.MAX_LINE_LENGTH} characters"
        self._send(hub.write_message("error", message=message))

    def _send(self, *lines: str) -> None:
        # A write fails only if the client has exited, and `run` then ends at end of file.
        with self._output_lock, contextlib.suppress(OSError):
            for line in lines:
                if line.partition(" ")[0] in _FINAL_REPLIES:
                    wait_until_read(self._output)
                self._output.write(f"{line}\n")
                self._output.flush()

    def _handle_hub(self, _: Arguments) -> None:
        id_message = hub.write_message(
            "id", name="Crownhead", version=__version__, author="The Crownhead project"
        )
        self._send(id_message, *self._parameters.format_declarations(), "wait")

    def _handle_set_param(self, arguments: Arguments) -> None:
        old_parameters = dataclasses.replace(self._parameters)
        name = arguments.get("name", "")
        value = arguments.get("value", "")
        self._parameter_errors.pop(name, None)
        if name == _LIDRAUGHTS_BOT_PARAMETER and not self._is_lidraughts_bot:
            self._is_lidraughts_bot = True
            self._background_loader = futures.ThreadPoolExecutor(1)
        try:
            if name == "eval" and value != self._command_line_eval and is_script_source(value):
                raise InvalidArgumentError(
                    f"a client cannot have Python run: name {value!r} yourself, in crownhead hub --eval"
                )
            self._parameters.set(name, value)
        except CrownheadError as error:
            if name in _CRITICAL_PARAMETERS:
                self._parameter_errors[name] = error
            raise
        old_parameters.orientation = self._parameters.orientation  # the engines do not depend on it
        if self._parameters != old_parameters:
            self._engines.clear()

    def _handle_init(self, _: Arguments) -> None:
        self._load_engine()
        self._send("ready")

    def _get_rules(self) -> Rules:
        variant = self._parameters.variant
        return get_rules(variant) if variant else hub.infer_rules(self._position_arguments.get("pos", ""))

    def _load_engine(self) -> futures.Future[ObservableEngine]:
        """Return the current variant's engine. The future is done unless there is a background loader."""
        for error in self._parameter_errors.values():
            raise InvalidArgumentError(error)
        rules = self._get_rules()
        if rules.name in self._engines:
            return self._engines[rules.name]
        parameters = dataclasses.replace(self._parameters)
        if self._background_loader:
            prepare_fallback(rules)
            engine_future = self._background_loader.submit(
                _create_engine, parameters, rules.name, self._book_path
            )
        else:
            engine_future = futures.Future()
            engine_future.set_result(_create_engine(parameters, rules.name, self._book_path))
        return self._engines.setdefault(rules.name, engine_future)

    def _handle_new_game(self, _: Arguments) -> None:
        self._stop_search()
        for engine_future in self._engines.values():
            if engine_future.done() and not engine_future.exception():
                engine_future.result().new_game()

    def _handle_pos(self, arguments: Arguments) -> None:
        # Parsing is deferred to `go`, so that after an invalid position it cannot search the previous one.
        self._position_arguments = arguments

    def _parse_position(self) -> tuple[Board, hub.Numbering]:
        """Return the position to search, and the client's square numbering for moves."""
        rules = self._get_rules()
        position_text = self._get_unflipped_position(rules)
        start_board = hub.read_position(position_text, rules)
        moves = self._position_arguments.get("moves", "").split()
        numbering = self._select_numbering(rules, start_board, moves)
        start = rules.name, position_text, numbering
        # Within a game each `pos` extends the previous one, so only the new moves are played.
        game = self._last_game
        if game is None or game.start != start or moves[: len(game.moves)] != game.moves:
            game = _ReplayedGame(start, [], start_board)
        board = game.board.copy()
        for move in moves[len(game.moves) :]:
            board.push(hub.read_move(board, move, numbering))
        self._last_game = _ReplayedGame(start, moves, board)
        if not board.legal_moves:
            raise InvalidArgumentError(f"there is no legal move in {board.fen()}")
        return board, numbering

    def _get_unflipped_position(self, rules: Rules) -> str:
        orientation = self._parameters.orientation
        initial_position = hub.write_position(Board(variant=rules.name))
        if "pos" not in self._position_arguments:
            return initial_position
        text = self._position_arguments["pos"]
        # pydraughts flips a variant in which Black moves first, so that White does.
        appears_flipped = text == hub.flip_position(initial_position) and rules.first_mover is Color.BLACK
        is_flipped = orientation == "flipped" or (orientation == "auto" and appears_flipped)
        return hub.flip_position(text) if is_flipped else text

    def _select_numbering(self, rules: Rules, start_board: Board, moves: list[str]) -> hub.Numbering:
        orientation = self._parameters.orientation
        if orientation == "a1" and rules.notation.algebraic:
            return hub.convert_a1_numbering
        if orientation in ("standard", "a1"):
            return hub.keep_standard_numbering
        # lidraughts-bot pins pydraughts 0.5.7, which uses the standard numbering in every variant.
        return hub.detect_numbering(start_board, moves, prefers_standard=self._is_lidraughts_bot)

    def _handle_level(self, arguments: Arguments) -> None:
        # Consecutive `level` commands are merged. The first one after a search replaces them.
        should_replace = self._has_searched_since_level or "infinite" in self._level_arguments
        self._level_arguments = arguments if should_replace else self._level_arguments | arguments
        self._has_searched_since_level = False

    def _compute_limit(self, mode: SearchMode) -> Limit:
        limit = parse_limit(self._level_arguments)
        if self._max_limit is None:
            is_unset = limit == Limit() and "infinite" not in self._level_arguments and mode != "analyze"
            return _DEFAULT_LIMIT if is_unset else limit
        for name in ("time", "depth", "nodes"):
            values = getattr(limit, name), getattr(self._max_limit, name)
            minimum = min((value for value in values if value is not None), default=None)
            limit = dataclasses.replace(limit, **{name: minimum})  # type: ignore[arg-type]
        return limit

    def _handle_go(self, arguments: Arguments) -> None:
        self._stop_search()
        mode = _parse_search_mode(arguments)
        self._has_searched_since_level = True
        engine_future = self._load_engine()
        board, numbering = self._parse_position()
        limit = self._compute_limit(mode)
        if not engine_future.done() and mode != "analyze":
            limit = _wait_for_engine(engine_future, limit)
            if not engine_future.done():
                move = hub.write_move(choose_fallback_move(board), numbering)
                self._send(
                    hub.write_message("info", message=_FALLBACK_MESSAGE), hub.write_message("done", move=move)
                )
                return
        self._search_task = SearchTask(
            engine_future.result(), board, limit, mode, self._send, numbering, self._parameters.level
        )

    def _handle_ponder_hit(self, _: Arguments) -> None:
        if self._search_task is not None:
            self._search_task.handle_ponder_hit()

    def _stop_search(self) -> None:
        if self._search_task is not None:
            self._search_task.stop()
            self._search_task = None
