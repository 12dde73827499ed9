"""Each query has a marker. A query that is blank on an axis is a line, marked in the margin."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from knn_desktop.app.analysis.case.sentences import title_of
from knn_desktop.app.analysis.plot.map_scene import MapScene
from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.plot.overlays import MOST_MARKED
from knn_desktop.app.state.view import ColourBy
from knn_desktop.ui.kit.marks import draw_mark
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.labels import Rank
from knn_desktop.ui.plot.layers.base import Layer

MARKER_RADIUS = 9
_MARGIN = MARKER_RADIUS + 5


def marker_points(controller: Controller, frame: Frame, scene: Scene) -> list[QPointF]:
    points = (frame.to_pixels(x, y) for x, y in controller.overlays.query_places(scene))
    return [
        QPointF(
            frame.left + _MARGIN if math.isnan(x) else x,
            frame.top + frame.height - _MARGIN if math.isnan(y) else y,
        )
        for x, y in points
    ]


class MarkersLayer(Layer):
    """This layer paints the markers, which a subclass decorates with answers."""

    _is_hollow = False  # the marker being painted lets a voter show through

    def inputs(self) -> object:
        controller = self.controller
        if controller.model is None:
            return None
        return controller.document.queries, controller.document.active, controller.view.spots

    def paint(self, painter: QPainter, frame: Frame, scene: Scene) -> None:
        theme = self.canvas.theme
        area = frame.rect
        points = marker_points(self.controller, frame, scene)
        for index, (x, y) in enumerate(self.controller.overlays.query_places(scene)):
            if isinstance(scene, MapScene) and math.isnan(x):  # It has no neighbours to lie among.
                continue
            at = points[index]
            active = index == self.controller.document.active
            ink = QColor(theme.text if active else theme.muted)
            painter.setPen(QPen(ink, 1.2, Qt.PenStyle.DashLine))
            if math.isnan(y) and not math.isnan(x):
                painter.drawLine(QLineF(at.x(), area.top(), at.x(), area.bottom()))
            elif math.isnan(x) and not math.isnan(y):
                painter.drawLine(QLineF(area.left(), at.y(), area.right(), at.y()))
            painter.setPen(QPen(ink, 2.4 if active else 1.4))
            self._is_hollow = self._covers_a_voter(frame, scene, at, index)
            painter.setBrush(Qt.BrushStyle.NoBrush if self._is_hollow else QColor(theme.surface))
            painter.drawEllipse(at, MARKER_RADIUS, MARKER_RADIUS)
            self.canvas.labels.keep_clear(at, MARKER_RADIUS)
            self.decorate(painter, at, index)

    def _covers_a_voter(self, frame: Frame, scene: Scene, at: QPointF, index: int) -> bool:
        return False

    def decorate(self, painter: QPainter, at: QPointF, index: int) -> None:
        painter.setBrush(painter.pen().color())
        painter.drawEllipse(at, 1.5, 1.5)


class QueriesLayer(MarkersLayer):
    """These markers show their answers."""

    def inputs(self) -> object:
        return super().inputs(), self.controller.results.answers.state

    def _covers_a_voter(self, frame: Frame, scene: Scene, at: QPointF, index: int) -> bool:
        answers = self.controller.results.answers.value or ()
        if index >= len(answers) or answers[index].model.dataset is not scene.dataset:
            return False
        rows = answers[index].explanation.rows[:MOST_MARKED]
        xs, ys = frame.to_pixels(*self.controller.overlays.row_places(scene, rows).T)
        return bool((np.hypot(xs - at.x(), ys - at.y()) < MARKER_RADIUS + 2).any())

    def decorate(self, painter: QPainter, at: QPointF, index: int) -> None:
        answers = self.controller.results.answers
        text = title_of(self.controller.document.queries[index], index)
        if index < len(answers.value or ()) and answers.value and not answers.late:
            answer = answers.value[index]
            if answer.model.target:
                text += f": {answer.text or 'no answer'}"
            is_by_target = self.controller.results.colour[0] is ColourBy.TARGET
            if answer.text and is_by_target and not self._is_hollow:
                draw_mark(painter, at, answer.mark, 10, self.canvas.theme)
        self.canvas.labels.add(Rank.QUERY, text, [at], MARKER_RADIUS + 1)
