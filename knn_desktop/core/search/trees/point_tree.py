"""scipy's KD-tree, made to give every point up to a limit, on any data and for any norm."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from knn_desktop.core.metric.distances import Norm
from knn_desktop.core.search.neighbours import nearest_first
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

Limits = Callable[[Ints, Floats], Floats]
"""It says how far to look for some queries (q,), given their k-th distances in the tree."""

NUDGE_FROM = 2000  # points
_LEAF = 32  # points
_NUDGE = 1e-12
_NEAR_ZERO = 1e-15
_HIGHEST_POWER = 8


class Found(NamedTuple):
    queries: Ints  # (q,)
    distances: Floats  # (q, K) ascending
    positions: Ints  # (q, K)
    horizon: Floats  # (q,) a lower bound on the distance of every other point

    def take(self, chosen: Bools) -> "Found":
        return Found._make(part[chosen] for part in self)


class PointTree:
    """The tree holds `points` (N, D) within -1 to 1, under a `norm` near to the one asked for.

    The ratio of its distances to the true ones varies by a factor of at most `distortion`.
    """

    def __init__(self, points: Floats, power: float, leaf: int = _LEAF) -> None:
        from scipy.spatial import cKDTree

        count, dimensions = points.shape
        # High powers would overflow, and are close to the largest difference anyway.
        self.norm = Norm(power if power <= _HIGHEST_POWER else math.inf)
        self.distortion: float = dimensions ** (1 / power - 1 / self.norm.power)

        # The tree cannot split points that share a coordinate, so a query beside a long line of
        # them would visit them all. Tiny random offsets separate them.
        self._true_points: Floats | None = None
        some = np.sort(points[:: 1 + count // 1000], axis=0)
        if count >= NUDGE_FROM and 2 * (some[1:] == some[:-1]).sum(axis=0).max() > len(some):
            self._true_points = points
            nudges = np.random.default_rng(0).uniform(-_NUDGE, _NUDGE, points.shape)
            points = points + nudges * (np.abs(points) + _NEAR_ZERO)
        self._order = _by_square(points)
        points = points.take(self._order, axis=0)
        self._tree = cKDTree(points, leaf, balanced_tree=False, compact_nodes=False)

    def within_limits(self, queries: Floats, k: int, limits: Limits) -> Iterator[Found]:
        """Yield some `queries` at a time, with enough points to pass their limits."""
        size = self._tree.n
        pending = np.arange(len(queries))
        count = min(k + 1, size)
        while len(pending):
            unfinished = []
            for span in spans(len(pending), CHUNK // 2 // (count * queries.shape[1])):
                checkpoint()
                found = self.nearest(queries, pending[span], count)
                enough = found.horizon > limits(found.queries, found.distances[:, min(k, size) - 1])
                if count == size or enough.all():
                    yield found
                    continue
                if enough.any():
                    yield found.take(enough)
                unfinished.append(found.queries[~enough])
            pending = np.concatenate([pending[:0], *unfinished])
            count = min(3 * count, size)

    def nearest(self, queries: Floats, some: Ints, count: int) -> Found:
        """Find up to `count` points for each of `some` of the `queries`."""
        queries = queries[some]
        count = min(count, self._tree.n)
        found = self._tree.query(queries, count, p=self.norm.power)
        distances, positions = (array.reshape(-1, count) for array in found)
        horizon = distances[:, -1]
        positions = self._order.take(positions)
        if self._true_points is not None:
            extent = np.abs(queries).sum(axis=1) + queries.shape[1] * (horizon + _NEAR_ZERO)
            horizon = horizon - 2 * _NUDGE * extent
            gaps = self._true_points.T.take(positions, axis=1) - queries.T[..., None]
            distances = self.norm.length(np.abs(gaps))
            order = nearest_first(count, distances)
            distances, positions = distances.take(order), positions.take(order)
        horizon = horizon if count < self._tree.n else horizon + np.inf
        return Found(some, distances, positions, horizon)


def _by_square(points: Floats) -> Ints:
    """Return an order that puts near `points` (N, D) near in memory, where they are read faster."""
    squares = np.zeros(len(points), dtype=np.uint16)  # 16 bits get a radix sort
    for column in points.T[:2]:
        squares = squares << 8 | (column * 127 + 128).astype(np.uint8)
    return np.argsort(squares, kind="stable")
