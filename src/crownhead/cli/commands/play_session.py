"""The read-eval-print loop of `crownhead play`."""

import contextlib
import datetime
import os
import random
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from crownhead.cli.board_view import show_board
from crownhead.cli.commands.play_opponents import ForfeitError, LevelOpponent, Opponent
from crownhead.errors import CrownheadError, FileError, InvalidArgumentError, NoMoveToUndoError
from crownhead.formats.pdn.tags import IMPOSED_PLIES_TAG
from crownhead.pdn import Game, write_games
from crownhead.review.draw_offers import evaluate_draw_offer
from crownhead.review.position_evaluator import PositionEvaluator
from crownhead.rules import Board, Color
from crownhead.rules.board import get_board_rules, is_jump_forced
from crownhead.search import Engine, Limit
from crownhead.search.levels import LEVELS

_HELP_TEXT = """\
11-15, 22x15  play a move; a long jump may be 26x17x10 or just 26x10
moves         list the legal moves
hint          ask for the best move
undo          take back your last move
level N       change the level, from 1 to 10, such as 4 or 2.5
draw, resign  offer a draw, or give up
save [FILE]   write the game as PDN; save! replaces a file
board, flip   show the board, or turn it round
fen           show the position as text
new, quit     begin again, or leave"""
_HINT_LIMIT = Limit(time=1.0, nodes=1_000_000)


class _GameResult(NamedTuple):
    result: str  # such as "1-0"
    description: str


def _format_example_move(board: Board) -> str:
    """Return 11-15, or its equivalent for the side that moves first, in the variant's notation."""
    rules = get_board_rules(board)
    squares = (11, 15) if rules.first_mover is Color.BLACK else (22, 18)
    return rules.notation.format_move(tuple(map(rules.notation.convert_square, squares)), False)


class PlaySession:
    """An interactive session. `opponent` plays any colour that is not in `human_colors`."""

    def __init__(
        self,
        board: Board,
        human_colors: Sequence[Color],
        engine: Engine,
        opponent: Opponent,
        rng: random.Random,
    ) -> None:
        self._start_board = board
        self._board = board.copy()
        self._human_colors = human_colors
        self._engine = engine
        self._opponent = opponent
        self._rng = rng
        self._rules = get_board_rules(board)
        self._usage_hint = f"Type a move such as {_format_example_move(board)}, or help."
        self._is_flipped = human_colors[0] is Color.BLACK
        self._declared_result: _GameResult | None = None  # by resignation, forfeit or agreement
        self._saved_paths: list[Path] = []
        self._commands: dict[str, Callable[[], object]] = {
            "moves": self._list_moves,
            "hint": self._show_hint,
            "undo": self._undo_move,
            "draw": self._handle_draw_offer,
            "resign": self._handle_resignation,
            "board": self._show_position,
            "flip": self._flip_board,
            "fen": lambda: print(self._board.fen()),
            "new": self._start_new_game,
            "help": lambda: print(_HELP_TEXT),
            "?": lambda: print(_HELP_TEXT),
        }

    def run(self) -> None:
        """Execute input lines until `quit`, end of file or Ctrl-C."""
        if sys.stdin.isatty():
            with contextlib.suppress(ImportError):  # the Windows console has its own line editing
                import readline  # noqa: F401
        if len(self._human_colors) == 1:
            print(f"You play {self._human_colors[0]} against {self._opponent.full_name}.")
        print(self._usage_hint)
        try:
            self._advance_game()
            while (line := self._read_line()).lower() not in ("quit", "exit", "q"):
                try:
                    self._execute_line(line)
                except CrownheadError as error:
                    _print_wrapped(str(error))
        except EOFError:
            print()
        except KeyboardInterrupt:
            print()
            raise
        finally:
            if self._board.move_stack and not self._get_result():
                print(f"Left at {self._board.fen()}")

    def _read_line(self) -> str:
        line = input("> " if self._get_result() else f"{self._board.turn}> ")
        # Input that is piped on Windows may have a byte order mark, or be UTF-16.
        line = re.sub("[\0\ufeff\ufffd]", "", line).strip()
        if not sys.stdin.isatty():
            print(line)
        elif not line and len(self._board.legal_moves) == 1 and not self._get_result():
            return str(self._board.legal_moves[0])
        return line

    def _execute_line(self, line: str) -> None:
        command, argument = (*line.split(maxsplit=1), "", "")[:2]
        command = command.lower()
        if command in ("save", "save!"):
            self._save_game(argument.strip("\"'"), overwrite=command == "save!")
        elif command == "level":
            self._set_level(argument)
        elif line.lower() in self._commands:
            self._commands[command]()
        elif re.match(r"\d|\w[1-8]" if self._rules.notation.algebraic else r"\d", line):
            self._require_unfinished_game()
            # Accept a move number ("1. 11-15") and a space as the separator ("11 15").
            self._board.push(re.sub(r"(?<=\d)[\s,]+(?=\d)", "-", re.sub(r"^\d+\.+", "", line)))
            self._advance_game()
        elif line:
            print(f"{line[:40]!r} is neither a move nor a command. {self._usage_hint}")

    def _advance_game(self) -> None:
        """Play the opponent's move if it is to move, and show the position."""
        board = self._board
        if board.turn in self._human_colors or self._get_result():
            self._show_position()
            return
        sys.stdout.flush()
        try:
            move = self._opponent.choose(board)
        except ForfeitError as error:
            self._record_loss(f"{self._opponent.name} forfeits, as {error}")
            return
        except CrownheadError as error:  # the --eval function failed, so the game cannot continue
            print(f"error: {error}", file=sys.stderr)
            raise SystemExit(2) from error
        board.push(move)
        captured_squares = ", ".join(map(self._rules.notation.format_square, move.captured))
        capture_text = f", taking {captured_squares}" if captured_squares else ""
        self._show_position(f"{self._opponent.name} plays {move}{capture_text}.")

    def _show_position(self, message: str = "") -> None:
        print()
        show_board(self._board, flipped=self._is_flipped)
        if message:
            print(message)
        if game_result := self._get_result():
            result_text = self._rules.notation.format_result(game_result.result)
            print(f"{game_result.description} ({result_text}). You can save, undo, new or quit.")
        elif is_jump_forced(self._board):
            moves = self._board.legal_moves
            shortcut = " (Enter plays it)" if len(moves) == 1 and sys.stdin.isatty() else ""
            print(f"{self._board.turn} must jump: {' or '.join(map(str, moves))}{shortcut}.")

    def _get_result(self) -> _GameResult | None:
        outcome = self._board.outcome()
        return _GameResult(outcome.result(), str(outcome)) if outcome else self._declared_result

    def _require_unfinished_game(self) -> None:
        if game_result := self._get_result():
            raise InvalidArgumentError(f"The game is over. {game_result.description}.")

    def _list_moves(self) -> None:
        self._require_unfinished_game()
        _print_wrapped(" ".join(map(str, self._board.legal_moves)))

    def _show_hint(self) -> None:
        self._require_unfinished_game()
        result = self._engine.search(self._board, _HINT_LIMIT)
        print(f"Hint: {result.move} ({result.score}).")

    def _undo_move(self) -> None:
        """Retract a resignation or an agreed draw, or else the user's last move and its reply."""
        has_opponent_forfeited = self._board.turn not in self._human_colors
        if not self._declared_result or has_opponent_forfeited:
            ply_count = 1 if self._board.turn.opponent in self._human_colors else 2
            if len(self._board.move_stack) < ply_count:
                raise NoMoveToUndoError("You have no move to take back.")
            for _ in range(ply_count):
                self._board.pop()
        self._declared_result = None
        self._advance_game()

    def _handle_draw_offer(self) -> None:
        self._require_unfinished_game()
        if len(self._human_colors) == 1:
            # The policy's thresholds assume the default evaluation, so --eval is ignored here.
            evaluator = PositionEvaluator.from_engine(Engine(endgames=self._engine.endgames or False))
            is_accepted, reason = evaluate_draw_offer(self._board, self._human_colors[0].opponent, evaluator)
            if not is_accepted:
                print(f"{self._opponent.name} declines, and plays on: {reason}.")
                return
        self._declared_result = _GameResult("1/2-1/2", "Draw by agreement")
        self._show_position()

    def _handle_resignation(self) -> None:
        self._require_unfinished_game()
        self._record_loss(f"{self._board.turn} resigns")

    def _record_loss(self, reason: str) -> None:
        """End the game as a loss for the side to move."""
        winner = self._board.turn.opponent
        self._declared_result = _GameResult(self._rules.format_result(winner), f"{winner} wins: {reason}")
        self._show_position()

    def _flip_board(self) -> None:
        self._is_flipped = not self._is_flipped
        self._show_position()

    def _start_new_game(self) -> None:
        self._board = self._start_board.copy()
        self._declared_result = None
        self._saved_paths = []
        self._engine.new_game()
        self._opponent.start_game()
        self._advance_game()

    def _set_level(self, text: str) -> None:
        try:
            self._opponent = LevelOpponent(self._engine, float(text.replace(",", ".")), None, self._rng)
        except ValueError:
            level_list = "\n".join(f"{number:>4}  {level.name}" for number, level in LEVELS.items())
            raise InvalidArgumentError(
                f"You play {self._opponent.full_name}. Type level and a number in this range:\n{level_list}"
            ) from None
        print(f"You now play {self._opponent.full_name}.")

    def _save_game(self, file_name: str, overwrite: bool) -> None:
        now = datetime.datetime.now()
        if file_name:
            path = Path(os.path.expanduser(file_name))
        elif self._saved_paths:
            path = self._saved_paths[-1]
        else:
            path = Path(f"crownhead-{now:%Y%m%d-%H%M%S}.pdn")
        if os.path.isfile(path) and path.stat().st_size and not overwrite and path not in self._saved_paths:
            raise FileError(f"{path} exists. Choose another name, or replace it with: save! {path}")
        player_tags = {
            str(color): "Human" if color in self._human_colors else self._opponent.full_name
            for color in Color
        }
        game_result = self._get_result()
        tags = {
            "Event": "Crownhead game",
            "Date": f"{now:%Y.%m.%d}",
            **player_tags,
            "Result": game_result.result if game_result else "*",
            IMPOSED_PLIES_TAG: str(len(self._start_board.move_stack)),
        }
        write_games(path, [Game.from_board(self._board, tags)])
        self._saved_paths.append(path)
        print(f"Saved to {path}. Give it to play --pdn to go on from there.")


def _print_wrapped(text: str) -> None:
    """Print `text` wrapped to the terminal's width, without breaking a move at its hyphen."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for line in text.splitlines():
        print(textwrap.fill(line, width, break_on_hyphens=False, break_long_words=False))
