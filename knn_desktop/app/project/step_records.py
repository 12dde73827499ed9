"""Between a table's steps and the records that a project stores."""

from typing import Any

from knn_desktop.app.project.v2 import StepV2
from knn_desktop.data.expressions.shaping import steps_of, with_steps
from knn_desktop.data.table.steps import Derive, DropCopies, Filter, PickRows, Step
from knn_desktop.data.table.table import Table

_KINDS = {"derive": Derive, "filter": Filter, "rows": PickRows, "drop-copies": DropCopies}


def step_records(table: Table) -> list[StepV2]:
    names: dict[type, Any] = {kind: name for name, kind in _KINDS.items()}
    return [StepV2(names[type(step)], **vars(step)) for step in steps_of(table)]


def with_stored_steps(table: Table, records: list[StepV2]) -> Table:
    """The steps are worked out again; the stored derived columns give their roles and kinds."""
    steps: list[Step] = []
    for record in records:
        given = {name: getattr(record, name) for name in record.__struct_fields__[1:]}
        steps.append(_KINDS[record.kind](**{n: v for n, v in given.items() if v is not None}))
    return with_steps(table, steps, may_fail=steps) if steps else table
