"""A chart has curves, bands, bars and dots, with hover, click and a line that can be dragged."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent

from knn_desktop.app.analysis.plot.scene import Axis
from knn_desktop.app.state.view import Zoom
from knn_desktop.ui.kit.theme import Theme, translucent
from knn_desktop.ui.plot.axes import AxesView
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.labels import Labels, Rank

Colour = str | QColor | None
"""A colour of None stands for the theme's accent."""

_KEY_HEIGHT = 24  # pixels above the axes, where named curves are listed
_ARROWS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Readout(NamedTuple):
    """A readout is text to show at a point, in the axes' units."""

    x: float
    y: float
    text: str


class Chart(AxesView):
    """Call `begin`, then add items. Do so again whenever the data or the theme changes.

    Three optional callbacks take the axes' units:

    - `on_hover(x, y)` gives the `Readout` for a place of the mouse, or None.
    - `on_click(x, y)` is called on a click between the axes. Without it, a press moves the line.
    - `on_drag(x, gesture)` is called as the mouse or an arrow key moves the line of `drag_line`.
      `gesture` is the same object throughout one drag, so that the drag is one step of undo.
    """

    def __init__(self, name: str, fixed_theme: Theme | None = None) -> None:
        super().__init__(name, fixed_theme)
        self.on_hover: Callable[[float, float], Readout | None] | None = None
        self.on_click: Callable[[float, float], object] | None = None
        self.on_drag: Callable[[float, object], object] | None = None
        self.readout: Readout | None = None
        self._axes_shown: tuple[Axis, Axis] | None = None
        self._key: list[tuple[str, QPen]] = []
        self._captions: list[tuple[float, str]] = []
        self._line: pg.InfiniteLine | None = None
        self._line_text = ""
        self._gesture: object = None
        self._pressed: QPointF | None = None  # for as long as the press may be a click

    def begin(self, axes: tuple[Axis, Axis] | None, *, outdated: bool = False) -> None:
        """Remove every item, and show these axes. None leaves the chart blank."""
        self.item.clear()
        self._axes_shown = axes
        self._key = []
        self._captions = []
        self._line = self.readout = None
        self.item.vb.setOpacity(0.4 if outdated else 1)
        self.describe(axes, 8)
        if limits := self._limits:
            self.show_range(limits)
            self.item.vb.setRange(xRange=limits[:2], yRange=limits[2:], padding=0)

    @property
    def _limits(self) -> Zoom | None:
        axes = self._axes_shown
        return (axes[0].low, axes[0].high, axes[1].low, axes[1].high) if axes else None

    @property
    def frame(self) -> Frame | None:
        return self.frame_for(self._limits) if self._limits else None

    def _pen(self, colour: Colour, width: float, dashed: bool = False) -> QPen:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        scale = self.devicePixelRatioF() if self.isVisible() else 1  # These pens ignore it.
        pen: QPen = pg.mkPen(colour or self.theme.accent, width=width * scale, style=style)
        return pen

    def curve(
        self,
        xs: ArrayLike,
        ys: ArrayLike,
        name: str = "",
        colour: Colour = None,
        *,
        dashed: bool = False,
    ) -> None:
        """Add a line through points, broken at NaN. With a `name` it is listed above the chart."""
        pen = self._pen(colour, 1.3 if dashed else 2, dashed)
        self.item.addItem(
            pg.PlotCurveItem(_floats(xs), _floats(ys), pen=pen, antialias=True, connect="finite")
        )
        if name:
            self._key.append((name, pen))
            self.describe(self._axes_shown, _KEY_HEIGHT)

    def band(self, xs: ArrayLike, low: ArrayLike, high: ArrayLike, colour: Colour = None) -> None:
        """Add a pale fill between two curves. `low` or `high` may be one number."""
        xs, low, high = np.broadcast_arrays(_floats(xs), _floats(low), _floats(high))
        edges = pg.PlotCurveItem(xs, low), pg.PlotCurveItem(xs, high)
        brush = translucent(colour or self.theme.accent, 0.14)
        self.item.addItem(pg.FillBetweenItem(*edges, brush=brush))

    def bars(
        self,
        xs: ArrayLike,
        heights: ArrayLike,
        width: ArrayLike = 0.8,
        colour: Colour = None,
        *,
        base: ArrayLike = 0.0,
    ) -> None:
        """Add bars centred on `xs`. To stack them, give the heights below as `base`."""
        brush = pg.mkBrush(colour or self.theme.accent)
        shape = {"x": xs, "height": heights, "width": width, "y0": base}
        places = {name: _floats(values) for name, values in shape.items()}
        self.item.addItem(pg.BarGraphItem(**places, brush=brush, pen=pg.mkPen(None)))

    def dots(self, xs: ArrayLike, ys: ArrayLike, colour: Colour = None, size: float = 7) -> None:
        """Add round markers of one colour, `size` pixels across."""
        brush = pg.mkBrush(colour or self.theme.accent)
        self.item.addItem(
            pg.ScatterPlotItem(_floats(xs), _floats(ys), size=size, brush=brush, pen=None)
        )

    def rule(self, x: float, text: str, colour: Colour) -> None:
        """Add a dashed upright line, with `text` near its foot."""
        self.item.addItem(pg.InfiniteLine(x, pen=self._pen(colour, 1, dashed=True)))
        self._captions.append((x, text))

    def drag_line(self, x: float, text: str = "") -> None:
        """Show the upright line that the user moves, or move it. A drag anywhere takes it."""
        if self._line is None:
            self._line = pg.InfiniteLine(pen=self._pen(self.theme.text, 1.5))
            self._line.addMarker("v", 1, 9)
            self.item.addItem(self._line)
        self._line.setValue(x)
        self._line_text = text
        self.viewport().update()

    def paint_inside(self, painter: QPainter) -> None:
        if (frame := self.frame) is None:
            return
        area = frame.rect
        labels = Labels()
        at = QPointF(area.left(), area.top() - _KEY_HEIGHT / 2)
        for name, pen in self._key:
            painter.setPen(pen)
            painter.drawLine(at, at + QPointF(20, 0))
            painter.drawText(at + QPointF(26, 4), name)
            at += QPointF(44 + self.fontMetrics().horizontalAdvance(name), 0)
        dragged = [(self._line.value(), self._line_text)] if self._line and self._line_text else []
        for x, text in dragged + self._captions:
            across = frame.point(x, 0).x()
            anchors = [QPointF(across, area.bottom() - up) for up in (2, 22, 42)]
            labels.add(Rank.DISTANCE, text, anchors, 2)
        if (readout := self.readout) and not self.exporting:
            point = frame.point(readout.x, readout.y)
            painter.setPen(QPen(QColor(self.theme.text), 1.3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(point, 4, 4)
            labels.add(Rank.HOVER, readout.text, [point], 6)
        labels.paint(painter, area, self.theme)

    def _units_at(self, event: QMouseEvent) -> tuple[float, float] | None:
        frame = self.frame
        at = event.position()
        return frame.to_units(at) if frame and frame.rect.contains(at) else None

    def _drag_to(self, x: float, gesture: object) -> None:
        if self._line and self.on_drag and (limits := self._limits):
            x = min(max(x, limits[0]), limits[1])
            self._line.setValue(x)
            self.on_drag(x, gesture)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and (at := self._units_at(event)):
            self._gesture = object()
            self._pressed = event.position()
            if not self.on_click:
                self._drag_to(at[0], self._gesture)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed and QLineF(self._pressed, event.position()).length() > 3:
            self._pressed = None
        if self._gesture and not self._pressed and (frame := self.frame):
            self._drag_to(frame.to_units(event.position())[0], self._gesture)
        at = self._units_at(event)
        self.readout = self.on_hover(*at) if at and self.on_hover else None
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed and self.on_click and (at := self._units_at(event)):
            self.on_click(*at)
        self._gesture = self._pressed = None

    def leaveEvent(self, event: QEvent) -> None:
        self.readout = None
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """An arrow moves the line by a step, or a hundredth of the axis; with Shift, by ten."""
        if self._line and self._axes_shown and (sign := _ARROWS.get(event.key())):
            axis = self._axes_shown[0]
            step = axis.step or (axis.high - axis.low) / 100
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                step *= 10
            self._drag_to(self._line.value() + sign * step, None)
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def _floats(values: ArrayLike) -> np.ndarray:
    return np.asarray(values, float)
