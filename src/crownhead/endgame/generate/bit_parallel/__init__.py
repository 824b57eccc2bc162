"""The bit-parallel solver, which processes one position in each bit of a vector.

A table is stored as *planes*: an array of *lines* (512-bit vectors), indexed by the mover's strip and the
opponent's placement. The first half of a line marks the positions that the mover loses, and the second half
those that it does not win. Both bits are 0 where two pieces would share a square. Each strip ends with a
sentinel line of zeros.

A move changes only the mover's placement, which selects the line in the successor table. A bitwise OR of a
few lines therefore gives the best move of 256 positions, and a bit-matrix transposition converts the results
to the mover's layout.
"""
