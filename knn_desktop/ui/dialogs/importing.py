"""This dialog overrides how a file is read, with a live preview."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.project.opening import Source
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.reading import Preview, preview_table
from knn_desktop.data.read.skipped import TooManyBadLines
from knn_desktop.data.table.table import Table
from knn_desktop.ui.commands.files import FileCommands
from knn_desktop.ui.dialogs.import_column import ColumnBar, split_list
from knn_desktop.ui.dialogs.import_lines import DATA, HEADER, SKIPPED, LineGrid
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    button,
    column,
    describe,
    empty,
    holder,
    label,
    row,
    scrolling,
    show_text,
)

_ENCODINGS = (
    "utf-8 utf-16 cp1252 cp1250 cp1251 cp1253 cp1254 iso-8859-15 mac-roman cp850 "
    "cp932 gb18030 big5 cp949"
)
_OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "table": ("Table", {}),
    "encoding": ("Encoding", {name: name for name in _ENCODINGS.split()}),
    "delimiter": (
        "Delimiter",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"},
    ),
    "header": ("Header", {True: "First row names the columns", False: "No header"}),
    "skip_rows": ("Skip rows", {rows: str(rows) for rows in range(101)}),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "day_first": ("Dates", {True: "Day first", False: "Month first"}),
    "join_case": ("Letter case", {True: "Join spellings", False: "Keep spellings apart"}),
}
_BLANKS_TIP = "The texts that mean blank, separated by commas. An empty cell is always blank."


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller, files: FileCommands) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import options")
        self._controller = controller
        self._files = files
        self._source: Source | None = None
        self._options = ReadOptions()
        self._refusal: TooManyBadLines | None = None
        self.choices = {
            name: Choice(title, partial(self._set, name)) for name, (title, _) in _OPTIONS.items()
        }
        self.blanks = QLineEdit()
        describe(self.blanks, "Blanks", _BLANKS_TIP)
        self.blanks.textEdited.connect(self._set_blanks)
        forms = QFormLayout(), QFormLayout()
        for index, (name, choice) in enumerate(self.choices.items()):
            forms[index > 5].addRow(_OPTIONS[name][0], choice)
        for form in forms:
            form.setSpacing(6)
        self._first_form = forms[0]
        forms[1].addRow("Blanks", self.blanks)
        self.grid = LineGrid()
        self.grid.selectionModel().selectionChanged.connect(self._show_choice)
        self.grid.selectionModel().currentChanged.connect(self._follow_cell)
        self.uses = {
            use: button(use, partial(self._use_lines, use), f"Read the selected lines as {what}.")
            for use, what in ((HEADER, "the header"), (DATA, "rows"), (SKIPPED, "nothing"))
        }
        self._column: str | None = None
        self.column_bar = ColumnBar(self._change, self._pick_column)
        lines = row(label("Click lines below, and make them"), *self.uses.values(), STRETCH)
        self.problem = label(role="problem", wrap=True)
        self._notes = column(gap=4)
        self._notes_area = scrolling(holder(column(self._notes, STRETCH)))
        self._notes_area.setFixedHeight(104)
        self.apply = button("Apply", self._apply, role="primary")
        reset = button(
            "Work it all out", partial(self._use, ReadOptions()), "Forget every override."
        )
        buttons = row(reset, STRETCH, button("Cancel", self.close), self.apply)
        top = row((forms[0], 1), (forms[1], 1), gap=24)
        controls = top, self._notes_area, self.problem, self.column_bar, lines
        self.setLayout(column(*controls, (self.grid, 1), buttons, margin=14, gap=10))
        self.resize(860, 660)
        self._preview = controller.derive("Reading a preview", self._request)
        controller.watch(
            lambda: (self._preview.value, self._preview.error, self._options, self._refusal),
            self._render,
        )
        controller.watch(lambda: (controller.history, controller.files.bad_lines), self._start)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._start()

    @property
    def _is_open_file(self) -> bool:
        return self._controller.is_open and self._source == self._controller.files.source

    def _start(self) -> None:
        controller = self._controller
        refused = controller.files.refused if "refused" in controller.notices else None
        self._source = refused or controller.files.source
        name = self._source.name if isinstance(self._source, Path) else "pasted table"
        self.setWindowTitle(f"Import options: {name}")
        self._refusal = controller.files.bad_lines if refused else None
        if self._refusal:
            self._use(self._refusal.options)
        else:
            self._use(controller.document.table.options if self._is_open_file else ReadOptions())

    @property
    def _bad_lines_cause(self) -> str:
        """Say why these options would be refused. A preview sees only the first of the lines."""
        if self._refusal and self._refusal.options == self._options:
            return self._refusal.cause
        return self._preview.value.bad_lines_cause if self._preview.value else ""

    def _use(self, options: ReadOptions) -> None:
        self._options = options
        self._controller.refresh()

    def _set(self, name: str, value: Any) -> None:
        self._change(**{name: value, **({"header_rows": None} if name == "header" else {})})

    def _change(self, **changes: Any) -> None:
        self._use(replace(self._options, **changes))

    def _use_lines(self, use: str) -> None:
        self._use(self.grid.options_with(self._options, use))

    def _follow_cell(self, index: QModelIndex) -> None:
        if (preview := self.grid.preview) and index.column() >= 2:
            self._pick_column(preview.table.columns[index.column() - 2].name)

    def _pick_column(self, name: str) -> None:
        self._column = name
        self._show_choice()

    def _show_choice(self) -> None:
        preview = self.grid.preview
        is_chosen = self.grid.selectionModel().hasSelection()
        for use, control in self.uses.items():
            can_be = preview is not None and not (preview.is_declared and use == HEADER)
            control.setEnabled(can_be and is_chosen)
        if preview:
            self.column_bar.present(preview.table, self._column, self._options)

    def _set_blanks(self, text: str) -> None:
        self._set("blanks", split_list(text))

    def _request(self) -> Request[Preview] | None:
        source = self._source
        options = self._options
        if source is None or not self.isVisible():
            return None
        return Request((source, options), lambda: preview_table(source, options))

    def _render(self) -> None:
        preview = self._preview.value
        error = self._preview.error
        table = preview.table if preview else None
        show_text(self.problem, str(error or self._bad_lines_cause))
        self.apply.setText("Skip the broken lines" if self._bad_lines_cause else "Apply")
        self.apply.setEnabled(error is None)
        for name, choice in self.choices.items():
            options = _OPTIONS[name][1]
            if table and name in ("sheet", "table"):
                options = {sheet: sheet for sheet in table.sheets}
            found = getattr(table.reading, name) if table else None
            asked = getattr(self._options, name)
            offered = {None: "Automatic", **options}
            if asked is not None:
                offered.setdefault(asked, str(asked))
            elif found is not None:
                offered[None] = f"Automatic ({options.get(found, found)})"
            choice.offer(offered)
            choice.show_value(asked)
            suits_any_file = name not in ("sheet", "encoding", "delimiter")
            choice.setEnabled(table is None or found is not None or suits_any_file)
        is_database = bool((table.reading if table else self._options).table)
        self._first_form.setRowVisible(self.choices["table"], is_database)
        self._first_form.setRowVisible(self.choices["sheet"], not is_database)
        if table and not (self.blanks.isModified() and self._options.blanks is not None):
            self.blanks.setText(", ".join(table.reading.blanks or ()))
            self.blanks.setCursorPosition(0)
        self.grid.present(preview)
        self._show_choice()
        self._show_notes(table)

    def _show_notes(self, table: Table | None) -> None:
        empty(self._notes)
        if table is None:
            return
        # The open table's notes cover the whole file, and the preview's only its first rows.
        unchanged = self._is_open_file and self._options == self._controller.document.table.options
        notes = (self._controller.document.table if unchanged else table).notes
        self._notes_area.setVisible(bool(notes))
        for note in notes[:100]:
            fix = [button(note.fix.label, partial(self._use, note.fix.options))] if note.fix else []
            self._notes.addWidget(holder(row((label(note.text, wrap=True), 1), *fix)))

    def _apply(self) -> None:
        options = self._options
        if self._bad_lines_cause:
            options = replace(options, skip_bad_lines=True)
        self.close()
        if self._is_open_file:
            self._controller.files.reread(options)
        elif self._source is not None:
            self._files.open(self._source, options)
