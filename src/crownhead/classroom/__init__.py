"""The textbook searches in plain Python, and tools to measure and draw them and your own.

Read `algorithms.py` first, and then `lessons.py` and `mcts.py`.
"""

from crownhead.classroom.checker import SearchCheck, check_search
from crownhead.classroom.leaf_evaluation import material
from crownhead.classroom.mcts import MctsNode, search_mcts
from crownhead.classroom.measurement import ALGORITHMS, LESSONS, Result, search
from crownhead.classroom.tracing import SearchTree, trace
from crownhead.classroom.tree_node import TreeNode

__all__ = [
    "ALGORITHMS",
    "LESSONS",
    "MctsNode",
    "Result",
    "SearchCheck",
    "SearchTree",
    "TreeNode",
    "check_search",
    "material",
    "search",
    "search_mcts",
    "trace",
]
