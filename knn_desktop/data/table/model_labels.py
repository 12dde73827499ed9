"""An export marks the model's own labels in a column, which is heeded when it is opened again."""

from dataclasses import replace

import numpy as np

from knn_desktop.data.table.table import Table

MARKS = "labelled_by_model"
MARK = "yes"


def marked_rows(table: Table) -> frozenset[int]:
    """Return the rows whose class the file marks as the model's, unless it was edited since."""
    marks = table.find(MARKS)
    target = table.target
    if not (marks and target and MARK in marks.levels) or table.estimates or marks is target:
        return frozenset()
    is_marked = (marks.values == marks.levels.index(MARK)) & ~np.isnan(target.values)
    return frozenset(np.flatnonzero(is_marked).tolist()).difference(target.cells.edits)


def without_marks(table: Table) -> Table:
    """Leave out the file's own marks, where an export brings them up to date."""
    marks = table.find(MARKS)
    return replace(table, columns=tuple(one for one in table.columns if one is not marks))
