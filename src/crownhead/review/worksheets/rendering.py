"""The output formats of a worksheet."""

from crownhead.review.worksheets.html_renderer import render_html
from crownhead.review.worksheets.layout import Worksheet

MEDIA_TYPES = {"html": "text/html", "pdf": "application/pdf"}


def render_worksheet(worksheet: Worksheet, output_format: str, paper: str | None) -> bytes:
    """Render `worksheet` in an `output_format` from `MEDIA_TYPES`, for a `paper` from `PAPER_SIZES`."""
    if output_format == "html":
        return render_html(worksheet, paper)
    from crownhead.review.worksheets.pdf_renderer import render_pdf

    return render_pdf(worksheet, paper)
