"""The Data tab shows a case's neighbours, or every row with the neighbours ranked."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.resemblance import Resemblance
from knn_desktop.app.analysis.colours import row_mark
from knn_desktop.app.analysis.wording import cell_text, measure
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.app.state.document import Document
from knn_desktop.data.expressions.editing import rows_matching
from knn_desktop.data.options import Role
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.ui.kit.grid import Cell, Field
from knn_desktop.ui.kit.grid_fields import column_field
from knn_desktop.ui.kit.hints import Hint
from knn_desktop.ui.kit.linked_grid import Content, LinkedGrid
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.widgets import (
    add_entry,
    as_caption,
    as_tooltip,
    column,
    holder,
    muted_label,
    row,
    show_text,
    toggle,
)
from knn_desktop.ui.panels.filter_bar import StepCommands
from knn_desktop.ui.pictures.gallery import Gallery
from knn_desktop.ui.pictures.tiles import picture_field
from knn_desktop.ui.tabs.data_header import ChartHeader
from knn_desktop.ui.tabs.data_neighbours import NeighbourTable
from knn_desktop.ui.tabs.data_side import ProfilePane, SelectionPane
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.text import counted

_TYPING_PAUSE = 0.15
_FOLLOW_MS = 150
_MAX_RELABELLED = 1_000


@dataclass(frozen=True, eq=False)
class _Found:
    table: Table
    rows: Ints


class DataTab(QWidget):
    def __init__(
        self, controller: Controller, steps: StepCommands, preferences: Preferences
    ) -> None:
        super().__init__()
        self._controller = controller
        self._steps = steps
        self._count = ""
        self.header = ChartHeader(controller, self._column_at)
        self.header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.header.customContextMenuRequested.connect(self._show_column_menu)
        self._row_fields: list[Field] = []
        self._rank_fields: list[Field] = []
        self._column_fields: list[Field] = []
        self._every_row = np.empty(0, np.intp)
        self._ranked: Answer | None = None
        self._ranks: dict[int, int] = {}
        self.grid = LinkedGrid(controller, "Data", controller.queries.open_row, self.header)
        self.grid.frames_cell = True
        self.grid.tinted = lambda row: self._rank(row) is not None
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.grid.customContextMenuRequested.connect(self._show_menu)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.search.setFixedWidth(130)
        self.search.textChanged.connect(lambda: controller.refresh())
        self.neighbours = NeighbourTable(controller)
        self.gallery = Gallery(controller)
        self.modes = {
            False: toggle(
                "Neighbours",
                lambda: controller.show(all_rows=False),
                "The rows most like this case, nearest first. A darker cell differs more from it.",
                "first",
            ),
            True: toggle(
                "All rows", lambda: controller.show(all_rows=True), "The whole table.", "last"
            ),
        }
        for mode in self.modes.values():
            mode.setAutoExclusive(True)
        self._switch = holder(row(*self.modes.values(), gap=0))
        self.summary = muted_label()
        self.filters = holder(row(self.search))
        self.filters.setContentsMargins(0, 2, 6, 2)
        self.profile = ProfilePane(controller)
        self.selection = SelectionPane(controller)
        self._hint = Hint(
            preferences,
            "columns",
            "Click a column's chart to profile it. Right-click it to make a column from it.",
        )
        self._all_rows = holder(column((self.grid, 1), self._hint, gap=2))
        heading = row(self._switch, (self.summary, 1), gap=10)
        heading.addStretch()
        table = column(heading, (self.neighbours, 1), (self.gallery, 1), (self._all_rows, 1), gap=4)
        self.setLayout(row((table, 2), (self.profile, 2), (self.selection, 3), margin=6, gap=8))
        controller.watch(lambda: self._side, self._show_side)
        self._soon = QTimer(self, singleShot=True, interval=_FOLLOW_MS)
        self._soon.timeout.connect(self._show_neighbours)
        self._found = controller.derive("Searching", self._search_request)
        controller.watch(lambda: controller.history, self.search.clear)
        controller.watch(self._table_state, self._describe_table)
        controller.watch(lambda: controller.results.answer_if_model, self._rank_neighbours)
        controller.watch(self._rows_state, self._present)
        controller.watch(lambda: (self._has_case, self._shown), self._show_mode)
        controller.watch(lambda: self._pictured, lambda: self.gallery.present(self._pictured))
        controller.watch(
            lambda: (
                self._lists_neighbours,
                self._side,
                self.neighbours.resemblance,
                controller.results.context.current,
            ),
            self._show_summary,
        )

    @property
    def _has_case(self) -> bool:
        """Return whether there are neighbours to list, or soon will be."""
        controller = self._controller
        answer = controller.results.answer_if_model
        return bool(
            controller.model and controller.document.query and (not answer or answer.voters)
        )

    @property
    def _lists_neighbours(self) -> bool:
        return self._has_case and not self._controller.view.all_rows

    @property
    def _shown(self) -> QWidget:
        model = self._controller.model
        if not (model and self._lists_neighbours):
            return self.grid
        return self.gallery if model.compares_only_pictures else self.neighbours

    @property
    def _pictured(self) -> Resemblance | None:
        return self.neighbours.resemblance if self._shown is self.gallery else None

    def _show_mode(self) -> None:
        lists_neighbours = self._lists_neighbours
        shown = self._shown
        had_focus = any(one.hasFocus() for one in (self.neighbours, self.gallery, self.grid))
        self._switch.setVisible(self._has_case)
        self.modes[not lists_neighbours].setChecked(True)
        self.neighbours.setVisible(shown is self.neighbours)
        self.gallery.setVisible(shown is self.gallery)
        self._all_rows.setVisible(not lists_neighbours)
        self.search.setVisible(not lists_neighbours)
        self.setFocusProxy(shown)
        if had_focus:
            shown.setFocus()

    def _show_summary(self) -> None:
        text = self._count
        notes = []
        if self._lists_neighbours and self._side:
            text = ""  # Beside a pane, it would wrap into the room that the rows need.
        elif self._lists_neighbours:
            found = self.neighbours.resemblance
            context = self._controller.results.context.current
            text = found.summary if found else "Finding the neighbours…"
            notes = found.answer.vote_notes if found else []
            if context and context.rival:
                notes.append(context.rival.summary)
        show_text(self.summary, text)
        self.summary.setToolTip(as_tooltip(" ".join(notes)))

    @property
    def _side(self) -> QWidget | None:
        controller = self._controller
        view = self._controller.view
        if controller.is_open and controller.document.table.find(view.profiled or ""):
            return self.profile
        return self.selection if len(view.selection.rows) > 1 else None

    def _show_side(self) -> None:
        for pane in self.profile, self.selection:
            pane.setVisible(pane is self._side)

    def _column_at(self, place: int) -> str | None:
        fields = self.grid.fields
        is_column = max(0, len(fields) - len(self._column_fields)) <= place < len(fields)
        return fields[place].title if is_column else None

    def _show_column_menu(self, at: QPoint) -> None:
        if name := self._column_at(self.header.logicalIndexAt(at)):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self._steps.fill_column_menu(menu, name)
            menu.popup(self.header.viewport().mapToGlobal(at))

    def _table_state(self) -> object:
        controller = self._controller
        return controller.is_open and (
            controller.document.table,
            controller.document.excluded,
            bool(controller.model),
            controller.model and controller.model.thumbnails,
        )

    def _rows_state(self) -> object:
        follows = self.grid.sorted_by in ("Rank", "Distance")
        return (
            self._table_state(),
            self._has_case,
            self._found.current,
            follows and self._controller.results.answer_if_model,
        )

    def _search_request(self) -> Request[_Found] | None:
        text = self.search.text().strip()
        if not (text and self._controller.is_open):
            return None
        table = self._controller.document.table
        return Request(
            (table, text), lambda: _Found(table, rows_matching(table, text)), _TYPING_PAUSE
        )

    def _rank_neighbours(self) -> None:
        self._ranked = self._controller.results.answer_if_model
        self._ranks = {}
        if self._ranked is None or self._ranked.model.is_small:
            self._show_neighbours()
        elif not self._soon.isActive():  # so that painting the table does not hold up a drag
            self._soon.start()

    def _show_neighbours(self) -> None:
        if self._ranked and self._ranked.voters and not len(self._controller.view.selection.rows):
            self.grid.reveal(int(self._ranked.explanation.rows[0]))
        self.grid.viewport().update()

    def _rank(self, row: int) -> int | None:
        """Return a row's rank. Every row may be a neighbour, so only visible ones are looked up."""
        if self._ranked is None:
            return None
        if row not in self._ranks:
            places = np.flatnonzero(self._ranked.explanation.rows == row)
            self._ranks[row] = int(places[0]) if len(places) else -1
        return None if self._ranks[row] < 0 else self._ranks[row]

    def _distances(self, rows: int) -> Floats:
        distances = np.full(rows, np.nan)
        if (answer := self._ranked) and answer.model.table.rows == rows:
            distances[answer.explanation.rows] = answer.explanation.distances
        return distances

    def _describe_table(self) -> None:
        if not self._controller.is_open:
            return
        document = self._controller.document
        model = self._controller.model
        table = document.table
        self._every_row = every_row = np.arange(table.rows)
        self._hint.offer(len(table.columns) > 4)

        def number(row: int) -> Cell:
            mark = row_mark(model, row) if model else None
            if row in document.excluded:
                return Cell(f"{row + 1:,}", mark, ink="faint", struck=True, tip="Excluded")
            if row >= table.rows - document.added:
                return Cell(f"+{row + 1:,}", mark, ink="accent", tip="Added from a case or a file")
            return Cell(f"{row + 1:,}", mark, ink="muted")

        def rank(row: int) -> str:
            place = self._rank(row)
            return "" if place is None else f"{place + 1:,}"

        def distance(row: int) -> str:
            answer = self._ranked
            place = self._rank(row)
            if answer is None or place is None:
                return ""
            return measure(answer.explanation.distances[place])

        by_distance = partial(self._distances, table.rows)
        self._row_fields = [
            Field("Row", number, f"+{table.rows:,}", True, True, lambda: every_row),
            *([picture_field(model.thumbnails.of_row)] if model and model.thumbnails else []),
        ]
        self._rank_fields = [
            Field("Rank", rank, "000", True, sort_key=by_distance),
            Field("Distance", distance, "0.000000", True, sort_key=by_distance),
        ]
        self._column_fields = [self._column_field(document, column) for column in table.columns]

    def _column_field(self, document: Document, column: Column) -> Field:
        def cell(row: int) -> Cell:
            text = cell_text(column, row)
            if row in document.excluded:
                return Cell(text, ink="faint", struck=True, tip="Excluded")
            if column.role is Role.TARGET and row in document.by_model:
                tip = "The model gave this label, so it does not count as truth."
                return Cell(f"{text} ?", ink="muted", tip=tip, value=column.text(row))
            if (row, column.name) in document.edited:
                return Cell(f"{text} *", ink="accent", tip="Edited", value=column.text(row))
            if text.strip() and math.isnan(column.values[row]):
                return Cell(text, ink="faint", tip="Counts as blank")
            ink = "muted" if column.role is Role.IGNORED else "text"
            return Cell(text, ink=ink, value=column.text(row))

        def edit(row: int, text: str) -> None:
            self._controller.edits.cells(column.name, {row: text})

        return replace(column_field(document.table, column), cell=cell, edit=edit)

    def _present(self) -> None:
        if not self._controller.is_open:
            return
        table = self._controller.document.table
        found = self._found.current
        rows = kept = self._every_row if table.kept is None else table.kept_rows()
        if found:
            rows = found.rows if table.kept is None else found.rows[table.kept[found.rows]]
        self._count = (
            "" if rows is kept else f"Showing {len(rows):,} of {counted(len(kept), 'row')}"
        )
        self._show_summary()
        ranking = self._rank_fields if self._has_case else []
        fields = self._row_fields + ranking + self._column_fields
        self.grid.present(Content(fields, rows, self._every_row))

    def _show_menu(self, at: QPoint) -> None:
        controller = self._controller
        index = self.grid.currentIndex()
        if not index.isValid():
            return
        current = self.grid.item_at(index.row())
        selection = controller.view.selection
        rows = selection.rows.tolist() if current in selection else [current]
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        open_row = partial(controller.queries.open_row, current)
        add_entry(menu, "Ask about this row", open_row)
        add_entry(menu, "Ask about it as another case", partial(open_row, add=True))
        menu.addSeparator()
        if self.grid.fields[index.column()].edit:
            add_entry(menu, "Edit the cell", lambda: self.grid.edit(index))
        if name := self._column_at(index.column()):
            self._steps.fill_column_menu(menu.addMenu(as_caption(f"The column {name[:30]}")), name)
        target = controller.document.table.target
        if target and target.levels and len(rows) <= _MAX_RELABELLED:
            labels = menu.addMenu(f"Relabel {counted(len(rows), 'row')} as")
            for level in target.levels:
                relabel = partial(controller.edits.relabel, dict.fromkeys(rows, level))
                add_entry(labels, level, relabel)
        exclude = current not in controller.document.excluded
        verb = "Exclude" if exclude else "Include"
        text = f"{verb} {counted(len(rows), 'row')}"
        add_entry(menu, text, partial(controller.edits.exclude, rows, exclude))
        menu.popup(self.grid.viewport().mapToGlobal(at))
