"""This page lists the rows with which their own neighbours disagree."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.core.explain.review import LargeResiduals, Suspects
from knn_desktop.ui.commands.export import ExportCommands
from knn_desktop.ui.kit.grid import Cell, Field
from knn_desktop.ui.kit.grid_fields import class_field, row_field, target_field
from knn_desktop.ui.kit.linked_grid import NOTHING, Content, LinkedGrid
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.kit.widgets import STRETCH, OneLine, button, column, link, row
from knn_desktop.ui.pictures.tiles import file_fields, picture_field
from knn_desktop.util.arrays import Ints
from knn_desktop.util.text import counted

_MANY = 10  # rows, which are not relabelled without a question


class SuspectsPage(QWidget):
    def __init__(self, controller: Controller, exports: ExportCommands, prompts: Prompts) -> None:
        super().__init__()
        self._prompts = prompts
        self._controller = controller
        self._result = controller.studies.suspects
        self.grid = LinkedGrid(controller, "Suspect rows", self._open)
        self.summary = OneLine("muted")
        self.accept = button(
            "Relabel as suggested", self._accept, "Give the selected rows the suggested class."
        )
        self.exclude = button(
            "Exclude",
            self._exclude,
            "Keep the selected rows out of training. They are still tested.",
        )
        self.restore = link(
            "Restore the labels",
            controller.edits.restore_labels,
            "Give the rows that took a suggestion their first labels again.",
        )
        export = button(
            "Export corrected table…", exports.export_table, "The source file is never changed."
        )
        buttons = row(self.accept, self.exclude, self.restore, STRETCH, export)
        self.setLayout(column(buttons, self.summary, (self.grid, 1), gap=3))
        self.setFocusProxy(self.grid)
        self.grid.installEventFilter(self)
        self._line: int | None = None  # the line to select once the list is redrawn
        controller.watch(lambda: (self._result.value, self._result.error), self._render)
        controller.watch(lambda: (self._result.state, controller.view.selection), self._show_state)
        controller.watch(
            lambda: self._is_relabelled, lambda: self.restore.setVisible(self._is_relabelled)
        )

    @property
    def _is_relabelled(self) -> bool:
        return self._controller.is_open and any(self._controller.document.relabelled.values())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In this list, Delete excludes the selected rows instead of removing the query."""
        if not (isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Delete):
            return False
        event.accept()
        if event.type() is QEvent.Type.KeyPress:
            self._exclude()
        return True

    def _take_selection(self) -> Ints:
        self._line = self.grid.currentIndex().row()
        self.grid.setFocus()
        return self.grid.selected_items

    def _show_state(self) -> None:
        self.grid.show_outdated(self._result.late)
        can_act = bool(self._result.current and self.grid.selectionModel().hasSelection())
        for action in self.accept, self.exclude:
            action.setEnabled(can_act)

    def _render(self) -> None:
        if self._result.value is None:
            self.summary.setText(str(self._result.error or "Asking each row's neighbours…"))
            self.grid.present(NOTHING)
            return
        model, found = self._result.value
        rows = found.rows
        training = len(model.predictor.training_rows)
        what = "Far from their neighbours' estimate"
        if isinstance(found, Suspects):
            what = "Outvoted by their own neighbours"
        text = f"{what}: {len(rows):,} of {counted(training, 'row')}"
        text += ". Double-click one to see why." if len(rows) else "."
        if model.predictor.settings.auto:
            text += " The weights were learned with them."
        self.summary.setText(text)
        self.accept.setVisible(isinstance(found, Suspects))
        fields = [
            replace(row_field(model.table.rows, lambda at: int(rows[at])), sort_key=lambda: rows),
            target_field(model, "Value" if model.estimates else "Class", lambda at: int(rows[at])),
            *_suggestion_fields(model, found),
            *file_fields(model.table, rows),
        ]
        if thumbnails := model.thumbnails:
            fields.insert(1, picture_field(lambda at: thumbnails.of_row(int(rows[at]))))
        if model.table.id_column:
            fields.append(Field("Name", lambda at: model.row_id(int(rows[at]))))
        self.grid.present(Content(fields, np.arange(len(rows)), rows))
        if self._line is not None:
            line, self._line = self._line, None
            self.grid.selectRow(min(line, len(rows) - 1))

    def _open(self, at: int) -> None:
        if current := self._result.current:
            self._controller.queries.open_row(int(current[1].rows[at]))

    def _accept(self) -> None:
        if not (current := self._result.current):
            return
        model, found = current
        chosen = self._take_selection()
        if not isinstance(found, Suspects):
            return
        question = (
            f"Give {counted(len(chosen), 'row')} the class that the model suggests? It may be "
            "wrong, so scores will still go by their first labels."
        )
        if len(chosen) < _MANY or self._prompts.confirms(question):
            names = [model.dataset.classes[label] for label in found.suggested[chosen]]
            labels = dict(zip(found.rows[chosen].tolist(), names, strict=True))
            self._controller.edits.relabel(labels, as_suggested=True)

    def _exclude(self) -> None:
        if current := self._result.current:
            self._controller.edits.exclude(current[1].rows[self._take_selection()].tolist())


def _suggestion_fields(model: Model, found: Suspects | LargeResiduals) -> list[Field]:
    if isinstance(found, LargeResiduals):
        assert model.dataset.target is not None
        errors = model.dataset.target.values[found.rows] - found.estimates
        return [
            Field("Estimate", lambda at: model.amount(found.estimates[at]), "000,000", True),
            Field(
                "Surprise",
                lambda at: model.amount.signed(errors[at]),
                "000,000",
                True,
                sort_key=lambda: errors,
            ),
        ]
    shares = found.suggested_shares
    return [
        class_field("Suggested", model, lambda at: model.dataset.classes[found.suggested[at]]),
        Field(
            "Share of the vote",
            lambda at: Cell(percent(shares[at], 0), bar=shares[at]),
            "100%",
            True,
            sort_key=lambda: shares,
        ),
    ]
