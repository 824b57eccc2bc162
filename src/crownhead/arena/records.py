"""The parts of a game record that matches, tournaments and self-play share."""

from collections.abc import Mapping

from crownhead.arena.game import PlayedGame
from crownhead.arena.runner import ScheduledGame
from crownhead.formats.pdn.tags import IMPOSED_PLIES_TAG
from crownhead.pdn import Game
from crownhead.rules import Board
from crownhead.storage.journal import compute_digest
from crownhead.text import sanitize_line


def create_result_tags(
    event_name: str, player_names: tuple[str, ...], game: ScheduledGame, played_game: PlayedGame
) -> dict[str, str]:
    """Return the PDN tags that identify `game` and give its result and termination."""
    return {
        "Event": event_name,
        "Round": str(game.round_number),
        "Black": sanitize_line(player_names[game.black_index]),
        "White": sanitize_line(player_names[game.white_index]),
        "Result": played_game.result,
        "Forfeit" if played_game.forfeited else "Termination": sanitize_line(played_game.reason),
    }


def format_pdn(game: PlayedGame, tags: Mapping[str, str], **trailing_tags: str) -> str:
    """Return `game` as PDN, with `tags`, the length of its opening, and `trailing_tags` in that order."""
    return str(Game.from_board(game.board, {**tags, IMPOSED_PLIES_TAG: game.opening_plies, **trailing_tags}))


def compute_moves_digest(board: Board) -> str:
    """Return a digest of the starting position and moves of `board`, which detects duplicate games."""
    return compute_digest(" ".join([board.root().fen(), *map(str, board.move_stack)]))
