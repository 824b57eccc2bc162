"""Analysis of a problem: its result, its keys, the soundness of its written solution, and its duals.

The solver is the side that must achieve the result, and the defender is its opponent.
"""

import functools
from collections.abc import Iterator

from crownhead.errors import InvalidArgumentError
from crownhead.pdn import Game
from crownhead.proof import Proof
from crownhead.review.annotations import is_marked_as_mistake
from crownhead.review.classification import INACCURACY_THRESHOLD, MISTAKE_THRESHOLD
from crownhead.review.game_tree import (
    GameTree,
    TreeNode,
    format_move_label,
    format_variation,
    select_best_line,
)
from crownhead.review.material import has_won_material
from crownhead.review.parse_errors import get_parse_errors
from crownhead.review.position_evaluator import (
    DEFAULT_NODES,
    PositionEvaluator,
    check_limit_is_finite,
    clamp_nodes,
    scale_limit,
)
from crownhead.review.problems.duals import Dual, DualClassifier
from crownhead.review.problems.solution import Flaw, Solution, Soundness
from crownhead.review.pv_extension import ExtendedPv, extend_pv, predict_winner
from crownhead.review.verdicts import compute_move_cost
from crownhead.rules import Color
from crownhead.rules.bitboard import Position
from crownhead.rules.board import get_board_position
from crownhead.search import Engine, Limit, Line, Score
from crownhead.search.wdl_model import (
    LOSS_THRESHOLD,
    Wdl,
    compute_expected_points,
    format_wdl_result,
    predict_result,
    predict_wdl,
)

DEFAULT_LIMIT = Limit(time=2.0)
_EXTRA_KEY_LIMIT_FACTOR = 0.5  # for each search for another key
_NON_ROOT_LIMIT_FACTOR = 0.1  # for each search below the root
_MAX_LINE_PLIES = 160
_WDL_RANKS = {"loss": 0, "draw": 1, "win": 2}


def solve_problem(
    game: Game, *, engine: Engine | None = None, limit: Limit | None = None, proof: Proof | None = None
) -> Solution:
    """Solve the first position of a game, and check the game's moves as the written solution.

    Args:
        game: The problem. Its result, if any, is the published result.
        engine: The engine to search with. By default, a new one is created.
        limit: The search limit for the first position, by default two seconds. The written key gets the same
            limit unless it is proven, each search for another key gets half, and each later position a tenth.
        proof: The result of `prove_position` for the first position, which replaces the search's estimate.
    """
    limit = limit or DEFAULT_LIMIT
    check_limit_is_finite(limit)
    if proof and get_board_position(proof.certificate.board) != get_board_position(game.board()):
        raise InvalidArgumentError(
            f"proof must be of {game.board().fen()}, got one of {proof.certificate.board.fen()}"
        )
    evaluator = PositionEvaluator.from_engine(engine or Engine())
    evaluator.engine.new_game()
    return _ProblemAnalyzer(game, evaluator, limit).solve(proof)


class _ProblemAnalyzer(GameTree):
    def __init__(self, game: Game, evaluator: PositionEvaluator, limit: Limit) -> None:
        super().__init__(game, evaluator)
        self._limit = limit
        self._non_root_limit = scale_limit(limit, _NON_ROOT_LIMIT_FACTOR)
        self._root = self.nodes[0]
        self._is_stalled = False

    def solve(self, proof: Proof | None) -> Solution:
        root = self._root
        self._search_tree()
        if proof:
            self.apply_proof(root, proof, clamp_nodes(self._limit, DEFAULT_NODES))
            self.back_up_scores()
        if not root.get_candidates():
            return Solution(self.game, root.score, (), keys_proven=True, duals_proven=True)
        keys, keys_proven = self._find_keys()
        best = self._find_best_line()
        pv = self._extend_pv(root, best)
        is_drawn = predict_wdl(root.score, self.rules) == "draw"
        self._is_stalled = not (root.score.outcome or pv.has_gain or is_drawn)
        if self._is_stalled:
            keys, keys_proven = self._find_keys()
        flaw = self._find_flaw()
        alternatives, duals_proven = self._find_duals(keys, pv, flaw)
        return Solution(
            self.game,
            best.score if best.score.plies and best.score.outcome == root.score.outcome else root.score,
            pv.moves,
            keys=tuple(sorted((key.move for key in keys), key=lambda move: move != best.move)),
            keys_proven=keys_proven,
            solution=self._determine_soundness(flaw),
            flaw=flaw,
            duals=tuple(dual for dual in alternatives if dual.kind == "real"),
            transpositions=tuple(dual for dual in alternatives if dual.kind != "real"),
            duals_proven=keys_proven and duals_proven,
            stalls=self._is_stalled,
        )

    def _search_tree(self) -> None:
        """Search the nodes from the leaves up, so that their transposition table entries guide the root."""
        root = self._root
        capped_limit = clamp_nodes(self._limit, DEFAULT_NODES)
        for node in reversed(self.nodes[1:]):
            self.search_node(node, self._non_root_limit)
        self.search_node(root, capped_limit)
        self.back_up_scores()
        if root.children and not root.children[0].move_score.outcome:
            written_key = root.children[0].move
            line = self.evaluator.search_position(self.get_board(root), self._limit, [written_key])
            if line.score.outcome:
                root.proven_scores[written_key] = line.score
        if root.best_alternative and not root.best_alternative.score.outcome and capped_limit != self._limit:
            self.search_node(root, self._limit)
        self.back_up_scores()

    def _find_keys(self) -> tuple[list[Line], bool]:
        return self._find_preserving_moves(self._root, scale_limit(self._limit, _EXTRA_KEY_LIMIT_FACTOR))

    def _find_best_line(self) -> Line:
        root = self._root
        candidates = root.get_candidates()
        # In a proven draw, a move that is only estimated to do better may in fact lose.
        best = select_best_line(
            [
                line
                for line in candidates
                if root.bounds and root.score.outcome and line.score.outcome == root.score.outcome
            ]
            or candidates
        )
        board = self.get_board(root)
        if len(root.proven_scores) == len(board.legal_moves) and best.score.outcome != "draw":
            # A WDL tablebase has no distances, so only a search finds a line that makes progress.
            line = self.evaluator.search_position(board, clamp_nodes(self._limit, DEFAULT_NODES))
            if line.score.outcome == best.score.outcome:
                return line
        return self.build_pv(root, best)

    def _extend_pv(self, node: TreeNode, line: Line) -> ExtendedPv:
        board = self.get_board(node)
        winner = predict_winner(board, line)
        return extend_pv(board, line, winner, self.evaluator, self._limit, _MAX_LINE_PLIES)

    def _find_preserving_moves(self, node: TreeNode, limit: Limit) -> tuple[list[Line], bool]:
        """Return the moves that preserve the result of `node`, and whether that list is proven."""
        lines = node.get_candidates()
        alternative = node.best_alternative
        remaining_moves = [
            move for move in self.list_unrecorded_moves(node) if not alternative or move != alternative.move
        ]
        if all(move in node.proven_scores for move in remaining_moves):
            lines += [Line(move, node.proven_scores[move], (move,)) for move in remaining_moves]
        elif node.score.outcome == "loss":
            lines += [Line(move, Score(outcome="loss"), (move,)) for move in remaining_moves]
        else:
            while (
                remaining_moves and alternative and self._is_result_preserved(node.score, alternative.score)
            ):
                alternative = self.evaluator.search_position(self.get_board(node), limit, remaining_moves)
                lines.append(alternative)
                remaining_moves.remove(alternative.move)
        lines_by_move = {
            line.move: line for line in lines if self._is_result_preserved(node.score, line.score)
        }
        return list(lines_by_move.values()), all(line.score.outcome for line in lines)

    def _is_result_preserved(self, best_score: Score, score: Score) -> bool:
        are_estimates = not (best_score.outcome or score.outcome)
        if are_estimates and compute_move_cost(best_score, score, self.rules) < INACCURACY_THRESHOLD:
            return True
        if self._is_stalled:
            return compute_expected_points(score, self.rules) >= LOSS_THRESHOLD
        return self._get_wdl_rank(score) >= self._get_wdl_rank(best_score)

    def _get_wdl_rank(self, score: Score) -> int:
        return _WDL_RANKS[predict_wdl(score, self.rules)]

    @functools.cached_property
    def _solver_color(self) -> Color:
        """The published or predicted winner, or else the side to move."""
        turn = self._root.pdn_node.turn
        wdl = predict_wdl(self._root.score, self.rules)
        is_lost = self.game.result == "*" and wdl == "loss" and not self._is_stalled
        return self.game.winner or (turn.opponent if is_lost else turn)

    def _is_solver_to_move(self, node: TreeNode) -> bool:
        return node.pdn_node.turn is self._solver_color

    @functools.cached_property
    def _solution_nodes(self) -> list[TreeNode]:
        """The nodes of the main line and of the variations that start with a move of the defender."""
        nodes = {self._root: None}  # an ordered set
        for node in self.nodes:
            parent = node.parent
            if parent and parent in nodes and (node is parent.children[0] or self._is_solver_to_move(node)):
                nodes[node] = None
        return list(nodes)

    def _iterate_checked_moves(self) -> Iterator[tuple[TreeNode, TreeNode]]:
        """Yield the parent and the node of each move that must preserve the result."""
        for node in self._solution_nodes:
            # The defender may play an inferior move in a variation, or if the move is marked as a mistake.
            if (parent := node.parent) and (
                self._is_solver_to_move(parent)
                or (node.is_main_line and not is_marked_as_mistake(node.pdn_node))
            ):
                yield parent, node

    def _find_flaw(self) -> Flaw | None:
        unproven_flaw = None
        for parent, node in self._iterate_checked_moves():
            score = node.move_score
            if self._is_result_preserved(parent.score, score):
                continue
            if score.outcome and (parent.score.outcome or self._is_below_published_result(parent, score)):
                return self._create_flaw(parent, node, is_proven=True)
            if not unproven_flaw and compute_move_cost(parent.score, score, self.rules) >= MISTAKE_THRESHOLD:
                unproven_flaw = parent, node
        return unproven_flaw and self._create_flaw(*unproven_flaw, is_proven=False)

    def _is_below_published_result(self, node: TreeNode, score: Score) -> bool:
        """Return whether the solver is to move at `node`, and `score` is worse than the published result."""
        published_wdl: Wdl = "win" if self.game.winner else "draw"
        return (
            self._is_solver_to_move(node)
            and self.game.result != "*"
            and self._get_wdl_rank(score) < _WDL_RANKS[published_wdl]
        )

    def _create_flaw(self, parent: TreeNode, node: TreeNode, is_proven: bool) -> Flaw:
        color = parent.pdn_node.turn
        replies = node.get_candidates()
        refutation = (
            self._extend_pv(node, self.build_pv(node, select_best_line(replies))).moves if replies else ()
        )
        return Flaw(
            ply=parent.ply,
            label=format_move_label(self.game, parent.ply),
            color=color,
            fen=self.get_board(parent).fen(),
            move=node.move,
            result=predict_result(color, node.move_score, self.rules),
            refutation=refutation,
            better=select_best_line(parent.get_candidates()).move,
            proven=is_proven,
            variation="" if node.is_main_line else format_variation(self.game, node),
        )

    def _determine_soundness(self, flaw: Flaw | None) -> Soundness | None:
        if not self._root.children:
            return None
        if flaw:
            return "fails" if flaw.proven else "unknown"
        # The published result applies after the defender's last move that is marked as a mistake.
        marked_nodes = [
            node
            for node in self._root.iterate_main_line()
            if self._is_solver_to_move(node) and is_marked_as_mistake(node.pdn_node)
        ]
        start = marked_nodes[-1] if marked_nodes else self._root
        if any(
            node.move_score.outcome and self._is_below_published_result(parent, node.move_score)
            for parent, node in self._iterate_checked_moves()
            if parent.ply >= start.ply
        ):
            return "fails"
        outcome = start.score.outcome
        if not outcome:
            return "unknown"
        if self.game.result not in ("*", format_wdl_result(start.pdn_node.turn, outcome, self.rules)):
            return "fails"
        # A move by a defender that is already lost cannot change the result, so it needs no proof.
        is_proven = all(
            node.move_score.outcome or (not self._is_solver_to_move(parent) and outcome != "draw")
            for parent, node in self._iterate_checked_moves()
        )
        # A parse error may have truncated the solution.
        return "sound" if is_proven and not get_parse_errors(self.game) else "unknown"

    def _find_duals(self, keys: list[Line], pv: ExtendedPv, flaw: Flaw | None) -> tuple[list[Dual], bool]:
        """Return the solver's alternative moves in the main line, and whether that list is proven.

        The scan ends at `flaw`, or when the solver has a proven win and has won material.
        """
        root = self._root
        start = self.game.board()
        duals = []
        is_proven = True
        classifier = DualClassifier(
            self._iterate_solution_positions(pv), self.evaluator, self._non_root_limit
        )
        for node in [root, *root.iterate_main_line()]:
            has_reached_flaw = flaw and not flaw.variation and node.ply >= flaw.ply
            if has_reached_flaw or (node is not root and not node.children):
                break
            is_decided = node.score.outcome in ("win", "loss")
            if is_decided and has_won_material(self.get_board(node), start, self._solver_color):
                break
            wdl = predict_wdl(node.score, self.rules)
            if not self._is_solver_to_move(node) or (wdl == "loss" and not self._is_stalled):
                continue
            is_won = wdl == "win" and not self._is_stalled
            if self.game.winner and not (is_won or node.score.outcome):
                # The published win is beyond the search horizon, so a move of equal score is not a dual.
                is_proven = False
                continue
            if node is root:
                lines = keys
            else:
                lines, are_lines_proven = self._find_preserving_moves(node, self._non_root_limit)
                is_proven &= are_lines_proven
            board = self.get_board(node)
            label = format_move_label(self.game, node.ply)
            intended_move = node.children[0].move if node.children else pv.moves[0]
            for line in lines:
                if line.move != intended_move:
                    kind = classifier.classify_move(board, line.move)
                    duals.append(
                        Dual(node.ply, label, board.fen(), line.move, kind, bool(line.score.outcome))
                    )
        return duals, is_proven

    def _iterate_solution_positions(self, pv: ExtendedPv) -> Iterator[tuple[Position, int]]:
        """Yield each position of the written solution with its ply, or those of `pv` if none is written."""
        for node in self._solution_nodes:
            yield Position(*node.pdn_node.raw_position), node.ply
        board = self.game.board()
        for ply, move in enumerate(() if self._root.children else pv.moves, 1):
            board.push(move)
            yield get_board_position(board), ply
