"""The fields that several grids have in common."""

from collections.abc import Callable

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.ui.kit.grid import Cell, Field

_MEASURED_ROWS = 8


def longest(texts: list[str] | tuple[str, ...]) -> str:
    return max(texts, key=len, default="")[:40] or " "


def row_field(rows: int, row_of: Callable[[int], int] = lambda item: item) -> Field:
    return Field("Row", lambda item: f"{row_of(item) + 1:,}", f"{rows:,}", right=True)


def class_field(title: str, model: Model, label_of: Callable[[int], str | None]) -> Field:
    def cell(item: int) -> Cell:
        label = label_of(item)
        return Cell("", ink="faint") if label is None else Cell(label, model.mark(label))

    return Field(title, cell, longest(model.dataset.classes), marked=True)


def column_field(table: Table, column: Column) -> Field:
    """A column's cells as the file spells them, by row."""
    measured = _MEASURED_ROWS if len(table.columns) < 200 else 0  # slow to find in a wide table
    rows = np.linspace(0, table.rows - 1, measured).astype(int).tolist()
    sample = longest([*map(column.text, rows), *column.levels[:50]] or ["-0.00000"])
    return Field(
        column.name, column.text, sample + " ", not column.levels, sort_key=lambda: column.values
    )
