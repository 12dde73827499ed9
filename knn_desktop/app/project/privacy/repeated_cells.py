"""A test file or a second file may repeat rows of the table, and so what their edited cells held.

Such a file is not the table, so a cell counts as repeated only if its whole row is.
"""

from collections.abc import Mapping
from dataclasses import replace

from knn_desktop.app.project.privacy.stored_columns import overwritten_cells
from knn_desktop.app.project.reloading.recognition import RepeatedRows
from knn_desktop.app.state.document import Document
from knn_desktop.data.cells.column_cells import FileCells
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table

Cell = tuple[int, str]
"""A cell is a row and the name of a column."""


def repeated_cells(
    document: Document, other: Table, mapping: Mapping[str, str | None], *, is_own_file: bool
) -> dict[Cell, Cell]:
    """Map each cell of `other` that holds an edited cell's old content to that edited cell."""
    table = document.table
    pairs = {
        column.name: paired
        for column in table.columns
        if (paired := other.find(mapping.get(column.name) or column.name))
    }
    known = {(row, one.name) for one in table.columns for row in overwritten_cells(one)}
    edited = known | document.edited
    cells = {
        (row, name)
        for row, name in edited
        if name in pairs and not _was_blank(table.column(name), row)
    }
    if not cells:
        return {}
    columns = tuple(replace(paired, name=name) for name, paired in pairs.items())
    renamed = replace(other, columns=columns)
    found: dict[Cell, Cell] = {}

    def add(repeats: RepeatedRows, some: set[Cell]) -> None:
        places = repeats.places({row for row, _ in some})
        for row, name in some:
            text = table.column(name).text(row)
            for at in places.get(row, ()):
                if pairs[name].text(at) not in ("", text):
                    found[at, pairs[name].name] = row, name

    # A saved project no longer knows the old content, so only a copy of its file is sure to.
    by_other_cells = RepeatedRows(replace(document, edited=frozenset(edited)), renamed, is_own_file)
    if by_other_cells.is_copy:
        add(by_other_cells, cells if is_own_file else cells - known)
    if known & cells:
        unedited = table.with_columns([_as_read(column) for column in table.columns])
        as_read = replace(document, table=unedited, edited=document.edited - known)
        add(RepeatedRows(as_read, renamed, is_own_file), known & cells)
    return found


def _was_blank(column: Column, row: int) -> bool:
    """Return whether an edit only filled a blank. An erased typed value looks blank too."""
    source = column.cells.source
    is_filled_in = row < source.rows and not source.text(row) and bool(column.text(row))
    return is_filled_in and isinstance(source, FileCells)


def _as_read(column: Column) -> Column:
    """Return the column with the file's own content in its overwritten cells."""
    if not (old := overwritten_cells(column)):
        return column
    cells = replace(column.cells, edits={**column.cells.edits, **old})
    return replace(column, cells=cells).reread(column.kind)
