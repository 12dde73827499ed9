"""Steps apply to a table in order: the derived columns, then the filters, then drop copies.

Columns are derived for every row, so that changing a filter moves no bin's edges.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from knn_desktop.data.expressions.copies import compared_columns, compared_rows, later_copies
from knn_desktop.data.expressions.evaluation import calculate, sources_of
from knn_desktop.data.expressions.operands import Operand, Type, as_text
from knn_desktop.data.expressions.syntax import ExpressionError
from knn_desktop.data.limits import check_columns
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.roles import as_role
from knn_desktop.data.table.steps import (
    AppliedStep,
    Derive,
    DropCopies,
    Filter,
    PickRows,
    Step,
    without_leaks,
)
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Bools
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import tracked
from knn_desktop.util.text import counted

MAX_STEPS = 100
_MOST_LEVELS = 1_000  # past this, a derived text is not a feature by default
_ORDER = {Derive: 0, Filter: 1, PickRows: 1, DropCopies: 2}


def steps_of(table: Table) -> list[Step]:
    return [applied.step for applied in table.steps]


def without_steps(table: Table) -> Table:
    """Return the table of the file's own columns, with the roles that they have now."""
    columns = tuple(column for column in table.columns if not column.expression)
    return replace(table, columns=columns, steps=(), kept=None)


def refreshed(table: Table) -> Table:
    """Work out again those steps whose columns an edit has changed."""
    return with_steps(table, steps_of(table)) if table.steps else table


def with_steps(table: Table, steps: Sequence[Step], *, may_fail: Collection[Step] = ()) -> Table:
    """Return the table with these steps for its own. A derived column keeps its role and kind.

    Raises InputError for a step that cannot apply. One in `may_fail`, or one that had failed
    before, instead stays in the list with its problem and does nothing.
    """
    steps = sorted(dict.fromkeys(steps), key=lambda step: _ORDER[type(step)])
    if len(steps) > MAX_STEPS:
        raise InputError(f"A table can have at most {MAX_STEPS} steps.")
    before = {applied.step: applied for applied in table.steps if not applied.problem}
    may_fail = {*may_fail, *(applied.step for applied in table.steps if applied.problem)}
    shaped = without_steps(table)
    done: list[AppliedStep] = []
    for step in tracked(steps):
        try:
            if isinstance(step, Derive):
                old = next((c for c in table.columns if c.expression and c.name == step.name), None)
                applied, column = _derive(shaped, step, before.get(step), old)
                shaped = replace(shaped, columns=(*shaped.columns, column))
            elif isinstance(step, DropCopies):
                applied = _drop_copies(shaped, done, before.get(step))
                shaped = replace(shaped, kept=_narrowed(shaped, applied))
            else:
                applied = _filter(shaped, step, before.get(step))
                shaped = replace(shaped, kept=_narrowed(shaped, applied))
        except InputError as error:
            if step not in may_fail:
                raise
            applied = AppliedStep(step, problem=reason_of(error))
        done.append(applied)
    check_columns(len(shaped.columns))
    if tuple(done) == table.steps and shaped.columns == table.columns:
        return table
    return replace(shaped, steps=tuple(done)).with_columns(())


def reason_of(error: Exception) -> str:
    """Return the message on one line, for where the fault's place is shown in another way."""
    return error.reason if isinstance(error, ExpressionError) else str(error)


def with_steps_like(table: Table, old: Table) -> Table:
    """Give a table that was made again the steps, kinds and roles that it had."""
    table = with_own_columns_like(table, old)
    steps = steps_of(old)
    if any(isinstance(step, PickRows) for step in steps) and not table.has_cells_of(old):
        steps = [step for step in steps if not isinstance(step, PickRows)]
        note = Note("The rows have changed, so the selected ones no longer filter them.", True)
        table = replace(table, file_notes=(*table.file_notes, note))
    return with_steps_from(table, old, steps)


def with_own_columns_like(table: Table, old: Table) -> Table:
    """Give the columns the kinds and roles that they would have in `old` without its steps."""
    return table.with_columns_like(without_steps(old).with_columns(()))


def with_steps_from(table: Table, old: Table, steps: Sequence[Step]) -> Table:
    """Apply steps that come from `old`. One that no longer applies stays, with its problem."""
    if not old.steps:
        return table
    if old.target and old.target.expression and table.target:
        table = table.with_role(table.target.name, Role.IGNORED)
    # The old derived columns are there only to hand on their roles and kinds.
    derived = (column for column in old.columns if column.expression)
    return with_steps(replace(table, columns=(*table.columns, *derived)), steps, may_fail=steps)


def _is_current(before: AppliedStep, sources: Sequence[Column]) -> bool:
    if not sources or len(before.sources) != len(sources):
        return False
    return all(
        old.values is new.values and old.kind == new.kind and old.name == new.name
        for old, new in zip(before.sources, sources, strict=True)
    )


def _derive(
    table: Table, step: Derive, before: AppliedStep | None, old: Column | None
) -> tuple[AppliedStep, Column]:
    if not step.name.strip():
        raise InputError("The new column needs a name.")
    if any("\ud800" <= character <= "\udfff" for character in step.name):
        raise InputError("The new column's name holds a byte that is no character. Type it again.")
    if taken := table.find(step.name):
        raise InputError(f"There is a column {quoted(taken.name)} already. Choose another name.")
    sources = sources_of(step.expression, table)
    if before and old and _is_current(before, sources):
        return before, old
    outcome = calculate(step.expression, table)
    column = derived_column(step, outcome.operand)
    if old:
        column = _set_up_like(column, old)
    return AppliedStep(step, tuple(sources), edges=outcome.edges, note=outcome.note), column


def derived_column(step: Derive, operand: Operand) -> Column:
    if operand.type in (Type.TEXT, Type.TRUTH):
        operand = as_text(operand)
        labels = [level.strip() for level in operand.levels]
        operand = operand.relabelled(labels, is_ordered=operand.is_ordered)
        kind = ColumnKind.ORDINAL if operand.is_ordered else ColumnKind.CATEGORY
    else:
        kind = ColumnKind.DATE if operand.type is Type.DATE else ColumnKind.NUMBER
    typed = TypedValues(kind, operand.values, operand.levels, step.expression)
    return _new_column(step.name, typed)


def as_first_derived(column: Column) -> Column:
    """Return a derived column as it was before any choice of its role or kind."""
    assert isinstance(column.cells.source, TypedValues)
    return _new_column(column.name, column.cells.source)


def _new_column(name: str, typed: TypedValues) -> Column:
    column = Column.of_values(name, typed)
    is_usable = len(column.levels) <= _MOST_LEVELS
    return column if is_usable else replace(column, role=Role.IGNORED, reason="too many values")


def _set_up_like(column: Column, old: Column) -> Column:
    source = old.cells.source
    assert isinstance(source, TypedValues)
    if column.kind is not source.kind:  # what was chosen for the old kind no longer applies
        return replace(as_role(column, old.role), reason=old.reason)
    column = column.as_kind(old.kind)
    if old.is_kind_chosen and old.kind is ColumnKind.ORDINAL and {*column.levels} <= {*old.levels}:
        column = column.in_order(old.levels)
    if old.role is Role.TARGET and column.levels and (problem := column.class_problem()):
        raise InputError(problem)
    chosen = "role", "reason", "former_kind", "is_kind_chosen"
    return replace(column, **{name: getattr(old, name) for name in chosen})


def _filter(table: Table, step: Filter | PickRows, before: AppliedStep | None) -> AppliedStep:
    if isinstance(step, PickRows):
        if before and before.passes is not None and len(before.passes) == table.rows:
            return before
        bits = np.unpackbits(np.frombuffer(step.bits, np.uint8), count=table.rows)
        return AppliedStep(step, passes=bits == step.keep)
    sources = sources_of(step.expression, table)
    if before and _is_current(before, sources):
        return before
    outcome = calculate(step.expression, table, as_condition=True)
    values = outcome.operand.values
    notes = [outcome.note]
    if undecided := np.count_nonzero(np.isnan(values)):
        notes.append(f"{counted(int(undecided), 'row')} left out for a blank.")
    return AppliedStep(step, tuple(sources), values == 1, note=" ".join(notes).strip())


def _drop_copies(
    table: Table, done: Sequence[AppliedStep], before: AppliedStep | None
) -> AppliedStep:
    sources = compared_columns(without_leaks(table.columns, done))
    compared = compared_rows(table)
    has_same_rows = (
        before and before.compared is not None and np.array_equal(before.compared, compared)
    )
    if before and has_same_rows and _is_current(before, sources):
        return before
    copies = later_copies(sources, np.flatnonzero(compared))
    passes = np.ones(table.rows, np.bool_)
    passes[copies] = False
    note = f"{counted(len(copies), 'row')} left out." if len(copies) else "No row repeats another."
    return AppliedStep(DropCopies(), tuple(sources), passes, compared, note=note)


def _narrowed(table: Table, applied: AppliedStep) -> Bools:
    assert applied.passes is not None
    kept = applied.passes if table.kept is None else table.kept & applied.passes
    if not kept.any():
        raise InputError(f"No row passes the filter. {applied.note}".strip())
    return kept
