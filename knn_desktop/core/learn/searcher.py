"""The index of some training rows under fixed settings, built when it is first needed."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import as_numbers
from knn_desktop.core.learn.cache import TrainingSet, structure
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.metric.training import Training
from knn_desktop.core.search.dispatch import Consumer, renumbered
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.pebls import exemplar_weights
from knn_desktop.core.settings import Distance, Settings
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint, tracked, unreported


class Searcher:
    """Searches as though a left-out row had never trained, refitting where that takes it."""

    def __init__(self, data: TrainingSet, settings: Settings) -> None:
        """Take the `settings` that are in effect, with any learned weights written out."""
        self.settings = settings
        self._training = data.training
        self._layouts = _layouts(data)
        self._options = data.search_options
        self._index: Memo[NeighbourIndex] = Memo()
        self._refits: Memo[NeighbourIndex] = Memo(2)

    def index(self) -> NeighbourIndex:
        return self._index.get(None, partial(self._fit, self._training, self._layouts))

    def index_for(self, query: ArrayLike, row: int | None) -> tuple[NeighbourIndex, Queries]:
        """Return the index to search for one query (F,) without a training `row`, and the query."""
        dataset = self._training.dataset
        table = as_numbers(query, "A query")[None]
        if row is not None and self._needs_refit(np.array([row]))[0]:
            return self._refit(row), Queries.from_table(dataset, table)
        return self.index(), Queries.from_table(dataset, table, row)

    def search(self, queries: Queries, k: int, consume: Consumer, with_beyond: bool) -> None:
        """Hand the neighbours of every query that has any to `consume`."""

        def run(index: NeighbourIndex, asked: Queries, positions: Ints) -> None:
            index.search(
                asked.take(positions), k, renumbered(consume, positions), with_beyond=with_beyond
            )

        if queries.excluded is None:
            run(self.index(), queries, np.arange(len(queries)))
            return
        needs_refit = self._needs_refit(queries.excluded)
        if not needs_refit.all():
            run(self.index(), queries, np.flatnonzero(~needs_refit))
        for row in tracked(np.unique(queries.excluded[needs_refit]).tolist()):
            positions = np.flatnonzero(queries.excluded == row)
            with unreported():
                run(self._refit(row), replace(queries, excluded=None), positions)

    def _fit(self, training: Training, layouts: Memo[PackedRows]) -> NeighbourIndex:
        merge_by = training.dataset.vote_columns
        metric = FittedMetric(training, self.settings)
        index = NeighbourIndex(metric, merge_by, layouts, self._options)
        if not self.settings.exemplar_weights:
            return index
        metric = FittedMetric(training, self.settings, exemplar_weights(index))
        return NeighbourIndex(metric, merge_by, layouts, self._options)

    def _needs_refit(self, left_out: Ints) -> Bools:
        """Tell which rows a probe cannot take out of PEBLS's bins and exemplar weights."""
        binned = self.settings.distance is Distance.PEBLS
        needs = np.full(len(left_out), binned)
        is_plain = binned and not self.settings.exemplar_weights
        if is_plain and self._training.relation().groups is None:
            for span in spans(len(left_out), CHUNK // len(self._training.dataset.features)):
                checkpoint()
                needs[span] = ~self._training.keeps_its_bins(left_out[span])
        return needs

    def _refit(self, row: int) -> NeighbourIndex:
        def build() -> NeighbourIndex:
            whole = self._training
            rest = Training(whole.dataset, whole.without(row), relation=whole.relation)
            return self._fit(rest, Memo())

        return self._refits.get(row, build)


@structure(2)
def searcher_for(data: TrainingSet, settings: Settings) -> Searcher:
    """Return the searcher that all models of these rows with this distance share."""
    return Searcher(data, settings)


@structure(1)
def _layouts(data: TrainingSet) -> Memo[PackedRows]:
    """Return the place where indexes of these rows share their layouts, whatever their weights."""
    return Memo(2)
