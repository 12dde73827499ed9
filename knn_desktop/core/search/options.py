"""Choices of how to search. They change the time that a search takes, and never its result."""

from dataclasses import dataclass
from enum import StrEnum

from knn_desktop.util.parallel import CHUNK


class SearchMethod(StrEnum):
    """The ways to propose candidates. docs/architecture.md describes them."""

    SCAN_16 = "16-bit scan"  # Manhattan and Gower, with at least one number
    SCAN_32 = "float32 scan"  # every distance but cosine
    SCAN_64 = "float64 scan"  # every distance
    TREE = "KD-tree"  # many queries with the same features, which have coordinates; not cosine
    QUANTISED = "quantised search"  # one Euclidean query, with at least one number


@dataclass(frozen=True)
class SearchOptions:
    """A `method` that is named runs wherever it can, however slowly. `Neighbours.method` says
    which one ran. The sizes let a test reach, on a small table, the code that large tables use.
    """

    method: SearchMethod | None = None
    merge_from: float = 32  # queries, which make it worth looking for duplicate rows
    group_from: int = 256  # queries with the same blanks, which then get a search of their own
    chunk: int = CHUNK  # values in a working array
    quantised_radius: float = 180  # steps; half the squared distance within it fits in 16 bits


AUTOMATIC_SEARCH = SearchOptions()
