"""This paints a query's neighbourhood into a rectangle: on screen, in an image or on a page."""

import math
from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from knn_desktop.app.analysis.case.around import Around
from knn_desktop.app.analysis.wording import measure
from knn_desktop.ui.kit.marks import class_colour, draw_mark, selection_colour
from knn_desktop.ui.kit.theme import Theme, translucent
from knn_desktop.ui.plot.labels import Labels, Rank
from knn_desktop.util.text import counted

_HEADROOM = 1.07  # the picture's radius, as a multiple of the largest distance
_FARTHEST_USUAL = 1.5  # times that distance; a ring beyond it would shrink the rows too much
_LABELLED = 5
_MOST_LINES = 60
_ALONG = 0.62, 0.45, 0.78, 0.3  # where on its line a distance may stand
_QUERY_RADIUS = 5


class AroundDrawing:
    """`extent` is the distance at the picture's edge. By default it fits the rows."""

    def __init__(
        self, around: Around, area: QRectF, theme: Theme, font: QFont, extent: float | None = None
    ) -> None:
        self.around = around
        self.area = area
        self._theme = theme
        self._small = QFont(font)
        self._small.setPointSizeF(font.pointSizeF() * 0.85)
        self.extent = extent or _extent(around)
        self.centre = area.center()
        self.scale = max(1, min(area.width(), area.height()) / 2 - 4) / self.extent  # pixels a unit
        near = around.near
        radii = near.distances * self.scale
        xs = self.centre.x() + radii * np.sin(near.angles)
        ys = self.centre.y() - radii * np.cos(near.angles)
        self.points = list(map(QPointF, xs.tolist(), ys.tolist()))
        self.radius = near.radius * self.scale
        side = self.extent * self.scale
        self._size = float(np.clip(0.55 * side / math.sqrt(max(len(radii), 60)), 5.5, 13))

    def distance_at(self, point: QPointF) -> float:
        return QLineF(self.centre, point).length() / self.scale

    def spot_at(self, point: QPointF) -> int | None:
        gaps = [QLineF(point, at).length() for at in self.points]
        spot = int(np.argmin(gaps))
        return spot if gaps[spot] <= self.spot_size(spot) / 2 + 2 else None

    def spot_size(self, spot: int) -> float:
        near = self.around.near
        size = self._size * (1 if spot < near.voting else 0.75)
        size *= min(2.4, 1 + 0.22 * math.log2(len(near.members[spot])))
        # A spot at the centre must show around the query's own marker.
        under_query = near.distances[spot] * self.scale < _QUERY_RADIUS
        return max(size, 2 * _QUERY_RADIUS + 10) if under_query else size

    @property
    def handle(self) -> QRectF:
        """Return the box of the tab on top of the circle, which names k."""
        metrics = QFontMetricsF(self._small)
        box = QRectF(0, 0, metrics.horizontalAdvance(self._k_text) + 10, metrics.height() + 1)
        outside = self.radius + box.height() / 2 + 1  # so that it hides no voter
        lift = min(max(outside, 2 * box.height()), self.area.height() / 2 - box.height() / 2)
        box.moveCenter(self.centre - QPointF(0, lift))
        return box

    @property
    def _k_text(self) -> str:
        return f"k = {self.around.answer.predictor.k:,}"

    def paint(
        self,
        painter: QPainter,
        selected: Collection[int] = (),
        hover: tuple[int, str] | None = None,
        *,
        active: bool = False,
    ) -> None:
        """`selected` are spots, `hover` is a spot with its label, and `active` marks the circle."""
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(self.area, Qt.ClipOperation.IntersectClip)
        painter.setFont(self._small)
        labels = Labels()
        labels.keep_box_clear(self.handle)
        labels.keep_clear(self.centre, _QUERY_RADIUS + 1)
        self._circle(painter, active)
        self._rings(painter, labels)
        self._lines(painter, labels)
        self._spots(painter, labels, selected)
        self._handle(painter)
        painter.setPen(QPen(QColor(self._theme.text), 2))
        painter.setBrush(QColor(self._theme.surface))
        painter.drawEllipse(self.centre, _QUERY_RADIUS, _QUERY_RADIUS)
        if hover:
            spot, text = hover
            radius = self.spot_size(spot) / 2 + 4
            painter.setPen(QPen(selection_colour(self._theme), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self.points[spot], radius, radius)
            labels.add(Rank.HOVER, text, [self.points[spot]], radius)
        labels.paint(painter, self.area, self._theme)
        painter.restore()

    def _circle(self, painter: QPainter, active: bool) -> None:
        painter.setPen(QPen(QColor(self._theme.text), 2.4 if active else 1.3))
        painter.setBrush(translucent(self._theme.muted, 0.1))
        painter.drawEllipse(self.centre, self.radius, self.radius)

    def _handle(self, painter: QPainter) -> None:
        box = self.handle
        painter.setPen(QPen(QColor(self._theme.text), 1.3))
        if (top := self.centre.y() - self.radius) > box.bottom():
            painter.drawLine(QLineF(box.center(), QPointF(self.centre.x(), top)))
        painter.setBrush(QColor(self._theme.text))
        painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        painter.setPen(QColor(self._theme.surface))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self._k_text)

    def _rings(self, painter: QPainter, labels: Labels) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        usual = self.around.usual_distance
        if usual and usual <= self.extent:
            radius = usual * self.scale
            painter.setPen(QPen(QColor(self._theme.muted), 1.2, Qt.PenStyle.DashLine))
            painter.drawEllipse(self.centre, radius, radius)
            turns = (0.5 + sign * step / 36 for step in range(18) for sign in (1, -1))
            anchors = [self._on_ring(radius, math.tau * turn) for turn in turns]
            labels.add(Rank.SCALE, "usual distance", anchors)
        painter.setPen(QPen(translucent(self._theme.faint, 0.45), 1))
        for distance in _ring_distances(self.extent):
            radius = distance * self.scale
            painter.drawEllipse(self.centre, radius, radius)
            labels.add(Rank.SCALE, f"{distance:,.6g}", [self._on_ring(radius, 0)])

    def _on_ring(self, radius: float, angle: float) -> QPointF:
        return self.centre + QPointF(math.sin(angle), -math.cos(angle)) * radius

    def _lines(self, painter: QPainter, labels: Labels) -> None:
        near = self.around.near
        strength = float(np.interp(near.voting, (5, _MOST_LINES), (0.6, 0.2)))
        painter.setPen(QPen(translucent(self._theme.text, strength), 1))
        for spot in range(min(near.voting, _MOST_LINES)):
            line = QLineF(self.centre, self.points[spot])
            painter.drawLine(line)
            if spot >= _LABELLED:
                continue
            text = measure(near.distances[spot])
            rows = len(near.members[spot])
            if rows > 1 or not near.distances[spot]:
                text = f"{counted(rows, 'row')} at {text}"
            along = [line.pointAt(share) for share in _ALONG] if line.length() > 50 else []
            labels.add_distance(text, along, self.points[spot], self.spot_size(spot) / 2 + 1)

    def _spots(self, painter: QPainter, labels: Labels, selected: Collection[int]) -> None:
        colour = selection_colour(self._theme)
        for spot in reversed(range(len(self.points))):  # the nearest end up on top
            at = self.points[spot]
            size = self.spot_size(spot)
            marks = self.around.marks[spot]
            if spot in selected:
                painter.setPen(QPen(colour, 1.6))
                painter.setBrush(translucent(colour, 0.18))
                painter.drawEllipse(at, size / 2 + 3.5, size / 2 + 3.5)
            if len(marks) == 1:
                draw_mark(painter, at, int(marks[0]), size, self._theme)
            else:
                self._pile(painter, at, size, *np.unique(marks, return_counts=True))
            labels.keep_clear(at, size / 2)

    def _pile(
        self, painter: QPainter, at: QPointF, size: float, marks: np.ndarray, counts: np.ndarray
    ) -> None:
        """Paint a pie of the pile's classes, with an outline that a single row lacks."""
        box = QRectF(at.x() - size / 2, at.y() - size / 2, size, size)
        ends = (np.cumsum(counts) / counts.sum() * 5760).round().astype(int).tolist()
        painter.setPen(Qt.PenStyle.NoPen)
        for mark, start, end in zip(marks.tolist(), [0, *ends], ends, strict=False):
            painter.setBrush(class_colour(mark, self._theme))
            painter.drawPie(box, 1440 - start, start - end)  # in sixteenths of a degree
        painter.setPen(QPen(QColor(self._theme.text), 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(box)


def _extent(around: Around) -> float:
    farthest = max(float(around.near.distances[-1]), around.radius) or 1.0
    usual = around.usual_distance or 0
    return _HEADROOM * (max(farthest, usual) if usual <= _FARTHEST_USUAL * farthest else farthest)


def _ring_distances(extent: float) -> list[float]:
    """Return two to four round distances, at which rings are drawn."""
    decade = 10.0 ** math.floor(math.log10(extent / 5))
    step = next(decade * by for by in (1, 2, 5, 10, 20) if extent / (decade * by) < 5)
    return [step * ring for ring in range(1, int(extent / step) + 1)]
