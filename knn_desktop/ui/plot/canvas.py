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

from knn_desktop.app.analysis.plot.colourings import ColourKey
from knn_desktop.app.analysis.plot.map_scene import MapScene
from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.theme import Theme
from knn_desktop.ui.plot.axes import AxesView
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.labels import Labels
from knn_desktop.ui.plot.layers.base import Layer
from knn_desktop.ui.plot.legend import Legend
from knn_desktop.ui.plot.pointer import Pointer

_LEGEND_INSET = 14
_SPARE_WIDTH = 1.2  # times what the rows need, where the axes keep their true proportions


class Canvas(AxesView):
    def __init__(
        self,
        controller: Controller,
        layers: Sequence[Callable[["Canvas"], Layer]],
        fixed_theme: Theme | None = None,
        *,
        to_scale: bool = True,
    ) -> None:
        super().__init__("Plot", fixed_theme)
        self.controller = controller
        self._to_scale = to_scale
        self.labels = Labels()
        self.pointer = Pointer(self)
        self._legend = Legend(ColourKey(), self.fontMetrics(), 0)
        self.layers = [make(self) for make in layers]
        self.interlude: Callable[[QPainter], None] | None = None  # paints in place of the layers
        self.setAccessibleDescription("Click, or use the arrow keys, to ask about a spot.")
        self.item.vb.sigResized.connect(self._resized)
        controller.watch(
            lambda: (self._visible_scene, self.theme, self._legend_width), self._describe
        )
        controller.watch(lambda: self._spare_width, lambda: self.narrow_by(self._spare_width // 2))
        controller.watch(lambda: self.frame, self._follow_zoom)
        controller.watch(
            lambda: repr(self._query_place),  # NaN would never equal itself.
            self._bring_query_into_view,
        )
        controller.watch(lambda: self._why_empty, self.viewport().update)
        controller.watch(
            lambda: [layer.inputs() for layer in self.layers] if self.isVisible() else None,
            self.viewport().update,
        )
        controller.watch(lambda: controller.results.answers.value, self._show_answer)

    @property
    def shown(self) -> Scene | None:
        """Return the scene on screen, which may be outdated."""
        return self.controller.results.scene.value

    @property
    def current(self) -> Scene | None:
        """Return the scene, or None if it is outdated."""
        return self.controller.results.scene.current

    @property
    def _visible_scene(self) -> Scene | None:
        """Return the scene unless the canvas is hidden, since laying out axes is slow."""
        return self.shown if self.isWindow() or self.isVisibleTo(self.window()) else None

    @property
    def frame(self) -> Frame | None:
        """Return what is in view. Unless the user has zoomed, that is the rows and the queries."""
        if held := self.pointer.held_frame:
            return held
        scene = self.shown
        zoom = self.controller.view.zoom
        if not (scene and (frame := self.frame_for(zoom or scene.whole))):
            return None
        ratio = self._ratio
        fitted = frame.in_proportion(ratio) if ratio else frame
        if zoom is None and not self.controller.shows_sketch:
            for place in self.controller.overlays.query_places(scene):
                if not fitted.holds(*place):
                    frame = frame.widened_to(*place)
                    fitted = frame.in_proportion(ratio) if ratio else frame
        return fitted

    @property
    def _ratio(self) -> float | None:
        """Return how many units of y must be as long as one of x, if any must."""
        controller = self.controller
        proportion = controller.overlays.proportion if self._to_scale else None
        if controller.shows_map or (controller.shows_sketch and not proportion):
            return 1  # as a sketch's model will have it
        return proportion.ratio if proportion else None

    @property
    def _spare_width(self) -> int:
        """Return the pixels that true proportions would fill with values far beyond the rows."""
        scene = self.shown
        ratio = self._ratio
        if not (scene and ratio) or self.controller.shows_map or self.controller.shows_sketch:
            return 0
        left, right, bottom, top = scene.whole
        needed = self.item.vb.height() * ratio * (right - left) / (top - bottom)
        width = max(_SPARE_WIDTH * needed, self.item.vb.height())
        return max(0, int(self.widest_frame - width))

    @property
    def _query_place(self) -> tuple[float, ...]:
        """Return where the active query stands."""
        scene = self._visible_scene
        places = self.controller.overlays.query_places(scene) if scene else []
        return places[self.controller.document.active] if places else ()

    def _bring_query_into_view(self) -> None:
        controller = self.controller
        frame = self.frame
        place = self._query_place
        # A project opens on the zoom that was saved, wherever its query is.
        is_zoomed = controller.view.zoom and controller.can_undo
        if frame and place and is_zoomed and not frame.holds(*place):
            controller.show(zoom=frame.centred_on(*place))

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
        key = scene.colouring.key if scene else ColourKey()
        self._legend = Legend(key, self.fontMetrics(), self._legend_width - 2 * _LEGEND_INSET)
        # A sketch gets its legend in the middle of a stroke, which must not move the points.
        top = self._legend.room if self.controller.shows_sketch else self._legend.height
        self.describe((scene.x, scene.y) if scene else None, top)
        self.show_axes(not isinstance(scene, MapScene))
        self.item.layout.activate()

    def _follow_zoom(self) -> None:
        if frame := self.frame:
            self.show_range(frame.zoom)

    def paint_inside(self, painter: QPainter) -> None:
        frame = self.frame
        scene = self.shown
        if not (frame and scene):
            self._say(painter, self._why_empty)
            return
        if self.controller.shows_sketch and not len(scene.xs):
            self._say(painter, "Drag here to paint one class. Then choose another above.")
        self._legend.paint(painter, _LEGEND_INSET - self._legend_offset, self.theme)
        if self.interlude and not self.exporting:
            painter.save()
            painter.setClipRect(frame.rect, Qt.ClipOperation.IntersectClip)
            self.interlude(painter)
            painter.restore()
            return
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

    @property
    def _why_empty(self) -> str:
        controller = self.controller
        if controller.problem or not controller.shows_map:
            return str(controller.results.scene.error or controller.problem)
        drawing = controller.results.maps.drawing
        if drawing.cancelled:
            return "The map was cancelled."
        return str(drawing.error or "Drawing the map…\nYou can use Two features meanwhile.")

    def _say(self, painter: QPainter, text: str) -> None:
        painter.setPen(QColor(self.theme.muted))
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.interlude = None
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
