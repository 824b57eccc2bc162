"""Players, the game loop, matches and tournaments, and ratings."""

from crownhead.arena.agents.player import AgentPlayer
from crownhead.arena.game import PlayedGame, Player, PlayerFaultError, Reply, Usage, Verdict, play_game
from crownhead.arena.matches import match
from crownhead.arena.opening_files import read_openings
from crownhead.arena.players.engine import EnginePlayer
from crownhead.arena.players.hub import HubPlayer
from crownhead.arena.players.mcts import MctsPlayer
from crownhead.arena.players.parsing import parse_player
from crownhead.arena.players.random_player import RandomPlayer
from crownhead.arena.ratings.gauntlet import Rating, rate
from crownhead.arena.ratings.pentanomial import Sprt
from crownhead.arena.reports.match_result import MatchResult
from crownhead.arena.reports.standings import Standing, TournamentResult
from crownhead.arena.tournaments import tournament
from crownhead.book.ballots import ballots

__all__ = [
    "AgentPlayer",
    "EnginePlayer",
    "HubPlayer",
    "MatchResult",
    "MctsPlayer",
    "PlayedGame",
    "Player",
    "PlayerFaultError",
    "RandomPlayer",
    "Rating",
    "Reply",
    "Sprt",
    "Standing",
    "TournamentResult",
    "Usage",
    "Verdict",
    "ballots",
    "match",
    "parse_player",
    "play_game",
    "rate",
    "read_openings",
    "tournament",
]
