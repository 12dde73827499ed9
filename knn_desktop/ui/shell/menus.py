"""The menu bar and the toolbar, built from the declared actions."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMenu, QToolButton

from knn_desktop.app.state.samples import SAMPLES
from knn_desktop.ui.kit.theme import CHOICES, icon
from knn_desktop.ui.kit.widgets import as_caption
from knn_desktop.ui.shell.actions import ACTIONS, MENUS, TOOLBAR, Action

if TYPE_CHECKING:
    from knn_desktop.ui.shell.window import MainWindow
    from knn_desktop.ui.shell.workspace import Workspace


def add_entry(menu: QMenu, text: str, run: Callable[[], object]) -> QAction:
    """A menu entry whose text may be the user's."""
    entry = menu.addAction(as_caption(text))
    entry.triggered.connect(lambda: run())
    return entry


def _refill(menu: QMenu, fill: Callable[[QMenu], None]) -> None:
    menu.clear()
    fill(menu)


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.actions = {action.name: self._make(action) for action in ACTIONS}
        fillers = {
            "Open recent": self._fill_recent,
            "Samples": self._fill_samples,
            "Add to the training rows as": self._fill_classes,
            "Panels": self._fill_panels,
            "Theme": self._fill_themes,
        }
        self.submenus: dict[str, QMenu] = {}
        for title, entries in MENUS.items():
            menu = window.menuBar().addMenu(title)
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                elif isinstance(entry, Action):
                    menu.addAction(self.actions[entry.name])
                else:
                    name = entry.replace("&", "")
                    submenu = self.submenus[name] = QMenu(entry, window)
                    menu.addMenu(submenu)
                    submenu.aboutToShow.connect(partial(_refill, submenu, fillers[name]))
        self._build_toolbar()

    def _make(self, action: Action) -> QAction:
        made = QAction(action.text, self._window, checkable=action.checked is not None)
        made.setShortcuts([QKeySequence(key) for key in action.keys])
        made.setEnabled(action.enabled is None)
        made.setToolTip(action.tip)
        made.setIconVisibleInMenu(False)
        if action.icon:
            made.setIcon(icon(action.icon))
        made.triggered.connect(lambda: action.run(self._window.workspace))
        return made

    def _build_toolbar(self) -> None:
        bar = self._window.addToolBar("Toolbar")
        bar.setObjectName("toolbar")
        bar.setMovable(False)
        bar.setIconSize(QSize(18, 18))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for name in TOOLBAR:
            if name is None:
                bar.addSeparator()
            elif name in self.actions:
                self.actions[name].setIconText(name)
                bar.addAction(self.actions[name])
            else:
                opener = QToolButton()
                opener.setText(name)
                opener.setIcon(icon(name.lower()))
                opener.setToolButtonStyle(bar.toolButtonStyle())
                opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
                opener.setFocusPolicy(Qt.FocusPolicy.NoFocus)
                opener.setMenu(self.submenus[name])
                bar.addWidget(opener)

    def follow(self, workspace: "Workspace") -> None:
        def states() -> list[tuple[bool, bool]]:
            return [
                (
                    not a.enabled or bool(a.enabled(workspace)),
                    bool(a.checked and a.checked(workspace)),
                )
                for a in ACTIONS
            ]

        def render() -> None:
            for made, (enabled, checked) in zip(self.actions.values(), states(), strict=True):
                made.setEnabled(enabled)
                made.setChecked(checked)

        workspace.controller.watch(states, render)

    def _fill_recent(self, menu: QMenu) -> None:
        for path in self._window.profile.recent:
            add_entry(menu, str(path), partial(self._window.open_path, path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def _fill_samples(self, menu: QMenu) -> None:
        for sample in SAMPLES:
            add_entry(menu, sample.title, partial(self._window.workspace.files.open_sample, sample))

    def _fill_classes(self, menu: QMenu) -> None:
        controller = self._window.workspace.controller
        if controller.model and controller.document.query:
            for name in controller.model.dataset.classes:
                add_entry(menu, name, partial(controller.edits.add_query_as_row, name))
        else:
            menu.addAction("Place a query first").setEnabled(False)

    def _fill_panels(self, menu: QMenu) -> None:
        for dock in self._window.findChildren(QDockWidget):
            menu.addAction(dock.toggleViewAction())

    def _fill_themes(self, menu: QMenu) -> None:
        for choice, text in CHOICES.items():
            entry = add_entry(menu, text, partial(self._window.choose_theme, choice))
            entry.setCheckable(True)
            entry.setChecked(choice == self._window.profile.theme)
