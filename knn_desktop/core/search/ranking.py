"""The step that decides: candidates get their exact distances, and the nearest are kept."""

from typing import NamedTuple

import numpy as np

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.exclusion import Exclusion
from knn_desktop.core.search.neighbours import Neighbours, nearest_first
from knn_desktop.core.search.options import SearchMethod
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.util.arrays import Floats, Ints


class Candidates(NamedTuple):
    """The candidates are entries that include all the neighbours of some of a probe's queries."""

    queries: Ints  # (q,) positions in the probe
    entries: Ints  # (q, K) padded with -1
    method: SearchMethod


def rank(
    metric: FittedMetric,
    packed: PackedRows,
    probe: Probe,
    candidates: Candidates,
    exclusion: Exclusion | None,
    k: int,
) -> Neighbours:
    """Return the neighbours of the `probe`'s queries, each without its excluded rows."""
    entries = candidates.entries
    real = entries >= 0
    rows = packed.rows[entries]
    counts = packed.counts[entries] * real
    if exclusion:
        counts = exclusion.remaining(packed, rows, counts)
    distances = np.where(counts > 0, metric.distances(probe, rows), np.inf)
    if metric.settings.rote:
        counts[distances > 0] = 0
    order = nearest_first(k, distances)
    distances = distances.take(order)
    order = _ties_by_row(order, distances, rows)
    return Neighbours.among(rows.take(order), distances, counts.take(order), k, candidates.method)


def _ties_by_row(order: Ints, distances: Floats, rows: Ints) -> Ints:
    """Put equally far rows in the file's order, so that no trace of the method is left."""
    tied = (distances[:, 1:] == distances[:, :-1]) & (distances[:, 1:] < np.inf)
    if not tied.any():
        return order
    keys = rows.take(order).astype(np.int64)
    keys[:, 1:] += (~tied).cumsum(axis=1, dtype=np.int64) << 32
    return np.take_along_axis(order, np.argsort(keys, axis=1, kind="stable"), axis=1)
