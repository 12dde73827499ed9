"""A frame converts between the axes' units and pixels."""

import math
from dataclasses import dataclass, replace
from typing import TypeVar

from PySide6.QtCore import QPointF, QRectF

from knn_desktop.app.state.view import Zoom
from knn_desktop.util.arrays import Floats

Place = TypeVar("Place", float, Floats)
_BEYOND = 0.07  # of an axis


@dataclass(frozen=True)
class Frame:
    """A frame is a canvas's plotting area in pixels, and the part of the plane that it shows."""

    zoom: Zoom
    left: float
    top: float
    width: float
    height: float
    ratio: float  # device pixels per pixel

    @property
    def rect(self) -> QRectF:
        return QRectF(self.left, self.top, self.width, self.height)

    @property
    def pixel(self) -> tuple[float, float]:
        """Return a pixel's width and height in the axes' units."""
        left, right, bottom, top = self.zoom
        return (right - left) / self.width, (top - bottom) / self.height

    def in_proportion(self, ratio: float) -> "Frame":
        """Widen one axis, so that `ratio` units of y are as long as one unit of x."""
        left, right, bottom, top = self.zoom
        wide, high = self.pixel
        across = max(high / ratio - wide, 0) * self.width / 2
        up = max(wide * ratio - high, 0) * self.height / 2
        return replace(self, zoom=(left - across, right + across, bottom - up, top + up))

    def holds(self, x: float, y: float) -> bool:
        """Return whether a place is in view. NaN, for a blank, is in view on its axis."""
        left, right, bottom, top = self.zoom
        return not (x < left or x > right or y < bottom or y > top)

    def widened_to(self, x: float, y: float) -> "Frame":
        """Show a place too, with a little room beyond it."""
        left, right, bottom, top = self.zoom
        return replace(self, zoom=(*_reaching(left, right, x), *_reaching(bottom, top, y)))

    def centred_on(self, x: float, y: float) -> Zoom:
        """Return the zoom of the same size about a place. NaN leaves an axis as it is."""
        left, right, bottom, top = self.zoom
        across = 0 if math.isnan(x) else x - (left + right) / 2
        up = 0 if math.isnan(y) else y - (bottom + top) / 2
        return left + across, right + across, bottom + up, top + up

    @property
    def at_origin(self) -> "Frame":
        return replace(self, left=0, top=0)

    def to_pixels(self, x: Place, y: Place) -> tuple[Place, Place]:
        wide, high = self.pixel
        return self.left + (x - self.zoom[0]) / wide, self.top + (self.zoom[3] - y) / high

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(*self.to_pixels(float(x), float(y)))

    def to_units(self, point: QPointF) -> tuple[float, float]:
        wide, high = self.pixel
        x, y = point.x() - self.left, point.y() - self.top
        return self.zoom[0] + x * wide, self.zoom[3] - y * high

    def rect_of(self, zoom: Zoom) -> QRectF:
        left, right, bottom, top = zoom
        return QRectF(self.point(left, top), self.point(right, bottom))


def _reaching(low: float, high: float, value: float) -> tuple[float, float]:
    if value < low:
        return value - _BEYOND * (high - value), high
    if value > high:
        return low, value + _BEYOND * (value - low)
    return low, high
