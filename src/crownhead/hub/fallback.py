"""A plain-Python search, for a client whose clock runs while the real search is being compiled."""

from crownhead.classroom.algorithms import alphabeta
from crownhead.classroom.leaf_evaluation import evaluate_leaf, material
from crownhead.rules import Board, Move
from crownhead.rules.board import (
    compute_draw_clock,
    create_board,
    get_board_position,
    get_board_rules,
    restart_if_drawn,
)
from crownhead.rules.move_generator import get_move_generator
from crownhead.rules.ruleset import Rules

_SEARCH_DEPTH = 4


def prepare_fallback(rules: Rules) -> object:
    """Compile the rules kernels. Call it first: once the search is compiling, it holds the compiler lock."""
    return get_move_generator(rules).draw_kernels


def choose_fallback_move(board: Board) -> Move:
    """Return the best move by a shallow material search. `board` must have a legal move."""
    rules = get_board_rules(board)
    # Reset a draw counter that would expire within the search and make every move score 0. The client's
    # draw rule may be longer than ours.
    if compute_draw_clock(board) + _SEARCH_DEPTH >= rules.draw_plies:
        board = create_board(get_board_position(board), rules)
    else:
        board = restart_if_drawn(board)
    material_sign = -1 if rules.blocked_side_wins else 1
    root_ply = len(board.move_stack)

    def evaluate_material(position: Board) -> int:
        return material_sign * material(position)

    def score_leaf(leaf: Board) -> int:
        return evaluate_leaf(leaf, len(leaf.move_stack) - root_ply, evaluate_material)

    return alphabeta(board.copy(), _SEARCH_DEPTH, score_leaf)[1] or board.legal_moves[0]
