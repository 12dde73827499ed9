"""A linear classifier's answers across a plane, and the lines at which they change."""

from itertools import combinations

import numpy as np

from knn_desktop.core.plane.planes import FeaturePlane
from knn_desktop.core.plane.regions import RegionGrid, lead
from knn_desktop.core.predict.linear import LinearModel
from knn_desktop.util.arrays import Floats
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

_MOST_PIECES = 50


class LinearMap:
    def __init__(self, linear: LinearModel) -> None:
        self._linear = linear

    def paint(self, plane: FeaturePlane, query: Floats, xs: Floats, ys: Floats) -> RegionGrid:
        """Answer each pixel. A margin is the lead of the highest fitted value, up to 1."""
        across, up = self._fitted_along(plane, query, xs, ys)
        grid = RegionGrid.blank(len(ys), len(xs))
        for span in spans(len(ys), CHUNK // max(1, across.size)):
            checkpoint()
            fitted = across[:, None, :] + up[:, span, None]
            grid.labels[span] = np.flatnonzero(self._linear.trained)[fitted.argmax(axis=0)]
            grid.margins[span] = np.minimum(lead(fitted), 1)
        return grid

    def boundary(
        self,
        plane: FeaturePlane,
        query: Floats,
        x_range: tuple[float, float],
        y_range: tuple[float, float],
    ) -> Floats:
        """Return the segments (n, 2 ends, x and y) in the ranges at which the answer changes."""
        xs, ys = _pieces(plane, 0, x_range), _pieces(plane, 1, y_range)
        across, up = self._fitted_along(plane, query, xs.ravel(), ys.ravel())
        across, up = across.reshape(len(across), -1, 2), up.reshape(len(up), -1, 2)
        segments = [np.empty((0, 2, 2))]
        for column, row in np.ndindex(len(xs), len(ys)):
            (left, right), (bottom, top) = across[:, column].T, up[:, row].T
            within = _borders(left + bottom, np.column_stack([right - left, top - bottom]))
            corner, opposite = np.column_stack([xs[column], ys[row]])
            segments.append(corner + within * (opposite - corner))
        return np.concatenate(segments)

    def _fitted_along(
        self, plane: FeaturePlane, query: Floats, xs: Floats, ys: Floats
    ) -> tuple[Floats, Floats]:
        """The fit at (x, y) is a part for x (classes, W) plus a part for y (classes, H)."""
        along_x = plane.place(query, xs, np.full(len(xs), ys[0]))
        along_y = plane.place(query, np.full(len(ys), xs[0]), ys)
        across = self._linear.fitted(along_x.T)[self._linear.trained]
        up = self._linear.fitted(along_y.T)[self._linear.trained]
        return across, up - up[:, :1]


def _pieces(plane: FeaturePlane, axis: int, limits: tuple[float, float]) -> Floats:
    """Return the stretches (n, 2) of an axis within each of which the fit is linear."""
    positions = plane.positions(axis)
    steps = np.arange(positions - 1) + 0.5
    low, high = sorted(limits)
    cuts = np.r_[low, steps[(steps > low) & (steps < high)][:_MOST_PIECES], high]
    inset = 1e-9 if positions else 0
    return np.column_stack([cuts[:-1] + inset, cuts[1:] - inset])


def _borders(heights: Floats, slopes: Floats) -> Floats:
    """Return the segments (n, 2, 2) in the unit square at which the highest plane changes."""
    grid = np.linspace(0, 1, 100)
    surfaces = heights + grid[:, None, None] * slopes[:, 0] + grid[:, None] * slopes[:, 1]
    contenders = np.unique(surfaces.argmax(axis=2))
    segments = []
    for first, second in combinations(contenders, 2):
        normal = slopes[first] - slopes[second]
        if normal @ normal < 1e-24:
            continue
        point = normal * (heights[second] - heights[first]) / (normal @ normal)
        along = np.array([-normal[1], normal[0]])
        # Each other class, and each side of the square, keeps point + t * along to a half-line.
        others = np.setdiff1d(contenders, [first, second])
        normals = np.vstack([slopes[first] - slopes[others], np.eye(2), -np.eye(2)])
        room = np.r_[heights[first] - heights[others], 0, 0, 1, 1] + normals @ point
        rates = normals @ along
        start = (-room[rates > 0] / rates[rates > 0]).max()
        stop = (-room[rates < 0] / rates[rates < 0]).min()
        if start < stop and (room[rates == 0] >= 0).all():
            segments.append([point + start * along, point + stop * along])
    return np.reshape(segments, (-1, 2, 2))
