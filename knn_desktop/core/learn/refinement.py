"""Refines the weights on each row's true neighbours, which a table of many rows can afford.

The first weights are learned among a few hundred rows, whose neighbours lie far apart. What tells
close rows from each other may be another thing.
"""

import numpy as np

from knn_desktop.core.learn.feature_weights import (
    loss_for,
    minimised,
    picks_from,
    slots_of,
)
from knn_desktop.core.metric.distances import Norm
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.util.arrays import Floats, Ints, Singles

CANDIDATES = 150
_STEPS = 15
_LARGEST_MOVE = 1.2  # of a weight's logarithm, so that the candidates stay the true neighbours
_SHARPNESS = 4  # the fall in a pick's logarithm from the first candidate to the last


def refined(index: NeighbourIndex, rows: Ints) -> Floats:
    """Return the weights of an `index` after one round on these `rows`: (F,)."""
    weights = index.metric.weights
    slots = slots_of(weights)
    candidates, counts, parts = _neighbourhoods(index, rows, slots)
    usable = counts.any(axis=1)
    distances = parts.sum(axis=0)
    spread = float((np.where(counts > 0, distances, 0).max(axis=1) - distances[:, 0])[usable].sum())
    if not spread > 0:
        return weights
    shape = int(usable.sum()), CANDIDATES
    parts = parts[:, usable].reshape(len(parts), -1) * np.float32(_SHARPNESS * shape[0] / spread)
    with np.errstate(divide="ignore"):
        head_starts = np.log(counts[usable]).astype(np.float32)  # A merged row stands for several.
    loss = loss_for(index.metric.dataset, rows[usable], candidates[usable])

    def objective(factors: Singles) -> tuple[float, Floats]:
        value, slopes = loss(picks_from((factors @ parts).reshape(shape) - head_starts))
        return value, np.asarray(parts @ slopes.ravel(), np.float64)

    return np.asarray(weights * minimised(objective, len(parts), _STEPS, _LARGEST_MOVE)[slots])


def _neighbourhoods(index: NeighbourIndex, rows: Ints, slots: Ints) -> tuple[Ints, Ints, Singles]:
    """Return the candidates (m, K), their counts, and each slot's part of their distances."""
    metric = index.metric
    queries = Queries.from_rows(metric.source.dataset, rows, left_out=True, unlearned=False)
    candidates, counts = np.zeros((2, len(rows), CANDIDATES), np.intp)
    parts = np.zeros((slots.max() + 1, len(rows), CANDIDATES), np.float32)

    def record(positions: Ints, neighbours: Neighbours) -> None:
        nearest = neighbours.rows[:, :CANDIDATES]
        width = nearest.shape[1]
        candidates[positions, :width] = nearest
        counts[positions, :width] = neighbours.counts[:, :width]
        probe = metric.probe(queries.take(positions).values())
        differences = Norm.differences(probe, *metric.compare(probe, nearest))
        for slot, part in zip(slots[metric.features_in(probe)], differences, strict=True):
            parts[slot, positions, :width] += part

    index.search(queries, CANDIDATES, record)
    return candidates, counts, parts
