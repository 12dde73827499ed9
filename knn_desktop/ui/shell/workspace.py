"""Everything that works on an open table, assembled around one controller."""

import gc
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDockWidget, QSplitter, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.runtime.jobs import Jobs
from knn_desktop.app.state.history import History
from knn_desktop.app.state.tabs import Tab
from knn_desktop.app.state.view import Selection
from knn_desktop.ui.commands.export import ExportCommands
from knn_desktop.ui.commands.files import FileCommands
from knn_desktop.ui.commands.recovery import Recovery
from knn_desktop.ui.dialogs.help import HelpDialog
from knn_desktop.ui.dialogs.importing import ImportDialog
from knn_desktop.ui.dialogs.value_tables import ValueTablesDialog
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.panels.answer import AnswerPanel
from knn_desktop.ui.panels.settings import SettingsPanel
from knn_desktop.ui.plot.plot import Plot
from knn_desktop.ui.shell.banners import Banners
from knn_desktop.ui.shell.status import Status
from knn_desktop.ui.tabs.tabs import Tabs

if TYPE_CHECKING:
    from knn_desktop.ui.shell.window import MainWindow

_DOCK_WIDTHS = 20, 29  # in widths of the letter m
_STUDY_SHARE = 0.46  # of the height, at least, for a tab other than Data


class Workspace:
    window: "MainWindow"
    controller: Controller
    files: FileCommands
    plot: Plot
    sharing: ExportCommands
    tabs: Tabs
    settings: SettingsPanel
    answer: AnswerPanel

    def __init__(self, window: "MainWindow") -> None:
        self.window = window
        self.controller = controller = Controller(Jobs(window.post))
        prompts = Prompts(window, controller)
        self.files = FileCommands(window, controller, prompts)
        self.recovery = Recovery(window, controller, self.files)
        self.plot = Plot(controller, window.menus.actions)
        self.sharing = ExportCommands(window, controller, prompts, self.plot)
        self.tabs = Tabs(controller, prompts, self.sharing)
        self.settings = SettingsPanel(controller, self.show_value_tables)
        self.answer = AnswerPanel(controller)
        self.banners = Banners(controller, window.profile, self.show_import)
        self._dialogs: dict[type, QDialog] = {}

        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.addWidget(self.plot)
        self._splitter.addWidget(self.tabs)
        self._splitter.setStretchFactor(0, 1)
        self._data_sizes: list[int] = []
        window.pages.addWidget(self._splitter)
        window.centre.insertWidget(0, self.banners)
        window.setStatusBar(Status(controller))
        self._docks = [
            self._dock("Settings", self.settings, Qt.DockWidgetArea.LeftDockWidgetArea),
            self._dock("Answer", self.answer, Qt.DockWidgetArea.RightDockWidgetArea),
        ]
        window.menus.follow(self)
        controller.watch(lambda: controller.history, self._opened)
        controller.watch(lambda: controller.view.tab is Tab.DATA, self._make_room)
        controller.watch(lambda: controller.view.compare, self._clear_for_compare)
        controller.refresh()

    def _dock(self, title: str, panel: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title)
        dock.setObjectName(title)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(panel)
        dock.hide()
        dock.toggleViewAction().setEnabled(False)
        self.window.addDockWidget(area, dock)
        return dock

    def _opened(self) -> None:
        window = self.window
        if not self.controller.is_open:
            return
        if window.pages.currentWidget() is window.welcome:
            window.pages.setCurrentWidget(self._splitter)
            window.pages.removeWidget(window.welcome)
            for dock in self._docks:
                dock.show()
                dock.toggleViewAction().setEnabled(True)
            if not window.restoreState(window.remembered("docks")):
                em = window.fontMetrics().horizontalAdvance("m")
                window.resizeDocks(
                    self._docks, [em * w for w in _DOCK_WIDTHS], Qt.Orientation.Horizontal
                )
            self.answer.splitter.restoreState(window.remembered("answer"))
            if not self._splitter.restoreState(window.remembered("splitter")):
                self._splitter.setSizes([window.height(), 10 * window.fontMetrics().height() + 46])
        if self.controller.view.compare:
            self._clear_for_compare()
        self.plot.setFocus()
        QTimer.singleShot(500, window, gc.collect)  # frees the previous table without delay

    def _make_room(self) -> None:
        """The studies need more height than the table does. Going back to Data returns it."""
        sizes = self._splitter.sizes()
        if self.controller.view.tab is not Tab.DATA:
            self._data_sizes = sizes
            lower = max(sizes[1], round(sum(sizes) * _STUDY_SHARE))
            self._splitter.setSizes([sum(sizes) - lower, lower])
        elif self._data_sizes:
            self._splitter.setSizes(self._data_sizes)

    def _clear_for_compare(self) -> None:
        """Three plots need the width, and the answer shown would belong to none of them."""
        if self.controller.is_open:
            self._docks[1].setVisible(not self.controller.view.compare)

    @property
    def can_undo(self) -> bool:
        return bool(self.controller.history and self.controller.history.can_undo)

    @property
    def can_redo(self) -> bool:
        return bool(self.controller.history and self.controller.history.can_redo)

    def undo(self) -> None:
        self.controller.move_in_history(History.undo)

    def redo(self) -> None:
        self.controller.move_in_history(History.redo)

    def select_nothing(self) -> None:
        self.controller.show(selection=Selection())

    def _dialog(self, kind: type, *arguments: object) -> QDialog:
        if kind not in self._dialogs:
            self._dialogs[kind] = kind(self.window, *arguments)
        dialog = self._dialogs[kind]
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()
        self.controller.refresh()
        return dialog

    def show_import(self) -> None:
        self._dialog(ImportDialog, self.controller, self.files)

    def show_value_tables(self) -> None:
        self._dialog(ValueTablesDialog, self.controller)

    def show_help(self, page: int) -> None:
        dialog = self._dialog(HelpDialog, self.window.profile)
        assert isinstance(dialog, HelpDialog)
        dialog.pages.setCurrentIndex(page)

    def close(self) -> bool:
        """Whether the window may close. If so, all work has been stopped."""
        if not (self.sharing.may_stop() and self.files.may_discard(then=self.window.close)):
            return False
        if self.controller.is_open:
            self.controller.show(tab=Tab.DATA, compare=False)
            self.window.profile.settings.setValue("docks", self.window.saveState())
            self.window.profile.settings.setValue("splitter", self._splitter.saveState())
            self.window.profile.settings.setValue("answer", self.answer.splitter.saveState())
        self.sharing.close()
        self.controller.close()
        self.recovery.close()
        return True
