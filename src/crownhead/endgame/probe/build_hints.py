"""Messages that tell a user which tablebase build would cover a position."""

from collections.abc import Callable, Iterable

from crownhead.endgame.format.slices import get_max_pieces
from crownhead.endgame.format.values import DTZ_MAX_PIECES
from crownhead.endgame.probe.root_moves import probe_position
from crownhead.endgame.tablebases import Endgames, get_largest_size, get_reader
from crownhead.rules import Board
from crownhead.rules.board import get_board_position, get_board_rules
from crownhead.rules.variants import format_variant_option


def format_build_command(board: Board) -> str | None:
    """Return the smallest standard build command that covers `board`, or None if there is none."""
    own, opponent, kings, _ = get_board_position(board)
    pieces = (own | opponent).bit_count()
    per_side = max(own.bit_count(), opponent.bit_count())
    if (
        not own
        or not opponent
        or pieces > get_max_pieces(get_board_rules(board))
        or (kings and not get_board_rules(board).has_kings)
    ):
        return None
    return format_size_command(pieces, per_side, board.variant)


def format_size_command(pieces: int, per_side: int, variant: str) -> str:
    """Return the standard build command that covers `pieces` pieces with up to `per_side` on one side."""
    per_side_option = f" --per-side {per_side}" if pieces > DTZ_MAX_PIECES else ""
    return f"crownhead endgame build --pieces {pieces}{per_side_option}{format_variant_option(variant)}"


def find_helpful_size(board: Board, endgames: Endgames) -> tuple[int, int] | None:
    """Return the piece count and the limit per side of a build that would shorten a proof of `board`."""
    rules = get_board_rules(board)
    pieces = min(len(board.piece_map()), get_max_pieces(rules))
    # After the balanced endings, a proof's longest lines are those in which one side sacrifices its pieces.
    sizes = [(pieces, (pieces + 1) // 2), (pieces, min((pieces + 3) // 2, pieces - 1))]
    largest_size = get_largest_size(endgames, rules)
    return next((size for size in sizes if size > largest_size), None)


def format_proof_hint(board: Board, endgames: Endgames) -> str | None:
    """Return a sentence with the command of a build that would shorten a proof of `board`, if any would."""
    if not (size := find_helpful_size(board, endgames)):
        return None
    command = format_size_command(*size, board.variant)
    return f"Larger endgame databases would shorten the proof. To build them, run: {command}"


def format_build_hint(board: Board, endgames: Endgames) -> str | None:
    """Return a sentence with the build command if `board` is in a tablebase that is not built."""
    command = format_build_command(board)
    if not command or probe_position(get_reader(endgames, get_board_rules(board)), get_board_position(board)):
        return None
    return f"Larger endgame databases would give a proof. To build them, run: {command}"


def format_largest_build_hint(
    boards: Iterable[Board],
    endgames: Endgames,
    format_hint: Callable[[Board, Endgames], str | None] = format_build_hint,
) -> str | None:
    """Return the build hint for the largest of `boards` that has one."""

    def get_size(board: Board) -> tuple[int, int]:
        counts = [side.bit_count() for side in get_board_position(board)[:2]]
        return sum(counts), -max(counts)

    hints = (format_hint(board, endgames) for board in sorted(boards, key=get_size, reverse=True))
    return next(filter(None, hints), None)


def explain_missing_position(board: Board, complete_pieces: int) -> str:
    """Return the reason why tablebases complete up to `complete_pieces` do not contain `board`."""
    own, opponent, kings, _ = get_board_position(board)
    occupied = own | opponent
    if not opponent:
        return f"{board.turn.opponent} has no pieces, so the game ended before this position"
    if kings & occupied and not get_board_rules(board).has_kings:
        return f"the {board.variant} databases hold no position with a king"
    cause = (
        f"the position has {occupied.bit_count()} pieces, "
        f"and the databases hold every position only up to {complete_pieces}"
    )
    return f"{cause}: `{command}` adds it" if (command := format_build_command(board)) else cause
