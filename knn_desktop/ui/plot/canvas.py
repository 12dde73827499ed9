"""A canvas paints layers between a pair of axes. The zoom belongs to the view, not to it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QShowEvent,
    QWheelEvent,
)

from knn_desktop.app.analysis.scene import Scene
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.runtime.reactive import Result
from knn_desktop.ui.kit.theme import Theme
from knn_desktop.ui.plot.axes import AxesView
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.labels import Labels
from knn_desktop.ui.plot.layers.base import Layer
from knn_desktop.ui.plot.legend import Legend
from knn_desktop.ui.plot.pointer import Pointer

_LEGEND_INSET = 14


class Canvas(AxesView):
    def __init__(
        self,
        controller: Controller,
        scene: Result[Scene],
        layers: Sequence[Callable[["Canvas"], Layer]],
        fixed_theme: Theme | None = None,
        *,
        to_scale: bool = True,
    ) -> None:
        super().__init__("Plot", fixed_theme)
        self.controller = controller
        self._scene = scene
        self._to_scale = to_scale
        self.labels = Labels()
        self.pointer = Pointer(self)
        self._legend = Legend(None, self.fontMetrics(), 0)
        self.layers = [make(self) for make in layers]
        self.setAccessibleDescription("Click, or use the arrow keys, to place the query.")
        self.item.vb.sigResized.connect(self._resized)
        controller.watch(
            lambda: (self._visible_scene, self.theme, self._legend_width), self._describe
        )
        controller.watch(lambda: self.frame, self._follow_zoom)
        controller.watch(
            lambda: [layer.inputs() for layer in self.layers] if self.isVisible() else None,
            self.viewport().update,
        )
        controller.watch(lambda: controller.results.answers.value, self._show_answer)

    @property
    def shown(self) -> Scene | None:
        """Return the scene on screen, which may be outdated."""
        return self._scene.value

    @property
    def current(self) -> Scene | None:
        """Return the scene, or None if it is outdated."""
        return self._scene.current

    @property
    def _visible_scene(self) -> Scene | None:
        """Return the scene unless the canvas is hidden, since laying out axes is slow."""
        return self.shown if self.isWindow() or self.isVisibleTo(self.window()) else None

    @property
    def frame(self) -> Frame | None:
        scene = self.shown
        frame = self.frame_for(self.controller.view.zoom or scene.whole) if scene else None
        proportion = self.controller.overlays.proportion if self._to_scale else None
        if frame and self.controller.shows_sketch and not proportion:
            return frame.in_proportion(1)  # as its model will have it
        if frame and proportion and proportion.ratio:
            return frame.in_proportion(proportion.ratio)
        return frame

    @property
    def _legend_width(self) -> int:
        """Return the width of the legend, which canvases that stand side by side share."""
        return int((self.parentWidget() or self).width())

    @property
    def _legend_offset(self) -> int:
        return int(self.x()) if self.parentWidget() else 0

    def _show_answer(self) -> None:
        if not self.pointer.is_dragging:  # A drag is smoother with one paint for each step.
            self.paint_now()

    def paint_now(self) -> None:
        """Show a new answer on the plot, where the user is looking, before the panels update."""
        if self.isVisible() and self.controller.results.answers.value:
            self.viewport().repaint()

    def _resized(self) -> None:
        self.controller.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.controller.refresh()

    def _describe(self) -> None:
        scene = self._visible_scene
        model = self.controller.model if scene else None
        self._legend = Legend(model, self.fontMetrics(), self._legend_width - 2 * _LEGEND_INSET)
        # A sketch gets its legend in the middle of a stroke, which must not move the points.
        top = self._legend.room if self.controller.shows_sketch else self._legend.height
        self.describe((scene.x, scene.y) if scene else None, top)

    def _follow_zoom(self) -> None:
        if frame := self.frame:
            self.show_range(frame.zoom)

    def paint_inside(self, painter: QPainter) -> None:
        frame = self.frame
        scene = self.shown
        if not (frame and scene):
            self._say(painter, str(self._scene.error or self.controller.problem))
            return
        if self.controller.shows_sketch and not len(scene.xs):
            self._say(painter, "Drag here to paint one class. Then choose another above.")
        self._legend.paint(painter, _LEGEND_INSET - self._legend_offset, self.theme)
        self.labels = Labels()
        for layer in self.layers:
            painter.save()
            try:
                painter.setClipRect(frame.rect, Qt.ClipOperation.IntersectClip)
                layer.paint(painter, frame, scene)
            finally:
                painter.restore()
        self.labels.paint(painter, frame.rect, self.theme)
        if self.hasFocus() and self.pointer.by_keyboard and not self.exporting:
            painter.setPen(QPen(QColor(self.theme.accent), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(frame.rect)

    def _say(self, painter: QPainter, text: str) -> None:
        painter.setPen(QColor(self.theme.muted))
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.release(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.pointer.double_click(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.pointer.zoom(0.9985 ** event.angleDelta().y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.pointer.key(event))

    def focusInEvent(self, event: QFocusEvent) -> None:
        tabbed = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason
        self.pointer.by_keyboard = event.reason() in tabbed
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self.controller.show(hover=None)
