"""The import preview lists the file's lines, each of which can be header, data or skipped."""

from dataclasses import replace

import numpy as np

from knn_desktop.data.cells.column_cells import FileCells
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.reading import Preview
from knn_desktop.data.read.skipped import Skip
from knn_desktop.data.table.column import Column
from knn_desktop.ui.kit.grid import Cell, Field, Grid
from knn_desktop.ui.kit.grid_fields import column_field

HEADER, DATA, SKIPPED = "Header", "Data", "Skipped"
_MOST_COLUMNS = 500


class LineGrid(Grid):
    def __init__(self) -> None:
        super().__init__("Preview")
        self.frames_cell = True
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.preview: Preview | None = None
        self._lines = np.empty(0, np.intp)

    def present(self, preview: Preview | None) -> None:
        self.preview = preview
        if preview is None:
            self.fill((), 0)
            return
        table = preview.table
        self._lines = lines = np.union1d(preview.lines, np.array(list(preview.skipped), np.intp))

        def use(at: int) -> Cell:
            skip = preview.skipped.get(int(lines[at]))
            use = self.use_of(int(lines[at]))
            tip = f"A line {skip[0].value.format(len(table.columns))}" if skip else ""
            return Cell(use, ink={HEADER: "accent", DATA: "muted", SKIPPED: "danger"}[use], tip=tip)

        def field(column: Column) -> Field:
            source = column.cells.source
            position = source.position if isinstance(source, FileCells) else 0

            def cell(at: int) -> Cell:
                line = int(lines[at])
                if skipped := preview.skipped.get(line):
                    ink = "accent" if self.use_of(line) == HEADER else "faint"
                    return Cell("".join(skipped[1][position : position + 1]), ink=ink)
                row = int(preview.lines.searchsorted(line))
                ink = "faint" if np.isnan(column.values[row]) else "text"
                return Cell(column.text(row), ink=ink)

            title = f"{column.name} ({column.kind})"
            return replace(column_field(table, column), title=title, cell=cell)

        numbers = Field("Line", lambda at: f"{lines[at]:,}", f"{lines[-1]:,}", right=True)
        columns = map(field, table.columns[:_MOST_COLUMNS])
        self.fill([numbers, Field("Read as", use, SKIPPED), *columns], len(lines))

    def use_of(self, line: int) -> str:
        assert self.preview is not None
        if line not in self.preview.skipped:
            return DATA
        return HEADER if self.preview.skipped[line][0] in (Skip.NAMES, Skip.UNITS) else SKIPPED

    @property
    def selected_lines(self) -> list[int]:
        return [int(self._lines[line]) for line in self.selected_places()]

    def options_with(self, options: ReadOptions, use: str) -> ReadOptions:
        """Return the options under which the selected lines have this use."""
        assert self.preview is not None
        chosen = self.selected_lines
        skipped = self.preview.skipped
        header = [line for line in skipped if self.use_of(line) == HEADER]
        options = replace(
            options,
            skip_lines=tuple(line for line in options.skip_lines if line not in chosen),
            data_lines=tuple(line for line in options.data_lines if line not in chosen),
        )
        if use == HEADER:
            joins = header and header[0] - 1 <= chosen[-1] and chosen[0] <= header[-1] + 1
            adds_below = joins and chosen[0] > header[0]
            return _with_header(options, [*header, *chosen] if adds_below else chosen)
        first_row = max(header, default=int(self.preview.lines[0]) - 1) + 1
        below = [line for line in chosen if line >= first_row]
        if above := [line for line in chosen if line < first_row]:
            if use == DATA:
                kept = [line for line in header if line < above[0]]
                options = replace(options, skip_rows=above[0] - 1, header=False, header_rows=None)
            else:
                kept = [line for line in header if line not in above]
                below += [line for line in above if kept and line > kept[-1]]
                options = replace(options, skip_rows=above[-1], header=None, header_rows=None)
            options = _with_header(options, kept) if kept else options
        if use == DATA:
            restored = (
                line for line in below if line in skipped and skipped[line][0] != Skip.ASKED
            )
            return replace(options, data_lines=(*options.data_lines, *restored))
        return replace(options, skip_lines=(*options.skip_lines, *below))


def _with_header(options: ReadOptions, lines: list[int]) -> ReadOptions:
    first, last = min(lines), max(lines)
    return replace(options, skip_rows=first - 1, header=None, header_rows=last - first + 1)
