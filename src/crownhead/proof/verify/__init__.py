"""Verification of certificates by the move generator and the tablebases. It imports nothing from a search."""
