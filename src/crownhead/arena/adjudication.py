"""Tablebase adjudication, which is independent of whether the players use the tablebases."""

from crownhead.arena.game import Verdict
from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board, Variant
from crownhead.rules.board import get_board_position
from crownhead.rules.variants import format_variant_option


class Adjudicator:
    """Returns the local tablebases' result for a position with at most `max_pieces` pieces."""

    def __init__(self, max_pieces: int, variant: Variant) -> None:
        from crownhead.endgame import Endgames

        if max_pieces < 2:
            raise InvalidArgumentError(f"adjudicate must be at least 2 pieces, got {max_pieces}")
        self._max_pieces = max_pieces
        self._endgames = Endgames()
        if (available_pieces := self._endgames.pieces(variant)) < max_pieces:
            raise InvalidArgumentError(
                f"cannot adjudicate: the databases in {self._endgames.folder} cover only {available_pieces} "
                f"pieces. Run: crownhead endgame build --pieces {max_pieces}{format_variant_option(variant)}"
            )

    def __call__(self, board: Board) -> Verdict | None:
        own, opponent, _, _ = get_board_position(board)
        if (own | opponent).bit_count() > self._max_pieces:
            return None
        probe_result = self._endgames.probe(board)
        if not probe_result or probe_result.in_doubt:
            return None
        winner = {"win": board.turn, "loss": board.turn.opponent, "draw": None}[probe_result.outcome]
        return Verdict(winner, f"{f'{winner} wins' if winner else 'Draw'} by the endgame databases")
