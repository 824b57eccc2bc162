"""The Pydantic models and field types that several routers share."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from crownhead import search
from crownhead.errors import CrownheadError, IllegalMoveError
from crownhead.messages import create_message
from crownhead.review import expected_points
from crownhead.rules import Board, Color, Move
from crownhead.rules.board import get_board_rules
from crownhead.rules.illegal_moves import describe_outcome
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import get_rules
from crownhead.web.api.jumps import has_route_prefix

MAX_PLIES = 2000

Side = Literal["black", "white"]
SafePositiveInt = Annotated[int, Field(ge=1, le=2**53)]  # exactly representable in JavaScript
PlayerName = Annotated[str, Field(min_length=1, max_length=200)]
FILE_BODY_SCHEMA = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


class RequestModel(BaseModel):
    """The base class of requests. An unknown field is an error, so that a typo is not silently ignored."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class ResponseModel(BaseModel):
    """The base class of responses."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class PositionRequest(RequestModel):
    """A position with its move history, which the draw rules need."""

    fen: str | None = None
    """The position before `moves`, or null for the variant's starting position."""
    variant: str = "english"
    moves: Annotated[list[str], Field(max_length=MAX_PLIES)] = []

    def to_board(self) -> Board:
        board = Board(self.fen, get_rules(self.variant).name)
        for number, move in enumerate(self.moves, 1):
            try:
                board.push(move)
            except CrownheadError as error:
                # The user has just entered the last move, so its error needs no move number.
                if number == len(self.moves):
                    raise
                raise type(error)(create_message("move.at_number", number=str(number), cause=error)) from None
        return board


class PartialMoveRequest(PositionRequest):
    """A position in which a multiple jump may be partly entered."""

    through: list[int] = []
    """The squares of a partly entered jump. Only moves that start with them are considered."""

    def list_candidate_moves(self, board: Board) -> list[Move]:
        """Return the legal moves of `board` that start with `through`, or raise if there are none."""
        if not board.legal_moves:
            raise IllegalMoveError(create_message("error.no_move", outcome=describe_outcome(board.outcome())))
        rules = get_board_rules(board)
        moves = [move for move in board.legal_moves if has_route_prefix(move, self.through, rules)]
        if not moves:
            raise IllegalMoveError(f"no legal move starts with the squares {self.through}")
        return moves


class Score(ResponseModel):
    """A score for the side to move."""

    value: int | None
    """The evaluation in hundredths of a man, or null if the outcome is proven."""
    outcome: Literal["win", "loss", "draw"] | None
    plies: int | None
    """The distance to the end of the game, if it is known."""
    chance: float
    """The expected points, from 0 to 1."""

    @classmethod
    def from_score(cls, score: search.Score, rules: Rules) -> Self:
        points = expected_points(score, variant=rules.name)
        return cls(value=score.value, outcome=score.outcome, plies=score.plies, chance=round(points, 4))


class ScoredMove(ResponseModel):
    move: str
    score: Score


def to_side(color: Color) -> Side:
    return "black" if color is Color.BLACK else "white"


def to_color(side: Side) -> Color:
    return Color[side.upper()]
