"""The Predictions tab answers every row of a second file, or of the table itself."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from knn_desktop.app.analysis.colours import class_mark
from knn_desktop.app.analysis.drift.columns import Drift
from knn_desktop.app.analysis.scores.batch import Batch
from knn_desktop.app.analysis.scores.predicting import blank_rows
from knn_desktop.app.analysis.wording import NO_ANSWER, chance, percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.predictions import has_reasons
from knn_desktop.core.predict.results import Estimates
from knn_desktop.data.second_file.matching import MissingFeatures
from knn_desktop.data.table.column import Column
from knn_desktop.ui.kit.grid import Cell, Field
from knn_desktop.ui.kit.grid_fields import class_field, column_field, longest, row_field
from knn_desktop.ui.kit.linked_grid import NOTHING, Content, LinkedGrid
from knn_desktop.ui.kit.paragraph import Paragraph
from knn_desktop.ui.kit.sheets import SheetChoice
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    NumberBox,
    as_tooltip,
    button,
    column,
    empty,
    holder,
    label,
    row,
    scrolling,
    toggle,
)
from knn_desktop.ui.pictures.tiles import picture_field
from knn_desktop.ui.tabs.shifts import ShiftsPage
from knn_desktop.util.arrays import Floats
from knn_desktop.util.text import counted

_MAX_MAPPED = 100  # a file that lacks more than this is the wrong file
_OWN, _BLANK, _FILE, _CHOOSE = "own", "blank", "file", "choose"
_FOLDER = "folder"
_ALL, _FLAGGED, _TOP = "All rows", "Flagged", "Top"


class PredictionsTab(QWidget):
    def __init__(
        self,
        controller: Controller,
        choose_file: Callable[[], None],
        choose_folder: Callable[[], None],
        export: Callable[[], None],
    ) -> None:
        super().__init__()
        self._controller = controller
        self._choose_file = choose_file
        self._choose_folder = choose_folder
        self._results = results = controller.predictions
        self.summary = Paragraph()
        self.source = Choice("Rows", self._pick_source, tip="Whose rows are answered.")
        self.sheet = SheetChoice(results.classify_file)
        self.positive = Choice(
            "Rank by",
            self._rank_by,
            tip="List the rows that are likeliest to be of this class first.",
        )
        self.extent = Choice(
            "List",
            self._pick_extent,
            {name: name for name in (_ALL, _FLAGGED, _TOP)},
            "How much of the ranking is listed and exported.",
        )
        self.top = NumberBox(
            "How many rows", lambda count: controller.show(top=int(count)), (1, 1e7)
        )
        self.export = button(
            "Export…", export, "Write the listed rows with their answers.", "primary"
        )
        self.grid = LinkedGrid(controller, "Predictions", self._open)
        self.shifts = ShiftsPage()
        self.pages = {
            False: toggle("List", partial(self._show_drift, False), "The listed rows.", "first"),
            True: toggle(
                "Shifts",
                partial(self._show_drift, True),
                "How this file's columns differ from the table's.",
                "last",
            ),
        }
        self._switch = holder(row(*self.pages.values(), gap=0))
        self.mapped: dict[str, Choice] = {}
        self._form = QGridLayout()
        self.go_on = button("Continue", self._go_on, role="primary")
        mapping = column(row(self._form, STRETCH), row(self.go_on, STRETCH), STRETCH)
        self._mapping = scrolling(holder(mapping))
        choices = (self.source, 4), self.sheet, (self.positive, 5), self.extent, self.top
        bar = row(*choices, STRETCH, self._switch, self.export)
        pages = (self.grid, 1), (self.shifts, 1), (self._mapping, 1)
        self.setLayout(column(bar, self.summary, *pages, margin=6, gap=3))
        self.setFocusProxy(self.grid)
        controller.watch(lambda: (results.shown, results.batch.error, results.second), self._render)
        controller.watch(
            lambda: (
                results.listed.state,
                results.shown,
                controller.model,
                results.second,
                controller.view.ranks_own,
            ),
            self._show_state,
        )
        controller.watch(lambda: results.reasons.value, self.grid.viewport().update)
        controller.watch(lambda: (self._drift, theme()), lambda: self.shifts.present(self._drift))
        controller.watch(
            lambda: (self._drift, results.batch.error, controller.view.shows_drift), self._show_page
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.summary.fit()

    @property
    def _drift(self) -> Drift | None:
        """Return the second file's drift, if any column has shifted."""
        batch = self._results.shown
        return batch.drift if batch and batch.drift and batch.drift.columns else None

    def _show_drift(self, shows_drift: bool) -> None:
        self._controller.show(shows_drift=shows_drift)
        self._show_page()

    def _show_page(self) -> None:
        drift = self._drift
        shows_drift = drift is not None and self._controller.view.shows_drift
        asks = isinstance(self._results.batch.error, MissingFeatures)
        self._switch.setVisible(drift is not None)
        if drift:
            self.pages[True].setText(f"Shifts ({len(drift.columns):,})")
        for is_of_drift, opener in self.pages.items():
            opener.setChecked(is_of_drift == shows_drift)
        self._mapping.setVisible(asks)
        self.summary.setVisible(not shows_drift)
        self.grid.setVisible(not (asks or shows_drift))
        self.shifts.setVisible(shows_drift)
        self.setFocusProxy(self.shifts if shows_drift else self.grid)

    def _pick_source(self, source: str) -> None:
        if source == _CHOOSE:
            self._choose_file()
        elif source == _FOLDER:
            self._choose_folder()
        elif source == _BLANK:
            self._results.classify(None)
        else:
            self._controller.show(ranks_own=source == _OWN)
        self._show_state()

    def _rank_by(self, name: str | None) -> None:
        self._controller.show(positive=name)
        if self._controller.document.settings.positive is not None:
            self._controller.edits.settings(positive=name)

    def _pick_extent(self, extent: str) -> None:
        self._controller.show(only_flagged=extent == _FLAGGED, top=100 if extent == _TOP else None)
        self._show_state()

    def _show_state(self) -> None:
        controller = self._controller
        results = self._results
        self.export.setEnabled(results.shown is not None and not results.listed.late)
        self.grid.show_outdated(results.listed.late)
        if (model := controller.model) is None:
            return
        view = controller.view
        second = controller.document.second
        sources = {_OWN: "The table's own rows"}
        if blanks := len(blank_rows(model)):
            sources[_BLANK] = f"{counted(blanks, 'row')} without {model.target}"
        if second:
            sources[_FILE] = second.table.name
        sources[_CHOOSE] = "Another file…"
        if controller.pictures.features:
            sources[_FOLDER] = "A folder of pictures…"
        self.source.offer(sources)
        other_source = _FILE if second else _BLANK
        self.source.show_value(_OWN if results.holds_out(model) else other_source)
        positive = results.positive(model)
        may_be_plain = not (results.holds_out(model) or model.predictor.settings.has_rule)
        classes: dict[str | None, str] = {
            name: f"By chance of {name}" for name in model.dataset.classes
        }
        self.positive.offer(({None: "In the file's order"} | classes) if may_be_plain else classes)
        self.positive.show_value(positive)
        self.positive.setVisible(bool(classes))
        extent = _FLAGGED if view.only_flagged else _ALL
        self.extent.show_value(_TOP if view.top else extent)
        self.extent.setVisible(positive is not None)
        self.top.show_value(view.top or 1)
        self.top.setVisible(positive is not None and view.top is not None)

    def _render(self) -> None:
        batch = self._results.shown
        error = self._results.batch.error
        second = self._results.second
        self.sheet.present(*(second.path, second.table) if second else (None, None))
        self.grid.present(_content(batch, partial(self._reasons, batch)) if batch else NOTHING)
        self.summary.show_text(_summary(batch) if batch else str(error or "Answering the rows…"))
        self.summary.setToolTip(as_tooltip(" ".join(batch.notes) if batch else ""))
        if isinstance(error, MissingFeatures):
            self._ask_for(error)

    def _reasons(self, batch: Batch, index: int) -> Cell:
        explained, found = self._results.reasons.value or (None, [])
        if explained is batch and index < len(found):
            text = "; ".join(reason.text(batch.model) for reason in found[index])
            return Cell(text, tip=text)
        tip = "Double-click the row to see why. An export explains a shortlist in full."
        return Cell("…", ink="faint", tip=tip)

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
        if second := self._results.second:
            chosen = {name: choice.value for name, choice in self.mapped.items()}
            mapping = {**second.mapping, **chosen}
            self._controller.predictions.classify(replace(second, mapping=mapping))

    def _open(self, index: int) -> None:
        if batch := self._results.shown:
            self._controller.queries.show(batch.query_for(index), is_click=True)


def _summary(batch: Batch) -> str:
    """Put the warnings straight after the first note, as only two lines may be in sight."""
    notes = batch.notes
    if batch.plan and batch.is_shortlist:
        notes = notes[:-1]  # The first note says whose rows they are, and the tooltip has the test.
    return " ".join([*notes[:1], *(one.text for one in batch.warnings), *notes[1:]])


def _content(batch: Batch, reasons: Callable[[int], Cell]) -> Content:
    model = batch.model
    table = batch.table
    rows = batch.rows

    def own(column: Column) -> Field:
        field = column_field(table, column)
        return replace(
            field, cell=lambda at: field.cell(int(rows[at])), sort_key=lambda: column.values[rows]
        )

    def truth(at: int) -> Cell:
        if isinstance(value := batch.truth(at), float):
            return Cell(model.amount(value, exact=True))
        return Cell("") if value is None else Cell(value, class_mark(model, value))

    names = batch.name_column if batch.positive else None
    fields = [replace(row_field(table.rows, lambda at: int(rows[at])), sort_key=lambda: rows)]
    if model.thumbnails:
        fields.append(picture_field(batch.picture))
    if names:
        fields.append(replace(own(names), least=0))  # A second file may take ids for prose.
    fields += _answer_fields(batch)
    if batch.has_truth:
        title = "True value" if model.estimates else "True class"
        fields.append(Field(title, truth, longest(model.dataset.classes), model.estimates, True))
    if has_reasons(batch):
        fields.append(Field("Main reasons", reasons, "n" * 60, widest=620))
    values = [own(one) for one in table.columns if one is not names]
    notes = [_note_field(batch)] if batch.has_notes else []
    # Few held-out rows have a note, so there the notes give way to the values.
    fields += values + notes if batch.match is None and batch.plan else notes + values
    return Content(fields, np.arange(len(rows)), rows if batch.match is None else None)


def _note_field(batch: Batch) -> Field:
    widest = "n" * 40 if batch.match and batch.match.row_notes else "Unfamiliar"
    return Field("Note", lambda at: Cell(batch.note(at), ink="muted"), widest)


def _answer_fields(batch: Batch) -> list[Field]:
    model = batch.model
    found = batch.answers
    if isinstance(found, Estimates):
        columns = {"Estimate": found.estimates, "Low": found.low, "High": found.high}
        return [_number_field(title, values, model.amount) for title, values in columns.items()]
    predicted = class_field("Predicted", model, lambda at: batch.predicted(at) or NO_ANSWER)
    values = batch.chances if batch.positive else batch.of_answer(found.probabilities)
    write = chance if model.has_chances else partial(percent, decimals=0)

    def share(index: int) -> Cell:
        value = values[index]
        return Cell("–") if np.isnan(value) else Cell(write(value), bar=float(value))

    title = "Chance" if model.has_chances else "Votes"
    sure = Field(title, share, "100%", right=True, sort_key=lambda: values)
    predicted = replace(predicted, sort_key=lambda: found.labels)
    return [sure, predicted] if batch.positive else [predicted, sure]


def _number_field(title: str, values: Floats, write: Callable[[float], str]) -> Field:
    return Field(title, lambda at: write(values[at]), "000,000", True, sort_key=lambda: values)
