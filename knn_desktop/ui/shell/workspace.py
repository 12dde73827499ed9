"""The workspace assembles everything that works on an open table around one controller."""

import gc
from collections.abc import Iterator, Mapping

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.runtime.jobs import Jobs
from knn_desktop.ui.commands.export import ExportCommands
from knn_desktop.ui.commands.files import FileCommands
from knn_desktop.ui.commands.recovery import Recovery
from knn_desktop.ui.kit.bridge import Bridge
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.panels.answer import AnswerPanel
from knn_desktop.ui.panels.filter_bar import StepCommands
from knn_desktop.ui.panels.question import Question, above_answer
from knn_desktop.ui.panels.settings import SettingsPanel
from knn_desktop.ui.plot.plot import Plot
from knn_desktop.ui.shell.banners import Banners
from knn_desktop.ui.shell.dialogs import Dialogs
from knn_desktop.ui.shell.layout import WindowLayout
from knn_desktop.ui.shell.status import Status
from knn_desktop.ui.tabs.tabs import Tabs


class Workspace:
    def __init__(
        self, window: QMainWindow, pages: QStackedWidget, bridge: Bridge, *, threads: bool
    ) -> None:
        """`pages` is the window's centre, which shows the welcome view until a table is open."""
        self.window = window
        self._pages = pages
        self._bridge = bridge
        self._threads = threads
        self.controller = Controller(Jobs(bridge.post if threads else None))

    def build(self, preferences: Preferences, actions: Mapping[str, QAction]) -> Iterator[None]:
        """Make the widgets. It yields between the slow ones, so that the window can respond."""
        window = self.window
        controller = self.controller
        bridge = self._bridge
        prompts = Prompts(window, controller, preferences)
        self.files = FileCommands(window, controller, prompts, preferences, bridge)
        self.recovery = Recovery(window, controller, self.files, preferences.recovery)
        self.dialogs = Dialogs(
            window, controller, self.files, prompts, preferences, actions.values()
        )
        yield
        self.plot = Plot(controller, actions, preferences)
        yield
        self.steps = StepCommands(controller)
        self.exports = ExportCommands(
            controller, prompts, self.files.editors, self.plot, bridge, threads=self._threads
        )
        self.tabs = Tabs(controller, prompts, self.files, self.exports, self.steps, preferences)
        yield
        self.settings = SettingsPanel(
            controller,
            self.dialogs.show_value_tables,
            self.dialogs.show_plan,
            self.dialogs.show_photo_model,
        )
        self.answer = AnswerPanel(controller, self.files.pictures.choose)
        self.question = Question(controller)
        side = above_answer(self.question, self.answer, controller)
        yield
        self.banners = Banners(controller, preferences.log, self.dialogs)
        self._layout = WindowLayout(window, preferences, self.plot, self.tabs, self.settings, side)
        self._pages.addWidget(self._layout.centre)
        window.setStatusBar(Status(controller, self.plot.hint))
        controller.watch(lambda: controller.history, self._opened)
        controller.watch(lambda: controller.is_asking, self._focus_plot)
        controller.watch(lambda: controller.view.compare, self._hide_answer_while_comparing)

    def _focus_plot(self) -> None:
        if self.controller.is_open:
            self.plot.setFocus()
        self.plot.canvas.pointer.by_keyboard = False  # Qt passes focus on as if by Tab.

    def _opened(self) -> None:
        if not self.controller.is_open:
            return
        page = self._pages.currentWidget()
        if page and page is not self._layout.centre:
            self._pages.removeWidget(page)
            self._layout.restore()
        if self.controller.view.compare:
            self._hide_answer_while_comparing()
        self._focus_plot()
        QTimer.singleShot(500, self.window, gc.collect)  # frees the previous table without delay

    def _hide_answer_while_comparing(self) -> None:
        """Hide the answer in Compare, whose plots need the width and have their own answers."""
        if self.controller.is_open:
            self._layout.answer_dock.setVisible(not self.controller.view.compare)

    def close(self) -> bool:
        """Return whether the window may close. If so, all work has been stopped."""
        if not (self.exports.may_close() and self.files.may_discard(then=self.window.close)):
            return False
        if self.controller.is_open:
            self.controller.show(compare=False)
            self._layout.save()
        self.exports.close()
        self.controller.close()
        self.recovery.close()
        return True
