"""The route that traces minimax, alpha-beta or MCTS for the Learn view."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request
from pydantic import Field

from crownhead import classroom
from crownhead.classroom.leaf_evaluation import MAX_DEPTH, format_value
from crownhead.classroom.mcts import DEFAULT_SIMULATIONS
from crownhead.evaluation import Heuristics
from crownhead.rules.variants import get_rules
from crownhead.web.api.connections import cancel_on_disconnect
from crownhead.web.api.models import PositionRequest, ResponseModel
from crownhead.web.service import ServiceDependency

MAX_TREE_DEPTH = 4
_MAX_SIMULATIONS = 2000

router = APIRouter()


class SearchTreeRequest(PositionRequest):
    depth: Annotated[int, Field(ge=1, le=MAX_TREE_DEPTH)] = 3
    algorithm: Literal["minimax", "alphabeta", "mcts"] = "alphabeta"
    evaluation: Literal["heuristics", "material"] = "heuristics"
    simulations: Annotated[int, Field(ge=1, le=_MAX_SIMULATIONS)] = DEFAULT_SIMULATIONS
    """The number of simulations of `mcts`, which ignores `depth` and `evaluation`."""


class SearchTreeNode(ResponseModel):
    """A visited node. Values are for the side to move at the root."""

    parent: int | None
    """The index of the parent node, or null for the root."""
    ply: int
    move: str | None
    fen: str
    value: int | None
    label: str
    alpha: str | None
    """The lower bound on entry to the node, or null if there is none."""
    beta: str | None
    """The upper bound on entry to the node, or null if there is none."""
    cut: bool
    on_best_path: bool
    visits: int | None
    """The number of simulations through the node, for `mcts`. `value` is then the percentage of points."""


class Simulation(ResponseModel):
    node: int
    """The index of the node at which the random game began."""
    points: float
    """The result for the side to move at the root: 1, 0.5 or 0."""


class SearchTree(ResponseModel):
    nodes: list[SearchTreeNode]
    """The nodes in the order in which they were visited."""
    pruned: int
    """The number of nodes of the full minimax tree that were not visited."""
    simulations: list[Simulation]
    """The simulations of `mcts`, in order."""


@router.post("/tree")
async def get_search_tree(
    body: SearchTreeRequest, request: Request, service: ServiceDependency
) -> SearchTree:
    """Return the tree of a minimax, alpha-beta or Monte Carlo tree search."""
    return await cancel_on_disconnect(request, service.run_in_executor(_trace_search, body))


def _trace_search(body: SearchTreeRequest) -> SearchTree:
    evaluation = (
        Heuristics.default(get_rules(body.variant).name)
        if body.evaluation == "heuristics"
        else classroom.material
    )
    trace = classroom.trace(
        body.to_board(),
        MAX_DEPTH if body.algorithm == "mcts" else body.depth,
        algorithm=body.algorithm,
        evaluation=evaluation,
        simulations=body.simulations,
    )
    return SearchTree(
        nodes=[_serialize_node(node) for node in trace.nodes],
        pruned=trace.pruned,
        simulations=[Simulation(node=index, points=points) for index, points in trace.simulations],
    )


def _serialize_node(node: classroom.TreeNode) -> SearchTreeNode:
    return SearchTreeNode(
        parent=node.parent,
        ply=node.ply,
        move=str(node.move) if node.move else None,
        fen=node.fen,
        value=None if node.value is None else round(node.value),
        label=node.label,
        alpha=None if node.alpha is None else format_value(node.alpha),
        beta=None if node.beta is None else format_value(node.beta),
        cut=node.cut,
        on_best_path=node.on_best_path,
        visits=node.visits,
    )
