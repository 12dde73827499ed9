"""Few coordinates for rows and pixels that still give the full model's distances between them.

Wherever a query is dragged within a plane, all that a row differs off the plane is one number. That
becomes the row's last coordinate, in which every pixel has 0.

A projection is made from a probe of the query at some origin in the plane, and the `steps` (2, A)
by which its scaled numbers change per unit of x and of y.
"""

import numpy as np

from knn_desktop.core.metric.distances import Norm, unit_vectors
from knn_desktop.core.metric.probe import Probe
from knn_desktop.util.arrays import Floats


class FlatProjection:
    """This serves the norms."""

    def __init__(self, probe: Probe, steps: Floats, norm: Norm) -> None:
        self._probe = probe
        self._norm = norm
        self._moves = steps.any(axis=0)
        self._steps = steps[:, self._moves].T

    def rows(self, numbers: Floats, categories: Floats) -> Floats:
        """Project what `FittedMetric.compare` gives for n rows: (D + 1, n)."""
        offsets = (numbers[:, 0] - self._probe.values) / self._probe.units
        within = offsets[self._moves]
        offsets[self._moves] = 0
        off_plane = self._norm.length(np.concatenate([np.abs(offsets), categories[:, 0]]))
        return np.vstack([within, off_plane])

    def pixels(self, offsets: Floats) -> tuple[Floats, Floats]:
        """Project `offsets` (2, n) to (D, n). Also return the sizes that their rounding is of."""
        points = self._steps @ offsets
        return points, np.abs(points).sum(axis=0)

    def distances(self, gaps: Floats) -> Floats:
        """Return the model's distances, given those between projected points."""
        return gaps


class SphereProjection:
    """This serves cosine. The dragged query stays in three dimensions, and vectors have length 1.

    The query's category indicators never change, so together they count as one more number.
    """

    def __init__(self, probe: Probe, steps: Floats) -> None:
        self._probe = probe
        self._indicators = float(np.linalg.norm(probe.stretches))
        start = probe.vectors(probe.values[..., None])[:, 0, 0]
        spanning = np.column_stack([np.vstack([steps, start]), [0, 0, self._indicators]]).T
        self._basis = np.linalg.qr(spanning)[0].T  # (3, A + 1)
        self._steps, self._start = np.hsplit(self._basis @ spanning, [2])
        self._extent = np.abs(self._start).sum() + np.abs(probe.shifts / probe.units).sum()

    def rows(self, numbers: Floats, categories: Floats) -> Floats:
        # A row's indicators have a part along the query's, and a part across them.
        stretches = self._probe.stretches
        unmatched = (stretches * categories[:, 0]).sum(axis=0)
        matched = (stretches * (stretches - categories[:, 0])).sum(axis=0)
        length = self._indicators or 1
        along, across = (
            matched / length,
            np.sqrt(np.abs(unmatched * (matched + length**2))) / length,
        )
        scaled = self._probe.vectors(numbers)[:, 0]
        vectors, rest = unit_vectors(np.vstack([scaled, along]), across[None])
        within = self._basis @ vectors
        off_plane = np.linalg.norm(np.vstack([vectors - self._basis.T @ within, rest]), axis=0)
        is_zero = ~vectors.any(axis=0) & (rest[0] == 0)  # which is at right angles to everything
        return np.vstack([within, np.where(is_zero, 1, off_plane)])

    def pixels(self, offsets: Floats) -> tuple[Floats, Floats]:
        moves = self._steps @ offsets
        points = self._start + moves
        lengths = np.linalg.norm(points, axis=0)
        return points / lengths, (self._extent + np.abs(moves).sum(axis=0)) / lengths

    def distances(self, gaps: Floats) -> Floats:
        return gaps**2 / 2
