"""This dialog chooses how the model is tested. Every change applies at once."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.core.holdout import Folds, LastRows, LeaveOneOut, RandomShare
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.kit.sheets import SheetChoice
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    NumberBox,
    as_caption,
    button,
    column,
    label,
    link,
    row,
    switch,
)

_METHODS = {
    Folds: "Stratified folds",
    LeaveOneOut: "Leave-one-out",
    RandomShare: "A random share",
    LastRows: "The last rows",
    None: "A test file…",
}
_UNITS = {Folds: "folds", RandomShare: "% of the rows", LastRows: "rows"}


class PlanDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller, prompts: Prompts) -> None:
        super().__init__(parent)
        self.setWindowTitle("How the model is tested")
        self._controller = controller
        self._prompts = prompts
        self.method = Choice("Test on", self._pick, _METHODS, "Which rows are held out and scored.")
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
            "Hold out together",
            self._set_group,
            tip="Keep rows that belong together, such as one patient's, in one fold.",
        )
        form = QFormLayout()
        form.addRow("Test on", self.method)
        held_out = self.amount, self._unit, self._file, self._sheet
        form.addRow("", row(*held_out, STRETCH, self._seed_title, self.seed))
        form.addRow("Hold out together", self.group)
        form.addRow("", self.scale)
        self.setLayout(column(form, row(STRETCH, button("Close", self.close)), margin=14, gap=10))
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
        columns = {one.name: f"Rows with the same {one.name}" for one in document.table.columns}
        self.group.offer({False: "Nothing", True: "Exact copies", **columns})
        self.group.show_value(plan.group or plan.group_copies)
        self.group.setEnabled(kind not in (None, LastRows))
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
            ungrouped = {"group": None, "group_copies": False} if kind is LastRows else {}
            self._controller.edits.plan(holdout=holdout, test=None, test_source=None, **ungrouped)
        self._render()

    def _set_group(self, choice: str | bool) -> None:
        group = choice if isinstance(choice, str) else None
        self._controller.edits.plan(group=group, group_copies=choice is True)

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
