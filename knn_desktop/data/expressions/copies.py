"""A copy is a row that equals an earlier one in every feature and in the target."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from knn_desktop.data.options import Role
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.progress import checkpoint


def compared_columns(columns: Sequence[Column]) -> list[Column]:
    """Return the columns in which copies are equal. Without a feature, no row is a copy."""
    compared = [column for column in columns if column.role in (Role.FEATURE, Role.TARGET)]
    return compared if any(column.role is Role.FEATURE for column in compared) else []


def compared_rows(table: Table) -> Bools:
    """Return which rows train. No other row is dropped, or stands in for one that is."""
    trains = np.ones(table.rows, np.bool_) if table.kept is None else table.kept.copy()
    if table.target:
        trains &= ~np.isnan(table.target.values)
    if table.weight_column:
        trains &= table.weight_column.values != 0
    return trains


def later_copies(columns: Sequence[Column], rows: Ints) -> Ints:
    """Return those of the rows that equal an earlier one of them in all these columns."""
    if not columns:
        return rows[:0]
    groups = np.zeros(len(rows), np.int64)
    for column in columns:
        checkpoint()
        codes, distinct = pd.factorize(column.values[rows], use_na_sentinel=False)
        groups = pd.factorize(groups * len(distinct) + codes)[0]
        # Only the rows that still equal another go on to the next column.
        shared = np.bincount(groups)[groups] > 1
        rows = rows[shared]
        groups = groups[shared]
    return np.delete(rows, np.unique(groups, return_index=True)[1])
