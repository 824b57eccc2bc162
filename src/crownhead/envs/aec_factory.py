"""The factory of the PettingZoo environment. It imports PettingZoo only when it is called."""

import importlib.util
import sys
from typing import TYPE_CHECKING

from crownhead.errors import MissingExtraError
from crownhead.extras import import_extra
from crownhead.rules import Variant

if TYPE_CHECKING:
    from pettingzoo import AECEnv  # type: ignore[import-untyped]


def env(*, variant: Variant = "english", render_mode: str | None = None) -> AECEnv:
    """Create an AEC environment for `player_0` (Black) and `player_1`. An illegal action loses the game.

    An observation is a dict with `observation` and `action_mask`. `unwrapped.board` is the current board.

    Args:
        variant: The name of the variant.
        render_mode: `"ansi"`, `"human"`, `"rgb_array"` or `None`.
    """
    if sys.version_info >= (3, 15) and importlib.util.find_spec("pettingzoo") is None:
        raise MissingExtraError(
            "env() needs PettingZoo, which has no release for Python 3.15 or later. "
            "Use Python 3.14, or the Gymnasium environment crownhead/Checkers-v0"
        )
    wrappers = import_extra("pettingzoo.utils.wrappers", "rl")
    from crownhead.envs.aec import CheckersAECEnv

    return wrappers.OrderEnforcingWrapper(CheckersAECEnv(variant, render_mode))
