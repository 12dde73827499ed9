"""Rough p-th powers of the distance, for every distance but cosine.

With z a stored row and q a query, both weighted and taken from the medians, Euclidean distance
comes from one matrix product, as |z|^2 - 2 z.q. Other powers go feature by feature.
"""

import math

import numpy as np

from knn_desktop.core.dataset import Floats
from knn_desktop.core.model import Model
from knn_desktop.core.parallel import Tick
from knn_desktop.core.probe import Probe
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.search.screen import CategoryTerms, Precision, Scores
from knn_desktop.core.search.store import Store


class NormScreen:
    def __init__(
        self, model: Model, store: Store, probe: Probe, precision: Precision, tick: Tick
    ) -> None:
        self._model, self._store, self._precision = model, store, precision
        self._numbers = numbers = probe.numbers
        largest = model.metric.power == math.inf
        self._power = 1 if largest else model.metric.power
        self._combine: np.ufunc = np.maximum if largest else np.add

        # Shrink everything until no difference exceeds 1, so that nothing can overflow.
        points = (probe.values - store.centres[numbers]) / store.radii[numbers]  # (A, Q)
        gains = store.radii[numbers] / probe.units
        size = max((gains * (1 + np.abs(points))).max(initial=0), probe.tables.max(initial=0)) or 1
        gains /= size
        query = gains * points
        table = ((probe.tables / size) ** self._power).astype(precision)
        self._categories = CategoryTerms(model.levels, probe, table, added=not largest)
        self._same_gains = bool((gains == gains[:, :1]).all())
        self._gains = (gains[:, :1] if self._same_gains else gains).astype(precision)
        self._query = query.astype(precision)

        self._by_product = model.metric.power == 2 and len(numbers) > (3 if len(probe) < 4 else 0)
        self._norms: Scores | None = None
        self._coefficients: list[Scores] = []
        if self._by_product:
            self._prepare_product(gains, query, tick)
        if self._categories.coefficients.size:
            self._coefficients.append(self._categories.coefficients)
        self._joined = np.hstack(self._coefficients) if self._coefficients else None
        self.width = len(numbers) + self._categories.coefficients.shape[1]

        # The error bound. See `limits`.
        rounding = np.finfo(precision)
        terms = 2 * len(numbers) + len(probe.categories) + 8
        self._gamma = terms * float(rounding.eps)
        self._omitted = np.square(query).sum(axis=0) if self._by_product else 0.0
        underflow = terms * float(rounding.tiny) * (1 if size < math.inf else math.nan)
        self._score_error = 5 * self._gamma * self._omitted + underflow
        moved_fills = np.abs(probe.fills - store.centres[numbers]) * store.has_blanks[numbers]
        moved = moved_fills / probe.units / size + 2 * float(rounding.eps) * np.abs(query)
        self._distance_error = moved.sum(axis=0)

    def _prepare_product(self, gains: Floats, query: Floats, tick: Tick) -> None:
        precision, numbers, count = self._precision, self._numbers, len(self._store.centres)
        linear, quadratic = -2 * gains * query, np.square(gains)
        if self._same_gains and precision is np.float32:
            # All queries weigh the squares alike, so their sum is kept from search to search.
            weights = np.zeros(count, dtype=np.float32)
            heaviest = quadratic.max() or 1
            weights[numbers] = quadratic[:, 0] / heaviest
            self._norms = self._store.norms(weights, tick)
            quadratic = np.full((1, query.shape[1]), heaviest)
            if query.shape[1] == 1 and 3 * len(numbers) > count:  # Zeros beat copying the rest.
                self._numbers, linear = np.arange(count), np.zeros((count, 1))
                linear[numbers] = -2 * gains * query
        self._coefficients += [linear.T.astype(precision), quadratic.T.astype(precision)]

    def scores(self, entries: slice) -> Scores:
        rows = self._store.rows[entries]
        points = self._points(entries)
        parts: list[Scores] = []
        if self._by_product:
            parts += [points, np.square(points) if self._norms is None else self._norms[:, entries]]
        if self._categories.coefficients.size:
            parts.append(self._categories.indicators(rows).astype(self._precision))

        if self._joined is None:
            scores = np.zeros((self._query.shape[1], len(rows)), self._precision)
        elif self._norms is not None and len(self._joined) == 1:  # Too little work to copy for.
            scores = self._coefficients[0] @ points
            scores += self._coefficients[1] * parts[1]
        else:
            scores = self._joined @ (np.concatenate(parts) if len(parts) > 1 else parts[0])
        if not self._by_product:
            self._add_differences(points, scores)
        self._categories.look_up(rows, scores, self._combine)
        if self._model.exemplar_weights is not None:
            scores *= self._model.exemplar_weights[rows].astype(self._precision)
        return scores

    def limits(self, kth_scores: Floats) -> Floats:
        """A score errs by a share of itself, by `_score_error`, and, before the power is taken, by
        `_distance_error`. One widening bounds the true k-th distance; a second, its ties' scores.
        """
        limits = kth_scores + self._omitted
        for _ in range(2):
            distances = np.maximum(limits + self._score_error, 0) ** (1 / self._power)
            widened = (distances + self._distance_error) * (1 + 3 * self._gamma) * TIE
            limits = widened**self._power
        return np.subtract(limits + self._score_error, self._omitted)

    def _points(self, entries: slice) -> Scores:
        if self._precision is np.float64 or not len(self._numbers):
            return self._store.standardised(self._numbers, entries)
        singles = self._store.singles()
        every = len(self._numbers) == len(singles)
        return singles[:, entries] if every else singles[self._numbers, entries]

    def _add_differences(self, points: Scores, scores: Scores) -> None:
        term = np.empty_like(scores)
        for values, gains, query in zip(points, self._gains, self._query, strict=True):
            weighted = values * gains if self._same_gains else np.outer(gains, values, out=term)
            np.subtract(weighted, query[:, None], out=term)
            if self._power != 2:
                np.abs(term, out=term)
            if self._power != 1:
                term **= self._power
            self._combine(scores, term, out=scores)
