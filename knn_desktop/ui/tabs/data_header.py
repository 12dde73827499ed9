"""The Data tab's header has a small chart under each name."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView

from knn_desktop.app.analysis.colours import class_mark
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.controller.controller import Controller
from knn_desktop.core.targets import NO_CLASS
from knn_desktop.data.table.table import Table
from knn_desktop.ui.kit.marks import class_colour
from knn_desktop.ui.kit.theme import theme, translucent
from knn_desktop.util.arrays import Ints

_CHART = 16  # pixels


class ChartHeader(QHeaderView):
    """`column_at` gives the name of the table's column in a section, if it shows one."""

    def __init__(self, controller: Controller, column_at: Callable[[int], str | None]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._controller = controller
        self._column_at = column_at
        self._charts = controller.exploring.small_charts
        self.setDefaultAlignment(Qt.AlignmentFlag.AlignTop)
        self.setProperty("charts", True)
        controller.watch(
            lambda: (self._charts.value, controller.model and controller.model.marked),
            self.viewport().update,
        )

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.save()
        super().paintSection(painter, rect, section)
        painter.restore()
        box = QRectF(rect).adjusted(6, rect.height() - _CHART - 3, -6, -3)
        name = self._column_at(section)
        if self._charts.value and (profile := self._charts.value[1].get(name or "")):
            colours = bar_colours(self._controller.model, self._charts.value[0])
            _paint_bars(painter, box, profile.counts, colours)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        name = self._column_at(self.logicalIndexAt(at))
        is_on_chart = (
            at.y() > self.height() - _CHART - 4 and event.button() is Qt.MouseButton.LeftButton
        )
        if name and is_on_chart and self.cursor().shape() is not Qt.CursorShape.SplitHCursor:
            self._controller.show(profiled=name)
        else:
            super().mousePressEvent(event)


def bar_colours(model: Model | None, table: Table) -> list[QColor]:
    """Return a colour for each line of a profile's counts."""
    if not (table.target and table.target.levels):
        return [translucent(theme().accent, 0.7)]
    marks = [class_mark(model, name) if model else NO_CLASS for name in table.target.levels]
    return [class_colour(mark, theme()) for mark in (*marks, NO_CLASS)]


def _paint_bars(painter: QPainter, box: QRectF, counts: Ints, colours: Sequence[QColor]) -> None:
    if not counts.any():
        return
    width = min(box.width() / counts.shape[1], 22)
    tops = counts.cumsum(axis=0) * box.height() / counts.sum(axis=0).max()
    heights = np.diff(tops, axis=0, prepend=0)
    for line, bar in np.argwhere(heights > 0.15).tolist():
        part = QRectF(
            box.x() + bar * width,
            box.bottom() - tops[line, bar],
            width - (width > 4),
            heights[line, bar],
        )
        painter.fillRect(part, colours[line])
