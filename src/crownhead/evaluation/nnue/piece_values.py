"""The material term, to which the network's output is added."""

from typing import NamedTuple

from crownhead.rules.ruleset import Rules


class PieceValues(NamedTuple):
    """Piece values in hundredths of a man. A network is fitted relative to them, so its file stores them."""

    man: int = 100
    king: int = 130


ENGLISH_PIECE_VALUES = PieceValues()


def get_piece_values(rules: Rules) -> PieceValues:
    if rules.blocked_side_wins:
        return PieceValues(0, 0)
    if not rules.crowns:
        return PieceValues(king=50)  # A man on the crowning row counts as a king, and can never move again.
    return PieceValues(king=200) if rules.flying_kings else ENGLISH_PIECE_VALUES
