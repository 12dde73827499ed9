"""The planes through feature space that a plot can show."""

from typing import Protocol

import numpy as np

from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.settings import Scaling, Settings, in_effect
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, in_parallel, spans
from knn_desktop.util.progress import checkpoint

_DIRECT_UP_TO = 300  # features; past that, finding every component is slow


class Plane(Protocol):
    @property
    def coordinates(self) -> tuple[Floats, Floats]:
        """Return the x and y of every row of the dataset."""

    @property
    def filled(self) -> Bools:
        """Return which rows are drawn at a filled-in value."""

    @property
    def directions(self) -> Floats | None:
        """Return how a query changes per unit of x and y (2, F), or None if it moves by levels."""

    def project(self, query: Floats) -> tuple[float, float]:
        """Return where `query` (F,) is drawn. It is NaN on an axis where the query is blank."""

    def place(self, query: Floats, xs: Floats, ys: Floats) -> Floats:
        """Return the query dragged to each of n points: (n, F)."""


class _Axis:
    """An axis lays out one feature's values."""

    def __init__(self, dataset: Dataset, feature: Feature) -> None:
        self.feature = feature
        self.positions = 0 if feature.kind is FeatureKind.NUMBER else max(1, len(feature.levels))
        self.coordinates = feature.values
        self.filled = blank = np.isnan(feature.values)
        if not blank.any():
            return
        trains = dataset.trains
        if feature.kind is FeatureKind.CATEGORY:
            self.positions = max(1, len(feature.levels) + int((blank & trains).any()))
            self.filled = np.zeros_like(blank)
            stand_in = float(len(feature.levels))
        else:
            known = feature.values[trains & ~blank]
            stand_in = float(np.median(known)) if len(known) else 0.0
        self.coordinates = np.where(blank, stand_in, feature.values)

    def values_at(self, coordinates: Floats) -> Floats:
        if not self.positions:
            return coordinates
        levels = np.clip(np.rint(coordinates), 0, self.positions - 1)
        return np.where(levels < len(self.feature.levels), levels, np.nan)


class FeaturePlane:
    """The axes are two features, in the file's units. Levels stand in order, with blank last."""

    def __init__(self, dataset: Dataset, x: int, y: int) -> None:
        self.x, self.y = x, y
        self._dataset = dataset
        self._axes: Memo[_Axis] = Memo(2)

    @property
    def coordinates(self) -> tuple[Floats, Floats]:
        return self._axis(0).coordinates, self._axis(1).coordinates

    @property
    def filled(self) -> Bools:
        return self._axis(0).filled | self._axis(1).filled

    @property
    def directions(self) -> Floats | None:
        if self.x == self.y or self.positions(0) or self.positions(1):
            return None
        directions = np.zeros((2, len(self._dataset.features)))
        directions[[0, 1], [self.x, self.y]] = 1
        return directions

    def positions(self, axis: int) -> int:
        """Return how many levels stand on axis 0 (x) or 1 (y). A number has none."""
        return self._axis(axis).positions

    def project(self, query: Floats) -> tuple[float, float]:
        return float(query[self.x]), float(query[self.y])

    def place(self, query: Floats, xs: Floats, ys: Floats) -> Floats:
        placed = np.tile(np.asarray(query, dtype=np.float64), (len(xs), 1))
        placed[:, self.y] = self._axis(1).values_at(ys)
        placed[:, self.x] = self._axis(0).values_at(xs)  # last, so it wins if x and y are the same
        return placed

    def _axis(self, axis: int) -> _Axis:
        index = (self.x, self.y)[axis]
        return self._axes.get(index, lambda: _Axis(self._dataset, self._dataset.features[index]))


class ComponentPlane:
    """The axes are the first two principal components of the numbers, in the model's scaling."""

    def __init__(self, predictor: Predictor) -> None:
        self._dataset = dataset = predictor.dataset
        training = predictor.training
        scaling = in_effect(predictor.settings).scaling
        straight = Scaling.ZSCORE if scaling is Scaling.RANK else scaling  # Ranks bend the axes.
        scales = FittedMetric(training, Settings(scaling=straight)).scales
        is_number = np.isin(training.numbers, dataset.features_of(FeatureKind.NUMBER))
        chosen = is_number & np.isfinite(scales.spread[:, 0])
        if chosen.sum() < 2:
            raise InputError("Principal components need at least two number features that vary.")
        statistics = training.statistics()
        self._numbers = training.numbers[chosen]  # (A,)
        self._spreads, self._fills = scales.spread[chosen], scales.fill[chosen]  # (A, 1)
        self._means = self._fills + statistics.total[chosen] / len(training.rows)

        self._components, self.variance = self._fit(training.rows)
        self.directions = np.zeros((2, len(dataset.features)))
        self.directions[:, self._numbers] = self._components * self._spreads.T

        def draw(span: slice) -> tuple[Floats, Bools]:
            values = dataset.gather(self._numbers, np.arange(span.start, span.stop))
            return self._components @ self._scaled(values), np.logical_or.reduce(np.isnan(values))

        every_row = spans(len(dataset), CHUNK // len(self._numbers))
        points, filled = zip(*in_parallel(draw, every_row), strict=True)
        xs, ys = np.hstack(points)
        self.coordinates: tuple[Floats, Floats] = (xs, ys)
        self.filled: Bools = np.concatenate(filled)

    def project(self, query: Floats) -> tuple[float, float]:
        if np.isnan(query[self._numbers]).all():
            return np.nan, np.nan
        x, y = self._position(query)
        return float(x), float(y)

    def place(self, query: Floats, xs: Floats, ys: Floats) -> Floats:
        start = np.array(query, dtype=np.float64)
        start[self._numbers] = self._completed(query)[:, 0]
        return np.add(start, (np.column_stack([xs, ys]) - self._position(query)) @ self.directions)

    def _completed(self, query: Floats) -> Floats:
        values = query[self._numbers, None]
        return np.where(np.isnan(values), self._means, values)

    def _position(self, query: Floats) -> Floats:
        return (self._components @ self._scaled(self._completed(query)))[:, 0]

    def _scaled(self, values: Floats) -> Floats:
        return (np.where(np.isnan(values), self._fills, values) - self._means) / self._spreads

    def _fit(self, rows: Ints) -> tuple[Floats, tuple[float, float]]:
        """Return the components (2, A) and their shares of the variance."""
        count = len(self._numbers)
        scatter = np.zeros((count, count))
        for span in spans(len(rows), max(512, CHUNK // count)):
            checkpoint()
            scaled = self._scaled(self._dataset.gather(self._numbers, rows[span]))
            scatter += scaled @ scaled.T
        total = np.trace(scatter)
        if count > _DIRECT_UP_TO and total > 0:
            from scipy.sparse.linalg import eigsh

            variances, vectors = eigsh(scatter, 2, which="LA", v0=np.cos(np.arange(count)))
        else:
            variances, vectors = np.linalg.eigh(scatter)
        components = vectors.T[[-1, -2]]
        # An eigenvector's sign is arbitrary. Fix it, so that the picture does not flip.
        components *= np.sign(components[[0, 1], np.abs(components).argmax(axis=1)])[:, None]
        first, second = np.maximum(variances[[-1, -2]], 0) / (total or 1)
        return components, (float(first), float(second))
