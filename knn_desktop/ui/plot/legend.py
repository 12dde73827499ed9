"""The classes, in a strip above the plot where they hide no point."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from knn_desktop.ui.kit.marks import draw_mark
from knn_desktop.ui.kit.theme import Theme

_MOST = 30
_MARK, _GAP = 16, 14


class Legend:
    def __init__(self, classes: Mapping[str, int], metrics: QFontMetrics, width: float) -> None:
        elide = Qt.TextElideMode.ElideRight
        texts = [
            metrics.elidedText(" ".join(name.split()), elide, 160) for name in list(classes)[:_MOST]
        ]
        if len(classes) > _MOST:
            texts.append(f"and {len(classes) - _MOST:,} more")
        line, x, y = metrics.height() + 3, 0, 6
        self._entries = []
        for text in texts:
            length = _MARK + metrics.horizontalAdvance(text)
            if x and x + length > width:
                x, y = 0, y + line
            self._entries.append((text, QPointF(x, y + line / 2)))
            x += length + _GAP
        self._marks = list(classes.values())
        self.height = y + line + 4 if texts else 8
        self._baseline = (metrics.ascent() - metrics.descent()) / 2

    def paint(self, painter: QPainter, left: float, theme: Theme) -> None:
        for index, (text, at) in enumerate(self._entries):
            if index < _MOST:
                draw_mark(painter, at + QPointF(left + 6, 0), self._marks[index], 10, theme)
            painter.setPen(QColor(theme.text))
            painter.drawText(at + QPointF(left + _MARK, self._baseline), text)
