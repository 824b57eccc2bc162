"""Error messages that tell a player why a move is illegal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from crownhead.errors import AmbiguousMoveError, IllegalMoveError
from crownhead.messages import create_message, find_message
from crownhead.rules.king_runs import MAX_KING_RUN, decode_king_run
from crownhead.rules.move import Move
from crownhead.rules.terms import Outcome

if TYPE_CHECKING:
    from crownhead.rules.board import Board


def create_illegal_move_error(board: Board, text: str, route: tuple[int, ...]) -> IllegalMoveError:
    """Return the error for the move `text`, with squares `route`. It names the cause and the legal moves."""
    legal_moves = board.legal_moves
    if not legal_moves:
        outcome = describe_outcome(board.outcome())
        return IllegalMoveError(create_message("move.illegal.game_over", move=text, outcome=outcome))
    key = "move.illegal.only_legal_move" if len(legal_moves) == 1 else "move.illegal.legal_moves"
    cause = _describe_cause(board, route)
    return IllegalMoveError(create_message(key, move=text, cause=cause, **_split_last_move(legal_moves)))


def create_ambiguous_move_error(text: str, matches: Sequence[Move]) -> AmbiguousMoveError:
    return AmbiguousMoveError(create_message("move.ambiguous", move=text, **_split_last_move(matches)))


def describe_outcome(outcome: Outcome | None) -> str:
    """Return `str(outcome)` as a `Message`."""
    return find_message(str(outcome), "outcome.")


def _split_last_move(moves: Sequence[Move]) -> dict[str, str]:
    *leading_moves, last_move = map(str, moves)
    return {"moves": ", ".join(leading_moves), "last_move": last_move}


def _describe_cause(board: Board, route: tuple[int, ...]) -> str:
    rules = board.generator.rules
    legal_moves = board.legal_moves
    if max(route) not in rules.grid.squares:
        return create_message(
            "move.cause.outside", square=str(max(route)), last_square=rules.grid.squares[-1]
        )
    piece = board.piece_at(route[0])
    origin = rules.notation.format_square(route[0])
    if any(move.squares[: len(route)] == route for move in legal_moves):
        return (
            create_message("move.cause.unfinished_compulsory_jump")
            if rules.must_jump
            else create_message("move.cause.unfinished_jump")
        )
    if any(move.squares == route[: len(move.squares)] for move in legal_moves):
        return create_message("move.cause.too_long")
    if rules.must_jump and legal_moves[0].is_jump:
        return (
            create_message("move.cause.capture_priority")
            if rules.priority
            else create_message("move.cause.compulsory_jump")
        )
    if piece is None:
        return create_message("move.cause.empty", square=origin)
    if piece.color is not board.turn:
        return create_message(f"move.cause.opponent_piece.{board.turn.name.lower()}", square=origin)
    own, _, kings, side = board.raw_position
    origin_bit = rules.notation.get_bit(route[0])
    if rules.limits_king_runs and decode_king_run(own, kings, side) == (origin_bit, MAX_KING_RUN):
        return create_message(f"move.cause.king_run.{board.turn.name.lower()}", square=origin)
    return create_message(
        "move.cause.unreachable", square=origin, target=rules.notation.format_square(route[-1])
    )
