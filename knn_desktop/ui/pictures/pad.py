"""On the pad the user draws a query, which is answered as it is drawn."""

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.document import Query
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import STRETCH, button, column, describe, label, row

_ASK_EVERY_MS = 90
_PEN_WIDTH = 12
_INVITATION = "Draw here with the mouse"


class Pad(QWidget):
    """Strokes are kept from the bottom edge, since a longer answer above moves the top one."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.strokes: list[list[tuple[float, float]]] = []
        self._is_down = False
        self._is_asking = False
        self._gesture = object()
        self._asked: Query | None = None
        self._soon = QTimer(self, singleShot=True, interval=_ASK_EVERY_MS)
        self._soon.timeout.connect(self._ask)
        self.setMinimumHeight(100)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("Drawing pad")
        controller.watch(lambda: self._query, self._follow)

    @property
    def _query(self) -> Query | None:
        return self._controller.document.query if self._controller.model else None

    def _follow(self) -> None:
        """Wipe the strokes once the query is no longer what they drew."""
        query = self._query
        is_drawn = query and self._asked and query.fields == self._asked.fields
        if not (is_drawn or self._is_asking):
            self._soon.stop()
            self.strokes = []
            self._is_down = False
            self.update()

    def _ask(self) -> None:
        self._soon.stop()
        self._is_asking = True
        try:
            self._controller.pixels.draw(self.strokes, self._gesture)
        finally:
            self._is_asking = False
        self._asked = self._query

    def _extend(self, event: QMouseEvent) -> None:
        at = event.position()
        x = min(max(at.x(), 0), self.width())
        y = min(max(at.y(), 0), self.height())
        self.strokes[-1].append((x, y - self.height()))
        self.update()
        if not self._soon.isActive():
            self._soon.start()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            if not self.strokes:
                self._gesture = object()  # One Undo takes the whole drawing back.
            self._is_down = True
            self.strokes.append([])
            self._extend(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_down:
            self._extend(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_down and event.button() is Qt.MouseButton.LeftButton:
            self._is_down = False
            self._ask()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.edge))
            painter.setBrush(QColor(colours.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            if not self.strokes:
                painter.setPen(QColor(colours.muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, _INVITATION)
            pen = QPen(QColor(colours.text), _PEN_WIDTH)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            painter.translate(0, self.height())
            for stroke in self.strokes:
                painter.drawPoint(QPointF(*stroke[0]))
                painter.drawPolyline(QPolygonF([QPointF(*point) for point in stroke]))


class DrawPage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.pad = Pad(controller)
        self.clear = button("Clear", controller.queries.clear, "Wipe the pad and start again.")
        note = label("Any size will do.", "muted")
        tip = "A drawing is centred, scaled and thickened to look like the table's own pictures."
        describe(note, note.text(), tip)
        self.setLayout(column((self.pad, 1), row(note, STRETCH, self.clear)))
        self.setFocusProxy(self.clear)
