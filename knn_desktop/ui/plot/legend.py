"""The legend is a strip above the plot, which says what the colours stand for."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QLinearGradient, QPainter

from knn_desktop.app.analysis.colours import LOWEST_MARK, SCALE_STEPS
from knn_desktop.app.analysis.plot.colourings import ColourKey
from knn_desktop.ui.kit.marks import class_colour, draw_mark
from knn_desktop.ui.kit.theme import Theme

_MOST = 30
_MARK = 16
_GAP = 14
_LONGEST = 190  # pixels of text
_HALF_BAR = 56  # pixels


class Legend:
    def __init__(self, key: ColourKey, metrics: QFontMetrics, width: float) -> None:
        self._metrics = metrics
        self._width = width
        self._line = metrics.height() + 3
        self._at = QPointF(0, 6 + self._line / 2)
        self._texts: list[tuple[str, QPointF, bool]] = []  # and whether it is muted
        self._marks: list[tuple[int, QPointF]] = []
        self._bars: list[QRectF] = []
        if key.entries or key.scale:
            self._add(f"{self._elided(key.title)}:", muted=True, gap=8)
            self._add_scale(key.scale)
            self._add_entries(key.entries)
        elif key.title:
            self._add(key.title, muted=True)
        self.room = round(self._at.y() + self._line / 2) + 4  # of one line, even when it is empty
        self.height = self.room if self._texts else 8

    def _elided(self, text: str) -> str:
        return self._metrics.elidedText(
            " ".join(text.split()), Qt.TextElideMode.ElideRight, _LONGEST
        )

    def _take(self, length: float, gap: float) -> QPointF:
        """Take room for an entry, on the next line if need be."""
        if self._at.x() and self._at.x() + length > self._width:
            self._at = QPointF(0, self._at.y() + self._line)
        at, self._at = self._at, self._at + QPointF(length + gap, 0)
        return at

    def _add(
        self, text: str, mark: int | None = None, muted: bool = False, gap: int = _GAP
    ) -> None:
        indent = 0 if mark is None else _MARK
        at = self._take(indent + self._metrics.horizontalAdvance(text), gap)
        self._texts.append((text, at + QPointF(indent, 0), muted))
        if mark is not None:
            self._marks.append((mark, at + QPointF(6, 0)))

    def _add_entries(self, entries: tuple[tuple[str, int], ...]) -> None:
        for name, mark in entries[:_MOST]:
            self._add(self._elided(name), mark)
        if len(entries) > _MOST:
            self._add(f"and {len(entries) - _MOST:,} more")

    def _add_scale(self, values: tuple[str, ...]) -> None:
        for place, text in enumerate(values, 1):
            if place > 1:
                at = self._take(_HALF_BAR, 4)
                self._bars.append(QRectF(at.x(), at.y() - 5, _HALF_BAR, 10))
            self._add(text, gap=_GAP if place == len(values) else 4)

    def paint(self, painter: QPainter, left: float, theme: Theme) -> None:
        baseline = (self._metrics.ascent() - self._metrics.descent()) / 2
        for mark, at in self._marks:
            draw_mark(painter, at + QPointF(left, 0), mark, 10, theme)
        for half, bar in enumerate(one.translated(left, 0) for one in self._bars):
            gradient = QLinearGradient(bar.topLeft(), bar.topRight())
            steps = SCALE_STEPS // 2
            for step in range(steps):
                colour = class_colour(LOWEST_MARK + half * steps + step, theme)
                gradient.setColorAt(step / (steps - 1), colour)
            painter.fillRect(bar, gradient)
        for text, at, muted in self._texts:
            painter.setPen(QColor(theme.muted if muted else theme.text))
            painter.drawText(at + QPointF(left, baseline), text)
