"""Each class's colour and shape. The first 30 classes all differ in colour."""

import math
from functools import cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from knn_desktop.ui.kit.theme import Theme

# Okabe and Ito's colour-blind-safe hues, then four of Paul Tol's.
_ON_LIGHT = "#0072b2 #e69f00 #009e73 #cc79a7 #d55e00 #56b4e9 #332288 #999933 #882255 #44aa99"
_ON_DARK = "#3d9be0 #f0aa1e #1fb98c #dd8fbb #ec7128 #9bd7f7 #9384ec #c2c24e #c4538c #62cdbb"
_SHAPES = 7  # shares no factor with the ten hues, so a hue's shades get different shapes


@cache
def class_colour(label: int, theme: Theme) -> QColor:
    """Rows that do not train have a negative label, and are grey."""
    if label < 0:
        return QColor(theme.faint)
    shade, hue = divmod(label % 30, 10)
    colour = QColor((_ON_DARK if theme.is_dark else _ON_LIGHT).split()[hue])
    lightness = colour.lightnessF()
    lightness = (lightness, lightness * 0.62, lightness + (1 - lightness) * 0.38)[shade]
    saturation = colour.hslSaturationF() * (0.6 if shade == 2 else 1)  # pale, not neon
    return QColor.fromHslF(colour.hslHueF(), saturation, lightness).toRgb()


def _polygon(corners: int, radii: tuple[float, ...], turn: float = 0) -> QPainterPath:
    points = []
    for corner in range(corners):
        angle, radius = math.tau * (corner / corners + turn), radii[corner % len(radii)]
        points.append(QPointF(radius * math.sin(angle), -radius * math.cos(angle)))
    path = QPainterPath()
    path.addPolygon(QPolygonF(points))
    path.closeSubpath()
    return path


@cache
def _shape(index: int, size: float) -> QPainterPath:
    circle = QPainterPath()
    circle.addEllipse(QPointF(), 0.5, 0.5)
    shapes = (
        circle,
        _polygon(4, (0.63,), 1 / 8),
        _polygon(3, (0.68,)),
        _polygon(4, (0.64,)),
        _polygon(3, (0.68,), 1 / 2),
        _polygon(10, (0.72, 0.36)),
        _polygon(8, (0.74, 0.3), 1 / 8),
    )
    return QTransform.fromScale(size, size).map(shapes[index])


def draw_mark(
    painter: QPainter, at: QPointF, label: int, size: float, theme: Theme, hollow: bool = False
) -> None:
    colour = class_colour(label, theme)
    painter.setPen(QPen(colour, 1.4) if hollow else QPen(QColor(theme.surface), size / 14))
    painter.setBrush(Qt.BrushStyle.NoBrush if hollow else colour)
    shape = _shape(max(label, 0) % _SHAPES, size - hollow)
    painter.drawPath(shape.translated(at))
