"""This page of the Predictions tab lists the shifted columns, and charts the chosen one."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QListWidget, QWidget

from knn_desktop.app.analysis.drift.columns import Drift
from knn_desktop.ui.kit.widgets import row
from knn_desktop.ui.plot.charts.shift import ShiftChart

_MARGINS = 28  # pixels beside a line's text, with room for a scroll bar


class ShiftsPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._drift: Drift | None = None
        self.list = QListWidget()
        self.list.setAccessibleName("Shifted columns")
        self.list.setWordWrap(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSpacing(1)
        self.list.currentRowChanged.connect(lambda _: self._plot())
        self.before = ShiftChart(is_later=False)
        self.after = ShiftChart(is_later=True)
        self._charts = row(self.before, self.after, gap=0)
        self.setLayout(row((self.list, 3), (self._charts, 5), gap=4))
        self.setFocusProxy(self.list)

    def present(self, drift: Drift | None) -> None:
        """Show a file's shifts. The chosen column stays chosen if it is among them."""
        line = self.list.currentRow()
        chosen = self._drift.columns[line].name if self._drift and line >= 0 else None
        self._drift = None
        self.list.clear()
        self._drift = drift
        if drift and drift.columns:
            names = [column.name for column in drift.columns]
            self.list.addItems([" ".join(column.text.split()) for column in drift.columns])
            self.list.setCurrentRow(names.index(chosen) if chosen and chosen in names else 0)
            self._fit_lines()

    def _fit_lines(self) -> None:
        """Make room for every word. Qt's own heights overlook the padding, and lose last lines."""
        width = self.list.maximumViewportSize().width() - _MARGINS
        for item in map(self.list.item, range(self.list.count())):
            box = self.fontMetrics().boundingRect(
                0, 0, width, 0, Qt.TextFlag.TextWordWrap, item.text()
            )
            item.setSizeHint(QSize(width, box.height() + 6))

    def _plot(self) -> None:
        line = self.list.currentRow()
        if self._drift and line >= 0:
            bars = self._drift.columns[line].bars
            self.before.plot(bars, self._drift.table_name)
            self.after.plot(bars, self._drift.file_name)
            self._even_out()

    def _even_out(self) -> None:
        """Give both charts the same scale, although only the first has the upright axis."""
        axis = self.before.axis_width
        each = max(1, (self.width() * 5 // 8 - axis) // 2)
        self._charts.setStretch(0, each + axis)
        self._charts.setStretch(1, each)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_lines()
        self._even_out()
