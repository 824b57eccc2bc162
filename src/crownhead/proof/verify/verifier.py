"""The host of the verifier."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from crownhead.endgame import Endgames
from crownhead.endgame.probe.build_hints import format_size_command
from crownhead.endgame.probe.draw_rules import probe_board
from crownhead.endgame.probe.reader import TablebaseReader
from crownhead.endgame.tablebases import get_largest_size, open_reader
from crownhead.errors import CrownheadError
from crownhead.jit import get_kernel_address
from crownhead.proof.bounds import Bounds, compute_bounds
from crownhead.proof.certificate import Certificate
from crownhead.proof.strategy import Strategy
from crownhead.proof.verify import records
from crownhead.rules import Board
from crownhead.rules.bitboard import Position
from crownhead.rules.board import (
    compute_draw_counters,
    create_board,
    get_board_position,
    get_board_rules,
    list_repeated_positions,
)
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.move_encoding import MoveList

_STEPS_PER_CALL = 20_000  # Python handles Ctrl-C between calls
_FAULT_TEXTS = {
    records.MISSING_MOVE: "it has no move there",
    records.ILLEGAL_MOVE: "its move there is illegal",
    records.WRONG_RESULT: "the result there is worse than it claims",
    records.CYCLE: "it allows that position to recur",
    records.DRAW_RULE: "a draw rule can end the game there",
}


class InvalidCertificateError(CrownheadError):
    """A certificate does not prove its claim. The message names the fault and its position."""


class _WalkKernels(KernelModule):
    module = "proof.verify.kernels"
    begin_walk: Callable[[int, int, MoveList], int]
    continue_walk: Callable[[int, int, MoveList], int]


def verify_certificate(certificate: Certificate, *, endgames: bool | Endgames = True) -> Bounds:
    """Check `certificate` with only the move generator and the tablebases, and return the bounds it proves.

    Args:
        certificate: The certificate to check.
        endgames: As for `Engine`. It needs the tablebases that the proof used, or larger ones.

    Raises:
        InvalidCertificateError: A strategy has a fault, or leads to a tablebase that is not built.
    """
    board = certificate.board
    tablebases = Endgames() if endgames is True else endgames
    reader = open_reader(tablebases, get_board_rules(board))
    for strategy in certificate.strategies:
        code, location = check_strategy(board, strategy, reader)
        if code == records.VALID:
            continue
        claim = "wins" if strategy.claim == "win" else "at least draws"
        message = (
            f"the strategy by which {strategy.color} {claim} fails at {location.fen()}: {_FAULT_TEXTS[code]}"
        )
        if code == records.MISSING_MOVE and _may_lack_tablebase(certificate, location, tablebases):
            command = format_size_command(*certificate.tablebase_size, board.variant)
            message += f", and no tablebase has that position. The certificate was made after `{command}`"
        raise InvalidCertificateError(message)
    return Bounds(board.turn, *compute_bounds(board.turn, certificate.strategies))


def check_strategy(board: Board, strategy: Strategy, reader: TablebaseReader) -> tuple[int, Board]:
    """Return `VALID` or the code of the first fault of `strategy` from `board`, and the fault's position."""
    if (code := check_root(board, strategy, reader)) != records.UNFINISHED:
        return code, board
    rules = get_board_rules(board)
    row_count = len(strategy.positions)
    arrays = {
        "positions_address": strategy.positions,
        "moves_address": strategy.moves,
        "repeated_address": np.array(list_repeated_positions(board), np.int64),
        "visits_address": np.zeros(2 * row_count, records.VISIT),
        "frames_address": np.zeros(row_count + 1, records.FRAME),
    }
    walk = np.zeros(1, records.WALK)
    for field, array in arrays.items():
        walk[field] = array.ctypes.data
    walk["side"] = strategy.color.value
    walk["claims_win"] = strategy.claim == "win"
    walk["crowning"] = rules.crowning_mask
    walk["probe_address"] = get_kernel_address(reader.lookup.probe_for_search)
    walk["probe_context"] = reader.context
    walk["row_count"] = row_count
    walk["repeated_count"] = len(arrays["repeated_address"])
    walk["position"] = get_board_position(board)
    kernels = kernels_for(rules, _WalkKernels)
    moves = board.generator.allocate_move_list()
    code = kernels.begin_walk(walk.ctypes.data, compute_draw_counters(board), moves)
    while code == records.UNFINISHED:
        code = kernels.continue_walk(walk.ctypes.data, _STEPS_PER_CALL, moves)
    reader.raise_if_corrupt()
    return code, create_board(Position(*walk["position"][0].tolist()), rules)


def check_root(board: Board, strategy: Strategy, reader: TablebaseReader) -> int:
    """Return the result code if the rules or the tablebases decide `board`, and otherwise `UNFINISHED`."""
    is_in_doubt = False
    if outcome := board.outcome():
        winner = outcome.winner
    elif ending := probe_board(reader, board):
        winner = {"win": board.turn, "draw": None, "loss": board.turn.opponent}[ending.outcome]
        is_in_doubt = ending.in_doubt
    else:
        return records.UNFINISHED
    if winner is strategy.color.opponent or (winner is None and strategy.claim == "win"):
        return records.WRONG_RESULT
    return records.DRAW_RULE if is_in_doubt and strategy.claim == "win" else records.VALID


def _may_lack_tablebase(certificate: Certificate, board: Board, endgames: Endgames | Literal[False]) -> bool:
    """Return whether the proof used larger tablebases than `endgames`, which may contain `board`."""
    size = get_largest_size(endgames, get_board_rules(board))
    return size < certificate.tablebase_size and len(board.piece_map()) <= certificate.tablebase_size[0]
