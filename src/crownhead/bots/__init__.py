"""Support for machine-learning bots: boards as arrays, moves as indices, and batches of parallel games.

Arrays and indices are relative to the side to move. When that is White, the board is rotated by 180 degrees,
so one model can play both colors.
"""

from crownhead.bots.batch import Batch, legal_mask, planes
from crownhead.bots.indices import move_at, move_count, move_index

__all__ = ["Batch", "legal_mask", "move_at", "move_count", "move_index", "planes"]
