"""The classification of moves, which Python and the exported site both call.

A score is passed as its *key*: an integer that orders as `Score` does. An estimate has the key
`2 * value + 1`, a proven draw 0, a win `_MIN_WIN_KEY` or more, and a loss the negated key of that win.
Costs are in expected points: a win is 1 and a draw is 0.5.
"""

import math
from typing import Literal, NamedTuple, get_args

from crownhead.jit.shared import shared
from crownhead.search import Score
from crownhead.search.wdl_model import LOSS_THRESHOLD, WdlModel, compute_estimate_points, predict_wdl_sign

Verdict = Literal["imposed", "forced", "best", "good", "inaccuracy", "mistake", "losing"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
_BEST, _GOOD, _INACCURACY, _MISTAKE, _LOSING = range(VERDICTS.index("best"), len(VERDICTS))

# The results of `classify_retry`.
RETRY_VOID, RETRY_BEST, RETRY_WRONG, RETRY_UNCONFIRMED, RETRY_GOOD = range(5)

INACCURACY_THRESHOLD = 0.05
MISTAKE_THRESHOLD = 0.2
_LOST_PIECE_COST = MISTAKE_THRESHOLD / 2  # the minimum cost of each piece lost without compensation
_COMPRESSED_UNIT_COST = 0.2  # the cost of a drop of 1 in `_compress_score`
_MIN_CLAIM_ERROR = 0.4  # for a claimed result to be disputed
_MIN_SCORE_DROP = 50  # with a smaller drop, a lost piece is probably regained later
_MAN_VALUE = 100
_DECISIVE_VALUE = 300

_DRAW_KEY = 0
_MIN_WIN_KEY = 1 << 30  # a win at an unknown distance
_MAX_WIN_KEY = 1 << 31  # a win in n plies has the key `_MAX_WIN_KEY - n`


class Classification(NamedTuple):
    """The result of `classify_move`. `verdict_index` is an index into `VERDICTS`."""

    verdict_index: int
    is_alternative_better: bool
    loss: float
    cost: float
    is_only_move: bool


@shared
def _encode_estimate(value: int) -> int:
    return 2 * value + 1


def encode_score(score: Score) -> int:
    """Return the key of `score`."""
    if score.value is not None:
        return _encode_estimate(score.value)
    if score.outcome == "draw":
        return _DRAW_KEY
    win_key = _MIN_WIN_KEY if score.plies is None else _MAX_WIN_KEY - score.plies
    return win_key if score.outcome == "win" else -win_key


@shared
def _is_estimate(key: int) -> bool:
    return key != _DRAW_KEY and abs(key) < _MIN_WIN_KEY


@shared
def _get_estimate(key: int) -> int:
    """Return the value of an estimate, or 0 for a proven outcome."""
    return key >> 1 if _is_estimate(key) else 0


@shared
def _get_outcome_sign(key: int) -> int:
    """Return 1 for a proven win, -1 for a proven loss, and otherwise 0."""
    return int(key >= _MIN_WIN_KEY) - int(key <= -_MIN_WIN_KEY)


@shared
def compute_points(key: int, model: WdlModel) -> float:
    """Return the expected points of the score `key`."""
    if _is_estimate(key):
        return compute_estimate_points(_get_estimate(key), model)
    return (1 + _get_outcome_sign(key)) / 2


@shared
def is_key_better(key: int, other: int) -> bool:
    """Return whether the score `key` exceeds `other`.

    An estimate of 0 ties with a proven draw, and equal outcomes tie if either has no distance to mate.
    """
    if _get_outcome_sign(key) == _get_outcome_sign(other) and min(abs(key), abs(other)) == _MIN_WIN_KEY:
        return False
    return key > other and not (key == _encode_estimate(0) and other == _DRAW_KEY)


@shared
def _compress_score(key: int, other: int) -> float:
    """Return `asinh` of the score `key` in men: the first man adds 0.9, the second 0.6, the third 0.4.

    A proven win counts as `_DECISIVE_VALUE`, or as the estimate `other` if larger. A loss is symmetric.
    """
    sign = _get_outcome_sign(key)
    value = sign * max(_DECISIVE_VALUE, sign * _get_estimate(other)) if sign else _get_estimate(key)
    return math.asinh(value / _MAN_VALUE)


@shared
def compute_cost(best: int, played: int, model: WdlModel) -> float:
    """Return the loss in expected points, or the cost of the drop in compressed score if that is larger."""
    loss = max(0.0, compute_points(best, model) - compute_points(played, model))
    if not (_is_estimate(best) or _is_estimate(played)):
        return loss
    return max(loss, _COMPRESSED_UNIT_COST * (_compress_score(best, played) - _compress_score(played, best)))


@shared
def is_piece_loss_penalized(played: int, alternative: int, model: WdlModel) -> bool:
    """Return whether the pieces that a move loses, beyond those that `alternative` loses, add to its cost.

    They do if they have no compensation in a decided game, where the expected points are saturated.
    """
    is_lost = predict_wdl_sign(compute_points(alternative, model)) < 0
    is_won = predict_wdl_sign(compute_points(played, model)) > 0
    if not (is_lost or is_won):
        return False
    if _is_estimate(played) and _is_estimate(alternative):
        return _get_estimate(alternative) - _get_estimate(played) >= _MIN_SCORE_DROP
    if _get_outcome_sign(played) < 0:
        # In a lost position, a sacrifice is justified only if it delays the loss.
        return not is_key_better(played, alternative)
    return is_key_better(alternative, played)


@shared
def select_verdict_index(best_points: float, points: float, cost: float) -> int:
    """Return the verdict of a move that has the expected `points`, where the best move has `best_points`."""
    loss = best_points - points
    if loss >= INACCURACY_THRESHOLD and points < LOSS_THRESHOLD <= best_points:
        return _LOSING
    cost = max(cost, loss)
    return _MISTAKE if cost >= MISTAKE_THRESHOLD else _INACCURACY if cost >= INACCURACY_THRESHOLD else _GOOD


@shared
def classify_move(played: int, alternative: int, lost_piece_count: int, model: WdlModel) -> Classification:
    """Classify a move with the score `played`, where the best other move has the score `alternative`."""
    is_alternative_better = lost_piece_count > 0 or is_key_better(alternative, played)
    best = alternative if is_alternative_better else played
    points = compute_points(played, model)
    other_points = compute_points(alternative, model)
    best_points = other_points if is_alternative_better else points
    cost = min(1.0, max(compute_cost(best, played, model), lost_piece_count * _LOST_PIECE_COST))
    changes_result = predict_wdl_sign(points) != predict_wdl_sign(other_points)
    return Classification(
        select_verdict_index(best_points, points, cost) if is_alternative_better else _BEST,
        is_alternative_better,
        max(0.0, best_points - points),
        cost,
        changes_result and points - other_points >= MISTAKE_THRESHOLD,
    )


@shared
def is_decided_for_accuracy(played: int, alternative: int, best: int) -> bool:
    """Return whether the mover is lost or has several wins, in which case only a marked move counts."""
    is_lost = best <= _encode_estimate(-_DECISIVE_VALUE)
    return is_lost or min(played, alternative) >= _encode_estimate(_DECISIVE_VALUE)


@shared
def compute_accuracy(cost: float) -> float:
    """Return the accuracy of one move, which is 100 without `cost` and halves with each inaccuracy."""
    return 100 * math.pow(0.5, cost / INACCURACY_THRESHOLD)


@shared
def compute_claim_error(points: float, claimed_points: float) -> float:
    """Return the error of a claimed result in expected points, or 0 if it is too small to dispute."""
    error = abs(points - claimed_points)
    return error if error >= _MIN_CLAIM_ERROR else 0.0


@shared
def classify_retry(answer: float, mistake: float, best: float, reviewed_best: float, is_best: bool) -> int:
    """Return the `RETRY_` code of a second attempt at a marked move.

    Args:
        answer: The expected points of the attempted move, from a new search.
        mistake: Those of the marked move.
        best: Those of the review's best move.
        reviewed_best: The expected points of the best move according to the review.
        is_best: Whether the attempted move is the review's best move.
    """
    # The review backs up scores from later moves, so it can detect a mistake beyond this search's horizon.
    is_mistake_confirmed = max(answer, best) - mistake >= INACCURACY_THRESHOLD
    if not is_mistake_confirmed and best < reviewed_best - INACCURACY_THRESHOLD:
        return RETRY_VOID
    if is_best:
        return RETRY_BEST
    if answer < best - INACCURACY_THRESHOLD or (
        is_mistake_confirmed and answer < mistake + INACCURACY_THRESHOLD
    ):
        return RETRY_WRONG
    return RETRY_GOOD if is_mistake_confirmed else RETRY_UNCONFIRMED
