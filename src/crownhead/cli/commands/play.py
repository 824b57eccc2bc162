"""`crownhead play`."""

import random
from typing import Annotated

import typer

from crownhead.cli import game_position, options
from crownhead.errors import InvalidArgumentError

_DEFAULT_LEVEL = 3


@options.expand_option_groups
def run_command(
    *,
    color: Annotated[
        str | None,
        typer.Option(
            "--color",
            "--colour",
            help="Your side: black, white, random, or both for two people. By default the side to move.",
        ),
    ] = None,
    level: Annotated[
        float | None,
        typer.Option(
            "--level",
            min=1,
            max=10,
            help="The skill level, from 1 (a small child can win) to 10. Fractions such as 2.5 are allowed. "
            "By default 3, or 10 with a limit such as --time.",
        ),
    ] = None,
    opponent: Annotated[
        str | None,
        typer.Option("--opponent", help="Play an agent's file.py, or any other player that match takes."),
    ] = None,
    start: game_position.StartPosition,
    limits: options.SearchLimits,
    settings: options.EngineSettings,
    evaluation_source: options.Eval = None,
    seed: options.Seed = None,
) -> None:
    """Play a game against the engine, in the terminal.

    Type a move such as 11-15, or one of the commands moves, hint, undo, level, draw, resign, save, board,
    flip, fen, new, help and quit. Enter alone plays the only legal move. Input may be piped.
    Only save! replaces a file that the current game did not write.

    The engine accepts a draw if it is losing, or if it is not ahead and at most 16 pieces remain.
    An agent's output is shown. If it forfeits, its traceback is shown, and undo continues the game.
    """
    from crownhead.cli.commands.play_opponents import LevelOpponent, PlayerOpponent
    from crownhead.cli.commands.play_session import PlaySession
    from crownhead.rules import Color
    from crownhead.search import Engine
    from crownhead.search.levels import MAX_LEVEL

    board = start.create_board()
    rng = random.Random(seed)
    colors_by_name = {
        "black": [Color.BLACK],
        "white": [Color.WHITE],
        "random": [rng.choice(list(Color))],
        "both": list(Color),
    }
    color_name = (color or str(board.turn)).lower()
    human_colors = colors_by_name.get(
        {"b": "black", "red": "black", "w": "white"}.get(color_name, color_name)
    )
    if human_colors is None:
        raise InvalidArgumentError(f"unknown colour {color!r}: choose {', '.join(colors_by_name)}")
    if opponent is not None and (level is not None or len(human_colors) > 1):
        raise InvalidArgumentError("--opponent cannot be combined with --level or --color both")
    limit = limits.to_limit()
    evaluation = options.load_eval_option(evaluation_source, board.variant)
    engine = Engine(evaluation=evaluation, seed=seed, **settings.to_kwargs(board.variant))
    engine.prepare(board.variant)
    if opponent is None:
        level = level or (MAX_LEVEL if limit else _DEFAULT_LEVEL)
        PlaySession(board, human_colors, engine, LevelOpponent(engine, level, limit, rng), rng).run()
        return
    with PlayerOpponent.open(opponent, limit, settings, board.variant, rng) as player_opponent:
        PlaySession(board, human_colors, engine, player_opponent, rng).run()
