"""Tablebase generation, by retrograde analysis and by a bit-parallel solver."""
