"""Runs a search: groups the queries, picks a method for each group, and ranks its candidates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Bools, Ints
from knn_desktop.core.distances import Norm
from knn_desktop.core.model import Model
from knn_desktop.core.parallel import CHUNK, CORES, Tick, in_parallel, spans
from knn_desktop.core.probe import Probe
from knn_desktop.core.progress import Progress, portion
from knn_desktop.core.queries import Queries
from knn_desktop.core.search.folding import fold
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.search.scan import Scan
from knn_desktop.core.search.store import Store
from knn_desktop.core.search.tree import Tree, suits_a_tree

Consumer = Callable[[Ints, Neighbours], None]
"""Takes some queries' positions (q,) and their neighbours, on any thread. Queries with nothing to
compare never arrive."""

FOLD_FROM = 32
"""The queries that make it worth looking for duplicate rows."""

GROUP_FROM = 256
"""The queries with the same blanks that make a search of their own worthwhile."""


def renumbered(consume: Consumer, positions: Ints) -> Consumer:
    """The consumer for a search of just the queries at `positions`."""
    return lambda some, neighbours: consume(positions[some], neighbours)


def find_neighbours(
    model: Model, queries: Queries, k: int, consume: Consumer, progress: Progress
) -> None:
    for search in plan_searches(model, queries, k, progress):
        search.run(consume)


def nearest_eligible(
    model: Model, probe: Probe, eligible: Bools, progress: Progress
) -> tuple[int, float] | None:
    """The row and distance of the training row nearest to one query, among the `eligible` rows."""
    store = model.training.store(progress)
    allowed = eligible[store.rows]
    if not (allowed.any() and probe.used.any()):
        return None

    def nearest(scan: Scan, tick: Tick) -> tuple[int, float]:
        ((_, entries),) = scan.candidates(probe, tick)
        rows = store.rows[entries[allowed[entries]]]
        distances = model.distances(probe, rows[None], tick)[0]
        return int(rows[distances == distances.min()].min()), float(distances.min())

    return in_parallel(nearest, [Scan(model, store, 1, progress, ~allowed)], progress)[0]


@dataclass(frozen=True)
class Search:
    """One method at work on one group of queries."""

    model: Model
    store: Store
    method: Scan | Tree
    queries: Queries
    positions: Ints  # which of the queries
    k: int
    progress: Progress

    def run(self, consume: Consumer) -> None:
        model, count = self.model, len(self.positions)
        width = len(model.weights) + len(model.levels.owner) + len(model.dataset.classes)
        size = min(self.method.block_size, 4 * CHUNK // width, max(64, -(-count // CORES)))
        blocks = [self.positions[span] for span in spans(count, size)]
        in_parallel(lambda block, tick: self._search(block, consume, tick), blocks, self.progress)

    def _search(self, positions: Ints, consume: Consumer, tick: Tick) -> None:
        block = self.queries.take(positions)
        probe = self.model.probe(block.values(), block.excluded if block.unlearned else None)
        usable = np.flatnonzero(probe.used.any(axis=0))
        if not len(usable):
            return
        if len(usable) < len(probe):
            probe, block, positions = probe.take(usable), block.take(usable), positions[usable]
        for some, entries in self.method.candidates(probe, tick):
            part = probe if len(some) == len(probe) else probe.take(some)
            consume(positions[some], self._rank(part, entries, block.take(some).excluded, tick))

    def _rank(self, probe: Probe, entries: Ints, excluded: Ints | None, tick: Tick) -> Neighbours:
        rows, counts = self.store.rows[entries], self.store.counts[entries] * (entries >= 0)
        if excluded is not None:
            counts -= (rows == self.store.standing_for(excluded)[:, None]) & (entries >= 0)
        distances = np.where(counts > 0, self.model.distances(probe, rows, tick), np.inf)
        if self.model.settings.rote:
            counts[distances > 0] = 0
        order = np.argsort(distances, axis=1) + np.arange(len(rows))[:, None] * rows.shape[1]
        return Neighbours.among(
            rows.take(order),
            distances.take(order),
            counts.take(order),
            self.k,
            self.model.dataset.labels,
            probe.class_sizes,
        )


def plan_searches(model: Model, queries: Queries, k: int, progress: Progress) -> Iterator[Search]:
    """Searches that together cover the queries. Each is prepared only when it is asked for."""
    wanted = k + (queries.excluded is not None)
    done = 0
    for positions, present, alike in _groups(queries, progress):
        share = portion(progress, done / len(queries), (done + len(positions)) / len(queries))
        done += len(positions)
        setting_up = portion(share, 0, 0.05)
        present &= model.weights > 0
        present[model.numbers] &= np.isfinite(model.scales.spread[: len(model.numbers), 0])
        store = model.training.store(setting_up)
        if len(positions) >= FOLD_FROM:
            store = _folded_store(model, present, setting_up) or store
        numbers = np.flatnonzero(present[model.numbers])
        method: Scan | Tree
        if (
            alike
            and 0 < len(numbers) == present.sum()
            and isinstance(model.metric, Norm)
            and suits_a_tree(model.metric.power)
            and tree_is_faster(len(store), len(positions), len(numbers), k)
        ):
            method = Tree(model, store, wanted, numbers, setting_up)
        else:
            method = Scan(model, store, wanted, setting_up)
        yield Search(model, store, method, queries, positions, k, portion(share, 0.05, 1))


def tree_is_faster(entries: int, queries: int, dimensions: int, k: int) -> bool:
    """Building a tree costs about 500 scans, and its searches slow down with each dimension."""
    return queries >= 500 and dimensions < 16 and entries >= 40 * (k + 4) * 2**dimensions


def _groups(queries: Queries, progress: Progress) -> Iterator[tuple[Ints, Bools, bool]]:
    """Positions, the features (F,) that any of those queries has, and whether all have them."""
    if not len(queries):
        return
    parts = []
    for span in spans(len(queries), CHUNK // len(queries.columns)):
        progress(0.0)
        parts.append(~np.isnan(queries.take(span).values()))
    present = np.hstack(parts)
    varying = present[present.any(axis=1) & ~present.all(axis=1)]
    pooled = np.ones(len(queries), dtype=np.bool_)
    if len(varying) and (patterns := fold(np.packbits(varying, axis=0), len(queries), progress)):
        for pattern in np.flatnonzero(patterns.sizes >= GROUP_FROM):
            positions = np.flatnonzero(patterns.of == pattern)
            pooled[positions] = False
            yield positions, present[:, positions[0]].copy(), True
    if pooled.any():
        yield np.flatnonzero(pooled), present.any(axis=1, where=pooled), not len(varying)


def _folded_store(model: Model, present: Bools, progress: Progress) -> Store | None:
    """The training rows with those that agree on the `present` features as one, if many do."""
    training, dataset = model.training, model.dataset

    def columns() -> Iterator[NDArray[Any]]:
        for feature in model.numbers[present[model.numbers]]:
            yield dataset.features[feature].values[training.rows]
        for index in np.flatnonzero(present[model.levels.features]):
            yield model.levels.stored[index][training.rows]
        yield dataset.labels[training.rows]
        if model.exemplar_weights is not None:
            yield model.exemplar_weights[training.rows]

    def build() -> Store | None:
        duplicates = fold(columns(), len(training.rows), progress)
        if duplicates is None:
            return None
        return Store(dataset, training.numbers, training.statistics(), training.rows, duplicates)

    return model.folded_stores.get(present.tobytes(), build, progress)
