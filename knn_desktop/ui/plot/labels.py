"""Labels on a picture are placed so that they hide neither a neighbour nor each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from knn_desktop.ui.kit.theme import Theme, translucent

_LONGEST = 300  # pixels
_LONGEST_HOVER = 480  # It may end in the start of a text.
_AROUND = (1, -1), (1, 1), (-1, -1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1)
_BESIDE = (1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1)
_FARTHER = 14, 30, 50  # pixels by which a label may move away, on a thin line, to find room


class Rank(IntEnum):
    """Labels are placed in order of rank, and within a rank in the order of adding."""

    DISTANCE = 0
    QUERY = 1
    SCALE = 2
    NAME = 3
    HOVER = 4  # last, so that the others stay put under the mouse


_BOXED = Rank.HOVER, Rank.QUERY  # these always show, if need be by hiding another label


@dataclass(frozen=True)
class _Label:
    rank: Rank
    text: str
    centres: Sequence[QPointF]  # where it may stand
    beside: QPointF | None = None  # or else somewhere around this point
    gap: float = 0


@dataclass(frozen=True)
class _Placed:
    label: _Label
    text: str
    font: QFont
    box: QRectF
    is_far: bool


class Labels:
    """Layers add labels here while they paint, and the labels are painted last."""

    def __init__(self) -> None:
        self._labels: list[_Label] = []
        self._taken: list[QRectF] = []
        self._lines: list[QPointF] = []

    def keep_clear(self, point: QPointF, radius: float) -> None:
        self._taken.append(QRectF(point.x() - radius, point.y() - radius, 2 * radius, 2 * radius))

    def keep_box_clear(self, box: QRectF) -> None:
        self._taken.append(box)

    def keep_off(self, line: QLineF) -> None:
        """Ask labels that have a choice not to cover a line."""
        self._lines += [line.pointAt(min(1, gap / line.length())) for gap in (15, 30, 50, 80)]

    def add(self, rank: Rank, text: str, anchors: Sequence[QPointF], gap: float = 0) -> None:
        """The label goes on the first free anchor, or with a `gap`, somewhere around the first."""
        text = " ".join(text.split())
        label = _Label(rank, text, (), anchors[0], gap) if gap else _Label(rank, text, anchors)
        self._labels.append(label)

    def add_distance(self, text: str, along: Sequence[QPointF], end: QPointF, gap: float) -> None:
        """Put a distance on its line, or else near the neighbour. Add the nearest first."""
        self._labels.append(_Label(Rank.DISTANCE, text, along, end, gap))

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        for one in self.place(painter.font(), area):
            rank = one.label.rank
            box = one.box
            point = one.label.beside
            if one.is_far and point is not None:
                x = min(max(point.x(), box.left()), box.right())
                line = QLineF(QPointF(x, min(max(point.y(), box.top()), box.bottom())), point)
                line.setLength(max(1, line.length() - one.label.gap))
                painter.setPen(QPen(QColor(theme.muted), 0.8))
                painter.drawLine(line)
            if rank is not Rank.NAME:
                painter.setPen(QPen(QColor(theme.edge)) if rank in _BOXED else Qt.PenStyle.NoPen)
                painter.setBrush(translucent(theme.surface, 0.88))
                painter.drawRoundedRect(box, 4, 4)
            painter.setFont(one.font)
            painter.setPen(QColor(theme.muted if rank in (Rank.NAME, Rank.SCALE) else theme.text))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, one.text)

    def place(self, plain: QFont, area: QRectF) -> list[_Placed]:
        """Place the labels. One with no room is left out, as are the distances after it."""
        placed: list[_Placed] = []
        taken = list(self._taken)
        out_of_room = False
        for label in sorted(self._labels, key=lambda label: label.rank):
            is_distance = label.rank is Rank.DISTANCE
            if is_distance and out_of_room:
                continue
            font = QFont(plain)
            font.setBold(label.rank is Rank.QUERY)
            metrics = QFontMetricsF(font)
            longest = min(
                _LONGEST_HOVER if label.rank is Rank.HOVER else _LONGEST, area.width() - 16
            )
            text = metrics.elidedText(label.text, Qt.TextElideMode.ElideRight, longest)
            padding = 12 if label.rank in _BOXED else 5
            size = metrics.horizontalAdvance(text) + padding, metrics.height() + padding / 3
            choices = list(_choices(label, *size, area))
            if found := self._best(label, choices, taken):
                box, is_far = found
                taken.append(box)
                placed = [p for p in placed if p.label.rank in _BOXED or not p.box.intersects(box)]
                placed.append(_Placed(label, text, font, box, is_far))
            elif is_distance and choices:
                out_of_room = True
        return placed

    def _best(
        self, label: _Label, choices: list[tuple[QRectF, bool]], taken: list[QRectF]
    ) -> tuple[QRectF, bool] | None:
        if label.rank not in _BOXED:
            return next((one for one in choices if not any(map(one[0].intersects, taken))), None)

        def cost(choice: tuple[QRectF, bool]) -> tuple[int, int, bool, int]:
            box, is_far = choice
            marks, labels = taken[: len(self._taken)], taken[len(self._taken) :]
            hidden = sum(map(box.intersects, marks)), sum(map(box.intersects, labels))
            return *hidden, is_far, sum(map(box.contains, self._lines))

        return min(choices, key=cost, default=None)


def _choices(
    label: _Label, width: float, height: float, area: QRectF
) -> Iterator[tuple[QRectF, bool]]:
    """Yield the boxes that a label may take, best first, and whether each is far from its point."""
    centres = [(centre, False) for centre in label.centres]
    if label.beside is not None and area.contains(label.beside):
        sides = _BESIDE if label.rank is Rank.NAME else _AROUND
        for extra in (0, *_FARTHER) if label.rank in (Rank.DISTANCE, Rank.QUERY) else (0,):
            gap = label.gap + extra
            offsets = (QPointF(x * (gap + width / 2), y * (gap + height / 2)) for x, y in sides)
            centres += [(label.beside + offset, extra > 0) for offset in offsets]
    for centre, is_far in centres:
        box = QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)
        if label.rank in _BOXED:  # In a narrow pane, slide it in from the side.
            box.moveLeft(min(max(box.left(), area.left()), area.right() - width - 1))
        if area.contains(box):
            yield box, is_far
