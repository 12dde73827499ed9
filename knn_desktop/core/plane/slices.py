"""The training rows as seen from a plane, searched for the neighbours of pixels."""

from collections.abc import Iterator

import numpy as np

from knn_desktop.core.metric.distances import Cosine, Norm
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.plane.patches import PatchSearch
from knn_desktop.core.plane.projections import FlatProjection, SphereProjection
from knn_desktop.core.search.duplicates import fold
from knn_desktop.core.search.index import k_with_spare
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.targets import ClassTarget
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, in_parallel, spans

_RELIABLE_FROM = 2e-6
"""Below this share of a pixel's coordinates, their rounding could make or break a tie."""

_FAR = 1e20


class Slice:
    def __init__(
        self,
        metric: FittedMetric,
        probe: Probe,
        directions: Floats,
        rows: Ints,
        needs_every_voter: bool,
    ) -> None:
        """`probe` is the query at some point of the plane, and moves by `directions` (2, F).

        Unless it `needs_every_voter`, as an adjusted vote does, one row may stand for a class.
        """
        self._metric = metric
        self._probe = probe
        norm = Norm(metric.formula.power)
        steps = directions[:, metric.numbers[probe.numbers]] / probe.units.T
        self._projection = (
            SphereProjection(probe, steps)
            if isinstance(metric.formula, Cosine)
            else FlatProjection(probe, steps, norm)
        )

        def project(span: slice) -> Floats:
            return self._projection.rows(*metric.compare(probe, rows[None, span]))

        blocks = spans(len(rows), CHUNK // len(metric.weights))
        points = np.hstack(in_parallel(project, blocks))
        if not points[-1].any():
            points = points[:-1]
        self._size = float(max(points.max(initial=0), -points.min(initial=0))) or 1.0
        self._counts: Ints | None = None
        target = metric.dataset.target
        assert target is not None
        columns = [*points, *(column[rows] for column in metric.dataset.vote_columns)]
        duplicates = fold(lambda: columns, len(rows))
        if duplicates is not None:
            points, rows = points[:, duplicates.first], rows[duplicates.first]
            self._counts = duplicates.sizes
        points /= self._size
        self._rows = rows
        self.dimensions = len(points)
        by_class = isinstance(target, ClassTarget) and not (
            metric.settings.rote or needs_every_voter
        )
        self._labels = metric.dataset.labels if by_class else None
        labels = None if self._labels is None else self._labels[rows]
        self._search = PatchSearch(points, norm, labels)
        self.patch_side = self._search.side

    def neighbours(
        self, offsets: Floats, k: int, with_beyond: bool
    ) -> Iterator[tuple[Ints, Neighbours]]:
        """Yield flat positions and neighbours for pixels at `offsets` (2, patches, pixels).

        The offsets are from the probe. Pixels too near a row for this to be exact are passed over.
        """
        points, magnitudes = self._projection.pixels(offsets.reshape(2, -1))
        magnitudes /= self._size
        usable = magnitudes < _FAR  # unlike a zero vector under cosine, or an absurd zoom
        magnitudes[~usable] = np.inf
        pixels = np.zeros((self.dimensions, len(usable)))
        pixels[: len(points)] = np.where(usable, points / self._size, 0)
        wanted = k_with_spare(k) if with_beyond else k
        patches = pixels.reshape(-1, *offsets.shape[1:])
        for positions, distances, entries in self._search.nearest(patches, wanted):
            sure = distances[:, 0] > _RELIABLE_FROM * magnitudes[positions] + 1 / _FAR
            if not sure.all():
                positions, distances, entries = positions[sure], distances[sure], entries[sure]
            if len(positions):
                distances = self._projection.distances(distances * self._size)
                found = self._select(distances, entries, wanted)
                if with_beyond:
                    found = found.nearest(k)
                    known = np.flatnonzero(np.isfinite(found.beyond) | self._is_unanimous(found))
                    positions, found = positions[known], found.take(known)
                if len(positions):
                    yield positions, found

    def _is_unanimous(self, found: Neighbours) -> Bools:
        """Return for which pixels the voters' weights cannot matter."""
        if self._labels is None:
            return np.zeros(len(found), np.bool_)
        labels = self._labels.take(found.rows)
        return np.asarray(((labels == labels[:, :1]) | (found.counts == 0)).all(axis=1))

    def _select(self, distances: Floats, entries: Ints, k: int) -> Neighbours:
        counts = np.broadcast_to(np.intp(not self._metric.settings.rote), entries.shape)
        if self._counts is not None:
            counts = counts * self._counts.take(entries)
        return Neighbours.among(self._rows.take(entries), distances, counts, k)
