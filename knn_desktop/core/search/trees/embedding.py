"""Rows and queries as points, whose distances under a norm are in proportion to the metric's."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from knn_desktop.core.metric.distances import Norm
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.parts import MOST_COORDINATES, Embeddable
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.util.arrays import Bools, Floats, Ints

_FAR = 1e30


@dataclass(frozen=True, eq=False)
class Embedding:
    """It serves queries with just these numbers and categories. No row lies beyond -1 to 1."""

    metric: FittedMetric
    packed: PackedRows
    features: Bools  # (F,)
    numbers: Ints  # (A,) positions among the model's numbers
    units: Floats  # (A, 1) what a number is divided by
    categories: Ints  # (B,) positions among the model's level-by-level features
    stretches: Floats  # (B, 1) what a category's coordinates are multiplied by
    places: list[Floats]  # for each category, its cells' coordinates before that: (D, cells)

    @classmethod
    def of(cls, metric: FittedMetric, packed: PackedRows, features: Bools) -> Self | None:
        """Return None unless the `features` (F,) include a number and all have coordinates."""
        numbers = np.flatnonzero(features[metric.numbers])
        categories = np.flatnonzero(features[metric.levels.features])
        if not (len(numbers) and isinstance(metric.formula, Norm)):
            return None
        places = []
        for index in categories.tolist():
            if (place := _places(metric, index)) is None:
                return None
            places.append(place)
        weighted = metric.formula.stretches((metric.weights * features)[:, None])
        units = metric.scales.spread[numbers] / weighted[metric.numbers[numbers]]
        stretches = weighted[metric.levels.features[categories]]
        radii = np.array([np.abs(place).max() for place in places])[:, None] * stretches
        size = max((packed.radii[numbers] / units).max(), radii.max(initial=0))
        return cls(
            metric, packed, features, numbers, units * size, categories, stretches / size, places
        )

    @property
    def dimensions(self) -> int:
        return len(self.numbers) + sum(len(place) for place in self.places)

    @property
    def key(self) -> tuple[bytes | float, ...]:
        """Embeddings of the same rows with equal keys give equal points and distances."""
        arrays = self.features, self.units, self.stretches, *self.places
        return self.metric.formula.power, *(array.tobytes() for array in arrays)

    def of_entries(self, entries: slice | Ints) -> Floats:
        """Return the points of some of the packed rows: (D, entries)."""
        rows = self.packed.rows[entries]
        cells = self.metric.levels.stored[self.categories[:, None], rows]
        return self._points(self.packed.values(self.numbers, entries), cells)

    def serves(self, probe: Probe) -> Bools:
        """Tell which queries use just its features. An unseen level, for one, goes unused: (Q,)."""
        return np.asarray((probe.used == self.features[:, None]).all(axis=0))

    def of_queries(self, probe: Probe) -> Floats:
        """Return the points of queries that it serves: (D, Q)."""
        values = probe.values[np.isin(probe.numbers, self.numbers)]
        cells = probe.cells[np.isin(probe.categories, self.categories)]
        return np.clip(self._points(values, cells), -_FAR, _FAR)

    def errors(self, probe: Probe, points: Floats) -> tuple[Floats, Floats]:
        """Return by what factor, and by how much more, distances from the `points` may err: (Q,).

        Leaving a row out changes the scales and the medians a little from the embedding's.
        """
        numbers = np.isin(probe.numbers, self.numbers)
        categories = np.isin(probe.categories, self.categories)
        ratios = np.vstack(
            [self.units / probe.units[numbers], probe.stretches[categories] / self.stretches]
        )
        moved_fills = self.packed.fill_shifts(probe)[numbers] / self.units
        rounding = 8 * np.finfo(float).eps * np.abs(points) + 1 / _FAR
        offsets = moved_fills.sum(axis=0) + rounding.sum(axis=0)
        return ratios.max(axis=0) / ratios.min(axis=0), offsets

    def _points(self, values: Floats, cells: Ints) -> Floats:
        coordinates = [(values - self.packed.centres[self.numbers]) / self.units]
        own_cells = cells - self.metric.levels.starts[self.categories, None]
        for place, stretch, own in zip(self.places, self.stretches, own_cells, strict=True):
            coordinates.append((place * stretch).take(own, axis=1))
        return np.vstack(coordinates) if self.places else coordinates[0]


def _places(metric: FittedMetric, index: int) -> Floats | None:
    """Return where one category's cells stand, around 0: (D, cells)."""
    part = metric.parts[index]
    totals = metric.levels.totals[metric.levels.span(index)]
    seen = np.flatnonzero(totals)
    if not isinstance(part, Embeddable) or not len(seen):
        return None
    points = part.coordinates(seen, metric.formula.power)
    if points is None or len(points) > MOST_COORDINATES:
        return None
    places = np.zeros((len(points), len(totals)))
    places[:, seen] = points - points.mean(axis=1, keepdims=True)
    return places
