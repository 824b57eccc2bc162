"""Bradley-Terry model: maximum-likelihood Elo ratings for many players, with Gaussian priors."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from crownhead.arena.ratings.pentanomial import MAX_ELO, Z_95, Elo

_LOGIT_PER_ELO = math.log(10) / 400
_UNANCHORED_PRIOR_STDDEV = 5000.0
_MIN_PRIOR_STDDEV = 1.0
_MAX_STEP_ELO = 200.0
_TOLERANCE_ELO = 1e-6
_MAX_ITERATIONS = 200


class GameScore(NamedTuple):
    """The score of one game between two player indices. `moves_digest` identifies duplicate games."""

    black_index: int
    white_index: int
    black_points: float
    moves_digest: str


def fit_ratings(player_count: int, scores: Iterable[GameScore], anchors: Mapping[int, Elo]) -> list[Elo]:
    """Return each player's rating on the scale of `anchors`, or with a mean of 0 if there are none.

    A draw counts as half a win and half a loss, so the intervals are conservative when draws are common.
    """
    games, points = _build_score_matrices(player_count, list(scores))
    prior_means = np.full(player_count, np.mean([elo.value for elo in anchors.values()]) if anchors else 0.0)
    prior_precisions = np.full(player_count, _UNANCHORED_PRIOR_STDDEV**-2)
    for index, elo in anchors.items():
        prior_means[index] = elo.value
        prior_precisions[index] = max((elo.high - elo.low) / (2 * Z_95), _MIN_PRIOR_STDDEV) ** -2
    ratings = prior_means.copy()
    for _ in range(_MAX_ITERATIONS):  # Newton's method, with a bounded step.
        expected = 1 / (1 + np.exp(_LOGIT_PER_ELO * (ratings - ratings[:, None])))
        likelihood_gradient = _LOGIT_PER_ELO * (points - games * expected).sum(axis=1)
        gradient = likelihood_gradient - prior_precisions * (ratings - prior_means)
        pair_information = _LOGIT_PER_ELO**2 * games * expected * (1 - expected)
        information = np.diag(pair_information.sum(axis=1) + prior_precisions) - pair_information
        step = np.linalg.solve(information, gradient)
        step_size = np.abs(step).max()
        if step_size < _TOLERANCE_ELO:
            break
        ratings += step * min(1, _MAX_STEP_ELO / step_size)
    covariance = np.linalg.inv(information)
    has_played = games.any(axis=1)
    if not anchors and has_played.any():
        centering = np.eye(player_count) - has_played / has_played.sum()
        ratings = centering @ ratings
        covariance = centering @ covariance @ centering.T
    margins = np.minimum(Z_95 * np.sqrt(np.diag(covariance)), MAX_ELO)
    # Rounding makes equal results tie regardless of summation order. Adding 0.0 removes negative zero.
    return [
        Elo(*(round(float(elo), 1) + 0.0 for elo in (rating, rating - margin, rating + margin)))
        for rating, margin in zip(ratings, margins, strict=True)
    ]


def _build_score_matrices(player_count: int, scores: list[GameScore]) -> tuple[np.ndarray, np.ndarray]:
    """Return the effective number of games and the row player's points, for each pair of players."""
    games, points, distinct_games = np.zeros((3, player_count, player_count))
    for black_index, white_index, black_points, _ in scores:
        games[black_index, white_index] += 1
        points[black_index, white_index] += black_points
        points[white_index, black_index] += 1 - black_points
    for black_index, white_index, _, _ in set(scores):
        distinct_games[black_index, white_index] += 1
    games = games + games.T
    distinct_games = distinct_games + distinct_games.T
    # Duplicate games add no evidence.
    points *= distinct_games / np.maximum(games, 1)
    # Each player gets up to one virtual draw, split among its opponents, so a perfect score is finite.
    opponent_counts = np.maximum((games > 0).sum(axis=1), 1)
    virtual_draws = (games > 0) / np.maximum(opponent_counts, opponent_counts[:, None])
    return distinct_games + virtual_draws, points + virtual_draws / 2
