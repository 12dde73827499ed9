"""A search groups the queries, picks a method for each group, and ranks its candidates."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.search.duplicates import fold
from knn_desktop.core.search.exclusion import Exclusion
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.search.options import SearchMethod, SearchOptions
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.ranking import rank
from knn_desktop.core.search.scan import Scan
from knn_desktop.core.search.trees.embedding import Embedding
from knn_desktop.core.search.trees.kdtree import Tree
from knn_desktop.core.search.trees.tree_cost import tree_is_faster
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.parallel import CHUNK, even_count, in_parallel, spans
from knn_desktop.util.progress import checkpoint

Consumer = Callable[[Ints, Neighbours], None]
"""A consumer takes some queries' positions (q,) and their neighbours, on any thread. Queries with
nothing to compare never arrive."""

RowsFor = Callable[[Bools, int, Ints | None], PackedRows]
"""It returns the rows to search, given the features (F,) that some queries have, their count, and
the groups that they bar."""


def renumbered(consume: Consumer, positions: Ints) -> Consumer:
    """Adapt a consumer to a search of just the queries at `positions`."""
    return lambda some, neighbours: consume(positions[some], neighbours)


@dataclass(frozen=True)
class Search:
    """A search is one method at work on one group of queries."""

    metric: FittedMetric
    packed: PackedRows
    method: Scan | Tree
    queries: Queries
    positions: Ints  # which of the queries
    k: int

    def run(self, consume: Consumer) -> None:
        count = len(self.positions)
        largest = max(1, min(self.method.block_size, 4 * CHUNK // self.metric.width))
        share = math.ceil(count / even_count(count, largest) / 32) * 32  # whole SIMD vectors
        size = min(largest, share)
        blocks = [self.positions[span] for span in spans(count, size)]
        in_parallel(lambda block: self._search(block, consume), blocks)

    def _search(self, positions: Ints, consume: Consumer) -> None:
        block = self.queries.take(positions)
        probe = self.metric.probe(block.values(), block.excluded if block.unlearned else None)
        usable = np.flatnonzero(probe.used.any(axis=0))
        if not len(usable):
            return
        if len(usable) < len(probe):
            probe, block, positions = probe.take(usable), block.take(usable), positions[usable]
        exclusion = Exclusion.of(self.metric.training, block.excluded, block.forward)
        method = self.method
        proposed = (
            method.candidates(probe, exclusion)
            if isinstance(method, Scan)
            else method.candidates(probe)
        )
        for candidates in proposed:
            some = candidates.queries
            part = probe if len(some) == len(probe) else probe.take(some)
            excluded = exclusion and exclusion.take(some)
            neighbours = rank(self.metric, self.packed, part, candidates, excluded, self.k)
            consume(positions[some], neighbours)


def plan_searches(
    metric: FittedMetric, rows_for: RowsFor, queries: Queries, k: int, options: SearchOptions
) -> Iterator[Search]:
    """Yield searches that together cover the queries. Each is prepared when it is asked for."""
    wanted = k + (queries.excluded is not None)
    groups = None if queries.excluded is None else metric.training.relation().groups
    for positions, present, alike in _groups(queries, options.group_from):
        present &= metric.usable
        packed = rows_for(present, len(positions), groups)

        scan = partial(Scan, metric, packed, wanted, options)
        may_use_tree = alike and groups is None and options.method in (None, SearchMethod.TREE)
        embedding = Embedding.of(metric, packed, present) if may_use_tree else None
        method: Scan | Tree
        if embedding and (
            options.method is SearchMethod.TREE
            or tree_is_faster(embedding, queries.take(positions), wanted)
        ):
            method = Tree(embedding, wanted, scan)
        else:
            method = scan()
        yield Search(metric, packed, method, queries, positions, k)


def _groups(queries: Queries, group_from: int) -> Iterator[tuple[Ints, Bools, bool]]:
    """Group the queries by their blanks, and pool the rare patterns.

    Yield each group's positions, the features (F,) that any member has, and whether all have them.
    """
    if not len(queries):
        return
    parts = []
    for span in spans(len(queries), CHUNK // len(queries.columns)):
        checkpoint()
        parts.append(~np.isnan(queries.take(span).values()))
    present = np.hstack(parts)
    varying = present[present.any(axis=1) & ~present.all(axis=1)]
    pooled = np.ones(len(queries), dtype=np.bool_)
    patterns = fold(lambda: np.packbits(varying, axis=0), len(queries)) if len(varying) else None
    if patterns:
        for pattern in np.flatnonzero(patterns.sizes >= group_from):
            positions = np.flatnonzero(patterns.of == pattern)
            pooled[positions] = False
            yield positions, present[:, positions[0]].copy(), True
    if pooled.any():
        in_any = np.logical_or.reduce(present, 1, where=pooled)
        yield np.flatnonzero(pooled), in_any, not len(varying)
