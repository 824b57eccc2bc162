"""Endgame tablebases: probing, generation and verification."""

from crownhead.endgame.results import Ending, Estimate, MaterialStats, Report
from crownhead.endgame.tablebases import Endgames

__all__ = ["Endgames", "Ending", "Estimate", "MaterialStats", "Report"]
