"""The engine: a multithreaded alpha-beta search, with time management and skill levels.

The modules here run in Python and host the search. The search itself is in `kernels`, which is imported only
when a search starts, because compiling it takes time.
"""

from crownhead.search.analysis import Analysis
from crownhead.search.engine import Engine
from crownhead.search.limit import Limit
from crownhead.search.result import Line, SearchResult
from crownhead.search.score import Score

__all__ = ["Analysis", "Engine", "Limit", "Line", "Score", "SearchResult"]
