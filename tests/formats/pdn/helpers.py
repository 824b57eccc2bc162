"""Helpers for tests that parse PDN."""

from crownhead.pdn import parse_games


def parse_single_game(text, **options):
    (game,) = parse_games(text, **options)
    return game


def parse_valid_game(text, **options):
    game = parse_single_game(text, **options)
    assert game.errors == []
    return game


def format_main_line(game):
    return " ".join(map(str, game.moves))
