"""Decision regions: at each pixel, the answer that the query gets when it is dragged there."""

from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.plane.planes import FeaturePlane, Plane
from knn_desktop.core.plane.slices import Slice
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.search.dispatch import renumbered
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.voting import UNANSWERED, Voters, vote
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, Tick, even_count, in_parallel, spans
from knn_desktop.util.progress import Progress, no_progress, portion
from knn_desktop.util.sampling import sample


@dataclass(frozen=True, eq=False)
class RegionGrid:
    labels: Ints  # (H, W) UNANSWERED for no answer
    margins: NDArray[np.float32]  # (H, W) the winner's share minus the runner-up's

    @classmethod
    def blank(cls, height: int, width: int) -> Self:
        return cls(
            np.full((height, width), UNANSWERED), np.zeros((height, width), dtype=np.float32)
        )


def lead(shares: Floats) -> Floats:
    """By how much the highest of `shares` (C, ...) exceeds the next."""
    first, second = shares[0], np.full(shares.shape[1:], -np.inf)
    for other in shares[1:]:
        first, second = np.maximum(first, other), np.maximum(second, np.minimum(first, other))
    margins: Floats = first - second
    return margins


class Regions:
    """Making one is cheap. Its first paint builds an index, which later paints reuse."""

    def __init__(
        self, classifier: Classifier, plane: Plane, query: Floats, *, leave_out: int | None = None
    ) -> None:
        self._classifier, self._plane = classifier, plane
        self._query = np.array(query, dtype=np.float64)
        self._leave_out = leave_out
        self._slices: Memo[Slice] = Memo()

    def with_classifier(self, classifier: Classifier) -> Self:
        """The same view of another classifier. The index is kept if only k or the votes differ."""
        other = copy(self)
        other._classifier = classifier
        return other

    def paint(self, xs: Floats, ys: Floats, progress: Progress = no_progress) -> RegionGrid:
        """The answers at the columns `xs` (W,) and rows `ys` (H,)."""
        xs, ys = np.asarray(xs, dtype=np.float64), np.asarray(ys, dtype=np.float64)
        if not (len(xs) and len(ys)):
            return RegionGrid.blank(len(ys), len(xs))
        metric, _ = self._classifier.probe(self._query, self._leave_out, portion(progress, 0, 0.1))
        columns, column_of = self._distinct(metric, 0, xs)
        rows, row_of = self._distinct(metric, 1, ys)
        canvas = _Canvas(self._classifier, self._leave_out, xs[columns], ys[rows])
        directions = self._plane.directions
        if directions is not None and not metric.binned:
            self._paint_by_slice(canvas, directions, portion(progress, 0.1, 0.95))
            progress = portion(progress, 0.95, 1)
        self._paint_by_search(metric, canvas, progress)
        spread = np.ix_(row_of, column_of)
        return RegionGrid(canvas.grid.labels[spread], canvas.grid.margins[spread])

    def _distinct(self, metric: FittedMetric, axis: int, coordinates: Floats) -> tuple[Ints, Ints]:
        """Pixels along an axis that give the same query are painted once: which, and each one's."""
        keys, plane = coordinates, self._plane
        if isinstance(plane, FeaturePlane):
            feature = (plane.x, plane.y)[axis]
            keys = plane.place(self._query, coordinates, coordinates)[:, feature]
            if axis == 1 and plane.x == plane.y:
                keys = np.zeros_like(keys)
            elif metric.binned:
                coding = metric.levels.codings[metric.levels.features.tolist().index(feature)]
                keys = coding.cells(keys)
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        return first, inverse

    def _paint_by_slice(self, canvas: "_Canvas", directions: Floats, progress: Progress) -> None:
        classifier = self._classifier
        some = sample(classifier.training_rows, 101)
        origin = np.median([axis[some] for axis in self._plane.coordinates], axis=1)
        start = self._plane.place(self._query, origin[:1], origin[1:])[0]
        metric, probe = classifier.probe(start, self._leave_out)
        if not (probe.used[:, 0] & directions.any(axis=0)).any():
            return

        def build() -> Slice:
            rows = classifier.training.without(self._leave_out)
            return Slice(metric, probe, directions, rows, portion(progress, 0, 0.3))

        view = self._slices.get(metric, build, progress)

        def paint(patches: Ints, tick: Tick) -> None:
            offsets = np.array(canvas.points(patches)) - origin[:, None, None]
            for some, neighbours in view.neighbours(offsets, classifier.k, tick):
                canvas.paint(patches.take(some), neighbours)

        patches = canvas.patches(view.patch_side)
        pixels = (
            4 * CHUNK // max(16, classifier.k, len(classifier.dataset.classes), view.dimensions)
        )
        # Threads get in each other's way on small blocks. Dealing gives each a share of the crowds.
        count = even_count(patches.size, pixels)
        blocks = [patches[first::count] for first in range(min(count, len(patches)))]
        in_parallel(paint, blocks, portion(progress, 0.3, 1))

    def _paint_by_search(self, metric: FittedMetric, canvas: "_Canvas", progress: Progress) -> None:
        classifier, remaining = self._classifier, np.flatnonzero(~canvas.done)
        leave_out = classifier.left_out(self._leave_out)
        for span in spans(len(remaining), 4 * CHUNK // len(self._query)):
            pixels = remaining[span]
            placed = self._plane.place(self._query, *canvas.points(pixels))
            fresh = np.ones(len(pixels), dtype=np.bool_)
            if metric.binned:  # A run of pixels in the same bins has one answer.
                cells, seen = metric.levels.locate(placed.T[metric.levels.features], None)
                fresh[1:] = np.diff(np.where(seen, cells, -1)).any(axis=0)
            classifier.search(
                Queries.from_table(classifier.dataset, placed[fresh], leave_out),
                classifier.k,
                renumbered(canvas.paint, pixels[fresh]),
                portion(progress, span.start / len(remaining), span.stop / len(remaining)),
            )
            canvas.copy(pixels[fresh][fresh.cumsum() - 1], pixels)


class _Canvas:
    """A grid being painted, with its pixels numbered row by row."""

    def __init__(
        self, classifier: Classifier, leave_out: int | None, xs: Floats, ys: Floats
    ) -> None:
        row = classifier.left_out(leave_out)
        self._training, self._left_out = (
            classifier.training,
            None if row is None else np.array([row]),
        )
        self._votes, self._xs, self._ys = classifier.votes, xs, ys
        self.grid = RegionGrid.blank(len(ys), len(xs))
        self.done = np.zeros(len(ys) * len(xs), dtype=np.bool_)

    def patches(self, side: int) -> Ints:
        """Squares of pixels that cover the grid, overlapping at its edges: (patches, pixels)."""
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
        verdicts = vote(Voters.of(neighbours, self._training, self._left_out), self._votes)
        self.grid.labels.ravel()[pixels] = verdicts.labels
        self.grid.margins.ravel()[pixels] = lead(verdicts.shares)
        self.done[pixels] = True

    def copy(self, sources: Ints, pixels: Ints) -> None:
        for layer in (self.grid.labels, self.grid.margins):
            layer.ravel()[pixels] = layer.take(sources)
