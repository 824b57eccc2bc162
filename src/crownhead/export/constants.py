"""The encoding of a square's content as one byte, shared by the exported kernels and the C sources."""

BLACK_PIECE = 1
WHITE_PIECE = 2
KING = 4
RUN_SHIFT = 3  # the higher bits are the length of a Frisian king run
