"""This page lists the rows that are least like any others, and what sets each apart."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.checks.odd_rows import OddRows
from knn_desktop.app.analysis.wording import measure
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.review.checks import LIT_ROWS
from knn_desktop.ui.kit.grid import Cell, Field
from knn_desktop.ui.kit.grid_fields import longest, row_field
from knn_desktop.ui.kit.linked_grid import NOTHING, Content, LinkedGrid
from knn_desktop.ui.kit.widgets import OneLine, button, column, row
from knn_desktop.ui.pictures.tiles import picture_field
from knn_desktop.util.arrays import Ints


class OddRowsPage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._result = controller.checks.odd
        self.grid = LinkedGrid(controller, "Odd rows", self._open)
        self.summary = OneLine("muted")
        self.exclude = button("Exclude", self._exclude, "Keep the selected rows out of training.")
        self.setLayout(column(row((self.summary, 1), self.exclude), (self.grid, 1), gap=3))
        self.setFocusProxy(self.grid)
        controller.watch(lambda: (self._result.value, self._result.error), self._render)
        controller.watch(lambda: (self._result.state, controller.view.selection), self._show_state)

    def _show_state(self) -> None:
        self.grid.show_outdated(self._result.late)
        has_selection = self.grid.selectionModel().hasSelection()
        self.exclude.setEnabled(bool(self._result.current and has_selection))

    def _render(self) -> None:
        found = self._result.value
        if found is None:
            self.summary.setText(str(self._result.error or "Measuring each row…"))
            self.grid.present(NOTHING)
            return
        ringed = min(LIT_ROWS, len(found.rows))
        lit = f"The plot rings the {ringed} rows that are least like any other."
        self.summary.setText(" ".join([*found.notes, lit]))
        self.grid.setAccessibleDescription(found.summary)
        rows = np.array([one.row - 1 for one in found.rows], np.intp)
        self.grid.present(Content(self._fields(found, rows), np.arange(len(rows)), rows))

    def _fields(self, found: OddRows, rows: Ints) -> list[Field]:
        scores = np.array([one.score for one in found.rows])

        def score(at: int) -> Cell:
            return Cell(measure(scores[at]), bar=scores[at] / (scores[0] or 1))

        numbers = row_field(found.table.rows, lambda at: int(rows[at]))
        fields = [replace(numbers, sort_key=lambda: rows)]
        model = self._controller.model
        if model and (thumbnails := model.thumbnails):
            fields.append(picture_field(lambda at: thumbnails.of_row(int(rows[at]))))
        if found.table.id_column:
            names = [one.name for one in found.rows]
            fields.append(Field("Name", names.__getitem__, longest(names), widest=140))
        reasons = ["; ".join(one.reasons) for one in found.rows]
        return [
            *fields,
            Field("Distance", score, "0.000", True, sort_key=lambda: scores),
            Field("What sets it apart", reasons.__getitem__),
        ]

    def _open(self, at: int) -> None:
        if found := self._result.current:
            self._controller.queries.open_row(found.rows[at].row - 1)

    def _exclude(self) -> None:
        if found := self._result.current:
            rows = [found.rows[at].row - 1 for at in self.grid.selected_items]
            self.grid.clearSelection()
            self.grid.setFocus()
            self._controller.edits.exclude(rows)
