"""A worksheet as a self-contained, printable HTML page without scripts."""

from crownhead.html_templates import render_template
from crownhead.review.worksheets import layout
from crownhead.rules import Board
from crownhead.rules.diagram import render_print_svg


def render_html(worksheet: layout.Worksheet, paper: str | None) -> bytes:
    """Return `worksheet` in UTF-8. If `paper` is None, the printer determines the paper size."""
    return render_template(
        "crownhead.review",
        "worksheet.html",
        title=worksheet.title,
        language=worksheet.language,
        grid=worksheet.grid,
        pages=worksheet.pages,
        paper=paper,
        layout=layout,
        render_diagram=_render_diagram,
    ).encode()


def _render_diagram(board: Board) -> str:
    return render_print_svg(board.get_piece_layout(), board.fen())
