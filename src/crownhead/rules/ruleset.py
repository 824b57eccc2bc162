"""`Rules`: the parameters that define a variant."""

import enum
import functools
import itertools
from dataclasses import dataclass, fields
from typing import NamedTuple

from crownhead.errors import InvalidArgumentError
from crownhead.rules.bitboard import EIGHT, MAX_QUIET_PLIES, TEN, Grid, Position
from crownhead.rules.notation import NUMERIC, Notation
from crownhead.rules.terms import Color, Variant, format_result

NEVER = 1 << 30  # the value of `draw_moves` or `repetitions` that disables the rule
_MAX_ENDING_MOVES = 60
# Kernels are not specialized on these fields. They receive the crowning mask as an argument.
_RUNTIME_FIELDS = {"name", "title", "game_type", "notation", "first_mover", "crowns", "starting_men"}


class Priority(enum.IntFlag):
    """The criteria that a legal jump must maximize. A later criterion only breaks ties of earlier ones."""

    NONE = 0
    MOST_PIECES = enum.auto()
    MOST_VALUE = enum.auto()  # a king's value is slightly less than that of two men
    BY_A_KING = enum.auto()
    MOST_KINGS = enum.auto()
    KINGS_SOONEST = enum.auto()


class DiagonalCondition(enum.IntEnum):
    """The condition that an ending limit imposes on the long diagonal."""

    NOTHING = 0
    LONE_KING_ALONE = 1  # a ply counts only if it leaves the lone king as the only piece on the diagonal
    STRONGER_KING = 2  # counting starts when the stronger side has a king on the diagonal


class EndingLimit(NamedTuple):
    """A limit of `moves` per side for winning an ending. It applies once both sides have a king.

    A limit against a `lone_king` continues through captures and crownings, which restart any other limit.
    """

    moves: int
    min_pieces: int
    max_pieces: int
    lone_king: bool = False
    kings_only: bool = False
    diagonal: DiagonalCondition = DiagonalCondition.NOTHING
    ends_on_strongers_move: bool = False  # only the stronger side's moves are counted


@dataclass(frozen=True)
class Rules:
    """The rules of one variant. The defaults are those of English checkers."""

    name: Variant
    title: str
    game_type: int = 21  # the number in PDN's GameType tag
    notation: Notation = NUMERIC
    first_mover: Color = Color.BLACK
    starting_men: int | None = None  # per side, from its back row; None is `grid.max_pieces`
    crowns: bool = True
    crowning_wins: bool = False
    flying_kings: bool = False
    men_jump_backwards: bool = False
    men_jump_kings: bool = True
    jumps_orthogonally: bool = False  # along rows and columns as well as diagonals
    limits_king_runs: bool = False  # while a side has a man, no king may make four consecutive steps
    crowns_in_passing: bool = False  # a man that reaches the crowning row in mid-jump continues as a king
    must_jump: bool = True
    priority: Priority = Priority.NONE
    blocked_side_wins: bool = False
    draw_moves: int = 40  # the moves per side without a capture or a move of a man that draw the game
    ending_limits: tuple[EndingLimit, ...] = ()
    repetitions: int = 3  # the occurrences of a position that draw the game

    def __post_init__(self) -> None:
        if not 1 <= 2 * self.draw_moves <= MAX_QUIET_PLIES and self.draw_moves != NEVER:
            raise InvalidArgumentError(
                f"draw_moves must be from 1 to {MAX_QUIET_PLIES // 2}, or NEVER, got {self.draw_moves}"
            )
        if self.jumps_orthogonally and not self.men_jump_backwards:
            raise InvalidArgumentError("jumps_orthogonally requires men_jump_backwards")
        if self.limits_king_runs and not (self.grid is TEN and self.flying_kings):
            raise InvalidArgumentError("limits_king_runs requires flying_kings and the 10x10 grid")
        if self.priority & Priority.KINGS_SOONEST and not self.has_short_jumps:
            raise InvalidArgumentError(
                "Priority.KINGS_SOONEST requires short jumps, whose move codes store the capture order"
            )
        if self.has_short_jumps and self.grid is not EIGHT:
            raise InvalidArgumentError("short jumps require the 8x8 grid, whose move codes can store a route")
        for limit in self.ending_limits:
            if not 0 < limit.moves <= _MAX_ENDING_MOVES:
                raise InvalidArgumentError(
                    f"EndingLimit.moves must be from 1 to {_MAX_ENDING_MOVES}, got {limit.moves}"
                )

    def __hash__(self) -> int:
        return hash(self.name)  # hashing every field would take longer than constructing a Board

    @functools.cached_property
    def grid(self) -> Grid:
        return self.notation.grid

    @property
    def crowning_mask(self) -> int:
        """The bitboard of the squares on which a man is crowned."""
        return sum(self.grid.crowning_rows) if self.crowns else 0

    @property
    def has_kings(self) -> bool:
        """Whether an unfinished game can have a king."""
        return self.crowns and not self.crowning_wins

    @property
    def draw_plies(self) -> int:
        """The value of the draw clock at which the game is drawn."""
        return min(2 * self.draw_moves, MAX_QUIET_PLIES)

    @property
    def max_quiet_clock(self) -> int:
        """The most that quiet plies add to the draw clock.

        Where they never draw, they still advance the clock halfway, so that a search prefers progress.
        """
        return self.draw_plies // 2 if self.draw_moves == NEVER else NEVER

    @functools.cached_property
    def max_ending_pieces(self) -> int:
        """The largest piece count to which an ending limit applies."""
        return max((limit.max_pieces for limit in self.ending_limits), default=0)

    @functools.cached_property
    def start_position(self) -> Position:
        man_count = self.starting_men or self.grid.max_pieces
        black = self.grid.create_mask(self.grid.squares[:man_count])
        white = self.grid.create_mask(self.grid.squares[-man_count:])
        own, opponent = (black, white) if self.first_mover is Color.BLACK else (white, black)
        return Position(own, opponent, 0, self.first_mover.value)

    @property
    def sides(self) -> tuple[Color, Color]:
        """Both colors in move order, which is also the order of their points in a result."""
        return self.first_mover, self.first_mover.opponent

    def get_ply_offset(self, turn: Color) -> int:
        """Return 0 if `turn` makes the first ply of a numbered move, and otherwise 1."""
        return int(turn is not self.first_mover)

    def format_result(self, winner: Color | None) -> str:
        """Return the PDN result for `winner`, in which the first mover's points come first."""
        return format_result(winner, self.first_mover)

    def get_winner_if_blocked(self, turn: Color) -> Color:
        """Return the winner if `turn`, the side to move, has no legal move."""
        return turn if self.blocked_side_wins else turn.opponent

    def parse_winner(self, result: str) -> Color | None:
        """Return the winner that the PDN `result` names, or `None` if it is not decisive."""
        return next((color for color in Color if self.format_result(color) == result), None)

    @functools.cached_property
    def has_short_jumps(self) -> bool:
        """Whether every hop spans two squares and men jump only forwards. Move codes then store the route."""
        return not (self.flying_kings or self.men_jump_backwards or self.crowns_in_passing)

    @functools.cached_property
    def has_english_moves(self) -> bool:
        """Whether every move also exists in English checkers, with the same notation."""
        return self.has_short_jumps and self.notation == NUMERIC

    def has_same_moves(self, other: Rules) -> bool:
        """Return whether the two variants are equal, except possibly in whether men are crowned."""
        return (
            self.kernel_key == other.kernel_key
            and self.notation == other.notation
            and self.start_position == other.start_position
        )

    @functools.cached_property
    def kernel_key(self) -> tuple[int, ...]:
        """The parameters on which kernels are specialized. Variants with equal keys share their kernels."""
        values = [getattr(self, field.name) for field in fields(self) if field.name not in _RUNTIME_FIELDS]
        groups = (itertools.chain(*value) if isinstance(value, tuple) else [value] for value in values)
        return self.grid.size, *map(int, itertools.chain(*groups))
