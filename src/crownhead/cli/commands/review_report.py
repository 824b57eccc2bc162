"""The output of `crownhead review` for one game, as text, JSON, PDN and HTML."""

import statistics
from dataclasses import asdict
from typing import Any

from crownhead.cli.commands.solve_proof import build_bounds_report
from crownhead.cli.game_files import format_count
from crownhead.collection.openings import Opening, identify_opening
from crownhead.errors import InvalidArgumentError
from crownhead.formats.pdn.query import Query, split_search_terms
from crownhead.pdn import Game
from crownhead.review import Dispute, GameReview, MoveReview, html_report
from crownhead.review.batch import review_if_playable
from crownhead.review.game_tree import TreeNode, format_line, format_variation, list_tree_nodes
from crownhead.review.verdicts import (
    format_dispute,
    format_fault,
    format_heading,
    format_only_moves,
    format_summary,
)
from crownhead.rules import Color
from crownhead.search.wdl_model import describe_result
from crownhead.text import sanitize_line

_MOVE_WIDTH = 14
_REMARK_INDENT = " " * (_MOVE_WIDTH + 3)


def build_review_outputs(
    game: Game, *, include_file_formats: bool, player: str | None, **options: Any
) -> dict[str, Any]:
    """Review `game`, and return its outputs by format as JSON-serializable data for the journal.

    `include_file_formats` adds both PDN and HTML, because a resumed run may request either.
    """
    review = review_if_playable(game, **options)
    opening = identify_opening(game.board(), game.moves) if game.playable else Opening()
    sides = list(Color) if player is None else find_player_sides(player, game)
    text = _format_review(review, opening, sides) if game.playable else ""
    outputs: dict[str, Any] = {"json": _build_game_report(review, opening), "text": text}
    if options.get("prove"):
        outputs["json"]["proofs"] = [
            {"ply": proof.ply, "fen": proof.fen, "claim": proof.claim} | build_bounds_report(proof.bounds)
            for proof in review.proofs
        ]
    if player is not None:
        outputs["json"]["player"] = [side.name.lower() for side in sides]
    # The last unproven position has the fewest pieces, so it needs the smallest tablebases.
    unproven_fens = [move_review.fen for move_review in review.moves if not move_review.best_score.outcome]
    outputs["unproven"] = [(fen, game.board().variant) for fen in unproven_fens[-1:]]
    if include_file_formats:
        outputs |= {"pdn": f"{review.annotated()}\n", "html": html_report.render_game(review, str(opening))}
    return outputs


def find_player_sides(player: str, game: Game) -> list[Color]:
    """Return the sides of `game` whose name matches `player`, by the rules of `games find`."""
    if not split_search_terms(player):
        raise InvalidArgumentError(f"--player needs a name, got {player!r}")
    return [side for side in Color if Query(tags={str(side): player}).find_ply(game) is not None]


def format_mean_accuracy(player: str, accuracies: list[float | None]) -> str:
    values = [accuracy for accuracy in accuracies if accuracy is not None]
    if not values:
        return sanitize_line(f"{player}: no move to judge")
    mean = statistics.fmean(values)
    return sanitize_line(f"{player}: mean accuracy {mean:.0f}% in {format_count(len(values))}")


def _format_review(review: GameReview, opening: Opening, sides: list[Color]) -> str:
    game = review.game
    nodes = list_tree_nodes(game)
    lines = [sanitize_line(format_heading(game))]
    if any(opening):
        lines.append(f"  {opening}")
    if imposed_moves := [
        move_review.move for move_review in review.moves if move_review.verdict == "imposed"
    ]:
        lines.append(f"  Imposed, so not judged: {format_line(game, imposed_moves, 0)}")
    for move_review in review.moves + review.variations:
        if move_review.mark and move_review.color in sides:
            if variation := format_variation(game, nodes[move_review.node_index]):
                lines.append(f"  In the variation {variation}:")
            marked_move = f"{move_review.label} {move_review.move}{move_review.mark}"
            lines.append(f"  {marked_move:<{_MOVE_WIDTH}} {format_fault(move_review)}")
            lines.append(_REMARK_INDENT + format_line(game, move_review.line, move_review.ply))
    for proof in review.proofs:
        claim = describe_result(proof.claim, game.root.rules)
        location = _format_line_end(game, nodes[proof.node_index])
        lines.append(f"  {location}, where the text has {claim}. Proof: {proof.bounds}")
    for dispute in review.disputes:
        location = _format_line_end(game, nodes[dispute.node_index])
        lines.append(f"  {location}: {format_dispute(dispute, game.root.rules)}")
        if dispute.line:
            lines.append(_REMARK_INDENT + format_line(game, dispute.line, dispute.ply))
    lines += [f"  {line}" for line in format_only_moves(review, sides)]
    lines += [f"  {format_summary(review, color)}" for color in sides]
    return "\n".join(lines) + "\n"


def _format_line_end(game: Game, node: TreeNode) -> str:
    variation = format_variation(game, node)
    return f"At the end of the variation {variation}" if variation else "At the end of the game"


def _build_game_report(review: GameReview, opening: Opening) -> dict[str, Any]:
    return {
        "game": review.game.number,
        "tags": review.game.tags,
        "opening": opening.name,
        "ballot": opening.ballot,
        "accuracy": {color.name.lower(): review.accuracy(color) for color in Color},
        "moves": [_build_move_report(move_review) for move_review in review.moves],
        "variations": [_build_move_report(move_review) for move_review in review.variations],
        "disputes": [_build_dispute_report(dispute) for dispute in review.disputes],
        "problems": [asdict(error) for error in review.game.errors],
        "warnings": [asdict(warning) for warning in review.game.warnings],
    }


def _build_dispute_report(dispute: Dispute) -> dict[str, Any]:
    return {
        "ply": dispute.ply,
        "fen": dispute.fen,
        "claim": dispute.claim,
        "result": dispute.result,
        "score": dispute.score.value,
        "proven": bool(dispute.score.outcome),
        "line": [str(move) for move in dispute.line],
    }


def _build_move_report(move_review: MoveReview) -> dict[str, Any]:
    return {
        "ply": move_review.ply,
        "side": move_review.color.name.lower(),
        "fen": move_review.fen,
        "move": str(move_review.move),
        "best": str(move_review.best),
        "loss": round(move_review.loss, 4),
        "cost": round(move_review.cost, 4),
        "verdict": move_review.verdict,
        "only": move_review.only,
        "score": move_review.score.value,
        "outcome": move_review.score.outcome,
        "best_score": move_review.best_score.value,
        "best_outcome": move_review.best_score.outcome,
        "line": [str(move) for move in move_review.line],
    }
