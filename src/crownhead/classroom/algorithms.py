"""Textbook minimax and alpha-beta.

MAX is the side to move at the root and maximizes the value; MIN minimizes it. `score` returns a leaf's
value for MAX. `minimax` and `alphabeta` generate the tree during the search, and store only the current
line. The `_tree` functions search a tree from `build_tree`, and record each node's value and window on it.

A move replaces the best move only if it is strictly better. Alpha-beta may return only a bound for a later
move, so an equal value does not prove that the move is as good.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf

from crownhead.rules import Board, Move

Scorer = Callable[[Board], float]
Choice = tuple[float, Move | None]


def minimax(board: Board, depth: int, score: Scorer, maximizing: bool = True) -> Choice:
    if depth == 0 or board.outcome():
        return score(board), None
    best_value = -inf if maximizing else inf
    best_move = None
    for move in board.legal_moves:
        board.push(move)
        value, _ = minimax(board, depth - 1, score, not maximizing)
        board.pop()
        if value > best_value if maximizing else value < best_value:
            best_value = value
            best_move = move
    return best_value, best_move


def alphabeta(
    board: Board, depth: int, score: Scorer, maximizing: bool = True, alpha: float = -inf, beta: float = inf
) -> Choice:
    """Search with pruning. Earlier moves guarantee MAX at least `alpha`, and MIN at most `beta`."""
    if depth == 0 or board.outcome():
        return score(board), None
    best_value = -inf if maximizing else inf
    best_move = None
    for move in board.legal_moves:
        board.push(move)
        value, _ = alphabeta(board, depth - 1, score, not maximizing, alpha, beta)
        board.pop()
        if value > best_value if maximizing else value < best_value:
            best_value = value
            best_move = move
        if maximizing:
            alpha = max(alpha, best_value)
        else:
            beta = min(beta, best_value)
        if alpha >= beta:
            break  # cutoff: the opponent has a better move earlier in the line
    return best_value, best_move


@dataclass(slots=True)
class Node:
    move: Move | None
    children: list[Node]
    value: float = 0
    best_child: Node | None = None
    window: tuple[float, float] | None = None  # alpha and beta on entry; None if the node was not visited


def build_tree(board: Board, depth: int, score: Scorer, last_move: Move | None = None) -> Node:
    if depth == 0 or board.outcome():
        return Node(last_move, [], score(board))
    children = []
    for move in board.legal_moves:
        board.push(move)
        children.append(build_tree(board, depth - 1, score, move))
        board.pop()
    return Node(last_move, children)


def walk_tree(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from walk_tree(child)


def search_minimax_tree(node: Node, maximizing: bool = True) -> float:
    node.window = -inf, inf
    for child in node.children:
        value = search_minimax_tree(child, not maximizing)
        if not node.best_child or (value > node.value if maximizing else value < node.value):
            node.value = value
            node.best_child = child
    return node.value


def search_alphabeta_tree(
    node: Node, maximizing: bool = True, alpha: float = -inf, beta: float = inf
) -> float:
    node.window = alpha, beta
    for child in node.children:
        value = search_alphabeta_tree(child, not maximizing, alpha, beta)
        if not node.best_child or (value > node.value if maximizing else value < node.value):
            node.value = value
            node.best_child = child
        if maximizing:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return node.value
