"""This page offers the blank rows one at a time, to be labelled by keyboard."""

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QCompleter, QLineEdit, QTabBar, QWidget

from knn_desktop.app.analysis.labelling.offers import SURE
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.commands.export import ExportCommands
from knn_desktop.ui.kit.widgets import (
    OneLine,
    SharedUndo,
    as_caption,
    button,
    column,
    describe,
    link,
    row,
)
from knn_desktop.ui.tabs.review.class_keys import ClassKeys
from knn_desktop.ui.tabs.review.offered_row import OfferedRow
from knn_desktop.util.text import shortened

_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter
_COMMAND = (
    Qt.KeyboardModifier.ControlModifier
    | Qt.KeyboardModifier.AltModifier
    | Qt.KeyboardModifier.MetaModifier
)
_LONGEST_SUGGESTION = 14  # characters
_BOLD = 1.15  # times the width of plain text


class LabellingPage(QWidget):
    def __init__(self, controller: Controller, exports: ExportCommands) -> None:
        super().__init__()
        self._controller = controller
        self._labelling = labelling = controller.labelling
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        describe(self, "Label the rest")
        self.suggestion = button(
            "", self._take_suggestion, "Enter takes the suggestion.", "primary"
        )
        self.suggestion.setStyleSheet("padding-left: 0; padding-right: 0;")
        self.classes = ClassKeys(self._label)
        self.field = QLineEdit()
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("Its value") + 22)
        self._names = QStringListModel(self)
        self._completer = QCompleter(self._names, self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.field.setCompleter(self._completer)
        self.field.installEventFilter(SharedUndo(self))
        self.field.installEventFilter(self)
        self.skip = link("", self._skip, "Leave this row blank, and go on to the next.")
        self.offered = OfferedRow(controller, self._show_suggestion)
        self.status = OneLine("muted")
        self.accept = link(
            f"Accept all above {SURE:.0%}",
            labelling.accept_sure,
            "Let the model label the rows of which it is that sure. Those labels are marked as "
            "its own: they do not vote, and never count as truth.",
        )
        self.take_back = link("Take back", labelling.take_back, "Remove the model's labels.")
        export = link("Export…", exports.export_table, "Write the table with its labels.")
        for one in self.suggestion, self.skip:
            one.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for one in self.accept, self.take_back, export:
            one.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        top = row(self.suggestion, (self.classes, 1), self.field, gap=4)
        bottom = row((self.status, 1), self.skip, self.take_back, self.accept, export, gap=2)
        self.setLayout(column(top, (self.offered, 1), bottom, gap=3))
        controller.watch(lambda: (labelling.classes, self._estimates), self._show_classes)
        controller.watch(lambda: labelling.row, self.field.clear)
        controller.watch(self._progress, self._show_progress)

    @property
    def _estimates(self) -> bool:
        return self._controller.is_open and self._controller.document.table.estimates

    def showEvent(self, event: QShowEvent) -> None:
        if not isinstance(QApplication.focusWidget(), QTabBar):  # Arrows may be passing through.
            QTimer.singleShot(0, self, self._take_focus)

    def _take_focus(self) -> None:
        if self.isVisible():
            self.setFocus()

    def event(self, event: QEvent) -> bool:
        # A slip onto Delete would remove the open case.
        is_shortcut = event.type() is QEvent.Type.ShortcutOverride
        if is_shortcut and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Delete:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat() or event.modifiers() & _COMMAND or not self.hasFocus():
            event.ignore()
        elif event.key() in _ENTER:
            self._take_suggestion()
        elif event.key() == Qt.Key.Key_Space:
            self._skip()
        elif event.text() == "+":
            self.field.setFocus()
        elif name := self._labelling.class_for(event.text()):
            self._label(name)
        else:
            event.ignore()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Handle the field's Enter, Escape, and Space while it is empty."""
        if not isinstance(event, QKeyEvent):
            return False
        is_press = event.type() is QEvent.Type.KeyPress and not event.isAutoRepeat()
        if event.key() in _ENTER:
            action = self._take_typed
        elif event.key() == Qt.Key.Key_Escape:
            action = self._leave_field
        elif event.key() == Qt.Key.Key_Space and not self.field.text():
            action = self._skip
        else:
            return False
        event.accept()
        if is_press:
            action()
        return True

    def _leave_field(self) -> None:
        self.field.clear()
        self.setFocus()

    def _take_typed(self) -> None:
        typed = self.field.text().strip()
        classes = self._labelling.classes
        if typed not in classes:  # Another letter case is a slip, and not a new class.
            typed = next((name for name in classes if name.casefold() == typed.casefold()), typed)
        self._label(typed)

    def _take_suggestion(self) -> None:
        if self._labelling.row is None:
            self._labelling.offer()
        elif (seen := self.offered.seen) and seen.likeliest:
            self._label(seen.likeliest)

    def _label(self, text: str) -> None:
        seen = self.offered.seen
        if seen and seen.query.row is not None:
            self._labelling.label(seen.query.row, text)
            self.setFocus()

    def _skip(self) -> None:
        if self._labelling.row is None or self.offered.seen:
            self._labelling.skip()
        self.setFocus()

    def _show_classes(self) -> None:
        classes = self._labelling.classes
        self.classes.present(classes, self._labelling.keys)
        self._names.setStringList(list(classes))
        if self._estimates:
            self.field.setPlaceholderText("Its value")
            describe(self.field, "The row's value", "Type the true value, and press Enter.")
        else:
            self.field.setPlaceholderText("New (+)")
            describe(self.field, "New class", "Press +, type a class, and press Enter.")
        had_focus = self.hasFocus()
        # A number is always typed. An estimate is no measurement, so no key accepts it.
        self.setFocusProxy(self.field if self._estimates else None)  # type: ignore[arg-type]
        if had_focus:
            self.setFocus()

    def _show_suggestion(self) -> None:
        answer = self.offered.answer
        if answer is None and self._controller.model and self._labelling.row is not None:
            return  # The next row's is a moment away.
        name = answer.likeliest if answer and self._labelling.row is not None else None
        self.suggestion.setVisible(name is not None)
        self.suggestion.setAccessibleName(f"Suggested: {name}")
        # Every suggestion gets the same width, so that the classes' buttons keep their places.
        names = (shortened(one, _LONGEST_SUGGESTION) for one in self._labelling.classes)
        widest = max(map(self.fontMetrics().horizontalAdvance, names), default=0)
        key = " (Enter)" if widest < self.fontMetrics().horizontalAdvance("mmmm") else " ↵"
        self.suggestion.setText(as_caption(shortened(name or "", _LONGEST_SUGGESTION) + key))
        width = widest + self.fontMetrics().horizontalAdvance(key)
        self.suggestion.setFixedWidth(int(_BOLD * width) + 14)

    def _progress(self) -> object:
        controller = self._controller
        if not self._labelling.is_showing:
            return None
        return controller.model, self._labelling.row, self._advice

    @property
    def _advice(self) -> str:
        """Say what the row on offer needs, beyond what the buttons say."""
        controller = self._controller
        held = self.offered.table.held
        if self._labelling.row is None or controller.model is None:
            return ""
        if self._estimates:
            return f"The estimate is {held.text}." if held and held.text else "Type its value."
        if len(self._labelling.classes) < 2:
            return "Press its digit, or + to type its class."
        latest = controller.results.shown_answer if controller.results.answers.current else None
        if held and latest and latest.likeliest not in (None, held.likeliest):
            return f"The model now says “{latest.likeliest}”."
        return ""

    def _show_progress(self) -> None:
        model = self._controller.model
        if not (model and self._labelling.is_showing):
            return
        own = self._labelling.row
        left = len(self._labelling.blank)
        by_model = len(self._controller.document.by_model)
        parts = [
            "" if own is None else f"Row {own + 1:,}.",
            self._advice,
            f"{left:,} to go." if left else "Every row has a label.",
        ]
        self.status.setText(" ".join(filter(None, parts)))
        self.skip.setText("Next row (Space)" if own is None else "Skip (Space)")
        self.skip.setAccessibleName(self.skip.text())
        self.skip.setVisible(bool(left))
        self.classes.setEnabled(own is not None)
        self.field.setReadOnly(own is None)
        self.accept.setVisible(bool(left) and model.has_chances)
        self.take_back.setText(f"Take back {by_model:,} accepted")
        self.take_back.setVisible(bool(by_model))
