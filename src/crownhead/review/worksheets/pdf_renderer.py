"""A worksheet as PDF. The font covers Latin, Greek and Cyrillic; other scripts are transliterated."""

import functools
import io
from typing import Any, Literal

from anyascii import anyascii
from font_source_sans_pro import font_files_ttf
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from crownhead.review.worksheets import layout
from crownhead.review.worksheets.layout import Figure, Grid, Page, TextLine, Worksheet
from crownhead.rules.diagram import LABEL_SIZE, Shape, generate_print_shapes

_REGULAR_FONT = "SourceSansPro"
_BOLD_FONT = "SourceSansProBold"
_BASELINE_RATIO = 0.75  # the baseline's offset from the top of a line, relative to the line height
_WRITING_LINE_WIDTH = 0.5  # in points
_MAX_TEXT_LENGTH = 200  # exceeds the capacity of any line, and bounds the truncation loop

# The content-stream operators of each shape. They name font subsets, so they are valid in one document only.
type _OperatorCache = dict[Shape, str]


def render_pdf(worksheet: Worksheet, paper: str | None) -> bytes:
    """Return `worksheet` as a PDF file. If `paper` is None, the paper size is A4."""
    width, height = layout.PAPER_SIZES[paper or "a4"]
    buffer = io.BytesIO()
    font_name = _load_font(_REGULAR_FONT).fontName
    canvas = Canvas(buffer, (width * mm, height * mm), invariant=True, initialFontName=font_name)
    canvas.setTitle(worksheet.title)
    canvas.setCreator("Crownhead")
    operator_cache: _OperatorCache = {}
    for number, page in enumerate(worksheet.pages, 1):
        # Move the origin to the top left corner of the content area.
        canvas.translate((width - layout.CONTENT_WIDTH) / 2 * mm, (height + layout.CONTENT_HEIGHT) / 2 * mm)
        _draw_page(canvas, page, worksheet.grid, f"{number} / {len(worksheet.pages)}", operator_cache)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


@functools.cache
def _load_font(name: str) -> Any:
    font = TTFont(name, font_files_ttf[name])
    pdfmetrics.registerFont(font)
    return font


def _draw_page(canvas: Any, page: Page, grid: Grid, page_label: str, operator_cache: _OperatorCache) -> None:
    width = layout.CONTENT_WIDTH
    baseline = layout.HEADER_HEIGHT / 2
    title_width = width - layout.NAME_WIDTH - 2 if page.name_label else width
    _draw_text(canvas, page.title, 0, baseline, title_width, _BOLD_FONT, layout.TITLE_FONT_SIZE)
    if page.name_label:
        left = width - layout.NAME_WIDTH
        _draw_text(canvas, page.name_label, left, baseline, None, _REGULAR_FONT, layout.ANSWER_FONT_SIZE)
        _draw_writing_line(canvas, left, baseline + 1, layout.NAME_WIDTH)
    for index, figure in enumerate(page.figures):
        row, column = divmod(index, grid.column_count)
        top = layout.HEADER_HEIGHT + row * grid.cell_height
        _draw_figure(canvas, figure, grid, column * grid.cell_width, top, operator_cache)
    for index, line in enumerate(page.lines):
        _draw_answer_line(canvas, line, layout.HEADER_HEIGHT + (index + _BASELINE_RATIO) * layout.LINE_HEIGHT)
    bottom = layout.CONTENT_HEIGHT
    _draw_text(canvas, page.footer, 0, bottom, None, _REGULAR_FONT, layout.SMALL_FONT_SIZE)
    _draw_text(canvas, page_label, width, bottom, None, _REGULAR_FONT, layout.SMALL_FONT_SIZE, "right")


def _draw_writing_line(canvas: Any, left: float, top: float, width: float) -> None:
    canvas.setLineWidth(_WRITING_LINE_WIDTH)
    canvas.line(left * mm, -top * mm, (left + width) * mm, -top * mm)


def _draw_answer_line(canvas: Any, line: TextLine, baseline: float) -> None:
    """Draw `line`, with a reduced font size if it is too wide, because an answer must not be truncated."""
    left = line.depth * layout.INDENT_WIDTH
    font = _load_font(_BOLD_FONT if line.is_heading else _REGULAR_FONT)
    text_width = font.stringWidth(_transliterate_text(line.text, font), layout.ANSWER_FONT_SIZE)
    font_size = layout.ANSWER_FONT_SIZE / max(1, text_width / (layout.CONTENT_WIDTH - left) / mm)
    _draw_text(canvas, line.text, left, baseline, None, font.fontName, font_size)


def _draw_figure(
    canvas: Any, figure: Figure, grid: Grid, left: float, top: float, operator_cache: _OperatorCache
) -> None:
    center = left + grid.cell_width / 2
    max_width = grid.cell_width - 2
    baseline = top + _BASELINE_RATIO * grid.caption_height
    _draw_text(canvas, figure.heading, center, baseline, max_width, _BOLD_FONT, grid.font_size, "center")
    baseline = baseline + grid.caption_height + grid.diagram_size
    _draw_text(
        canvas, figure.caption, center, baseline, max_width, _REGULAR_FONT, layout.SMALL_FONT_SIZE, "center"
    )
    line_top = top + grid.cell_height - layout.ANSWER_LINE_MARGIN
    _draw_writing_line(canvas, center - grid.answer_line_width / 2, line_top, grid.answer_line_width)
    piece_layout = figure.entry.board.get_piece_layout()
    scale = grid.diagram_size * mm / piece_layout.side_length
    canvas.saveState()
    canvas.translate((center - grid.diagram_size / 2) * mm, -(top + grid.caption_height) * mm)
    canvas.scale(scale, scale)
    canvas.setFont(_REGULAR_FONT, LABEL_SIZE)
    for shape in generate_print_shapes(piece_layout):
        _draw_cached_shape(canvas, shape, operator_cache)
    canvas.restoreState()


def _draw_cached_shape(canvas: Any, shape: Shape, operator_cache: _OperatorCache) -> None:
    """Draw `shape`, or repeat its operators. Diagrams share most shapes, which ReportLab formats slowly."""
    key = shape._replace(points=tuple(shape.points))
    if key in operator_cache:
        canvas.addLiteral(operator_cache[key])
        return
    start_offset = len(canvas.getCurrentPageContent()) + len("\n")
    _draw_shape(canvas, shape)
    operator_cache[key] = canvas.getCurrentPageContent()[start_offset:]


def _draw_shape(canvas: Any, shape: Shape) -> None:
    points = [(x, -y) for x, y in shape.points]  # the y axis of PDF points up
    left, top = points[0]
    right, bottom = points[-1]
    paint_options = {"fill": bool(shape.fill), "stroke": bool(shape.stroke)}
    canvas.setFillColor(shape.fill or "#000000")
    canvas.setStrokeColor(shape.stroke or "#000000")
    canvas.setLineWidth(shape.stroke_width)
    if shape.kind == "label":
        canvas.drawCentredString(left, top, shape.text)
    elif shape.kind == "rect":
        canvas.rect(left, bottom, right - left, top - bottom, **paint_options)
    elif shape.kind == "circle":
        canvas.ellipse(left, top, right, bottom, **paint_options)
    else:
        path = canvas.beginPath()
        path.moveTo(left, top)
        for point in points[1:]:
            path.lineTo(*point)
        path.close()
        canvas.drawPath(path, **paint_options)


def _draw_text(
    canvas: Any,
    text: str,
    x: float,
    baseline: float,
    max_width: float | None,
    font_name: str,
    font_size: float,
    alignment: Literal["left", "center", "right"] = "left",
) -> None:
    """Draw `text`, truncated with an ellipsis to `max_width`. Coordinates and widths are in millimetres."""
    font = _load_font(font_name)
    text = _transliterate_text(text[:_MAX_TEXT_LENGTH], font)
    while max_width and font.stringWidth(text, font_size) > max_width * mm:
        text = text[:-2] + "…"
    canvas.setFont(font_name, font_size)
    methods = {"left": canvas.drawString, "center": canvas.drawCentredString, "right": canvas.drawRightString}
    methods[alignment](x * mm, -baseline * mm, text)


def _transliterate_text(text: str, font: Any) -> str:
    """Replace each character that has no glyph in `font` with its ASCII transliteration."""
    return "".join(char if ord(char) in font.face.charToGlyph else anyascii(char) for char in text)
