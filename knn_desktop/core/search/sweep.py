"""A leaner scan, for many queries whose scores are nothing but a matrix product.

Scores that never leave the processor's cache cost half as much. So only each panel's best is kept,
and the few panels that come within a query's final limit are scored again for it.
"""

import math
from collections.abc import Iterator

import numpy as np

from knn_desktop.core.search.packed_rows import ABREAST, Singles
from knn_desktop.core.search.scan import Scan, limits_for
from knn_desktop.core.search.screens.base import RoughScores, Screen
from knn_desktop.core.search.screens.norm import NormScreen
from knn_desktop.core.search.screens.product import aligned
from knn_desktop.core.search.survivors import (
    MOST_PAIRS,
    Crowded,
    Leaders,
    Survivors,
    Tile,
    by_query,
)
from knn_desktop.util.arrays import Ints
from knn_desktop.util.parallel import CHUNK, Tick, spans
from knn_desktop.util.progress import Progress

_TILE = 3 * CHUNK // 4  # scores
_STRETCH = 4608  # panels between one limit and the next
_FEWEST_LOTS = 144
_LONGEST_ROW = 8192  # scores
_FEWEST_IN_A_BLOCK = 16  # queries
_FEW_NUMBERS, _LONG_BLOCK = 20, 1056


class Sweep(Scan):
    def _usual_block(self) -> int:
        """With few numbers, more queries fit the cache, and threads wait less on each other."""
        return _LONG_BLOCK if len(self._metric.numbers) <= _FEW_NUMBERS else super()._usual_block()

    def _prepare(self, progress: Progress) -> None:
        """Which layout is needed shows only in each block of queries."""

    def _scan(self, screen: Screen, count: int, tick: Tick) -> tuple[Ints, Ints]:
        if isinstance(screen, NormScreen) and screen.is_one_product and count >= _FEWEST_IN_A_BLOCK:
            return _sweep(screen, len(self._store), self._k, tick)
        super()._prepare(lambda _: tick())
        return super()._scan(screen, count, tick)


def _sweep(screen: NormScreen, size: int, k: int, tick: Tick) -> tuple[Ints, Ints]:
    panels, coefficients = screen.panels(), screen.coefficients
    count, lots = coefficients.shape[1], ABREAST * max(_FEWEST_LOTS // ABREAST, k)
    members = math.ceil(min(len(panels), _STRETCH) / lots)
    leaders, kept = Leaders(k, lots, count, np.float32), Survivors(count)
    best = aligned((members * lots, count), coefficients.dtype)
    for stretch in spans(len(panels), len(best)):
        filled = stretch.stop - stretch.start
        _fill_with_minima(best[:filled], panels[stretch], coefficients, tick)
        best[filled:] = np.inf
        tile = Tile.of(stretch.start, best, members)
        leaders.admit(tile.best)
        kept.admit(tile, limits := limits_for(screen, leaders))
    sizes, opened = kept.within(limits, len(panels))
    found = _rescore(panels, coefficients, opened, np.arange(count).repeat(sizes), limits, tick)
    queries, entries = np.hstack(list(found))
    return by_query(queries, entries, count, size)


@np.errstate()  # which also puts the buffer's size back
def _fill_with_minima(
    best: RoughScores, panels: Singles, coefficients: RoughScores, tick: Tick
) -> None:
    """Each panel's best score for each query: (panels, Q).

    The scores of several panels lie abreast, as numpy finds minima twice as fast in longer rows.
    """
    members, count = panels.shape[2], best.shape[1]
    np.setbufsize(_LONGEST_ROW)
    factors = panels.reshape(-1, ABREAST, *panels.shape[1:]).swapaxes(2, 3)
    minima = best.reshape(-1, ABREAST, count)
    room = aligned(
        (max(1, _TILE // (members * minima[0].size)), members, ABREAST, count), best.dtype
    )
    for tile in spans(len(factors), len(room)):
        tick()
        scores = room[: tile.stop - tile.start]
        np.matmul(factors[tile], coefficients, out=scores.swapaxes(1, 2))
        np.minimum.reduce(scores, axis=1, out=minima[tile])


def _rescore(
    panels: Singles,
    coefficients: RoughScores,
    opened: Ints,
    queries: Ints,
    limits: RoughScores,
    tick: Tick,
) -> Iterator[Ints]:
    """The queries and entries (2, n) within the limits, from pairs of a panel and a query."""
    factors, size, held = coefficients.T.copy()[:, None], panels.shape[2], 0
    for pairs in spans(len(opened), CHUNK // size):
        tick()
        some, asking = opened[pairs], queries[pairs]
        scores = np.empty((len(some), 1, size), np.float32)
        rows = factors.take(asking, axis=0)
        for tile in spans(len(some), _TILE // panels[0].size):
            np.matmul(rows[tile], panels.take(some[tile], axis=0), out=scores[tile])
        kept, members = np.divmod(np.flatnonzero(~(scores[:, 0] > limits[asking, None])), size)
        if (held := held + len(kept)) > 4 * MOST_PAIRS:
            raise Crowded
        yield np.array([asking[kept], members * len(panels) + some[kept]])
