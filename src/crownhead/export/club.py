"""A club's own games and problems, read and checked for an exported site."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from crownhead.errors import FileError, InvalidArgumentError
from crownhead.formats.pdn.tags import PUZZLE_FORMAT_TAG, PUZZLE_FORMAT_VERSION
from crownhead.pdn import Game, Node, Problem, read_games
from crownhead.review.annotations import is_marked_as_mistake
from crownhead.review.parse_errors import get_parse_errors
from crownhead.rules import Board
from crownhead.rules.ruleset import Rules
from crownhead.web.api.game_trees import GameTree, serialize_game

_logger = logging.getLogger(__name__)


class Club(BaseModel):
    """The published games and problems. A problem has the format of a puzzle, but needs no grade."""

    games: list[GameTree]
    problems: list[GameTree]


def read_club(
    variants: Sequence[Rules],
    games_path: Path | None,
    problems_path: Path | None,
    encoding: str | None = None,
) -> Club:
    """Read both files. A game whose tags name no variant is of the first of `variants`.

    Raises:
        FileError: A file has no game, or has one that is faulty or whose variant is not in `variants`.
    """
    club = Club(games=[], problems=[])
    for path, trees in ((games_path, club.games), (problems_path, club.problems)):
        if path is None:
            continue
        for game in _read_valid_games(path, variants, encoding):
            try:
                trees.append(
                    _serialize_whole_game(game if trees is club.games else _create_puzzle(game, path))
                )
            except InvalidArgumentError as error:
                raise FileError(_locate_message(path, game, str(error))) from None
        if not trees:
            raise FileError(f"{path} has no games: expected PDN, such as 1. 11-15 23-19")
    return club


def _locate_message(path: Path, game: Game, message: str) -> str:
    return f"{path}: {Problem(game.number, game.line, message)}"


def _read_valid_games(path: Path, variants: Sequence[Rules], encoding: str | None) -> Iterator[Game]:
    for game in read_games(path, encoding=encoding, variant=variants[0].name):
        if errors := get_parse_errors(game):
            raise FileError(f"{path}: {errors[0]}")
        if game.rules not in variants:
            message = f"its variant is {game.rules.name}, which is not among the exported variants"
            raise FileError(_locate_message(path, game, message))
        for warning in game.warnings:
            _logger.warning("warning: %s: %s", path, warning)
        yield game


def _serialize_whole_game(game: Game) -> GameTree:
    tree = serialize_game(game)
    if tree.partial:
        raise InvalidArgumentError("it has a new set-up among its moves: split it into two games")
    tree.tags.setdefault("Result", "*")
    return tree


def _create_puzzle(game: Game, path: Path) -> Game:
    """Modify `game` into a puzzle, in which the solver moves first and has only correct moves."""
    if game.moves and game.winner is game.root.turn.opponent:
        game = _skip_first_move(game)
    if not game.moves:
        raise InvalidArgumentError("it has no solution: write the solution as its moves")
    if game.result == "*":
        _logger.warning("warning: %s", _locate_message(path, game, "it has no result, so the task is to win"))
        game.tags["Result"] = game.rules.format_result(game.root.turn)
    nodes: list[Node] = [game.root]
    for node in nodes:
        if node.turn is game.root.turn:
            node.variations[1:] = [child for child in node.variations[1:] if not is_marked_as_mistake(child)]
        nodes += node.variations
    game.tags[PUZZLE_FORMAT_TAG] = str(PUZZLE_FORMAT_VERSION)
    return game


def _skip_first_move(game: Game) -> Game:
    """Return the game that starts after the first move of `game`, and shares its later nodes."""
    first_node = game.root.variations[0]
    later_game = Game.from_board(Board(first_node.board().fen(), game.rules.name), game.tags)
    later_game.number = game.number
    later_game.line = game.line
    later_game.root.comment = game.root.comment
    later_game.root.variations = first_node.variations
    return later_game
