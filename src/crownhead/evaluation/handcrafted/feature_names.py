"""The features of the handcrafted evaluation. Each is the side to move's count minus the opponent's.

Weights files store these names, so a feature may be added, but never removed or redefined.
The descriptions use 8x8 square numbers; the 10x10 board uses the corresponding squares.
"""

from typing import Annotated, Protocol

from crownhead.jit.records import RecordArray, create_dtype

# Maps each name to its description, in the order of the feature vector.
FEATURES = {
    "men": "men on the board",
    "kings": "kings on the board",
    "only_kings": "having a king while the opponent has none",
    "trading": "pieces, times a quarter of the pieces already captured",
    "back_rank": "men on 1, 2 and 3, or on 30, 31 and 32, while the opponent has men",
    "bridge": "men on both 1 and 3, or on both 30 and 32, while the opponent has men",
    "centre": "men on the eight central squares",
    "king_centre": "kings on the eight central squares",
    "imbalance": "how many more men stand on one wing than on the other",
    "dog_hole": "a man on 28 behind an enemy on 32, or on 5 behind an enemy on 1",
    "advance": "rows that the men have advanced",
    "late_advance": "rows that the men have advanced, once half the pieces are gone",
    "runaway_men": "men with a clear path to being crowned, one or two steps away",
    "mobility": "steps that the pieces could take",
    "safe_mobility": "steps after which the piece could not be jumped",
    "trapped_kings": "kings with no safe step",
    "threats": "pieces that could jump",
    "hunting": "kings within two steps of an enemy, for the side with more pieces",
    "turn": "having the move",
}
FEATURE_COUNT = len(FEATURES)


class Context(Protocol):
    """One thread's memory for `compute_weighted_sum`."""

    weights: Annotated[RecordArray, "f8", (FEATURE_COUNT,)]
    features: Annotated[RecordArray, "i8", (FEATURE_COUNT,)]
    crowning_mask: int


CONTEXT = create_dtype(Context, align=False)
