"""`Board`: a position and its move history. The functions after it are internal interfaces to a board."""

import collections
import functools
from collections.abc import Sequence
from typing import Any, Self

from crownhead.errors import InvalidArgumentError, InvalidMoveError, NoMoveToUndoError
from crownhead.rules import termination_codes
from crownhead.rules.bitboard import MAX_DRAW_HISTORY_PLIES, MAX_QUIET_PLIES, Position
from crownhead.rules.diagram import PieceLayout, render_svg, render_text
from crownhead.rules.editing import mirror_position, set_piece
from crownhead.rules.fen import FenCounters, format_fen, parse_fen, parse_fen_counters
from crownhead.rules.illegal_moves import create_ambiguous_move_error, create_illegal_move_error
from crownhead.rules.legal_moves import LegalMoves
from crownhead.rules.move import (
    Move,
    decode_move,
    find_move_by_exact_text,
    normalize_move_text,
    parse_candidate_routes,
)
from crownhead.rules.move_generator import MoveGenerator, RawPosition, get_move_generator
from crownhead.rules.ruleset import Rules
from crownhead.rules.terms import Color, Outcome, Piece, Termination, Variant
from crownhead.rules.variants import get_rules
from crownhead.storage import check_format_version

# A move, then the position, the quiet plies, the draw counters and the legal moves from before it.
type HistoryEntry = tuple[Move, RawPosition, int, int, LegalMoves]

_COLORS = (Color.BLACK, Color.WHITE)
_MEN = tuple(Piece(color, king=False) for color in _COLORS)
_KINGS = tuple(Piece(color, king=True) for color in _COLORS)
_EMPTY_PIECE_LISTS = ":W:B"
_PICKLE_VERSION = 1
_NO_FEN_COUNTERS = FenCounters()
_TERMINATIONS_BY_CODE = {
    termination_codes.NO_PIECES: Termination.NO_PIECES,
    termination_codes.BLOCKED: Termination.BLOCKED,
    termination_codes.REPETITION: Termination.REPETITION,
    termination_codes.QUIET_MOVES: Termination.QUIET_MOVES,
    termination_codes.LONE_KING: Termination.LONE_KING,
    termination_codes.ENDING: Termination.ENDING,
    termination_codes.CROWNED: Termination.CROWNED,
}


class Board:
    """A position, with the move history that `pop` and the draw rules need.

    Boards are equal when their pieces, side to move and variant are. `str(board)` is a text diagram, and a
    notebook displays a board as SVG. A copied or pickled board keeps its history.

    Boards share no mutable state, so each thread can use its own. Several threads may also read one board
    while none changes it.

    Args:
        fen: The position, such as `"B:W18,K27:B12"`. The default is the variant's starting position.
        variant: The name of the variant.

    Raises:
        InvalidFenError: `fen` is malformed, or describes an impossible position.
    """

    __slots__ = (
        "_legal_moves",
        "_quiet_plies",
        "draw_counters",
        "fen_counters",
        "generator",
        "history",
        "raw_position",
    )

    generator: MoveGenerator
    """Internal: the move generator of the variant."""
    raw_position: RawPosition
    """Internal: the bitboards of the current position."""
    draw_counters: int
    """Internal: the counters that `rules.draw_counters` describes."""
    fen_counters: FenCounters
    """Internal: the `:H` and `:F` fields of the root position's FEN."""
    history: list[HistoryEntry]
    """Internal: one entry for each move played."""

    def __init__(self, fen: str | None = None, variant: Variant = "english") -> None:
        generator = get_move_generator(get_rules(variant))
        if fen is None:
            self.init_root(generator, generator.start_position, _NO_FEN_COUNTERS)
        elif position := generator.fen_codec.parse_plain_position(fen):
            self.init_root(generator, position, _NO_FEN_COUNTERS)
        else:
            self.init_root(generator, parse_fen(fen, generator.rules), parse_fen_counters(fen))

    def init_root(self, generator: MoveGenerator, position: RawPosition, fen_counters: FenCounters) -> Self:
        """Internal: set the board to `position`, unvalidated and with an empty history, and return it."""
        self.generator = generator
        self.raw_position = position
        self.fen_counters = fen_counters
        self.history = []
        self._legal_moves: LegalMoves | None = None
        self._quiet_plies = fen_clock = fen_counters[0]
        if position[2] and _may_have_ending_limit(self):
            kernels = generator.draw_kernels
            self.draw_counters = kernels.init_counters_unpacked(*position, fen_clock)
            if fen_clock and not kernels.read_clocks_unpacked(*position, self.draw_counters)[0]:
                self._quiet_plies = 0  # the `:H` field counts from the start of the ending
        else:
            self.draw_counters = fen_clock and min(fen_clock, MAX_DRAW_HISTORY_PLIES)
        return self

    @property
    def variant(self) -> Variant:
        """The name of the variant, such as `"english"`."""
        return self.generator.rules.name

    @property
    def turn(self) -> Color:
        """The side to move."""
        return _COLORS[self.raw_position[3]]

    @property
    def legal_moves(self) -> LegalMoves:
        """The legal moves, sorted by their squares.

        Each route of a jump is a separate move. A position that is drawn by rule still has its moves.
        `move in board.legal_moves` is `board.is_legal(move)`, and so also accepts text.
        """
        legal_moves = self._legal_moves
        if legal_moves is None:
            legal_moves = self._legal_moves = self.generator.generate_legal_moves(self.raw_position)
        return legal_moves

    @property
    def move_stack(self) -> Sequence[Move]:
        """The moves played on this board, oldest first."""
        return tuple(entry[0] for entry in self.history)

    @property
    def quiet_plies(self) -> int:
        """The number of plies since the last capture or move of a man. English checkers is drawn at 80."""
        return self._quiet_plies

    def push(self, move: Move | str) -> Move:
        """Play `move`, and return it as a `Move`. If this raises, the board is unchanged.

        Args:
            move: A legal move, or text that `parse_move` accepts.

        Raises:
            InvalidMoveError: The text is not a move in any position.
            IllegalMoveError: The move is illegal in this position.
            AmbiguousMoveError: The text matches moves that lead to different positions.
        """
        position = self.raw_position
        quiet_plies = self._quiet_plies
        counters = self.draw_counters
        legal_moves = self._legal_moves or self.legal_moves
        # The kernel finds a move from `legal_moves` by identity, which is much cheaper than equality.
        while not (state := self.generator.play_move(position, quiet_plies, counters, legal_moves, move)):
            move = self._resolve_move(move, legal_moves)
        self.history.append((move, position, quiet_plies, counters, legal_moves))  # type: ignore[arg-type]
        self.raw_position, self._quiet_plies, self.draw_counters = state
        self._legal_moves = None
        return move  # type: ignore[return-value]

    def pop(self) -> Move:
        """Undo the last move, and return it. With no move to undo, raise `CrownheadError`."""
        if not self.history:
            raise NoMoveToUndoError("there is no move to take back")
        move, self.raw_position, self._quiet_plies, self.draw_counters, self._legal_moves = self.history.pop()
        return move

    def peek(self) -> Move:
        """Return the last move without undoing it. With no move played, raise `CrownheadError`."""
        if not self.history:
            raise NoMoveToUndoError("no move has been played on this board")
        return self.history[-1][0]

    def ply(self) -> int:
        """Return the number of moves played on this board, which is the length of `move_stack`."""
        return len(self.history)

    def key(self) -> int:
        """Return an integer that identifies the position, for use in a set or a transposition table.

        Two boards of one variant have the same key exactly when they are equal, so keys never collide, and
        may exceed 64 bits. The key ignores the history, and may change between releases.
        """
        own, opponent, kings, side = self.raw_position
        return ((kings << 64 | opponent) << 64 | own) << 1 | side

    def is_legal(self, move: Move | str) -> bool:
        """Return whether `push` would accept `move`. Malformed or ambiguous text is not legal."""
        if not isinstance(move, Move | str):
            raise _create_move_type_error(move)
        return move in self.legal_moves

    def is_game_over(self) -> bool:
        """Return whether the rules end the game in this position. `outcome` gives the result."""
        return self.outcome() is not None

    def parse_move(self, text: str) -> Move:
        """Return the legal move that `text` names, without playing it.

        A jump may omit landing squares, as in `26x10`, if all the matching routes give the same position.

        Raises:
            InvalidMoveError: `text` is not a move in any position.
            IllegalMoveError: The move is illegal in this position.
            AmbiguousMoveError: `text` matches moves that lead to different positions.
        """
        if not isinstance(text, str):
            raise _create_move_type_error(text)
        legal_moves = self.legal_moves
        if move := find_move_by_exact_text(legal_moves, text):
            return move
        matches = legal_moves.find_by_text(text)
        if not matches:
            routes = parse_candidate_routes(text, self.generator.rules.notation)
            own_squares = self.men(self.turn) + self.kings(self.turn)
            route = next((route for route in routes if route[0] in own_squares), routes[0])
            raise create_illegal_move_error(self, text.strip(), route)
        if len(matches) > 1 and not legal_moves.is_unambiguous(matches):
            raise create_ambiguous_move_error(text.strip(), matches)
        return matches[0]

    def outcome(self) -> Outcome | None:
        """Return the outcome if the rules end the game in this position, and otherwise `None`."""
        generator = self.generator
        legal_moves = self._legal_moves
        if legal_moves is None:
            legal_moves = self._legal_moves = generator.generate_legal_moves(self.raw_position)
        if legal_moves and self.draw_counters < generator.min_draw_counters:
            return None
        position = self.raw_position
        code = generator.find_termination(
            position, self._quiet_plies, self.draw_counters, legal_moves, self.history
        )
        return _get_outcome(code, generator, position[3]) if code else None

    def piece_at(self, square: int | str) -> Piece | None:
        """Return the piece on `square`, or `None` if it is empty.

        A square is a number from 1 to 32, or to 50 on 10x10, or its name in the variant's notation, such as
        `"a1"` in Russian draughts.
        """
        try:
            bit = self.generator.bits_by_square[square]  # type: ignore[index]
        except KeyError, TypeError:
            bit = self._parse_square_bit(square)
        own, opponent, kings, side = self.raw_position
        if bit & own:
            return _KINGS[side] if kings and bit & kings else _MEN[side]
        if bit & opponent:
            return _KINGS[1 - side] if kings and bit & kings else _MEN[1 - side]
        return None

    def piece_map(self) -> dict[int, Piece]:
        """Return the piece on each occupied square, by ascending square number."""
        return {square: piece for square in self.generator.bits_by_square if (piece := self.piece_at(square))}

    def set_piece_at(self, square: int | str, piece: Piece | None) -> None:
        """Put `piece` on `square`, or empty it if `piece` is `None`. This clears the history.

        Raises:
            CrownheadError: The position would be impossible, as with a man on its crowning row. The board is
                then unchanged.
        """
        bit = self._parse_square_bit(square)
        position = set_piece(get_board_position(self), bit, piece, self.generator.rules)
        self.init_root(self.generator, position, _NO_FEN_COUNTERS)

    def remove_piece_at(self, square: int | str) -> Piece | None:
        """Empty `square`, and return the piece that was on it, if any. This clears the history."""
        piece = self.piece_at(square)
        self.set_piece_at(square, None)
        return piece

    def mirror(self) -> Self:
        """Return a new board, rotated by 180 degrees and with the colors and the side to move reversed.

        It has no history, and keeps only the counters that `fen` includes.
        """
        position = mirror_position(get_board_position(self), self.generator.rules)
        counters = self._get_current_fen_counters() or _NO_FEN_COUNTERS
        return type(self).__new__(type(self)).init_root(self.generator, position, counters)

    def men(self, color: Color) -> list[int]:
        """Return the squares of the men of `color`, in ascending order."""
        return self.generator.rules.notation.list_squares(self._get_pieces(color) & ~self.raw_position[2])

    def kings(self, color: Color) -> list[int]:
        """Return the squares of the kings of `color`, in ascending order."""
        return self.generator.rules.notation.list_squares(self._get_pieces(color) & self.raw_position[2])

    def fen(self) -> str:
        """Return the position as a PDN FEN.

        If the board's initial FEN had a `:H` counter, the result includes its current value until it resets.
        """
        generator = self.generator
        if self.fen_counters[0] or generator.rules.limits_king_runs:
            return format_fen(self.raw_position, generator.rules.notation, self._get_current_fen_counters())
        return generator.fen_codec.format_position(self.raw_position)

    def copy(self) -> Self:
        """Return an independent board with the same position and history."""
        board: Self = type(self).__new__(type(self))
        board.generator = self.generator
        board.raw_position = self.raw_position
        board.draw_counters = self.draw_counters
        board.fen_counters = self.fen_counters
        board.history = self.history.copy()
        board._quiet_plies = self._quiet_plies
        board._legal_moves = self._legal_moves
        return board

    def root(self) -> Self:
        """Return a new board at the position before the first move of `move_stack`."""
        position = self.history[0][1] if self.history else self.raw_position
        return type(self).__new__(type(self)).init_root(self.generator, position, self.fen_counters)

    def svg(self, *, size: int = 360, flipped: bool = False, arrows: Sequence[Move] = ()) -> str:
        """Return an SVG diagram of the position, with the last move highlighted.

        Args:
            size: The width and height in pixels.
            flipped: Whether White is at the top instead of Black.
            arrows: Moves to draw as arrows.
        """
        last_move = self.history[-1][0] if self.history else None
        return render_svg(self.get_piece_layout(), self.fen(), size, flipped, last_move, arrows)

    def get_piece_layout(self) -> PieceLayout:
        """Internal: return the input of the renderers in `rules.diagram`."""
        notation = self.generator.rules.notation
        return PieceLayout({square: self.piece_at(square) for square in notation.grid.squares}, notation)

    def _get_pieces(self, color: Color) -> int:
        if not isinstance(color, Color):
            raise InvalidArgumentError(f"color must be Color.BLACK or Color.WHITE, got {color!r}")
        return self.raw_position[0 if color is self.turn else 1]

    def _get_current_fen_counters(self) -> FenCounters | None:
        """Return the current values of the root's `:H` and `:F`, or `None` if `:H` is absent or has reset."""
        ply_count = len(self.history)
        if not self.fen_counters.quiet_plies or (fen_clock := _get_fen_clock(self)) <= ply_count:
            return None
        root_number = self.fen_counters.move_number
        return FenCounters(
            fen_clock, root_number and root_number + (ply_count + 1 - get_ply_offset(self)) // 2
        )

    def _parse_square_bit(self, square: int | str) -> int:
        """Return the bitboard of the square with the number or name `square`."""
        notation = self.generator.rules.notation
        squares = notation.grid.squares
        if not isinstance(square, str):
            if square not in squares:
                raise InvalidArgumentError(f"square {square!r} is outside 1-{squares[-1]}")
            return notation.get_bit(int(square))
        if number := notation.parse_square(normalize_move_text(square).strip()):
            return notation.get_bit(number)
        problem = "not a dark square from a1 to h8" if notation.algebraic else f"outside 1-{squares[-1]}"
        raise InvalidArgumentError(f"square {square!r} is {problem}")

    def _resolve_move(self, move: Move | str, legal_moves: LegalMoves) -> Move:
        """Return the element of `legal_moves` that `move` equals or names."""
        if not isinstance(move, Move):
            return self.parse_move(move)
        if move not in legal_moves:
            raise create_illegal_move_error(self, str(move), move.squares)
        return legal_moves[legal_moves.index(move)]

    def __str__(self) -> str:
        return render_text(self.get_piece_layout())

    def __repr__(self) -> str:
        variant_argument = "" if self.variant == "english" else f", variant={self.variant!r}"
        return f"Board({self.fen()!r}{variant_argument})"

    def _repr_svg_(self) -> str:
        return self.svg()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Board):
            return NotImplemented
        return self.raw_position == other.raw_position and self.variant == other.variant

    def __copy__(self) -> Self:
        return self.copy()

    def __getstate__(self) -> tuple[Any, ...]:
        # The state is notation, not bitboards, so a pickle stays valid if the bit layout changes.
        return _PICKLE_VERSION, self.root().fen(), self.variant, [str(move) for move in self.move_stack]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        check_format_version(state[0], _PICKLE_VERSION, "the pickled Board")
        _, fen, variant, moves = state
        if fen[1:] == _EMPTY_PIECE_LISTS:  # editing can empty a board, but a FEN of one is invalid
            generator = get_move_generator(get_rules(variant))
            self.init_root(generator, (0, 0, 0, "BW".index(fen[0])), _NO_FEN_COUNTERS)
        else:
            Board.__init__(self, fen, variant)
        for move in moves:
            self.push(move)


def create_board(position: Position, rules: Rules) -> Board:
    """Return a board without history at `position`, which comes from a kernel and is not validated."""
    return Board.__new__(Board).init_root(get_move_generator(rules), position, _NO_FEN_COUNTERS)


def get_board_rules(board: Board) -> Rules:
    return board.generator.rules


def get_board_position(board: Board) -> Position:
    return Position(*board.raw_position)


def get_fen_counters(board: Board) -> FenCounters:
    return board.fen_counters


def set_fen_counters(board: Board, counters: FenCounters) -> Board:
    """Apply a FEN's `counters` to `board`, which must have no history, and return `board`."""
    return board.init_root(board.generator, board.raw_position, counters)


def get_ply_offset(board: Board) -> int:
    """Return 0 if the side to move makes the first ply of a numbered move, and otherwise 1."""
    return board.generator.rules.get_ply_offset(board.turn)


def is_jump_forced(board: Board) -> bool:
    return board.generator.rules.must_jump and bool(board.legal_moves) and board.legal_moves[0].is_jump


def find_moves_by_text(board: Board, text: str) -> list[Move]:
    """Return the legal moves that match `text`. Raise `InvalidMoveError` if it is malformed."""
    return board.legal_moves.find_by_text(text)


def decode_line(board: Board, codes: Sequence[int]) -> tuple[Move, ...]:
    """Return the moves for `codes`, a sequence of move codes that starts at the position of `board`."""
    rules = board.generator.rules
    if rules.has_english_moves:
        return tuple(map(decode_move, codes))
    board = create_board(get_board_position(board), rules)
    return tuple(board.push(next(move for move in board.legal_moves if move.code == code)) for code in codes)


def create_outcome(termination: Termination, rules: Rules, turn: Color) -> Outcome:
    """Return the outcome of a game that ends by `termination` with `turn` to move."""
    if termination in (Termination.NO_PIECES, Termination.BLOCKED, Termination.CROWNED):
        winner = rules.get_winner_if_blocked(turn)
        return Outcome(winner, termination, rules.first_mover, rules.blocked_side_wins)
    if termination is Termination.REPETITION:
        return Outcome(None, termination, _repetitions=rules.repetitions)
    is_forty_move_rule = termination is Termination.QUIET_MOVES and rules.draw_plies == MAX_QUIET_PLIES
    return Outcome(None, Termination.FORTY_MOVES if is_forty_move_rule else termination)


@functools.cache
def _get_outcome(termination_code: int, generator: MoveGenerator, side: int) -> Outcome:
    return create_outcome(_TERMINATIONS_BY_CODE[termination_code], generator.rules, _COLORS[side])


def _create_move_type_error(move: object) -> InvalidMoveError:
    return InvalidMoveError(f"move must be a Move or text such as '11-15', got {move!r}")


def restart_if_drawn(board: Board) -> Board:
    """Return `board`, or its position without history if a draw rule has already ended the game."""
    outcome = board.outcome()
    if outcome and outcome.winner is None:
        return create_board(get_board_position(board), board.generator.rules)
    return board


def compute_draw_counters(board: Board) -> int:
    """Return the counters of the draw rules, packed as `rules.draw_counters` describes."""
    if _may_have_ending_limit(board):
        return board.draw_counters
    return min(board.quiet_plies, MAX_DRAW_HISTORY_PLIES)


def compute_draw_clock(board: Board) -> int:
    """Return the draw clock that `rules.draw_counters` defines. The game is drawn at `Rules.draw_plies`."""
    if not _may_have_ending_limit(board):
        return min(board.quiet_plies, board.generator.rules.max_quiet_clock)
    return board.generator.draw_kernels.read_draw_clock(compute_draw_counters(board))


def list_draw_history(board: Board) -> list[Position]:
    """Return the earlier positions on which the draw rules depend, oldest first."""
    first_ply = len(board.history) - _count_draw_history_plies(board)
    return [Position(*entry[1]) for entry in board.history[first_ply:]]


def list_repeated_positions(board: Board) -> list[Position]:
    """Return the positions, including the current one, whose next occurrence would draw the game."""
    occurrences = collections.Counter([*list_draw_history(board), get_board_position(board)])
    return [
        position for position, count in occurrences.items() if count >= board.generator.rules.repetitions - 1
    ]


def get_draw_history_line(board: Board) -> tuple[Position, int, list[Move]]:
    """Return the oldest position on which the draw rules depend, its `:H` value, and the moves since.

    Replaying those moves from that position reproduces the draw counters of `board`.
    """
    first_ply = len(board.history) - _count_draw_history_plies(board)
    entries = board.history[first_ply:]
    position = Position(*(entries[0][1] if entries else board.raw_position))
    fen_clock = min(_get_start_clock(board, first_ply), MAX_DRAW_HISTORY_PLIES)
    return position, fen_clock, [entry[0] for entry in entries]


def _may_have_ending_limit(board: Board) -> bool:
    """Return whether both sides have a king, and the piece count is within that of some ending limit."""
    own, opponent, kings, _ = board.raw_position
    return bool(
        own & kings
        and opponent & kings
        and (own | opponent).bit_count() <= board.generator.rules.max_ending_pieces
    )


def _count_draw_history_plies(board: Board) -> int:
    """Return the number of most recent plies on which the draw counters depend."""
    history = board.history
    if not _may_have_ending_limit(board):
        return min(board.quiet_plies, len(history))
    init_counters = board.generator.draw_kernels.init_counters_unpacked
    max_pieces = board.generator.rules.max_ending_pieces
    position = board.raw_position
    counters = board.draw_counters
    for ply_count, (_, parent, _, parent_counters, _) in enumerate(reversed(history)):
        if (parent[0] | parent[1]).bit_count() > max_pieces or counters == init_counters(*position, 0):
            return ply_count
        position = parent
        counters = parent_counters
    return len(history)


def _get_fen_clock(board: Board) -> int:
    """Return the `:H` field: the quiet plies, or the plies since the start of an ending that has men."""
    if not _may_have_ending_limit(board):
        return board.quiet_plies
    kernels = board.generator.draw_kernels
    _, fen_clock = kernels.read_clocks_unpacked(*board.raw_position, compute_draw_counters(board))
    return max(fen_clock, board.quiet_plies)


def _get_start_clock(board: Board, ply: int) -> int:
    """Return the `fen_clock` argument of `init_draw_counters` for the position after `ply` moves."""
    quiet_plies = board.history[ply][2] if ply < len(board.history) else board.quiet_plies
    return max(quiet_plies, board.fen_counters.quiet_plies) if ply == 0 else quiet_plies
