"""`Certificate`: the strategies that prove a position's result, and their file format."""

import io
import json
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from crownhead import storage
from crownhead.errors import CrownheadError, FileError
from crownhead.proof.strategy import ROW_WIDTH, Strategy
from crownhead.rules import Board, Color, Move
from crownhead.rules.bitboard import Position
from crownhead.rules.board import get_board_position, get_draw_history_line
from crownhead.storage.arrays import read_arrays

_FORMAT = "crownhead-certificate"
_VERSION = 1
_MAX_MOVES = 10_000
_MAX_BYTES = 4_000_000_000


class Certificate:
    """The evidence for a proof: a strategy for each side that is claimed to win, or at least to draw.

    A loaded certificate proves nothing until it has passed `verify_certificate`. `len` gives the number of
    positions in which it prescribes a move.

    Attributes:
        board: The position, with the moves on which its draw counters depend.
    """

    def __init__(self, board: Board, strategies: Sequence[Strategy], tablebase_size: tuple[int, int]) -> None:
        self.board = board.copy()
        self.strategies = tuple(strategies)
        """Internal: at most one for each side."""
        self.tablebase_size = tablebase_size
        """Internal: the piece count of the search's largest tablebases, and their limit per side."""

    def __len__(self) -> int:
        return sum(len(strategy.positions) for strategy in self.strategies)

    def list_moves(self, board: Board) -> list[Move]:
        """Return the moves of the proof at `board`, which may be any position that the proof reaches.

        That is the one move of the side to move's strategy if there is one, and otherwise the moves that the
        other side's strategy answers. The tablebases answer those that leave the certificate.
        """
        if board.variant != self.board.variant:
            return []
        successors = {move: _get_successor(board, move) for move in board.legal_moves}
        for strategy in self.strategies:
            if successor := strategy.find_successor(get_board_position(board)):
                return [move for move in successors if successors[move] == successor]
        return [
            move
            for move, successor in successors.items()
            if any(strategy.find_successor(successor) for strategy in self.strategies)
        ]

    def to_bytes(self) -> bytes:
        """Internal: return the content of the file."""
        start = self.board.copy()
        moves = get_draw_history_line(start)[2]
        for _ in moves:
            start.pop()
        header = {
            "format": _FORMAT,
            "version": _VERSION,
            "variant": start.variant,
            "fen": start.fen(),
            "moves": [str(move) for move in moves],
            "tablebase_pieces": self.tablebase_size[0],
            "tablebase_per_side": self.tablebase_size[1],
            "claims": {strategy.color.name.lower(): strategy.claim for strategy in self.strategies},
        }
        arrays: dict[str, Any] = {"header": np.array(json.dumps(header))}
        for strategy in self.strategies:
            name = strategy.color.name.lower()
            arrays |= {f"{name}_positions": strategy.positions, f"{name}_moves": strategy.moves}
        content = io.BytesIO()
        np.savez_compressed(content, **arrays)
        return content.getvalue()

    def save(self, path: storage.StrPath) -> None:
        """Write the certificate to `path` atomically."""
        with storage.atomic_write(path, binary=True) as file:
            file.write(self.to_bytes())

    @classmethod
    def load(cls, path: storage.StrPath) -> Self:
        """Read a file of at most 4 GB. Raise `FileError` if it is not a well-formed certificate."""
        try:
            arrays = read_arrays(path, max_bytes=_MAX_BYTES)
            header = json.loads(str(arrays["header"]))
            if header["format"] != _FORMAT:
                raise ValueError(f"its format is {header['format']!r}")
            storage.check_format_version(header["version"], _VERSION, path)
            strategies = [_read_strategy(arrays, name, claim) for name, claim in header["claims"].items()]
            tablebase_size = int(header["tablebase_pieces"]), int(header["tablebase_per_side"])
            return cls(_read_board(header), strategies, tablebase_size)
        except FileError:
            raise
        except (
            KeyError,
            ValueError,
            TypeError,
            AttributeError,
            OverflowError,
            RecursionError,
            CrownheadError,
        ) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise FileError(f"{path} is not a valid certificate: {cause}") from None


def _get_successor(board: Board, move: Move) -> Position:
    return Position(*board.generator.apply_move(board.raw_position, move))


def _read_board(header: dict[str, Any]) -> Board:
    if not isinstance(header["fen"], str) or len(header["moves"]) > _MAX_MOVES:
        raise ValueError(f"fen must be text, and moves must have at most {_MAX_MOVES} items")
    board = Board(header["fen"], header["variant"])
    for move in header["moves"]:
        board.push(move)
    return board


def _read_strategy(arrays: dict[str, Any], name: str, claim: Any) -> Strategy:
    if name not in ("black", "white") or claim not in ("win", "draw"):
        raise ValueError(f"claims must map black or white to win or draw, got {name!r}: {claim!r}")
    positions = arrays[f"{name}_positions"]
    moves = arrays[f"{name}_moves"]
    if (
        not positions.dtype == moves.dtype == np.int64
        or positions.shape[1:] != (ROW_WIDTH,)
        or moves.shape != positions.shape
    ):
        raise ValueError(
            f"{name}_positions and {name}_moves must be int64 arrays of one shape (n, {ROW_WIDTH})"
        )
    return Strategy(Color[name.upper()], claim, np.ascontiguousarray(positions), np.ascontiguousarray(moves))
