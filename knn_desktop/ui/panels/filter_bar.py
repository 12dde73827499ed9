"""This module has the filter, and the menus and dialogs that add steps to the table."""

from functools import cached_property, partial

from PySide6.QtWidgets import QLineEdit, QMenu, QSizePolicy, QToolButton, QWidget

from knn_desktop.app.analysis.summary import step_rows
from knn_desktop.app.controller.controller import Controller
from knn_desktop.data.expressions.editing import condition_of
from knn_desktop.data.expressions.shaping import reason_of, steps_of
from knn_desktop.data.expressions.writing import common_derivations
from knn_desktop.data.options import Role
from knn_desktop.data.table.steps import Derive, Filter, Step
from knn_desktop.ui.dialogs.steps import DeriveDialog, StepsDialog
from knn_desktop.ui.kit.expression_field import ExpressionField
from knn_desktop.ui.kit.theme import icon
from knn_desktop.ui.kit.widgets import add_entry, link, raise_dialog, row
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted


class StepCommands(QWidget):
    """This stands in the toolbar, with the filter's field and a link to any steps."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.field = ExpressionField(
            "Filter", "Filter rows, such as age > 60", lambda: controller.document.table
        )
        self.field.addAction(icon("filter"), QLineEdit.ActionPosition.LeadingPosition)
        self.field.findChildren(QToolButton)[0].setAccessibleName("Filter")
        self.field.setClearButtonEnabled(True)
        self.field.returnPressed.connect(self._filter)
        self.field.textEdited.connect(lambda text: None if text else self._filter())
        self.link = link(
            "", self._show_steps, "See the added rows, the derived columns and the filters."
        )
        self.setLayout(row((self.field, 1), self.link))
        self.setContentsMargins(4, 0, 0, 0)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        controller.watch(
            lambda: (
                controller.is_open and (controller.history, steps_of(controller.document.table))
            ),
            self._render,
        )
        controller.watch(lambda: self._step_count, self._show_link)

    @cached_property
    def derive(self) -> DeriveDialog:
        return DeriveDialog(self.window(), self._controller)

    @cached_property
    def steps(self) -> StepsDialog:
        return StepsDialog(self.window(), self._controller, self._change)

    def focus_filter(self) -> None:
        self.window().activateWindow()
        self.field.setFocus()
        self.field.selectAll()

    def new_column(self) -> None:
        self.derive.start(Derive("", ""))

    def _show_steps(self) -> None:
        raise_dialog(self.steps)
        self._controller.refresh()

    def fill_column_menu(self, menu: QMenu, name: str) -> None:
        controller = self._controller
        column = self._controller.document.table.column(name)
        add_entry(menu, "Profile", partial(controller.show, profiled=name))
        add_entry(menu, "Predict it", partial(controller.edits.target, name))
        menu.addSeparator()
        for text, step in common_derivations(column).items():
            start = partial(self.derive.start, step, as_target=column.role is Role.TARGET)
            add_entry(menu, f"{text}…", start)
        if column.expression:
            change = partial(self._change, Derive(name, column.expression))
            add_entry(menu, "Change its expression…", change)
        add_entry(menu, "New column…", self.new_column)

    def _change(self, step: Step) -> None:
        if isinstance(step, Derive):
            self.derive.start(step, exists=True)
        elif isinstance(step, Filter):
            self.focus_filter()

    def _filter(self) -> None:
        self._controller.steps.filter(self.field.text(), self._finished)

    def _finished(self, error: Exception | None) -> None:
        self.field.show_fault(error)
        if error:
            self._controller.notices.report_error(InputError(reason_of(error)))
        else:
            self._controller.notices.remove("input")

    def _render(self) -> None:
        self.field.setVisible(self._controller.is_open)
        table = self._controller.document.table if self._controller.is_open else None
        self.field.setText(condition_of(table) if table else "")
        self.field.show_fault(None)

    @property
    def _step_count(self) -> int:
        return len(step_rows(self._controller.document)) if self._controller.is_open else 0

    def _show_link(self) -> None:
        self.link.setText(counted(self._step_count, "step"))
        self.link.setVisible(self._step_count > 0)
