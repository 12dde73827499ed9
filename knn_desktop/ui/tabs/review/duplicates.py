"""This page lists the closest pairs of rows, each on two lines, with their differences marked."""

from functools import cache, partial

import numpy as np
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.checks.duplicates import ClosePair, ClosePairs, marked_slips
from knn_desktop.app.analysis.wording import cell_text
from knn_desktop.app.controller.controller import Controller
from knn_desktop.data.options import Role
from knn_desktop.data.table.column import Column
from knn_desktop.ui.commands.export import ExportCommands
from knn_desktop.ui.kit.grid import Cell, Field
from knn_desktop.ui.kit.grid_fields import column_field, longest, row_field
from knn_desktop.ui.kit.linked_grid import NOTHING, Content, LinkedGrid
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import OneLine, button, column, link, row, switch
from knn_desktop.ui.pictures.tiles import file_fields, picture_field
from knn_desktop.ui.tabs.data_texts import draw_marked
from knn_desktop.util.arrays import Ints
from knn_desktop.util.text import counted, listed, shortened

_TINT = 0.6
_MOST_DRAWN = 400  # characters


class _PairGrid(LinkedGrid):
    """A rule under every second line parts the pairs, which no sorting may split."""

    def sort_by(self, place: int) -> None:
        """Do nothing."""

    def line_colour(self, line: int, selected: bool) -> QColor | None:
        # A row can be in several pairs, and only the selected line is acted on.
        return QColor(theme().selection) if selected else None

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        view = self.viewport()
        with QPainter(view) as painter:
            painter.setPen(QColor(theme().faint))
            for line in range(max(0, self.rowAt(0)) | 1, self.count, 2):
                bottom = self.rowViewportPosition(line) + self.line_height - 1
                if bottom > view.height():
                    break
                painter.drawLine(0, bottom, view.width(), bottom)


class DuplicatesPage(QWidget):
    def __init__(self, controller: Controller, exports: ExportCommands) -> None:
        super().__init__()
        self._controller = controller
        self._checks = controller.checks
        self._result = controller.checks.pairs
        self._line: int | None = None  # the line to select once the list is redrawn
        self.grid = _PairGrid(controller, "Near-duplicates", self._open)
        self.summary = OneLine("muted")
        self.keep_one = button(
            "Keep one", self._keep_one, "Keep the selected row, and exclude the other of its pair."
        )
        self.keep_both = button(
            "Keep both", self._keep_both, "They are different records, so stop listing the pair."
        )
        self.near_only = switch("Hide exact copies", lambda on: controller.show(near_only=on))
        self.reopen = link(
            "List kept pairs", self._checks.reopen_pairs, "List again where you kept both rows."
        )
        export = link("Export…", exports.export_table, "Export the table without excluded rows.")
        controls = self.keep_one, self.keep_both, (self.summary, 1), self.near_only, self.reopen
        self.setLayout(column(row(*controls, export), (self.grid, 1), gap=3))
        self.setFocusProxy(self.grid)
        controller.watch(lambda: (self._found, self._checks.search.error), self._render)
        controller.watch(
            lambda: (self._result.state, controller.view.selection, controller.view.near_only),
            self._show_state,
        )

    @property
    def _found(self) -> ClosePairs | None:
        return None if self._checks.search.error else self._result.value

    def _show_state(self) -> None:
        controller = self._controller
        self.grid.show_outdated(self._result.late)
        can_act = bool(self._result.current and self.grid.selectionModel().hasSelection())
        for action in self.keep_one, self.keep_both:
            action.setEnabled(can_act)
        self.near_only.setChecked(controller.view.near_only)
        self.reopen.setVisible(controller.is_open and bool(controller.document.kept_pairs))

    def _render(self) -> None:
        found = self._found
        self.near_only.setVisible(bool(found and found.copies))
        if found is None:
            self.summary.setText(str(self._checks.search.error or "Comparing the rows…"))
            self.grid.present(NOTHING)
            return
        self.summary.setText(found.summary)
        rows = np.array([pair.rows for pair in found.pairs], np.intp).ravel() - 1
        self.grid.clearSelection()  # The same line now belongs to another pair.
        self.grid.present(Content(self._fields(found, rows), np.arange(len(rows)), rows))
        if self._line is not None:
            line, self._line = self._line, None
            self.grid.selectRow(min(line, len(rows) - 2))

    def _fields(self, found: ClosePairs, rows: Ints) -> list[Field]:
        table = found.search.table
        pairs = found.pairs

        def verdict(line: int) -> Cell:
            pair = pairs[line // 2]
            if line % 2:
                more = f"+ {counted(len(pair.copies), 'more row')}" if pair.copies else ""
                return Cell(more, ink="muted", tip=listed(map(str, pair.copies), len(pair.copies)))
            text = ", ".join(pair.differences) or "nothing"
            return Cell(
                text, ink="muted", tip=f"{shortened(text, 300)} ({pair.distance:.2g} apart)"
            )

        fields = [
            row_field(table.rows, lambda line: int(rows[line])),
            Field("Differs in", verdict, "+ 000 more rows"),
        ]
        model = self._controller.model
        if model and model.table is table and (pixels := model.pixels):
            fields.append(picture_field(lambda line: pixels.of_row(int(rows[line]))))
        # The columns in which the first pairs differ come first, where they can be seen.
        differing = dict.fromkeys(name for pair in pairs[:20] for name in pair.differences)
        places = {name: at for at, name in enumerate(differing)}
        columns = sorted(
            found.search.columns,
            key=lambda one: (one is not table.name_column, places.get(one.name, len(places))),
        )
        if table.id_column and table.id_column not in columns:
            columns.append(table.id_column)
        fields += [self._column_field(found, one, rows) for one in columns]
        return fields + file_fields(table, rows)

    def _column_field(self, found: ClosePairs, shown: Column, rows: Ints) -> Field:
        if shown.holds_pictures:
            return picture_field(lambda line: shown.thumbnail(int(rows[line])))

        by_model = self._controller.document.by_model if shown.role is Role.TARGET else ()

        @cache
        def cell(line: int) -> Cell:
            text = cell_text(shown, int(rows[line]))
            if int(rows[line]) in by_model:
                return Cell(f"{text} ?", ink="muted", tip="The model gave this label.")
            both = found.pairs[line // 2].differences.get(shown.name)
            if both is None or not shown.levels:
                return Cell(text, tint=_TINT if both else 0)
            marked = marked_slips(*both)[line % 2].excerpt(_MOST_DRAWN)
            drawing = partial(draw_marked, self.grid, marked, underlined=True)
            return Cell(text, tint=_TINT, drawing=drawing, tip=shortened(text, 800))

        plain = column_field(found.search.table, shown)
        sample = longest([plain.sample, *(cell_text(shown, at) + "  " for at in rows[:6].tolist())])
        return Field(shown.name, cell, sample, plain.right, least=plain.least)

    def _open(self, line: int) -> None:
        if (found := self._result.current) and self._controller.model:
            self._controller.queries.open_row(found.pairs[line // 2].rows[line % 2] - 1)

    def _take_selection(self) -> list[tuple[ClosePair, int]]:
        """Return each selected pair with its selected side, or its first if both are."""
        found = self._result.current
        lines = self.grid.selected_places().tolist()
        if not (found and lines):
            return []
        self._line = lines[0] - lines[0] % 2
        self.grid.setFocus()
        sides = dict(divmod(line, 2) for line in reversed(lines))
        return [(found.pairs[at], sides[at]) for at in sorted(sides)]

    def _keep_one(self) -> None:
        self._checks.keep_one(self._take_selection())

    def _keep_both(self) -> None:
        self._checks.keep_both([pair for pair, _ in self._take_selection()])
