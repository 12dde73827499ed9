"""Candidates from a KD-tree, which is fastest where it can rule out most rows unseen."""

from collections.abc import Callable, Iterator

import numpy as np

from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.search.options import SearchMethod
from knn_desktop.core.search.ranking import Candidates
from knn_desktop.core.search.scan import Scan
from knn_desktop.core.search.trees.embedding import Embedding
from knn_desktop.core.search.trees.point_tree import PointTree
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

LEAF = 48  # points


class Tree:
    def __init__(self, embedding: Embedding, k: int, scan: Callable[[], Scan]) -> None:
        """Any queries that the `embedding` does not serve go to a `scan`."""
        self._embedding = embedding
        self._k = k
        self._scan = scan
        self.block_size = min(4096, CHUNK // k)

        def build() -> PointTree:
            checkpoint()
            points = embedding.of_entries(slice(None)).T
            return PointTree(points, embedding.metric.formula.power, LEAF)

        self._tree = embedding.packed.trees.get(embedding.key, build)

    def candidates(self, probe: Probe) -> Iterator[Candidates]:
        served = self._embedding.serves(probe)
        if served.any():
            yield from self._from_tree(probe, np.flatnonzero(served))
        if not served.all():
            yield from self._from_scan(probe, np.flatnonzero(~served))

    def _from_tree(self, probe: Probe, queries: Ints) -> Iterator[Candidates]:
        probe = probe if len(queries) == len(probe) else probe.take(queries)
        points = self._embedding.of_queries(probe)
        factors, offsets = self._embedding.errors(probe, points)
        factors *= self._tree.distortion * TIE**2

        def limits(some: Ints, kth: Floats) -> Floats:
            widened: Floats = (kth + offsets[some]) * factors[some] + offsets[some]
            return widened

        for found in self._tree.within_limits(points.T, self._k, limits):
            yield Candidates(queries[found.queries], found.positions, SearchMethod.TREE)

    def _from_scan(self, probe: Probe, queries: Ints) -> Iterator[Candidates]:
        scan = self._scan()
        for span in spans(len(queries), scan.block_size):
            some = queries[span]
            for found in scan.candidates(probe.take(some)):
                yield found._replace(queries=some[found.queries])
