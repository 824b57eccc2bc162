"""The user's games, in one SQLite database that the page, the command line and the library share."""

from crownhead.collection.collection import Collection
from crownhead.collection.records import ConflictError, Continuation, Difference, Exploration, Import, Record
from crownhead.collection.reports import Report

__all__ = [
    "Collection",
    "ConflictError",
    "Continuation",
    "Difference",
    "Exploration",
    "Import",
    "Record",
    "Report",
]
