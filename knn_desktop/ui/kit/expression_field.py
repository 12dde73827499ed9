"""This field completes an expression as it is typed, and selects the place of a fault."""

import re
from collections.abc import Callable

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from knn_desktop.data.expressions.editing import completions
from knn_desktop.data.expressions.syntax import ExpressionError
from knn_desktop.data.table.table import Table
from knn_desktop.ui.kit.widgets import describe, set_flag

_LAST_WORD = re.compile(r'(?:\[[^\]]*|"[^"]*|[^\W\d]\w*)$')


class ExpressionField(QLineEdit):
    def __init__(self, name: str, example: str, table: Callable[[], Table]) -> None:
        super().__init__(placeholderText=example)
        describe(self, name, 'As in a spreadsheet: age > 60 and [home town] = "Leeds"')
        self._table = table
        self._terms = QStringListModel(self)
        self.completions = QCompleter(self._terms, self)
        self.completions.setWidget(self)
        self.completions.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completions.activated.connect(self._complete)
        self.textEdited.connect(self._suggest)

    def _word(self) -> str:
        """Return what has been typed of a name or a text, before the cursor."""
        typed = self.text()[: self.cursorPosition()]
        if typed.count('"') % 2:
            return typed[typed.rindex('"') :]
        found = _LAST_WORD.search(typed.rpartition('"')[2])
        return found[0] if found else ""

    def _suggest(self) -> None:
        set_flag(self, "invalid", False)
        terms = completions(self._table(), self._word())
        self._terms.setStringList(terms)
        if terms:
            self.completions.complete()
        elif popup := self.completions.popup():
            popup.hide()

    def _complete(self, term: str) -> None:
        self.cursorBackward(True, len(self._word()))
        self.insert(term)
        if popup := self.completions.popup():
            popup.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completions.popup()
        accepts = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
        if popup and popup.isVisible() and accepts:
            if popup.currentIndex().isValid():
                event.ignore()  # The completer takes it.
                return
            popup.hide()
            if event.key() == Qt.Key.Key_Tab:
                self._complete(self._terms.stringList()[0])
                return
        super().keyPressEvent(event)

    def show_fault(self, error: Exception | None) -> None:
        set_flag(self, "invalid", error is not None)
        if isinstance(error, ExpressionError) and error.expression == self.text():
            self.setFocus()
            self.setSelection(error.start, error.stop - error.start)
