"""Between a table's steps and the records that a project stores."""

from typing import Any

import numpy as np

from knn_desktop.app.project.old_expressions import upgraded
from knn_desktop.app.project.v3 import StepV3
from knn_desktop.data.expressions.copies import later_copies
from knn_desktop.data.expressions.shaping import steps_of, with_steps
from knn_desktop.data.options import Role
from knn_desktop.data.table.steps import Derive, DropCopies, Filter, PickRows, Step
from knn_desktop.data.table.table import Table

_KINDS = {"derive": Derive, "filter": Filter, "rows": PickRows, "copies": DropCopies}
_FIELDS = ("name", "expression", "bits", "keep")
_WHOLE_COPIES = "drop-copies"  # the step of version 2, which compared all columns but ids and names
_ID_REASONS = ("an id", "a running number", "a name or id", "row names")


def step_records(table: Table) -> list[StepV3]:
    names: dict[type, Any] = {kind: name for name, kind in _KINDS.items()}
    return [StepV3(names[type(step)], **vars(step)) for step in steps_of(table)]


def with_stored_steps(table: Table, records: list[StepV3]) -> Table:
    """The steps are worked out again; the stored derived columns give their roles and kinds."""
    steps: list[Step] = []
    for record in records:
        if record.kind == _WHOLE_COPIES:
            continue
        given = {name: getattr(record, name) for name in _FIELDS}
        if record.is_version_2 and record.expression:
            is_derived = _KINDS[record.kind] is Derive
            given["expression"] = upgraded(record.expression, table, meets_new_rows=is_derived)
        steps.append(_KINDS[record.kind](**{n: v for n, v in given.items() if v is not None}))
    if any(record.kind == _WHOLE_COPIES for record in records):
        return _without_whole_copies(table, steps)
    return with_steps(table, steps, may_fail=steps) if steps else table


def _without_whole_copies(table: Table, steps: list[Step]) -> Table:
    """Keep the rows that version 2 kept: by dropping copies if that agrees, or else by number."""
    columns = [
        column
        for column in table.columns
        if not column.expression and column.role is not Role.NAME
        if column.role is not Role.IGNORED or column.reason not in _ID_REASONS
    ]
    picked = PickRows.of(later_copies(columns, np.arange(table.rows)), keep=False)
    by_number = [*steps, picked] if picked.bits else steps
    by_rule = [*steps, DropCopies()]
    old, new = (with_steps(table, some, may_fail=some) for some in (by_number, by_rule))
    return new if np.array_equal(old.kept_rows(), new.kept_rows()) else old
