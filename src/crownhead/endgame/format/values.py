"""The encoding of a position's result, which is always from the perspective of the side to move.

A *WDL* (win/draw/loss) is `DRAW`, `LOSS` or `WIN`. A *value* includes a distance: it is 0 for a draw,
`WIN_VALUE - plies` for a win, and the negation of that for a loss. The *metric* defines the distance:

    DTM   distance to mate: the plies until the loser has no move
    DTZ   distance to zeroing: the plies to the winner's next jump or man move, or until the loser has no
          other kind of move
    WDL   no distance: every win is in 1 ply, and every loss in 0
"""

from crownhead.jit import inline

DRAW = 0
LOSS = 1
WIN = 2
WIN_VALUE = 256
MAX_DISTANCE = 251  # in plies; longer distances are clamped to it
UNKNOWN = 1000  # the sentinel value of a position that no table contains
WDL = 0
DTM = 1
DTZ = 2
WDL_ONLY_FLAG = 2  # added to the `side` argument of `probe_for_search` to skip the distance lookup
DTM_MAX_PIECES = 5  # the largest piece count built with DTM
DTZ_MAX_PIECES = 6  # the largest piece count built with DTZ


def select_metric(pieces: int) -> int:
    """Return the metric that a build stores for positions with `pieces` pieces."""
    return DTM if pieces <= DTM_MAX_PIECES else DTZ if pieces <= DTZ_MAX_PIECES else WDL


@inline
def to_wdl(value: int) -> int:
    return WIN if value > 0 else LOSS if value else DRAW


@inline
def back_up_value(value: int, metric: int) -> int:
    """Return the value of a move for the mover, given the `value` of the resulting position."""
    if value < 0:
        return max(-value - 1, WIN_VALUE - MAX_DISTANCE) if metric else WIN_VALUE - 1
    return (1 - value if metric else -WIN_VALUE) if value else 0
