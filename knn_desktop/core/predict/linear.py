"""Least squares on class indicators: the global model to set against the local one."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.plane.planes import FeaturePlane, Plane
from knn_desktop.core.plane.regions import RegionGrid, lead
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import Progress, no_progress, portion

_MOST_LEVELS = 50  # per category; rarer levels have no term
_MOST_TERMS = 2000
_RIDGE = 1e-5  # Too small to move a fit, but it makes one unique when terms are redundant.


def linear_is_affordable(dataset: Dataset) -> bool:
    terms = sum(min(max(1, len(feature.levels)), _MOST_LEVELS) for feature in dataset.features)
    return terms <= _MOST_TERMS


class LinearClassifier:
    """Has a term for each number and level, and one for blank where training rows are blank."""

    def __init__(
        self, classifier: Classifier, *, only: Bools | None = None, progress: Progress = no_progress
    ) -> None:
        self._dataset = dataset = classifier.dataset
        training, rows = classifier.training, classifier.training_rows
        wanted = np.ones(len(dataset.features), dtype=np.bool_) if only is None else only
        self._trained = training.class_sizes > 0

        statistics = training.statistics(progress=portion(progress, 0, 0.3))
        varies = wanted[training.numbers] & (statistics.high > statistics.low)[:, 0]
        self._numbers = training.numbers[varies]
        self._medians = statistics.median[varies]
        self._ranges = (statistics.high - statistics.low)[varies]
        self._with_blanks = (statistics.count[varies] < len(rows))[:, 0]

        self._levels = levels = training.levels(False, portion(progress, 0.3, 0.4))
        cells = [
            levels.starts[index] + levels.commonest(index, _MOST_LEVELS)
            for index in np.flatnonzero(wanted[levels.features]).tolist()
        ]
        self._cells = np.concatenate([np.empty(0, dtype=np.intp), *cells])

        width = 1 + len(self._numbers) + int(self._with_blanks.sum()) + len(self._cells)
        self._block = max(512, CHUNK // max(width, len(dataset.features), len(dataset.classes)))
        self._gram = np.diag(np.r_[0, np.full(width - 1, _RIDGE)])
        moments = np.zeros((width, len(dataset.classes)))
        for span in spans(len(rows), self._block):
            progress(0.4 + 0.6 * span.start / len(rows))
            terms = self._terms(dataset.records(rows[span]).T)
            self._gram += terms @ terms.T
            moments += terms @ self._indicators(rows[span]).T
        self._coefficients = np.linalg.solve(self._gram, moments).T  # (C, terms)

    def predict(self, queries: ArrayLike) -> Ints:
        """The labels (Q,) for `queries` (Q, F)."""
        return self.answer(Queries.from_table(self._dataset, queries))

    def answer(self, queries: Queries, progress: Progress = no_progress) -> Ints:
        """Training rows that exclude themselves get the answer of a fit without them."""
        labels = np.empty(len(queries), dtype=np.intp)
        inverse = None if queries.excluded is None else np.linalg.inv(self._gram)
        for span in spans(len(queries), self._block):
            progress(span.start / len(queries))
            block = queries.take(span)
            terms = self._terms(block.values())
            fitted = self._coefficients @ terms
            if inverse is not None:
                leverage = np.minimum((terms * (inverse @ terms)).sum(axis=0), 1 - 1e-12)
                fitted = (fitted - leverage * self._indicators(block.rows)) / (1 - leverage)
            labels[span] = np.where(self._trained[:, None], fitted, -np.inf).argmax(axis=0)
        return labels

    def paint(
        self, plane: Plane, query: Floats, xs: Floats, ys: Floats, progress: Progress = no_progress
    ) -> RegionGrid:
        """The answer at each pixel. A margin is the lead of the highest fitted value, up to 1."""
        across, up = self._fitted_along(plane, query, xs, ys)
        grid = RegionGrid.blank(len(ys), len(xs))
        for span in spans(len(ys), CHUNK // max(1, across.size)):
            progress(span.start / len(ys))
            fitted = across[:, None, :] + up[:, span, None]
            grid.labels[span] = np.flatnonzero(self._trained)[fitted.argmax(axis=0)]
            grid.margins[span] = np.minimum(lead(fitted), 1)
        return grid

    def boundary(
        self,
        plane: Plane,
        query: Floats,
        x_range: tuple[float, float],
        y_range: tuple[float, float],
    ) -> Floats:
        """The segments (n, 2 ends, x and y) within the ranges at which the answer changes."""
        xs, ys = _pieces(plane, 0, x_range), _pieces(plane, 1, y_range)
        across, up = self._fitted_along(plane, query, xs.ravel(), ys.ravel())
        across, up = across.reshape(len(across), -1, 2), up.reshape(len(up), -1, 2)
        segments = [np.empty((0, 2, 2))]
        for column, row in np.ndindex(len(xs), len(ys)):
            (left, right), (bottom, top) = across[:, column].T, up[:, row].T
            within = _borders(left + bottom, np.column_stack([right - left, top - bottom]))
            corner, opposite = np.column_stack([xs[column], ys[row]])
            segments.append(corner + within * (opposite - corner))
        return np.concatenate(segments)

    def _fitted_along(
        self, plane: Plane, query: Floats, xs: Floats, ys: Floats
    ) -> tuple[Floats, Floats]:
        """The fit at (x, y) is a part for x (classes, W) plus a part for y (classes, H)."""
        along_x = plane.place(query, xs, np.full(len(xs), ys[0]))
        along_y = plane.place(query, np.full(len(ys), xs[0]), ys)
        coefficients = self._coefficients[self._trained]
        across, up = coefficients @ self._terms(along_x.T), coefficients @ self._terms(along_y.T)
        return across, up - up[:, :1]

    def _terms(self, values: Floats) -> Floats:
        """From `values` (F, Q) to (terms, Q)."""
        numbers = (values[self._numbers] - self._medians) / self._ranges
        blank = np.isnan(numbers)
        levels = self._levels
        cells, seen = levels.locate(values[levels.features], None)
        cells = np.where(seen, cells, levels.starts[1:, None] - 1)  # the cell for blank
        indicators = cells[levels.owner[self._cells]] == self._cells[:, None]
        constant = np.ones(values.shape[1])
        return np.vstack(
            [constant, np.where(blank, 0, numbers), blank[self._with_blanks], indicators]
        )

    def _indicators(self, rows: Ints) -> Bools:
        return np.equal(np.arange(len(self._trained))[:, None], self._dataset.labels[rows])


def _pieces(plane: Plane, axis: int, limits: tuple[float, float]) -> Floats:
    """The stretches (n, 2) of an axis within each of which the fit is linear."""
    positions = plane.positions(axis) if isinstance(plane, FeaturePlane) else 0
    steps = np.arange(positions - 1) + 0.5
    low, high = sorted(limits)
    cuts = np.r_[low, steps[(steps > low) & (steps < high)][:_MOST_LEVELS], high]
    inset = 1e-9 if positions else 0
    return np.column_stack([cuts[:-1] + inset, cuts[1:] - inset])


def _borders(heights: Floats, slopes: Floats) -> Floats:
    """Where the highest of some planes changes within the unit square: segments (n, 2, 2)."""
    grid = np.linspace(0, 1, 100)
    surfaces = heights + grid[:, None, None] * slopes[:, 0] + grid[:, None] * slopes[:, 1]
    contenders = np.unique(surfaces.argmax(axis=2))
    segments = []
    for first, second in combinations(contenders, 2):
        normal = slopes[first] - slopes[second]
        if normal @ normal < 1e-24:
            continue
        point = normal * (heights[second] - heights[first]) / (normal @ normal)
        along = np.array([-normal[1], normal[0]])
        # Each other class, and each side of the square, keeps point + t * along to a half-line.
        others = np.setdiff1d(contenders, [first, second])
        normals = np.vstack([slopes[first] - slopes[others], np.eye(2), -np.eye(2)])
        room = np.r_[heights[first] - heights[others], 0, 0, 1, 1] + normals @ point
        rates = normals @ along
        start = (-room[rates > 0] / rates[rates > 0]).max()
        stop = (-room[rates < 0] / rates[rates < 0]).min()
        if start < stop and (room[rates == 0] >= 0).all():
            segments.append([point + start * along, point + stop * along])
    return np.reshape(segments, (-1, 2, 2))
