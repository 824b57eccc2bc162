"""The results of a review, and their text."""

import copy
import statistics
from collections.abc import Collection
from dataclasses import dataclass

from crownhead.formats.pdn.game import format_game_result
from crownhead.messages import create_message, find_message
from crownhead.pdn import Game, Node
from crownhead.proof import Bounds
from crownhead.review.annotations import AS_MARKED, GENERATED_LINE_COMMENT, MARKS, VERDICT_NAMES
from crownhead.review.classification import (
    Verdict,
    compute_accuracy,
    compute_cost,
    encode_score,
    is_decided_for_accuracy,
)
from crownhead.review.game_tree import TreeNode, format_variation, list_tree_nodes
from crownhead.review.provenance import ACCURACY_TAGS, Provenance, hash_remark, hash_tag, write_digests
from crownhead.rules import Color, Move
from crownhead.rules.ruleset import Rules
from crownhead.search import Score
from crownhead.search.wdl_model import describe_result, get_wdl_model

_VERDICT_PLURALS = {"inaccuracy": "inaccuracies", "mistake": "mistakes", "losing": "losing moves"}


@dataclass(frozen=True)
class MoveReview:
    """The review of one move. The scores, `loss` and `cost` are for the side that played it.

    Attributes:
        ply: The number of plies before the move.
        label: The move number, such as `12.` or `12...`.
        color: The side that played the move.
        fen: The position before the move.
        move: The move that was played.
        score: The score of `move`.
        best: The best move, which may be `move`.
        best_score: The score of `best`.
        line: The principal variation of `best`. For a marked move, a winning line is extended until it has
            won material, if that takes at most 40 plies.
        loss: The expected points that the move lost, from 0 to 1.
        verdict: `imposed`, `forced`, `best`, `good`, `inaccuracy`, `mistake` or `losing`.
        black_points: Black's expected points after the move.
        cost: The value that determines the verdict. It is the largest of `loss`, a fifth of the drop in
            `asinh` of the score in men, and 0.1 times `gift`. The last two matter in decided games, where
            the expected points are saturated.
        gift: The number of pieces that the move lost without compensation in a decided game.
        only: Whether every other move changes the predicted result and loses at least 0.2 expected points.
        others: The score of the best other move, or None if the move was forced or imposed.
    """

    ply: int
    label: str
    color: Color
    fen: str
    move: Move
    score: Score
    best: Move
    best_score: Score
    line: tuple[Move, ...]
    loss: float
    verdict: Verdict
    black_points: float
    cost: float = 0.0
    gift: int = 0
    only: bool = False
    others: Score | None = None
    node_index: int = 0
    """Internal: the index of the move's node in `list_tree_nodes(game)`."""

    @property
    def mark(self) -> str:
        """`?!` for an inaccuracy, `?` for a mistake, `??` for a losing move, and otherwise empty."""
        return MARKS.get(self.verdict, "")


@dataclass(frozen=True)
class Dispute:
    """A result that is claimed at the end of a line, and that the analysis contradicts.

    The claim at the end of the main line is the game's result, unless that is a forfeit or a loss on time.
    Other claims are read from the annotations of a line's last move:

    - The last comment ends with `1-0`, `0-1`, `1/2-1/2`, `2-0`, `0-2`, `1-1` or `=`; with `+-` or `WW` for a
      White win; or with `-+`, `BW` or `RW` for a Black win.
    - Its last sentence is "Drawn", "Draw", "White wins", "Black wins" or "Red wins".
    - The move has one of the NAGs `$10` to `$12` or `$18` to `$21`.

    Attributes:
        ply: The number of plies before the line's last position.
        color: The side to move in that position.
        fen: That position.
        claim: The claimed PDN result.
        result: The PDN result according to the analysis.
        score: The score for `color`.
        line: The principal variation from `fen`.
    """

    ply: int
    color: Color
    fen: str
    claim: str
    result: str
    score: Score
    line: tuple[Move, ...]
    node_index: int = 0
    """Internal: the index of the position's node in `list_tree_nodes(game)`."""


@dataclass(frozen=True)
class ClaimProof:
    """What is proven of a position for which a result is claimed, as `Dispute` describes.

    Attributes:
        ply: The number of plies before the position.
        fen: The position.
        claim: The claimed PDN result.
        bounds: The proven bounds of the result.
    """

    ply: int
    fen: str
    claim: str
    bounds: Bounds
    node_index: int = 0
    """Internal: the index of the position's node in `list_tree_nodes(game)`."""


@dataclass(frozen=True)
class GameReview:
    """The result of `review_game`.

    Attributes:
        game: The reviewed game, unchanged.
        moves: The review of each move of the main line.
        black_points: Black's expected points in the first position.
        variations: The review of each move outside the main line.
        disputes: The claimed results that the analysis contradicts.
        proofs: With `prove`, the proof of each claimed result.
    """

    game: Game
    moves: tuple[MoveReview, ...]
    black_points: float
    variations: tuple[MoveReview, ...] = ()
    disputes: tuple[Dispute, ...] = ()
    proofs: tuple[ClaimProof, ...] = ()

    def accuracy(self, color: Color) -> float | None:
        """Return the mean accuracy of the main-line moves of `color`, or None if no move counts.

        A move without `cost` scores 100, and the score halves with every 0.05 of cost. Forced and imposed
        moves do not count. Nor does an unmarked move by a side that is three men behind, or that stays three
        men ahead with both this move and another.
        """
        costs = [move.cost for move in self.moves if move.color is color and _is_scored_for_accuracy(move)]
        if not costs:
            return None
        return statistics.fmean(map(compute_accuracy, costs))

    def annotated(self) -> Game:
        """Return a copy of the game with marks, remarks, better lines and accuracy tags.

        The user's annotations are preserved. A mark or remark is replaced only if the game's `ReviewDigests`
        tag records that an earlier review wrote it.
        """
        game = copy.deepcopy(self.game)
        if not game.playable:
            return game
        provenance = Provenance(game)
        digests = []
        for color, tag_name in ACCURACY_TAGS.items():
            if tag_name in game.tags and not provenance.is_generated_tag(tag_name):
                continue
            if (accuracy := self.accuracy(color)) is None:
                game.tags.pop(tag_name, None)
            else:
                game.tags[tag_name] = f"{accuracy:.1f}"
                digests.append(hash_tag(tag_name, game.tags[tag_name]))
        nodes = [tree_node.pdn_node for tree_node in list_tree_nodes(game)]
        for node in nodes:
            node.mark, node.comment = provenance.get_user_annotation(node)
        for move_review in self.moves + self.variations:
            node = nodes[move_review.node_index]
            if move_review.mark:
                text = format_fault(move_review, AS_MARKED if node.mark == move_review.mark else "")
                digests.append(_add_remark(node, text, move_review.mark))
                _add_better_line(node, move_review)
            elif move_review.only:
                digests.append(_add_remark(node, f"Only move (the others: {move_review.others})."))
        for dispute in self.disputes:
            digests.append(_add_remark(nodes[dispute.node_index], format_dispute(dispute, game.root.rules)))
        write_digests(game, digests)
        return game


def compute_move_cost(best_score: Score, played_score: Score, rules: Rules) -> float:
    """Return the loss in expected points, or the cost of the drop in compressed score if that is larger."""
    return compute_cost(encode_score(best_score), encode_score(played_score), get_wdl_model(rules))


def format_fault(move_review: MoveReview, qualifier: str = "") -> str:
    """Return the remark for a marked move, with `qualifier` after the verdict's name."""
    count = move_review.gift
    lost_pieces = {0: "", 1: ", giving away a piece"}.get(count, f", giving away {count} pieces")
    fault = f"{VERDICT_NAMES[move_review.verdict]}{qualifier} ({move_review.score}{lost_pieces})"
    return f"{fault}. Better was {move_review.best} ({move_review.best_score})."


def format_dispute(dispute: Dispute, rules: Rules) -> str:
    claim = find_message(describe_result(dispute.claim, rules), "result.")
    result = find_message(describe_result(dispute.result, rules), "result.")
    if dispute.score.outcome:
        return create_message("dispute.proven", result=result, claim=claim)
    key = f"dispute.estimated.{dispute.color.name.lower()}"
    return create_message(key, score=dispute.score, result=result, claim=claim)


def format_only_moves(review: GameReview, sides: Collection[Color]) -> list[str]:
    """Return one line of text for each line of play in which `sides` have an only move."""
    nodes = list_tree_nodes(review.game)
    moves_by_branch: dict[TreeNode, list[str]] = {}
    for move_review in review.moves + review.variations:
        if move_review.only and move_review.color in sides:
            branch_start = nodes[move_review.node_index].get_branch_start()
            moves_by_branch.setdefault(branch_start, []).append(f"{move_review.label} {move_review.move}")
    lines = []
    for start, moves in moves_by_branch.items():
        location = "" if start.is_main_line else f" in the variation {format_variation(review.game, start)}"
        lines.append(f"Only moves{location}: {', '.join(moves)}")
    return lines


def format_heading(game: Game) -> str:
    players = " - ".join(game.tags.get(side) or side for side in map(str, game.root.rules.sides))
    return f"Game {game.number}: {players}{'' if game.result == '*' else f', {format_game_result(game)}'}"


def format_summary(review: GameReview, color: Color) -> str:
    """Return the accuracy of `color` and its number of marked moves of each verdict."""
    verdicts: list[str] = [move.verdict for move in review.moves if move.color is color]
    accuracy = review.accuracy(color)
    if accuracy is None:
        return f"{color}: no move to judge"
    counts = ", ".join(f"{plural} {verdicts.count(verdict)}" for verdict, plural in _VERDICT_PLURALS.items())
    return f"{color}: accuracy {accuracy:.0f}%, {counts}"


def _is_scored_for_accuracy(move_review: MoveReview) -> bool:
    """Return whether the move counts towards accuracy. In a decided position, only a marked move does."""
    if move_review.others is None:
        return False
    keys = map(encode_score, (move_review.score, move_review.others, move_review.best_score))
    return bool(move_review.mark) or not is_decided_for_accuracy(*keys)


def _add_remark(node: Node, text: str, mark: str = "") -> str:
    """Append `text` to the comment, add `mark` unless the move has one, and return the digest of both."""
    added_mark = "" if node.mark else mark
    node.mark = node.mark or mark
    node.comment = f"{node.comment} {text}".lstrip()
    return hash_remark(node, text, added_mark)


def _add_better_line(node: Node, move_review: MoveReview) -> None:
    branch = node.parent
    assert branch
    # An existing variation with the best move, from the user or an earlier review, is left unchanged.
    if all(variation.move != move_review.best for variation in branch.variations):
        for move in move_review.line:
            branch = branch.add_variation(move)
        branch.comment = GENERATED_LINE_COMMENT
