"""Backward analysis of a game's move tree.

The nodes are searched from the leaves to the root. At each node the engine searches only the moves that the
game does not record; a recorded move takes its score from its child node. Negamax therefore backs up a result
that lies beyond the search horizon to the move that caused it.
"""

import dataclasses
import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from crownhead.formats.pdn.node import format_move_number, format_numbered_moves
from crownhead.pdn import Game, Node
from crownhead.proof import Bounds, Proof
from crownhead.review.annotations import is_generated_line
from crownhead.review.classification import encode_score, is_key_better
from crownhead.review.position_evaluator import (
    PositionEvaluator,
    clamp_nodes,
    merge_scores,
    probe_move_scores,
)
from crownhead.rules import Board, Move
from crownhead.rules.board import get_board_rules
from crownhead.search import Limit, Line, Score
from crownhead.search.score import get_terminal_score

_TABLEBASE_SEARCH_NODES = 20_000  # in a tablebase position, the search only ranks moves of equal WDL


@dataclass(eq=False)
class TreeNode:
    """A position of the game and its analysis.

    Attributes:
        parent: The previous position, or None for the root and for a setup position inside the game.
        ply: The number of plies since the start of the game.
        best_alternative: The line of the best move that the game does not record.
        proven_scores: The scores of the moves whose outcome is proven.
        bounds: The bounds from a proof search of this position, if there was one.
        score: The score for the side to move.
        move_score: The score of the move that leads here, for the side that played it.
    """

    pdn_node: Node
    parent: TreeNode | None
    ply: int
    is_main_line: bool
    children: list[TreeNode] = field(default_factory=list)
    best_alternative: Line | None = None
    proven_scores: dict[Move, Score] = field(default_factory=dict)
    bounds: Bounds | None = None
    score: Score = field(default_factory=lambda: Score(0))
    move_score: Score = field(default_factory=lambda: Score(0))

    @property
    def move(self) -> Move:
        assert self.pdn_node.move
        return self.pdn_node.move

    def get_branch_start(self) -> TreeNode:
        """Return the first node of this node's line: a variation's first move, a setup or the root."""
        node = self
        while node.parent and node.parent.children[0] is node:
            node = node.parent
        return node

    def get_move_history(self) -> list[Move]:
        """Return the moves from the root, or from the last setup position, to this node."""
        return list(self.pdn_node.board().move_stack)

    def iterate_main_line(self) -> Iterator[TreeNode]:
        """Yield the first child, its first child, and so on."""
        node = self
        while node.children:
            node = node.children[0]
            yield node

    def get_candidates(self) -> list[Line]:
        """Return a one-move line for each recorded move, followed by `best_alternative` if it is set."""
        recorded_lines = [Line(child.move, child.move_score, (child.move,)) for child in self.children]
        return [*recorded_lines, self.best_alternative] if self.best_alternative else recorded_lines


def list_tree_nodes(game: Game) -> list[TreeNode]:
    """Return the nodes of `game` in preorder, main line first, without the lines that a review generated."""
    nodes = []
    stack = [TreeNode(game.root, None, 0, is_main_line=True)]
    while stack:
        node = stack.pop()
        nodes.append(node)
        successors = []
        for index, pdn_node in enumerate(node.pdn_node.variations):
            if not pdn_node.move:  # a setup position
                ply = node.ply + (pdn_node.turn is not node.pdn_node.turn)
                successors.append(TreeNode(pdn_node, None, ply, is_main_line=False))
            elif not (index and is_generated_line(pdn_node)):
                child = TreeNode(pdn_node, node, node.ply + 1, node.is_main_line and not index)
                successors.append(child)
                node.children.append(child)
        stack += reversed(successors)
    return nodes


def format_move_label(game: Game, ply: int) -> str:
    """Return the number of the move at `ply`, such as `12.` or `12...`."""
    return format_move_number(ply, game.start_node.ply_offset, game.first_number)


def format_line(game: Game, moves: Iterable[Move], ply: int) -> str:
    """Return `moves` with move numbers, where the first is played at `ply`."""
    return format_numbered_moves(moves, ply, game.start_node.ply_offset, game.first_number)


def format_variation(game: Game, node: TreeNode) -> str:
    """Return the moves from the main line to `node`, or a setup's FEN and the moves from there."""
    moves = []
    while node.parent and not node.is_main_line:
        moves.append(node.move)
        node = node.parent
    text = format_line(game, moves[::-1], node.ply)
    return text if node.is_main_line else f"{node.pdn_node.board().fen()} {text}".rstrip()


class GameTree:
    """The analysis of `game`. Call `search_node` on `nodes` in reverse order, then `back_up_scores`."""

    def __init__(self, game: Game, evaluator: PositionEvaluator) -> None:
        self.game = game
        self.evaluator = evaluator
        self.nodes = list_tree_nodes(game)
        self._board = game.board()
        self._current_node = self.nodes[0]
        self.rules = get_board_rules(self._board)

    def get_board(self, node: TreeNode) -> Board:
        """Return the shared board, set to `node`. It is valid until the next call.

        A board with its move stack for every node would need memory quadratic in the number of plies.
        """
        # Walk both nodes up to their lowest common ancestor, then replay the moves down to `node`.
        source = self._current_node
        target = node
        pending_moves = []
        while source is not target:
            if target.parent and (target.ply >= source.ply or not source.parent):
                pending_moves.append(target.move)
                target = target.parent
            elif source.parent:
                self._board.pop()
                source = source.parent
            else:
                self._board = target.pdn_node.board()
                source = target
        for move in reversed(pending_moves):
            self._board.push(move)
        self._current_node = node
        return self._board

    def list_unrecorded_moves(self, node: TreeNode) -> list[Move]:
        """Return the legal moves at `node` that have no child, with one jump path for each move code."""
        recorded_codes = {child.move.code for child in node.children}
        moves_by_code = {move.code: move for move in reversed(self.get_board(node).legal_moves)}
        return [move for code, move in reversed(moves_by_code.items()) if code not in recorded_codes]

    def search_node(self, node: TreeNode, limit: Limit) -> None:
        """Set the `best_alternative` and `proven_scores` of `node`, or the `score` of a terminal node."""
        board = self.get_board(node)
        outcome = board.outcome()
        if outcome and not node.children:
            node.score = get_terminal_score(self.rules) if outcome.winner else Score(outcome="draw")
            return
        proven_scores = probe_move_scores(board, self.evaluator.endgames)
        node.proven_scores |= proven_scores
        moves = self.list_unrecorded_moves(node)
        if moves and outcome:
            # The record continues past a draw rule. A search would ignore the rule, which the leaves apply.
            node.best_alternative = Line(moves[0], Score(0), (moves[0],))
        elif moves:
            search_limit = clamp_nodes(limit, _TABLEBASE_SEARCH_NODES) if proven_scores else limit
            node.best_alternative = self.evaluator.search_position(board, search_limit, moves)

    def apply_proof(self, node: TreeNode, proof: Proof, limit: Limit) -> None:
        """Record the bounds of `proof` in `node`. If it is complete, its move becomes a proven candidate."""
        # A book has hundreds of claims, whose certificates would fill the memory.
        node.bounds = Bounds(proof.turn, proof.lower_bound, proof.upper_bound)
        if not proof.outcome or not node.get_candidates():
            return
        score = Score(outcome=proof.outcome)
        # In a loss, the proof has no move, because every move loses.
        moves = [proof.move] if proof.move else self.get_board(node).legal_moves
        node.proven_scores = dict.fromkeys(moves, score) | node.proven_scores
        if moves := [move for move in self.list_unrecorded_moves(node) if move in moves]:
            line = node.best_alternative
            if not line or line.move not in moves:
                line = self.evaluator.search_position(self.get_board(node), limit, moves)
            node.best_alternative = dataclasses.replace(line, score=merge_scores(score, line.score))

    def back_up_scores(self) -> None:
        """Propagate the scores from the leaves to the root by negamax."""
        for node in reversed(self.nodes):
            for child in node.children:
                backed_up_score = _to_parent_score(child.score)
                child.move_score = merge_scores(node.proven_scores.get(child.move), backed_up_score)
            if candidates := node.get_candidates():
                node.score = functools.reduce(_select_max_score, (line.score for line in candidates))
            if node.bounds:
                node.score = _clamp_score(node.score, node.bounds)

    def build_pv(self, node: TreeNode, candidate: Line) -> Line:
        """Return `candidate` with its PV continued through the tree and then through a search's PV."""
        moves = []
        line = candidate
        while child := next((child for child in node.children if child.move == line.move), None):
            moves.append(line.move)
            node = child
            if not node.get_candidates():
                return Line(candidate.move, candidate.score, tuple(moves))
            line = select_best_line(node.get_candidates())
        return Line(candidate.move, candidate.score, (*moves, *line.pv))


def select_best_line(lines: list[Line]) -> Line:
    """Return the best of `lines` according to `is_better`, and the first one in a tie."""
    return functools.reduce(lambda best, line: line if is_better(line.score, best.score) else best, lines)


def is_better(score: Score, other: Score) -> bool:
    """Return whether `score` exceeds `other`, with the ties of `is_key_better`."""
    return is_key_better(encode_score(score), encode_score(other))


def _select_max_score(first: Score, second: Score) -> Score:
    better = max(first, second)
    worse = min(first, second)
    # The maximum is a proven draw only if the other score is also proven.
    return Score(0) if better.outcome == "draw" and not worse.outcome else better


def _clamp_score(score: Score, bounds: Bounds) -> Score:
    """Return the score that is nearest to the estimate `score` within `bounds`."""
    if bounds.outcome:
        return merge_scores(Score(outcome=bounds.outcome), score)
    is_below = bounds.lower_bound == "draw" and (score.value or 0) < 0
    is_above = bounds.upper_bound == "draw" and (score.value or 0) > 0
    return Score(0) if is_below or is_above else score


def _to_parent_score(score: Score) -> Score:
    return -score if score.plies is None else dataclasses.replace(-score, plies=score.plies + 1)
