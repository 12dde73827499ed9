"""This module applies what is still being typed, so that a command works on what the user sees."""

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QDialog,
    QLineEdit,
    QWidget,
)

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.runtime.jobs import Lane

_Flag = QEventLoop.ProcessEventsFlag


class OpenEditors:
    """Only the field with the focus can be open, since leaving one finishes or abandons it."""

    def __init__(self, window: QWidget, controller: Controller) -> None:
        self._window = window
        self._controller = controller

    def commit(self) -> bool:
        """Apply the open editor, and wait until the table has taken every edit.

        Return False if that brings up a new complaint, which the user should see before going on.
        """
        field = QApplication.focusWidget() or self._window.focusWidget()
        notices = self._controller.notices
        before = notices.get("input")
        is_refused = False
        if isinstance(field, QAbstractSpinBox):
            field.interpretText()
        elif isinstance(field, QLineEdit) and field.isVisible() and field.isModified():
            is_refused = not self._finish(field)
        while self._controller.jobs.is_busy(Lane.EDIT):
            QApplication.processEvents(_Flag.ExcludeUserInputEvents | _Flag.WaitForMoreEvents)
        return not is_refused and notices.get("input") in (None, before)

    def _finish(self, field: QLineEdit) -> bool:
        """Do what Enter would do. Return False if the field then starts to show a fault."""
        parent = field.parentWidget()
        view = parent.parentWidget() if parent else None
        if isinstance(view, QAbstractItemView):
            delegate = view.itemDelegate()
            delegate.commitData.emit(field)
            delegate.closeEditor.emit(field, QAbstractItemDelegate.EndEditHint.NoHint)
            # A list may apply its editor's text only in the next turn of the event loop.
            QApplication.processEvents(_Flag.ExcludeUserInputEvents)
            return True
        was_invalid = field.property("invalid")
        if not isinstance(field.window(), QDialog):  # There Enter would press the dialog's button.
            field.returnPressed.emit()
        field.editingFinished.emit()
        return bool(was_invalid or not field.property("invalid"))
