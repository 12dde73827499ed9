"""Many marks are drawn one by one while that is quick, and as a density image beyond that."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.base import Picture, drawn, image_of
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

MAX_MARKS = 20_000
_RARE = 0.01  # of the visible rows
_MAX_RARE_MARKS = 4_000
_CELL = 2  # pixels


@dataclass(frozen=True)
class Brushes:
    """Brushes say how each style of mark looks. Styles are numbered from 0."""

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
    opacities: Floats | None = None,
) -> Picture:
    """`styles` and `opacities` have one value for each point."""
    visible = _within(frame, xs, ys, brushes.size if len(xs) <= MAX_MARKS else 0)
    checkpoint()
    density = None
    if np.count_nonzero(visible) > MAX_MARKS:
        counts = np.bincount(styles, visible).astype(np.intp)
        density = _density(frame, xs, ys, styles, visible, counts, brushes, opacities)
        visible &= _rare(counts)[styles]
    # In a scrambled but stable order, so that no class is painted over another.
    singles = np.flatnonzero(visible)
    singles = singles[np.argsort(singles * 0.6180339887498949 % 1)]
    if opacities is not None:  # the palest underneath
        singles = singles[np.argsort(opacities[singles], kind="stable")]
    strengths = [1.0] * len(singles) if opacities is None else opacities[singles].tolist()
    px, py = frame.to_pixels(xs[singles], ys[singles])
    marks = list(zip(px.tolist(), py.tolist(), styles[singles].tolist(), strict=True))

    def stamp(painter: QPainter, frame: Frame) -> None:
        if density:
            area = QRectF(0, 0, density.width() * _CELL, density.height() * _CELL)
            painter.drawImage(area, density)
        half = np.ceil(brushes.size * 0.8) + 1
        stamps = {
            style: _stamp(scene, frame, half, style, brushes)
            for style in set(styles[singles].tolist())
        }
        for done, (x, y, style) in enumerate(marks):
            if not done % 1000:
                checkpoint()
            painter.setOpacity(strengths[done])
            painter.drawImage(QPointF(x - half, y - half), stamps[style])

    def shapes(painter: QPainter, target: Frame) -> None:
        overall = painter.opacity()
        for row, (_, _, style), strength in zip(singles, marks, strengths, strict=True):
            painter.setOpacity(overall * strength)
            brushes.draw(painter, target.point(xs[row], ys[row]), style)

    return drawn(scene, frame, stamp, None if density else shapes)


def _within(frame: Frame, xs: Floats, ys: Floats, edge: float) -> Bools:
    """Return which points are in the frame, or at most `edge` pixels outside it."""
    left, right, bottom, top = frame.zoom
    wide, high = (edge * side for side in frame.pixel)
    return (xs >= left - wide) & (xs < right + wide) & (ys > bottom - high) & (ys <= top + high)


def _stamp(scene: Scene, frame: Frame, half: float, style: int, brushes: Brushes) -> QImage:
    square = Frame(frame.zoom, 0, 0, 2 * half, 2 * half, frame.ratio)
    return drawn(
        scene, square, lambda painter, _: brushes.draw(painter, QPointF(half, half), style)
    ).image


def _rare(counts: Ints) -> np.ndarray:
    """Return the styles that a density image would hide, rarest first, up to a limit on marks."""
    order = np.argsort(counts)
    rare = np.zeros(len(counts), bool)
    fits = counts[order].cumsum() <= _MAX_RARE_MARKS
    rare[order] = (counts[order] < _RARE * counts.sum()) & fits
    return rare


def _density(
    frame: Frame,
    xs: Floats,
    ys: Floats,
    styles: Ints,
    visible: Bools,
    counts: Ints,
    brushes: Brushes,
    opacities: Floats | None,
) -> QImage:
    """Draw an image whose cells blend their rows' colours, small classes counting for more."""
    columns, lines = int(frame.width / _CELL) + 1, int(frame.height / _CELL) + 1
    weights = 1 / np.sqrt(np.maximum(counts, 1))
    colours = np.array([brushes.colour(style).getRgb() for style in range(len(counts))])
    shares = np.vstack([colours.T[:3] * weights, weights, np.ones_like(weights)])  # (5, styles)
    sums = np.zeros((len(shares), columns * lines))
    strongest = np.full(columns * lines, float(opacities is None))
    for span in spans(len(xs), CHUNK):
        inside = visible[span]
        px, py = frame.to_pixels(xs[span][inside], ys[span][inside])
        cells = (py / _CELL).astype(np.intp) * columns + (px / _CELL).astype(np.intp)
        shown = styles[span][inside]
        strengths = None if opacities is None else opacities[span][inside]
        for into, share in zip(sums, shares, strict=True):
            parts = share.take(shown)
            np.add.at(into, cells, parts if strengths is None else parts * strengths)
        if strengths is not None:
            np.maximum.at(strongest, cells, strengths)
    total, rows = sums[3:]
    rgba = np.empty((columns * lines, 4), np.uint8)
    rgba[:, :3] = (sums[:3] / np.maximum(total, 1e-12)).T
    rgba[:, 3] = np.where(rows, 150 + 105 * np.log1p(rows) / np.log1p(rows.max()), 0) * strongest
    return image_of(rgba.reshape(lines, columns, 4))
