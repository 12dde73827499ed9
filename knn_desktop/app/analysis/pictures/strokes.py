"""Turns pen strokes into pixels like a table's own: as large, as centred and as heavily inked.

Nobody draws as the table's writers did, so a few widths, slants and weights of the pen are tried.
The one that lies nearest to any training row is kept. The rows' classes play no part in that.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from knn_desktop.app.analysis.pictures.pixels import PixelSquare
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample

Stroke = Sequence[tuple[float, float]]
"""A stroke is the points that the pen passed, in any unit, with y growing downwards."""

_MOST_CELLS = 500_000  # rows times pixels, to compare a drawing with
_LEAST_FINE_SIDE = 48  # Strokes are drawn at least this large, and then averaged down.
_INKED = 0.25  # the shade from which a pixel counts towards a picture's extent
_INK_PERCENTILES = 2, 25, 60, 90
_WIDENINGS = 0, 0.5, 1  # of the way from the drawing's own width to the usual one
_MOST_WIDENED = 2  # times, so that a 1 stays a line
_SLANTS = -0.15, 0, 0.15
_SHIFTS = -0.04, 0, 0.04  # of the side
_PEN_ROOM = 0.14  # of the usual height, which the pen's own thickness takes up
_THICKEST = 0.17  # the pen's radius, as a part of the side


class Penmanship:
    """This knows how large a table's drawings are, where they lie and how much ink they have."""

    def __init__(self, square: PixelSquare, rows: Ints) -> None:
        self._square = square
        side = square.side
        values = square.values(sample(rows, _MOST_CELLS // side**2))
        self._lowest = np.fmin.reduce(values)
        self._highest = np.fmax.reduce(values)
        self._known = square.shades(values).astype(np.float32)
        self._known_squares = np.square(self._known).sum(axis=1)
        self._zoom = -(-_LEAST_FINE_SIDE // side)
        self._fine = side * self._zoom
        pictures = self._known.reshape(-1, side, side)
        is_inked = pictures > _INKED
        extents = [is_inked.any(axis=axis).sum(axis=1).mean() for axis in (1, 2)]
        self._size = np.maximum(extents, 2) * self._zoom  # width and height
        self._centre = _centre_of(pictures.mean(axis=0)) * self._zoom
        self._inks = np.percentile(self._known.mean(axis=1), _INK_PERCENTILES)

    def values_of(self, strokes: Sequence[Stroke]) -> Floats:
        """Return the drawing's pixels in the table's units, each within its column's range."""
        lines = [np.array(stroke, np.float64) for stroke in strokes]
        tried = np.array(list(self._renderings(lines)), np.float32)
        gaps = self._known_squares - 2 * tried @ self._known.T
        squares = np.square(tried).sum(axis=1)
        # Relative to the ink, or the faintest rendering would always be the nearest.
        best = tried[((gaps.min(axis=1) + squares) / np.maximum(squares, 1e-9)).argmin()]
        values = self._square.values_for(best.astype(np.float64))
        return np.asarray(np.fmin(np.fmax(values, self._lowest), self._highest))

    def _renderings(self, lines: list[Floats]) -> Iterator[Floats]:
        side = self._square.side
        for widening, slant in product(_WIDENINGS, _SLANTS):
            distances = self._distances_to(self._fitted(lines, widening, slant))
            for radius in np.quantile(distances, self._inks).clip(0.5, _THICKEST * self._fine):
                ink = (radius + 0.5 - distances).clip(0, 1)
                for shift in _SHIFTS:
                    moved = self._centred(ink, shift)
                    yield moved.reshape(side, self._zoom, side, -1).mean(axis=(1, 3)).ravel()

    def _fitted(self, lines: list[Floats], widening: float, slant: float) -> list[Floats]:
        """Return the lines at the usual height, in the middle of the fine grid."""
        lines = [line @ np.array([[1, 0], [slant, 1]]) for line in lines]
        points = np.vstack(lines)
        extent = np.maximum(np.ptp(points, axis=0), 1e-9)
        room = np.maximum(self._size - _PEN_ROOM * self._size[1], 1)
        scale = min(room[1] / extent[1], room.max() / extent[0])
        stretch = min(room[0] / (scale * extent[0]), _MOST_WIDENED) ** widening
        middle = points.min(axis=0) + extent / 2
        return [(line - middle) * [scale * stretch, scale] + self._fine / 2 for line in lines]

    def _distances_to(self, lines: list[Floats]) -> Floats:
        from scipy.ndimage import distance_transform_edt

        paper = Image.new("1", (self._fine, self._fine), 1)
        pen = ImageDraw.Draw(paper)
        for line in lines:
            points = line.ravel().tolist()
            pen.line(points, fill=0)
            pen.point(points, fill=0)  # A dot has no line.
        return np.asarray(distance_transform_edt(np.asarray(paper)))

    def _centred(self, ink: Floats, shift: float) -> Floats:
        """Move the ink's centre of mass to the usual place, as far as the edges allow."""
        wanted = self._centre - _centre_of(ink) + [shift * self._fine, 0]
        for axis, move in zip((1, 0), wanted, strict=True):
            inked = np.flatnonzero(ink.any(axis=1 - axis))
            ink = np.roll(ink, round(np.clip(move, -inked[0], self._fine - 1 - inked[-1])), axis)
        return ink


def _centre_of(picture: Floats) -> Floats:
    """Return the x and y of a square picture's centre of mass."""
    places = np.arange(len(picture)) + 0.5
    moments = np.array([picture.sum(axis=0) @ places, picture.sum(axis=1) @ places])
    return np.asarray(moments / max(picture.sum(), 1e-9))
