"""Tablebase probing, for the search and for positions in a game."""
