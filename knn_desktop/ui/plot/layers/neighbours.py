"""This layer draws the vote: a line to each neighbour, its distance, and an outline around all."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.groups import Group
from knn_desktop.app.analysis.plot.map_scene import MapScene
from knn_desktop.app.analysis.plot.scene import FeatureScene, Scene
from knn_desktop.app.analysis.wording import measure
from knn_desktop.app.controller.plot.overlays import MOST_MARKED
from knn_desktop.core.plane.geometry import neighbourhood_outline
from knn_desktop.ui.kit.marks import draw_mark
from knn_desktop.ui.kit.theme import translucent
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.base import OUTDATED, Layer
from knn_desktop.ui.plot.layers.points import mark_size
from knn_desktop.ui.plot.layers.queries import MARKER_RADIUS, marker_points
from knn_desktop.util.arrays import Ints

_FEW = 15  # neighbours; more are drawn faintly, or their rings would merge into a blot
_LINES_ON_MAP = 10
_LABELS_ON_MAP = 5
_ROOM_FOR_A_LABEL = 45  # pixels of line
_ALONG = 0.55, 0.7, 0.4, 0.82  # where on its line a distance may stand


class NeighboursLayer(Layer):
    def inputs(self) -> object:
        controller = self.controller
        return controller.results.answers.state, controller.overlays.latecomers.value

    def paint(self, painter: QPainter, frame: Frame, scene: Scene) -> None:
        answers = self.controller.results.answers
        places = self.controller.overlays.query_places(scene)
        markers = marker_points(self.controller, frame, scene)
        for index, answer in enumerate((answers.value or ())[: len(places)]):
            if answer.model.dataset is not scene.dataset or not answer.voters:
                continue
            active = index == self.controller.document.active
            strength = 1 if active else 0.6
            opacity = OUTDATED if answers.late else strength
            painter.setOpacity(opacity)
            if isinstance(scene, MapScene):
                self._paint_on_map(painter, frame, scene, answer, markers[index])
            elif isinstance(scene, FeatureScene):
                self._paint_on_axes(painter, frame, scene, answer, places[index], markers[index])

    def _paint_on_axes(
        self,
        painter: QPainter,
        frame: Frame,
        scene: FeatureScene,
        answer: Answer,
        place: tuple[float, float],
        marker: QPointF,
    ) -> None:
        opacity = painter.opacity()
        painter.setOpacity(opacity * (0.4 if len(answer.groups) > _FEW else 1))
        self._outline(painter, frame, scene, answer)
        size = max(mark_size(len(scene.xs)), 7)
        rings = [_ring(frame, scene, group, size / 2 + 3.5) for group in answer.groups]
        labelled = len(rings) if len(rings) <= _FEW else 5
        if self.controller.results.answers.late:
            labelled = 0
        for rank, (group, ring) in enumerate(zip(answer.groups, rings, strict=True)):
            start = _line_start(place, marker, ring.center())
            self._line(painter, start, ring, group, rank < labelled)
        painter.setOpacity(opacity)
        self._rings(painter, frame, scene, answer, rings, size)

    def _paint_on_map(
        self, painter: QPainter, frame: Frame, scene: MapScene, answer: Answer, marker: QPointF
    ) -> None:
        """Light all the voters, but draw lines to the nearest only, and label those with room."""
        theme = self.canvas.theme
        size = max(mark_size(len(scene.xs)), 7)
        radius = size / 2 + 1.5
        groups = answer.groups[:_LINES_ON_MAP]
        firsts = np.array([group.rows[0] for group in groups])
        labels_left = 0 if self.controller.results.answers.late else _LABELS_ON_MAP
        for rank, at in self._points(frame, scene, firsts):
            has_room = QLineF(marker, at).length() > _ROOM_FOR_A_LABEL + MARKER_RADIUS
            is_labelled = labels_left > 0 and (has_room or not rank)
            labels_left -= is_labelled
            ring = QRectF(at - QPointF(radius, radius), at + QPointF(radius, radius))
            self._line(painter, marker, ring, groups[rank], is_labelled, strength=0.5)
        rows = answer.explanation.rows[:MOST_MARKED]
        for rank, at in reversed(self._points(frame, scene, rows)):  # The nearest end up on top.
            if rank < _LINES_ON_MAP or rows[rank] in firsts:  # More rings would merge into a blot.
                painter.setPen(QPen(translucent(theme.text, 0.6), 1))
                painter.setBrush(QColor(theme.surface))
                painter.drawEllipse(at, radius, radius)
                self.canvas.labels.keep_clear(at, radius)
            draw_mark(painter, at, int(scene.marks[rows[rank]]), size, theme)

    def _points(self, frame: Frame, scene: Scene, rows: Ints) -> list[tuple[int, QPointF]]:
        """Return the position in `rows` and the pixel of each row that has a place."""
        places = self.controller.overlays.row_places(scene, rows).tolist()
        return [(at, frame.point(x, y)) for at, (x, y) in enumerate(places) if not math.isnan(x)]

    def _outline(
        self, painter: QPainter, frame: Frame, scene: FeatureScene, answer: Answer
    ) -> None:
        radius = float(answer.explanation.distances[-1])
        curve = neighbourhood_outline(
            answer.predictor, scene.plane, answer.vector, radius, leave_out=answer.leave_out
        )
        if curve is not None and not (scene.x.jitter or scene.y.jitter):
            xs, ys = frame.to_pixels(curve[:, 0], curve[:, 1])
            painter.setPen(QPen(QColor(self.canvas.theme.muted), 1, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawPolygon(QPolygonF(list(map(QPointF, xs.tolist(), ys.tolist()))))

    def _line(
        self,
        painter: QPainter,
        start: QPointF,
        ring: QRectF,
        group: Group,
        labelled: bool,
        strength: float = 0.75,
    ) -> None:
        line = QLineF(start, ring.center())
        radius = min(ring.width(), ring.height()) / 2
        if line.length() > radius:
            line.setLength(line.length() - radius)
            painter.setPen(QPen(translucent(self.canvas.theme.text, strength), 1.2))
            painter.drawLine(line)
            self.canvas.labels.keep_off(line)
        if not labelled:
            return
        labels = self.canvas.labels
        text = measure(group.distance)
        if len(group.rows) > 1:
            text = f"{len(group.rows):,} rows at {text}"
        has_room = line.length() > _ROOM_FOR_A_LABEL and len(group.rows) == 1
        along = [line.pointAt(share) for share in _ALONG] if has_room else []
        labels.add_distance(text, along, ring.center(), ring.height() / 2 + 1)

    def _rings(
        self,
        painter: QPainter,
        frame: Frame,
        scene: Scene,
        answer: Answer,
        rings: list[QRectF],
        size: float,
    ) -> None:
        theme = self.canvas.theme
        rows = answer.explanation.rows[:MOST_MARKED]
        grouped = np.isin(
            rows, np.concatenate([group.rows[:MOST_MARKED] for group in answer.groups])
        )
        radius = size / 2 + 2.5
        for row, has_ring in zip(rows.tolist(), grouped.tolist(), strict=True):
            at = frame.point(scene.xs[row], scene.ys[row])
            draw_mark(painter, at, int(scene.marks[row]), size, theme, bool(scene.filled[row]))
            if not has_ring:
                self.canvas.labels.keep_clear(at, radius)
                painter.setPen(QPen(translucent(theme.muted, 0.4), 1))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(at, radius, radius)
        is_crowd = len(rings) > _FEW
        ink = translucent(theme.text, 0.4 if is_crowd else 1)
        painter.setPen(QPen(ink, 1 if is_crowd else 1.3))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for ring in rings:
            painter.drawRoundedRect(ring, radius + 1, radius + 1)
            self.canvas.labels.keep_clear(ring.center(), radius)


def _ring(frame: Frame, scene: Scene, group: Group, radius: float) -> QRectF:
    """Return one ring around identical rows, however far the jitter has spread them."""
    xs, ys = scene.xs[group.rows], scene.ys[group.rows]
    box = frame.rect_of((xs.min(), xs.max(), ys.min(), ys.max()))
    return box.adjusted(-radius, -radius, radius, radius)


def _line_start(place: tuple[float, float], marker: QPointF, end: QPointF) -> QPointF:
    """For a query that is drawn as a line, start at the line's point nearest to `end`."""
    blank_x, blank_y = map(math.isnan, place)
    if blank_x == blank_y:
        return marker
    return QPointF(end.x(), marker.y()) if blank_x else QPointF(marker.x(), end.y())
