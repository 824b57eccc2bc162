"""Constants that the search and the compiled evaluations share."""

MAX_EVALUATION = 15_000  # The search clamps evaluations to this, so that they stay below proven scores.
EVAL_CACHE_BITS = 15  # The evaluation cache is indexed by this many top bits of the position's hash key.
