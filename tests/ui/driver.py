"""The driver uses a real window as a person does: with mouse events, keys and menus."""

import time

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from knn_desktop.app.state.samples import SAMPLES
from knn_desktop.app.state.tabs import Tab
from knn_desktop.ui.dialogs.plan import PlanDialog
from knn_desktop.ui.shell.window import MainWindow

LEFT = Qt.MouseButton.LeftButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
CTRL, ALT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier


class Driver:
    def __init__(self, preferences, threads=False):
        self.window = MainWindow(preferences, threads=threads)
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.window.activateWindow()
        self.workspace = self.window.workspace
        self.controller = self.workspace.controller
        self.canvas = self.workspace.plot.canvas
        self.settings, self.panel = self.workspace.settings, self.workspace.answer
        self.tabs = self.workspace.tabs
        self.settle()

    def settle(self, timeout=120):
        deadline, quiet = time.monotonic() + timeout, 0
        while quiet < 8:
            QApplication.processEvents()
            quiet = 0 if self.controller.jobs.running else quiet + 1
            if not quiet:
                time.sleep(0.002)
            assert time.monotonic() < deadline, [job.lane for job in self.controller.jobs.running]
        return self

    def close(self):
        """Close the window without being asked about unsaved work."""
        self.controller.saved = self.controller.history and self.controller.document
        self.window.close()
        self.window.deleteLater()

    def open(self, path, predict=True):
        """Open a file. If the window asks what to predict, take its first offer, or leave it."""
        self.controller.files.open(path)
        self.settle()
        if predict and self.controller.is_asking:
            self.take_first_offer()
        return self

    def take_first_offer(self):
        if buttons := list(self.workspace.question.buttons.values()):
            self.press(buttons[0])

    def sample(self, title):
        self.controller.files.open_sample(next(s for s in SAMPLES if s.title == title))
        return self.settle()

    def page(self, tab):
        return self.tabs.page(Tab(tab))

    def action(self, caption):
        return next(a for a in self.window.menus.actions.values() if a.iconText() == caption)

    def do(self, name):
        action = self.action(name)
        assert action.isEnabled(), name
        action.trigger()
        return self.settle()

    def keys(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
            self.settle()

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def choose(self, choice, text):
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(index := choice.findText(text), 0))
        assert index >= 0, text
        QTest.keyClick(choice.view(), Qt.Key.Key_Return)
        self.window.activateWindow()
        self.settle()

    def press(self, button, within=None):
        if isinstance(button, str):
            found = (within or self.window).findChildren(QAbstractButton)
            button = next(one for one in found if one.isVisible() and one.text().startswith(button))
        assert button.isEnabled() and button.isVisible()
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        self.settle()

    def pixel(self, x, y):
        return self.canvas.frame.point(x, y).toPoint()

    def click(self, x, y, modifier=PLAIN):
        self.click_pixel(self.pixel(x, y), modifier)

    def click_pixel(self, at, modifier=PLAIN):
        QTest.mouseClick(self.canvas.viewport(), LEFT, modifier, at)
        self.settle()

    def click_middle(self):
        self.click_pixel(self.canvas.frame.rect.center().toPoint())

    def _double_click(self, widget, at):
        # Through the window, where Qt makes the whole run of presses and releases.
        window = widget.window()
        QTest.mouseDClick(window.windowHandle(), LEFT, PLAIN, widget.mapTo(window, at))
        self.settle()

    def double_click(self, x, y):
        self._double_click(self.canvas.viewport(), self.pixel(x, y))

    def drag(self, start, end, modifier=PLAIN):
        view, start, end = self.canvas.viewport(), self.pixel(*start), self.pixel(*end)
        QTest.mousePress(view, LEFT, modifier, start)
        for share in np.linspace(0, 1, 5)[1:]:
            QTest.mouseMove(view, start + (end - start) * share)
        QTest.mouseRelease(view, LEFT, modifier, end)
        self.settle()

    def wheel(self, at, turns):
        at, phase = QPointF(at), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(
            at, at, QPoint(), QPoint(0, 120 * turns), Qt.NoButton, PLAIN, phase, False
        )
        QApplication.sendEvent(self.canvas.viewport(), event)

    @property
    def neighbours(self):
        return self.tabs.data.neighbours

    def _bring_up(self, grid):
        if grid is self.tabs.data.grid and self.neighbours.isVisible():
            self.press("All rows")

    def click_cell(self, grid, line, place=0, double=False):
        self._bring_up(grid)
        grid.scrollTo(index := grid.model().index(line, place))
        at = grid.visualRect(index).center()
        if double:
            self._double_click(grid.viewport(), at)
        else:
            QTest.mouseClick(grid.viewport(), LEFT, PLAIN, at)
            self.settle()

    def sort(self, grid, title):
        self._bring_up(grid)
        header = grid.horizontalHeader()
        left = header.sectionViewportPosition([field.title for field in grid.fields].index(title))
        QTest.mouseClick(header.viewport(), LEFT, PLAIN, QPoint(left + 12, 8))
        self.settle()

    @property
    def answer(self):
        return self.controller.results.answer

    @property
    def headline(self):
        return self.panel.brief.verdict.headline

    def show_plan(self):
        self.do("How it is tested")
        return self.window.findChild(PlanDialog)

    def show_page(self, page):
        bar = self.panel.pages.tabBar()
        at = next(at for at in range(bar.count()) if bar.tabText(at) == page)
        QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(at).center())
        return self.settle()

    @property
    def fields(self):
        return dict(self.controller.document.query.fields)

    @property
    def banners(self):
        return text_of(self.workspace.banners)


def text_of(widget):
    return "\n".join(one.text() for one in widget.findChildren(QLabel) if one.isVisible())


def case_text(grid, title):
    """Return what the line that is pinned above the neighbours shows under a title."""
    return grid.cell_of(-1, [field.title for field in grid.fields].index(title)).text


def column(grid, title):
    place = [field.title for field in grid.fields].index(title)
    return [grid.model().index(line, place).data() for line in range(grid.model().rowCount())]
