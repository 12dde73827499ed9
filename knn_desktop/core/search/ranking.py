"""The step that decides: candidates get their exact distances, and the nearest are kept."""

import numpy as np

from knn_desktop.core.dataset import Ints
from knn_desktop.core.model import Model
from knn_desktop.core.parallel import Tick
from knn_desktop.core.probe import Probe
from knn_desktop.core.search.neighbours import Neighbours, nearest_first
from knn_desktop.core.search.store import Store


def rank(
    model: Model,
    store: Store,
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
    distances = np.where(counts > 0, model.distances(probe, rows, tick), np.inf)
    if model.settings.rote:
        counts[distances > 0] = 0
    order = nearest_first(k, distances)
    rows, distances, counts = rows.take(order), distances.take(order), counts.take(order)
    return Neighbours.among(rows, distances, counts, k, model.dataset.labels, probe.class_sizes)
