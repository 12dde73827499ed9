"""The step that decides: candidates get their exact distances, and the nearest are kept."""

import numpy as np

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.neighbours import Neighbours, nearest_first
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.util.arrays import Ints
from knn_desktop.util.parallel import Tick


def rank(
    metric: FittedMetric,
    store: PackedRows,
    probe: Probe,
    entries: Ints,
    excluded: Ints | None,
    k: int,
    tick: Tick,
) -> Neighbours:
    """From each query's `entries` (Q, K), padded with -1, without its `excluded` (Q,) row."""
    real = entries >= 0
    rows, counts = store.rows[entries], store.counts[entries] * real
    if excluded is not None:
        counts -= (rows == store.standing_for(excluded)[:, None]) & real
    distances = np.where(counts > 0, metric.distances(probe, rows, tick), np.inf)
    if metric.settings.rote:
        counts[distances > 0] = 0
    order = nearest_first(k, distances)
    rows, distances, counts = rows.take(order), distances.take(order), counts.take(order)
    return Neighbours.among(rows, distances, counts, k)
