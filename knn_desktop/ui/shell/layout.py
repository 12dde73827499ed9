"""The layout places the plot, the tabs and the two panels, and keeps their sizes between runs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QSplitter, QWidget

from knn_desktop.ui.kit.preferences import Preferences

_DOCK_WIDTHS = 20, 27  # in widths of the letter m
_HEIGHTS = 6700, 3300  # of the plot and the tabs, in proportion


class WindowLayout:
    def __init__(
        self,
        window: QMainWindow,
        preferences: Preferences,
        plot: QWidget,
        tabs: QWidget,
        settings: QWidget,
        answer: QWidget,
    ) -> None:
        self._window = window
        self._preferences = preferences
        self.centre = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.centre.addWidget(plot)
        self.centre.addWidget(tabs)
        self._settings_dock = self._dock("Settings", settings, Qt.DockWidgetArea.LeftDockWidgetArea)
        self.answer_dock = self._dock("Answer", answer, Qt.DockWidgetArea.RightDockWidgetArea)

    def _dock(self, title: str, panel: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title)
        dock.setObjectName(title)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(panel)
        dock.hide()
        dock.toggleViewAction().setEnabled(False)
        self._window.addDockWidget(area, dock)
        return dock

    def restore(self) -> None:
        """Show the panels, at their saved sizes where there are any."""
        window = self._window
        saved = self._preferences.layout
        docks = [self._settings_dock, self.answer_dock]
        # The welcome view has just gone. Its width, if still counted, would widen the window.
        if pages := self.centre.parentWidget():
            pages.updateGeometry()
        if (central := window.centralWidget()) and (centre := central.layout()):
            centre.activate()
        for dock in docks:
            dock.show()
            dock.toggleViewAction().setEnabled(True)
        if not window.restoreState(saved("docks")):
            em = window.fontMetrics().horizontalAdvance("m")
            window.resizeDocks(docks, [em * w for w in _DOCK_WIDTHS], Qt.Orientation.Horizontal)
        if not self.centre.restoreState(saved("splitter")):
            self.centre.setSizes(_HEIGHTS)

    def save(self) -> None:
        settings = self._preferences.settings
        settings.setValue("docks", self._window.saveState())
        settings.setValue("splitter", self.centre.saveState())
