"""What a scan needs of a distance: quick, rough scores, and a bound on their error.

A tile of scores has a row for each of T stored entries and a column for each of Q queries.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.metric.levels import Levels
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.util.arrays import Bools, Floats

RoughScores = NDArray[np.floating[Any]]
Precision = type[np.floating[Any]]  # float32 or float64

_MOST_INDICATORS = 16  # per category


class Screen(Protocol):
    precision: Precision

    def tile_length(self, queries: int, chunk: int) -> int:
        """Return how many entries to score at once, for arrays of about `chunk` values."""

    def scores(self, entries: slice) -> RoughScores:
        """Return scores (T, Q) that rise with distance. NaN leaves it to the exact distance."""

    def limits(self, kth_scores: Floats) -> Floats:
        """Return the highest score (Q,) that a neighbour can have, if k score `kth_scores`."""


def tile_length(queries: int, width: int, chunk: int) -> int:
    """Return how many entries of `width` values each to score at once."""
    return min(2 * chunk // queries, 8 * chunk // max(1, width))


class CategoryTerms:
    """These are the categories' terms in a score, given a `table` (L, Q) of them by cell.

    Terms that are `added` go into a matrix product as indicators, where there are few levels. The
    others are looked up.
    """

    def __init__(
        self, levels: Levels, packed: PackedRows, probe: Probe, table: RoughScores, added: bool
    ) -> None:
        self._stored = packed.cells(levels)
        self._table = np.ascontiguousarray(table)
        as_indicators = np.zeros(len(levels.features), dtype=np.bool_)
        if added and len(probe) > 4:
            as_indicators[probe.categories] = True
            as_indicators &= np.diff(levels.starts) <= _MOST_INDICATORS
        self._looked_up = probe.categories[~as_indicators[probe.categories]]
        cells = np.flatnonzero(as_indicators[levels.owner] & (levels.totals > 0))
        self._owners = levels.owner[cells]
        self._cells = cells.astype(levels.stored.dtype)[:, None]
        self.coefficients = self._table[cells]  # (indicators, Q)

    def indicators(self, entries: slice) -> Bools:
        """Return which entries have each indicator's level: (indicators, T)."""
        matches: Bools = self._stored[self._owners, entries] == self._cells
        return matches

    def look_up(self, entries: slice, scores: RoughScores, combine: np.ufunc) -> None:
        """Bring the terms that have no indicators into `scores` (T, Q)."""
        for feature in self._looked_up:
            combine(scores, self._table.take(self._stored[feature, entries], axis=0), out=scores)
