"""The search's interface: it takes queries, and returns rows and distances."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.search.dispatch import Consumer, Search, plan_searches, renumbered
from knn_desktop.core.search.duplicates import Groups, fold
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.search.options import AUTOMATIC_SEARCH, SearchOptions
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.single import SingleSearch
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.memo import Memo


class NeighbourIndex:
    """The index finds the training rows nearest to queries. It knows nothing of targets or votes.

    Many identical rows are searched as one only if the caller names, in the columns `merge_by`,
    what else they must agree on, such as their class.
    """

    def __init__(
        self,
        metric: FittedMetric,
        merge_by: Sequence[NDArray[Any]] = (),
        layouts: Memo[PackedRows] | None = None,
        options: SearchOptions = AUTOMATIC_SEARCH,
    ) -> None:
        """Indexes of the same training rows may share their `layouts`, whatever their metrics."""
        self.metric = metric
        self._merge_by = merge_by
        self._options = options
        self._layouts = layouts or Memo()
        self._merged: Memo[PackedRows | None] = Memo(4)  # by the features compared

    def search(
        self, queries: Queries, k: int, consume: Consumer, *, with_beyond: bool = False
    ) -> None:
        """Hand the neighbours of every query that has any to `consume`, on any thread."""
        if not with_beyond:
            for search in self.plan(queries, k):
                search.run(consume)
            return
        pending = np.arange(len(queries))
        wanted = k_with_spare(k)
        while len(pending):
            tied: list[Ints] = []
            cut = partial(_cut_to_k, k, wanted, consume, tied)
            self.search(queries.take(pending), wanted, renumbered(cut, pending))
            pending, counts = np.hstack([np.empty((2, 0), np.intp), *tied])
            wanted = max(2 * wanted, int(np.median(counts)) + 1 if len(counts) else 0)
            pending.sort()

    def search_one(
        self, probe: Probe, excluded: Ints | None, k: int, *, with_beyond: bool = False
    ) -> Neighbours | None:
        """Find one query's neighbours, duplicates unmerged; None if it has nothing to compare."""
        if not probe.used.any():
            return None
        search = SingleSearch(self.metric, self.packed(), probe, self._options)
        wanted = k_with_spare(k) if with_beyond else k
        while True:
            found = search.neighbours(excluded, wanted)
            if not with_beyond:
                return found
            nearest = found.nearest(k)
            count = int(found.counts.sum())
            if np.isfinite(nearest.beyond[0]) or count < wanted:
                return nearest
            wanted = count + 1

    def nearest_among(self, probe: Probe, eligible: Bools) -> tuple[int, float] | None:
        """Return the row and distance of the nearest training row among the `eligible` (rows,)."""
        search = SingleSearch(self.metric, self.packed(), probe, self._options)
        return search.nearest_among(eligible)

    def plan(self, queries: Queries, k: int) -> Iterator[Search]:
        """Yield searches that together cover the queries."""
        return plan_searches(self.metric, self._rows_for, queries, k, self._options)

    def packed(self) -> PackedRows:
        """Return every training row, laid out for searching."""
        training = self.metric.training
        return self._layouts.get(training, partial(self._pack, None))

    def _pack(self, duplicates: Groups | None) -> PackedRows:
        training = self.metric.training
        return PackedRows(
            training.dataset, training.numbers, training.statistics(), training.rows, duplicates
        )

    def _rows_for(self, present: Bools, queries: int, groups: Ints | None) -> PackedRows:
        """Return the rows to search. Many that agree in the `present` features are merged."""
        metric = self.metric
        rows = self.metric.training.rows
        merge_by = self._merge_by
        if not merge_by or queries < self._options.merge_from:
            return self.packed()

        def columns() -> Iterator[NDArray[Any]]:
            for feature in metric.numbers[present[metric.numbers]]:
                yield metric.dataset.features[feature].values[rows]
            for index in np.flatnonzero(present[metric.levels.features]):
                yield metric.levels.stored[index][rows]
            yield from (column[rows] for column in merge_by)
            if groups is not None:
                yield groups[rows]
            if metric.exemplar_weights is not None:
                yield metric.exemplar_weights[rows]

        def build() -> PackedRows | None:
            duplicates = fold(columns, len(rows))
            return None if duplicates is None else self._pack(duplicates)

        return self._merged.get((present.tobytes(), groups is None), build) or self.packed()


def k_with_spare(k: int) -> int:
    """Return how many rows to find so that one usually lies beyond the ties for k-th place."""
    return k + 3 + k // 4


def _cut_to_k(
    k: int, wanted: int, consume: Consumer, tied: list[Ints], positions: Ints, found: Neighbours
) -> None:
    """Pass on the queries whose first row beyond the k-th was found, and list the rest."""
    nearest = found.nearest(k)
    counts = found.counts.sum(axis=1)
    done = np.isfinite(nearest.beyond) | (counts < wanted)
    if done.all():
        consume(positions, nearest)
        return
    if done.any():
        consume(positions[done], nearest.take(np.flatnonzero(done)))
    tied.append(np.array([positions[~done], counts[~done]]))
