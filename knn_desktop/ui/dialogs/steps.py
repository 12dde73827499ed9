"""These dialogs make a column from an expression, and list the table's steps."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from knn_desktop.app.analysis.summary import step_rows
from knn_desktop.app.controller.controller import Controller
from knn_desktop.data.expressions.evaluation import FUNCTIONS
from knn_desktop.data.expressions.shaping import reason_of, steps_of
from knn_desktop.data.expressions.syntax import ExpressionError
from knn_desktop.data.table.steps import Derive, Step
from knn_desktop.ui.kit.expression_field import ExpressionField
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    button,
    close_row,
    column,
    describe,
    label,
    muted_label,
    raise_dialog,
    row,
    show_text,
    switch,
)

_ABOUT_STEPS = (
    "Rows are added first. Columns are then made for every row, and for a second file too. "
    "Filters apply to this table alone."
)


class DeriveDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent)
        self._controller = controller
        self._replacing: Derive | None = None
        self.name = QLineEdit()
        describe(self.name, "Name", "What the new column is called.")
        self.expression = ExpressionField(
            "Expression", "log([Monthly Charges]) / 2", lambda: controller.document.table
        )
        self.as_target = switch(
            "Predict this column",
            lambda on: None,
            "The columns that it is made from are then not features.",
        )
        self.problem = label(role="problem", wrap=True)
        functions = [function for function in FUNCTIONS.values() if function.usage]
        guide = Grid("Functions", lambda at: self.expression.insert(functions[at].usage))
        usage = Field("Function", lambda at: functions[at].usage, "n" * 26)
        guide.fill([usage, Field("Gives", lambda at: functions[at].purpose)], len(functions))
        self.apply = button("Apply", self._apply, role="primary")
        form = QFormLayout()
        form.addRow("Name", self.name)
        form.addRow("Expression", self.expression)
        form.addRow("", self.as_target)
        for field in self.name, self.expression:
            field.returnPressed.connect(self._apply)
        buttons = row(STRETCH, button("Cancel", self.close), self.apply)
        self.setLayout(column(form, self.problem, (guide, 1), buttons, margin=14, gap=8))
        self.resize(640, 400)

    def start(self, step: Derive, *, exists: bool = False, as_target: bool = False) -> None:
        self._replacing = step if exists else None
        self.setWindowTitle("Change the column" if exists else "New column")
        self.name.setText(step.name)
        self.expression.setText(step.expression)
        self.as_target.setChecked(as_target)
        self._finished(None, closes=False)
        raise_dialog(self)
        (self.expression if step.name else self.name).setFocus()

    def _apply(self) -> None:
        step = Derive(self.name.text().strip(), self.expression.text())
        self._controller.steps.derive(
            step, self._replacing, self._finished, as_target=self.as_target.isChecked()
        )

    def _finished(self, error: Exception | None, closes: bool = True) -> None:
        show_text(self.problem, reason_of(error) if error else "")
        self.expression.show_fault(error if isinstance(error, ExpressionError) else None)
        if error is None and closes:
            self.close()


class StepsDialog(QDialog):
    def __init__(
        self, parent: QWidget, controller: Controller, change: Callable[[Step], None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Steps")
        self._controller = controller
        self.grid = Grid("Steps", lambda _: self._on_step(change))
        self.change = button("Change…", partial(self._on_step, change))
        self.remove = button("Remove", partial(self._on_step, controller.steps.remove))
        about = muted_label(_ABOUT_STEPS)
        buttons = close_row(self, self.change, self.remove)
        self.setLayout(column(about, (self.grid, 1), buttons, margin=14, gap=8))
        self.resize(640, 280)
        self.grid.selectionModel().currentRowChanged.connect(self._enable_buttons)
        controller.watch(lambda: controller.document.table, self._render)

    @property
    def _chosen(self) -> Step | None:
        """Return the chosen line's step. Added rows have none, and only Undo takes them back."""
        steps = steps_of(self._controller.document.table)
        at = max(0, self.grid.currentIndex().row()) - (self.grid.count - len(steps))
        return steps[at] if 0 <= at < len(steps) else None

    def _on_step(self, act: Callable[[Step], None]) -> None:
        if step := self._chosen:
            act(step)

    def _render(self) -> None:
        lines = step_rows(self._controller.document)
        fields = [Field("Step", lambda at: lines[at][0]), Field("Result", lambda at: lines[at][1])]
        self.grid.fill(fields, len(lines))
        self.grid.selectRow(0)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        for control in self.change, self.remove:
            control.setEnabled(self._chosen is not None)
