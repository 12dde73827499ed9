"""These edits give rows their labels, and keep the model's own labels apart from the truth."""

import operator
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knn_desktop.app.state.document import Document
from knn_desktop.data.expressions.shaping import refreshed
from knn_desktop.data.limits import check_columns
from knn_desktop.data.names import unique_names
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.model_labels import MARK, MARKS, without_marks
from knn_desktop.data.table.table import Table
from knn_desktop.data.write.cells import Values
from knn_desktop.data.write.export import write_table
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError


def target_to_label(table: Table) -> Column:
    if table.target is None:
        raise InputError(f"{table.name} has no class column. Choose the column to label.")
    return table.target


def with_empty_target(table: Table) -> Table:
    """Add a class column that has no labels yet, and make it the target."""
    check_columns(len(table.columns) + 1)
    (name,) = unique_names(["label"], [column.name for column in table.columns])
    empty = Column.of_values(name, TypedValues(ColumnKind.CATEGORY, np.full(table.rows, np.nan)))
    empty = replace(empty, role=Role.IGNORED, reason="empty")
    return replace(table, columns=(*table.columns, empty)).with_target(name, is_number=False)


def unlabelled_rows(document: Document) -> Ints:
    """Return the rows whose target is blank, unless they are filtered out or excluded."""
    table = document.table
    if table.target is None or not table.target.blanks:
        return np.empty(0, np.intp)
    is_blank = np.isnan(table.target.values)
    is_blank[list(document.excluded)] = False
    return np.flatnonzero(is_blank if table.kept is None else is_blank & table.kept)


def lacks_true_label(document: Document, row: int) -> bool:
    """Tell whether a row's target is blank, or was filled in by the model."""
    target = document.table.target
    return target is not None and (bool(np.isnan(target.values[row])) or row in document.by_model)


def is_mostly_blank(table: Table) -> bool:
    return table.target is not None and 2 * table.target.blanks > table.rows


def typed_labels(table: Table, labels: Mapping[int, Any]) -> dict[int, str]:
    """Turn a script's labels, whose rows count from 1, into the texts of cells."""
    target = target_to_label(table)

    def text(label: Any) -> str:
        if pd.isna(label):
            return ""
        if isinstance(label, float):  # A DataFrame holds whole numbers so, beside a blank.
            return target.format(label) if table.estimates else f"{label:.15g}"
        return str(label)

    return {operator.index(row) - 1: text(label) for row, label in labels.items()}


def with_labels(
    document: Document, labels: Mapping[int, str], *, by_model: bool = False
) -> Document:
    """Label some rows. A label is the truth, unless it is given `by_model`."""
    name = target_to_label(document.table).name
    first = {row: old for row, old in document.relabelled.items() if row not in labels}
    return replace(
        document,
        table=refreshed(document.table.with_cells(name, labels)),
        edited=document.edited | {(row, name) for row in labels},
        relabelled=first | dict.fromkeys(labels, "") if by_model else first,
    )


def without_model_labels(document: Document) -> Document:
    """Make the rows that the model labelled blank again."""
    blanked = with_labels(document, dict.fromkeys(document.by_model, ""))
    name = target_to_label(document.table).name
    return replace(blanked, edited=blanked.edited - {(row, name) for row in document.accepted})


def origin_column(by_model: Collection[int], rows: Ints) -> dict[str, Values]:
    """Return the column by which an export of some `rows` marks the model's labels, if any."""
    if not by_model:
        return {}
    return {MARKS: [MARK if row in by_model else "no" for row in rows.tolist()]}


def write_corrected(path: Path, document: Document, *, guard: bool = True, bom: bool) -> None:
    """Write the table with its edits and labels, and without its filtered and excluded rows."""
    rows = np.setdiff1d(document.table.kept_rows(), list(document.excluded), True)
    extra = origin_column(document.by_model, rows)
    table = document.table
    if (target := table.target) and target.name != MARKS and not table.estimates:
        table = without_marks(table)  # The user may have confirmed every marked label.
    write_table(path, table, extra=extra, rows=rows, guard=guard, bom=bom)
