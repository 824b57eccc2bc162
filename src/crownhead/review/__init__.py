"""Game review and problem solving."""

from crownhead.review.problems.duals import Dual
from crownhead.review.problems.solution import Flaw, Solution
from crownhead.review.problems.solver import solve_problem
from crownhead.review.reviewer import ReviewCancelledError, review_game
from crownhead.review.verdicts import ClaimProof, Dispute, GameReview, MoveReview
from crownhead.search.wdl_model import expected_points

__all__ = [
    "ClaimProof",
    "Dispute",
    "Dual",
    "Flaw",
    "GameReview",
    "MoveReview",
    "ReviewCancelledError",
    "Solution",
    "expected_points",
    "review_game",
    "solve_problem",
]
