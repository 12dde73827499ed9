"""A query's typed values, with the derived features that follow from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.state.document import Fields, Query
from knn_desktop.core.learn.decisions import label_named
from knn_desktop.data.expressions.new_rows import derive_for, operand_like
from knn_desktop.data.expressions.operands import Operand
from knn_desktop.data.options import Role
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.table.cell_edits import typed_value
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.steps import derivations, origins
from knn_desktop.util.errors import InputError

Value = float | str | None


def typed_fields(model: Model, query: Query, typed: Fields) -> Fields:
    """Parse the typed values, and work out each derived feature that rests on one of them.

    A column that is not a feature may be typed too, if a feature is derived from it.
    """
    table = model.table
    rests_on = origins(table.steps)
    needed = {s for name in rests_on if name in model.positions for s in rests_on[name]}
    others = {
        name: column
        for name in typed
        if (column := table.find(name)) and column.name in needed
        if column.role is not Role.FEATURE
    }
    fields = dict(model.parse({name: typed[name] for name in typed if name not in others}))
    fields |= {column.name: _read(column, typed[name]) for name, column in others.items()}
    for name, applied in derivations(table.steps).items():
        if name in fields or not any(source.name in fields for source in applied.sources):
            continue
        known = {**query.fields, **fields}
        sources = {
            s.name: _operand(table.column(s.name), known, query.row) for s in applied.sources
        }
        if all(sources.values()):
            given = {source: operand for source, operand in sources.items() if operand}
            fields[name] = _value(derive_for(table, applied, given, 1)[0], 0)
    return fields


def _read(column: Column, typed: Value) -> Value:
    if not isinstance(typed, str):
        return typed
    if column.kind in MEASURED:
        value = typed_value(column, typed)
        return None if math.isnan(value) else value
    return typed.strip() or None


def _value(column: Column, row: int) -> Value:
    value = float(column.values[row])
    if math.isnan(value):
        return None
    return value if column.kind in MEASURED else column.levels[int(value)]


def _operand(column: Column, known: Mapping[str, Value], row: int | None) -> Operand | None:
    """Return the query's value of a column, or None where the query says nothing of it."""
    if column.name in known:
        value = known[column.name]
    elif row is not None:
        value = _value(column, row)
    else:
        return None
    if column.kind in MEASURED:
        return operand_like(column, np.array([_read(column, value)], float))
    return operand_like(column, [f"{value:.15g}" if isinstance(value, float | int) else value])


def make_query(model: Model, values: Fields, row: int | None) -> Query:
    """Make a query from typed values, on top of a row that counts from 1."""
    if row is not None and not (isinstance(row, Integral) and 1 <= row <= model.table.rows):
        raise InputError(f"There is no row {row}: the rows go from 1 to {model.table.rows:,}.")
    query = Query(row=None if row is None else row - 1)
    return query.with_fields(typed_fields(model, query, values))


def aimed(model: Model, query: Query, toward: str | float | None, lock: Sequence[str]) -> Query:
    """Give a query the answer that changes should reach, and the features that they must leave."""
    target = model.table.target
    if toward is not None and target and model.estimates:
        toward = typed_value(target, toward) if isinstance(toward, str) else float(toward)
        toward = None if math.isnan(toward) else toward
    elif toward is not None:
        toward = str(toward)
        label_named(model.dataset.classes, toward)  # It refuses an unknown class.
    locked = (name if name in model.positions else model.table.column(name).name for name in lock)
    return replace(
        query, toward=query.toward if toward is None else toward, locked=query.locked.union(locked)
    )
