"""The JSON form of a game tree: a flat list of nodes, each with the index of its parent."""

from typing import Annotated

from pydantic import Field

from crownhead import pdn
from crownhead.errors import CrownheadError, InvalidArgumentError
from crownhead.formats.pdn.tags import is_extended_result, normalize_result
from crownhead.messages import create_message
from crownhead.rules import Board
from crownhead.rules.board import get_board_position, get_board_rules
from crownhead.rules.variants import get_rules
from crownhead.web.api.models import RequestModel

MAX_NODES = 10_000
_ANNOTATION_FIELDS = ("mark", "nags", "comment", "starting_comment", "closing_comment")
_Nags = list[Annotated[int, Field(ge=0, le=999_999_999)]]


class GameNode(RequestModel):
    """A move with its annotations."""

    parent: int | None = None
    """The index of an earlier node, or null for a first move."""
    move: str
    mark: Annotated[str, Field(pattern=r"^([!?]*|\([!?]+\))$")] = ""
    """A move annotation, such as `!` or `??`."""
    nags: _Nags = Field(default=[])
    """The numeric annotation glyphs."""
    comment: str = ""
    starting_comment: str = ""
    closing_comment: str = ""


class GameTree(RequestModel):
    """A game with its variations. Of the nodes that share a parent, the first is the main line."""

    fen: str | None = None
    """The root position, or null for the variant's starting position."""
    variant: str = "english"
    tags: dict[str, str] = Field(default={})
    first_number: int = Field(default=1, ge=1, le=999_999)
    """The move number of the first move."""
    comment: str = ""
    nags: _Nags = Field(default=[])
    nodes: list[GameNode] = Field(default=[], max_length=MAX_NODES)
    partial: bool = False
    """Whether the game continues from a new setup, which the tree omits."""


def serialize_game(game: pdn.Game) -> GameTree:
    board = game.board()
    is_partial = False
    nodes: list[GameNode] = []
    queue: list[tuple[int | None, pdn.Node]] = [(None, child) for child in game.root.variations]
    for parent_index, node in queue:
        if len(nodes) == MAX_NODES:
            raise InvalidArgumentError(create_message("error.too_many_moves", limit=MAX_NODES))
        if node.move is None:
            is_partial = True
            continue
        queue += [(len(nodes), child) for child in node.variations]
        annotations = {name: getattr(node, name) for name in _ANNOTATION_FIELDS}
        nodes.append(GameNode(parent=parent_index, move=str(node.move), **annotations))
    is_start_position = get_board_position(board) == get_board_rules(board).start_position
    return GameTree(
        fen=None if is_start_position else board.fen(),
        variant=board.variant,
        tags=_serialize_tags(game),
        first_number=game.first_number,
        comment=game.root.comment,
        nags=list(game.root.nags),
        nodes=nodes,
        partial=is_partial,
    )


def deserialize_game(tree: GameTree, *, skip_illegal: bool = False, fill_result: bool = True) -> pdn.Game:
    """Return `tree` as a game, validating every move.

    `skip_illegal` drops an illegal move and its descendants instead of raising. With `fill_result`, a game
    that has no result but ends in a terminal position gets that position's result.
    """
    game = pdn.Game.from_board(Board(tree.fen, get_rules(tree.variant).name), tree.tags)
    game.root.comment = tree.comment
    game.root.nags = tuple(tree.nags)
    game.first_number = tree.first_number
    nodes_by_index: dict[int | None, pdn.Node] = {None: game.root}
    for index, node in enumerate(tree.nodes):
        try:
            if node.parent not in nodes_by_index:
                raise InvalidArgumentError(f"parent must be the index of an earlier node, got {node.parent}")
            child = nodes_by_index[index] = nodes_by_index[node.parent].add_variation(node.move)
        except CrownheadError as error:
            if skip_illegal:
                continue
            raise type(error)(f"nodes.{index}: {error}") from None
        child.mark = node.mark
        child.nags = tuple(node.nags)
        child.comment = node.comment
        child.starting_comment = node.starting_comment
        child.closing_comment = node.closing_comment
    result_text = game.tags.get("ResultText", "")
    if is_extended_result(result_text) and normalize_result(result_text) == game.result:
        game.tags["Result"] = game.tags.pop("ResultText")
    if fill_result and game.tags["Result"] == "*" and (outcome := game.final_board().outcome()):
        game.tags["Result"] = outcome.result()
    if "PlyCount" in game.tags:
        game.tags["PlyCount"] = str(len(game.moves))
    return game


def _serialize_tags(game: pdn.Game) -> dict[str, str]:
    """Return the tags with `Result` normalized. An extended result (a plus draw) moves to `ResultText`."""
    if game.result == "*":
        return game.tags
    result_text = game.tags["Result"]
    extended_tags = {"ResultText": result_text} if is_extended_result(result_text) else {}
    return game.tags | {"Result": game.result} | extended_tags
