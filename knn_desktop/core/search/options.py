"""Choices of how to search. They change the time that a search takes, and never its result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchOptions:
    merge_from: float = 32  # queries, which make it worth looking for duplicate rows


AUTOMATIC_SEARCH = SearchOptions()
