"""A naive reference implementation of English checkers, which shares no code with the kernels.

A position is `(pieces, turn)`. `pieces` maps a square to `b`, `w`, `B` or `W`, and `turn` is `b` or `w`.
"""

from hypothesis import strategies as st

# These tables are indexed by board size.
COORDINATES = {
    size: [(row, column) for row in range(size) for column in range(size) if (row + column) % 2]
    for size in (8, 10)
}
SQUARES_BY_COORDINATES = {
    size: {row_and_column: square for square, row_and_column in enumerate(coordinates, 1)}
    for size, coordinates in COORDINATES.items()
}
CROWNING_ROWS = {8: {"b": range(29, 33), "w": range(1, 5)}, 10: {"b": range(46, 51), "w": range(1, 6)}}
MAX_PIECES = {8: 12, 10: 20}

OPPONENT = {"b": "w", "w": "b"}
variant_names = st.sampled_from(["english", "no-kings"])


def list_directions(piece):
    row_deltas = {"b": [1], "w": [-1]}.get(piece, [1, -1])
    return [(row_delta, column_delta) for row_delta in row_deltas for column_delta in (-1, 1)]


def find_neighbor(square, direction, distance=1, size=8):
    row, column = COORDINATES[size][square - 1]
    return SQUARES_BY_COORDINATES[size].get((row + distance * direction[0], column + distance * direction[1]))


def generate_jumps(other_pieces, piece, route, captured):
    """Return every completion of the jump `route`. `other_pieces` is the board without the moving `piece`."""
    jumps = []
    for direction in list_directions(piece):
        victim = find_neighbor(route[-1], direction)
        landing = find_neighbor(route[-1], direction, 2)
        is_opponent = other_pieces.get(victim, "").lower() == OPPONENT[piece.lower()]
        if landing and landing not in other_pieces and is_opponent and victim not in captured:
            jumps += generate_jumps(other_pieces, piece, (*route, landing), (*captured, victim))
    return jumps or ([(route, captured)] if captured else [])


def generate_legal_moves(position):
    """Return the legal moves as a sorted list of `(route, captured)`."""
    pieces, turn = position
    jumps = []
    steps = []
    for square, piece in pieces.items():
        if piece.lower() == turn:
            other_pieces = {other: symbol for other, symbol in pieces.items() if other != square}
            jumps += generate_jumps(other_pieces, piece, (square,), ())
            targets = [find_neighbor(square, direction) for direction in list_directions(piece)]
            steps += [((square, target), ()) for target in targets if target and target not in pieces]
    return sorted(jumps or steps)


def apply_move(position, move, variant):
    pieces, turn = position
    route, captured = move
    new_pieces = {square: piece for square, piece in pieces.items() if square not in captured}
    piece = new_pieces.pop(route[0])
    is_crowning = variant == "english" and route[-1] in CROWNING_ROWS[8][turn]
    new_pieces[route[-1]] = piece.upper() if is_crowning else piece
    return new_pieces, OPPONENT[turn]


def perft(position, depth, variant):
    if depth == 0:
        return 1
    children = (apply_move(position, move, variant) for move in generate_legal_moves(position))
    return sum(perft(child, depth - 1, variant) for child in children)


def format_fen(position):
    pieces, turn = position

    def format_pieces(side):
        side_pieces = sorted((square, piece) for square, piece in pieces.items() if piece.lower() == side)
        return ",".join(f"{'K' * piece.isupper()}{square}" for square, piece in side_pieces)

    return f"{turn.upper()}:W{format_pieces('w')}:B{format_pieces('b')}"


@st.composite
def positions(draw, size=8):
    """Draw any valid position, from one piece to a full board."""
    squares = draw(st.permutations(range(1, len(COORDINATES[size]) + 1)))
    black_count = draw(st.integers(1, MAX_PIECES[size]))
    white_count = draw(st.integers(0, MAX_PIECES[size]))
    pieces = {}
    for square, side in zip(squares, "b" * black_count + "w" * white_count, strict=False):
        pieces[square] = side.upper() if square in CROWNING_ROWS[size][side] or draw(st.booleans()) else side
    return pieces, draw(st.sampled_from("bw"))
