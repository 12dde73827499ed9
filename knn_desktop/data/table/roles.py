"""A column takes a role, and with it the kind that the role needs."""

from dataclasses import replace

from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.column import LABELLED, Column
from knn_desktop.util.errors import InputError


def as_role(column: Column, role: Role) -> Column:
    """Give the column a role, and another kind for as long as the role needs one."""
    if role is column.role:
        return column
    if role is Role.TARGET:
        return as_target(column, column.is_quantity)
    if role is Role.WEIGHT:
        return _as_number(column, role, "weigh the rows")
    return _taking(column, role, _feature_kind(column) if role is Role.FEATURE else column.own_kind)


def _feature_kind(column: Column) -> ColumnKind:
    """Unless the user chose, unused prose counts by its words, and other texts as wholes."""
    if column.is_kind_chosen or column.holds_pictures:
        return column.own_kind
    if (column.reason or column.own_kind is ColumnKind.TEXT) and column.holds_prose:
        return ColumnKind.TEXT
    return ColumnKind.CATEGORY if column.own_kind is ColumnKind.TEXT else column.own_kind


def as_target(column: Column, is_number: bool) -> Column:
    """Make this the column to predict: a number to estimate, or else classes."""
    if is_number:
        return _as_number(column, Role.TARGET, "be estimated")
    if problem := column.class_problem():
        raise InputError(problem)
    kind = column.own_kind if column.own_kind in LABELLED else ColumnKind.CATEGORY
    return _taking(column, Role.TARGET, kind)


def _as_number(column: Column, role: Role, purpose: str) -> Column:
    numbers = _taking(column, role, ColumnKind.NUMBER)
    is_mostly_lost = 2 * numbers.blanks > len(column.values) + column.blanks
    if column.own_kind is ColumnKind.DATE or is_mostly_lost:
        raise InputError(f"{quoted(column.name)} does not hold numbers, so it cannot {purpose}.")
    return numbers


def _taking(column: Column, role: Role, kind: ColumnKind) -> Column:
    own = column.own_kind
    return replace(column.as_kind(kind), role=role, former_kind=None if kind is own else own)
