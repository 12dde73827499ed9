"""This module finds rows of names that stand between a table's blocks, unlike its header."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from knn_desktop.data.cells.grid import CellGrid, split_row
from knn_desktop.data.names import name_key
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.read.row_fit import RowTest, are_measures, is_word, sampled_rows
from knn_desktop.data.table.column import Column
from knn_desktop.util.arrays import Bools, Ints

_MOST_COLUMNS = 40
_MOST_LEVELS = 2_000
_MOST_SUBHEADERS = 2_000
_SMALLEST_BLOCK = 2


def subheaders(grid: CellGrid, columns: Sequence[Column], end: int) -> list[int]:
    """Return the rows before `end` that have words in place of numbers, and no label of a row."""
    columns = columns[:_MOST_COLUMNS]
    measured = [at for at, column in enumerate(columns) if _holds_measures(column)]
    candidates = {*_wordy_rows([columns[at] for at in measured]), *_echoing_rows(columns)}
    if not 0 < len(candidates) <= _MOST_SUBHEADERS:
        return []
    body = [row for at, row in sampled_rows(grid).items() if at not in candidates]
    test = RowTest(body, grid.width)
    alike = defaultdict(list)
    for at in sorted(at for at in candidates if at < end):
        row = split_row(grid.row(at))
        fit = test.fit(row)
        if fit.misfits > fit.measures and not fit.labels:
            alike[tuple(row[position] for position in measured)].append(at)
    return [at for cells, rows in alike.items() if _are_names(cells, rows, grid) for at in rows]


def _holds_measures(column: Column) -> bool:
    """Return whether the cells are numbers or dates, even if words have made them labels."""
    if column.kind in MEASURED:
        return True
    # Rows that follow each other, since a stride could keep step with the blocks.
    cells = column.texts(0, 19)
    return any(cells) and len(column.levels) <= _MOST_LEVELS and are_measures(cells)


def _wordy_rows(measured: list[Column]) -> list[int]:
    """Return the rows that have no number in most of these columns."""
    spoiled = [column for column in measured if column.levels or (column.notes and column.blanks)]
    if not spoiled:
        return []
    lacking = [column for column in measured if column.levels or column.blanks]
    counts: Ints = np.sum([_lacks_a_number(column) for column in lacking], axis=0)
    rows: list[int] = np.flatnonzero(2 * counts > len(measured)).tolist()
    return rows


def _lacks_a_number(column: Column) -> Bools:
    if not column.levels:
        return np.isnan(column.values)
    is_lacking: Bools = np.array([*map(is_word, column.levels), True])[column.level_indices()]
    return is_lacking


def _echoing_rows(columns: Sequence[Column]) -> list[int]:
    """Return the rows in which two or more labels are their own column's name."""
    echoes = [
        column.values == at
        for column in columns
        if len(column.levels) <= _MOST_LEVELS
        for name in [name_key(column.name)]
        for at, level in enumerate(column.levels)
        if name_key(level) == name
    ]
    rows: list[int] = np.flatnonzero(np.sum(echoes, axis=0) > 1).tolist() if echoes else []
    return rows


def _are_names(cells: tuple[str, ...], rows: list[int], grid: CellGrid) -> bool:
    """Tell names from a word such as `absent`. `cells` are what `rows` have in place of numbers."""
    gaps = np.diff(rows)
    if rows == [0] or (gaps <= _SMALLEST_BLOCK).any():
        return False
    if not cells or len(set(filter(is_word, cells))) > 1:
        return True
    if len(rows) < 2 or not any(cells):
        return False
    # One word, as for a unit or a single column, has to come back as a heading does.
    is_regular = len(rows) > 2 and len(set(gaps.tolist())) == 1
    is_repeated = len({grid.row(at) for at in rows}) == 1
    return is_regular or (is_repeated and len(set(filter(None, split_row(grid.row(rows[0]))))) > 2)
