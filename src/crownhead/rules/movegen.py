"""The move generator, for both colors and every variant. `move_encoding` describes the move codes.

A *step* is a move that captures nothing. The `_add_*` functions append to `moves`, which holds `count` moves,
and return the new count.
"""

import numpy as np

from crownhead.jit import (
    INT,
    find_lowest_bit,
    get_array_type,
    inline,
    kernel,
    popcount,
    recursive,
)
from crownhead.rules.bitboard import BLACK, WHITE, Position
from crownhead.rules.capture_priority import HAS_PRIORITY, filter_jumps_by_priority, get_jump_origin
from crownhead.rules.compiled import RULES
from crownhead.rules.diagonals import (
    ALL_SQUARES,
    FLAG_SHIFT,
    GRID,
    LONG_SHIFT,
    ORIGIN_SHIFT,
    ROUTE_SHIFT,
    SHORT_SHIFT,
    get_empty_squares,
    shift_forward,
)
from crownhead.rules.king_runs import MAX_KING_RUN, decode_king_run, encode_king_run
from crownhead.rules.long_jumps import (
    find_flying_jumpers,
    find_orthogonal_jumpers,
    generate_long_jumps,
    get_ray_attacks,
    shift_in_direction,
)
from crownhead.rules.move_encoding import MERGE_ROUTES, MoveList

MOVE_LIST = get_array_type(np.int64)
MUST_JUMP = RULES.must_jump
BLOCKED_SIDE_WINS = RULES.blocked_side_wins
DRAW_PLIES = RULES.draw_plies
_HAS_SHORT_JUMPS = RULES.has_short_jumps
_FLYING_KINGS = RULES.flying_kings
_MEN_JUMP_BACKWARDS = RULES.men_jump_backwards
_MEN_JUMP_KINGS = RULES.men_jump_kings
_JUMPS_ORTHOGONALLY = RULES.jumps_orthogonally
_LIMITS_KING_RUNS = RULES.limits_king_runs
_CROWNING_WINS = RULES.crowning_wins
_UNROLL_FACTOR = GRID.row_length
_decode_king_run = inline(decode_king_run)
_encode_king_run = inline(encode_king_run)


@inline
def is_lost_by_crowning(position: Position) -> bool:
    """Return whether the opponent has won by crowning a man. The side to move then has no legal move."""
    return _CROWNING_WINS and position.kings != 0


@inline
def _get_steppable_pieces(position: Position) -> int:
    """Return the pieces of the side to move that the rules allow to step, whether or not they are blocked."""
    own, _, kings, side = position
    if _LIMITS_KING_RUNS and own & kings:
        king, run_length = _decode_king_run(own, kings, side)
        return own ^ king if run_length == MAX_KING_RUN else own
    return 0 if is_lost_by_crowning(position) else own


@inline
def _find_forward_jump_origins(victims: int, empty: int, side: int) -> int:
    """Return the squares from which an adjacent victim can be jumped in a forward direction of `side`."""
    reverse = 1 - side
    short_origins = shift_forward(shift_forward(empty, SHORT_SHIFT, reverse) & victims, SHORT_SHIFT, reverse)
    long_origins = shift_forward(shift_forward(empty, LONG_SHIFT, reverse) & victims, LONG_SHIFT, reverse)
    return short_origins | long_origins


@inline
def _find_adjacent_jump_origins(victims: int, empty: int, side: int, kings: int) -> int:
    """Return the squares from which a piece of `side` can jump a diagonally adjacent victim."""
    if _MEN_JUMP_BACKWARDS:  # the result is independent of `side`, so the shifts can be constants
        black_origins = _find_forward_jump_origins(victims, empty, BLACK)
        return black_origins | _find_forward_jump_origins(victims, empty, WHITE)
    forward_origins = _find_forward_jump_origins(victims, empty, side)
    return forward_origins | _find_forward_jump_origins(victims, empty, 1 - side) & kings


@inline
def find_jumpers(position: Position) -> int:
    """Return the pieces of the side to move that can jump."""
    own, opponent, kings, side = position
    if is_lost_by_crowning(position):
        return 0
    empty = get_empty_squares(position)
    origins = _find_adjacent_jump_origins(opponent, empty, side, kings)
    if not _MEN_JUMP_KINGS:
        origins = origins & kings | _find_adjacent_jump_origins(opponent & ~kings, empty, side, kings)
    if _JUMPS_ORTHOGONALLY:
        origins |= find_orthogonal_jumpers(opponent if _MEN_JUMP_KINGS else opponent & ~kings, empty)
    if _FLYING_KINGS and own & kings:
        origins |= find_flying_jumpers(own & kings, opponent, empty)
    return own & origins


@inline
def find_forced_jumpers(position: Position) -> int:
    """Return `find_jumpers(position)` if jumps are compulsory, and otherwise 0."""
    return find_jumpers(position) if MUST_JUMP else 0


@inline
def get_king_targets(king: int, empty: int) -> int:
    """Return the squares to which the single bit `king` can step."""
    targets = 0
    for direction in range(4):
        if _FLYING_KINGS:
            targets |= get_ray_attacks(king, direction, empty)
        else:
            targets |= shift_in_direction(king, direction)
    return targets & empty


@inline
def count_king_steps(kings: int, empty: int) -> int:
    """Return the total number of steps available to `kings`."""
    step_count = 0
    for direction in range(4):
        targets = shift_in_direction(kings, direction) & empty
        step_count += popcount(targets)
        while _FLYING_KINGS and targets:
            targets = shift_in_direction(targets, direction) & empty
            step_count += popcount(targets)
    return step_count


@inline
def flip_turn(position: Position) -> Position:
    """Return the position after a null move: the same pieces, with the other side to move."""
    return Position(position.opponent, position.own, position.kings, 1 - position.side)


@inline
def can_step(position: Position) -> bool:
    """Return whether the side to move has a step, ignoring any compulsory jump."""
    pieces = _get_steppable_pieces(position)
    kings = pieces & position.kings
    side = position.side
    targets = (
        shift_forward(pieces, SHORT_SHIFT, side)
        | shift_forward(pieces, LONG_SHIFT, side)
        | shift_forward(kings, SHORT_SHIFT, 1 - side)
        | shift_forward(kings, LONG_SHIFT, 1 - side)
    )
    return targets & get_empty_squares(position) != 0


@inline
def has_legal_move(position: Position) -> bool:
    return can_step(position) or find_jumpers(position) != 0


@inline
def _add_targets(moves: MoveList, count: int, code: int, targets: int, shift: int, side: int) -> int:
    """Append a step to each of `targets`. Its origin is `shift` behind the target for `side`, or in `code`.

    The loop is unrolled, and so may write past the last move. The exit of a plain loop would be mispredicted.
    """
    new_count: int = count + popcount(targets)
    while True:
        for offset in range(_UNROLL_FACTOR):
            target = targets & -targets
            targets &= targets - 1
            moves[np.uint64(count + offset)] = code | target | shift_forward(target, shift, 1 - side)
        if not targets:
            return new_count
        count += _UNROLL_FACTOR


@inline
def _add_steps(moves: MoveList, count: int, pieces: int, empty: int, shift: int, side: int) -> int:
    targets = shift_forward(pieces, shift, side) & empty
    return _add_targets(moves, count, side << FLAG_SHIFT, targets, shift, side)


@inline
def _add_flying_king_steps(moves: MoveList, count: int, kings: int, empty: int) -> int:
    while kings:
        king = kings & -kings
        kings ^= king
        targets = get_king_targets(king, empty)
        count = _add_targets(moves, count, king, targets & -king, 0, 0)
        count = _add_targets(moves, count, king | 1 << FLAG_SHIFT, targets & king - 1, 0, 0)
    return count


@inline
def _add_all_steps(position: Position, moves: MoveList, count: int) -> int:
    pieces = _get_steppable_pieces(position)
    side = position.side
    empty = get_empty_squares(position)
    kings = pieces & position.kings
    short_range_pieces = pieces ^ kings if _FLYING_KINGS else pieces
    count = _add_steps(moves, count, short_range_pieces, empty, SHORT_SHIFT, side)
    count = _add_steps(moves, count, short_range_pieces, empty, LONG_SHIFT, side)
    if _FLYING_KINGS:
        return _add_flying_king_steps(moves, count, kings, empty)
    if kings:
        count = _add_steps(moves, count, kings, empty, SHORT_SHIFT, 1 - side)
        count = _add_steps(moves, count, kings, empty, LONG_SHIFT, 1 - side)
    return count


@inline
def generate_steps(position: Position, moves: MoveList) -> int:
    """Write the steps to `moves`, and return their count. They are illegal if a jump is compulsory."""
    return _add_all_steps(position, moves, 0)


@recursive(INT(MOVE_LIST, INT, INT, INT, INT, INT, INT, INT, INT))
def _add_short_jumps(
    moves: MoveList,
    count: int,
    code: int,
    route: int,
    square: int,
    victims: int,
    empty: int,
    direction_count: int,
    side: int,
) -> int:
    """Append every completion of the short jump `code`, which has reached `square` by `route`.

    `direction_count` is 4 for a king. It is 2 for a man, whose jump therefore ends on the crowning row.
    """
    initial_count = count
    for direction in range(direction_count):
        forward_side = side ^ (direction >> 1)
        shift = SHORT_SHIFT + (direction & 1)
        victim = shift_forward(square, shift, forward_side) & victims
        landing = shift_forward(victim, shift, forward_side) & empty
        if landing:
            next_route = route << 2 | forward_side << 1 | direction & 1
            count = _add_short_jumps(
                moves,
                count,
                code | victim,
                next_route,
                landing,
                victims ^ victim,
                empty,
                direction_count,
                side,
            )
    if count == initial_count:
        moves[count] = code ^ square | route << ROUTE_SHIFT
        count += 1
    return count


@inline
def _generate_short_jumps(position: Position, jumpers: int, moves: MoveList) -> int:
    empty = get_empty_squares(position)
    count = 0
    while jumpers:
        origin = jumpers & -jumpers
        jumpers ^= origin
        code = origin | find_lowest_bit(origin) << ORIGIN_SHIFT
        direction_count = 4 if origin & position.kings else 2
        can_jump_kings = _MEN_JUMP_KINGS or direction_count == 4
        victims = position.opponent if can_jump_kings else position.opponent & ~position.kings
        # The origin counts as empty, because a king's route may return to it.
        count = _add_short_jumps(
            moves, count, code, 1, origin, victims, empty | origin, direction_count, position.side
        )
    if HAS_PRIORITY:
        count = filter_jumps_by_priority(position, moves, count)
    return count


@inline
def _generate_jump_routes(position: Position, jumpers: int, moves: MoveList, route_mode: int) -> int:
    if _HAS_SHORT_JUMPS:
        return _generate_short_jumps(position, jumpers, moves)
    return generate_long_jumps(position, jumpers, moves, route_mode)


@inline
def generate_jumps(position: Position, jumpers: int, moves: MoveList) -> int:
    """Write the legal jumps to `moves`, and return their count. `jumpers` is `find_jumpers(position)`."""
    return _generate_jump_routes(position, jumpers, moves, MERGE_ROUTES)


@inline
def generate_routes(position: Position, jumpers: int, moves: MoveList, route_mode: int) -> int:
    """Write the legal moves to `moves`, jumps first, and return their count.

    `jumpers` is `find_jumpers(position)`, and `move_encoding` describes `route_mode`.
    """
    if not jumpers:
        return generate_steps(position, moves)
    count = _generate_jump_routes(position, jumpers, moves, route_mode)
    if not MUST_JUMP:
        count = _add_all_steps(position, moves, count)
    return count


@inline
def generate_moves_with_jumpers(position: Position, jumpers: int, moves: MoveList) -> int:
    """Run `generate_moves` for a caller that already has `find_jumpers(position)`."""
    return generate_routes(position, jumpers, moves, MERGE_ROUTES)


@inline
def generate_moves(position: Position, moves: MoveList) -> int:
    """Write the legal moves to `moves`, which has `MAX_MOVES` elements, and return their count."""
    return generate_moves_with_jumpers(position, find_jumpers(position), moves)


@inline
def is_jump(move: int) -> bool:
    return move >> ROUTE_SHIFT != 0


@inline
def is_reversible(position: Position, move: int) -> bool:
    """Return whether `move` is a king's step, which the draw rules count as a quiet ply."""
    return not is_jump(move) and move & position.kings != 0


@inline
def _update_king_runs(position: Position, move: int, kings: int) -> int:
    """Return `kings`, the kings after `move`, with both sides' runs updated. A side with no man has none."""
    own, opponent, previous_kings, side = position
    runs = 0
    kings &= ALL_SQUARES
    if is_reversible(position, move) and own & ~previous_kings:
        king, run_length = _decode_king_run(own, previous_kings, side)
        endpoints = move & ALL_SQUARES
        new_length = run_length + 1 if king & endpoints else 1
        runs = _encode_king_run((own ^ endpoints) & kings, endpoints & ~own, new_length, side)
    king, run_length = _decode_king_run(opponent, previous_kings, 1 - side)
    if king & ~move and opponent & ~move & ~kings:
        runs |= _encode_king_run(opponent & ~move & kings, king, run_length, 1 - side)
    return kings | runs


@inline
def apply_move(position: Position, move: int, crowning_mask: int) -> Position:
    """Return the position after the legal `move`. Men are crowned on the squares in `crowning_mask`."""
    endpoints = move & ALL_SQUARES & ~position.opponent
    kings = position.kings & ~(move & position.opponent)
    new_king = endpoints & ~position.own & crowning_mask
    if not _HAS_SHORT_JUMPS and is_jump(move):
        new_king = endpoints ^ get_jump_origin(move) if crowning_mask and move >> FLAG_SHIFT & 1 else 0
    kings ^= endpoints if kings & endpoints else new_king
    if _LIMITS_KING_RUNS and position.kings:
        kings = _update_king_runs(position, move, kings)
    return Position(position.opponent & ~move, position.own ^ endpoints, kings, 1 - position.side)


@kernel(INT(INT, INT, INT, INT, MOVE_LIST, INT))
def generate_routes_unpacked(
    own: int, opponent: int, kings: int, side: int, moves: MoveList, route_mode: int
) -> int:
    """Call `generate_routes` from Python."""
    position = Position(own, opponent, kings, side)
    return generate_routes(position, find_jumpers(position), moves, route_mode)
