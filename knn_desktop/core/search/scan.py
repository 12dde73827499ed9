"""Candidates from one pass over all entries, in tiles that fit the processor's cache.

The k-th best score so far limits how badly a neighbour can score. The limit tightens as the scan
goes on, so only a few entries per query are ever kept. Entries are compared with it a group at a
time, by the group's best score. If rounding lets too many through, a finer scan takes over.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from knn_desktop.core.metric.distances import Cosine
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.exclusion import Exclusion
from knn_desktop.core.search.options import SearchMethod, SearchOptions
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.ranking import Candidates
from knn_desktop.core.search.screens.base import RoughScores, Screen
from knn_desktop.core.search.screens.cosine import CosineScreen
from knn_desktop.core.search.screens.norm import NormScreen
from knn_desktop.core.search.screens.rounded import RoundedScreen, Rounding
from knn_desktop.core.search.survivors import BestScores, Survivors, Tile, TooManyCandidates
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.parallel import in_parallel, spans
from knn_desktop.util.progress import checkpoint

_LARGEST_GROUP = 16
_BLOCK = 448  # queries; rows of 512 would all fall into the same few sets of the cache
_GROWTH = 2  # of the entries seen, from one limit to the next
_WORTH_A_BATCH = 4000  # pairs of padding saved
_ROUND_FROM = 2000  # entries


class Scan:
    def __init__(
        self,
        metric: FittedMetric,
        packed: PackedRows,
        k: int,
        options: SearchOptions,
        barred: Bools | None = None,
    ) -> None:
        """Entries that are `barred` (N,) do not count towards k."""
        self._metric = metric
        self._packed = packed
        self._barred = barred
        self._k = min(k, len(packed))
        self._options = options
        self._most_pairs = 4 * options.chunk  # of a query and a candidate, held at once
        wanted = max(_BLOCK, options.chunk // len(packed))
        self.block_size = min(wanted, self._most_pairs // (4 * self._k))
        self._rounding = Rounding.of(metric, packed)
        self._methods = self._choose_methods()
        # Laid out now, since this uses every core.
        if self._rounding and self._methods[0] is SearchMethod.SCAN_16:
            self._rounding.rows(packed)
        elif self._methods[0] is SearchMethod.SCAN_32 and len(metric.numbers):
            packed.singles()

    def candidates(self, probe: Probe, exclusion: Exclusion | None = None) -> Iterator[Candidates]:
        pending = [(np.arange(len(probe)), self._methods_for(probe))]
        while pending:
            queries, (method, *finer) = pending.pop()
            part = probe if len(queries) == len(probe) else probe.take(queries)
            try:
                screen = self._screen(part, method)
                sizes, entries = self._scan(
                    screen, len(queries), exclusion and exclusion.take(queries)
                )
                if finer and len(entries) > len(queries) * (2 * self._k + self._usual_excess()):
                    raise TooManyCandidates
            except TooManyCandidates:
                if finer:
                    pending.append((queries, finer))
                else:
                    pending += [(half, [method]) for half in np.array_split(queries, 2)]
            else:
                for some, table in _batches(sizes, entries, self._most_pairs):
                    yield Candidates(queries[some], table, method)

    def _usual_excess(self) -> int:
        """Return how many spare candidates per query cost less to rank than another scan would."""
        return 64 + len(self._packed) // 64

    def _choose_methods(self) -> list[SearchMethod]:
        """Return the scans to try, coarsest first."""
        if isinstance(self._metric.formula, Cosine):
            return [SearchMethod.SCAN_64]
        forced = self._options.method
        floats = [SearchMethod.SCAN_32, SearchMethod.SCAN_64]
        if forced in floats or (forced is SearchMethod.SCAN_16 and self._rounding):
            return [forced]
        if self._rounding and self._rounding.is_fine and len(self._packed) >= _ROUND_FROM:
            return [SearchMethod.SCAN_16, *floats]
        return floats

    def _methods_for(self, probe: Probe) -> list[SearchMethod]:
        if not len(probe.numbers):  # Only ties can crowd a scan of categories.
            in_float64 = self._methods[0] is SearchMethod.SCAN_64
            return self._methods if in_float64 else [SearchMethod.SCAN_32]
        if len(probe) == 1 and len(self._methods) > 1:  # A float64 scan would save it no time.
            return self._methods[:-1]
        return self._methods

    def _screen(self, probe: Probe, method: SearchMethod) -> Screen:
        metric, packed = self._metric, self._packed
        if isinstance(metric.formula, Cosine):
            return CosineScreen(metric, packed, probe)
        if self._rounding and method is SearchMethod.SCAN_16:
            return RoundedScreen(metric, packed, probe, self._rounding)
        precision = np.float64 if method is SearchMethod.SCAN_64 else np.float32
        return NormScreen(metric, packed, probe, precision)

    def _scan(self, screen: Screen, count: int, exclusion: Exclusion | None) -> tuple[Ints, Ints]:
        """Return how many entries each of `count` queries keeps, and those entries."""
        size = len(self._packed)
        k = self._k
        chunk = self._options.chunk
        due = min(size, 4 * max(4 * k, chunk // count))  # entries to see before the first limit
        members = min(_LARGEST_GROUP, 2 ** int(math.log2(max(1, due / (8 * k)))))
        length = min(screen.tile_length(count, chunk), math.ceil(size / members) * members)
        length = max(1, length // members) * members

        def score(entries: slice) -> Tile:
            checkpoint()
            scores = screen.scores(entries)
            if self._barred is not None:
                scores[self._barred[entries]] = np.inf
            if exclusion and exclusion.groups is not None:
                np.copyto(scores, np.inf, where=exclusion.bars(self._packed.rows[entries, None]))
            return Tile.of(entries, scores, members)

        # Blocks of queries already share the cores among them. A single query shares its tiles.
        tiles: Iterable[Tile] = (score(entries) for entries in spans(size, length))
        if count == 1:
            tiles = in_parallel(score, spans(size, length))

        best = BestScores(k, length // members, count, screen.precision)
        kept = Survivors(count, 8 * self._most_pairs)
        waiting: list[Tile] = []
        limits = None
        for tile in tiles:
            waiting.append(tile)
            best.admit(tile.best)
            if tile.entries.stop >= due:
                limits = _limits(screen, best)
                due = min(size, tile.entries.stop * _GROWTH)
            while waiting and limits is not None:
                kept.admit(waiting.pop(), limits)
            del tile  # The next tile then reuses its memory, which is still in the cache.
        assert limits is not None
        return kept.within(limits, size)


def _limits(screen: Screen, best: BestScores) -> RoughScores:
    limits = screen.limits(best.kth()).astype(screen.precision)
    loosened: RoughScores = np.nextafter(np.where(np.isnan(limits), np.inf, limits), np.inf)
    return loosened


def _batches(sizes: Ints, entries: Ints, most_pairs: int) -> Iterator[tuple[Ints, Ints]]:
    """Batch queries with about as many `entries`, so that one with many ties does not pad all."""
    firsts = sizes.cumsum() - sizes
    order = np.argsort(sizes, kind="stable")
    while len(order):
        widths = sizes[order]
        saved = np.arange(1, len(order) + 1) * (widths[-1] - widths)
        count = saved.argmax() + 1 if saved.max() > _WORTH_A_BATCH else len(order)
        some = np.sort(order[:count])
        order = order[count:]
        columns = np.arange(widths[count - 1])
        for span in spans(count, most_pairs // len(columns)):
            table = entries.take(firsts[some[span], None] + columns, mode="clip")
            yield some[span], np.where(columns < sizes[some[span], None], table, -1)
