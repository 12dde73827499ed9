"""The training rows as seen from a plane, searched for the neighbours of pixels."""

from collections.abc import Iterator

import numpy as np

from knn_desktop.core.dataset import Bools, Floats, Ints
from knn_desktop.core.distances import Cosine, Norm
from knn_desktop.core.model import Model
from knn_desktop.core.parallel import CHUNK, Tick, in_parallel, spans
from knn_desktop.core.probe import Probe
from knn_desktop.core.progress import Progress, portion
from knn_desktop.core.projections import FlatProjection, SphereProjection
from knn_desktop.core.search.folding import fold
from knn_desktop.core.search.neighbours import TIE, Neighbours, nearest_first
from knn_desktop.core.search.point_tree import PointTree

_RELIABLE_FROM = 2e-6
"""Below this share of a pixel's coordinates, their rounding could make or break a tie."""

_TREE_DIMENSIONS = 4
_FAR = 1e20
_MOST_PIXELS = 0.7  # lie within this share of their patch's radius


class Slice:
    def __init__(
        self, model: Model, probe: Probe, directions: Floats, rows: Ints, progress: Progress
    ) -> None:
        """`probe` is the query at some point of the plane, and moves by `directions` (2, F)."""
        self._model, self._probe = model, probe
        self._norm = Norm(model.metric.power)
        steps = directions[:, model.numbers[probe.numbers]] / probe.units.T
        self._projection = (
            SphereProjection(probe, steps)
            if isinstance(model.metric, Cosine)
            else FlatProjection(probe, steps, self._norm)
        )

        def project(span: slice, _: Tick) -> Floats:
            return self._projection.rows(*model.compare(probe, rows[None, span]))

        blocks = spans(len(rows), CHUNK // len(model.weights))
        points = np.hstack(in_parallel(project, blocks, portion(progress, 0, 0.6)))
        if not points[-1].any():
            points = points[:-1]
        self._size = float(max(points.max(initial=0), -points.min(initial=0))) or 1.0
        self._counts: Ints | None = None
        columns = [*points, model.dataset.labels[rows]]
        duplicates = fold(lambda: columns, len(rows), portion(progress, 0.6, 1))
        if duplicates is not None:
            points, rows = points[:, duplicates.first], rows[duplicates.first]
            self._counts = duplicates.sizes
        points /= self._size
        self._rows, self._points = rows, points
        self.dimensions = len(points)
        # The slower a search of the tree, the more pixels should share it.
        self.patch_side = 4 if self.dimensions <= _TREE_DIMENSIONS else 10
        self._tree = PointTree(self._points.T, self._norm.power)

    def neighbours(self, offsets: Floats, k: int, tick: Tick) -> Iterator[tuple[Ints, Neighbours]]:
        """For pixels at `offsets` (2, patches, pixels in each) from the probe, some at a time,
        with their flat positions. Pixels too near a row for this to be exact are passed over.
        """
        points, magnitudes = self._projection.pixels(offsets.reshape(2, -1))
        magnitudes /= self._size
        usable = magnitudes < _FAR  # unlike a zero vector under cosine, or an absurd zoom
        magnitudes[~usable] = np.inf
        pixels = np.zeros((self.dimensions, len(usable)))
        pixels[: len(points)] = np.where(usable, points / self._size, 0)
        patches = pixels.reshape(-1, *offsets.shape[1:])
        for positions, distances, entries in self._nearest(patches, k, tick):
            sure = distances[:, 0] > _RELIABLE_FROM * magnitudes[positions] + 1 / _FAR
            if not sure.all():
                positions, distances, entries = positions[sure], distances[sure], entries[sure]
            if len(positions):
                distances = self._projection.distances(distances * self._size)
                yield positions, self._select(distances, entries, k)

    def _nearest(self, patches: Floats, k: int, tick: Tick) -> Iterator[tuple[Ints, Floats, Ints]]:
        """Pixels (q,), with the distances and entries (q, K) of their nearest, ties included.

        The pixels of one of the `patches` (D, patches, n) share a search, as their neighbours all
        lie within the k-th distance of its centre plus twice its radius. Where that is a crowd,
        and the tree is quick, the search stops early. Pixels that turn out to reach beyond it then
        get one of their own.
        """
        tree, dimensions, count = self._tree, self.dimensions, patches.shape[2]
        pixels, centres = patches.reshape(dimensions, -1), patches.mean(axis=2)
        offsets = tree.norm.length(np.abs(patches - centres[..., None]))
        radii = offsets.max(axis=1)

        def limits(some: Ints, kth: Floats) -> Floats:
            return np.asarray((kth + radii[some]) * tree.distortion * TIE + radii[some])

        if self._norm.power in (1, 2, np.inf) and dimensions <= _TREE_DIMENSIONS:
            searches = tree.within_limits(
                centres.T, k, lambda some, kth: kth + radii[some] * _MOST_PIXELS, tick, 2 * k + 8
            )
        else:
            searches = tree.within_limits(centres.T, k, limits, tick)
        waiting = np.ones(pixels.shape[1], dtype=np.bool_)
        for some, reach, entries, horizon in searches:
            limit = limits(some, reach[:, min(k, reach.shape[1]) - 1])
            complete = horizon > limit
            room = np.where(complete[:, None], np.inf, horizon[:, None] / TIE - offsets[some])
            widths = self._widths(entries, reach <= limit[:, None], complete)
            for chosen in _alike(widths, 2 * CHUNK // (count * dimensions)):
                shared = entries[chosen, : widths[chosen].max()]
                distances = self._distances(patches[:, some[chosen]], shared, tick)
                order = nearest_first(k, distances)
                kth = distances.take(order[:, min(k, order.shape[1]) - 1])
                served = kth * TIE <= room[chosen].ravel()
                members = (some[chosen, None] * count + np.arange(count)).ravel()[served]
                waiting[members], order = False, order[served]
                yield members, distances.take(order), shared.repeat(count, axis=0).take(order)

        (alone,) = waiting.nonzero()
        for found in tree.within_limits(pixels[:, alone].T, k, lambda _, kth: kth * TIE, tick):
            yield alone[found.queries], found.distances, found.positions

    def _widths(self, entries: Ints, needed: Bools, complete: Bools) -> Ints:
        """How many of its `entries` (P, K) each patch has to compare its pixels with."""
        widths: Ints = np.count_nonzero(needed, axis=1)
        if not self._model.settings.rote:  # If all are of one class, one can speak for all.
            labels = self._model.dataset.labels[self._rows[entries]]
            widths[complete & ~(needed & (labels != labels[:, :1])).any(axis=1)] = 1
        return widths

    def _distances(self, patches: Floats, entries: Ints, tick: Tick) -> Floats:
        """From `patches` (D, P, n) to their own `entries` (P, K): (P * n, K)."""
        distances = np.empty((*patches.shape[1:], entries.shape[1]))
        for span in spans(entries.shape[1], CHUNK // patches.size):
            tick()
            gaps = self._points.take(entries[:, span], axis=1)[:, :, None] - patches[..., None]
            distances[..., span] = self._norm.length(np.abs(gaps, out=gaps))
        return distances.reshape(-1, entries.shape[1])

    def _select(self, distances: Floats, entries: Ints, k: int) -> Neighbours:
        counts = np.broadcast_to(np.intp(not self._model.settings.rote), entries.shape)
        if self._counts is not None:
            counts = counts * self._counts.take(entries)
        sizes = self._probe.class_sizes
        sizes = np.broadcast_to(sizes, (len(sizes), len(entries)))
        labels = self._model.dataset.labels
        return Neighbours.among(self._rows.take(entries), distances, counts, k, labels, sizes)


def _alike(widths: Ints, room: int) -> Iterator[Ints]:
    """Positions in `widths`, in groups of about the same width that come to at most `room`."""
    bands = np.log2(widths).astype(np.intp)
    for band in np.unique(bands).tolist():
        (positions,) = (bands == band).nonzero()
        yield from (positions[span] for span in spans(len(positions), room >> band + 1))
