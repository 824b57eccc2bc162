"""The spaces, argument validation, observations and rewards that the three environments share."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from crownhead.bots import legal_mask, move_at, move_count, planes
from crownhead.bots.indices import PLANE_COUNT
from crownhead.errors import IllegalMoveError, InvalidArgumentError
from crownhead.rules import Board, Color, Move
from crownhead.rules.variants import get_rules

Planes = NDArray[np.float32]

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2
_COLOR_CHOICES = {"black": [Color.BLACK], "white": [Color.WHITE], "random": list(Color)}
_OPPONENT_PLANE_ORDER = [2, 3, 0, 1, 4]


def create_observation_space(variant: str) -> spaces.Space[Any]:
    size = get_rules(variant).grid.size
    return spaces.Box(0, 1, (PLANE_COUNT, size, size), np.float32)


def validate_render_mode(render_mode: str | None) -> str | None:
    if render_mode is not None and render_mode not in RENDER_MODES:
        raise InvalidArgumentError(f"unknown render_mode {render_mode!r}: choose {', '.join(RENDER_MODES)}")
    return render_mode


def parse_color_choices(color: str) -> list[Color]:
    """Return the colors from which the learner's is sampled for each game."""
    if (choices := _COLOR_CHOICES.get(str(color).lower())) is None:
        raise InvalidArgumentError(f"unknown color {color!r}: choose {', '.join(_COLOR_CHOICES)}")
    return choices


def flip_perspective(observation: Planes) -> Planes:
    """Convert the planes of one board, or of a batch, to the other side's perspective."""
    return np.ascontiguousarray(observation[..., _OPPONENT_PLANE_ORDER, ::-1, ::-1])


def create_observation(board: Board, side: Color) -> Planes:
    """Return the planes of `board` from the perspective of `side`."""
    return planes(board) if board.turn is side else flip_perspective(planes(board))


def create_action_mask(board: Board, can_move: bool) -> NDArray[np.int8]:
    return legal_mask(board).view(np.int8) if can_move else np.zeros(move_count(board.variant), np.int8)


def decode_action(board: Board, action: Any) -> Move | None:
    """Return the move for `action`, or `None` if it is illegal. A value outside the action space raises."""
    try:
        move = move_at(board, action.item() if np.ndim(action) == 0 and hasattr(action, "item") else action)
    except IllegalMoveError:
        return None
    return move if move in board.legal_moves else None


def compute_reward(side: Color, winner: Color | None) -> float:
    return 0.0 if winner is None else 1.0 if winner is side else -1.0
