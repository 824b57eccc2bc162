"""Elo estimation for matches, tournaments and single players."""
