"""An expression of version 2 is rewritten, so that it gives the rows and values that it gave then.

Version 2 compared as `strict` does now, kept the time in `date(x)`, read 1/2/2024 with its day
first, and accepted spellings that are now refused as doubtful.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from knn_desktop.data.expressions.calls import Call
from knn_desktop.data.expressions.days import is_day, two_readings
from knn_desktop.data.expressions.evaluation import call_problem, read_as_dates, run_function
from knn_desktop.data.expressions.functions.arithmetic import ARITHMETIC
from knn_desktop.data.expressions.literals import doubtful_literals
from knn_desktop.data.expressions.operands import (
    Misuse,
    Operand,
    Type,
    constant,
    operand_of,
    text_constant,
)
from knn_desktop.data.expressions.syntax import COMPARISONS, MAX_LENGTH, Node, NodeKind, parse
from knn_desktop.data.expressions.tokens import Doubt, doubtful_spellings
from knn_desktop.data.expressions.writing import text_term
from knn_desktop.data.parse.dates import write_date
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint

_MATCHING = ("=", "<>", "in", "merge")
_COMPARING = (*COMPARISONS, "in", "merge")
_AFFECTED = (*_COMPARING, "bin", "cut", "floor", "ceiling", "ceil", "%", "mod")


class _Edit(NamedTuple):
    start: int
    stop: int
    text: str


def upgraded(expression: str, table: Table, *, meets_new_rows: bool) -> str:
    """Return the expression in today's syntax. The table holds the stored derived columns.

    A derived column `meets_new_rows`, so it must also keep its meaning for values that the table
    does not have. An expression that was at fault stays so.
    """
    if len(expression) > MAX_LENGTH:
        return expression
    expression = _settled(expression, doubtful_spellings(expression))
    with suppress(InputError, Misuse), np.errstate(all="ignore"):
        rewriter = _Rewriter(table, meets_new_rows)
        rewriter.value_of(parse(expression))
        expression = _edited(expression, rewriter.edits)
        expression = _settled(expression, doubtful_literals(expression, table))
    return expression


def _settled(expression: str, doubts: Iterable[Doubt]) -> str:
    return _edited(expression, {_Edit(one.start, one.stop, one.plainly) for one in doubts})


def _edited(expression: str, edits: Iterable[_Edit]) -> str:
    for start, stop, text in sorted(edits, reverse=True):
        expression = expression[:start] + text + expression[stop:]
    return expression


class _Rewriter:
    """This works out each part as version 2 did, and notes the edits that keep its value."""

    def __init__(self, table: Table, meets_new_rows: bool) -> None:
        self._table = table
        self._meets_new_rows = meets_new_rows
        self._replacements: set[_Edit] = set()
        self._strict: set[Node] = set()

    @property
    def edits(self) -> list[_Edit]:
        opening = (_Edit(node.start, node.start, "strict(") for node in self._strict)
        closing = (_Edit(node.stop, node.stop, ")") for node in self._strict)
        return [*self._replacements, *opening, *closing]

    def value_of(self, node: Node) -> Operand:
        match node.kind:
            case NodeKind.NUMBER:
                return constant(float(node.text))
            case NodeKind.TEXT:
                return text_constant(node.text)
            case NodeKind.COLUMN:
                return operand_of(self._table.column(node.text))
        if problem := call_problem(node):
            raise InputError(problem)
        operands = [self.value_of(argument) for argument in node.arguments]
        checkpoint()
        name = node.text
        for at in read_as_dates(name, operands):
            if readings := two_readings(operands[at]):
                self._replace(node.arguments[at], [write_date(readings[0])])
        if name == "date" and len(operands) == 1 and not self._is_always_day(operands[0]):
            self._replacements.add(_Edit(node.start, node.start + len(name), "datetime"))
            name = "datetime"
        today = self._run(name, operands, is_strict=False)
        if name not in _AFFECTED:
            return today
        levels = _levels_by_other_case(name, operands)
        respelled = [
            one
            for at, operand in enumerate(operands)
            for one in (map(text_constant, levels[at]) if at in levels else [operand])
        ]
        if levels and name in COMPARISONS:  # A single label that fitted any case still does.
            return today
        before = self._run(name, respelled, is_strict=True)
        if not _are_same(before, today) or (self._meets_new_rows and _may_differ(node, operands)):
            self._strict.add(node.arguments[0])
            for at, labels in levels.items():
                self._replace(node.arguments[at], labels)
        return before

    def _is_always_day(self, operand: Operand) -> bool:
        return is_day(operand) and (operand.is_constant or not self._meets_new_rows)

    def _run(self, name: str, operands: list[Operand], *, is_strict: bool) -> Operand:
        return run_function(name, Call(self._table.rows, {}, is_strict=is_strict), operands)

    def _replace(self, node: Node, labels: list[str]) -> None:
        self._replacements.add(_Edit(node.start, node.stop, ", ".join(map(text_term, labels))))


def _levels_by_other_case(name: str, operands: list[Operand]) -> dict[int, list[str]]:
    """Version 2 let a label match in another letter case only if no level had its own spelling."""
    if name not in _MATCHING:
        return {}
    subject = 1 if name in COMPARISONS and operands[0].is_constant else 0
    levels = operands[subject].levels
    spellings: dict[str, list[str]] = {}
    for level in levels:
        spellings.setdefault(level.casefold(), []).append(level)
    found = {}
    for at, one in enumerate(operands):
        is_option = at != subject and (name, at) != ("merge", 1)
        if is_option and one.type is Type.TEXT and one.is_constant and one.values >= 0:
            label = one.levels[int(one.values)]
            alike = spellings.get(label.casefold(), [])
            if alike and label not in alike:
                found[at] = alike
    return found


def _are_same(one: Operand, other: Operand) -> bool:
    return one.levels == other.levels and np.array_equal(one.values, other.values, equal_nan=True)


def _may_differ(node: Node, operands: list[Operand]) -> bool:
    """Return whether a new row could tell the old rule from today's."""
    varying = [one for one in operands if not one.is_constant]
    if node.text in _COMPARING and any(one.type is Type.DATE for one in operands):
        starts_at_midnight = node.text in (">=", "<") and operands[1].is_constant
        return not starts_at_midnight
    if node.text in _MATCHING and [one.type for one in varying] == [Type.TEXT, Type.TEXT]:
        return True
    return any(
        argument.kind is NodeKind.CALL and argument.text in ARITHMETIC and not one.is_constant
        for argument, one in zip(node.arguments, operands, strict=True)
    )
