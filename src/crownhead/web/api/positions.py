"""Routes that need no search: legal moves, openings, diagrams and the server's configuration."""

from typing import Annotated, Literal, Self

from fastapi import APIRouter, Query
from starlette.responses import Response

from crownhead import __version__
from crownhead.book import ballot_table
from crownhead.book.ballots import ballots, list_numbered_ballots
from crownhead.collection.openings import identify_opening, list_named_ballots
from crownhead.formats.images import MEDIA_TYPES, render_image
from crownhead.formats.pdn.opening_names import NAMES_BY_MOVES
from crownhead.rules import Board, Color, Move
from crownhead.rules.board import get_board_rules, is_jump_forced
from crownhead.rules.illegal_moves import describe_outcome
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, VARIANTS, get_rules
from crownhead.search.levels import LEVELS
from crownhead.web.agents import BUILT_IN_PLAYERS
from crownhead.web.api.jumps import describe_capture_priority, list_landing_squares
from crownhead.web.api.models import PositionRequest, ResponseModel, Side, to_side
from crownhead.web.api.search_trees import MAX_TREE_DEPTH
from crownhead.web.api.translations import MessageInfo, serialize_message
from crownhead.web.middleware import MAX_IMPORT_BYTES, MAX_UPLOAD_BYTES
from crownhead.web.service import ServiceDependency

router = APIRouter()


class LevelInfo(ResponseModel):
    level: int
    name: str


class VariantInfo(ResponseModel):
    """The board geometry and the notation of a variant."""

    title: str
    first_mover: Side
    has_ballots: bool
    """Whether the three-move ballots of English checkers apply."""
    priority: str | None
    """A description of the capture priority, if the variant has one."""
    priority_message: MessageInfo | None
    limits_king_runs: bool
    """Whether a FEN may end in each side's count of consecutive king moves."""
    is_giveaway: bool
    """Whether the side that has no move wins."""
    size: int
    """The number of rows."""
    results: dict[str, str]
    """The variant's notation for each standard result."""
    names: list[str]
    """The name of each square, starting with square 1."""
    places: list[tuple[int, int]]
    """The row and column of each square, with Black at the top."""

    @classmethod
    def from_rules(cls, rules: Rules) -> Self:
        return cls(
            title=rules.title,
            first_mover=to_side(rules.first_mover),
            has_ballots=rules.has_same_moves(ENGLISH),
            priority=describe_capture_priority(rules),
            priority_message=serialize_message(describe_capture_priority(rules)),
            limits_king_runs=rules.limits_king_runs,
            is_giveaway=rules.blocked_side_wins,
            size=rules.grid.size,
            results={
                result: rules.notation.format_result(result)
                for result in map(rules.format_result, (*Color, None))
            },
            names=[*map(rules.notation.format_square, rules.grid.squares)],
            places=[*map(rules.notation.get_coordinates, rules.grid.squares)],
        )


class SetupResponse(ResponseModel):
    version: str
    variants: list[str]
    rules: dict[str, VariantInfo]
    levels: list[LevelInfo]
    agents: list[str]
    built_in_players: list[str]
    """Further values for the `agent` of a move request, such as `mcts,simulations=1000`."""
    max_upload_bytes: int
    max_import_bytes: int
    max_tree_depth: int


class MoveInfo(ResponseModel):
    notation: str
    route: tuple[int, ...]
    """The starting square and each landing square."""
    captured: tuple[int, ...]
    landings: list[list[int]] | None = None
    """The equivalent squares for each square of `route`. It is present only if a flying king has a choice."""

    @classmethod
    def from_move(cls, move: Move, rules: Rules) -> Self:
        move_info = cls(notation=str(move), route=move.squares, captured=move.captured)
        landing_squares = list_landing_squares(move, rules)
        if any(len(squares) > 1 for squares in landing_squares):
            move_info.landings = landing_squares
        return move_info


class OutcomeInfo(ResponseModel):
    winner: Side | None
    result: str
    text: str
    message: MessageInfo | None


class PositionResponse(ResponseModel):
    fen: str
    turn: Side
    pieces: dict[int, str]
    """The pieces by square: `b` or `w` for a man, and `B` or `W` for a king."""
    legal_moves: list[MoveInfo]
    must_jump: bool
    last_move: MoveInfo | None
    outcome: OutcomeInfo | None
    opening: str | None
    ballot: str | None


class OpeningInfo(ResponseModel):
    """A ballot or a named opening."""

    moves: list[str]
    name: str | None
    number: int | None = None
    """The American Checker Federation's ballot number."""

    @classmethod
    def from_english_moves(cls, moves: str, name: str | None) -> Self:
        numbered_ballots = list_numbered_ballots()
        number = numbered_ballots.index(moves) + 1 if moves in numbered_ballots else None
        return cls(moves=moves.split(), name=name, number=number)


@router.get("/setup")
async def get_setup(service: ServiceDependency) -> SetupResponse:
    """Return the server's version, variants, levels, agents and limits."""
    return create_setup(list(service.agents), BUILT_IN_PLAYERS)


def create_setup(agents: list[str], built_in_players: tuple[str, ...] = ()) -> SetupResponse:
    return SetupResponse(
        version=__version__,
        variants=list(VARIANTS),
        rules={name: VariantInfo.from_rules(rules) for name, rules in VARIANTS.items()},
        levels=[LevelInfo(level=number, name=level.name) for number, level in LEVELS.items()],
        agents=agents,
        built_in_players=list(built_in_players),
        max_upload_bytes=MAX_UPLOAD_BYTES,
        max_import_bytes=MAX_IMPORT_BYTES,
        max_tree_depth=MAX_TREE_DEPTH,
    )


# The handler is synchronous, because a variant's first request may block while its kernels compile.
@router.post("/position", response_model_exclude_unset=True)
def get_position(body: PositionRequest) -> PositionResponse:
    """Return the pieces, the legal moves and the opening of a position, and its outcome if it is terminal."""
    board = body.to_board()
    rules = get_board_rules(board)
    opening = identify_opening(board.root(), board.move_stack)
    outcome_info = None
    if outcome := board.outcome():
        winner = to_side(outcome.winner) if outcome.winner else None
        text = describe_outcome(outcome)
        outcome_info = OutcomeInfo(
            winner=winner, result=outcome.result(), text=text, message=serialize_message(text)
        )
    return PositionResponse(
        fen=board.fen(),
        turn=to_side(board.turn),
        pieces={square: piece.symbol() for square in rules.grid.squares if (piece := board.piece_at(square))},
        legal_moves=[MoveInfo.from_move(move, rules) for move in board.legal_moves],
        must_jump=is_jump_forced(board),
        last_move=MoveInfo.from_move(board.move_stack[-1], rules) if body.moves else None,
        outcome=outcome_info,
        opening=opening.name,
        ballot=opening.ballot,
    )


@router.get("/ballot")
async def get_random_ballot(service: ServiceDependency, variant: str = "english") -> OpeningInfo:
    """Return a random three-move ballot, or its equivalent in another variant."""
    return service.rng.choice(await get_ballots(service, variant))


@router.get("/ballots")
async def get_ballots(service: ServiceDependency, variant: str = "english") -> list[OpeningInfo]:
    """List the ballots of a variant. Only those of English checkers have names and numbers."""
    return await service.run_in_executor(list_ballots, get_rules(variant))


@router.get("/ballots/table")
async def get_ballot_table(service: ServiceDependency) -> tuple[ballot_table.Ballot, ...]:
    """Return the table of the 174 ballots of English checkers that `crownhead ballots` prints."""
    return await service.run_in_executor(ballot_table.load_ballot_table)


@router.get("/openings")
async def get_openings(service: ServiceDependency, variant: str = "english") -> list[OpeningInfo]:
    """List the named openings of a variant, followed by its ballots."""
    return await service.run_in_executor(list_openings, get_rules(variant))


def list_ballots(rules: Rules) -> list[OpeningInfo]:
    if rules is ENGLISH:
        return [
            OpeningInfo.from_english_moves(str(opening.ballot), opening.name)
            for opening in list_named_ballots()
        ]
    return [
        OpeningInfo(moves=[*map(str, board.move_stack)], name=None) for board in ballots(variant=rules.name)
    ]


def list_openings(rules: Rules) -> list[OpeningInfo]:
    names_by_moves = NAMES_BY_MOVES if rules is ENGLISH else {}
    named_openings = [OpeningInfo.from_english_moves(moves, name) for moves, name in names_by_moves.items()]
    return named_openings + [ballot for ballot in list_ballots(rules) if ballot not in named_openings]


@router.get("/diagram", response_class=Response)
def get_diagram(
    fen: str | None = None,
    variant: str = "english",
    image_format: Annotated[Literal["svg", "png"], Query(alias="format")] = "svg",
    size: int = 640,
    flipped: bool = False,
) -> Response:
    """Return an image of a position, `size` pixels wide. Black is at the top unless `flipped` is true."""
    content = render_image(Board(fen, get_rules(variant).name), image_format, size=size, flipped=flipped)
    return Response(content, media_type=MEDIA_TYPES[image_format])
