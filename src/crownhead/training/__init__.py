"""Learning from self-play: training the network, tuning parameters, and building the opening book."""

from crownhead.training.nnue.records import board_of, read_selfplay

__all__ = ["board_of", "read_selfplay"]
