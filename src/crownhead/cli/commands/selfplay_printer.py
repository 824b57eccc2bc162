"""The move-by-move output of `crownhead selfplay --watch`."""

import sys
import time
from dataclasses import dataclass

from crownhead.arena import PlayedGame, Reply
from crownhead.arena.runner import ScheduledGame
from crownhead.cli.board_view import show_board
from crownhead.formats.pdn.node import format_move_number
from crownhead.rules import Board, Color
from crownhead.rules.board import get_board_rules, get_ply_offset


@dataclass
class GamePrinter:
    """A `GameObserver` that prints each move. On a terminal, it also draws the board and pauses."""

    delay_seconds: float

    def on_start(self, game: ScheduledGame) -> None:
        opening = " ".join(map(str, game.opening.move_stack)) or game.opening.fen()
        print(f"Game {game.round_number}, from {opening}")

    def on_move(self, board: Board, reply: Reply) -> None:
        if sys.stdout.isatty():
            print()
            show_board(board)
        move_number = format_move_number(len(board.move_stack) - 1, get_ply_offset(board.root()))
        # Scores are from Black's perspective, so that the sign does not alternate.
        score = reply.score if board.turn is Color.WHITE else reply.score and -reply.score
        print(f"{move_number} {reply.move}  ({score} for Black, depth {reply.depth})", flush=True)
        if sys.stdout.isatty():
            time.sleep(self.delay_seconds)

    def on_end(self, game: PlayedGame) -> None:
        print(f"{game.reason} ({get_board_rules(game.board).notation.format_result(game.result)}).")
