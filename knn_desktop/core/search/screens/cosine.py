"""Rough cosine distances from matrix products, in float64 since angles are often tiny."""

import numpy as np

from knn_desktop.core.metric.distances import SAME_DIRECTION, unit_vectors
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.screens.base import CategoryTerms, Precision, RoughScores, tile_length
from knn_desktop.util.arrays import Floats


class CosineScreen:
    """Scores are -cos."""

    precision: Precision = np.float64

    def __init__(self, metric: FittedMetric, packed: PackedRows, probe: Probe) -> None:
        self._packed = packed
        self._numbers = probe.numbers
        numbers = probe.numbers
        scales = metric.scales
        self._anchors, self._shifts = scales.anchor[numbers], scales.shift[numbers]
        gains = 1 / probe.units
        vectors = probe.vectors(probe.values[..., None])[..., 0]
        self._dots = -unit_vectors(vectors, probe.stretches)[0] * gains  # (A, Q)
        weighted_alike = all((part == part[:, :1]).all() for part in (gains, probe.stretches))
        distinct = slice(1 if weighted_alike else None)
        self._squares = np.square(gains[:, distinct])

        # Every row has one indicator per category, and scores with those that match the query's.
        indicators = np.square(probe.stretches).sum(axis=0)
        length = np.sqrt(np.square(vectors).sum(axis=0) + indicators)
        length[length == 0] = 1
        self._indicators = indicators[distinct]
        self._all_matched = indicators / length
        stretches = np.zeros((len(metric.levels.features), len(probe)))
        stretches[probe.categories] = probe.stretches
        unmatched = probe.tables * stretches[metric.levels.owner] / length
        self._categories = CategoryTerms(metric.levels, packed, probe, unmatched, added=True)
        # Its tiles are worked on several times over, so they must be small enough to stay in cache.
        self._width = 8 * len(numbers) + len(self._categories.coefficients)

        # Rows are scaled as by the whole training set. Leaving one out moves each a little, which
        # turns a vector by at most 2 * moved / its length. Short vectors are left undecided.
        origins = np.abs(probe.anchors - self._anchors + (probe.shifts - self._shifts))
        fills = packed.fill_shifts(probe)
        moved = np.linalg.norm((origins + fills + 1e-13 * np.abs(probe.shifts)) * gains, axis=0)
        self._shortest = np.sqrt(moved * length)
        self._turn = 2 * np.sqrt(moved / length)
        self._rounding = 4 * (len(numbers) + len(probe.categories) + 8) * np.finfo(float).eps

    def tile_length(self, queries: int, chunk: int) -> int:
        return tile_length(queries, self._width, chunk)

    def scores(self, entries: slice) -> RoughScores:
        points = self._packed.values(self._numbers, entries)
        points -= self._anchors
        points -= self._shifts
        scores = points.T @ self._dots
        if self._indicators.any():
            scores -= self._all_matched
            if len(self._categories.coefficients):
                scores += self._categories.indicators(entries).T @ self._categories.coefficients
            self._categories.look_up(entries, scores, np.add)
        lengths = np.sqrt(np.square(points).T @ self._squares + self._indicators)
        inverses = np.where(lengths < np.inf, 1 / lengths, np.nan)
        scores *= np.where(lengths == 0, 0, inverses)
        if lengths.min() < self._shortest.max():
            scores[lengths < self._shortest] = np.nan
        return scores

    def limits(self, kth_scores: Floats) -> Floats:
        limits = kth_scores + 1
        for _ in range(2):
            gaps = np.sqrt(2 * np.maximum(limits + self._rounding, SAME_DIRECTION))
            limits = (gaps + self._turn) ** 2 / 2 * TIE
        limits += self._rounding - 1
        return limits
