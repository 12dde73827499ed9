"""Each query has a marker. A query that is blank on an axis is a line, marked in the margin."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from knn_desktop.app.analysis.case.answer import title_of
from knn_desktop.app.analysis.scene import Scene
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.marks import draw_mark
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.labels import Rank
from knn_desktop.ui.plot.layers.base import Layer

MARKER_RADIUS = 9
MAX_RINGS = 600  # voters that are marked on the plot
_MARGIN = MARKER_RADIUS + 5


def query_places(controller: Controller, scene: Scene) -> list[tuple[float, float]]:
    """Return where each query stands in the axes' units, with NaN where it is blank."""
    model = controller.model
    if model is None or model.dataset is not scene.dataset:
        return []
    places = []
    for query in controller.document.queries:
        x, y = scene.project(model.vector(query))
        if query.row is not None and not query.changed:  # on its own point, jitter and all
            x = x if math.isnan(x) else float(scene.xs[query.row])
            y = y if math.isnan(y) else float(scene.ys[query.row])
        places.append((x, y))
    return places


def marker_points(controller: Controller, frame: Frame, scene: Scene) -> list[QPointF]:
    points = (frame.to_pixels(x, y) for x, y in query_places(controller, scene))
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
        return controller.model and (controller.document.queries, controller.document.active)

    def paint(self, painter: QPainter, frame: Frame, scene: Scene) -> None:
        theme = self.canvas.theme
        area = frame.rect
        points = marker_points(self.controller, frame, scene)
        for index, (x, y) in enumerate(query_places(self.controller, scene)):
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
        rows = answers[index].explanation.rows[:MAX_RINGS]
        xs, ys = frame.to_pixels(scene.xs[rows], scene.ys[rows])
        return bool((np.hypot(xs - at.x(), ys - at.y()) < MARKER_RADIUS + 2).any())

    def decorate(self, painter: QPainter, at: QPointF, index: int) -> None:
        answers = self.controller.results.answers
        text = title_of(self.controller.document.queries[index], index)
        if index < len(answers.value or ()) and answers.value and not answers.late:
            answer = answers.value[index]
            if answer.model.target:
                text += f": {answer.text or 'no answer'}"
            if answer.text and not self._is_hollow:
                draw_mark(painter, at, answer.mark, 10, self.canvas.theme)
        self.canvas.labels.add(Rank.QUERY, text, [at], MARKER_RADIUS + 1)
