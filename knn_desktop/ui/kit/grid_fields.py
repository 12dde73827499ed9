"""Several grids have these fields in common."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from PySide6.QtGui import QFont, QFontMetricsF

from knn_desktop.app.analysis.colours import class_mark, row_mark
from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import cell_text
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.ui.kit.grid import Cell, Field

TEXT_WIDTH = 300  # pixels, at least, for a text feature
_MEASURED_ROWS = 8


def longest(texts: list[str] | tuple[str, ...]) -> str:
    """Return the text that is widest as drawn, which need not have the most characters."""
    starts = (text[:40] for text in texts)
    return max(starts, key=lambda text: sum(map(_width, text)), default="") or " "


@lru_cache(1024)
def _width(character: str) -> float:
    return QFontMetricsF(QFont()).horizontalAdvance(character)


def row_field(rows: int, row_of: Callable[[int], int] = lambda item: item) -> Field:
    return Field("Row", lambda item: f"{row_of(item) + 1:,}", f"{rows:,}", right=True)


def class_field(title: str, model: Model, label_of: Callable[[int], str | None]) -> Field:
    def cell(item: int) -> Cell:
        label = label_of(item)
        return Cell("", ink="faint") if label is None else Cell(label, class_mark(model, label))

    return Field(title, cell, longest(model.dataset.classes), marked=True)


def target_field(model: Model, title: str, row_of: Callable[[int], int]) -> Field:
    """Make a field for the class or number of some training rows, with their marks."""

    def cell(item: int) -> Cell:
        return Cell(model.label(row_of(item)) or "", row_mark(model, row_of(item)))

    classes = model.dataset.classes
    sample = longest(classes) if classes else "000,000"
    description = model.table.target.description if model.table.target else ""
    return Field(title, cell, sample, not classes, True, description=description)


def listing_fields(listing: Listing) -> list[Field]:
    def field(place: int) -> Field:
        text = partial(listing.text, column=place)
        first = range(min(50, len(listing.rows)))
        is_text = any(isinstance(listing.rows[line][place], str) for line in first)
        stretches = is_text and place == 0 and len(listing.header) < 5
        sample = "" if stretches else longest([*map(text, first)])
        return Field(listing.titles[place], text, sample, not is_text)

    return [*map(field, range(len(listing.header)))]


def column_field(table: Table, column: Column) -> Field:
    """Make a field for a column's cells as the file spells them, by row."""
    measured = _MEASURED_ROWS if len(table.columns) < 200 else 0  # slow to find in a wide table
    text = partial(cell_text, column)
    rows = np.linspace(0, table.rows - 1, min(measured, table.rows)).astype(int).tolist()
    sample = longest([*map(text, rows), *column.levels[:50]] or ["-0.00000"])
    is_text = column.kind is ColumnKind.TEXT and column.role is Role.FEATURE
    field = Field(
        column.name, text, sample + " ", not column.levels, sort_key=lambda: column.values
    )
    return replace(field, least=TEXT_WIDTH if is_text else 0, description=column.description)
