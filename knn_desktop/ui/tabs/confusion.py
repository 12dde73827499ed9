"""This widget shows the confusion matrix, and the rows behind the chosen cell."""

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.scores.measuring import ClassMeasurement
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.view import Selection
from knn_desktop.ui.kit.grid import Cell, Field, Grid
from knn_desktop.ui.kit.grid_fields import class_field, longest
from knn_desktop.ui.kit.linked_grid import NOTHING, Content, LinkedGrid
from knn_desktop.ui.kit.theme import theme, translucent
from knn_desktop.ui.kit.widgets import column, holder, muted_label, row
from knn_desktop.util.text import counted


class Confusion(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._measured: ClassMeasurement | None = None
        self._cell_rows = NOTHING.items
        self.matrix = Grid("Confusion matrix")
        self.matrix.frames_cell = True
        self.matrix.setSelectionBehavior(Grid.SelectionBehavior.SelectItems)
        self.matrix.selectionModel().currentChanged.connect(self._choose)
        self.matrix.clicked.connect(self._choose)
        self.rows = LinkedGrid(controller, "Rows in the chosen cell", self._open)
        self._caption = muted_label()
        self._side = holder(column((self.rows, 1)))
        self._side.setFixedWidth(11 * self.fontMetrics().horizontalAdvance("m"))
        self.setLayout(column((row((self.matrix, 1), self._side), 1), self._caption, gap=4))

    def present(self, measured: ClassMeasurement | None) -> None:
        self._measured = measured
        self._side.hide()
        self.rows.present(NOTHING)
        self.matrix.selectionModel().clear()
        self._caption.setText("Columns are the answers. Click a cell for its rows.")
        if measured is None:
            self.matrix.fill((), 0)
            return
        header, counts = measured.confusion
        roomy = len(header) < 5
        widest = longest([f"{max(map(max, counts)):,}", "00"])

        def field(predicted: int) -> Field:
            def cell(truth: int) -> Cell:
                number = counts[truth][predicted]
                colours = theme()
                strength = 0.1 + 0.4 * (number / sum(counts[truth])) ** 0.5 if number else 0
                colour = colours.accent if truth == predicted else colours.danger
                fill = translucent(colour, strength)
                return Cell(f"{number:,}", fill=fill, ink="text" if number else "faint")

            return Field(header[predicted], cell, widest + " " * (10 if roomy else 0), right=True)

        truths = class_field("True class", measured.model, header.__getitem__)
        self.matrix.fill([truths, *map(field, range(len(header)))], len(counts))

    def _choose(self, index: QModelIndex) -> None:
        measured = self._measured
        if measured is None or index.column() < 1:
            return
        truth, predicted = index.row(), index.column() - 1
        self._cell_rows = rows = measured.rows_in_cell(truth, predicted)
        header = measured.confusion[0]
        model = measured.model
        own = measured.plan.test is None
        first = 0 if own else model.table.rows
        last = f"{len(measured.dataset):,}"
        fields = [Field("Row", lambda at: f"{rows[at] - first + 1:,}", last, right=True)]
        if own and model.table.name_column:
            fields.append(Field("Name", lambda at: model.row_name(int(rows[at]))))
        else:
            found = measured.evaluation
            order = np.argsort(found.rows)
            shares = found.shares[order[found.rows.searchsorted(rows, sorter=order)]].max(axis=1)
            fields.append(Field("Confidence", lambda at: percent(shares[at], 0), right=True))
        self.rows.present(
            Content(fields, np.arange(len(rows)), rows if own else None, measured.plan)
        )
        self._side.show()
        self._caption.setText(
            f"{counted(len(rows), 'row')} of “{header[truth]}” answered “{header[predicted]}”. "
            + ("Double-click one to see why." if len(rows) else "")
        )
        self._controller.show(selection=Selection(rows, measured.plan) if own else Selection())

    def _open(self, at: int) -> None:
        if self._measured:
            self._controller.queries.show(self._measured.query_for(int(self._cell_rows[at])))
