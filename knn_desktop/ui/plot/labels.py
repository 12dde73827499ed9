"""Labels on the plot, placed so that they do not overlap. One with no free place is left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from knn_desktop.ui.kit.theme import Theme, translucent

_LONGEST = 300  # pixels
_AROUND = (1, -1), (1, 1), (-1, -1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1)
_BESIDE = (1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1)


class Rank(IntEnum):
    """The order in which labels are placed."""

    HOVER = 0
    DISTANCE = 1
    QUERY = 2
    NAME = 3


_BOXED = Rank.HOVER, Rank.QUERY  # these always show, if need be by hiding another label


@dataclass(frozen=True)
class _Label:
    rank: Rank
    text: str
    anchors: Sequence[QPointF]
    gap: float


class Labels:
    """Layers add to it while they paint. It paints last."""

    def __init__(self) -> None:
        self._labels: list[_Label] = []
        self._taken: list[QRectF] = []
        self._lines: list[QPointF] = []

    def keep_clear(self, point: QPointF, radius: float) -> None:
        self._taken.append(QRectF(point.x() - radius, point.y() - radius, 2 * radius, 2 * radius))

    def keep_off(self, line: QLineF) -> None:
        """Ask labels that have a choice not to cover a line."""
        self._lines += [line.pointAt(min(1, gap / line.length())) for gap in (15, 30, 50, 80)]

    def add(self, rank: Rank, text: str, anchors: Sequence[QPointF], gap: float = 0) -> None:
        """The label goes on the first free anchor, or with a `gap`, somewhere around it."""
        self._labels.append(_Label(rank, " ".join(text.split()), anchors, gap))

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        plain = painter.font()
        placed: list[tuple[Rank, str, QFont, QRectF]] = []
        for label in sorted(self._labels, key=lambda label: label.rank):
            font = QFont(plain)
            font.setBold(label.rank is Rank.QUERY)
            metrics = QFontMetricsF(font)
            text = metrics.elidedText(label.text, Qt.TextElideMode.ElideRight, _LONGEST)
            padding = 12 if label.rank in _BOXED else 5
            size = metrics.horizontalAdvance(text) + padding, metrics.height() + padding / 3
            if box := self._free_box(label, *size, area):
                self._taken.append(box)
                placed = [one for one in placed if one[0] in _BOXED or not one[3].intersects(box)]
                placed.append((label.rank, text, font, box))
        for rank, text, font, box in reversed(placed):
            if rank is not Rank.NAME:
                painter.setPen(QPen(QColor(theme.edge)) if rank in _BOXED else Qt.PenStyle.NoPen)
                painter.setBrush(translucent(theme.surface, 0.88))
                painter.drawRoundedRect(box, 4, 4)
            painter.setFont(font)
            painter.setPen(QColor(theme.muted if rank is Rank.NAME else theme.text))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _free_box(self, label: _Label, width: float, height: float, area: QRectF) -> QRectF | None:
        sides = (_BESIDE if label.rank is Rank.NAME else _AROUND) if label.gap else ((0, 0),)
        boxes = [
            QRectF(
                anchor.x() + dx * (label.gap + width / 2) - width / 2,
                anchor.y() + dy * (label.gap + height / 2) - height / 2,
                width,
                height,
            )
            for anchor in label.anchors
            if area.contains(anchor)
            for dx, dy in sides
        ]
        boxes = [box for box in boxes if area.contains(box)]
        if label.rank in _BOXED:
            return min(boxes, key=self._overlaps, default=None)
        return next((box for box in boxes if not any(map(box.intersects, self._taken))), None)

    def _overlaps(self, box: QRectF) -> tuple[int, int]:
        return sum(map(box.intersects, self._taken)), sum(map(box.contains, self._lines))
