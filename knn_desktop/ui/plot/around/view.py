"""This is the live picture of the query's neighbourhood, which answers the mouse and the keys."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.case.around import Around
from knn_desktop.app.analysis.plot.colourings import ColourKey, target_key
from knn_desktop.app.analysis.wording import measure, tally
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.view import Selection
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.plot.around.drawing import AroundDrawing
from knn_desktop.ui.plot.layers.base import OUTDATED
from knn_desktop.ui.plot.layers.highlight import row_label
from knn_desktop.ui.plot.legend import Legend

Key = Qt.Key
Modifier = Qt.KeyboardModifier
HELP = (
    "Drag the circle or press Up and Down to set k; Left and Right go through the rows, "
    "and a double-click or Enter asks about one."
)
_GRIP = 6  # pixels to either side of the circle
_INSET = 14
_K_STEPS = {Key.Key_Up: 1, Key.Key_Down: -1, Key.Key_PageUp: 5, Key.Key_PageDown: -5}
_ROW_STEPS = {Key.Key_Right: 1, Key.Key_Left: -1}


@dataclass(eq=False)
class _Press:
    start: QPointF
    spot: int | None
    on_circle: bool
    extent: float  # held during a drag, or the picture would rescale under the mouse
    offset: float  # from the distance under the mouse to the circle
    moved: bool = False


class AroundView(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._result = controller.overlays.around
        self._press: _Press | None = None
        self._over_circle = self._by_keyboard = False
        self._drawing: tuple[object, AroundDrawing] | None = None
        self._key_run = object()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 110)
        self.setAccessibleName("Around the case")
        self.setAccessibleDescription(HELP)
        controller.watch(self._inputs, self.update)

    def _inputs(self) -> object:
        view = self._controller.view
        return self._result.state, self.around, view.hover, view.selection, theme()

    @property
    def around(self) -> Around | None:
        return self._controller.overlays.around_shown

    @property
    def _legend(self) -> Legend:
        model = self._controller.model
        key = target_key(model) if model else ColourKey()
        return Legend(key, self.fontMetrics(), self.width() - 2 * _INSET)

    @property
    def drawing(self) -> AroundDrawing | None:
        if (around := self.around) is None:
            return None
        area = QRectF(self.rect()).adjusted(2, self._legend.height - 8, -2, 0)
        extent = self._press.extent if self._press else None
        key = around, area, theme(), extent
        if self._drawing is None or self._drawing[0] != key:
            self._drawing = key, AroundDrawing(around, area, theme(), self.font(), extent)
        return self._drawing[1]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().surface))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if (drawing := self.drawing) is None:
                painter.setPen(QColor(theme().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self._why_empty)
                return
            self._legend.paint(painter, _INSET, theme())
            painter.setOpacity(OUTDATED if self._result.late else 1)
            around = drawing.around
            selection = self._controller.view.selection
            selected = {
                spot for spot, rows in enumerate(around.near.members) if selection.has_any(rows)
            }
            spot = self._hovered(around)
            hover = None if spot is None else (spot, _spot_label(around, spot))
            active = self._over_circle or (self._by_keyboard and self.hasFocus())
            drawing.paint(painter, selected, hover, active=active)

    @property
    def _why_empty(self) -> str:
        answer = self._controller.results.answer_if_model
        if answer is None:
            return "Double-click a row to see the rows around it."
        return "" if answer.explanation.used.any() else answer.explanation.reason

    def _hovered(self, around: Around) -> int | None:
        row = self._controller.view.hover
        if row is None:
            return None
        return next((spot for spot, rows in enumerate(around.near.members) if row in rows), None)

    def _hover(self, around: Around, spot: int | None) -> None:
        row = None if spot is None else int(around.near.members[spot][0])
        if row != self._controller.view.hover:
            self._controller.show(hover=row)

    def _select(self, around: Around, spot: int | None, toggle: bool) -> None:
        chosen = self._controller.view.selection.rows
        rows = chosen[:0] if spot is None else around.near.members[spot]
        self._controller.show(selection=Selection(np.setxor1d(chosen, rows) if toggle else rows))

    def _set_k(self, around: Around, k: int, gesture: object) -> None:
        model = self._controller.model
        if model and not model.predictor.settings.rote and k != model.predictor.k:
            unchanged = k == around.near.voters and around.answer.model is model
            if not unchanged:  # With ties, several values of k have the same voters.
                self._controller.edits.settings(gesture, k=k)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        drawing = self.drawing
        at = event.position()
        self._by_keyboard = False
        if drawing and event.button() is Qt.MouseButton.LeftButton:
            offset = drawing.around.radius - drawing.distance_at(at)
            grabbed = _on_circle(drawing, at)
            self._press = _Press(at, drawing.spot_at(at), grabbed, drawing.extent, offset)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drawing = self.drawing
        press = self._press
        at = event.position()
        if drawing is None:
            return
        if press is None:
            spot = drawing.spot_at(at)
            self._over_circle = spot is None and _on_circle(drawing, at)
            shape = Qt.CursorShape
            self.setCursor(shape.SizeAllCursor if self._over_circle else shape.ArrowCursor)
            self._hover(drawing.around, spot)
            self.update()
            return
        press.moved |= QLineF(press.start, at).length() >= 3
        if press.moved and press.on_circle:
            self._hover(drawing.around, None)
            k = drawing.around.near.k_at(drawing.distance_at(at) + press.offset)
            self._set_k(drawing.around, k, press)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is not Qt.MouseButton.LeftButton:
            return
        press = self._press
        drawing = self.drawing  # It is read first, since the press holds its scale.
        self._press = None
        if press and drawing and not press.moved:
            toggle = bool(event.modifiers() & Modifier.ControlModifier)
            self._select(drawing.around, drawing.spot_at(press.start), toggle)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        drawing = self.drawing  # It is read first, since the press holds its scale.
        self._press = None
        spot = drawing.spot_at(event.position()) if drawing else None
        if drawing and spot is not None and event.button() is Qt.MouseButton.LeftButton:
            self._open(drawing.around, spot)

    def _open(self, around: Around, spot: int) -> None:
        self._controller.show(hover=None, selection=Selection())
        self._controller.queries.open_row(int(around.near.members[spot][0]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        around = self.around
        key = event.key()
        spot = self._hovered(around) if around else None
        self._by_keyboard = True
        if not event.isAutoRepeat():
            self._key_run = object()  # A held key is one step of Undo.
        if around and key in _K_STEPS:
            self._set_k(around, around.near.k_after(_K_STEPS[Key(key)]), self._key_run)
        elif around and key in _ROW_STEPS:
            following = 0 if spot is None else spot + _ROW_STEPS[Key(key)]
            self._hover(around, following % len(around.near.members))
        elif around and spot is not None and key == Key.Key_Space:
            self._select(around, spot, toggle=True)
        elif around and spot is not None and key in (Key.Key_Return, Key.Key_Enter):
            self._open(around, spot)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._by_keyboard = event.reason() is not Qt.FocusReason.MouseFocusReason
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._over_circle = False
        self._controller.show(hover=None)
        self.update()


def _on_circle(drawing: AroundDrawing, at: QPointF) -> bool:
    if drawing.around.answer.predictor.settings.rote:
        return False
    gap = abs(QLineF(drawing.centre, at).length() - drawing.radius)
    return gap <= _GRIP or drawing.handle.contains(at)


def _spot_label(around: Around, spot: int) -> str:
    model = around.answer.model
    rows = around.near.members[spot]
    text = row_label(model, int(rows[0]))
    if len(rows) > 1:
        text = f"{len(rows):,} identical rows"
        if classes := model.dataset.classes:
            counts = np.bincount(model.dataset.labels[rows])
            order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            text = tally({classes[label]: int(counts[label]) for label in order})
    return f"{text} · {measure(around.near.distances[spot])} away"
