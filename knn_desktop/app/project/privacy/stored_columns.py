"""These functions cut columns down for storing. What they leave out is in no part of the result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from knn_desktop.data.cells.column_cells import Cells, FileCells
from knn_desktop.data.cells.grid import ROW_END, Block, CellGrid, join_row
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.pictures.home import PictureHome
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.progress import checkpoint

_CELLS_IN_A_BLOCK = 200_000


def stored_row(cells: Sequence[str]) -> bytes:
    row = join_row(cells)
    return b" " + row if row == ROW_END else row  # An empty line would be no row.


def overwritten_cells(column: Column) -> dict[int, str]:
    """Return what each edited cell held in the file, by row."""
    source = column.cells.source
    old = {row: source.text(row) for row in column.cells.edits if row < source.rows}
    return {row: text for row, text in old.items() if text and text != column.text(row)}


def used_levels(column: Column | TypedValues) -> Bools:
    """Return which of the levels some cell has."""
    used = np.zeros(len(column.levels), np.bool_)
    if column.levels:
        used[column.values[~np.isnan(column.values)].astype(np.intp)] = True
    return used


def with_levels_kept(column: Column, kept: Bools) -> Column:
    """Keep only some levels, which must include every one that a cell has."""
    if not kept.all():
        levels = tuple(compress(column.levels, kept))
        column = replace(column, values=_renumbered(column.values, kept), levels=levels)
    return _with_plain_source(column)


def with_levels_renamed(column: Column, names: Mapping[str, str]) -> Column:
    """Give other names to some levels that no cell has."""
    levels = tuple(names.get(level, level) for level in column.levels)
    return _with_plain_source(replace(column, levels=levels))


def without_idle_labels(column: Column, may_go: Callable[[str, str], bool]) -> Column:
    """Drop those of a survey file's codes and labels that may go, if no cell or level has them."""
    source = column.cells.source
    if not (isinstance(source, TypedValues) and source.value_labels):
        return column
    held = {*column.cells.spellings().texts, *column.levels}
    pairs = (pair for pair in source.value_labels if held.intersection(pair) or not may_go(*pair))
    source = replace(source, value_labels=tuple(pairs))
    return replace(column, cells=replace(column.cells, source=source))


def _with_plain_source(column: Column) -> Column:
    """Drop the labels of the typed values that neither a cell nor the column's levels have."""
    source = column.cells.source
    if not (isinstance(source, TypedValues) and source.levels):
        return column
    own = set(column.levels)
    kept = used_levels(source) | np.array([level in own for level in source.levels])
    levels = tuple(compress(source.levels, kept))
    source = replace(source, values=_renumbered(source.values, kept), levels=levels)
    return replace(column, cells=replace(column.cells, source=source))


def _renumbered(values: Floats, kept: Bools) -> Floats:
    places = np.append(kept.cumsum() - 1.0, np.nan)
    return np.asarray(places[np.fmax(values, -1).astype(np.intp)])


def cut_out(table: Table, columns: Sequence[Column], rows: Ints) -> Table:
    """Return a table of only these columns and rows. It has no steps, and no notes to quote others.

    The columns still have all their levels.
    """
    spelled = [column for column in columns if isinstance(column.cells.source, FileCells)]
    grid = _grid(replace(table, columns=tuple(spelled)), rows)
    positions = {column: at for at, column in enumerate(spelled)}
    names = {column.name for column in columns}
    options = _for_columns(table.options, names)
    cut = (
        replace(
            column,
            values=column.values[rows],
            cells=(
                Cells(FileCells(grid, positions[column]))
                if column in positions
                else _typed_cells(column.cells, rows)
            ),
            notes=(),
            album=column.album and replace(column.album, home=PictureHome()),
        )
        for column in columns
    )
    return Table(table.name, tuple(cut), options, _for_columns(table.reading, names))


def _grid(table: Table, rows: Ints) -> CellGrid:
    width = len(table.columns)
    blocks = []
    step = _CELLS_IN_A_BLOCK // (width + 1) + 1
    for start in range(0, len(rows) if width else 0, step):
        checkpoint()
        lines = table.spelled_rows(rows[start : start + step].tolist())
        blocks.append(Block.of(b"".join(map(stored_row, lines))))
    return CellGrid(tuple(blocks), width)


def _typed_cells(cells: Cells, rows: Ints) -> Cells:
    source = cells.source
    assert isinstance(source, TypedValues)
    places = np.flatnonzero(np.isin(rows, list(cells.edits))).tolist()
    edits = {at: cells.edits[int(rows[at])] for at in places}
    return Cells(replace(source, values=source.values[rows[rows < source.rows]]), edits)


def _for_columns(options: ReadOptions, names: set[str]) -> ReadOptions:
    return replace(
        options,
        blank_in=tuple(pair for pair in options.blank_in if pair[0] in names),
        day_first_in=tuple(pair for pair in options.day_first_in if pair[0] in names),
        read_as=tuple(pair for pair in options.read_as if pair[0] in names),
    )
