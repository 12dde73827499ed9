"""Candidates from one pass over all entries, in tiles that fit the processor's cache.

The k-th best score so far limits how badly a neighbour can score. The limit tightens after each of
the store's stages, so only a few entries per query are ever kept.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Bools, Ints
from knn_desktop.core.distances import Cosine
from knn_desktop.core.model import Model
from knn_desktop.core.parallel import CHUNK, Tick, spans
from knn_desktop.core.probe import Probe
from knn_desktop.core.progress import Progress
from knn_desktop.core.search.cosine_screen import CosineScreen
from knn_desktop.core.search.norm_screen import NormScreen
from knn_desktop.core.search.screen import Precision, Scores, Screen
from knn_desktop.core.search.store import Store

MOST_PAIRS = 4 * CHUNK
"""The candidates that a block of queries may hold at once."""

_Survivors = tuple[Ints, Ints, Scores]  # the query, entry and score of each


class _Crowded(Exception):
    """Too many entries survive, through ties or through rounding."""


class Scan:
    def __init__(
        self, model: Model, store: Store, k: int, progress: Progress, barred: Bools | None = None
    ) -> None:
        """Entries that are `barred` (N,) do not count towards k."""
        self._barred = barred
        self._model, self._store, self._k = model, store, min(k, len(store))
        self._stage_ends = [end for end in store.stage_ends if end >= min(4 * k, len(store))]
        self._precision: Precision = np.float64 if isinstance(model.metric, Cosine) else np.float32
        if self._precision is np.float32 and len(model.numbers):
            store.singles(progress)
        self.block_size = min(max(256, CHUNK // len(store)), 2 * MOST_PAIRS // self._stage_ends[0])

    def candidates(self, probe: Probe, tick: Tick) -> Iterator[tuple[Ints, Ints]]:
        """Some of the probe's queries (q,) at a time, with their entries (q, K), padded with -1."""
        pending = [(np.arange(len(probe)), self._precision)]
        while pending:
            queries, precision = pending.pop()
            part = probe if len(queries) == len(probe) else probe.take(queries)
            can_refine = precision is np.float32 and len(probe.numbers) > 0
            try:
                screen = self._screen(part, precision, tick)
                entries = self._scan(screen, len(queries), can_refine, tick)
            except _Crowded:
                if can_refine:
                    pending.append((queries, np.float64))
                else:
                    pending += [(half, precision) for half in np.array_split(queries, 2)]
            else:
                yield queries, entries

    def _screen(self, probe: Probe, precision: Precision, tick: Tick) -> Screen:
        if isinstance(self._model.metric, Cosine):
            return CosineScreen(self._model, self._store, probe)
        return NormScreen(self._model, self._store, probe, precision, tick)

    def _scan(self, screen: Screen, count: int, can_refine: bool, tick: Tick) -> Ints:
        k, size = self._k, len(self._store)
        room = size if count == 1 else MOST_PAIRS
        tile_size = max(64, min(CHUNK // max(count, 4), 8 * CHUNK // max(1, screen.width)))

        def scored(start: int, stop: int) -> Iterator[tuple[int, Scores]]:
            for tile in spans(stop, tile_size, start):
                tick()
                scores = screen.scores(tile)
                if self._barred is not None:
                    scores = np.where(self._barred[tile], np.inf, scores)
                yield tile.start, scores

        def limits_from(scores: Scores) -> Scores:
            kth = np.partition(scores, k - 1, axis=1)[:, k - 1].astype(np.float64)
            limits = screen.limits(kth).astype(scores.dtype)
            return np.nextafter(np.where(np.isnan(limits), np.inf, limits), np.inf)

        start = self._stage_ends[0]
        scores = np.hstack([scores for _, scores in scored(0, start)])
        limits = limits_from(scores)
        queries, entries, scores = _survivors(scores, limits, 0)
        for stop in self._stage_ends[1:]:
            found, held = [(queries, entries, scores)], len(queries)
            for first, tile in scored(start, stop):
                found.append(_survivors(tile, limits, first))
                held += len(found[-1][0])
                if held > room:
                    raise _Crowded
            queries, entries, scores = map(np.concatenate, zip(*found, strict=True))
            limits = np.minimum(
                limits, limits_from(_by_query(queries, scores, np.inf, count, room))
            )
            kept = np.flatnonzero(~(scores > limits[queries]))
            queries, entries, scores = queries[kept], entries[kept], scores[kept]
            start = stop
        if can_refine and count > 1 and len(queries) > count * (2 * k + 64 + size // 64):
            raise _Crowded
        return _by_query(queries, entries, -1, count, room)


def _survivors(scores: Scores, limits: Scores, first_entry: int) -> _Survivors:
    beyond = scores > limits[:, None]
    places = np.flatnonzero(np.logical_not(beyond, out=beyond))
    queries, columns = np.divmod(places, scores.shape[1])
    return queries, columns + first_entry, scores.take(places)


def _by_query(
    queries: Ints, values: NDArray[Any], padding: float, count: int, room: int
) -> NDArray[Any]:
    """`values` (n,) laid out with a row for each of `count` queries."""
    sizes = np.bincount(queries, minlength=count)
    if count * sizes.max() > room:
        raise _Crowded
    table = np.full((count, sizes.max()), padding, dtype=values.dtype)
    order = np.argsort(queries.astype(np.uint16), kind="stable")
    table[np.arange(table.shape[1]) < sizes[:, None]] = values[order]
    return table
