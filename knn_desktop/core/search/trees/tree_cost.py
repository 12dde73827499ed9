"""A short trial that tells whether a KD-tree would beat a scan.

What counts is how many rows the tree must visit, and that depends on the weights and on how the
rows lie more than on the number of dimensions. The trial counts work and reads no clock, so the
same search always takes the same way.
"""

import math

import numpy as np

from knn_desktop.core.metric.distances import Norm
from knn_desktop.core.metric.parts import MOST_COORDINATES
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.search.trees.embedding import Embedding
from knn_desktop.core.search.trees.kdtree import LEAF
from knn_desktop.util.arrays import Floats
from knn_desktop.util.progress import checkpoint

_FEWEST_QUERIES = 1000
_FEWEST_PAIRS = 10_000_000  # of a query and an entry; a smaller scan is over before a trial pays
_TRIAL_QUERIES = 24
_TRIAL_ENTRIES = 2048  # or, if that is more, one entry in `_THINNING`
_THINNING = 64


@np.errstate(all="ignore")
def tree_is_faster(embedding: Embedding, queries: Queries, k: int) -> bool:
    """Compare the costs for one query and one entry. They are in nanoseconds, as measured."""
    pairs = len(queries) * len(embedding.packed)
    dimensions = embedding.dimensions
    if len(queries) < _FEWEST_QUERIES or pairs < _FEWEST_PAIRS or dimensions > MOST_COORDINATES:
        return False
    building = (300 + 30 * dimensions) / len(queries)
    visit = 12 + dimensions
    return building + visit * visited_share(embedding, queries, k) < _scan_cost(embedding, k)


def _scan_cost(embedding: Embedding, k: int) -> float:
    features = len(embedding.numbers) + len(embedding.categories)
    keeping_the_best = 200 * k / len(embedding.packed)
    if embedding.metric.formula.power == 2:  # One matrix product does the work.
        return 0.5 + 0.03 * features + keeping_the_best
    return 1.5 + 0.2 * features + keeping_the_best


def visited_share(embedding: Embedding, queries: Queries, k: int) -> float:
    """Estimate the share of a tree's leaves that lie within a query's k-th distance."""
    metric = embedding.metric
    size = len(embedding.packed)
    some = queries.take(np.linspace(0, len(queries) - 1, _TRIAL_QUERIES, dtype=np.intp))
    probe = metric.probe(some.values())
    served = np.flatnonzero(embedding.serves(probe))
    if 2 * len(served) < len(probe):
        return 1
    count = 2 ** int(math.log2(min(size, max(_TRIAL_ENTRIES, size // _THINNING))))
    points = embedding.of_entries(np.linspace(0, size - 1, count, dtype=np.intp))
    lows, highs = _leaves(points, min(count, size / LEAF))
    kth = min(count - 1, k * count // size)
    norm = Norm(metric.formula.power)
    shares = []
    for query in embedding.of_queries(probe.take(served)).T[..., None]:
        reach = np.partition(norm.length(np.abs(points - query)), kth)[kth]
        gaps = np.abs(query - query.clip(lows, highs))
        shares.append(np.mean(norm.length(gaps) <= reach))
    return float(np.mean(shares))


def _leaves(points: Floats, fewest: float) -> tuple[Floats, Floats]:
    """Keep halving `points` (D, 2^n) along their widest axes. Return the boxes' corners (D, M)."""
    boxes = points[:, None]  # (D, M, points in each)
    lows = np.full((len(points), 1), -np.inf)
    highs = -lows
    while (count := boxes.shape[1]) < fewest:
        checkpoint()
        each = np.arange(count)
        axes = np.ptp(boxes, axis=2).argmax(axis=0)
        order = np.argsort(boxes[axes, each], axis=1) + each[:, None] * boxes.shape[2]
        boxes = boxes.reshape(len(points), -1).take(order.reshape(2 * count, -1), axis=1)
        lows = lows.repeat(2, axis=1)
        highs = highs.repeat(2, axis=1)
        highs[axes, 2 * each] = boxes[axes, 2 * each, -1]
        lows[axes, 2 * each + 1] = boxes[axes, 2 * each + 1, 0]
    return lows, highs
