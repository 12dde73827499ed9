"""The table as the plot shows it: two axes, and a place for every row."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.plot.colourings import (
    ColourChoice,
    Colouring,
    ColourKey,
    colouring_for,
)
from knn_desktop.app.analysis.sketch import SKETCH_AXES, SKETCH_CLASSES, SKETCH_SIZE
from knn_desktop.app.state.document import Document, Fields
from knn_desktop.app.state.tabs import PlotKind
from knn_desktop.app.state.view import Zoom
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.core.learn.learned import first_weights
from knn_desktop.core.plane.axes import default_axes
from knn_desktop.core.plane.planes import FeaturePlane
from knn_desktop.core.targets import NO_CLASS
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.table.to_dataset import dataset_of
from knn_desktop.util.arrays import Bools, Floats, Ints

JITTER = 0.32  # of the space between two levels, to either side
SNAP_PIXELS = 4
_FEW_STEPS = 30
_STACKED = 2  # rows per position
_PER_LINE = 60  # the marks that fit side by side along a continuous axis
_MARGIN = 0.07
_MOST_WITHOUT_MAP = 4  # features


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    feature: str | None = None
    ticks: tuple[str, ...] = ()  # the name of each position, for categories
    step: float = 0.0
    is_date: bool = False
    jitter: float = 0.0  # the space between two levels, where rows are spread around them

    @property
    def places(self) -> float:
        """Return how many positions rows can take, where those are few."""
        steps = (self.high - self.low) / self.step + 1 if self.step else math.inf
        return len(self.ticks) or (steps if steps <= _FEW_STEPS else math.inf)

    def spread(self, values: Floats, seed: int) -> Floats:
        """Return where to draw rows with these values. Each always moves by the same amount."""
        if not self.jitter:
            return values
        offsets = np.random.default_rng(seed).uniform(-JITTER, JITTER, len(values))
        return values + self.jitter * offsets

    def snap(self, value: float, pixel: float, *, free: bool = False) -> float:
        """Return where a click at `value` lands, when a pixel is `pixel` units wide."""
        if self.ticks:
            return min(max(round(value), 0), len(self.ticks) - 1)
        if not free and self.step >= SNAP_PIXELS * pixel:
            return float(f"{round(value / self.step) * self.step:.15g}")
        # Digits finer than half a pixel would only be noise in the query form.
        return round(value, -math.floor(math.log10(pixel / 2)))

    def stride(self, pixel: float) -> float:
        """Return how far an arrow key moves the query."""
        if self.ticks:
            return 1.0
        return max(self.step, 10.0 ** math.ceil(math.log10(2 * pixel)))


@dataclass(frozen=True, eq=False)
class Scene(ABC):
    dataset: Dataset
    colouring: Colouring
    x: Axis
    y: Axis
    xs: Floats  # (rows,) where each row is drawn, jitter included; NaN for nowhere
    ys: Floats
    filled: Bools  # (rows,) drawn hollow, at a filled-in value

    @property
    def marks(self) -> Ints:
        return self.colouring.marks

    @property
    def whole(self) -> Zoom:
        return self.x.low, self.x.high, self.y.low, self.y.high

    def has_axes_of(self, other: "Scene") -> bool:
        """Return whether a picture of the other scene can stand in for one of this."""
        return (self.x, self.y) == (other.x, other.y)

    @abstractmethod
    def locate(self, records: Floats) -> tuple[Floats, Floats, Bools]:
        """Return where to draw records (n, F), and which are hollow for having a blank."""

    def rows_within(self, box: Zoom) -> Ints:
        left, right, bottom, top = box
        rows = np.flatnonzero((self.xs >= left) & (self.xs <= right))
        ys = self.ys[rows]
        return rows[(ys >= bottom) & (ys <= top)]

    def rows_inside(self, corners: Floats) -> Ints:
        """Return the rows within a polygon (n, 2), which may cross itself."""
        (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
        rows = self.rows_within((left, right, bottom, top))
        rows = rows[np.argsort(self.ys[rows])]
        xs = self.xs[rows]
        ys = self.ys[rows]
        inside = np.zeros(len(rows), np.bool_)
        for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            level = slice(*ys.searchsorted(sorted([y0, y1])))  # the rows that the edge passes
            inside[level] ^= xs[level] < x0 + (ys[level] - y0) * (x1 - x0) / (y1 - y0 or 1)
        return np.sort(rows[inside])

    def row_near(self, x: float, y: float, reach_x: float, reach_y: float) -> int | None:
        rows = self.rows_within((x - reach_x, x + reach_x, y - reach_y, y + reach_y))
        if not len(rows):
            return None
        gaps = np.hypot((self.xs[rows] - x) / reach_x, (self.ys[rows] - y) / reach_y)
        return int(rows[gaps.argmin()])


@dataclass(frozen=True, eq=False)
class FeatureScene(Scene):
    plane: FeaturePlane

    @property
    def is_strip(self) -> bool:
        """With one feature there is nothing to plot upwards, so the rows are only spread out."""
        return self.x.feature == self.y.feature

    def project(self, vector: Floats) -> tuple[float, float]:
        x, y = self.plane.project(vector)
        return x, math.nan if self.is_strip else y

    def fields_at(self, model: Model, vector: Floats, x: float, y: float) -> Fields:
        """Return the fields that change when a query is dragged to (x, y)."""
        fields = model.fields(self.plane.place(vector, np.array([x]), np.array([y]))[0])
        return {name: fields[name] for name in (self.x.feature, self.y.feature) if name}

    def locate(self, records: Floats) -> tuple[Floats, Floats, Bools]:
        """A record that is blank on an axis goes in the margin."""
        places = records[:, [self.plane.x, self.plane.y]]
        xs = self.x.spread(places[:, 0], 0)
        ys = self.y.spread(places[:, 1] * (not self.is_strip), 1)
        margins = (axis.low + (axis.high - axis.low) * _MARGIN / 4 for axis in (self.x, self.y))
        xs, ys = (np.nan_to_num(at, nan=edge) for at, edge in zip((xs, ys), margins, strict=True))
        return xs, ys, np.isnan(places[:, 0] + places[:, 1])


def can_plot_features(model: Model) -> bool:
    """Return whether Two features applies. Beside a text or a picture, it takes two others."""
    return len(model.plottable) > 1 or not model.dataset.has_contents.any()


def first_plot(model: Model) -> PlotKind:
    needs_map = len(model.positions) > _MOST_WITHOUT_MAP or model.dataset.has_contents.any()
    return PlotKind.MAP if needs_map else PlotKind.FEATURES


def first_axes(model: Model) -> tuple[str, str]:
    """Return the two features that the model weighs most. Among equals, the best picture wins."""
    features = model.dataset.features
    pair = default_axes(model.dataset, balanced=rare_class(model.dataset) is not None)
    weights = model.known_weights
    if weights is None:
        weights = first_weights(model.predictor.data)
    plottable = (model.positions[name] for name in model.plottable)
    ranked = sorted(plottable, key=lambda at: (-weights[at], at not in pair))
    if len(ranked) > 1 and set(ranked[:2]) != set(pair):
        x, y = sorted(ranked[:2], key=lambda at: bool(features[at].levels))  # Names read across.
        pair = x, y
    return features[pair[0]].name, features[pair[1]].name


def feature_scene(model: Model, names: tuple[str, str], colouring: Colouring) -> FeatureScene:
    indices = [model.positions[name] for name in names]
    plane = FeaturePlane(model.dataset, *indices)
    x, y = (_feature_axis(model, plane, side, index) for side, index in enumerate(indices))
    xs, ys = plane.coordinates
    if names[0] == names[1]:
        y = Axis("", -0.5, 0.5, names[1], ("",), jitter=1)
        ys = np.zeros(len(ys))
    if len(xs) > _STACKED * min(x.places * y.places, _PER_LINE * min(x.places, y.places)):
        # Most rows would hide behind others.
        x, y = (a if a.ticks or a.places == math.inf else _with_jitter(a) for a in (x, y))
    return _scene(model, colouring, plane, x, y, x.spread(xs, 0), y.spread(ys, 1))


def _feature_axis(model: Model, plane: FeaturePlane, side: int, index: int) -> Axis:
    feature = model.dataset.features[index]
    column = model.column(index)
    if positions := plane.positions(side):
        ticks = (*feature.levels, "(blank)")[:positions]
        return Axis(feature.name, -0.5, positions - 0.5, feature.name, ticks, jitter=1)
    extent = _extent(plane.coordinates[side], model)
    is_date = column.kind is ColumnKind.DATE
    return Axis(feature.name, *extent, feature.name, (), column.step, is_date)


def _with_jitter(axis: Axis) -> Axis:
    room = JITTER * axis.step
    title = f"{axis.title} (rows spread apart)"
    return replace(axis, title=title, low=axis.low - room, high=axis.high + room, jitter=axis.step)


def _scene(
    model: Model,
    colouring: Colouring,
    plane: FeaturePlane,
    x: Axis,
    y: Axis,
    xs: Floats,
    ys: Floats,
) -> FeatureScene:
    if (kept := model.table.kept) is not None:  # A row with no place is not drawn or selected.
        xs, ys = np.where(kept, xs, np.nan), np.where(kept, ys, np.nan)
    return FeatureScene(model.dataset, colouring, x, y, xs, ys, plane.filled, plane)


def _extent(values: Floats, model: Model) -> tuple[float, float]:
    values = values if model.table.kept is None else values[model.table.kept]
    low, high = (float(np.nan_to_num(end.reduce(values))) for end in (np.fmin, np.fmax))
    margin = (high - low) * _MARGIN or max(1.0, abs(low) * 1e-6)
    return low - margin, high + margin


def sketch_scene(document: Document, model: Model | None) -> FeatureScene:
    """Lay a sketch out on fixed axes. With under two classes it has no model, but is drawn."""
    dataset = model.dataset if model else dataset_of(document.table, document.excluded)
    sides = zip(SKETCH_AXES, SKETCH_SIZE, strict=True)
    x, y = (Axis(name, 0, side, name, step=0.01) for name, side in sides)
    plane = FeaturePlane(dataset, 0, 1)
    if model:
        return _scene(model, colouring_for(model, ColourChoice()), plane, x, y, *plane.coordinates)
    by_label = [
        SKETCH_CLASSES.index(name) if name in SKETCH_CLASSES else 0 for name in dataset.classes
    ]
    marks = np.array([*by_label, NO_CLASS])[dataset.labels]
    colouring = Colouring(marks, ColourKey(), is_by_target=True)
    return FeatureScene(dataset, colouring, x, y, *plane.coordinates, plane.filled, plane)
