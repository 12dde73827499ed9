"""These small widgets and layouts all have plain text, tooltips and accessible names."""

import html
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QMimeData, QObject, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QFont,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from knn_desktop.ui.kit.theme import icon

STRETCH = None
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""An item of a layout is a widget or layout, one with its stretch factor, or STRETCH."""


def as_tooltip(*lines: str) -> str:
    """Return the lines as escaped HTML, since Qt would otherwise guess whether they are HTML."""
    text = "<br>".join(html.escape(line) for line in lines if line)
    return f"<qt>{text}</qt>" if text else ""


def as_caption(text: str) -> str:
    """Escape ampersands, which buttons, menus and tabs read as a shortcut's mark."""
    return " ".join(text.split()).replace("&", "&&")


def describe(widget: QWidget, name: str, tip: str = "") -> None:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(as_tooltip(tip))


def set_flag(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def bold(font: QFont, scale: float) -> QFont:
    made = QFont(font)
    made.setPointSizeF(font.pointSizeF() * scale)
    made.setWeight(QFont.Weight.DemiBold)
    return made


def label(text: str = "", role: str = "", *, wrap: bool = False, scale: float = 1) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if wrap:  # one very long word must not widen the panel
        policy = made.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        made.setSizePolicy(policy)
    if scale != 1:
        made.setFont(bold(made.font(), scale))
    return made


def show_text(widget: QLabel, text: str) -> None:
    """Set a label that takes no room while it is empty."""
    widget.setText(text)
    widget.setVisible(bool(text))


def button(text: str, run: Callable[[], object], tip: str = "", role: str = "") -> QPushButton:
    made = QPushButton(as_caption(text), autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda: run())
    describe(made, text, tip)
    return made


def link(text: str, run: Callable[[], object], tip: str = "") -> QPushButton:
    return button(text, run, tip, "link")


def muted_label(text: str = "") -> QLabel:
    """Make a label for secondary text, which is muted and wraps."""
    return label(text, "muted", wrap=True)


def icon_button(name: str, tip: str, run: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(name))
    made.clicked.connect(lambda: run())
    describe(made, tip, tip)
    return made


def add_entry(menu: QMenu, text: str, run: Callable[[], object]) -> QAction:
    """Add a menu entry whose text may be the user's."""
    entry = menu.addAction(as_caption(text))
    entry.triggered.connect(lambda: run())
    return entry


def add_ticked_entry(menu: QMenu, text: str, run: Callable[[], object], is_ticked: bool) -> None:
    entry = add_entry(menu, text, run)
    entry.setCheckable(True)
    entry.setChecked(is_ticked)


def switch(text: str, run: Callable[[bool], object], tip: str = "") -> QCheckBox:
    """Make a check box. `run` is called when the user toggles it, and not by `setChecked`."""
    made = QCheckBox(text)
    made.clicked.connect(lambda: run(made.isChecked()))
    describe(made, text, tip)
    return made


class Choice(QComboBox):
    """This lists values. `pick` is called when the user chooses one, and not by `show_value`."""

    def __init__(
        self,
        name: str,
        pick: Callable[[Any], object],
        options: Mapping[Any, str] | None = None,
        tip: str = "",
    ) -> None:
        super().__init__(maxVisibleItems=20, minimumContentsLength=6)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setIconSize(QSize(0, 0))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._options: list[tuple[Any, str]] = []
        self.activated.connect(lambda: pick(self.value))
        describe(self, name, tip)
        if options:
            self.offer(options)
            self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents)

    def offer(self, options: Mapping[Any, str]) -> None:
        if list(options.items()) != self._options:
            self._options = list(options.items())
            self.clear()
            self.addItems(list(options.values()))

    def set_tips(self, tips: Mapping[Any, str]) -> None:
        """Give the offered values their tooltips."""
        for at, (value, _) in enumerate(self._options):
            self.setItemData(at, as_tooltip(tips.get(value, "")), Qt.ItemDataRole.ToolTipRole)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def show_value(self, value: object) -> None:
        values = [option for option, _ in self._options]
        self.setCurrentIndex(values.index(value) if value in values else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change a setting


class NumberBox(QDoubleSpinBox):
    """`change` is called on Enter, on leaving or on an arrow, and not by `show_value`."""

    def __init__(
        self,
        name: str,
        change: Callable[[float], object],
        limits: tuple[float, float],
        decimals: int = 0,
        tip: str = "",
    ) -> None:
        super().__init__(decimals=decimals)
        self.setKeyboardTracking(False)
        self.setRange(*limits)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("000000") + 30)
        self.valueChanged.connect(change)
        self.installEventFilter(SharedUndo(self))
        describe(self, name, tip)

    def show_value(self, value: float, most: float | None = None) -> None:
        self.blockSignals(True)
        self.setMaximum(self.maximum() if most is None else most)
        self.setValue(value)
        self.blockSignals(False)


class SharedUndo(QObject):
    """This makes Undo in a field undo the document, and not just the field's own text."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            keys = QKeySequence.StandardKey
            return event.matches(keys.Undo) or event.matches(keys.Redo)
        return False


def _box(
    direction: QBoxLayout.Direction, items: tuple[Item, ...], margin: int, gap: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(gap)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def row(*items: Item, margin: int = 0, gap: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, gap)


def column(*items: Item, margin: int = 0, gap: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, gap)


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def keep_room_when_hidden(widget: QWidget) -> None:
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


def empty(layout: QLayout) -> None:
    """Remove a layout's widgets."""
    while layout.count() and (item := layout.takeAt(0)):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class OneLine(QLabel):
    """This label ends in an ellipsis where its text does not fit. The tooltip then has it all."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.contentsRect()
        text = " ".join(self.text().split())
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
        self.setToolTip(as_tooltip("" if shown == text else text))
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)


def toggle(text: str, run: Callable[[], object], tip: str = "", role: str = "") -> QPushButton:
    """Make a button that shows a state. `run` is called on a click, and not by `setChecked`."""
    made = button(text, run, tip, role)
    made.setCheckable(True)
    return made


def menu_button(text: str, menu: QMenu, tip: str) -> QPushButton:
    made = button(text, lambda: None, tip, "menu")
    made.setMenu(menu)
    return made


def inset(widget: QWidget, left: int, top: int, right: int, bottom: int) -> QWidget:
    widget.setContentsMargins(left, top, right, bottom)
    return widget


def close_row(dialog: QDialog, *others: QWidget) -> QBoxLayout:
    """Make a dialog's last row, with Close on the right of any other buttons."""
    return row(*others, STRETCH, button("Close", dialog.close))


def local_files(data: QMimeData) -> list[Path]:
    """Return the files that were dropped or pasted."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def raise_dialog(dialog: QDialog) -> None:
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
