"""What a scan needs of a distance: quick, rough scores, and a proof of how rough they are."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Floats
from knn_desktop.core.levels import Levels
from knn_desktop.core.probe import Probe

Scores = NDArray[np.floating[Any]]
Precision = type[np.float32] | type[np.float64]

_MOST_INDICATORS = 40


class Screen(Protocol):
    width: int  # the values per stored entry that `scores` works with

    def scores(self, entries: slice) -> Scores:
        """(Q, entries), rising with distance. NaN means that only the exact distance can tell."""

    def limits(self, kth_scores: Floats) -> Floats:
        """The highest score (Q,) that a neighbour can have, if k entries score `kth_scores`."""


class CategoryTerms:
    """The categories' terms in a score, given a `table` (L, Q) of them by cell.

    Terms that are `added` go into a matrix product as indicators, where there are few levels.
    The others are looked up.
    """

    def __init__(self, levels: Levels, probe: Probe, table: Scores, added: bool) -> None:
        self._stored = levels.stored
        self._table = np.ascontiguousarray(table.T)
        as_indicators = np.zeros(len(levels.features), dtype=np.bool_)
        if added and len(probe) > 4:
            as_indicators[probe.categories] = True
            as_indicators &= np.diff(levels.starts) <= _MOST_INDICATORS
        self._looked_up = probe.categories[~as_indicators[probe.categories]]
        cells = np.flatnonzero(as_indicators[levels.owner] & (levels.totals > 0))
        self._features, self._owners = np.unique(levels.owner[cells], return_inverse=True)
        self._cells = cells.astype(levels.stored.dtype)[:, None]
        self.coefficients = self._table[:, cells]  # (Q, indicators)

    def indicators(self, rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        """(indicators, rows)."""
        stored = np.array([self._stored[feature].take(rows) for feature in self._features])
        return np.equal(stored[self._owners], self._cells)

    def look_up(self, rows: NDArray[np.intp], scores: Scores, combine: np.ufunc) -> None:
        """Bring the terms that have no indicators into `scores` (Q, rows)."""
        for feature in self._looked_up:
            combine(scores, self._table.take(self._stored[feature].take(rows), axis=1), out=scores)
