"""The plane of two features, which a plot can show."""

import numpy as np

from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.util.arrays import Bools, Floats
from knn_desktop.util.memo import Memo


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
        """Return the x and y of every row of the dataset."""
        return self._axis(0).coordinates, self._axis(1).coordinates

    @property
    def filled(self) -> Bools:
        """Return which rows are drawn at a filled-in value."""
        return self._axis(0).filled | self._axis(1).filled

    @property
    def directions(self) -> Floats | None:
        """Return how a query changes per unit of x and y (2, F), or None if it moves by levels."""
        if self.x == self.y or self.positions(0) or self.positions(1):
            return None
        directions = np.zeros((2, len(self._dataset.features)))
        directions[[0, 1], [self.x, self.y]] = 1
        return directions

    def positions(self, axis: int) -> int:
        """Return how many levels stand on axis 0 (x) or 1 (y). A number has none."""
        return self._axis(axis).positions

    def project(self, query: Floats) -> tuple[float, float]:
        """Return where `query` (F,) is drawn. It is NaN on an axis where the query is blank."""
        return float(query[self.x]), float(query[self.y])

    def place(self, query: Floats, xs: Floats, ys: Floats) -> Floats:
        """Return the query dragged to each of n points: (n, F)."""
        placed = np.tile(np.asarray(query, dtype=np.float64), (len(xs), 1))
        placed[:, self.y] = self._axis(1).values_at(ys)
        placed[:, self.x] = self._axis(0).values_at(xs)  # last, so it wins if x and y are the same
        return placed

    def _axis(self, axis: int) -> _Axis:
        index = (self.x, self.y)[axis]
        return self._axes.get(index, lambda: _Axis(self._dataset, self._dataset.features[index]))
