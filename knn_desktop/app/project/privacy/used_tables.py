"""This module cuts tables down to the columns and rows that a model uses."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from knn_desktop.app.project.privacy.stored_columns import (
    cut_out,
    used_levels,
    with_levels_kept,
    with_levels_renamed,
    without_idle_labels,
)
from knn_desktop.data.expressions.shaping import with_steps
from knn_desktop.data.expressions.syntax import Node, NodeKind, parse
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.second_file.deriving import derive_columns
from knn_desktop.data.second_file.matching import match_columns
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.steps import LEAKS, AppliedStep, Derive, derivations
from knn_desktop.data.table.table import Table

Columns = Mapping[str, str | None]
"""These say which of a second file's columns holds a feature, or that none does."""


def used_table(table: Table, wanted: Collection[str], *, keeps_places: bool) -> Table:
    """Return the rows that pass the filters, in the `wanted` columns and those that they rest on.

    A derived column keeps its step, so that new rows can get it. If fewer rows would give it other
    values, as `row()` does, it keeps its values instead. With `keeps_places`, every category
    of a feature keeps its number.
    """
    frozen: set[str] = set()
    while True:
        steps = {n: one for n, one in derivations(table.steps).items() if n not in frozen}
        names = set(wanted)
        for name in reversed(steps):
            if name in names:
                names.update(source.name for source in steps[name].sources)
        steps = {name: one for name, one in steps.items() if name in names}
        columns = [_as_values(c) if c.name in frozen else c for c in table.columns]
        if frozen:  # With its step gone, a column must not be taken for one that no longer leaks.
            columns = [replace(c, reason="") if c.reason in LEAKS else c for c in columns]
        cut = cut_out(table, [c for c in columns if c.name in names], table.kept_rows())
        if table.kept is not None:
            cut = replace(cut, columns=tuple(_pruned(c, keeps_places) for c in cut.columns))
        fixed = [_with_edges(one) if table.kept is not None else one.step for one in steps.values()]
        shaped = with_steps(cut, fixed, may_fail=fixed)
        changed = next((n for n in steps if not _agrees(shaped.find(n), cut.column(n))), None)
        if changed is None:
            return shaped
        frozen.add(changed)


def _agrees(column: Column | None, other: Column) -> bool:
    if column is None or column.levels != other.levels:
        return False
    return np.array_equal(column.values, other.values, equal_nan=True)


def _as_values(column: Column) -> Column:
    """Turn a derived column into an ordinary one."""
    source = column.cells.source
    assert isinstance(source, TypedValues)
    return replace(column, cells=replace(column.cells, source=replace(source, expression="")))


def _pruned(column: Column, keeps_places: bool) -> Column:
    """Drop the levels that only filtered-out rows had. Those of an ordinal are its scale."""
    if column.kind is ColumnKind.ORDINAL and column.role not in (Role.TARGET, Role.NAME):
        return column
    used = used_levels(column)
    if keeps_places and column.kind is ColumnKind.CATEGORY and column.role is Role.FEATURE:
        column = with_levels_renamed(column, _stand_ins(column))
    else:
        column = with_levels_kept(column, used)
    if column.levels:
        column = without_idle_labels(column, lambda code, label: True)
    if column.rules.levels is None:
        return column
    held = set(column.levels) or set(column.cells.spellings().texts)
    declared = tuple(level for level in column.rules.levels if plain_label(level) in held)
    return replace(column, rules=replace(column.rules, levels=declared))


def _stand_ins(column: Column) -> dict[str, str]:
    """Return a name for each unused level that sorts into the same place."""
    names = {}
    before = ""
    digits = len(str(len(column.levels)))
    for at, is_used in enumerate(used_levels(column).tolist()):
        if is_used:
            before = column.levels[at]
        else:  # A tab sorts before whatever else may follow the level before.
            names[column.levels[at]] = f"{before}\t(removed {at + 1:0{digits}})"
    return names


def _with_edges(applied: AppliedStep) -> Derive:
    """Write out the edges that `bin` chose from all the rows."""
    step = applied.step
    assert isinstance(step, Derive)
    changes = []
    for node in _nodes(parse(step.expression)):
        if node.arguments and node.text.lower() == "bin" and node.start in applied.edges:
            edges = ", ".join(map(repr, applied.edges[node.start]))
            second = node.arguments[1]
            changes.append((node.start, node.start + len(node.text), "cut"))
            if second.kind is NodeKind.TEXT:  # The names alone gave the count.
                changes.append((second.start, second.start, f"{edges}, "))
            else:
                changes.append((second.start, second.stop, edges))
    text = step.expression
    for start, stop, new in sorted(changes, reverse=True):
        text = text[:start] + new + text[stop:]
    return replace(step, expression=text)


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for argument in node.arguments:
        yield from _nodes(argument)


def used_second(second: Table, mapping: Columns, old: Table, new: Table) -> tuple[Table, Columns]:
    """Return a second file with only the columns that match those of `new`, under their names."""
    match = match_columns(old, second, mapping)
    pairs = {name: match.table.column(other) for name, other in match.columns.items()}
    chosen = {old.column(name).name: other for name, other in mapping.items()}
    derived, _ = derive_columns(old, pairs, second.rows, chosen)
    pairs |= {name: _as_values(column) for name, column in derived.items()}
    names = [
        column.name
        for column in new.columns
        if column.name in pairs and not (column.expression and column.name in derived)
    ]
    columns = [replace(pairs[name], name=name, role=Role.IGNORED, reason="") for name in names]
    cut = cut_out(second, columns, np.arange(second.rows))
    not_data = dict.fromkeys(second.not_data, "the line holds no data")
    cut = replace(cut, reading=replace(cut.reading, header=True), not_data=not_data)
    return cut, {name: name if other else None for name, other in chosen.items() if new.find(name)}
