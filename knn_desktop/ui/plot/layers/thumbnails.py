"""This layer shows rows as their pictures, once the plot is zoomed in far enough to have room."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QPainter, QPen

from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.ui.kit.marks import class_colour
from knn_desktop.ui.pictures.tiles import paint_tile
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.base import Layer
from knn_desktop.util.arrays import Ints

_SIDE = 36  # pixels
_HOVERED_SIDE = 84
_HOVERED_REACH = 16  # pixels from its point
_GAP = 3
_FEW_ROWS = 60  # These have room without any zoom.
_MOST_ROWS = 1_500  # in view
_LEAST_ZOOM = 2
_NEAREST_FIRST = 25


class ThumbnailsLayer(Layer):
    def inputs(self) -> object:
        return self.controller.model, self.controller.results.answer_if_model

    def paint(self, painter: QPainter, frame: Frame, scene: Scene) -> None:
        model = self.controller.model
        if not (model and model.dataset is scene.dataset and (thumbnails := model.thumbnails)):
            return
        for row in self.rows_shown(frame, scene):
            if picture := thumbnails.of_row(row):
                box = _box_about(frame.point(scene.xs[row], scene.ys[row]), _SIDE)
                rim = QPen(class_colour(int(scene.marks[row]), self.canvas.theme), 2)
                paint_tile(painter, box, picture, rim)

    def rows_shown(self, frame: Frame, scene: Scene) -> list[int]:
        """Return rows whose pictures do not overlap. The query's neighbours get room first."""
        rows = scene.rows_within(frame.zoom)
        _, _, bottom, top = frame.zoom
        is_zoomed = scene.y.high - scene.y.low >= _LEAST_ZOOM * (top - bottom)
        if len(rows) > (_MOST_ROWS if is_zoomed else _FEW_ROWS):
            return []
        rows = self._nearest_first(rows)
        xs, ys = frame.to_pixels(scene.xs[rows], scene.ys[rows])
        is_free = np.ones(len(rows), np.bool_)
        shown = []
        while is_free.any():
            at = int(is_free.argmax())
            shown.append(int(rows[at]))
            is_free &= np.maximum(np.abs(xs - xs[at]), np.abs(ys - ys[at])) >= _SIDE + _GAP
        return shown

    def _nearest_first(self, rows: Ints) -> Ints:
        answer = self.controller.results.answer_if_model
        nearest = answer.explanation.rows[:_NEAREST_FIRST] if answer else rows[:0]
        return np.concatenate([nearest[np.isin(nearest, rows)], rows])


def box_beside(point: QPointF, area: QRectF) -> QRect:
    """Return where the hovered row's picture stands: left of its point, if `area` has room."""
    half = _HOVERED_SIDE / 2
    reach = half + _HOVERED_REACH
    x = point.x() - reach if point.x() - reach - half > area.left() else point.x() + reach
    y = min(max(point.y(), area.top() + half + 1), area.bottom() - half - 1)
    return _box_about(QPointF(x, y), _HOVERED_SIDE)


def _box_about(centre: QPointF, side: int) -> QRect:
    return QRect(round(centre.x() - side / 2), round(centre.y() - side / 2), side, side)
