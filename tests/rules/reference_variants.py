"""A naive reference implementation of the other variants. Squares are numbered from Black's side."""

from typing import NamedTuple

from tests.rules.reference import CROWNING_ROWS, OPPONENT, find_neighbor, list_directions


class ReferenceRules(NamedTuple):
    flying_kings: bool = False
    men_jump_backwards: bool = False
    priorities: tuple = ()
    size: int = 8
    is_frisian: bool = False


REFERENCE_RULES = {
    "optional-jumps": ReferenceRules(),
    "giveaway": ReferenceRules(),
    "russian": ReferenceRules(True, True),
    "brazilian": ReferenceRules(True, True, ("pieces",)),
    "pool": ReferenceRules(True, True),
    "italian": ReferenceRules(False, False, ("pieces", "by a king", "kings", "order")),
    "spanish": ReferenceRules(True, False, ("pieces", "kings")),
    "czech": ReferenceRules(True, False, ("by a king",)),
    "international": ReferenceRules(True, True, ("pieces",), 10),
    "antidraughts": ReferenceRules(True, True, ("pieces",), 10),
    "breakthrough": ReferenceRules(True, True, ("pieces",), 10),
    "russian-giveaway": ReferenceRules(True, True),
    "frisian": ReferenceRules(True, True, ("value", "by a king"), 10, is_frisian=True),
    "frysk": ReferenceRules(True, True, ("value", "by a king"), 10, is_frisian=True),
}
ORTHOGONAL_DIRECTIONS = [(0, 2), (2, 0), (0, -2), (-2, 0)]


def list_empty_squares(size, pieces, square, direction, is_flying):
    """Return the consecutive empty squares in `direction` from `square`: at most one unless `is_flying`."""
    empty_squares = []
    while (square := find_neighbor(square, direction, size=size)) and square not in pieces:
        empty_squares.append(square)
    return empty_squares if is_flying else empty_squares[:1]


def apply_crowning(size, piece, square):
    return piece.upper() if square in CROWNING_ROWS[size][piece.lower()] else piece


def generate_jumps(variant, other_pieces, piece, square, captured):
    """Return every completion of a jump from `square`, as a set of `(captured, destination, final piece)`."""
    rules = REFERENCE_RULES[variant]
    is_flying = rules.flying_kings and piece.isupper()
    directions = list_directions("B" if rules.men_jump_backwards else piece)
    jumps = set()
    for direction in directions + ORTHOGONAL_DIRECTIONS * rules.is_frisian:
        approach = list_empty_squares(rules.size, other_pieces, square, direction, True) if is_flying else []
        victim = find_neighbor([square, *approach][-1], direction, size=rules.size)
        if other_pieces.get(victim, "").lower() != OPPONENT[piece.lower()] or victim in captured:
            continue
        if variant == "italian" and piece.islower() and other_pieces[victim].isupper():
            continue
        next_captured = (*captured, victim)
        ending_jumps = set()
        continuing_jumps = set()
        for landing in list_empty_squares(rules.size, other_pieces, victim, direction, is_flying):
            final_piece = apply_crowning(rules.size, piece, landing)
            next_piece = final_piece if variant.startswith("russian") else piece
            ending_jumps.add((next_captured, landing, final_piece))
            continuing_jumps |= generate_jumps(variant, other_pieces, next_piece, landing, next_captured)
        jumps |= continuing_jumps or ending_jumps
    return jumps


def find_restricted_king(history):
    """Return the square of the king that made the last three moves of the side to move, all steps."""
    own_moves = history[-6::2]
    if len(history) < 6 or any(captured or not is_king for _, captured, _, is_king in own_moves):
        return None
    origins, _, destinations, _ = zip(*own_moves, strict=True)
    return destinations[-1] if origins[1:] == destinations[:-1] else None


def generate_legal_moves(variant, position, history=()):
    """Return the legal moves as a set of `(origin, captured squares in order, destination, final piece)`.

    The moves in `history` have the same form, except that the last field is whether a king moved.
    """
    pieces, turn = position
    rules = REFERENCE_RULES[variant]
    if variant == "breakthrough" and any(map(str.isupper, pieces.values())):
        return set()
    restricted_king = find_restricted_king(history) if rules.is_frisian and turn in pieces.values() else None
    jumps = set()
    steps = set()
    for square, piece in pieces.items():
        if piece.lower() == turn:
            other_pieces = {other: symbol for other, symbol in pieces.items() if other != square}
            jumps |= {(square, *jump) for jump in generate_jumps(variant, other_pieces, piece, square, ())}
            is_flying = rules.flying_kings and piece.isupper()
            for direction in list_directions(piece) if square != restricted_king else ():
                for target in list_empty_squares(rules.size, pieces, square, direction, is_flying):
                    steps.add((square, (), target, apply_crowning(rules.size, piece, target)))

    def compute_priority(jump):
        origin, captured, _, _ = jump
        king_flags = [pieces[square].isupper() for square in captured]
        criteria = {
            "pieces": len(captured),
            "by a king": pieces[origin].isupper(),
            "kings": sum(king_flags),
            "order": king_flags,
            "value": sum(199 if is_king else 100 for is_king in king_flags),
        }
        return [criteria[name] for name in rules.priorities]

    max_priority = max(map(compute_priority, jumps), default=None)
    jumps = {jump for jump in jumps if compute_priority(jump) == max_priority}
    return jumps | steps if variant == "optional-jumps" else jumps or steps


def apply_move(position, move):
    pieces, turn = position
    origin, captured, destination, piece = move
    other_pieces = {square: symbol for square, symbol in pieces.items() if square not in (origin, *captured)}
    return other_pieces | {destination: piece}, OPPONENT[turn]
