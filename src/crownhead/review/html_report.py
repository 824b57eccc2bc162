"""Reviews as a self-contained HTML page without scripts.

The page is written incrementally: `render_header`, then `render_game` for each game, then `PAGE_END`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from crownhead.html_templates import render_template
from crownhead.review.game_tree import format_line, format_variation, list_tree_nodes
from crownhead.review.provenance import Provenance
from crownhead.review.verdicts import (
    GameReview,
    MoveReview,
    format_dispute,
    format_fault,
    format_heading,
    format_only_moves,
    format_summary,
)
from crownhead.rules import Color

PAGE_END = "</body>\n</html>\n"
_DIAGRAM_SIZE = 280
# The plot area of the score graph, in SVG user units.
_PLOT_LEFT = 78
_PLOT_TOP = 8
_PLOT_WIDTH = 814
_PLOT_HEIGHT = 200


class _Diagram(NamedTuple):
    """A figure for a marked move, or for a dispute if `move_review` is None."""

    svg: str
    variation: str
    remark: str
    line: str
    move_review: MoveReview | None = None
    is_link_target: bool = False


def render_header(title: str) -> str:
    return render_template("crownhead.review", "review_header.html", title=title)


def render_game(review: GameReview, opening: str = "") -> str:
    """Return one game's section: the score graph, the moves with the user's comments, and the diagrams."""
    game = review.game
    return render_template(
        "crownhead.review",
        "review_game.html",
        game=game,
        heading=format_heading(game),
        details=[*filter(None, [*map(game.tags.get, ("Event", "Site", "Date")), opening])],
        **(_build_analysis_context(review) if game.playable else {}),
    )


def _build_analysis_context(review: GameReview) -> dict[str, object]:
    game = review.game
    provenance = Provenance(game)
    root_annotation, *annotations = map(provenance.get_user_annotation, [game.root, *game.root.mainline()])
    return {
        "summaries": [format_summary(review, color) for color in Color],
        "plot": {"left": _PLOT_LEFT, "top": _PLOT_TOP, "width": _PLOT_WIDTH, "height": _PLOT_HEIGHT},
        "points": _compute_graph_points(review),
        "root_comment": root_annotation.comment,
        "moves": [*zip(review.moves, annotations, strict=True)],
        "only_moves": format_only_moves(review, tuple(Color)),
        "diagrams": [*_generate_diagrams(review)],
        "final_svg": game.final_board().svg(size=_DIAGRAM_SIZE),
    }


def _compute_graph_points(review: GameReview) -> list[tuple[float, float]]:
    """Return the coordinates of Black's expected points at the start and after each move."""
    black_points = [review.black_points, *(move.black_points for move in review.moves)]
    ply_width = _PLOT_WIDTH / max(1, len(review.moves))
    return [
        (round(_PLOT_LEFT + ply * ply_width, 1), round(_PLOT_TOP + (1 - points) * _PLOT_HEIGHT, 1))
        for ply, points in enumerate(black_points)
    ]


def _generate_diagrams(review: GameReview) -> Iterator[_Diagram]:
    game = review.game
    nodes = list_tree_nodes(game)
    for move_review in review.moves + review.variations:
        if move_review.mark:
            node = nodes[move_review.node_index]
            assert node.parent
            yield _Diagram(
                svg=node.parent.pdn_node.board().svg(size=_DIAGRAM_SIZE, arrows=[move_review.best]),
                variation=format_variation(game, node),
                remark=format_fault(move_review),
                line=format_line(game, move_review.line, move_review.ply),
                move_review=move_review,
                is_link_target=node.is_main_line,
            )
    for dispute in review.disputes:
        node = nodes[dispute.node_index]
        yield _Diagram(
            svg=node.pdn_node.board().svg(size=_DIAGRAM_SIZE, arrows=dispute.line[:1]),
            variation=format_variation(game, node),
            remark=format_dispute(dispute, game.root.rules),
            line=format_line(game, dispute.line, dispute.ply),
        )
