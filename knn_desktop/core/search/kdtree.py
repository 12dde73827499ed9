"""Candidates from a KD-tree, which is fastest when many queries have only a few numbers."""

from collections.abc import Iterator

import numpy as np

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.search.options import SearchMethod
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.point_tree import PointTree
from knn_desktop.core.search.ranking import Candidates
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.parallel import CHUNK
from knn_desktop.util.progress import checkpoint

_FAR = 1e30


class Tree:
    def __init__(self, metric: FittedMetric, packed: PackedRows, k: int, numbers: Ints) -> None:
        """Prepare for queries that have just `numbers`, which are positions among the model's."""
        self._packed = packed
        self._k = k
        self._numbers = numbers
        self._power = metric.formula.power
        units = metric.units(numbers)
        self._units = units * (packed.radii[numbers] / units).max()  # No point lies beyond 1.
        self.block_size = min(4096, CHUNK // k)

        def build() -> PointTree:
            checkpoint()
            return PointTree(self._points(packed.values(numbers, slice(None))).T, self._power)

        key = (numbers.tobytes(), self._units.tobytes(), self._power)
        self._tree = packed.trees.get(key, build)

    def candidates(self, probe: Probe) -> Iterator[Candidates]:
        packed = self._packed
        numbers = self._numbers
        if not np.array_equal(probe.numbers, numbers):  # The tree can rule out nothing.
            for query in np.arange(len(probe))[:, None]:
                yield Candidates(query, np.arange(len(packed))[None], SearchMethod.TREE)
            return
        points = np.clip(self._points(probe.values), -_FAR, _FAR)
        # Leaving a row out changes the scales and the medians a little from the tree's.
        stretches = self._units / probe.units
        distortion = stretches.max(axis=0) / stretches.min(axis=0) * self._tree.distortion * TIE**2
        moved_fills = np.abs(self._points(probe.fills)) * packed.has_blanks[numbers]
        error = (moved_fills + 8 * np.finfo(float).eps * np.abs(points) + 1 / _FAR).sum(axis=0)

        def limits(queries: Ints, kth: Floats) -> Floats:
            widened: Floats = (kth + error[queries]) * distortion[queries] + error[queries]
            return widened

        for found in self._tree.within_limits(points.T, self._k, limits):
            yield Candidates(found.queries, found.positions, SearchMethod.TREE)

    def _points(self, values: Floats) -> Floats:
        points: Floats = (values - self._packed.centres[self._numbers]) / self._units
        return points
