"""Axes are in the file's own units: numbers in full, dates as dates, and levels by name."""

import datetime
import html
import math

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QApplication

from knn_desktop.app.analysis.plot.scene import Axis
from knn_desktop.app.state.view import Zoom
from knn_desktop.ui.kit.theme import Theme, theme
from knn_desktop.ui.plot.frame import Frame

_LONGEST_TICK = 120  # pixels
_LEFT, _RIGHT = 6, 14  # margins
_DAY_LIMITS = -719_000, 2_932_000  # the years 1 to 9999, in days since 1970


class PlainAxis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickLength=4, maxTickLevel=0, tickAlpha=255)
        self._axis = Axis("", 0, 1)
        self._metrics = QFontMetrics(QApplication.font())
        self._upright = side == "left"
        self._room = _LONGEST_TICK

    def describe(self, axis: Axis, theme: Theme) -> None:
        self._axis = axis
        self.picture = None
        self.setPen(theme.edge)
        self.setTextPen(theme.muted)
        title = self._metrics.elidedText(axis.title, Qt.TextElideMode.ElideMiddle, 320)
        self.setLabel(html.escape(title), color=theme.text)
        line = self._metrics.height()
        if self._upright:
            # A fixed width keeps the plot from shifting under the mouse as the ticks change.
            spacing = 10.0 ** math.floor(math.log10((axis.high - axis.low) / 20))
            texts = axis.ticks or self.tickStrings([axis.low, axis.high], 1, spacing)
            widest = max(map(self._metrics.horizontalAdvance, texts))
            self.setWidth(min(widest, _LONGEST_TICK) + line + 22)
        else:
            self.setHeight(2 * line + 14 if axis.title else line + 10)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        if not size or low == high:
            return []
        pixel = (high - low) / size
        if names := self._axis.ticks:
            least = self._metrics.height() + 2 if self._upright else 28
            every = math.ceil(least * pixel)
            self._room = _LONGEST_TICK if self._upright else int(every / pixel) - 6
            return [(every, [at for at in range(0, len(names), every) if low <= at <= high])]
        least_across = 110 if self._axis.is_date else 62
        least = 30 if self._upright else least_across
        rough = max(least * pixel, self._axis.step if self._axis.step >= 1 else 0)
        decade = 10.0 ** math.floor(math.log10(rough))
        spacing = next(decade * by for by in (1, 2, 5, 10) if decade * by >= rough)
        steps = range(math.ceil(low / spacing), math.floor(high / spacing) + 1)
        return [(spacing, [step * spacing for step in steps])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if names := self._axis.ticks:
            elide = Qt.TextElideMode.ElideRight
            return [self._metrics.elidedText(names[int(at)], elide, self._room) for at in values]
        if self._axis.is_date:
            return [_date(value, spacing) for value in values]
        decimals = max(0, -math.floor(math.log10(spacing) + 1e-9))
        if decimals > 8 or spacing >= 1e12:
            return [f"{value:.6g}" for value in values]
        marks = "," if max(map(abs, values), default=0) >= 1e4 else ""  # but not in years
        return [f"{value:{marks}.{decimals}f}" for value in values]


class AxesView(pg.GraphicsView):  # type: ignore[misc]
    """This is a pair of axes. What stands between them is painted by `paint_inside`, in pixels."""

    def __init__(self, name: str, fixed_theme: Theme | None = None) -> None:
        super().__init__()
        self.exporting = False
        self._fixed_theme = fixed_theme
        self._top_margin = 0.0
        self._side_margin = 0
        self._axes = PlainAxis("bottom"), PlainAxis("left")
        self.item = pg.PlotItem(axisItems={a.orientation: a for a in self._axes}, enableMenu=False)
        self.item.hideButtons()
        self.item.disableAutoRange()
        self.item.vb.setMouseEnabled(False, False)
        for axis in self._axes:
            axis.unlinkFromView()
        self.setCentralItem(self.item)
        self.setAcceptDrops(False)
        self.setMinimumSize(160, 110)
        self.setAccessibleName(name)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)

    @property
    def theme(self) -> Theme:
        return self._fixed_theme or theme()

    def describe(self, axes: tuple[Axis, Axis] | None, top_margin: float) -> None:
        self.setBackground(self.theme.surface)
        self.item.setVisible(axes is not None)
        for item, axis in zip(self._axes, axes or (), strict=False):
            item.describe(axis, self.theme)
        self._top_margin = top_margin
        self._lay_out()

    def show_axes(self, are_shown: bool) -> None:
        for axis in self._axes:
            self.item.showAxis(axis.orientation, are_shown)

    @property
    def widest_frame(self) -> float:
        """Return the pixels that there is room for between the axes."""
        return float(self.width() - _LEFT - _RIGHT - self._axes[1].geometry().width())

    def narrow_by(self, pixels: int) -> None:
        """Leave this much more room on either side of the axes."""
        self._side_margin = pixels
        self._lay_out()

    def _lay_out(self) -> None:
        side = self._side_margin
        self.item.layout.setContentsMargins(_LEFT + side, self._top_margin, _RIGHT + side, 5)
        self.item.layout.activate()
        self.viewport().update()

    def hide_y_axis(self) -> None:
        """Hide the y axis of a view that stands to the right of another with the same axes."""
        self.item.layout.removeItem(self._axes[1])
        self._axes[1].setOpacity(0)

    def show_range(self, zoom: Zoom) -> None:
        self._axes[0].setRange(*zoom[:2])
        self._axes[1].setRange(*zoom[2:])
        self.viewport().update()

    def frame_for(self, zoom: Zoom) -> Frame | None:
        left, top, width, height = self.item.vb.geometry().getRect()
        if min(width, height) < 2:
            return None
        return Frame(zoom, left, top, width, height, self.devicePixelRatioF())

    def paint_inside(self, painter: QPainter) -> None:
        raise NotImplementedError

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.paint_inside(painter)

    def export(self, painter: QPainter) -> None:
        """Paint the view elsewhere, as shapes where it can."""
        whole = QRectF(self.rect())
        self.exporting = True
        try:
            painter.fillRect(whole, QColor(self.theme.surface))
            self.scene().render(painter, whole, whole)
            self.drawForeground(painter, whole)
        finally:
            self.exporting = False


def _date(days: float, spacing: float) -> str:
    days = min(max(days, _DAY_LIMITS[0]), _DAY_LIMITS[1])
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(days)
    return moment.strftime("%Y-%m-%d" if spacing >= 1 else "%d %b %H:%M")
