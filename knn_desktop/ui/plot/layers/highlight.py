"""These layers mark the selection and the row under the mouse, which the tables share."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.app.controller.results import QUICK_WAIT
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.core.contents.texts import Texts
from knn_desktop.ui.kit.marks import draw_mark, selection_colour
from knn_desktop.ui.kit.theme import translucent
from knn_desktop.ui.pictures.tiles import paint_tile
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.labels import Rank
from knn_desktop.ui.plot.layers.base import Layer, Picture, PictureLayer
from knn_desktop.ui.plot.layers.points import QUICK_ROWS, mark_size_in
from knn_desktop.ui.plot.layers.scatter import Brushes, scatter
from knn_desktop.ui.plot.layers.thumbnails import box_beside


class SelectionLayer(PictureLayer):
    task = "Drawing the selection"

    @property
    def wanted(self) -> bool:
        return len(self.controller.view.selection.rows) > 0

    @property
    def opacity(self) -> float:
        return 1 if len(self.controller.view.selection.rows) <= QUICK_ROWS else 0.45

    def request(self, frame: Frame, scene: Scene) -> Request[Picture]:
        selection = self.controller.view.selection
        theme = self.canvas.theme
        rows = selection.rows
        radius = mark_size_in(scene) / 2 + 4

        def halo(painter: QPainter, at: QPointF, style: int) -> None:
            painter.setPen(QPen(selection_colour(theme), 1.6))
            painter.setBrush(translucent(selection_colour(theme), 0.18))
            painter.drawEllipse(at, radius, radius)

        def work() -> Picture:
            brushes = Brushes(halo, lambda style: selection_colour(theme), 2 * radius)
            styles = np.zeros_like(rows)
            return scatter(scene, frame, scene.xs[rows], scene.ys[rows], styles, brushes)

        wait = QUICK_WAIT if len(rows) <= QUICK_ROWS else 0
        return Request((frame, scene, selection, theme), work, wait=wait)


class OddRowsLayer(Layer):
    """This rings the oddest rows while Review lists them."""

    def inputs(self) -> object:
        return self.controller.checks.lit_rows

    def paint(self, painter: QPainter, frame: Frame, scene: Scene) -> None:
        rows = self.controller.checks.lit_rows
        model = self.controller.model
        if not (rows and model and model.dataset is scene.dataset):
            return
        places = self.controller.overlays.row_places(scene, np.array(rows))
        radius = mark_size_in(scene) / 2 + 6
        painter.setPen(QPen(selection_colour(self.canvas.theme), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for x, y in places[~np.isnan(places).any(axis=1)]:
            painter.drawEllipse(frame.point(x, y), radius, radius)


class HoverLayer(Layer):
    def inputs(self) -> object:
        pointer = self.canvas.pointer
        return self.controller.view.hover, pointer.band, pointer.brush.cursor

    def paint(self, painter: QPainter, frame: Frame, scene: Scene) -> None:
        row = self.controller.view.hover
        model = self.controller.model
        theme = self.canvas.theme
        painter.setPen(QPen(selection_colour(theme), 1))
        if band := self.canvas.pointer.band:
            painter.setBrush(translucent(selection_colour(theme), 0.12))
            painter.drawPolygon(band)
        if (cursor := self.canvas.pointer.brush.cursor) and not self.canvas.exporting:
            painter.drawEllipse(frame.point(*cursor), 7, 7)
        if row is None or self.canvas.exporting or not (model and model.dataset is scene.dataset):
            return
        x, y = self.controller.overlays.row_places(scene, np.array([row]))[0]
        if np.isnan(x):
            return
        at = frame.point(x, y)
        painter.setPen(QPen(selection_colour(theme), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(at, 11, 11)
        draw_mark(painter, at, int(scene.marks[row]), 12, theme, bool(scene.filled[row]))
        if model.thumbnails and (picture := model.thumbnails.of_row(row)):
            box = box_beside(at, frame.rect)
            paint_tile(painter, box, picture, QPen(selection_colour(theme), 2))
            self.canvas.labels.keep_box_clear(QRectF(box))
        text = row_label(model, row) + (" · filled in" if scene.filled[row] else "")
        self.canvas.labels.add(Rank.HOVER, text, [at], 11)


def row_label(model: Model, row: int) -> str:
    """Return a row's number, name and target, and the start of its text, as one line."""
    target = model.table.target
    outcome = (target.text(row) or f"{target.name} is blank") if target else ""
    status = "excluded" if row in model.excluded else outcome
    parts = f"Row {row + 1:,}", model.row_name(row), status, _first_text(model, row)
    return " · ".join(filter(None, parts))


def _first_text(model: Model, row: int) -> str:
    features = enumerate(model.dataset.features)
    texts = (
        model.brief(at, one.values[row]) for at, one in features if isinstance(one.contents, Texts)
    )
    return next(filter(None, texts), "")
