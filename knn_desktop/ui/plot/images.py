"""Plots become PNG and SVG here, with their captions and the conditions they were drawn under."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QBuffer, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from knn_desktop.ui.kit.theme import Theme

_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_SCALE = 2  # sharp enough to print
_INSET = 12
_WRAPPED = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap


class Exportable(Protocol):
    @property
    def theme(self) -> Theme: ...

    def width(self) -> int: ...

    def height(self) -> int: ...

    def font(self) -> QFont: ...

    def export(self, painter: QPainter) -> None: ...


Panes = Sequence[tuple[Exportable, str]]
"""Panes are views to set side by side, each with a caption, which may be empty."""


def _text_height(text: str, font: QFont, width: int) -> int:
    room = QRect(0, 0, width - 2 * _INSET, 0)
    return QFontMetrics(font).boundingRect(room, _WRAPPED, text).height() + _INSET if text else 0


def _size(panes: Panes, conditions: str) -> QSize:
    width = sum(view.width() for view, _ in panes)
    height = max(v.height() + _text_height(text, v.font(), v.width()) for v, text in panes)
    return QSize(width, height + _text_height(conditions, panes[0][0].font(), width))


def _paint(painter: QPainter, panes: Panes, conditions: str) -> None:
    first = panes[0][0]
    size = _size(panes, conditions)

    def write(text: str, top: int, width: int, colour: str) -> None:
        painter.setOpacity(1)
        painter.setFont(first.font())
        painter.setPen(QColor(colour))
        painter.drawText(QRect(_INSET, top + 4, width - 2 * _INSET, size.height()), _WRAPPED, text)

    painter.fillRect(0, 0, size.width(), size.height(), QColor(first.theme.surface))
    write(conditions, _size(panes, "").height(), size.width(), first.theme.muted)
    for view, caption in panes:
        view.export(painter)
        write(caption, view.height(), view.width(), first.theme.text)
        painter.translate(view.width(), 0)


def _dots_per_inch(panes: Panes) -> int:
    """Return the screen's resolution, at which exported text keeps its size."""
    return round(QFontMetrics(panes[0][0].font()).fontDpi())


def as_image(panes: Panes, conditions: str = "") -> QImage:
    image = QImage(_size(panes, conditions) * _SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SCALE)
    dots = round(_dots_per_inch(panes) / 0.0254)
    image.setDotsPerMeterX(dots)
    image.setDotsPerMeterY(dots)
    with QPainter(image) as painter:
        _paint(painter, panes, conditions)
    return image


def as_png(panes: Panes, conditions: str = "") -> bytes:
    buffer = QBuffer()
    as_image(panes, conditions).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def as_svg(panes: Panes, conditions: str = "") -> bytes:
    buffer = QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    size = _size(panes, conditions)
    generator.setOutputDevice(buffer)
    generator.setResolution(_dots_per_inch(panes))
    generator.setSize(size)
    generator.setViewBox(QRect(0, 0, size.width(), size.height()))
    with QPainter(generator) as painter:
        _paint(painter, panes, conditions)
    svg = _NOT_IN_XML.sub(b" ", bytes(buffer.data().data()))
    # Another machine may lack the font, and browsers fall back to a serif.
    return re.sub(rb'(font-family="[^"]*)"', rb'\1, sans-serif"', svg)


def as_file_for(path: Path, panes: Panes, conditions: str) -> bytes:
    """Return an SVG drawing if the path's name asks for one, and otherwise a PNG image."""
    return (as_svg if path.suffix.lower() == ".svg" else as_png)(panes, conditions)
