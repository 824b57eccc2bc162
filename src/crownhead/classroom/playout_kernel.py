"""The kernel that plays a random game."""

from crownhead.jit import INT, kernel
from crownhead.jit.random import get_uniform
from crownhead.rules.bitboard import Position
from crownhead.rules.draw_counters import get_draw_clock, update_draw_counters
from crownhead.rules.move_encoding import MoveList
from crownhead.rules.movegen import BLOCKED_SIDE_WINS, DRAW_PLIES, MOVE_LIST, apply_move, generate_moves

DRAW = -1
_MAX_PLIES = 1000  # Some variants have no draw rule that ends every game.


@kernel(INT(INT, INT, INT, INT, INT, INT, INT, MOVE_LIST))
def find_winning_side(
    own: int, opponent: int, kings: int, side: int, counters: int, crowning: int, seed: int, moves: MoveList
) -> int:
    """Play random moves to the end, ignoring repetitions, and return the winner's side or `DRAW`."""
    position = Position(own, opponent, kings, side)
    for ply in range(_MAX_PLIES):
        move_count = generate_moves(position, moves)
        if move_count == 0:
            return position.side if BLOCKED_SIDE_WINS else 1 - position.side
        if get_draw_clock(counters) >= DRAW_PLIES:
            break
        move = moves[int(get_uniform(seed, ply) * move_count)]
        counters = update_draw_counters(position, move, counters)
        position = apply_move(position, move, crowning)
    return DRAW
