"""The table as the plot shows it: two axes, and a place for every row."""

import math
from dataclasses import dataclass

import numpy as np

from knn_desktop.app.document import Fields
from knn_desktop.app.model import Model
from knn_desktop.app.view import Zoom
from knn_desktop.app.wording import percent
from knn_desktop.core.dataset import Bools, Dataset, Floats, Ints
from knn_desktop.core.planes import ComponentPlane, FeaturePlane, Plane
from knn_desktop.core.progress import Progress
from knn_desktop.data.options import ColumnKind

JITTER = 0.28  # of the space between two levels, to either side
SNAP_PIXELS = 4
_MARGIN = 0.07


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    feature: str | None = None
    ticks: tuple[str, ...] = ()  # the name of each position, for categories
    step: float = 0.0
    is_date: bool = False

    def snap(self, value: float, pixel: float, *, free: bool = False) -> float:
        """Where a click at `value` lands, when a pixel is `pixel` units wide."""
        if self.ticks:
            return min(max(round(value), 0), len(self.ticks) - 1)
        if not free and self.step >= SNAP_PIXELS * pixel:
            return float(f"{round(value / self.step) * self.step:.15g}")
        # Digits finer than half a pixel would only be noise in the query form.
        return round(value, -math.floor(math.log10(pixel / 2)))

    def stride(self, pixel: float) -> float:
        """How far an arrow key moves the query."""
        if self.ticks:
            return 1.0
        return max(self.step, 10.0 ** math.ceil(math.log10(2 * pixel)))


@dataclass(frozen=True, eq=False)
class Scene:
    dataset: Dataset
    plane: Plane
    x: Axis
    y: Axis
    xs: Floats  # (rows,) where each row is drawn, jitter included
    ys: Floats
    filled: Bools  # (rows,) drawn hollow, at a filled-in value

    @property
    def is_strip(self) -> bool:
        """With one feature there is nothing to plot upwards, so the rows are only spread out."""
        return self.x.feature is not None and self.x.feature == self.y.feature

    @property
    def whole(self) -> Zoom:
        return self.x.low, self.x.high, self.y.low, self.y.high

    def project(self, vector: Floats) -> tuple[float, float]:
        x, y = self.plane.project(vector)
        return x, math.nan if self.is_strip else y

    def fields_at(self, model: Model, vector: Floats, x: float, y: float) -> Fields:
        """The fields that change when a query is dragged to (x, y)."""
        placed = self.plane.place(vector, np.array([x]), np.array([y]))[0]
        fields = model.fields(placed)
        if self.x.feature and self.y.feature:
            return {name: fields[name] for name in (self.x.feature, self.y.feature)}
        moved = (placed != vector) & ~np.isnan(placed)
        return {name: fields[name] for name, index in model.positions.items() if moved[index]}

    def locate(self, records: Floats, typical: Floats) -> tuple[Floats, Floats, Bools]:
        """Where to draw other records, (n, features), and which of them had a blank filled in."""
        places = np.array([self.plane.project(record) for record in records]).reshape(-1, 2)
        blank = np.isnan(places)
        xs, ys = np.where(blank, self.plane.project(typical), places).T
        ys = jittered(ys * (not self.is_strip), 1) if self.y.ticks else ys
        return jittered(xs, 0) if self.x.ticks else xs, ys, blank.any(axis=1)

    def rows_within(self, box: Zoom) -> Ints:
        left, right, bottom, top = box
        rows = np.flatnonzero((self.xs >= left) & (self.xs <= right))
        ys = self.ys[rows]
        return rows[(ys >= bottom) & (ys <= top)]

    def row_near(self, x: float, y: float, reach_x: float, reach_y: float) -> int | None:
        rows = self.rows_within((x - reach_x, x + reach_x, y - reach_y, y + reach_y))
        if not len(rows):
            return None
        gaps = np.hypot((self.xs[rows] - x) / reach_x, (self.ys[rows] - y) / reach_y)
        return int(rows[gaps.argmin()])


def feature_scene(model: Model, axes: tuple[str, str]) -> Scene:
    indices = [model.positions[name] for name in axes]
    plane = FeaturePlane(model.dataset, *indices)
    described, drawn = [], []
    for side, index in enumerate(indices):
        feature, values = model.dataset.features[index], plane.coordinates[side]
        if side and axes[0] == axes[1]:
            axis, values = Axis("", -0.5, 0.5, feature.name, ("",)), np.zeros(len(values))
        elif positions := plane.positions(side):
            ticks = (*feature.levels, "(blank)")[:positions]
            axis = Axis(feature.name, -0.5, positions - 0.5, feature.name, ticks)
        else:
            column = model.column(index)
            is_date = column.kind is ColumnKind.DATE
            axis = Axis(feature.name, *_extent(values), feature.name, (), column.step, is_date)
        described.append(axis)
        drawn.append(jittered(values, side) if axis.ticks else values)
    return Scene(model.dataset, plane, described[0], described[1], drawn[0], drawn[1], plane.filled)


def component_scene(model: Model, progress: Progress) -> Scene:
    plane = ComponentPlane(model.classifier, progress)
    xs, ys = plane.coordinates
    x, y = (
        Axis(f"Component {side + 1} ({percent(plane.variance[side], 0)} of variance)", *_extent(at))
        for side, at in enumerate((xs, ys))
    )
    return Scene(model.dataset, plane, x, y, xs, ys, plane.filled)


def jittered(values: Floats, side: int) -> Floats:
    """Spread rows around their level, each row always by the same amount."""
    return values + np.random.default_rng(side).uniform(-JITTER, JITTER, len(values))


def _extent(values: Floats) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    margin = (high - low) * _MARGIN or max(1.0, abs(low) * 1e-6)
    return low - margin, high + margin
