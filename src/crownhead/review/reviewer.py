"""Review of one game: a search of every position, then a verification search behind the costliest errors."""

import threading
from collections.abc import Callable

from crownhead.errors import CrownheadError
from crownhead.pdn import Game
from crownhead.proof import Proof
from crownhead.review.annotations import count_imposed_plies, parse_claimed_result
from crownhead.review.classification import (
    INACCURACY_THRESHOLD,
    VERDICTS,
    classify_move,
    compute_claim_error,
    encode_score,
    is_piece_loss_penalized,
)
from crownhead.review.game_tree import GameTree, TreeNode, format_move_label, select_best_line
from crownhead.review.material import count_extra_pieces_lost
from crownhead.review.parse_errors import get_parse_errors
from crownhead.review.position_evaluator import PositionEvaluator, check_limit_is_finite, scale_limit
from crownhead.review.pv_extension import extend_pv, predict_winner
from crownhead.review.verdicts import ClaimProof, Dispute, GameReview, MoveReview, compute_move_cost
from crownhead.rules import Board, Color, Move
from crownhead.search import Engine, Limit, Line
from crownhead.search.wdl_model import WIN_THRESHOLD, compute_expected_points, get_wdl_model, predict_result

DEFAULT_LIMIT = Limit(nodes=300_000)  # a node limit makes the verdicts independent of CPU load
_VERIFICATION_FACTOR = 3  # multiplies a time or node limit
_VERIFICATION_EXTRA_DEPTH = 2  # is added to a depth limit
_POSITIONS_PER_VERIFICATION = 7
_MIN_VERIFICATIONS = 8
_MAX_LINE_PLIES = 40


class ReviewCancelledError(CrownheadError):
    """Raised by `review_game` when its `cancel` event is set."""


def review_game(
    game: Game | Board,
    *,
    engine: Engine | None = None,
    limit: Limit | None = None,
    progress: Callable[[int, int], object] | None = None,
    cancel: threading.Event | None = None,
    prove: Callable[[Board], Proof] | None = None,
) -> GameReview:
    """Review every move of a game, including its variations.

    Args:
        game: A game, or a board whose move stack is the game.
        engine: The engine to search with. By default, a new one is created.
        limit: The search limit for each position, by default 300,000 nodes. The positions behind the
            costliest errors are searched again with three times this limit.
        progress: Called with the number of completed steps and the total number of steps.
        cancel: An event that any thread may set to stop the review after the current search.
        prove: A function such as `prove_position`. It is called at the end of each line that claims a result.

    Raises:
        ReviewCancelledError: `cancel` was set.
    """
    limit = limit or DEFAULT_LIMIT
    check_limit_is_finite(limit)
    evaluator = PositionEvaluator.from_engine(engine or Engine())
    reviewer = _GameReviewer(game if isinstance(game, Game) else Game.from_board(game), evaluator, limit)
    nodes = reviewer.nodes
    verification_count = max(_MIN_VERIFICATIONS, len(nodes) // _POSITIONS_PER_VERIFICATION)
    step_count = len(nodes) + verification_count + 1

    def check_cancelled() -> None:
        if cancel and cancel.is_set():
            raise ReviewCancelledError("the review was cancelled")

    evaluator.engine.new_game()
    verified_nodes: set[TreeNode] = set()
    for step in range(1, step_count):
        check_cancelled()
        if step <= len(nodes):
            reviewer.search_node(nodes[-step], limit)
            if prove:
                reviewer.prove_claim(nodes[-step], prove)
        elif node := reviewer.select_node_to_verify(verified_nodes):
            verified_nodes.add(node)
            reviewer.search_node(node, scale_limit(limit, _VERIFICATION_FACTOR, _VERIFICATION_EXTRA_DEPTH))
        if progress:
            progress(step, step_count)
    review = reviewer.build_review(check_cancelled)
    if progress:
        progress(step_count, step_count)
    return review


class _GameReviewer(GameTree):
    def __init__(self, game: Game, evaluator: PositionEvaluator, limit: Limit) -> None:
        super().__init__(game, evaluator)
        self._limit = limit
        self._wdl_model = get_wdl_model(self.rules)
        self._imposed_ply_count = count_imposed_plies(game)
        self._claims = {node: claim for node in self.nodes if (claim := self._get_claimed_result(node))}

    def prove_claim(self, node: TreeNode, prove: Callable[[Board], Proof]) -> None:
        """Apply a proof of `node` if a result is claimed there."""
        if node in self._claims:
            self.apply_proof(node, prove(self.get_board(node)), self._limit)

    def select_node_to_verify(self, verified_nodes: set[TreeNode]) -> TreeNode | None:
        """Return the node outside `verified_nodes` whose search determines the costliest error, if any."""
        self.back_up_scores()
        errors = [(self._compute_claim_error(claim, node), [node]) for node, claim in self._claims.items()]
        for node in self.nodes:
            if node.parent and not self._is_imposed(node):
                cost = compute_move_cost(node.parent.score, node.move_score, self.rules)
                errors.append((cost, [node.parent, node]))
        for cost, error_nodes in sorted(errors, key=lambda error: -error[0]):
            if cost < INACCURACY_THRESHOLD:
                break
            # A move's verdict depends on two searches: that of the better move and that of the refutation.
            for source in map(_find_score_source, error_nodes):
                alternative = source.best_alternative
                if source not in verified_nodes and alternative and not alternative.score.outcome:
                    return source
        return None

    def build_review(self, check_cancelled: Callable[[], None]) -> GameReview:
        self.back_up_scores()
        main_line_moves: list[MoveReview] = []
        variation_moves: list[MoveReview] = []
        disputes = []
        claim_proofs = []
        for index, node in enumerate(self.nodes):
            check_cancelled()
            if node.parent:
                move_review = self._review_move(node, node.parent, index)
                (main_line_moves if node.is_main_line else variation_moves).append(move_review)
            if node in self._claims and self._compute_claim_error(self._claims[node], node):
                disputes.append(self._create_dispute(node, index))
            if node.bounds:
                claim_proofs.append(
                    ClaimProof(node.ply, self.get_board(node).fen(), self._claims[node], node.bounds, index)
                )
        root = self.nodes[0]
        black_points = _to_black_points(compute_expected_points(root.score, self.rules), root.pdn_node.turn)
        return GameReview(
            self.game,
            tuple(main_line_moves),
            black_points,
            tuple(variation_moves),
            tuple(disputes),
            tuple(claim_proofs),
        )

    def _review_move(self, node: TreeNode, parent: TreeNode, node_index: int) -> MoveReview:
        board = self.get_board(parent)
        played = Line(node.move, node.move_score, (node.move,))
        move_code = node.move.code
        alternatives = [line for line in parent.get_candidates() if line.move.code != move_code]
        is_imposed = self._is_imposed(node)
        alternative = select_best_line(alternatives) if alternatives and not is_imposed else None
        lost_piece_count = self._count_uncompensated_pieces(board, played, alternative) if alternative else 0
        result = classify_move(
            encode_score(played.score),
            encode_score((alternative or played).score),
            lost_piece_count,
            self._wdl_model,
        )
        verdict = VERDICTS[result.verdict_index] if alternative else "imposed" if is_imposed else "forced"
        best = self.build_pv(parent, alternative) if alternative and result.is_alternative_better else played
        pv = best.pv
        if result.cost >= INACCURACY_THRESHOLD:
            is_winning = compute_expected_points(best.score, self.rules) > WIN_THRESHOLD
            pv = self._extend_pv(board, best, board.turn if is_winning else None)
        return MoveReview(
            ply=parent.ply,
            label=format_move_label(self.game, parent.ply),
            color=board.turn,
            fen=board.fen(),
            move=node.move,
            score=played.score,
            best=best.move,
            best_score=best.score,
            line=pv,
            loss=result.loss,
            verdict=verdict,
            black_points=_to_black_points(compute_expected_points(played.score, self.rules), board.turn),
            cost=result.cost,
            gift=lost_piece_count,
            only=result.is_only_move,
            others=alternative.score if alternative else None,
            node_index=node_index,
        )

    def _count_uncompensated_pieces(self, board: Board, played: Line, alternative: Line) -> int:
        """Return how many more pieces `played` loses than `alternative`, if they add to its cost."""
        keys = encode_score(played.score), encode_score(alternative.score)
        is_penalized = is_piece_loss_penalized(*keys, self._wdl_model)
        return count_extra_pieces_lost(board, played.move, alternative.move) if is_penalized else 0

    def _is_imposed(self, node: TreeNode) -> bool:
        return node.is_main_line and node.ply <= self._imposed_ply_count

    def _get_claimed_result(self, node: TreeNode) -> str | None:
        """Return the result that the game's tags or annotations claim for a leaf `node`, if any."""
        game = self.game
        if node.children or (node.is_main_line and get_parse_errors(game)):
            return None
        is_forfeit = "Forfeit" in game.tags or "time" in game.tags.get("Termination", "").lower().split()
        has_move_or_setup = node.parent or "FEN" in game.tags
        if node.is_main_line and game.result != "*" and has_move_or_setup and not is_forfeit:
            return game.result
        return parse_claimed_result(node.pdn_node)

    def _compute_claim_error(self, claim: str, node: TreeNode) -> float:
        """Return the error of the result `claim` in expected points, or 0 if it is not disputed."""
        winner = self.rules.parse_winner(claim)
        claimed_points = float(winner is node.pdn_node.turn) if winner else 0.5
        return compute_claim_error(compute_expected_points(node.score, self.rules), claimed_points)

    def _create_dispute(self, node: TreeNode, node_index: int) -> Dispute:
        board = self.get_board(node)
        result = predict_result(board.turn, node.score, self.rules)
        line = node.best_alternative
        pv = self._extend_pv(board, line, predict_winner(board, line)) if line else ()
        return Dispute(
            node.ply, board.turn, board.fen(), self._claims[node], result, node.score, pv, node_index
        )

    def _extend_pv(self, board: Board, line: Line, winner: Color | None) -> tuple[Move, ...]:
        return extend_pv(board, line, winner, self.evaluator, self._limit, _MAX_LINE_PLIES).moves


def _find_score_source(node: TreeNode) -> TreeNode:
    """Return the node whose search produced the score that was backed up to `node`."""
    while node.children:
        best_child = max(node.children, key=lambda child: child.move_score)
        if node.best_alternative and node.best_alternative.score > best_child.move_score:
            break
        node = best_child
    return node


def _to_black_points(points: float, side: Color) -> float:
    return points if side is Color.BLACK else 1 - points
