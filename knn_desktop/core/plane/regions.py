"""Decision regions: at each pixel, the answer that the query gets when it is dragged there."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.plane.number_scale import NumberScale
from knn_desktop.core.plane.planes import FeaturePlane
from knn_desktop.core.plane.slices import Slice
from knn_desktop.core.predict.classification import chance_calibration, decide
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.estimation import estimates_from
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.search.dispatch import renumbered
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.voting import UNANSWERED, Voters, vote
from knn_desktop.util.arrays import Bools, Floats, Ints, Singles
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, even_count, in_parallel, spans
from knn_desktop.util.sampling import sample


@dataclass(frozen=True, eq=False)
class RegionGrid:
    labels: Ints  # (H, W) UNANSWERED for no answer; 0 for any estimate of a number
    margins: Singles  # (H, W) the winner's lead, or an estimate's place from 0 to 1

    @classmethod
    def blank(cls, height: int, width: int) -> Self:
        return cls(np.full((height, width), UNANSWERED), np.zeros((height, width), np.float32))


def lead(shares: Floats) -> Floats:
    """Return by how much the highest of `shares` (C, ...) exceeds the next."""
    first, second = shares[0], np.full(shares.shape[1:], -np.inf)
    for other in shares[1:]:
        first, second = np.maximum(first, other), np.maximum(second, np.minimum(first, other))
    margins: Floats = first - second
    return margins


Painter = Callable[[Floats, Floats, Neighbours], tuple[Ints, Floats]]
"""A painter turns some pixels' x, y and neighbours into their labels and margins."""


def _class_painter(
    classifier: Classifier,
    place: Callable[[Floats, Floats], Floats],
    used: Bools,
    leave_out: int | None,
) -> Painter:
    row = classifier.model.left_out(leave_out)
    settings = classifier.settings
    left_out = None if row is None else np.array([row])
    by_chance = (settings.auto or settings.has_rule) and used.any()
    calibration = chance_calibration(classifier.model, used) if by_chance else None
    rule = classifier.rule()

    def paint(xs: Floats, ys: Floats, neighbours: Neighbours) -> tuple[Ints, Floats]:
        verdicts = vote(
            Voters.of(neighbours, classifier.training, left_out), classifier.model.votes
        )
        if calibration is None:
            return verdicts.labels, lead(verdicts.shares)
        adjustment = calibration.adjustment
        shifts = (
            classifier.model.shifts(adjustment, place(xs, ys).T, neighbours) if adjustment else 0
        )
        chances = calibration.chances(verdicts.shares.T, shifts)
        labels = decide(settings, verdicts.labels, chances, rule)
        return labels, rule.margins(chances) if rule else lead(chances.T)

    return paint


class Regions:
    """Making one is cheap. Its first paint builds an index, which later paints reuse."""

    def __init__(
        self,
        predictor: Predictor,
        plane: FeaturePlane,
        query: Floats,
        *,
        leave_out: int | None = None,
    ) -> None:
        self._predictor = predictor
        self._plane = plane
        self._query = np.array(query, dtype=np.float64)
        self._leave_out = leave_out
        self._slices: Memo[Slice] = Memo()

    def with_predictor(self, predictor: Predictor) -> Self:
        """Return this view for another predictor. It keeps the index if only k or votes differ."""
        other = copy(self)
        other._predictor = predictor
        return other

    def paint(self, xs: Floats, ys: Floats) -> RegionGrid:
        """Return the answers at the columns `xs` (W,) and rows `ys` (H,)."""
        xs, ys = np.asarray(xs, dtype=np.float64), np.asarray(ys, dtype=np.float64)
        if not (len(xs) and len(ys)):
            return RegionGrid.blank(len(ys), len(xs))
        metric, _ = self._predictor.model.probe(self._query, self._leave_out)
        columns, column_of = self._distinct(metric, 0, xs)
        rows, row_of = self._distinct(metric, 1, ys)
        canvas = _Canvas(self._painter(), xs[columns], ys[rows])
        directions = self._plane.directions
        if directions is not None and not metric.binned:
            self._paint_by_slice(canvas, directions)
        self._paint_by_search(metric, canvas)
        spread = np.ix_(row_of, column_of)
        return RegionGrid(canvas.grid.labels[spread], canvas.grid.margins[spread])

    def _painter(self) -> Painter:
        predictor = self._predictor
        plane = self._plane
        query = self._query
        used = self._probe_at(self._middle())[1].used[:, 0]
        if isinstance(predictor, Classifier):
            return _class_painter(predictor, partial(plane.place, query), used, self._leave_out)
        adjustment = predictor.model.adjustment(used)
        scale = NumberScale.of(predictor.dataset)

        def paint(xs: Floats, ys: Floats, neighbours: Neighbours) -> tuple[Ints, Floats]:
            values = plane.place(query, xs, ys).T if adjustment else np.empty(0)
            means = estimates_from(predictor.model, adjustment, values, neighbours)
            return np.where(np.isnan(means), UNANSWERED, 0), np.nan_to_num(scale.place(means))

        return paint

    def _middle(self) -> Floats:
        """Return the point (2,) of the plane around which the training rows lie."""
        some = sample(self._predictor.training_rows, 101)
        return np.asarray(np.median([axis[some] for axis in self._plane.coordinates], axis=1))

    def _probe_at(self, point: Floats) -> tuple[FittedMetric, Probe]:
        """Prepare the query as it is when dragged to a `point` (2,)."""
        placed = self._plane.place(self._query, point[:1], point[1:])[0]
        return self._predictor.model.probe(placed, self._leave_out)

    def _distinct(self, metric: FittedMetric, axis: int, coordinates: Floats) -> tuple[Ints, Ints]:
        """Return the pixels along an axis that give distinct queries, and each pixel's own."""
        plane = self._plane
        feature = (plane.x, plane.y)[axis]
        keys = plane.place(self._query, coordinates, coordinates)[:, feature]
        if axis == 1 and plane.x == plane.y:
            keys = np.zeros_like(keys)
        elif metric.binned:
            coding = metric.levels.codings[metric.levels.features.tolist().index(feature)]
            keys = coding.cells(keys)
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        return first, inverse

    def _paint_by_slice(self, canvas: "_Canvas", directions: Floats) -> None:
        predictor = self._predictor
        origin = self._middle()
        metric, probe = self._probe_at(origin)
        if not (probe.used[:, 0] & directions.any(axis=0)).any():
            return

        needs_every_voter = predictor.model.adjustment(probe.used[:, 0]) is not None

        def build() -> Slice:
            rows = predictor.training.without(self._leave_out)
            return Slice(metric, probe, directions, rows, needs_every_voter)

        def scaled(points: Floats) -> Floats:
            """Rank scaling bends each axis, and the slice lies in the scaled numbers."""
            if not metric.ranks:
                return points
            axes = zip((self._plane.x, self._plane.y), points, strict=True)
            return np.nan_to_num([metric.ranks.scaled(feature, along) for feature, along in axes])

        view = self._slices.get((metric, needs_every_voter), build)
        tapered = predictor.model.votes.is_tapered

        def paint(patches: Ints) -> None:
            offsets = scaled(np.array(canvas.points(patches))) - scaled(origin[:, None, None])
            for some, neighbours in view.neighbours(offsets, predictor.k, tapered):
                canvas.paint(patches.take(some), neighbours)

        patches = canvas.patches(view.patch_side)
        pixels = 4 * CHUNK // max(16, predictor.k, len(predictor.dataset.classes), view.dimensions)
        # Threads get in each other's way on small blocks. Dealing gives each a share of the crowds.
        count = even_count(patches.size, pixels)
        blocks = [patches[first::count] for first in range(min(count, len(patches)))]
        in_parallel(paint, blocks)

    def _paint_by_search(self, metric: FittedMetric, canvas: "_Canvas") -> None:
        predictor = self._predictor
        remaining = np.flatnonzero(~canvas.done)
        leave_out = predictor.model.left_out(self._leave_out)
        for span in spans(len(remaining), 4 * CHUNK // len(self._query)):
            pixels = remaining[span]
            placed = self._plane.place(self._query, *canvas.points(pixels))
            fresh = np.ones(len(pixels), dtype=np.bool_)
            if metric.binned:  # A run of pixels in the same bins has one answer.
                cells, seen = metric.levels.locate(placed.T[metric.levels.features], None)
                fresh[1:] = np.diff(np.where(seen, cells, -1)).any(axis=0)
            predictor.model.search(
                Queries.from_table(predictor.dataset, placed[fresh], leave_out),
                predictor.k,
                renumbered(canvas.paint, pixels[fresh]),
            )
            canvas.copy(pixels[fresh][fresh.cumsum() - 1], pixels)


class _Canvas:
    """The canvas is a grid being painted, with its pixels numbered row by row."""

    def __init__(self, painter: Painter, xs: Floats, ys: Floats) -> None:
        self._painter = painter
        self._xs = xs
        self._ys = ys
        self.grid = RegionGrid.blank(len(ys), len(xs))
        self.done = np.zeros(len(ys) * len(xs), dtype=np.bool_)

    def patches(self, side: int) -> Ints:
        """Cover the grid with squares of pixels, which overlap at its edges: (patches, pixels)."""
        rows, columns = (
            np.minimum(np.arange(0, size, side)[:, None] + np.arange(side), size - 1)
            for size in self.grid.labels.shape
        )
        pixels = rows[:, None, :, None] * len(self._xs) + columns[:, None]
        return np.reshape(pixels, (-1, side**2))

    def points(self, pixels: Ints) -> tuple[Floats, Floats]:
        rows, columns = np.divmod(pixels, len(self._xs))
        return self._xs[columns], self._ys[rows]

    def paint(self, pixels: Ints, neighbours: Neighbours) -> None:
        labels, margins = self._painter(*self.points(pixels), neighbours)
        self.grid.labels.ravel()[pixels], self.grid.margins.ravel()[pixels] = labels, margins
        self.done[pixels] = True

    def copy(self, sources: Ints, pixels: Ints) -> None:
        for layer in (self.grid.labels, self.grid.margins):
            layer.ravel()[pixels] = layer.take(sources)
