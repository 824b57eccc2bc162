"""The options that select a starting position from a game in a PDN file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options
from crownhead.cli.game_files import GameFile, report_problems
from crownhead.errors import InvalidArgumentError

if TYPE_CHECKING:
    from crownhead.pdn import Game
    from crownhead.rules import Board

Pdn = Annotated[Path | None, typer.Option("--pdn", help="Start from a game in this PDN file.")]
GameNumber = Annotated[int | None, typer.Option("--game", help="The game's number in the file, from 1.")]
At = Annotated[
    str | None,
    typer.Option(
        "--at",
        help="The position in the game: start, end, 12 (before move 12), or 12w or 12b (before that side's "
        "move 12). The default is end, but start for the diagram of a problem.",
    ),
]


@dataclass(frozen=True)
class StartPosition(options.Position):
    """An option group that specifies a position either directly or as a ply of a game in a file."""

    pdn: Pdn = None
    game: GameNumber = None
    at: At = None
    encoding: options.Encoding = None

    def create_board(self, *, problem_unsolved: bool = False) -> Board:
        """Return the position from `--pdn`, `--game` and `--at`, or else `--fen`, with `--moves` played.

        With `problem_unsolved`, `--at` defaults to `start` for a game from a set position.
        """
        from crownhead.rules import Board

        if self.pdn is None:
            if self.game is not None or self.at is not None:
                raise InvalidArgumentError("--game and --at need --pdn, which specifies the file")
            return super().create_board()
        if self.fen is not None:
            raise InvalidArgumentError("give the position with --fen or with --pdn, not both")
        number = 1 if self.game is None else self.game
        (game,) = report_problems(GameFile(self.pdn, self.encoding, self.explicit_variant).read_games(number))
        board = game.board()
        if self.explicit_variant not in (None, board.variant):
            raise InvalidArgumentError(f"game {number} is of the variant {board.variant}, not {self.variant}")
        is_problem = problem_unsolved and board != Board(variant=board.variant)
        return options.push_moves(
            replay_game(game, self.at or ("start" if is_problem else "end")), self.moves
        )


def replay_game(game: Game, at: str) -> Board:
    """Return the position of `game` that the `--at` value `at` names, with its move stack."""
    board = game.board()
    for move in game.moves[: _parse_at_option(game, at)]:
        board.push(move)
    return board


def _parse_at_option(game: Game, at: str) -> int:
    """Return the number of plies of `game` that precede the position `at`."""
    from crownhead.formats.pdn.node import format_move_number

    ply_count = len(game.moves)
    ply_offset = game.start_node.ply_offset
    value = at.strip().lower()
    if value in ("start", "0", "end"):
        return ply_count if value == "end" else 0
    match = re.fullmatch(r"([0-9]{1,6})\s*(w|b|\.\.\.|\.|)", value)
    if not match:
        raise InvalidArgumentError(f"--at must be start, end, or a move such as 12 or 12w, got {at!r}")
    move_number = int(match[1])
    if move_number < game.first_number and game.first_number > 1:
        raise InvalidArgumentError(f"--at {at} is before game {game.number} starts, at {game.first_number}")
    reply_suffix = game.rules.first_mover.opponent.name[0].lower()
    is_reply = match[2] in (reply_suffix, "...")
    ply = 2 * (move_number - game.first_number) + is_reply - ply_offset
    if ply > ply_count:
        end_label = format_move_number(ply_count, ply_offset, game.first_number)
        end_label = end_label.replace("...", reply_suffix).rstrip(".")
        raise InvalidArgumentError(
            f"--at {at} is past the end of game {game.number}, which is at {end_label}"
        )
    return max(ply, 0)
