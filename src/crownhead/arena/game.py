"""The game loop, and the `Player` interface that it calls."""

import abc
import contextlib
import dataclasses
import math
import numbers
import random
import reprlib
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from crownhead.errors import CrownheadError, InvalidArgumentError
from crownhead.parallel.timeouts import TimeoutInterrupt, interrupt_after
from crownhead.rules import Board, Color, Move, Variant
from crownhead.rules.board import get_board_rules

if TYPE_CHECKING:
    from crownhead.search import Score

DEFAULT_TIMEOUT_SECONDS = 300.0
# The limit on each side's consecutive quiet king moves, which the rules of some variants do not bound.
_MAX_QUIET_MOVES = 50
_QUIET_DRAW_REASON = f"Draw by adjudication: {_MAX_QUIET_MOVES} moves of kings alone"


class PlayerFaultError(CrownheadError):
    """A player crashed, timed out or moved illegally. During a game, this forfeits the game.

    Attributes:
        details: Diagnostics for the player's author, such as a traceback and its last output.
    """

    def __init__(self, *reason: object, details: str = "") -> None:
        super().__init__(*reason)
        self.details = details


class Reply(NamedTuple):
    """A player's move, with the search statistics that it reports. `score` is for the side that moved."""

    move: Move
    score: Score | None = None
    depth: int = 0
    nodes: int = 0


class Player(abc.ABC):
    """The base class of anything that chooses moves. To run in a worker, it must pickle when closed."""

    name = "player"
    threads = 1

    @abc.abstractmethod
    def choose(self, board: Board) -> Reply:
        """Return a move for `board`, which has a legal move and is a copy. A bare `Move` is accepted."""

    def prepare(self, variant: Variant) -> None:  # noqa: B027
        """Start, compile and load what `variant` needs. This is called before each game, off the clock."""

    def new_game(self, seed: int) -> None:  # noqa: B027
        """Clear the state of earlier games, and seed any random choices with `seed`."""

    def close(self) -> None:  # noqa: B027
        """Release the resources that `prepare` acquired. The player can be prepared again."""

    def settings(self) -> str:
        """Return text that identifies the player's behaviour. A match resumes only if it is unchanged."""
        return self.name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(slots=True)
class Usage:
    """One side's time and search statistics. A choice is a move that was not forced.

    The game loop measures the times. Depth and nodes are reported by the player, and count only choices.
    """

    moves: int = 0
    seconds: float = 0.0
    choices: int = 0
    choice_seconds: float = 0.0
    searches: int = 0
    total_depth: int = 0
    nodes: int = 0

    @property
    def seconds_per_move(self) -> float:
        """The mean time over all moves, including forced moves."""
        return self.seconds / max(self.moves, 1)

    @property
    def seconds_per_choice(self) -> float:
        """The mean time over moves that were not forced."""
        return self.choice_seconds / max(self.choices, 1)

    @property
    def mean_depth(self) -> float:
        """The mean reported search depth. Book and tablebase moves are excluded."""
        return self.total_depth / max(self.searches, 1)

    @property
    def nodes_per_second(self) -> float:
        """The reported nodes, divided by the measured time."""
        return self.nodes / self.choice_seconds if self.choice_seconds else 0.0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            *(getattr(self, field.name) + getattr(other, field.name) for field in dataclasses.fields(self))
        )


class Verdict(NamedTuple):
    """An adjudicator's decision. `winner` is None for a draw."""

    winner: Color | None
    reason: str


@dataclass(frozen=True)
class PlayedGame:
    """A finished game.

    Attributes:
        board: The final position, whose move stack includes the opening.
        winner: The winning side, or None for a draw.
        details: After a forfeit, the `details` of the `PlayerFaultError`.
    """

    board: Board
    winner: Color | None
    reason: str
    forfeited: bool
    usage: dict[Color, Usage]
    details: str = ""

    @property
    def result(self) -> str:
        """`1-0` if the side that moves first won, which is Black in English checkers; `0-1`; or `1/2-1/2`."""
        return get_board_rules(self.board).format_result(self.winner)

    @property
    def opening_plies(self) -> int:
        """The number of plies on the board before the players' first move."""
        return len(self.board.move_stack) - sum(usage.moves for usage in self.usage.values())


def play_game(
    black: Player,
    white: Player,
    board: Board | None = None,
    *,
    on_move: Callable[[Board, Reply], object] | None = None,
    adjudicate: Callable[[Board], Verdict | None] | None = None,
    seed: int | None = None,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> PlayedGame:
    """Play one game to the end. The players remain prepared afterwards, so the caller must close them.

    Args:
        black: The player for Black.
        white: The player for White, which may be the same object.
        board: The starting board, which is copied. The default is the English starting position.
        on_move: A callback after each move. It must not modify the board.
        adjudicate: A callback before each move, which ends the game by returning a `Verdict`. It must not
            modify the board.
        seed: The seed for the players' random choices.
        timeout: The seconds per move after which a user-defined `Player` forfeits, as it does if it raises
            or returns no legal move. Built-in players have their own timeouts.
    """
    check_timeout(timeout)
    board = Board() if board is None else board.copy()
    players = {Color.BLACK: black, Color.WHITE: white}
    usage = {color: Usage() for color in Color}
    rng = random.Random(seed)
    side = Color.BLACK
    try:
        for side in [Color.BLACK] if black is white else list(Color):
            with _convert_user_errors(players[side], max(timeout, DEFAULT_TIMEOUT_SECONDS)):
                players[side].prepare(board.variant)
                players[side].new_game(rng.getrandbits(32))
        while (outcome := board.outcome()) is None:
            if adjudicate is not None and (verdict := adjudicate(board)) is not None:
                return PlayedGame(board, verdict.winner, verdict.reason, False, usage)
            if board.quiet_plies >= 2 * _MAX_QUIET_MOVES:
                return PlayedGame(board, None, _QUIET_DRAW_REASON, False, usage)
            side = board.turn
            reply = play_move(players[side], board, usage[side], timeout)
            if on_move is not None:
                on_move(board, reply)
    except PlayerFaultError as fault:
        return PlayedGame(board, side.opponent, f"{side} forfeits: {fault}", True, usage, fault.details)
    return PlayedGame(board, outcome.winner, str(outcome), False, usage)


def check_timeout(seconds: float | None) -> None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise InvalidArgumentError(f"timeout must be a positive number of seconds, got {seconds}")


@contextlib.contextmanager
def _convert_user_errors(player: Player, seconds: float) -> Iterator[None]:
    """Convert exceptions and timeouts in a user-defined player to faults. Built-in players' propagate."""
    if type(player).choose.__module__.startswith("crownhead."):
        yield
        return
    try:
        with interrupt_after(seconds):
            yield
    except PlayerFaultError:
        raise
    except (Exception, SystemExit, TimeoutInterrupt) as error:
        exception_summary = traceback.format_exception_only(error)[-1].strip()
        reason = (
            f"it hung: no answer in {seconds:g} s"
            if isinstance(error, TimeoutInterrupt)
            else f"it raised {exception_summary}"
        )
        raise PlayerFaultError(reason, details="".join(traceback.format_exception(error))) from None


def play_move(player: Player, board: Board, usage: Usage, timeout: float) -> Reply:
    """Ask `player` for a move, push it on `board`, and add its statistics to `usage`."""
    has_choice = len(board.legal_moves) > 1
    with _convert_user_errors(player, timeout):
        start_time = time.perf_counter()
        return_value: Any = player.choose(board.copy())
        seconds = time.perf_counter() - start_time
    reply = _push_reply(board, return_value)
    usage.moves += 1
    usage.seconds += seconds
    if has_choice:
        usage.choices += 1
        usage.choice_seconds += seconds
        usage.searches += reply.depth > 0
        usage.total_depth += reply.depth
        usage.nodes += reply.nodes
    return reply


def _push_reply(board: Board, return_value: Any) -> Reply:
    """Validate and push the move in `return_value`, and return it as a normalized `Reply`."""
    move = getattr(return_value, "move", return_value)
    if not isinstance(move, Move | str):
        raise PlayerFaultError(f"it returned {reprlib.repr(return_value)}, which is not a move")
    try:
        move = board.push(move)
    except CrownheadError as error:
        raise PlayerFaultError(str(error)) from None
    counts = (getattr(return_value, name, 0) for name in ("depth", "nodes"))
    depth, nodes = (int(count) if isinstance(count, numbers.Integral) else 0 for count in counts)
    return Reply(move, getattr(return_value, "score", None), depth, nodes)
