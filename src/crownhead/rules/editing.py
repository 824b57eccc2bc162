"""Changes to a position that are not moves."""

from crownhead.errors import InvalidArgumentError, InvalidFenError
from crownhead.rules.bitboard import Position
from crownhead.rules.fen import validate_pieces
from crownhead.rules.king_runs import decode_king_run, encode_king_run
from crownhead.rules.ruleset import Rules
from crownhead.rules.terms import Color, Piece


def set_piece(position: Position, bit: int, piece: Piece | None, rules: Rules) -> Position:
    """Return `position` with `piece` on the square `bit`, and with no king runs."""
    if not (piece is None or (isinstance(piece, Piece) and isinstance(piece.color, Color))):
        raise InvalidArgumentError(f"piece must be None or a Piece(Color.WHITE, king=False), got {piece!r}")
    turn = position.side
    pieces_by_side = {turn: position.own & ~bit, 1 - turn: position.opponent & ~bit}
    kings = position.kings & rules.grid.all_squares & ~bit
    if piece is not None:
        pieces_by_side[piece.color.value] |= bit
        kings |= bit if piece.king else 0
    try:
        validate_pieces(pieces_by_side, kings, turn, rules)
    except InvalidFenError as error:
        raise InvalidArgumentError(f"the position would be impossible: {error}") from None
    return Position(pieces_by_side[turn], pieces_by_side[1 - turn], kings, turn)


def mirror_position(position: Position, rules: Rules) -> Position:
    """Return `position` rotated by 180 degrees, with the colors and the side to move reversed."""

    def rotate_bits(bits: int) -> int:
        return int(f"{bits & rules.grid.all_squares:0{rules.grid.bit_width}b}"[::-1], 2)

    own, opponent, kings, turn = position
    rotated_kings = rotate_bits(kings)
    for pieces, side in ((own, turn), (opponent, 1 - turn)) if rules.limits_king_runs else ():
        king, run_length = decode_king_run(pieces, kings, side)
        if run_length:
            rotated_kings |= encode_king_run(
                rotate_bits(pieces & kings), rotate_bits(king), run_length, 1 - side
            )
    return Position(rotate_bits(own), rotate_bits(opponent), rotated_kings, 1 - turn)
