"""A node-by-node record of a search, for drawing it or stepping through it."""

import itertools
import math
from dataclasses import dataclass, field
from typing import Literal

from crownhead.classroom.algorithms import (
    Node,
    build_tree,
    search_alphabeta_tree,
    search_minimax_tree,
    walk_tree,
)
from crownhead.classroom.leaf_evaluation import check_depth, evaluate_leaf, material
from crownhead.classroom.mcts import DEFAULT_SIMULATIONS, MctsNode, search_mcts
from crownhead.classroom.measurement import LESSONS, REFERENCE_SEARCH_CLASSES
from crownhead.classroom.search_adapter import SearchFunction, StudentSearch
from crownhead.classroom.search_recorder import record_search
from crownhead.classroom.tree_node import TreeNode
from crownhead.classroom.tree_svg import render_tree_svg
from crownhead.errors import InvalidArgumentError
from crownhead.evaluation import Evaluation
from crownhead.rules import Board, Color, Move

MAX_TRACED_LEAVES = 40_000
_TRACED_ALGORITHMS = ("alphabeta", "minimax", *LESSONS, "mcts")


@dataclass(frozen=True)
class SearchTree:
    """The result of `trace`. A notebook displays it as SVG."""

    algorithm: str
    """The name of the algorithm, or of your function."""
    depth: int
    """The search depth in plies. For MCTS, it is the depth to which `nodes` are recorded."""
    board: Board
    """The root position."""
    nodes: tuple[TreeNode, ...] = field(repr=False)
    """The nodes in pre-order. A pruned subtree is represented by its root alone."""
    pruned: int
    """The number of nodes of the full tree that were not visited. It is 0 for MCTS."""
    simulations: tuple[tuple[int, float], ...] = field(default=(), repr=False)
    """For each simulation of MCTS, the index of its last node in `nodes`, and the points that MAX scored."""

    @property
    def visited(self) -> int:
        """The number of `nodes` that were visited."""
        return sum(not node.cut for node in self.nodes)

    @property
    def best_path(self) -> tuple[Move, ...]:
        """The principal variation."""
        return tuple(node.move for node in self.nodes if node.on_best_path and node.move)

    def svg(self) -> str:
        """Render the tree as SVG. Raise `InvalidArgumentError` if it needs more than 400 rows."""
        return render_tree_svg(self)

    def _repr_svg_(self) -> str:
        return self.svg()


def trace(
    board: Board,
    depth: int,
    *,
    algorithm: str | SearchFunction = "alphabeta",
    evaluation: Evaluation = material,
    simulations: int = DEFAULT_SIMULATIONS,
    seed: int = 0,
) -> SearchTree:
    """Search `board` and record every node.

    Args:
        board: The root position.
        depth: The depth in plies. The full tree may have 40,000 leaves. For MCTS, deeper nodes are omitted.
        algorithm: `"alphabeta"`, `"minimax"`, `"mcts"`, one of `LESSONS`, or a function as for `search`.
            A function's tree has the windows that it received and the values that it returned, converted to
            values for MAX. Of iterative deepening, only the last iteration is recorded.
        evaluation: The leaf evaluation. MCTS has none.
        simulations: The number of simulations of MCTS.
        seed: The seed of MCTS.
    """
    check_depth(depth)
    if not isinstance(algorithm, str):
        return trace_student_search(board, depth, StudentSearch(algorithm, board.variant), evaluation)
    if algorithm not in _TRACED_ALGORITHMS:
        raise InvalidArgumentError(f"cannot trace {algorithm!r}: choose {', '.join(_TRACED_ALGORITHMS)}")
    if algorithm == "mcts":
        return _trace_mcts(board.copy(), depth, simulations, seed)
    root = full_tree = _build_full_tree(board, depth, evaluation)
    if algorithm in LESSONS:
        search_class = REFERENCE_SEARCH_CLASSES[algorithm]
        root = record_search(
            lambda start, score: search_class(score).search(start, depth), board, evaluation, True
        )
    else:
        (search_alphabeta_tree if algorithm == "alphabeta" else search_minimax_tree)(root)
    return _flatten_tree(algorithm, depth, board.copy(), root, full_tree)


def trace_student_search(board: Board, depth: int, search: StudentSearch, evaluate: Evaluation) -> SearchTree:
    check_depth(depth)
    full_tree = _build_full_tree(board, depth, lambda _: 0)
    search.reload()
    root = record_search(
        lambda start, score: search.run(start, depth, score), board, evaluate, search.is_negamax
    )
    return _flatten_tree(search.name, depth, board.copy(), root, full_tree)


def _build_full_tree(board: Board, depth: int, evaluate: Evaluation) -> Node:
    root_ply = len(board.move_stack)
    leaf_counter = itertools.count(1)

    def score_leaf(leaf: Board) -> int:
        if next(leaf_counter) > MAX_TRACED_LEAVES:
            raise InvalidArgumentError(
                f"the tree of depth {depth} is too large: it has over {MAX_TRACED_LEAVES:,} leaves. "
                "Try depth 3 or 4"
            )
        return evaluate_leaf(leaf, len(leaf.move_stack) - root_ply, evaluate)

    return build_tree(board.copy(), depth, score_leaf)


def _flatten_tree(algorithm: str, depth: int, board: Board, root: Node, full_tree: Node) -> SearchTree:
    """List the visited nodes below `root`, each followed by the moves that the search skipped there."""
    nodes: list[TreeNode] = []

    def record_subtree(node: Node, parent: int | None, ply: int, on_best_path: bool) -> None:
        index = len(nodes)
        window = node.window or (-math.inf, math.inf)
        alpha, beta = (None if math.isinf(bound) else _normalize_number(bound) for bound in window)
        value = _normalize_number(node.value) if node.window else None
        bound_type = _get_bound_type(node)
        nodes.append(
            TreeNode(parent, ply, node.move, board.fen(), alpha, beta, value, bound_type, on_best_path)
        )
        if not node.window or (not node.children and (ply >= depth or board.outcome())):
            return
        children = {child.move: child for child in node.children if child.move}
        for move in dict.fromkeys([*children, *board.legal_moves]):
            child = children.get(move) or Node(move, [])
            board.push(move)
            record_subtree(child, index, ply + 1, on_best_path and child is node.best_child)
            board.pop()

    record_subtree(root, None, 0, True)
    visited_count = sum(not node.cut and node.ply <= depth for node in nodes)
    pruned_count = sum(1 for _ in walk_tree(full_tree)) - visited_count
    return SearchTree(algorithm, depth, board, tuple(nodes), pruned_count)


def _trace_mcts(board: Board, depth: int, simulations: int, seed: int) -> SearchTree:
    """List the nodes to `depth`, with each node's children in descending order of visits."""
    results: list[tuple[MctsNode, Color | None]] = []
    root = search_mcts(board, simulations, seed=seed, on_simulation=lambda *result: results.append(result))
    node_indices: dict[int, int] = {}  # by ID; a node below `depth` has the index of its ancestor
    nodes: list[TreeNode] = []

    def assign_descendants(node: MctsNode, index: int) -> None:
        for child in node.children:
            node_indices[id(child)] = index
            assign_descendants(child, index)

    def record_subtree(node: MctsNode, parent: int | None, ply: int, on_best_path: bool) -> None:
        index = node_indices[id(node)] = len(nodes)
        mover_percent = 100 * node.points / node.visits
        value = round(mover_percent if ply % 2 else 100 - mover_percent)
        nodes.append(
            TreeNode(
                parent, ply, node.move, board.fen(), None, None, value, "exact", on_best_path, node.visits
            )
        )
        if ply == depth:
            assign_descendants(node, index)
            return
        for child in sorted(node.children, key=lambda child: (-child.visits, -child.points)):
            assert child.move
            board.push(child.move)
            record_subtree(child, index, ply + 1, on_best_path and child is node.best_child)
            board.pop()

    record_subtree(root, None, 0, True)
    points = {board.turn: 1.0, None: 0.5, board.turn.opponent: 0.0}
    log = tuple((node_indices[id(leaf)], points[winner]) for leaf, winner in results)
    return SearchTree("mcts", depth, board, tuple(nodes), 0, log)


def _normalize_number(value: float) -> float:
    return int(value) if value.is_integer() else value


def _get_bound_type(node: Node) -> Literal["exact", "lower", "upper"]:
    if not node.window or not node.children or math.isinf(node.value):
        return "exact"
    alpha, beta = node.window
    return "upper" if node.value <= alpha else "lower" if node.value >= beta else "exact"
