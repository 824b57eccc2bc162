"""Board diagrams as text, SVG and PNG. The image formats are rendered from the same sequence of shapes."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from crownhead.rules.move import Move
from crownhead.rules.notation import Notation
from crownhead.rules.terms import Color, Piece

# Lengths are in SVG user units.
LABEL_SIZE = 17
_SQUARE_SIZE = 40
_FONT_SIZE = 8
_ARROW_WIDTH = 6
_PIECE_RADIUS = 15
_RING_RADIUS = 10
_CROWN_OUTLINE = ((-8, 6), (-10, -5), (-4, -1), (0, -8), (4, -1), (10, -5), (8, 6))
_SUPERSAMPLING = 3  # Pillow does not antialias shapes, so a PNG is drawn at this scale and downsampled

_LIGHT_SQUARE_COLOR = "#f0e6cf"
_DARK_SQUARE_COLOR = "#5f8a5b"
_LAST_MOVE_COLOR = "#a9b457"
_ARROW_COLOR = "#e8871e"
_CROWN_COLOR = "#e0a810"
_PIECE_COLORS = {Color.BLACK: "#26221f", Color.WHITE: "#fbf7ee"}
_RING_COLORS = {Color.BLACK: "#6b625a", Color.WHITE: "#c2b8a3"}

_PRINT_BLACK = "#000000"
_PRINT_WHITE = "#ffffff"
_PRINT_SQUARE_COLOR = "#cccccc"
_PRINT_LABEL_COLOR = "#444444"
_PRINT_PIECE_COLORS = {Color.BLACK: _PRINT_BLACK, Color.WHITE: _PRINT_WHITE}
_PRINT_STROKE_WIDTH = 2
_PRINT_PIECE_RADIUS = 18
_PRINT_KING_OFFSET = 7


class PieceLayout(NamedTuple):
    """The piece on each dark square, and the notation that gives the squares their names and coordinates."""

    pieces: Mapping[int, Piece | None]
    notation: Notation

    @property
    def side_length(self) -> int:
        """The width and height of the diagram before scaling."""
        return self.notation.grid.size * _SQUARE_SIZE


class Shape(NamedTuple):
    """A drawing primitive.

    The `points` of a `rect` or a `circle` are two corners of its bounding box. A `text` starts at its one
    point, and a `label` is a larger text that is centered on it.
    """

    kind: Literal["rect", "circle", "path", "polygon", "polyline", "text", "label"]
    points: Sequence[tuple[int, int]]
    fill: str | None
    stroke: str | None = None
    text: str = ""
    stroke_width: int = 1


def render_text(layout: PieceLayout) -> str:
    """Return the rows with Black at the top: `b` and `w` are men, `B` and `W` kings, and `.` is empty."""
    size = layout.notation.grid.size
    rows = [[" "] * size for _ in range(size)]
    for square, piece in layout.pieces.items():
        row, column = layout.notation.get_coordinates(square)
        rows[row][column] = piece.symbol() if piece else "."
    return "\n".join(" ".join(row).rstrip() for row in rows)


def render_svg(
    layout: PieceLayout, label: str, size: int, flipped: bool, last_move: Move | None, arrows: Sequence[Move]
) -> str:
    """Return a color SVG of `size` pixels, whose accessible name is `label`."""
    return _format_svg(layout, label, size, _generate_color_shapes(layout, flipped, last_move, arrows))


def render_print_svg(layout: PieceLayout, label: str) -> str:
    """Return an SVG of `generate_print_shapes`, whose accessible name is `label`."""
    return _format_svg(layout, label, layout.side_length, generate_print_shapes(layout))


def render_png(
    layout: PieceLayout, size: int, flipped: bool, last_move: Move | None, arrows: Sequence[Move]
) -> bytes:
    """Return a color PNG of `size` pixels."""
    from PIL import Image, ImageDraw, ImageFont

    scale = _SUPERSAMPLING * size / layout.side_length
    image = Image.new("RGB", (_SUPERSAMPLING * size,) * 2)
    canvas = ImageDraw.Draw(image)
    font = ImageFont.load_default(_FONT_SIZE * scale)
    for shape in _generate_color_shapes(layout, flipped, last_move, arrows):
        points = [(x * scale, y * scale) for x, y in shape.points]
        if shape.kind == "text":
            canvas.text(points[0], shape.text, shape.fill, font, anchor="ls")
        elif shape.kind == "polyline":
            canvas.line(points, shape.stroke, round(_ARROW_WIDTH * scale), joint="curve")
        elif shape.kind in ("path", "polygon"):
            canvas.polygon(points, shape.fill)
        else:
            draw_shape = canvas.rectangle if shape.kind == "rect" else canvas.ellipse
            draw_shape(points, shape.fill, shape.stroke, round(scale))
    buffer = io.BytesIO()
    image.reduce(_SUPERSAMPLING).save(buffer, "PNG")
    return buffer.getvalue()


def generate_print_shapes(layout: PieceLayout) -> Iterator[Shape]:
    """Yield a grayscale diagram for small print. Each square is labelled, on its piece if it has one."""
    for square, piece in layout.pieces.items():
        x, y = _get_square_center(layout.notation, square, flipped=False)
        yield Shape("rect", _get_bounding_box(x, y, _SQUARE_SIZE // 2), _PRINT_SQUARE_COLOR)
        label_color = _PRINT_PIECE_COLORS[piece.color.opponent] if piece else _PRINT_LABEL_COLOR
        baseline = y + LABEL_SIZE // 3
        if piece:
            box = _get_bounding_box(x, y, _PRINT_PIECE_RADIUS)
            yield Shape(
                "circle", box, _PRINT_PIECE_COLORS[piece.color], _PRINT_BLACK, "", _PRINT_STROKE_WIDTH
            )
        if piece and piece.king:  # the crown takes the upper half of the piece
            yield _create_crown(x, y - _PRINT_KING_OFFSET, label_color)
            baseline += _PRINT_KING_OFFSET + 1
        yield Shape("label", [(x, baseline)], label_color, text=layout.notation.format_square(square))
    center = layout.side_length // 2
    border = _get_bounding_box(center, center, center - _PRINT_STROKE_WIDTH // 2)
    yield Shape("rect", border, None, _PRINT_BLACK, stroke_width=_PRINT_STROKE_WIDTH)


def _generate_color_shapes(
    layout: PieceLayout, flipped: bool, last_move: Move | None, arrows: Sequence[Move]
) -> Iterator[Shape]:
    yield Shape("rect", [(0, 0), (layout.side_length, layout.side_length)], _LIGHT_SQUARE_COLOR)
    for square, piece in layout.pieces.items():
        x, y = _get_square_center(layout.notation, square, flipped)
        box = _get_bounding_box(x, y, _SQUARE_SIZE // 2)
        left, top = box[0]
        is_highlighted = last_move and square in last_move.squares
        yield Shape("rect", box, _LAST_MOVE_COLOR if is_highlighted else _DARK_SQUARE_COLOR)
        yield Shape(
            "text", [(left + 1, top + _FONT_SIZE)], "#fff", text=layout.notation.format_square(square)
        )
        if piece:
            yield Shape("circle", _get_bounding_box(x, y, _PIECE_RADIUS), _PIECE_COLORS[piece.color], "#000")
            if piece.king:
                yield _create_crown(x, y, _CROWN_COLOR)
            else:
                yield Shape("circle", _get_bounding_box(x, y, _RING_RADIUS), None, _RING_COLORS[piece.color])
    for move in arrows:
        *points, (x, y) = (_get_square_center(layout.notation, square, flipped) for square in move.squares)
        dx = 1 if x > points[-1][0] else -1
        dy = 1 if y > points[-1][1] else -1
        yield Shape("polyline", [*points, (x - 9 * dx, y - 9 * dy)], None, _ARROW_COLOR)
        yield Shape("polygon", [(x, y), (x - 16 * dx, y - 3 * dy), (x - 3 * dx, y - 16 * dy)], _ARROW_COLOR)


def _create_crown(x: int, y: int, fill: str) -> Shape:
    return Shape("path", [(x + dx, y + dy) for dx, dy in _CROWN_OUTLINE], fill)


def _format_svg(layout: PieceLayout, label: str, size: int, shapes: Iterable[Shape]) -> str:
    """Return an SVG document. It has no IDs or style sheet, so a page can embed several."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {layout.side_length} {layout.side_length}" '
        f'width="{size:d}" height="{size:d}" role="img" aria-label="{label}" '
        f'font-family="sans-serif" font-size="{_FONT_SIZE}">'
        f"{''.join(map(_format_svg_element, shapes))}</svg>"
    )


def _format_svg_element(shape: Shape) -> str:
    left, top = shape.points[0]
    right, bottom = shape.points[-1]
    style = f'fill="{shape.fill or "none"}"'
    if shape.stroke:
        style += f' stroke="{shape.stroke}"'
    if shape.stroke_width != 1:
        style += f' stroke-width="{shape.stroke_width}"'
    if shape.kind == "label":
        style += f' font-size="{LABEL_SIZE}" text-anchor="middle"'
    if shape.kind == "polyline":
        style += f' stroke-width="{_ARROW_WIDTH}" stroke-linejoin="round"'
    if shape.kind in ("text", "label"):
        return f'<text x="{left}" y="{top}" {style}>{shape.text}</text>'
    if shape.kind == "rect":
        return f'<rect x="{left}" y="{top}" width="{right - left}" height="{bottom - top}" {style}/>'
    if shape.kind == "circle":
        radius = (right - left) // 2
        return f'<circle cx="{left + radius}" cy="{top + radius}" r="{radius}" {style}/>'
    points = " ".join(f"{x},{y}" for x, y in shape.points)
    if shape.kind == "path":
        return f'<path d="M{points}z" {style}/>'
    return f'<{shape.kind} points="{points}" {style}/>'


def _get_square_center(notation: Notation, square: int, flipped: bool) -> tuple[int, int]:
    row, column = notation.get_coordinates(square, flipped)
    return column * _SQUARE_SIZE + _SQUARE_SIZE // 2, row * _SQUARE_SIZE + _SQUARE_SIZE // 2


def _get_bounding_box(x: int, y: int, radius: int) -> list[tuple[int, int]]:
    return [(x - radius, y - radius), (x + radius, y + radius)]
