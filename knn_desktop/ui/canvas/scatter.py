"""Drawing many marks: one by one while that is quick, and as a density image beyond."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from knn_desktop.app.scene import Scene
from knn_desktop.core.dataset import Floats, Ints
from knn_desktop.core.progress import Progress
from knn_desktop.ui.canvas.frame import Frame
from knn_desktop.ui.canvas.layer import Picture, drawn, image_of

MAX_MARKS = 20_000
_RARE = 0.01  # of the visible rows
_MAX_RARE_MARKS = 4_000
_CELL = 2  # pixels


@dataclass(frozen=True)
class Brushes:
    """How each style of mark looks. Styles are numbered from 0."""

    draw: Callable[[QPainter, QPointF, int], None]
    colour: Callable[[int], QColor]
    size: float


def scatter(
    scene: Scene,
    frame: Frame,
    xs: Floats,
    ys: Floats,
    styles: Ints,
    brushes: Brushes,
    progress: Progress,
) -> Picture:
    px, py = frame.to_pixels(xs, ys)
    edge = brushes.size if len(xs) <= MAX_MARKS else 0
    inside = (px >= -edge) & (px < frame.width + edge) & (py >= -edge) & (py < frame.height + edge)
    visible = np.flatnonzero(inside)
    progress(0.2)
    density, singles = None, visible
    if len(visible) > MAX_MARKS:
        counts = np.bincount(styles[visible])
        density = _density(frame, px[visible], py[visible], styles[visible], counts, brushes)
        singles = visible[_rare(counts)[styles[visible]]]
    # In a scrambled but stable order, so that no class is painted over another.
    singles = singles[np.argsort(singles * 0.6180339887498949 % 1)]
    marks = list(
        zip(px[singles].tolist(), py[singles].tolist(), styles[singles].tolist(), strict=True)
    )

    def stamp(painter: QPainter, frame: Frame) -> None:
        if density:
            painter.drawImage(
                QRectF(0, 0, density.width() * _CELL, density.height() * _CELL), density
            )
        half = np.ceil(brushes.size * 0.8) + 1
        stamps = {
            style: _stamp(scene, frame, half, style, brushes)
            for style in set(styles[singles].tolist())
        }
        for done, (x, y, style) in enumerate(marks):
            if not done % 1000:
                progress(0.5 + 0.5 * done / len(marks))
            painter.drawImage(QPointF(x - half, y - half), stamps[style])

    def shapes(painter: QPainter, target: Frame) -> None:
        for row, (_, _, style) in zip(singles, marks, strict=True):
            brushes.draw(painter, target.point(xs[row], ys[row]), style)

    return drawn(scene, frame, stamp, None if density else shapes)


def _stamp(scene: Scene, frame: Frame, half: float, style: int, brushes: Brushes) -> QImage:
    square = Frame(frame.zoom, 0, 0, 2 * half, 2 * half, frame.ratio)
    return drawn(
        scene, square, lambda painter, _: brushes.draw(painter, QPointF(half, half), style)
    ).image


def _rare(counts: Ints) -> np.ndarray:
    """The styles that a density image would swallow, rarest first while there is room."""
    order = np.argsort(counts)
    rare = np.zeros(len(counts), bool)
    rare[order] = (counts[order] < _RARE * counts.sum()) & (
        counts[order].cumsum() <= _MAX_RARE_MARKS
    )
    return rare


def _density(
    frame: Frame, px: Floats, py: Floats, styles: Ints, counts: Ints, brushes: Brushes
) -> QImage:
    """Each cell blends its rows' colours, small classes counting for more."""
    columns, lines = int(frame.width / _CELL) + 1, int(frame.height / _CELL) + 1
    cells = (py / _CELL).astype(np.intp) * columns + (px / _CELL).astype(np.intp)
    weights = 1 / np.sqrt(np.maximum(counts, 1))
    colours = np.array([brushes.colour(style).getRgb() for style in range(len(counts))])
    total = np.maximum(np.bincount(cells, weights[styles], columns * lines), 1e-12)
    rgba = np.empty((columns * lines, 4), np.uint8)
    for channel in range(3):
        rgba[:, channel] = (
            np.bincount(cells, (colours[:, channel] * weights)[styles], len(rgba)) / total
        )
    rows = np.bincount(cells, minlength=len(rgba))
    rgba[:, 3] = np.where(rows, 150 + 105 * np.log1p(rows) / np.log1p(rows.max()), 0)
    return image_of(rgba.reshape(lines, columns, 4))
