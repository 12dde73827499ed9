"""The index of some training rows under fixed settings, built when it is first needed."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import as_numbers
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.metric.training import Training
from knn_desktop.core.search.dispatch import Consumer, renumbered
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.options import SearchOptions
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.pebls import exemplar_weights
from knn_desktop.core.settings import Distance, Settings
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint


class Searcher:
    """Searches as though a left-out row had never trained, refitting where that takes it."""

    def __init__(
        self,
        training: Training,
        settings: Settings,
        layouts: Memo[PackedRows],
        options: SearchOptions,
    ) -> None:
        """`settings` are those in effect, with any learned weights written out."""
        self.training, self.settings = training, settings
        self._layouts, self._options = layouts, options
        self._index: Memo[NeighbourIndex] = Memo()
        self._refits: Memo[NeighbourIndex] = Memo(2)

    def index(self) -> NeighbourIndex:
        return self._index.get(None, partial(self._fit, self.training))

    def index_for(self, query: ArrayLike, row: int | None) -> tuple[NeighbourIndex, Queries]:
        """The index to search for one query (F,) without a training `row`, and that query."""
        dataset, table = self.training.dataset, as_numbers(query, "A query")[None]
        if row is not None and self._needs_refit(np.array([row]))[0]:
            return self._refit(row), Queries.from_table(dataset, table)
        return self.index(), Queries.from_table(dataset, table, row)

    def search(self, queries: Queries, k: int, consume: Consumer, with_beyond: bool) -> None:
        """Hand the neighbours of every query that has any to `consume`."""
        refitted = np.empty(0, dtype=np.intp)
        if queries.excluded is not None:
            refitted = np.flatnonzero(self._needs_refit(queries.excluded))

        def run(index: NeighbourIndex, some: Queries, positions: Ints) -> None:
            index.search(some, k, renumbered(consume, positions), with_beyond=with_beyond)

        if len(refitted) < len(queries):
            rest = np.delete(np.arange(len(queries)), refitted)
            index = self.index()
            run(index, queries.take(rest), rest)
        if queries.excluded is None:
            return
        done = len(queries) - len(refitted)
        for row in np.unique(queries.excluded[refitted]).tolist():
            own = np.flatnonzero(queries.excluded == row)
            done += len(own)
            index = self._refit(row)
            run(index, replace(queries.take(own), excluded=None), own)

    def _fit(self, training: Training) -> NeighbourIndex:
        settings, target = self.settings, training.dataset.target
        layouts = self._layouts if training is self.training else Memo()
        merge_by = None if target is None else target.values

        def index(metric: FittedMetric) -> NeighbourIndex:
            return NeighbourIndex(metric, merge_by, layouts, self._options)

        if not settings.exemplar_weights:
            return index(FittedMetric(training, settings))
        plain = index(FittedMetric(training, settings))
        weights = exemplar_weights(plain)
        return index(FittedMetric(training, settings, weights))

    def _needs_refit(self, left_out: Ints) -> Bools:
        """A probe cannot take a row out of PEBLS's bins and exemplar weights."""
        binned = self.settings.distance is Distance.PEBLS
        needs = np.full(len(left_out), binned)
        if binned and not self.settings.exemplar_weights:
            self.index()
            for span in spans(len(left_out), CHUNK // len(self.training.dataset.features)):
                checkpoint()
                needs[span] = ~self.training.keeps_its_bins(left_out[span])
        return needs

    def _refit(self, row: int) -> NeighbourIndex:
        def build() -> NeighbourIndex:
            rest = Training(self.training.dataset, self.training.without(row))
            return self._fit(rest)

        return self._refits.get(row, build)
