"""Tablebase verification, which checks the stored values against the move generator."""
