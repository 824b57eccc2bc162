"""A tournament's standings as a self-contained web page without scripts."""

from crownhead.arena.reports.standings import TournamentResult
from crownhead.html_templates import render_template
from crownhead.text import replace_control_characters, sanitize_line


def render_standings_page(result: TournamentResult) -> str:
    min_elo = min(standing.elo_low for standing in result.standings)
    elo_range = max(standing.elo_high for standing in result.standings) - min_elo or 1
    return render_template(
        "crownhead.arena.reports",
        "standings.html",
        result=result,
        scale_description=describe_rating_scale(result),
        format_offset=lambda elo: f"{(elo - min_elo) / elo_range:.1%}",
        format_points=_format_points,
        sanitize=lambda text: replace_control_characters(sanitize_line(text)),
    )


def describe_rating_scale(result: TournamentResult) -> str:
    if result.on_level_scale:
        return "Ratings are on the scale of Crownhead's levels, where a random mover is 0."
    return "Ratings are relative: the mean of these players is 0."


def _format_points(points: float) -> str:
    return f"{int(points) or ''}½" if points % 1 else str(int(points))
