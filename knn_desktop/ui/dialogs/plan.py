"""This dialog chooses how the model is tested. Every change applies at once."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from knn_desktop.app.analysis.datasets import TIME_KINDS
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.options.declarations import GroupingOptions
from knn_desktop.app.options.plans import grouping_options_for
from knn_desktop.app.state.document import Plan
from knn_desktop.core.holdout import (
    MOST_ROWS_TESTED_WHOLE,
    Folds,
    LastRows,
    LeaveOneOut,
    RandomShare,
)
from knn_desktop.data.table.table import Table
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.kit.sheets import SheetChoice
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    NumberBox,
    as_caption,
    close_row,
    column,
    label,
    link,
    row,
    switch,
)

_METHODS = {
    Folds: "Each part in turn",
    LeaveOneOut: "Leave-one-out",
    RandomShare: "A random share",
    LastRows: "The last rows",
    None: "A test file…",
}
_UNITS = {Folds: "parts", RandomShare: "% of the rows", LastRows: "rows"}


def _groupings(table: Table, plan: Plan) -> dict[GroupingOptions, str]:
    """Return every way to say which rows belong together, with its title."""
    columns = [one for one in table.columns if one is not table.target]
    groups = [*(one.name for one in columns), *filter(None, [plan.group])]
    times = [*(c.name for c in columns if c.kind in TIME_KINDS), *filter(None, [plan.time])]
    return {
        GroupingOptions(): "Found automatically",
        GroupingOptions(independent_rows=True): "None: the rows are independent",
        GroupingOptions(group_copies=True): "Exact copies",
        **{GroupingOptions(group=name): f"Rows with the same {name}" for name in groups},
        **{GroupingOptions(time=name): f"In time order, by {name}" for name in times},
    }


class PlanDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller, prompts: Prompts) -> None:
        super().__init__(parent)
        self.setWindowTitle("How the model is tested")
        self._controller = controller
        self._prompts = prompts
        tip = "Which rows are held out and scored. The parts are stratified folds."
        self.method = Choice("Test on", self._pick, _METHODS, tip)
        self.amount = NumberBox(
            "Amount held out", self._set_amount, (1, 1), tip="How much is held out."
        )
        self._unit = label()
        self._seed_title = label("Seed")
        self.seed = NumberBox(
            "Seed", self._set_seed, (0, 2**31), tip="Another seed shuffles the rows another way."
        )
        self._file = link("", self._choose_file, "Choose another test file.")
        self._sheet = SheetChoice(controller.predictions.test_on_file)
        self.scale = switch(
            "Scale on all rows",
            lambda on: controller.edits.plan(scale_on_all_rows=on),
            "Fit the scales on the test rows too, as textbooks do; this leaks a little.",
        )
        self.group = Choice(
            "Rows that belong together",
            self._set_grouping,
            tip="Related rows, such as one patient's, never answer for each other.",
        )
        self.all_rows = switch(
            "Test every row",
            lambda on: controller.edits.plan(all_rows=on),
            "Test all the rows of this large table, not a sample. It takes longer.",
        )
        form = QFormLayout()
        form.addRow("Test on", self.method)
        held_out = self.amount, self._unit, self._file, self._sheet
        form.addRow("", row(*held_out, STRETCH, self._seed_title, self.seed))
        form.addRow("Related rows", self.group)
        form.addRow("", self.all_rows)
        form.addRow("", self.scale)
        self.setLayout(column(form, close_row(self), margin=14, gap=10))
        self.setMinimumWidth(440)
        self.setFocusProxy(self.method)
        controller.watch(
            lambda: controller.is_open and (controller.document.plan, controller.document.table),
            self._render,
        )

    def _render(self) -> None:
        if not self._controller.is_open:
            return
        document = self._controller.document
        plan = document.plan
        holdout = document.plan.holdout
        kind = None if plan.test else type(holdout)
        self.method.show_value(kind)
        self.scale.setChecked(plan.scale_on_all_rows)
        self.group.offer(_groupings(document.table, plan))
        self.group.show_value(grouping_options_for(plan))
        self.all_rows.setChecked(plan.all_rows)
        tested = plan.test or document.table
        self.all_rows.setVisible(plan.all_rows or tested.rows > MOST_ROWS_TESTED_WHOLE)
        self._sheet.present(plan.test_source, plan.test)
        self._file.setVisible(plan.test is not None)
        self._file.setText(as_caption(plan.test.name[:40]) if plan.test else "")
        self._unit.setText(_UNITS.get(kind, "") if kind else "")
        self.amount.setVisible(kind in _UNITS)
        for widget in self._seed_title, self.seed:
            widget.setVisible(kind in (Folds, RandomShare))
        if isinstance(holdout, RandomShare):
            self.amount.show_value(100 * holdout.share, most=99)
        elif isinstance(holdout, Folds | LastRows):
            self.amount.show_value(holdout.count, most=10**7)
        if isinstance(holdout, Folds | RandomShare):
            self.seed.show_value(holdout.seed)

    def _pick(self, kind: type | None) -> None:
        if kind is None:
            self._choose_file()
        else:
            rows = self._controller.document.table.rows
            holdout = LastRows(max(1, rows // 5)) if kind is LastRows else kind()
            self._controller.edits.plan(holdout=holdout, test=None, test_source=None)
        self._render()

    def _set_grouping(self, choice: GroupingOptions) -> None:
        self._controller.edits.plan(**vars(choice))

    def _choose_file(self) -> None:
        if path := self._prompts.to_read("Choose a test file"):
            self._controller.predictions.test_on_file(path)

    def _set_amount(self, amount: float) -> None:
        match holdout := self._controller.document.plan.holdout:
            case Folds():
                self._controller.edits.plan(holdout=replace(holdout, count=max(2, int(amount))))
            case RandomShare():
                self._controller.edits.plan(holdout=replace(holdout, share=amount / 100))
            case LastRows():
                self._controller.edits.plan(holdout=LastRows(int(amount)))
        self._render()

    def _set_seed(self, seed: float) -> None:
        if isinstance(holdout := self._controller.document.plan.holdout, Folds | RandomShare):
            self._controller.edits.plan(holdout=replace(holdout, seed=int(seed)))
