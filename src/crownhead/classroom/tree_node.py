"""The node type of a traced search."""

from dataclasses import dataclass
from typing import Literal

from crownhead.classroom.leaf_evaluation import format_value
from crownhead.rules import Move


@dataclass(frozen=True)
class TreeNode:
    """A position in a `SearchTree`. Values are for MAX, the side to move at the root."""

    parent: int | None
    """The parent's index in `SearchTree.nodes`, or None at the root."""
    ply: int
    """The distance from the root. MAX moves at even plies."""
    move: Move | None
    """The move from the parent to this node."""
    fen: str
    """The position."""
    alpha: float | None
    """The lower bound of the window on entry, or None for minus infinity."""
    beta: float | None
    """The upper bound of the window on entry, or None for infinity."""
    value: float | None
    """The evaluation of a leaf or the backed-up value, or None if the node was pruned. For MCTS, it is the
    percentage of the points that MAX scored in the simulations through the node."""
    bound: Literal["exact", "lower", "upper"]
    """Whether `value` is exact, a lower bound or an upper bound."""
    on_best_path: bool
    """Whether the node is on the principal variation."""
    visits: int | None = None
    """The number of MCTS simulations through the node, or None for another algorithm."""

    @property
    def cut(self) -> bool:
        """Whether the search pruned this node."""
        return self.value is None

    @property
    def label(self) -> str:
        """The formatted value, such as `+12`, `≤ -3`, `win in 3`, or `54% of 120` with the visits of MCTS."""
        if self.visits is not None:
            return f"{self.value}% of {self.visits:,}"
        prefix = {"exact": "", "lower": "≥ ", "upper": "≤ "}[self.bound]
        return "cut" if self.value is None else prefix + format_value(self.value)
