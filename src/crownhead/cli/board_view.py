"""Terminal rendering of a board, with every square labelled."""

from rich.console import Console
from rich.text import Text

from crownhead.rules import Board, Color, Piece
from crownhead.rules.board import get_board_rules

_LIGHT_SQUARE_STYLE = "on color(223)"
_DARK_SQUARE_STYLE = "color(254) on color(65)"
_LAST_MOVE_STYLE = "color(16) on color(143)"
_MAN_STYLES = {Color.BLACK: "bold color(231) on color(16)", Color.WHITE: "bold color(16) on color(231)"}
_KING_STYLES = {Color.BLACK: "bold color(220) on color(16)", Color.WHITE: "bold color(160) on color(231)"}
_CELL_WIDTH = 5


def show_board(board: Board, *, flipped: bool = False) -> None:
    """Print `board`, in colour if the terminal supports it. Black is at the top unless `flipped` is set."""
    notation = get_board_rules(board).notation
    rows: list[list[int | None]] = [[None] * notation.grid.size for _ in range(notation.grid.size)]
    for square in notation.grid.squares:
        row, column = notation.get_coordinates(square, flipped)
        rows[row][column] = square
    console = Console()
    if console.color_system and not console.no_color:
        console.print(Text("\n").join(_render_styled_row(board, row) for row in rows), soft_wrap=True)
    else:
        print("\n".join(_render_plain_row(board, row) for row in rows))


def _format_square(board: Board, square: int | None) -> str:
    return get_board_rules(board).notation.format_square(square) if square else ""


def _format_piece(piece: Piece) -> str:
    return f"[{piece.symbol()}]" if piece.king else f"({piece.symbol()})"


def _render_plain_row(board: Board, row: list[int | None]) -> str:
    cells = []
    for square in row:
        piece = board.piece_at(square) if square else None
        cell = f"{_format_square(board, square):>2}{_format_piece(piece) if piece else ''}"
        cells.append(cell.ljust(_CELL_WIDTH))
    return "".join(cells).rstrip()


def _render_styled_row(board: Board, row: list[int | None]) -> Text:
    last_move_squares = board.move_stack[-1].squares if board.move_stack else ()
    label_line = Text()
    piece_line = Text()
    for square in row:
        if square is None:
            style = _LIGHT_SQUARE_STYLE
        else:
            style = _LAST_MOVE_STYLE if square in last_move_squares else _DARK_SQUARE_STYLE
        label_line.append(f"{_format_square(board, square):<{_CELL_WIDTH}}", style)
        if square and (piece := board.piece_at(square)):
            piece_style = (_KING_STYLES if piece.king else _MAN_STYLES)[piece.color]
            piece_line.append_tokens([(" ", style), (_format_piece(piece), piece_style), (" ", style)])
        else:
            piece_line.append(" " * _CELL_WIDTH, style)
    return Text("\n").join([label_line, piece_line])
