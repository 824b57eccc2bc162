"""`Node`, a position in a game's move tree, and move numbering."""

import re
from collections.abc import Iterable, Iterator

from crownhead.rules import Board, Color, Move
from crownhead.rules.bitboard import Position
from crownhead.rules.board import (
    create_board,
    get_board_position,
    get_board_rules,
    get_fen_counters,
    set_fen_counters,
)
from crownhead.rules.fen import FenCounters
from crownhead.rules.move_generator import RawPosition
from crownhead.rules.ruleset import Rules

_DEFAULT_COUNTERS = FenCounters()
_CLOCK_COMMAND = re.compile(r"\[%cl(?:oc)?k\s([^\]]{0,99})\]")
_CLOCK_TIME = re.compile(r"([wb]?)([0-9]{1,3}):([0-9]{2}):([0-9]{2}(?:\.[0-9]{1,9})?)", re.IGNORECASE)


class Node:
    """A position in a game, with the move that led to it and that move's annotations.

    Get nodes from `Game.root` and `Node.add_variation`, not from the constructor.

    Attributes:
        move: The move that led here. It is None at the root and at a setup of a new position.
        parent: The previous node, or None at the root.
        variations: The child nodes. The first continues the line, and the others are alternatives to it.
        comment: The comment after the move.
        starting_comment: The comment before the move, at the start of a variation or after one.
        closing_comment: The comment after the alternatives to the last move of a line.
        mark: The move's strength mark, such as `!` or `?!`.
        nags: The move's numeric annotation glyphs.
    """

    __slots__ = (
        "closing_comment",
        "comment",
        "fen_counters",
        "mark",
        "move",
        "nags",
        "parent",
        "raw_position",
        "rules",
        "starting_comment",
        "variations",
    )

    def __init__(
        self, parent: Node | None, move: Move | None, raw_position: RawPosition, rules: Rules
    ) -> None:
        self.parent = parent
        self.move = move
        self.variations: list[Node] = []
        self.comment = ""
        self.starting_comment = ""
        self.closing_comment = ""
        self.mark = ""
        self.nags: tuple[int, ...] = ()
        self.raw_position = raw_position
        """Internal: the bitboards and the side to move."""
        self.rules = rules
        """Internal: the rules of the game's variant."""
        self.fen_counters = _DEFAULT_COUNTERS
        """Internal: the counters in the FEN of a setup node."""

    @property
    def turn(self) -> Color:
        """The side to move."""
        return Color(self.raw_position[3])

    @property
    def clock(self) -> float | None:
        """The seconds on the clock of the side that just moved, from `[%clk]` or `[%clock]` in `comment`."""
        mover_initial = self.turn.opponent.name[0]
        clock_arguments = " ".join(_CLOCK_COMMAND.findall(self.comment))
        for side, hours, minutes, seconds in _CLOCK_TIME.findall(clock_arguments):
            if side.upper() in ("", mover_initial):
                return 60 * (60 * int(hours) + int(minutes)) + float(seconds)
        return None

    @property
    def ply_offset(self) -> int:
        """Internal: 0 if the variant's first mover is to move, and otherwise 1."""
        return self.rules.get_ply_offset(self.turn)

    def board(self) -> Board:
        """Return a new board at this position, with the moves that led to it on its move stack."""
        moves = []
        node = self
        while node.move and node.parent:
            moves.append(node.move)
            node = node.parent
        board = create_node_board(node)
        for move in reversed(moves):
            board.push(move)
        return board

    def mainline(self) -> Iterator[Node]:
        """Yield the nodes after this one, following the first variation, up to any setup node."""
        node = self
        while node.variations and (node := node.variations[0]).move:
            yield node

    def add_variation(self, move: Move | str) -> Node:
        """Append `move` to `variations`, and return its node.

        Raises:
            IllegalMoveError: If `move` is not legal in this position.
        """
        board = create_node_board(self)
        child = Node(self, board.push(move), get_board_position(board), self.rules)
        self.variations.append(child)
        return child

    def __repr__(self) -> str:
        return f"<Node {self.move or 'at'} {create_node_board(self).fen()}>"


def create_node_board(node: Node) -> Board:
    """Return a board at the position of `node`, with an empty move stack."""
    return set_fen_counters(create_board(Position(*node.raw_position), node.rules), node.fen_counters)


def create_setup_node(board: Board, parent: Node | None = None) -> Node:
    """Return a node without a move at the position of `board`, whose move stack must be empty."""
    node = Node(parent, None, get_board_position(board), get_board_rules(board))
    node.fen_counters = get_fen_counters(board)
    return node


def format_move_number(ply: int, ply_offset: int, first_number: int = 1) -> str:
    """Return the move number of the zero-based `ply`: `12.`, or `12...` for the second player's move.

    `ply_offset` is 1 if the game starts with the second player to move.
    """
    move_index, is_reply = divmod(ply + ply_offset, 2)
    return f"{move_index + first_number}{'...' if is_reply else '.'}"


def format_numbered_moves(
    moves: Iterable[Move | str], ply: int, ply_offset: int, first_number: int = 1
) -> str:
    """Return `moves`, which start at `ply`, with move numbers, as in `3... 22-17 4. 9-13`."""
    parts = []
    for index, move in enumerate(moves):
        label = format_move_number(ply + index, ply_offset, first_number)
        parts.append(str(move) if index and label.endswith("...") else f"{label} {move}")
    return " ".join(parts)
