"""Candidates from one pass over all entries, in tiles that fit the processor's cache.

The k-th best score so far limits how badly a neighbour can score. The limit tightens as the scan
goes on, so only a few entries per query are ever kept. Entries are compared with it a group at a
time, by the group's best score.
"""

import math
from collections.abc import Iterator

import numpy as np

from knn_desktop.core.metric.distances import Cosine
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.screens.base import Precision, RoughScores, Screen
from knn_desktop.core.search.screens.cosine import CosineScreen
from knn_desktop.core.search.screens.norm import NormScreen
from knn_desktop.core.search.survivors import MOST_PAIRS, Crowded, Leaders, Survivors, Tile
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.parallel import CHUNK, Tick, spans
from knn_desktop.util.progress import Progress

_LARGEST_GROUP = 16
_BLOCK = 448  # queries; rows of 512 would all fall into the same few sets of the cache
_HELD = 8 * CHUNK  # scores that wait for the first limit
_GROWTH = 1.5  # of the entries seen, from one limit to the next
_WORTH_A_BATCH = 4000  # pairs


class Scan:
    def __init__(
        self,
        metric: FittedMetric,
        store: PackedRows,
        k: int,
        progress: Progress,
        barred: Bools | None = None,
    ) -> None:
        """Entries that are `barred` (N,) do not count towards k."""
        self._metric, self._store, self._k, self._barred = metric, store, min(k, len(store)), barred
        self._precision: Precision = (
            np.float64 if isinstance(metric.formula, Cosine) else np.float32
        )
        wanted = max(self._usual_block(), CHUNK // len(store))
        self.block_size = min(wanted, MOST_PAIRS // (4 * self._k))
        self._prepare(progress)

    def _usual_block(self) -> int:
        return _BLOCK

    def _prepare(self, progress: Progress) -> None:
        if self._precision is np.float32 and len(self._metric.numbers):
            self._store.singles(progress)

    def candidates(self, probe: Probe, tick: Tick) -> Iterator[tuple[Ints, Ints]]:
        """Some of the probe's queries (q,) at a time, with their entries (q, K), padded with -1."""
        pending = [(np.arange(len(probe)), self._precision)]
        while pending:
            queries, precision = pending.pop()
            part = probe if len(queries) == len(probe) else probe.take(queries)
            can_refine = precision is np.float32 and len(probe.numbers) > 0 and len(queries) > 1
            try:
                sizes, entries = self._scan(self._screen(part, precision, tick), len(queries), tick)
                usual = 2 * self._k + 64 + len(self._store) // 64
                if can_refine and len(entries) > len(queries) * usual:
                    raise Crowded
            except Crowded:
                if can_refine:
                    pending.append((queries, np.float64))
                else:
                    pending += [(half, precision) for half in np.array_split(queries, 2)]
            else:
                yield from ((queries[some], table) for some, table in _batches(sizes, entries))

    def _screen(self, probe: Probe, precision: Precision, tick: Tick) -> Screen:
        if isinstance(self._metric.formula, Cosine):
            return CosineScreen(self._metric, self._store, probe)
        return NormScreen(self._metric, self._store, probe, precision, tick)

    def _scan(self, screen: Screen, count: int, tick: Tick) -> tuple[Ints, Ints]:
        """How many entries each of `count` queries keeps, and those, query by query."""
        size, k = len(self._store), self._k
        due = min(size, max(4 * k, _HELD // count))
        members = min(_LARGEST_GROUP, 2 ** int(math.log2(max(1, due / (8 * k)))))
        length = min(screen.tile_length(count), -(-size // members) * members)
        length = max(1, length // members) * members
        leaders, kept = Leaders(k, length // members, count, screen.precision), Survivors(count)
        waiting: list[Tile] = []
        limits = None
        # No name holds on to a finished tile, so the next gets its memory, which is still in cache.
        for entries in spans(size, length):
            tick()
            waiting.append(Tile.of(entries.start, self._scores(screen, entries), members))
            leaders.admit(waiting[-1].best)
            if entries.stop >= due:
                limits, due = limits_for(screen, leaders), min(size, int(entries.stop * _GROWTH))
            while waiting and limits is not None:
                kept.admit(waiting.pop(), limits)
        assert limits is not None
        return kept.within(limits, size)

    def _scores(self, screen: Screen, entries: slice) -> RoughScores:
        scores = screen.scores(entries)
        if self._barred is not None:
            scores[self._barred[entries]] = np.inf
        return scores


def limits_for(screen: Screen, leaders: Leaders) -> RoughScores:
    limits = screen.limits(leaders.kth()).astype(screen.precision)
    loosened: RoughScores = np.nextafter(np.where(np.isnan(limits), np.inf, limits), np.inf)
    return loosened


def _batches(sizes: Ints, entries: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Queries with about as many `entries` each, so that one with many ties does not pad all."""
    firsts, order = sizes.cumsum() - sizes, np.argsort(sizes, kind="stable")
    while len(order):
        widths = sizes[order]
        saved = np.arange(1, len(order) + 1) * (widths[-1] - widths)
        count = saved.argmax() + 1 if saved.max() > _WORTH_A_BATCH else len(order)
        some, order = np.sort(order[:count]), order[count:]
        columns = np.arange(widths[count - 1])
        for span in spans(count, MOST_PAIRS // len(columns)):
            table = entries.take(firsts[some[span], None] + columns, mode="clip")
            yield some[span], np.where(columns < sizes[some[span], None], table, -1)
