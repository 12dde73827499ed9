"""A model's outcome for many subsets of one query's features, without a search for each.

Every distance is built from one part per feature, so the parts are measured once and a subset only
combines them. U is the features that the query uses, N the rows compared and S the subsets.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from knn_desktop.core.metric.distances import FARTHEST, SAME_DIRECTION, Cosine
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.neighbours import TIE, Neighbours
from knn_desktop.util.arrays import Bools, Floats, Ints

_LEADING_ROWS = 400  # the rows from which a first bound on a subset's k-th distance is taken


class DistanceParts:
    """This holds each used feature's part in the distances from one query to some rows."""

    @np.errstate(all="ignore")
    def __init__(self, metric: FittedMetric, probe: Probe, rows: Ints) -> None:
        self._formula = formula = metric.formula
        numbers, categories = metric.compare(probe, rows[None])
        self._weights = metric.weights[metric.features_in(probe)]
        exemplars = metric.exemplar_weights
        self._row_factors = None if exemplars is None else exemplars[rows]
        self._combine: np.ufunc = np.add
        if isinstance(formula, Cosine):
            self._parts, self._query_squares = _cosine_parts(probe, numbers, categories)
            return
        differences = formula.differences(probe, numbers, categories)[:, 0]
        if formula.power in (1, 2):
            self._parts = differences**formula.power
        elif formula.power == math.inf:
            self._parts = differences
            self._combine = np.maximum
        else:  # A high power of the differences themselves would overflow or vanish.
            self._parts = formula.power * np.log(differences)
            self._combine = np.logaddexp

    def of_subsets(self, subsets: Bools) -> Floats:
        """Return the distances (S, N) under `subsets` (S, U), none of which is empty."""
        totals = np.array([self._combine.reduce(self._parts[subset]) for subset in subsets])
        return self._distances(totals, subsets)

    def of_prefixes(self, order: Ints, prefixes: Bools) -> Floats:
        """Return the distances under subsets that grow by one feature of `order` at a time."""
        totals = self._parts[order]
        for before, total in pairwise(totals):
            self._combine(before, total, out=total)
        return self._distances(totals, prefixes)

    @np.errstate(all="ignore")
    def _distances(self, totals: Floats, subsets: Bools) -> Floats:
        formula = self._formula
        if isinstance(formula, Cosine):
            lengths = np.sqrt(totals[:, 1]) * np.sqrt(subsets @ self._query_squares)[:, None]
            distances = np.where(lengths > 0, 1 - totals[:, 0] / lengths, 1)
            return np.where(distances < SAME_DIRECTION, 0, distances)
        if formula.averaged:
            totals *= self._weights.sum() / (subsets @ self._weights)[:, None]
        if self._combine is np.logaddexp:
            totals = np.exp(totals / formula.power)
        elif formula.power == 2 and not formula.squared:
            np.sqrt(totals, out=totals)
        if self._row_factors is not None:
            totals *= self._row_factors
        return totals


def _cosine_parts(probe: Probe, numbers: Floats, categories: Floats) -> tuple[Floats, Floats]:
    """Return each feature's product with the query and square (U, 2, N), and the query's square."""
    rows = probe.vectors(numbers)[:, 0].clip(-FARTHEST, FARTHEST)
    query = probe.vectors(probe.values[..., None])[:, 0].clip(-FARTHEST, FARTHEST)
    indicators = np.broadcast_to(probe.stretches**2, categories[:, 0].shape)
    products = np.concatenate([rows * query, indicators - probe.stretches * categories[:, 0]])
    squares = np.concatenate([rows**2, indicators])
    return np.stack([products, squares], axis=1), np.append(query**2, probe.stretches**2)


class NearRows:
    """This collects, for many subsets, the few rows that may vote. `rows` come nearest first."""

    def __init__(self, rows: Ints, counts: Ints, k: int) -> None:
        self._rows = rows
        self._counts = counts
        self._k = k
        self._found: list[tuple[Ints, Ints, Floats, Floats]] = []

    def add(self, distances: Floats) -> None:
        """Take in some more subsets' `distances` (S, N)."""
        count, width = distances.shape
        # Rows near on all features tend to be near on any subset, so they give a tight bound.
        leading = distances[:, : _LEADING_ROWS + 4 * self._k]
        place = min(self._k, leading.shape[1]) - 1
        kth = np.partition(leading, place, axis=1)[:, place, None]
        bounds = np.where(leading > kth * TIE, leading, np.inf).min(axis=1)
        inside = np.flatnonzero(distances < bounds[:, None])
        sizes = np.diff(np.searchsorted(inside, np.arange(count + 1) * width))
        columns = inside - np.repeat(np.arange(count) * width, sizes)
        self._found.append((sizes, columns, distances.take(inside), bounds))

    def neighbours(self) -> Iterator[tuple[Ints, Neighbours]]:
        """Yield subsets' positions and neighbours, grouped by size, since ties make some wide."""
        sizes, columns, distances, bounds = map(np.concatenate, zip(*self._found, strict=True))
        starts = sizes.cumsum() - sizes
        groups = np.log2(np.maximum(sizes, 32)).astype(np.intp)
        for group in np.unique(groups):
            subsets = np.flatnonzero(groups == group)
            steps = np.arange(sizes[subsets].max())
            real = steps < sizes[subsets, None]
            places = starts[subsets, None] + steps
            padded = np.where(real, distances.take(places, mode="clip"), np.inf)
            order = padded.argsort(axis=1)
            own = columns.take(starts[subsets, None] + order, mode="clip")
            padded = np.take_along_axis(padded, order, axis=1)
            last = bounds[subsets]
            found = Neighbours(self._rows[own], padded, self._counts[own] * real, last, last)
            yield subsets, found.nearest(self._k)
