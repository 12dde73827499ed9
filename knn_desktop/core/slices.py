"""The training rows as seen from a plane, in the few dimensions that matter there.

Wherever a query is dragged within the plane, all that a row differs off the plane is one number.
That becomes one more coordinate, in which the query has 0, so a tree finds the full model's
neighbours. Cosine distance is the same after a projection onto the unit sphere.
"""

from collections.abc import Iterator

import numpy as np

from knn_desktop.core.dataset import Bools, Floats, Ints
from knn_desktop.core.distances import Cosine, Norm, unit_vectors
from knn_desktop.core.model import Model
from knn_desktop.core.parallel import CHUNK, Tick, in_parallel, spans
from knn_desktop.core.probe import Probe
from knn_desktop.core.progress import Progress, portion
from knn_desktop.core.search.folding import fold
from knn_desktop.core.search.neighbours import TIE, Neighbours, nearest_first
from knn_desktop.core.search.tree import PointTree

_RELIABLE_FROM = 2e-6
"""Below this share of a pixel's coordinates, their rounding could make or break a tie."""

_TREE_DIMENSIONS = 4
_FAR = 1e20


class Slice:
    def __init__(
        self, model: Model, probe: Probe, directions: Floats, rows: Ints, progress: Progress
    ) -> None:
        """`probe` is the query at some point of the plane, and moves by `directions` (2, F)."""
        self._model, self._probe = model, probe
        self._on_sphere = isinstance(model.metric, Cosine)
        self._norm = Norm(model.metric.power)
        steps = directions[:, model.numbers[probe.numbers]] / probe.units.T  # (2, A)
        self._moves = steps.any(axis=0)
        if self._on_sphere:
            start = probe.vectors(probe.values[..., None])[:, 0, 0]
            self._indicators = float(np.linalg.norm(probe.stretches))
            spanning = np.column_stack([np.vstack([steps, start]), [0, 0, self._indicators]])
            self._basis = np.linalg.qr(spanning.T)[0].T  # (3, A + 1)
            placed = spanning @ self._basis.T
            self._steps, self._start = placed[:2], placed[2]
        else:
            rotates = self._norm.power == 2 and self._moves.sum() > 2
            moving = steps[:, self._moves]
            self._basis = np.linalg.qr(moving.T)[0].T if rotates else np.eye(moving.shape[1])
            self._steps, self._start = moving @ self._basis.T, np.zeros(len(self._basis))

        blocks = [rows[span] for span in spans(len(rows), CHUNK // len(model.weights))]
        points = np.hstack(in_parallel(self._project, blocks, portion(progress, 0, 0.6)))
        if not points[-1].any():
            points = points[:-1]
        self._size = float(np.abs(points).max(initial=0)) or 1.0
        self._counts = np.broadcast_to(np.intp(1), len(rows))
        duplicates = fold(
            [*points, model.dataset.labels[rows]], len(rows), portion(progress, 0.6, 1)
        )
        if duplicates is not None:
            points, rows = points[:, duplicates.first], rows[duplicates.first]
            self._counts = duplicates.sizes
        self._rows, self._points = rows, points / self._size
        self._tree = PointTree(self._points.T, self._norm.power)

    def neighbours(self, offsets: Floats, k: int, tick: Tick) -> Iterator[tuple[Ints, Neighbours]]:
        """For pixels at `offsets` (2, patches, pixels in each) from the probe, some at a time,
        with their flat positions. Pixels too near a row for this to be exact are passed over.
        """
        pixels = np.zeros((len(self._points), offsets[0].size))
        pixels[: len(self._start)] = self._start[:, None] + self._steps.T @ offsets.reshape(2, -1)
        if self._on_sphere:
            pixels /= np.linalg.norm(pixels, axis=0)
        pixels /= self._size
        magnitudes = np.abs(pixels).sum(axis=0)
        # A query that is zero under cosine, or absurdly far out, is passed over too.
        pixels[:, ~(magnitudes < _FAR)], magnitudes[~(magnitudes < _FAR)] = 0, np.inf
        patches = pixels.reshape(-1, *offsets.shape[1:])
        for positions, distances, entries in self._nearest(patches, k, tick):
            sure = distances[:, 0] > _RELIABLE_FROM * magnitudes[positions] + 1 / _FAR
            if not sure.all():
                positions, distances, entries = positions[sure], distances[sure], entries[sure]
            if len(positions):
                yield positions, self._select(distances * self._size, entries, k)

    def _nearest(self, patches: Floats, k: int, tick: Tick) -> Iterator[tuple[Ints, Floats, Ints]]:
        """Pixels (q,), with the distances and entries (q, K) of their nearest, ties included.

        The pixels of one of the `patches` (D, patches, n) share a search, as their neighbours all
        lie within the k-th distance of its centre plus twice its radius. Where that is a crowd,
        and the tree is quick, each pixel has a search of its own.
        """
        tree, (dimensions, _, count) = self._tree, patches.shape
        pixels, centres = patches.reshape(dimensions, -1), patches.mean(axis=2)
        radii = tree.norm.length(np.abs(patches - centres[..., None])).max(axis=1)

        def limits(some: Ints, kth: Floats) -> Floats:
            return np.asarray((kth + radii[some]) * tree.distortion * TIE + radii[some])

        is_quick = tree.distortion == 1 and dimensions <= _TREE_DIMENSIONS
        waiting = np.ones(pixels.shape[1], dtype=np.bool_)
        crowd = 2 * k + 8 if is_quick else None
        for some, reach, entries in tree.within_limits(centres.T, k, limits, tick, crowd):
            needed = reach <= limits(some, reach[:, min(k, reach.shape[1]) - 1])[:, None]
            widths = np.count_nonzero(needed, axis=1)
            if not self._model.settings.rote:  # If all are of one class, one can speak for all.
                labels = self._model.dataset.labels[self._rows[entries]]
                widths[~(needed & (labels != labels[:, :1])).any(axis=1)] = 1
            for chosen in _alike(widths, CHUNK // count):
                shared = entries[chosen, : widths[chosen].max()]
                distances = self._distances(patches[:, some[chosen]], shared, tick)
                members = (some[chosen, None] * count + np.arange(count)).ravel()
                waiting[members] = False
                order = nearest_first(k, distances)
                yield members, distances.take(order), shared.repeat(count, axis=0).take(order)

        (alone,) = waiting.nonzero()
        found = tree.within_limits(pixels[:, alone].T, k, lambda _, kth: kth * TIE, tick)
        yield from ((alone[some], distances, entries) for some, distances, entries in found)

    def _distances(self, patches: Floats, entries: Ints, tick: Tick) -> Floats:
        """From `patches` (D, P, n) to their own `entries` (P, K): (P * n, K)."""
        distances = np.empty((*patches.shape[1:], entries.shape[1]))
        for span in spans(entries.shape[1], CHUNK // patches.size):
            tick()
            gaps = self._points.take(entries[:, span], axis=1)[:, :, None] - patches[..., None]
            distances[..., span] = self._norm.length(np.abs(gaps, out=gaps))
        return distances.reshape(-1, entries.shape[1])

    def _select(self, distances: Floats, entries: Ints, k: int) -> Neighbours:
        if self._on_sphere:
            distances = distances**2 / 2
        counts = self._counts[entries] * (not self._model.settings.rote)
        sizes = self._probe.class_sizes
        sizes = np.broadcast_to(sizes, (len(sizes), len(entries)))
        labels = self._model.dataset.labels
        return Neighbours.among(self._rows[entries], distances, counts, k, labels, sizes)

    def _project(self, rows: Ints, _: Tick) -> Floats:
        """Coordinates within the plane, and last the distance from it: (D, rows)."""
        probe = self._probe
        numbers, categories = self._model.compare(probe, rows[None])
        if self._on_sphere:
            return self._project_on_sphere(probe.vectors(numbers)[:, 0], categories[:, 0] > 0)
        offsets = (numbers[:, 0] - probe.values) / probe.units
        within = self._basis @ offsets[self._moves]
        offsets[self._moves] -= self._basis.T @ within
        off_plane = self._norm.length(np.concatenate([np.abs(offsets), categories[:, 0]]))
        return np.vstack([within, off_plane])

    def _project_on_sphere(self, vectors: Floats, differs: Bools) -> Floats:
        """A row's indicators have a part along the query's, and a part across them."""
        weights = np.square(self._probe.stretches[:, 0])
        matched, unmatched = weights @ ~differs, weights @ differs
        total = self._indicators or 1
        along, across = matched / total, np.sqrt(unmatched * (matched + total**2)) / total
        vectors, rest = unit_vectors(np.vstack([vectors, along]), across[None])
        within = self._basis @ vectors
        off_plane = np.linalg.norm(np.vstack([vectors - self._basis.T @ within, rest]), axis=0)
        is_zero = ~vectors.any(axis=0) & (rest[0] == 0)  # which is at right angles to everything
        return np.vstack([within, np.where(is_zero, 1, off_plane)])


def _alike(widths: Ints, room: int) -> Iterator[Ints]:
    """Positions in `widths`, in groups of about the same width that come to at most `room`."""
    bands = np.log2(widths).astype(np.intp)
    for band in np.unique(bands).tolist():
        (positions,) = (bands == band).nonzero()
        yield from (positions[span] for span in spans(len(positions), room >> band + 1))
