"""PEBLS's exemplar weights, which lengthen the distances to rows that often predict wrongly."""

from threading import Lock

import numpy as np

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.search.dispatch import Search
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.util.arrays import Floats, Ints


def exemplar_weights(index: NeighbourIndex) -> Floats:
    """Return (1 + uses) / (1 + correct uses) for every row, from an index without such weights."""
    metric = index.metric
    queries = Queries.from_rows(
        metric.dataset, metric.training.rows, left_out=True, unlearned=False
    )
    uses = np.ones((2, len(metric.dataset)))
    for search in index.plan(queries, 1):
        uses[:, metric.training.rows] += _count_uses(metric, search)
    weights: Floats = uses[0] / uses[1]
    return weights


def _count_uses(metric: FittedMetric, search: Search) -> Floats:
    """Count each training row's uses and correct uses by the search's queries: (2, rows)."""
    rows = metric.training.rows
    labels = metric.dataset.labels
    # Duplicates are found as one, so their uses are counted on the row that represents them.
    gathered = np.zeros((2, len(labels)))
    own_uses = np.zeros(len(labels))
    lock = Lock()

    def count(positions: Ints, neighbours: Neighbours) -> None:
        query, column = np.nonzero(neighbours.counts)
        user, used = rows[positions[query]], neighbours.rows[query, column]
        with lock:
            np.add.at(gathered[0], used, 1)
            np.add.at(gathered[1], used[labels[user] == labels[used]], 1)
            own_uses[user[search.packed.representatives(user) == used]] = 1

    search.run(count)
    return gathered[:, search.packed.representatives(rows)] - own_uses[rows]
