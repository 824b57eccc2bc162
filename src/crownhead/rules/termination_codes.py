"""The results of `termination.find_termination`. The C and JavaScript exports publish these values."""

NOT_TERMINATED, NO_PIECES, BLOCKED, REPETITION, QUIET_MOVES, LONE_KING, ENDING, CROWNED = range(8)
