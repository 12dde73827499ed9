"""A table in brief."""

import numpy as np

from knn_desktop.data.options import Role
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.to_dataset import features_of
from knn_desktop.util.text import counted

COLUMN_HEADER = "column", "kind", "role", "blanks", "note"


def class_counts(table: Table) -> dict[str, int]:
    if (target := table.target) is None:
        return {}
    counts = np.bincount(target.values[~np.isnan(target.values)].astype(np.intp))
    return {target.levels[level]: int(counts[level]) for level in np.flatnonzero(counts)}


def summary_of(table: Table) -> str:
    sizes = {
        "row": table.rows,
        "feature": len(features_of(table)),
        "class": len(table.target.levels) if table.target else 0,
    }
    return f"{table.name}: " + ", ".join(counted(size, noun) for noun, size in sizes.items())


def column_rows(table: Table) -> list[tuple[str, str, str, int, str]]:
    """A line per column, under `COLUMN_HEADER`."""
    return [
        (
            c.name,
            c.kind,
            c.role,
            c.blanks,
            "" if c.role in (Role.FEATURE, Role.TARGET) else c.reason,
        )
        for c in table.columns
    ]
