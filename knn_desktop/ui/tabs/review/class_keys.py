"""This strip has a button for each class, which names the class's key."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from knn_desktop.ui.kit.widgets import STRETCH, add_entry, button, empty, menu_button, row
from knn_desktop.util.text import shortened

_GAP = 3
_PADDING = 10
_NARROWEST = 26  # pixels
_MOST_BUTTONS = 36
_LONGEST_NAME = 18  # characters


class ClassKeys(QWidget):
    """The classes that do not fit are in a menu at the end."""

    def __init__(self, pick: Callable[[str], None]) -> None:
        super().__init__()
        self._pick = pick
        self._captions: dict[str, str] = {}
        self.buttons: dict[str, QPushButton] = {}
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.more = menu_button("More", self._menu, "The other classes, with their keys.")
        self.more.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._row = row(gap=_GAP)
        layout = row(self._row, self.more, STRETCH, gap=_GAP)
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def present(self, classes: Sequence[str], keys: Mapping[str, str]) -> None:
        self._captions = {name: _caption(name, keys.get(name)) for name in classes}
        empty(self._row)
        self.buttons = {}
        for name in classes[:_MOST_BUTTONS]:
            tip = f"Label the row “{name}”."
            if name in keys:
                tip += f" Its key is {keys[name].upper()}."
            made = button(self._captions[name], partial(self._pick, name), tip)
            made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            made.setStyleSheet("padding-left: 0; padding-right: 0;")
            made.setFixedWidth(
                max(self.fontMetrics().horizontalAdvance(made.text()) + _PADDING, _NARROWEST)
            )
            self.buttons[name] = made
            self._row.addWidget(made)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        needed = sum(one.width() + _GAP for one in self.buttons.values())
        all_fit = needed <= self.width() and len(self.buttons) == len(self._captions)
        room = self.width() - (0 if all_fit else self.more.sizeHint().width())
        for one in self.buttons.values():
            room -= one.width() + _GAP
            one.setVisible(room >= 0)
        self.more.setVisible(not all_fit)

    def _fill_menu(self) -> None:
        self._menu.clear()
        for name, caption in self._captions.items():
            if name not in self.buttons or self.buttons[name].isHidden():
                add_entry(self._menu, caption, partial(self._pick, name))


def _caption(name: str, key: str | None) -> str:
    short = shortened(name, _LONGEST_NAME)
    return short if key is None or key == name.lower() else f"{short} ({key.upper()})"
