"""Rough cosine distances from matrix products, in float64 since angles are often tiny."""

import numpy as np

from knn_desktop.core.dataset import Floats
from knn_desktop.core.distances import SAME_DIRECTION, unit_vectors
from knn_desktop.core.model import Model
from knn_desktop.core.probe import Probe
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.search.screen import CategoryTerms, Scores
from knn_desktop.core.search.store import Store


class CosineScreen:
    """Scores are -cos."""

    def __init__(self, model: Model, store: Store, probe: Probe) -> None:
        self._store, self._numbers = store, probe.numbers
        numbers, scales = probe.numbers, model.scales
        self._anchors, self._shifts = scales.anchor[numbers], scales.shift[numbers]
        gains = 1 / probe.units
        vectors = probe.vectors(probe.values[..., None])[..., 0]
        query, _ = unit_vectors(vectors, probe.stretches)
        self._dots = -(query * gains).T  # (Q, A)
        same_gains = (gains == gains[:, :1]).all() and (
            probe.stretches[:, 0] == probe.stretches.T
        ).all()
        distinct = slice(1 if same_gains else None)
        self._squares = np.square(gains).T[distinct]

        # Every row has one indicator per category, and scores with those that match the query's.
        indicators = np.square(probe.stretches).sum(axis=0)
        length = np.sqrt(np.square(vectors).sum(axis=0) + indicators)
        length[length == 0] = 1
        self._indicators = indicators[distinct, None]
        self._all_matched = (indicators / length)[:, None]
        self._categories = CategoryTerms(model.levels, probe, probe.tables**2 / length, added=True)
        self._has_categories = bool(len(probe.categories))
        self.width = len(numbers) + self._categories.coefficients.shape[1]

        # Rows are scaled as by the whole training set. Leaving one out moves each a little, which
        # turns a vector by at most 2 * moved / its length. Short vectors are left undecided.
        origins = np.abs(probe.anchors - self._anchors + (probe.shifts - self._shifts))
        fills = np.abs(probe.fills - store.centres[numbers]) * store.has_blanks[numbers]
        moved = np.linalg.norm((origins + fills + 1e-13 * np.abs(probe.shifts)) * gains, axis=0)
        self._shortest = np.sqrt(moved * length)[:, None] if moved.any() else None
        self._turn = 2 * np.sqrt(moved / length)
        self._rounding = 4 * (len(numbers) + len(probe.categories) + 8) * np.finfo(float).eps

    def scores(self, entries: slice) -> Scores:
        rows = self._store.rows[entries]
        points = self._store.values(self._numbers, entries)
        points -= self._anchors
        points -= self._shifts
        scores = self._dots @ points
        if self._has_categories:
            scores -= self._all_matched
            if self._categories.coefficients.size:
                scores += self._categories.coefficients @ self._categories.indicators(rows)
            self._categories.look_up(rows, scores, np.add)
        lengths = np.sqrt(self._squares @ np.square(points, out=points) + self._indicators)
        scores *= np.where(lengths == 0, 0, np.where(lengths < np.inf, 1 / lengths, np.nan))
        if self._shortest is not None and lengths.min() < self._shortest.max():
            scores[np.broadcast_to(lengths < self._shortest, scores.shape)] = np.nan
        return scores

    def limits(self, kth_scores: Floats) -> Floats:
        limits = kth_scores + 1
        for _ in range(2):
            gaps = np.sqrt(2 * np.maximum(limits + self._rounding, SAME_DIRECTION))
            limits = (gaps + self._turn) ** 2 / 2 * TIE
        return np.add(limits, self._rounding - 1)
