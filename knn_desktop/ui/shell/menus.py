"""The menu bar and the toolbar are built from the declared actions."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QToolButton

from knn_desktop.app.state.first_model import FirstModel
from knn_desktop.app.state.samples import SAMPLES
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.theme import CHOICES, icon
from knn_desktop.ui.kit.widgets import add_entry, add_ticked_entry
from knn_desktop.ui.shell.action_types import KEYBOARD, Action, Submenu
from knn_desktop.ui.shell.actions import MENUS, TOOLBAR

if TYPE_CHECKING:
    from knn_desktop.ui.shell.workspace import Workspace

_STEADY = "save", "undo", "redo"  # These are greyed, since hiding them would shift the toolbar.


def _plain(text: str) -> str:
    return text.replace("&", "").rstrip("…")


def _offer(made: QAction, action: Action, applies: bool) -> None:
    made.setVisible(applies or action.id in _STEADY)
    made.setEnabled(applies)


def _refill(menu: QMenu, fill: Callable[[QMenu], None]) -> None:
    menu.clear()
    fill(menu)


class Menus:
    def __init__(
        self,
        window: QMainWindow,
        preferences: Preferences,
        workspace: Callable[[], "Workspace"],
        choose_theme: Callable[[str], None],
    ) -> None:
        """The menus show before the workspace exists. Calling `workspace` builds it if need be."""
        self._window = window
        self._preferences = preferences
        self._workspace = workspace
        self._choose_theme = choose_theme
        self._declared: list[Action] = []
        self.actions: dict[str, QAction] = {}
        self.submenus: dict[str, QMenu] = {}
        fillers = {
            "recent": self._fill_recent,
            "samples": self._fill_samples,
            "add-as-row": self._fill_classes,
            "first-model": self._fill_first_models,
            "panels": self._fill_panels,
            "theme": self._fill_themes,
        }
        self._menus = [window.menuBar().addMenu(title) for title in MENUS]
        self._conditional: list[Submenu] = []
        for menu, entries in zip(self._menus, MENUS.values(), strict=True):
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                elif isinstance(entry, Action):
                    self._add_action(menu, entry)
                else:
                    self._add_submenu(menu, entry, fillers.get(entry.id))
        self._build_toolbar()
        self._hide_empty_menus()

    def _add_action(self, menu: QMenu, action: Action) -> None:
        self._declared.append(action)
        self.actions[action.id] = self._make(action)
        self.actions[action.id].setData(_plain(menu.title()))  # its heading in Shortcuts
        owner = self._window if action.place == KEYBOARD else self.submenus.get(action.place, menu)
        owner.addAction(self.actions[action.id])

    def _add_submenu(
        self, menu: QMenu, declared: Submenu, fill: Callable[[QMenu], None] | None
    ) -> None:
        submenu = self.submenus[declared.id] = QMenu(declared.text, self._window)
        menu.addMenu(submenu).setVisible(declared.enabled is None)
        if declared.enabled:
            self._conditional.append(declared)
        if fill:
            submenu.aboutToShow.connect(partial(_refill, submenu, fill))

    def _hide_empty_menus(self) -> None:
        for menu in self._menus:
            entries = (one for one in menu.actions() if not one.isSeparator())
            menu.menuAction().setVisible(any(one.isVisible() for one in entries))

    def _make(self, action: Action) -> QAction:
        made = QAction(action.text, self._window, checkable=action.checked is not None)
        made.setShortcuts([QKeySequence(key) for key in action.keys])
        _offer(made, action, action.enabled is None)
        made.setIconText(_plain(action.text))
        made.setToolTip(action.tip)
        made.setIconVisibleInMenu(False)
        if action.icon:
            made.setIcon(icon(action.icon))
        made.triggered.connect(lambda: action.run(self._workspace()))
        return made

    def _build_toolbar(self) -> None:
        self.toolbar = bar = self._window.addToolBar("Toolbar")
        bar.setObjectName("toolbar")
        bar.setMovable(False)
        bar.setIconSize(QSize(18, 18))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for group in TOOLBAR:
            if bar.actions():
                bar.addSeparator()
            for name in group:
                if name in self.actions:
                    bar.addAction(self.actions[name])
                else:
                    bar.addWidget(self._submenu_button(name))

    def _submenu_button(self, name: str) -> QToolButton:
        opener = QToolButton()
        opener.setText(_plain(self.submenus[name].title()))
        opener.setIcon(icon(name))
        opener.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        opener.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        opener.setMenu(self.submenus[name])
        return opener

    def follow(self, workspace: "Workspace") -> None:
        def state(action: Action) -> tuple[bool, bool]:
            enabled = not action.enabled or bool(action.enabled(workspace))
            return enabled, bool(action.checked and action.checked(workspace))

        def states() -> list[tuple[bool, bool]]:
            return [state(action) for action in self._declared]

        def submenus() -> dict[str, bool]:
            return {
                one.id: bool(one.enabled and one.enabled(workspace)) for one in self._conditional
            }

        def render() -> None:
            for action, (enabled, checked) in zip(self._declared, states(), strict=True):
                _offer(self.actions[action.id], action, enabled)
                self.actions[action.id].setChecked(checked)
            for name, applies in submenus().items():
                self.submenus[name].menuAction().setVisible(applies)
            self._hide_empty_menus()

        workspace.controller.watch(lambda: (states(), submenus()), render)

    def _fill_recent(self, menu: QMenu) -> None:
        for path in self._preferences.recent:
            add_entry(menu, str(path), partial(self._workspace().files.open, path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def _fill_samples(self, menu: QMenu) -> None:
        for sample in SAMPLES:
            add_entry(menu, sample.title, partial(self._workspace().files.open_sample, sample))

    def _fill_classes(self, menu: QMenu) -> None:
        controller = self._workspace().controller
        for name in controller.model.dataset.classes if controller.model else ():
            add_entry(menu, name, partial(controller.edits.add_query_as_row, name))

    def _fill_first_models(self, menu: QMenu) -> None:
        for choice in FirstModel:
            add_ticked_entry(
                menu,
                choice.value,
                partial(self._workspace().files.prefer, choice),
                choice is self._preferences.first_model,
            )

    def _fill_panels(self, menu: QMenu) -> None:
        for dock in self._window.findChildren(QDockWidget):
            menu.addAction(dock.toggleViewAction())

    def _fill_themes(self, menu: QMenu) -> None:
        for choice, text in CHOICES.items():
            add_ticked_entry(
                menu, text, partial(self._choose_theme, choice), choice == self._preferences.theme
            )
