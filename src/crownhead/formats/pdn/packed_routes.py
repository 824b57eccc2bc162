"""The squares of a move, packed into one integer for the replay kernel.

Each square takes `SQUARE_BITS` bits, with the origin in the lowest. A field is the square's bit index plus 1,
so 0 is not a route.
"""

SQUARE_BITS = 6
MAX_PACKED_HOPS = 9
