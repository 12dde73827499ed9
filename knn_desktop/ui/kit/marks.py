"""Each class has a colour and a shape. The first 30 classes all differ in colour."""

import math
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import (
    QColor,
    QIcon,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
    QTransform,
)

from knn_desktop.app.analysis.colours import (
    CLASSES_ON_DARK,
    CLASSES_ON_LIGHT,
    LOWEST_MARK,
    SCALE_ON_DARK,
    SCALE_ON_LIGHT,
    SCALE_STEPS,
)
from knn_desktop.core.targets import NO_CLASS
from knn_desktop.ui.kit.theme import Theme, theme

_SHAPES = 7  # shares no factor with the ten hues, so a hue's shades get different shapes


def selection_colour(theme: Theme) -> QColor:
    """Return the selection's colour, which neither a class nor the scale for numbers has."""
    return QColor("#ff4dff" if theme.is_dark else "#e000e0")


def _scale_colour(place: float, theme: Theme) -> QColor:
    names = (SCALE_ON_DARK if theme.is_dark else SCALE_ON_LIGHT).split()
    channels = np.array([QColor(name).getRgb() for name in names]).T
    return QColor(*(round(np.interp(place, np.linspace(0, 1, len(names)), c)) for c in channels))


@cache
def class_colour(label: int, theme: Theme) -> QColor:
    """Return a label's colour. NO_CLASS is grey, and lower labels are the steps of a scale."""
    if label < NO_CLASS:
        return _scale_colour((label - LOWEST_MARK) / (SCALE_STEPS - 1), theme)
    if label < 0:
        return QColor(theme.faint)
    shade, hue = divmod(label % 30, 10)
    colour = QColor((CLASSES_ON_DARK if theme.is_dark else CLASSES_ON_LIGHT).split()[hue])
    lightness = colour.lightnessF()
    lightness = (lightness, lightness * 0.62, lightness + (1 - lightness) * 0.38)[shade]
    saturation = colour.hslSaturationF() * (0.6 if shade == 2 else 1)  # pale, not neon
    return QColor.fromHslF(colour.hslHueF(), saturation, lightness).toRgb()


def _polygon(corners: int, radii: tuple[float, ...], turn: float = 0) -> QPainterPath:
    points = []
    for corner in range(corners):
        angle = math.tau * (corner / corners + turn)
        radius = radii[corner % len(radii)]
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


def mark_icon(label: int) -> QIcon:
    picture = QPixmap(32, 32)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_mark(painter, QPointF(16, 16), label, 22, theme())
    return QIcon(picture)
