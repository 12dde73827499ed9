"""The window has two kinds of page: one of buttons, and those that are listed at the side."""

from collections.abc import Callable, Collection, Mapping
from enum import StrEnum
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from knn_desktop.ui.kit.widgets import STRETCH, column, row, toggle

Page = TypeVar("Page", bound=StrEnum)


class PageOfButtons(QWidget):
    """Enter presses the focused button here, which Qt otherwise does only in a dialog."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused = self.focusWidget()
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and isinstance(focused, QPushButton):
            focused.click()
        else:
            super().keyPressEvent(event)


class SidePages(QWidget, Generic[Page]):
    """The list stands at the side, which leaves a low panel its whole height.

    `pick` is called with a page's id when the user chooses it.
    """

    def __init__(
        self, pages: Mapping[Page, tuple[str, QWidget]], pick: Callable[[Page], object]
    ) -> None:
        super().__init__()
        self._pages = {name: page for name, (_, page) in pages.items()}
        self._stack = QStackedWidget()
        self.buttons = {
            name: toggle(title, partial(pick, name), role="page")
            for name, (title, _) in pages.items()
        }
        for name, page in self._pages.items():
            self._stack.addWidget(page)
            self.buttons[name].setAutoExclusive(True)
        self.setLayout(
            row(column(*self.buttons.values(), STRETCH, gap=1), (self._stack, 1), margin=6, gap=10)
        )

    def present(self, current: Page, hidden: Collection[Page] = ()) -> None:
        if current in hidden:
            current = next(iter(self._pages))
        for name, opener in self.buttons.items():
            opener.setVisible(name not in hidden)
        self.buttons[current].setChecked(True)
        self._stack.setCurrentWidget(self._pages[current])
        page = self._pages[current]
        self.setFocusProxy(page if page.focusProxy() else self.buttons[current])
