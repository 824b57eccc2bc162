"""Static evaluation: the value of a position for the side to move, in hundredths of a man."""

from crownhead.evaluation.base import Evaluation
from crownhead.evaluation.handcrafted.heuristics import Heuristics
from crownhead.evaluation.loading import load_evaluation
from crownhead.evaluation.nnue.network import Network

__all__ = ["Evaluation", "Heuristics", "Network", "load_evaluation"]
