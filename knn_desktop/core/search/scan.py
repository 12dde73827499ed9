"""Candidates from one pass over all entries, in tiles that fit the processor's cache.

The k-th best score so far limits how badly a neighbour can score. The limit tightens after each of
the store's stages, so only a few entries per query are ever kept. Entries are compared with it a
group at a time, by the group's best score.
"""

import math
from collections.abc import Iterator

import numpy as np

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
from knn_desktop.core.search.survivors import MOST_PAIRS, Crowded, Survivors, Tile

_LARGEST_GROUP = 8
_BLOCK = 1024  # queries
_TILE = 2 * CHUNK  # scores
_HELD = 4 * CHUNK  # scores of the first stage


class Scan:
    def __init__(
        self, model: Model, store: Store, k: int, progress: Progress, barred: Bools | None = None
    ) -> None:
        """Entries that are `barred` (N,) do not count towards k."""
        self._model, self._store, self._k, self._barred = model, store, min(k, len(store)), barred
        self._stage_ends = [end for end in store.stage_ends if end >= min(4 * k, len(store))]
        self._precision: Precision = np.float64 if isinstance(model.metric, Cosine) else np.float32
        if self._precision is np.float32 and len(model.numbers):
            store.singles(progress)
        most = min(2 * MOST_PAIRS // self._stage_ends[0], MOST_PAIRS // (2 * self._k))
        self.block_size = min(max(_BLOCK, CHUNK // len(store)), most)

    def candidates(self, probe: Probe, tick: Tick) -> Iterator[tuple[Ints, Ints]]:
        """Some of the probe's queries (q,) at a time, with their entries (q, K), padded with -1."""
        pending = [(np.arange(len(probe)), self._precision)]
        while pending:
            queries, precision = pending.pop()
            part = probe if len(queries) == len(probe) else probe.take(queries)
            can_refine = precision is np.float32 and len(probe.numbers) > 0 and len(queries) > 1
            try:
                entries = self._scan(self._screen(part, precision, tick), len(queries), tick)
                usual = 2 * self._k + 64 + len(self._store) // 64
                if can_refine and np.count_nonzero(entries >= 0) > len(queries) * usual:
                    raise Crowded
            except Crowded:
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

    def _scan(self, screen: Screen, count: int, tick: Tick) -> Ints:
        def limits_from(scores: Scores) -> Scores:
            kth = np.partition(scores, self._k - 1, axis=1)[:, self._k - 1].astype(np.float64)
            limits = screen.limits(kth).astype(scores.dtype)
            loosened: Scores = np.nextafter(np.where(np.isnan(limits), np.inf, limits), np.inf)
            return loosened

        # The first stage has no limit yet, so all of its scores are held until it has one.
        ends = self._stage_ends
        start = max(end for end in ends if end * count <= _HELD or end == ends[0])
        members = min(_LARGEST_GROUP, 2 ** int(math.log2(max(1, start / (8 * self._k)))))
        tiles = list(self._tiles(screen, count, slice(0, start), members, tick))
        limits = limits_from(np.vstack([tile.best for tile in tiles]).T.copy())
        kept = Survivors.of(tiles, limits)
        for stop in ends[ends.index(start) + 1 :]:
            stage = self._tiles(screen, count, slice(start, stop), members, tick)
            kept = Survivors.of(stage, limits, kept)
            limits = np.minimum(limits, limits_from(kept.best_by_query()))
            kept, start = kept.within(limits), stop
        return kept.entries_by_query(limits, len(self._store))

    def _tiles(
        self, screen: Screen, count: int, stage: slice, members: int, tick: Tick
    ) -> Iterator[Tile]:
        size = min(_TILE // count, 8 * CHUNK // max(1, screen.width))
        for entries in spans(stage.stop, max(1, size // members) * members, stage.start):
            tick()
            scores = screen.scores(entries)
            if self._barred is not None:
                scores = np.where(self._barred[entries, None], np.inf, scores)
            yield Tile.of(entries.start, scores, members)
