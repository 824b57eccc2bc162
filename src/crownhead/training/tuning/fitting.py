"""Fitting heuristic weights by logistic regression on TD(lambda) targets.

A position's expected result is the logistic function of its weighted sum. The game's result is a noisy target
for that. As in Arthur Samuel's checkers program, the target therefore also includes the evaluations of later
positions.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crownhead.training.tuning.game_generator import TrainingSample

Array = NDArray[np.float64]

_TD_LAMBDA = 0.9  # The fraction of a position's target that comes from beyond the next position.
_TD_ITERATIONS = 12
_MAX_NEWTON_STEPS = 30
_TOLERANCE = 1e-10
_PRIOR_POSITION_COUNT = 20.0  # L2 regularization, equivalent to this many positions that imply a weight of 0.


def fit_weights(samples: Sequence[TrainingSample], weights: Array) -> Array:
    """Return the fitted weights in log-odds, alternating between TD targets and regression from `weights`."""
    features = concatenate_features(samples)
    for _ in range(_TD_ITERATIONS):
        weights = _fit_logistic_regression(features, _compute_targets(samples, weights), weights)
    return weights


def compute_ablation_errors(samples: Sequence[TrainingSample], weights: Array) -> list[float]:
    """Return, for each feature, the fraction that it removes of the error of a fit without it.

    The result is from 0 to 1. A ratio to the full fit's error would be unbounded, because TD targets consist
    mostly of that fit's own predictions.
    """
    features = concatenate_features(samples)
    targets = _compute_targets(samples, weights)
    baseline_error = max(_compute_mean_error(features, targets, weights), _TOLERANCE)
    error_fractions = []
    for index in range(len(weights)):
        other_features = np.delete(features, index, axis=1)
        other_weights = _fit_logistic_regression(other_features, targets, np.delete(weights, index))
        error = _compute_mean_error(other_features, targets, other_weights)
        error_fractions.append(1 - baseline_error / max(error, baseline_error))
    return error_fractions


def concatenate_features(samples: Sequence[TrainingSample]) -> Array:
    return np.concatenate([sample.features for sample in samples])


def _compute_targets(samples: Sequence[TrainingSample], weights: Array) -> Array:
    reversed_targets = []
    for sample in reversed(samples):
        target = sample.result
        for prediction in reversed(_apply_sigmoid(sample.features @ weights).tolist()):
            reversed_targets.append(target)
            target = _TD_LAMBDA * target + (1 - _TD_LAMBDA) * prediction
    return np.array(reversed_targets[::-1])


def _fit_logistic_regression(features: Array, targets: Array, weights: Array) -> Array:
    """Minimize the regularized log loss by Newton's method, starting from `weights`."""
    # The penalty scales with each feature's mean square, so that the fit does not depend on a feature's unit.
    mean_squares = np.square(features).sum(axis=0) / max(len(features), 1)
    penalties = _PRIOR_POSITION_COUNT * np.where(mean_squares > 0, mean_squares, 1) / 4

    def compute_loss(candidate: Array) -> float:
        logits = features @ candidate
        return float((np.logaddexp(0, logits) - targets * logits).sum() + penalties @ candidate**2 / 2)

    for _ in range(_MAX_NEWTON_STEPS):
        predictions = _apply_sigmoid(features @ weights)
        gradient = features.T @ (predictions - targets) + penalties * weights
        hessian = (features.T * (predictions * (1 - predictions))) @ features + np.diag(penalties)
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient <= _TOLERANCE * len(features):
            break
        current_loss = compute_loss(weights)
        while compute_loss(weights - step) > current_loss:  # Backtracking: a full step can overshoot.
            step /= 2
        weights = weights - step
    return weights


def _compute_mean_error(features: Array, targets: Array, weights: Array) -> float:
    """Return the mean squared error of the expected results."""
    return float(np.square(_apply_sigmoid(features @ weights) - targets).sum() / max(len(targets), 1))


def _apply_sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)
