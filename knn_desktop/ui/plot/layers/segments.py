"""This module draws line segments."""

from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter, QPen

from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.base import Picture, drawn
from knn_desktop.util.arrays import Floats


def segments_picture(scene: Scene, frame: Frame, segments: Floats, pen: QPen) -> Picture:
    """`segments` is (n, 2 ends, x and y), in the axes' units."""

    def draw(painter: QPainter, target: Frame) -> None:
        xs, ys = target.to_pixels(segments[..., 0], segments[..., 1])
        area = target.rect
        seen = (xs.max(axis=1) >= area.left()) & (xs.min(axis=1) <= area.right())
        seen &= (ys.max(axis=1) >= area.top()) & (ys.min(axis=1) <= area.bottom())
        painter.setPen(pen)
        for (x1, x2), (y1, y2) in zip(xs[seen].tolist(), ys[seen].tolist(), strict=True):
            painter.drawLine(QLineF(x1, y1, x2, y2))

    return drawn(scene, frame, draw, draw)
