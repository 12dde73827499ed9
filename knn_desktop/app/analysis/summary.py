"""A table in brief."""

import numpy as np

from knn_desktop.app.state.document import Document
from knn_desktop.data.expressions.editing import describe_outcome, describe_step
from knn_desktop.data.options import Role
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.to_dataset import features_of
from knn_desktop.util.text import counted

COLUMN_HEADER = "column", "kind", "role", "blanks", "note"


def class_counts(table: Table) -> dict[str, int]:
    if (target := table.target) is None or table.estimates:
        return {}
    values = target.values if table.kept is None else target.values[table.kept]
    counts = np.bincount(values[~np.isnan(values)].astype(np.intp))
    return {target.levels[level]: int(counts[level]) for level in np.flatnonzero(counts)}


def summary_of(table: Table) -> str:
    sizes = {"row": table.kept_count, "feature": len(features_of(table))}
    if table.target and not table.estimates:
        sizes["class"] = len(table.target.levels)
    parts = [counted(size, noun) for noun, size in sizes.items()]
    if table.kept is not None:
        parts[0] = f"{table.kept_count:,} of {counted(table.rows, 'row')}"
    if table.bad_lines:
        parts.append(f"{counted(table.bad_lines, 'broken line')} skipped")
    return f"{table.name}: " + ", ".join(parts)


def bad_lines_text(table: Table) -> str:
    """Say how many lines of the file a result goes without, if there are any."""
    lines = counted(table.bad_lines, "broken line")
    return f"Skipped {lines} of {table.name}." if table.bad_lines else ""


def step_rows(document: Document) -> list[tuple[str, str]]:
    """Say what each step does, and what came of it. Rows are added before any other step."""
    files = document.still_appended
    added = [(f"Add rows from {one.path.name}", one.rows) for one in files]
    # These were cases, or came from files before the project was saved, which keeps no names.
    if others := document.added - sum(one.rows for one in files):
        added.insert(0, ("Add rows", others))
    lines = [(step, f"{counted(rows, 'row')} added") for step, rows in added]
    steps = document.table.steps
    return lines + [(describe_step(one.step), describe_outcome(one)) for one in steps]


def step_notes(table: Table) -> list[str]:
    """Describe the steps that have something to report, and how many rows they leave."""
    notes = [
        f"{describe_step(one.step)}: {describe_outcome(one)}"
        for one in table.steps
        if one.note or one.problem
    ]
    if table.kept is not None:
        notes.append(f"Using {table.kept_count:,} of {counted(table.rows, 'row')}.")
    return notes


def column_rows(table: Table) -> list[tuple[str, str, str, int, str]]:
    """Return a line for each column, to go under `COLUMN_HEADER`."""
    used = Role.FEATURE, Role.TARGET
    return [
        (one.name, one.kind, one.role, one.blanks, "" if one.role in used else one.reason)
        for one in table.columns
    ]
