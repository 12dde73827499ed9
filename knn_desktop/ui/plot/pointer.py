"""The pointer decides what the mouse and the keys do on a canvas."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPolygonF
from PySide6.QtWidgets import QApplication

from knn_desktop.app.state.view import Selection, Zoom
from knn_desktop.ui.plot.brush import Brush
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.queries import MARKER_RADIUS, marker_points

if TYPE_CHECKING:
    from knn_desktop.ui.plot.canvas import Canvas

Modifier = Qt.KeyboardModifier
_REACH = 8  # pixels within which a point counts as under the mouse
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_ZOOM_LIMITS = 1e-6, 1e3  # of the data's extent; limits of precision and of visibility


class _Mode(Enum):
    PLACE = auto()  # a click places the query, and a drag pans
    DRAG = auto()
    SELECT = auto()
    LASSO = auto()
    PAINT = auto()


@dataclass(eq=False)
class _Gesture:
    mode: _Mode
    start: QPointF
    frame: Frame
    moved: bool = False


class Pointer:
    def __init__(self, canvas: "Canvas") -> None:
        self._canvas = canvas
        self._controller = canvas.controller
        self._gesture: _Gesture | None = None
        self._last: _Gesture | None = None
        self._nudging = object()
        self.band: QPolygonF | None = None  # the box or the lasso being drawn
        self.brush = Brush(canvas.controller)
        self.by_keyboard = False

    @property
    def is_dragging(self) -> bool:
        return self._gesture is not None and self._gesture.moved

    @property
    def held_frame(self) -> Frame | None:
        """Return the frame in which a query is being dragged, which must not move under it."""
        gesture = self._gesture
        return gesture.frame if gesture and gesture.mode is _Mode.DRAG else None

    def press(self, event: QMouseEvent) -> None:
        frame = self._canvas.frame
        at = event.position()
        self.by_keyboard = False
        if not (frame and frame.rect.contains(at) and event.button() is Qt.MouseButton.LeftButton):
            return
        mode = _Mode.PLACE
        grabbed = self._marker_at(at)
        if event.modifiers() & Modifier.ControlModifier:
            mode = _Mode.LASSO if event.modifiers() & Modifier.ShiftModifier else _Mode.SELECT
        elif self._controller.view.lasso:
            mode = _Mode.LASSO
        elif self.brush.is_held:
            mode = _Mode.PAINT
            self.brush.cursor = None
        elif grabbed is not None and not event.modifiers() & Modifier.ShiftModifier:
            mode = _Mode.DRAG
            self._controller.show(hover=None)
            self._controller.queries.activate(grabbed)
        self._gesture = _Gesture(mode, at, frame)
        if mode is _Mode.PAINT:
            self.brush.start(frame.to_units(at), self._gesture)

    def move(self, event: QMouseEvent) -> None:
        gesture = self._gesture
        at = event.position()
        if gesture is None:
            on_marker = self._marker_at(at) is not None
            shape = Qt.CursorShape.OpenHandCursor if on_marker else Qt.CursorShape.CrossCursor
            self._canvas.viewport().setCursor(shape)
            self._controller.show(hover=self._row_at(at))
            return
        least = 2 if gesture.mode is _Mode.DRAG else QApplication.startDragDistance() / 2
        gesture.moved |= QLineF(gesture.start, at).length() >= least
        if not gesture.moved:
            return
        if gesture.mode is _Mode.DRAG:
            self._place(event, gesture)
        elif gesture.mode is _Mode.SELECT:
            self.band = QPolygonF(QRectF(gesture.start, at).normalized())
            self._controller.refresh()
        elif gesture.mode is _Mode.LASSO:
            self.band = QPolygonF([*(self.band.toList() if self.band else [gesture.start]), at])
            self._controller.refresh()
        elif gesture.mode is _Mode.PAINT:
            self.brush.stroke(gesture.frame.to_units(at), gesture)
        else:
            shifted = gesture.frame.rect.translated(gesture.start - at)
            self._controller.show(zoom=_zoom_of(gesture.frame, shifted), hover=None)

    def release(self, event: QMouseEvent) -> None:
        if event.button() is not Qt.MouseButton.LeftButton:
            return
        gesture = self._last = self._gesture
        self._gesture = None
        if gesture and gesture.mode in (_Mode.SELECT, _Mode.LASSO):
            self._select(gesture)
        elif gesture and gesture.mode is _Mode.DRAG:
            self._controller.refresh()  # The frame is free again.
        elif gesture and gesture.mode is _Mode.PLACE and not gesture.moved:
            if len(self._controller.view.selection.rows) == 1:  # it was picked for the old answer
                self._controller.show(selection=Selection())
            self._place(event, gesture, add=bool(event.modifiers() & Modifier.ShiftModifier))

    def double_click(self, event: QMouseEvent) -> None:
        row = self._row_at(event.position())
        if row is None or self.brush.is_held or event.button() is not Qt.MouseButton.LeftButton:
            self.press(event)
            return
        self._controller.move_in_history(lambda history: history.retract(self._last))
        self._controller.queries.open_row(row, add=bool(event.modifiers() & Modifier.ShiftModifier))

    def key(self, event: QKeyEvent) -> bool:
        frame = self._canvas.frame
        scene = self._canvas.current
        if self.brush.is_held:
            return self.brush.key(event, _ARROWS.get(Qt.Key(event.key())))
        if not (frame and scene and event.key() in _ARROWS):
            return False
        if (at := self._controller.queries.position(scene)) is None:
            return False
        self.by_keyboard = True
        if not event.isAutoRepeat():
            self._nudging = object()
        times = 10 if event.modifiers() & Modifier.ShiftModifier else 1
        steps = zip((scene.x, scene.y), at, _ARROWS[Qt.Key(event.key())], frame.pixel, strict=True)
        x, y = (
            axis.snap(value + sign * times * axis.stride(pixel), pixel)
            if sign or axis.ticks
            else value
            for axis, value, sign, pixel in steps
        )
        self._controller.queries.place(scene, x, y, self._nudging)
        return True

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        frame = self._canvas.frame
        scene = self._canvas.shown
        if not (frame and scene):
            return
        extent = factor * (frame.zoom[1] - frame.zoom[0]) / (scene.x.high - scene.x.low)
        is_within_limits = extent > _ZOOM_LIMITS[0] if factor < 1 else extent < _ZOOM_LIMITS[1]
        if is_within_limits:
            about = frame.rect.center() if about is None else about
            corner = about + (frame.rect.topLeft() - about) * factor
            self._controller.show(zoom=_zoom_of(frame, QRectF(corner, frame.rect.size() * factor)))

    def _place(self, event: QMouseEvent, gesture: _Gesture, add: bool = False) -> None:
        frame = self._canvas.frame
        scene = self._canvas.current
        if frame and scene:
            free = bool(event.modifiers() & Modifier.AltModifier)
            x, y = frame.to_units(_within(frame.rect, event.position()))
            wide, high = frame.pixel
            x, y = scene.x.snap(x, wide, free=free), scene.y.snap(y, high, free=free)
            self._controller.queries.place(scene, x, y, gesture, add=add)

    def _select(self, gesture: _Gesture) -> None:
        band = self.band
        self.band = None
        scene = self._canvas.current
        rows = self._controller.view.selection.rows
        if band and scene:
            rows = scene.rows_inside(np.array([gesture.frame.to_units(at) for at in band.toList()]))
        elif (row := self._row_at(gesture.start)) is not None:
            is_selected = row in self._controller.view.selection
            rows = rows[rows != row] if is_selected else np.append(rows, row)
        else:
            rows = rows[:0]
        self._controller.show(selection=Selection(rows), lasso=False)

    def _row_at(self, at: QPointF) -> int | None:
        frame = self._canvas.frame
        scene = self._canvas.current
        if not (frame and scene and frame.rect.contains(at)):
            return None
        wide, high = frame.pixel
        return scene.row_near(*frame.to_units(at), _REACH * wide, _REACH * high)

    def _marker_at(self, at: QPointF) -> int | None:
        frame = self._canvas.frame
        scene = self._canvas.shown
        points = marker_points(self._controller, frame, scene) if frame and scene else []
        gaps = {index: QLineF(point, at).length() for index, point in enumerate(points)}
        near = [index for index, gap in gaps.items() if gap <= MARKER_RADIUS + 1]
        return min(near, key=gaps.__getitem__, default=None)


def _within(area: QRectF, at: QPointF) -> QPointF:
    x = min(max(at.x(), area.left() + 1), area.right() - 1)
    return QPointF(x, min(max(at.y(), area.top() + 1), area.bottom() - 1))


def _zoom_of(frame: Frame, rect: QRectF) -> Zoom:
    left, top = frame.to_units(rect.topLeft())
    right, bottom = frame.to_units(rect.bottomRight())
    return left, right, bottom, top
