"""This draws Around the query as a picture that stands alone, with title, legend and summary."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QGuiApplication, QPainter

from knn_desktop.app.analysis.case.around import Around
from knn_desktop.app.analysis.plot.colourings import target_key
from knn_desktop.ui.kit.theme import LIGHT, Theme
from knn_desktop.ui.kit.widgets import bold
from knn_desktop.ui.plot.around.drawing import AroundDrawing
from knn_desktop.ui.plot.legend import Legend

_INSET = 14


def around_title(around: Around) -> str:
    query = around.answer.query
    if query.row is not None:
        return f"Around row {query.row + 1:,}"
    return f"Around {query.name or 'this case'}"


def around_caption(around: Around) -> str:
    return f"{around.summary} Each row is at its true distance from the centre."


class AroundFigure:
    """The figure can be exported as a view can, and needs neither a widget nor a controller."""

    def __init__(self, around: Around, width: int, height: int, theme: Theme = LIGHT) -> None:
        self._around = around
        self._size = (width, height)
        self.theme = theme
        key = target_key(around.answer.model)
        self._legend = Legend(key, QFontMetrics(self.font()), width - 2 * _INSET)

    def width(self) -> int:
        return self._size[0]

    def height(self) -> int:
        return self._size[1]

    def font(self) -> QFont:
        return QGuiApplication.font()

    def export(self, painter: QPainter) -> None:
        title_font = bold(self.font(), 1)
        line = QFontMetrics(title_font).height() + 6
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(title_font)
        painter.setPen(QColor(self.theme.text))
        heading = QRectF(_INSET, 0, self.width() - 2 * _INSET, line)
        painter.drawText(heading, Qt.AlignmentFlag.AlignBottom, around_title(self._around))
        painter.setFont(self.font())
        painter.translate(0, line)
        self._legend.paint(painter, _INSET, self.theme)
        area = QRectF(0, 0, self.width(), self.height() - line)
        area.adjust(4, self._legend.height, -4, 0)
        AroundDrawing(self._around, area, self.theme, self.font()).paint(painter)
        painter.restore()
