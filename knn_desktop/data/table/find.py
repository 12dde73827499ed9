"""This module finds the rows that contain a text."""

from bisect import bisect_right

import numpy as np

from knn_desktop.data.cells.column_cells import FileCells
from knn_desktop.data.cells.grid import CELL_END, ROW_END, Block
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Ints
from knn_desktop.util.progress import tracked


def find_rows(table: Table, text: str) -> Ints:
    """Return the rows in which one cell contains the text, whatever its letter case."""
    wanted = _folded(text.strip())
    if not wanted:
        return np.arange(table.rows)
    found = np.zeros(table.rows, bool)
    grid = table.grid
    needle = wanted.encode(errors="replace")
    if grid and CELL_END not in needle and ROW_END not in needle:
        for block, first in zip(tracked(grid.blocks), grid.first_rows, strict=False):
            found[first : first + block.rows][_rows_with(needle, block)] = True
    for column in table.columns:
        source = column.cells.source
        if not isinstance(source, FileCells):
            spellings = source.spellings()
            matches = np.array([wanted in _folded(text) for text in spellings.texts])
            found[: source.rows] |= matches[spellings.codes]
    for row in table.edited_rows():
        found[row] = any(wanted in _folded(column.text(row)) for column in table.columns)
    return np.flatnonzero(found)


def _folded(text: str) -> str:
    return plain_label(text).casefold()


def _rows_with(needle: bytes, block: Block) -> list[int]:
    if block.data.isascii():
        data = block.data.lower()
    else:  # folding can change a row's length
        data = _folded(block.data.decode()).encode()
        block = Block.of(data)
    rows = []
    starts = block.starts.tolist()
    at = data.find(needle)
    while at >= 0:
        following = bisect_right(starts, at)
        rows.append(following - 1)
        at = data.find(needle, starts[following])
    return rows
