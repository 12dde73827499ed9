"""Rough p-th powers of the distance, for every distance but cosine.

With z a stored row and q a query, both weighted and taken from the medians, Euclidean distance
comes from one matrix product, as |z|^2 - 2 z.q. Other powers go feature by feature.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.metric.distances import raise_in_place
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.screens.base import CategoryTerms, Precision, RoughScores, tile_length
from knn_desktop.util.arrays import Floats, Singles
from knn_desktop.util.parallel import CHUNK, spans

_LONG_RUN = 2112  # entries: numpy subtracts a number from a shorter run several times more slowly
_OVERFLOW_FROM = 1e15  # a query so far out that its products could overflow


class NormScreen:
    def __init__(
        self, metric: FittedMetric, packed: PackedRows, probe: Probe, precision: Precision
    ) -> None:
        self._metric = metric
        self._packed = packed
        self.precision = precision
        self._numbers = numbers = probe.numbers
        is_chebyshev = metric.formula.power == math.inf
        self._power = 1 if is_chebyshev else metric.formula.power
        self._combine: np.ufunc = np.maximum if is_chebyshev else np.add

        # Distances are measured in the radius of the widest feature, which keeps powers in range.
        radii = packed.radii[numbers] / probe.units  # (A, Q)
        size = radii.max(initial=0) or probe.tables.max(initial=0) or 1
        gains = radii / size
        query = (probe.values - packed.centres[numbers]) / probe.units / size
        table = np.asarray((probe.tables / size) ** self._power, dtype=precision)
        self._categories = CategoryTerms(metric.levels, packed, probe, table, not is_chebyshev)
        self._same_gains = bool((gains == gains[:, :1]).all())
        self._gains = (gains[:, :1] if self._same_gains else gains).astype(precision)
        self._query = query.astype(precision)

        self._by_product = metric.formula.power == 2 and len(numbers) > (3 if len(probe) < 4 else 0)
        self._square_weights: Singles | None = None  # if all queries weigh the squares alike
        coefficients = self._product_coefficients(gains, query) if self._by_product else []
        self._coefficients = np.concatenate(
            [*coefficients, self._categories.coefficients], dtype=precision
        )
        self._width = len(numbers) + len(self._categories.coefficients)

        # The error bound: see `limits`.
        rounding = np.finfo(precision)
        terms = 2 * len(numbers) + len(probe.categories) + 8
        self._gamma = terms * 0.51 * float(rounding.eps)
        self._omitted = np.square(query).sum(axis=0) if self._by_product else 0.0
        extent = 1 + np.abs(query).sum(axis=0)
        underflow = terms * float(rounding.tiny) * np.where(extent < _OVERFLOW_FROM, extent, np.nan)
        self._score_error = 5 * self._gamma * self._omitted + underflow
        moved_fills = packed.fill_shifts(probe)
        moved = moved_fills / probe.units / size + 2 * float(rounding.eps) * np.abs(query)
        self._distance_error = moved.sum(axis=0)

    def tile_length(self, queries: int, chunk: int) -> int:
        length = tile_length(queries, self._width, chunk)
        if self._by_product or not len(self._numbers):
            return length
        return max(min(_LONG_RUN, chunk), length)

    def scores(self, entries: slice) -> RoughScores:
        rows = self._packed.rows[entries]
        points = self._points(entries)
        parts: list[NDArray[Any]] = []
        if self._by_product:
            parts += [points, self._squares(points, entries)]
        if len(self._categories.coefficients):
            parts.append(self._categories.indicators(entries))

        scores: RoughScores
        if parts:
            scores = np.concatenate(parts, dtype=self.precision).T @ self._coefficients
        elif len(points):
            scores = self._differences(points).T
        else:
            scores = np.zeros((len(rows), self._query.shape[1]), self.precision)
        if parts and len(points) and not self._by_product:
            self._combine(scores, self._differences(points).T, out=scores)
        self._categories.look_up(entries, scores, self._combine)
        if self._metric.exemplar_weights is not None:
            scores *= self._metric.exemplar_weights[rows, None].astype(self.precision)
        return scores

    def limits(self, kth_scores: Floats) -> Floats:
        """A score has three errors: a relative one, `_score_error`, and `_distance_error` before
        the power is taken. Widening once bounds the true k-th distance, and widening again bounds
        the score of any row within that distance.
        """
        limits = kth_scores + self._omitted
        for _ in range(2):
            distances = np.maximum(limits + self._score_error, 0) ** (1 / self._power)
            widened = (distances + self._distance_error) * (1 + 3 * self._gamma) * TIE
            limits = widened**self._power
        limits += self._score_error - self._omitted
        return limits

    def _product_coefficients(self, gains: Floats, query: Floats) -> list[Floats]:
        """Return the coefficients of the points, and those of their squares."""
        linear, quadratic = -2 * gains * query, np.square(gains)
        if not self._same_gains or self.precision is np.float64:
            return [linear, quadratic]
        self._square_weights = np.zeros(len(self._packed.centres), dtype=np.float32)
        self._square_weights[self._numbers] = quadratic[:, 0]
        return [linear, np.ones((1, query.shape[1]))]

    def _squares(self, points: RoughScores, entries: slice) -> RoughScores:
        """Return the squared points, or their stored sum where all queries weigh them alike."""
        if self._square_weights is None:
            return np.square(points)
        return self._packed.norms(self._square_weights)[:, entries]

    def _points(self, entries: slice) -> RoughScores:
        if self.precision is np.float64 or not len(self._numbers):
            return self._packed.standardised(self._numbers, entries)
        singles = self._packed.singles()
        every = len(self._numbers) == len(singles)
        return singles[:, entries] if every else singles[self._numbers, entries]

    def _differences(self, points: RoughScores) -> RoughScores:
        """Return the numbers' terms (Q, T), taking a few queries at a time to stay in cache."""
        totals = np.zeros((self._query.shape[1], points.shape[1]), self.precision)
        if self._same_gains:
            points = points * self._gains
        for some in spans(len(totals), CHUNK // 2 // points.shape[1]):
            total = totals[some]
            term = np.empty_like(total)
            for values, gains, query in zip(points, self._gains, self._query, strict=True):
                if not self._same_gains:
                    values = np.multiply(values, gains[some, None], out=term)
                np.subtract(values, query[some, None], out=term)
                if self._power != 2:
                    np.abs(term, out=term)
                self._combine(total, raise_in_place(term, self._power), out=total)
        return totals
