"""The Predictions tab: an answer for every row of a second file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from knn_desktop.app.analysis.scores.batch import Batch
from knn_desktop.app.analysis.wording import NO_ANSWER, percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.document import SecondFile
from knn_desktop.data.second_file.matching import MissingFeatures
from knn_desktop.ui.kit.grid import Cell, Field
from knn_desktop.ui.kit.grid_fields import class_field, column_field, row_field
from knn_desktop.ui.kit.linked_grid import NOTHING, Content, LinkedGrid
from knn_desktop.ui.kit.prompts import TABLES, Prompts
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    button,
    column,
    empty,
    holder,
    label,
    row,
    scrolling,
    switch,
)
from knn_desktop.ui.tabs.sheets import SheetChoice
from knn_desktop.util.text import counted

_INVITATION = "Choose a file with the same features, and each of its rows gets an answer."
_ON_THE_PLOT = "The plot shows them over the faded training rows."
_MAX_MAPPED = 100  # a file that lacks more than this is the wrong file


class PredictionsTab(QWidget):
    def __init__(
        self, controller: Controller, prompts: Prompts, choose_file: Callable[[], None]
    ) -> None:
        super().__init__()
        self._controller, self._prompts = controller, prompts
        self._result = controller.studies.batch
        self.summary = label(wrap=True)
        chooser = button("Choose a file…", choose_file)
        self._blanks = button(
            "",
            partial(controller.studies.classify, None),
            "Classify this table's rows whose class is blank.",
        )
        self.export = button(
            "Export…", self._export, "Write the file with its answers as CSV or Excel.", "primary"
        )
        self._guard = switch(
            "Guard formulas",
            lambda on: None,
            "In CSV, put an apostrophe before text that a spreadsheet would run.",
        )
        self._guard.setChecked(True)
        self.sheet = SheetChoice(controller.studies.classify_file)
        self.grid = LinkedGrid(controller, "Predictions", self._open)
        self.mapped: dict[str, Choice] = {}
        self._form = QGridLayout()
        self.go_on = button("Continue", self._go_on, role="primary")
        self._mapping = scrolling(
            holder(column(row(self._form, STRETCH), row(self.go_on, STRETCH), STRETCH))
        )
        bar = row(chooser, self.sheet, self._blanks, STRETCH, self._guard, self.export, gap=8)
        self.setLayout(column(bar, self.summary, (self.grid, 1), (self._mapping, 1), margin=8))
        self.setFocusProxy(chooser)
        controller.watch(
            lambda: (self._batch, self._result.error, self._second),
            self._render,
        )
        controller.watch(
            lambda: (self._result.state, self._batch, controller.model), self._show_state
        )

    @property
    def _second(self) -> SecondFile | None:
        return self._controller.document.second if self._controller.is_open else None

    @property
    def _batch(self) -> Batch | None:
        return self._controller.studies.shown_batch

    def _show_state(self) -> None:
        model = self._controller.model
        blanks = model.table.target.blanks if model and model.table.target else 0
        self._blanks.setVisible(blanks > 0)
        self._blanks.setText(f"{counted(blanks, 'row')} without a class")
        self.export.setEnabled(self._batch is not None and not self._result.late)
        self.grid.show_outdated(self._result.late)

    def _render(self) -> None:
        batch, error, second = (
            self._batch,
            self._result.error,
            self._second,
        )
        self.sheet.present(*(second.path, second.table) if second else (None, None))
        self._mapping.setVisible(isinstance(error, MissingFeatures))
        self.grid.setVisible(not isinstance(error, MissingFeatures))
        self.grid.present(_content(batch) if batch else NOTHING)
        if batch:
            self.summary.setText(" ".join([f"{batch.table.name}:", *batch.notes, _ON_THE_PLOT]))
        else:
            self.summary.setText(
                str(error or (f"Classifying {second.table.name}…" if second else _INVITATION))
            )
        if isinstance(error, MissingFeatures):
            self._ask_for(error)

    def _ask_for(self, missing: MissingFeatures) -> None:
        empty(self._form)
        options = {None: "Go on without it"} | {name: f"It is “{name}”" for name in missing.spare}
        self.mapped = {
            name: Choice(name, lambda _: None, options) for name in missing.names[:_MAX_MAPPED]
        }
        for line, (name, choice) in enumerate(self.mapped.items()):
            self._form.addWidget(label(name), line, 0)
            self._form.addWidget(choice, line, 1)

    def _go_on(self) -> None:
        self.setFocus()  # or Qt would move the focus to a setting when the form is hidden
        if second := self._second:
            mapping = {
                **second.mapping,
                **{name: choice.value for name, choice in self.mapped.items()},
            }
            self._controller.studies.classify(replace(second, mapping=mapping))

    def _open(self, index: int) -> None:
        if batch := self._batch:
            self._controller.queries.show(batch.query_for(index))

    def _export(self) -> None:
        batch = self._result.current
        if batch and (
            path := self._prompts.to_write(
                "Export predictions", "-predicted", TABLES, batch.table.name
            )
        ):
            self._controller.files.export(
                path, partial(batch.write, path, self._guard.isChecked(), bom=True)
            )


def _content(batch: Batch) -> Content:
    model, table, rows, confidence = batch.model, batch.table, batch.rows, batch.confidence

    def share(index: int) -> Cell:
        return Cell(percent(confidence[index], 0), bar=float(np.nan_to_num(confidence[index])))

    def own(field: Field) -> Field:
        cell, key = field.cell, field.sort_key
        return replace(
            field, cell=lambda at: cell(int(rows[at])), sort_key=key and (lambda: key()[rows])
        )

    predicted = class_field("Predicted", model, lambda at: batch.predicted(at) or NO_ANSWER)
    fields = [
        replace(row_field(table.rows, lambda at: int(rows[at])), sort_key=lambda: rows),
        replace(predicted, sort_key=lambda: batch.predictions.labels),
        Field("Confidence", share, "100%", right=True, sort_key=lambda: confidence),
        *([class_field("True class", model, batch.truth.__getitem__)] if batch.truth else []),
        Field(
            "Note",
            lambda at: Cell(batch.note(at), ink="muted"),
            "n" * 40 if batch.row_notes else "Unfamiliar: far from all",
        ),
        *(own(column_field(table, one)) for one in table.columns),
    ]
    return Content(fields, np.arange(len(rows)), rows if table is model.table else None)
