"""Plots as PNG and SVG."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from knn_desktop.ui.plot.axes import AxesView

_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_SCALE = 2  # sharp enough to print
Panes = Sequence[tuple[AxesView, str]]
"""Views to set side by side, each with a caption, which may be empty."""


def _size(panes: Panes) -> QSize:
    view, caption = panes[0]
    below = view.fontMetrics().lineSpacing() * (caption.count("\n") + 2) if caption else 0
    return QSize(sum(view.width() for view, _ in panes), view.height() + below)


def _paint(painter: QPainter, panes: Panes) -> None:
    size = _size(panes)
    painter.fillRect(0, 0, size.width(), size.height(), QColor(panes[0][0].theme.surface))
    for view, caption in panes:
        view.export(painter)
        painter.setOpacity(1)
        painter.setFont(view.font())
        painter.setPen(QColor(view.theme.text))
        below = QRect(0, view.height(), view.width(), size.height() - view.height())
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, caption)
        painter.translate(view.width(), 0)


def as_image(panes: Panes) -> QImage:
    image = QImage(_size(panes) * _SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SCALE)
    dots = round(panes[0][0].logicalDpiX() / 0.0254)  # so that text keeps its size
    image.setDotsPerMeterX(dots)
    image.setDotsPerMeterY(dots)
    with QPainter(image) as painter:
        _paint(painter, panes)
    return image


def as_png(panes: Panes) -> bytes:
    buffer = QBuffer()
    as_image(panes).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def as_svg(panes: Panes) -> bytes:
    buffer, generator, size = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11), _size(panes)
    generator.setOutputDevice(buffer)
    generator.setResolution(panes[0][0].logicalDpiX())
    generator.setSize(size)
    generator.setViewBox(QRect(0, 0, size.width(), size.height()))
    with QPainter(generator) as painter:
        _paint(painter, panes)
    svg = _NOT_IN_XML.sub(b" ", bytes(buffer.data().data()))
    # Another machine may lack the font, and browsers fall back to a serif.
    return re.sub(rb'(font-family="[^"]*)"', rb'\1, sans-serif"', svg)
