"""SVG rendering of a search tree.

The tree is laid out from left to right, so a large tree scrolls vertically. The leaves of the last ply share
their parent's row, which reduces the height several times.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol
from xml.sax.saxutils import escape

from crownhead.classroom.leaf_evaluation import format_value
from crownhead.classroom.tree_node import TreeNode
from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board, Move
from crownhead.text import sanitize_line

MAX_ROWS = 400

# Dimensions in pixels.
_MARGIN = 16
_HEADER_HEIGHT = 232
_ROW_HEIGHT = 38
_BOX_HEIGHT = 32
_COLUMN_GAP = 28
_CHARACTER_WIDTH = 7
_LEGEND_WIDTH = 800

_TEXT_COLOR = "#1f2933"
_MUTED_COLOR = "#66727f"
_PV_COLOR = "#d97400"
_PV_FILL = "#ffe9c7"
_PRUNED_COLOR = "#c0262d"
_COLUMN_FILLS = "#eaf2fb", "#f6f1e7"  # for MAX and MIN
_SIDE_COLORS = "#1d5fa8", "#7a5a1c"  # for MAX and MIN

_ALPHA = "\u03b1"
_BETA = "\u03b2"
_MINUS = "\u2212"
_TITLES = {"alphabeta": "Alpha-beta", "minimax": "Minimax"}

type _Legend = tuple[str, list[tuple[str, str]]]  # the title, and each line with its colour


class RenderableTree(Protocol):
    """The members of `SearchTree` that rendering reads. Importing that class would be circular."""

    @property
    def algorithm(self) -> str: ...
    @property
    def depth(self) -> int: ...
    @property
    def board(self) -> Board: ...
    @property
    def nodes(self) -> Sequence[TreeNode]: ...
    @property
    def visited(self) -> int: ...
    @property
    def pruned(self) -> int: ...
    @property
    def best_path(self) -> tuple[Move, ...]: ...


def render_tree_svg(tree: RenderableTree) -> str:
    return _TreeRenderer(tree).render()


class _TreeRenderer:
    def __init__(self, tree: RenderableTree) -> None:
        self.tree = tree
        self.child_indices: dict[int | None, list[int]] = defaultdict(list)
        for index, node in enumerate(tree.nodes):
            self.child_indices[node.parent].append(index)
        self.column_count = 1 + max(node.ply for node in tree.nodes)
        self.box_width = max(132, *(_estimate_width(f"{node.move} {node.label}") + 12 for node in tree.nodes))
        self.is_mcts = tree.nodes[0].visits is not None
        self.has_windows = tree.algorithm == "alphabeta" or any(
            (node.alpha, node.beta) != (None, None) for node in tree.nodes
        )
        self.edges: list[str] = []
        self.pv_edges: list[str] = []
        self.shapes: list[str] = []
        self.row_count = 0
        self.max_x = max(_LEGEND_WIDTH, self.get_column_x(self.column_count) + _COLUMN_GAP)

    @property
    def next_row_y(self) -> int:
        return _HEADER_HEIGHT + self.row_count * _ROW_HEIGHT

    def get_column_x(self, ply: int) -> int:
        return _MARGIN + ply * (self.box_width + _COLUMN_GAP)

    def render(self) -> str:
        self.draw_subtree(0)
        if self.row_count > MAX_ROWS:
            raise InvalidArgumentError(
                f"the tree of depth {self.tree.depth} is too large to draw: it needs {self.row_count:,} "
                f"rows, and {MAX_ROWS} is the limit. Try depth {self.tree.depth - 1} or less"
            )
        width = self.max_x + _MARGIN
        height = self.next_row_y + _MARGIN
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
                f'height="{height}" role="img" aria-label="Search tree" font-family="sans-serif" '
                f'font-size="12" fill="{_TEXT_COLOR}">',
                f'<rect width="{width}" height="{height}" fill="#fff"/>',
                *(self.render_column(ply, width, height) for ply in range(self.column_count)),
                self.render_legend(),
                f'<path d="{"".join(self.edges)}" fill="none" stroke="{_MUTED_COLOR}"/>',
                f'<path d="{"".join(self.pv_edges)}" fill="none" stroke="{_PV_COLOR}" stroke-width="3"/>',
                *self.shapes,
                "</svg>\n",
            ]
        )

    def draw_subtree(self, index: int) -> None:
        """Draw the node at `index` in the next free row, and then its descendants."""
        nodes = self.tree.nodes
        node = nodes[index]
        x = self.get_column_x(node.ply)
        y = self.next_row_y
        self.draw_node(node, x, y)
        visited_indices = [child for child in self.child_indices[index] if not nodes[child].cut]
        pruned_nodes = [nodes[child] for child in self.child_indices[index] if nodes[child].cut]
        edge_start = f"M{x + self.box_width} {y + _BOX_HEIGHT // 2}"
        child_x = self.get_column_x(node.ply + 1)

        def draw_edge(is_pv: bool) -> None:
            path = f"{edge_start}h{_COLUMN_GAP // 2}V{self.next_row_y + _BOX_HEIGHT // 2}h{_COLUMN_GAP // 2}"
            (self.pv_edges if is_pv else self.edges).append(path)

        if visited_indices and node.ply < self.column_count - 2:
            for child in visited_indices:
                draw_edge(nodes[child].on_best_path)
                self.draw_subtree(child)
            if not pruned_nodes:
                return
            draw_edge(is_pv=False)
        elif visited_indices:
            draw_edge(node.on_best_path)
            for child in visited_indices:
                child_x = self.draw_leaf(nodes[child], child_x, y)
        if pruned_nodes:
            self.draw_pruned_moves(pruned_nodes, child_x, self.next_row_y)
        self.row_count += 1

    def draw_node(self, node: TreeNode, x: int, y: int) -> None:
        alpha = f"{_MINUS}∞" if node.alpha is None else format_value(node.alpha)
        beta = "+∞" if node.beta is None else format_value(node.beta)
        window = f"{_ALPHA} {alpha}, {_BETA} {beta}" if self.has_windows else ""
        text_y = y + (14 if window else 20)
        self.shapes.append(
            _render_box(node, x, y, self.box_width)
            + _render_text(x + 6, text_y, str(node.move or "root"))
            + _render_text(x + self.box_width - 6, text_y, node.label, anchor="end", bold=True)
            + _render_text(x + 6, y + 27, window, color=_MUTED_COLOR, size=10)
        )

    def draw_leaf(self, node: TreeNode, x: int, y: int) -> int:
        """Draw a leaf of the last ply, and return the x coordinate of its next sibling."""
        width = max(46, _estimate_width(str(node.move)), _estimate_width(node.label) + 4)
        self.shapes.append(
            _render_box(node, x, y, width)
            + _render_text(x + width // 2, y + 13, str(node.move), anchor="middle", size=11)
            + _render_text(x + width // 2, y + 27, node.label, anchor="middle", bold=True)
        )
        self.max_x = max(self.max_x, x + width)
        return x + width + 4

    def draw_pruned_moves(self, nodes: list[TreeNode], x: int, y: int) -> None:
        label = "cut: " + ", ".join(str(node.move) for node in nodes)
        width = round(_estimate_width(label) * 0.86) + 8
        self.shapes.append(
            f'<rect x="{x}" y="{y + 5}" width="{width}" height="{_BOX_HEIGHT - 10}" rx="4" fill="none" '
            f'stroke="{_PRUNED_COLOR}" stroke-dasharray="3 3"/>'
            + _render_text(x + 6, y + 20, label, color=_PRUNED_COLOR, size=11)
        )
        self.max_x = max(self.max_x, x + width)

    def render_column(self, ply: int, width: int, height: int) -> str:
        """Return the background and the heading of the column for `ply`."""
        text_x = self.get_column_x(ply)
        left = text_x - _COLUMN_GAP // 2
        top = _HEADER_HEIGHT - 44
        side = ply % 2
        side_to_move = self.tree.board.turn.opponent if side else self.tree.board.turn
        if ply == self.column_count - 1:
            column_width = width - left
            caption = "the last ply drawn" if self.is_mcts else "leaves, scored"
        else:
            column_width = self.box_width + _COLUMN_GAP
            criterion = "most visited" if self.is_mcts else "lowest" if side else "highest"
            caption = f"{side_to_move} picks {criterion}"
        return (
            f'<rect x="{left}" y="{top}" width="{column_width}" '
            f'height="{height - top}" fill="{_COLUMN_FILLS[side]}"/>'
            + _render_text(text_x, top + 18, ("▲ MAX", "▼ MIN")[side], color=_SIDE_COLORS[side], bold=True)
            + _render_text(text_x, top + 33, caption, color=_SIDE_COLORS[side], size=11)
        )

    def render_legend(self) -> str:
        tree = self.tree
        x = _MARGIN + 176
        title, lines = self.describe_mcts() if self.is_mcts else self.describe_minimax()
        diagram = tree.board.svg(size=160, arrows=tree.best_path[:1])
        return (
            f'<g transform="translate({_MARGIN} {_MARGIN})">{diagram}</g>'
            + _render_text(x, 32, title, size=16, bold=True)
            + "".join(
                _render_text(x, 58 + 20 * row, text, color=color) for row, (text, color) in enumerate(lines)
            )
        )

    def describe_mcts(self) -> _Legend:
        tree = self.tree
        lines = [
            (f"Most visited path: {' '.join(map(str, tree.best_path)) or 'none'}", _PV_COLOR),
            (
                "Each box is a position, with the move that led to it. Moves are sorted by visits.",
                _TEXT_COLOR,
            ),
            (
                f"54% of 120 means 120 visits, in whose random games {tree.board.turn} (MAX) scored 54%.",
                _TEXT_COLOR,
            ),
            (
                "Each side revisits the moves that scored well for it, so their subtrees grow deeper.",
                _TEXT_COLOR,
            ),
        ]
        return f"MCTS, {tree.nodes[0].visits:,} simulations, drawn to depth {tree.depth}", lines

    def describe_minimax(self) -> _Legend:
        tree = self.tree
        pv = " ".join(map(str, tree.best_path)) or "none"
        lines = [
            (f"Best path: {pv}, worth {tree.nodes[0].label}", _PV_COLOR),
            (
                f"Values are for {tree.board.turn} (MAX), in the evaluation's units. Read from the top down.",
                _TEXT_COLOR,
            ),
            ("Each box is a position: the move that led to it, and the value backed up to it.", _TEXT_COLOR),
        ]
        if self.has_windows:
            lines += [
                (f"The window on arrival: MAX is already sure of {_ALPHA}, and MIN of {_BETA}.", _TEXT_COLOR),
                ("≤ and ≥ mark a value outside the window, which is only a bound.", _TEXT_COLOR),
            ]
        if tree.pruned:
            lines.append(("Dashed moves were cut: the search did not visit them.", _PRUNED_COLOR))
        name = _TITLES.get(tree.algorithm, sanitize_line(tree.algorithm))
        return f"{name}, depth {tree.depth}: {tree.visited:,} nodes visited, {tree.pruned:,} pruned", lines


def _render_box(node: TreeNode, x: int, y: int, width: int) -> str:
    fill = _PV_FILL if node.on_best_path else "#fff"
    stroke = _PV_COLOR if node.on_best_path else _SIDE_COLORS[node.ply % 2]
    stroke_width = 2 if node.on_best_path else 1
    return (
        f'<rect x="{x}" y="{y}" width="{width}" height="{_BOX_HEIGHT}" rx="4" fill="{fill}" '
        f'stroke="{stroke}" stroke-width="{stroke_width}"><title>{node.fen}</title></rect>'
    )


def _render_text(
    x: int,
    y: int,
    text: str,
    *,
    color: str = _TEXT_COLOR,
    size: int = 12,
    anchor: str = "",
    bold: bool = False,
) -> str:
    attributes = (f' text-anchor="{anchor}"' if anchor else "") + (' font-weight="bold"' if bold else "")
    return f'<text x="{x}" y="{y}" fill="{color}" font-size="{size}"{attributes}>{escape(text)}</text>'


def _estimate_width(text: str) -> int:
    return _CHARACTER_WIDTH * len(text) + 6
