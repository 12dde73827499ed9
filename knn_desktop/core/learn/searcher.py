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
from knn_desktop.util.progress import Progress, no_progress, portion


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

    def index(self, progress: Progress) -> NeighbourIndex:
        return self._index.get(None, partial(self._fit, self.training, progress), progress)

    def alone(
        self, query: ArrayLike, row: int | None, progress: Progress
    ) -> tuple[NeighbourIndex, Queries]:
        """The index to search for one query (F,) without a training `row`, and that query."""
        dataset, table = self.training.dataset, as_numbers(query, "A query")[None]
        if row is not None and self._needs_refit(np.array([row]), progress)[0]:
            return self._refit(row, progress), Queries.from_table(dataset, table)
        return self.index(progress), Queries.from_table(dataset, table, row)

    def search(
        self, queries: Queries, k: int, consume: Consumer, progress: Progress, with_beyond: bool
    ) -> None:
        """Hand the neighbours of every query that has any to `consume`."""
        refitted = np.empty(0, dtype=np.intp)
        if queries.excluded is not None:
            refitted = np.flatnonzero(self._needs_refit(queries.excluded, portion(progress, 0, 0)))

        def run(index: NeighbourIndex, some: Queries, positions: Ints, share: Progress) -> None:
            index.search(some, k, renumbered(consume, positions), share, with_beyond=with_beyond)

        if len(refitted) < len(queries):
            share = portion(progress, 0, 1 - len(refitted) / len(queries))
            rest = np.delete(np.arange(len(queries)), refitted)
            index = self.index(portion(share, 0, 0.1))
            run(index, queries.take(rest), rest, portion(share, 0.1, 1))
        if queries.excluded is None:
            return
        done = len(queries) - len(refitted)
        for row in np.unique(queries.excluded[refitted]).tolist():
            own = np.flatnonzero(queries.excluded == row)
            share = portion(progress, done / len(queries), (done + len(own)) / len(queries))
            done += len(own)
            index = self._refit(row, portion(share, 0, 0.5))
            run(index, replace(queries.take(own), excluded=None), own, portion(share, 0.5, 1))

    def _fit(self, training: Training, progress: Progress) -> NeighbourIndex:
        settings, target = self.settings, training.dataset.target
        layouts = self._layouts if training is self.training else Memo()
        merge_by = None if target is None else target.values

        def index(metric: FittedMetric) -> NeighbourIndex:
            return NeighbourIndex(metric, merge_by, layouts, self._options)

        if not settings.exemplar_weights:
            return index(FittedMetric(training, settings, progress))
        plain = index(FittedMetric(training, settings, portion(progress, 0, 0.1)))
        weights = exemplar_weights(plain, portion(progress, 0.1, 1))
        return index(FittedMetric(training, settings, no_progress, weights))

    def _needs_refit(self, left_out: Ints, progress: Progress) -> Bools:
        """A probe cannot take a row out of PEBLS's bins and exemplar weights."""
        binned = self.settings.distance is Distance.PEBLS
        needs = np.full(len(left_out), binned)
        if binned and not self.settings.exemplar_weights:
            self.index(progress)
            for span in spans(len(left_out), CHUNK // len(self.training.dataset.features)):
                progress(1.0)
                needs[span] = ~self.training.keeps_its_bins(left_out[span])
        return needs

    def _refit(self, row: int, progress: Progress) -> NeighbourIndex:
        def build() -> NeighbourIndex:
            rest = Training(self.training.dataset, self.training.without(row))
            return self._fit(rest, progress)

        return self._refits.get(row, build, progress)
