"""Plain tables on standard output."""

from collections.abc import Container, Iterable, Sequence

from crownhead.text import sanitize_line

_UNLIMITED_WIDTH = 100_000


def format_table(
    rows: Iterable[Sequence[object]], headers: Sequence[str] = (), *, right_aligned: Container[int] = ()
) -> str:
    """Return `rows` in aligned columns, without borders, wrapping or truncation.

    `right_aligned` holds column indices. Every cell is one line of plain text, never markup.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cell_rows = [[Text(sanitize_line(cell)) for cell in row] for row in (headers, *rows) if row]
    table = Table(box=None, show_header=False, pad_edge=False)
    for index in range(max(map(len, cell_rows), default=0)):
        table.add_column(justify="right" if index in right_aligned else "left", no_wrap=True)
    for cells in cell_rows:
        table.add_row(*cells)
    lines = Console(width=_UNLIMITED_WIDTH).render_lines(table, pad=False)
    return "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)


def print_table(
    rows: Iterable[Sequence[object]], headers: Sequence[str] = (), *, right_aligned: Container[int] = ()
) -> None:
    """Print `format_table` of the arguments, or nothing for an empty table."""
    if table := format_table(rows, headers, right_aligned=right_aligned):
        print(table)
