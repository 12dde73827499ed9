"""This module finds values that were probably meant as something else, most often as a column.

SQL puts a column's name in double quotes, where a spreadsheet puts a text.
"""

from collections.abc import Iterator

from knn_desktop.data.expressions.functions.arithmetic import ARITHMETIC
from knn_desktop.data.expressions.syntax import COMPARISONS, Node, NodeKind, parse
from knn_desktop.data.expressions.tokens import Doubt
from knn_desktop.data.expressions.writing import column_term
from knn_desktop.data.notes import quoted
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table

_TESTS = (*COMPARISONS, "in", "exact", "blank", "isblank", "contains", "startswith", "endswith")
_FALLBACKS = ("ifblank", "coalesce")
_WRAPPERS = {NodeKind.TEXT: "text", NodeKind.NUMBER: "number"}  # These say that a value is meant.


def doubtful_literals(expression: str, table: Table) -> list[Doubt]:
    """Return the doubts, beginning with those about a value that has a column's name."""
    root = parse(expression)
    literals = [*_literals(root, None, is_in_fixed_test=False)]
    quotes = {expression[node.start] for node, _, _ in literals if node.kind is NodeKind.TEXT}
    is_fixed = not _varies(root)
    named = []
    others = []
    for node, call, is_in_fixed_test in literals:
        written = expression[node.start : node.stop]
        plainly = f"{_WRAPPERS[node.kind]}({written})"
        column = _column_called(node.text, table)
        is_suspect = is_fixed or is_in_fixed_test
        if column and call and node.kind is NodeKind.TEXT and not is_suspect:
            is_sql_name = written[0] != "'"
            is_suspect = _wants_column(call, node) or (
                is_sql_name and _may_want_column(call, node, table, "'" in quotes)
            )
        if column and is_suspect:
            reason = (
                f"This is a fixed value. For the column, write {column_term(column.name)}, "
                f"and for the value, {plainly}."
            )
            named.append(Doubt(reason, node.start, node.stop, plainly))
        elif is_in_fixed_test and node.kind is NodeKind.TEXT:
            reason = (
                f"This tests the text {quoted(node.text)} and no column, so every row would get "
                "the same answer. Write a column's name bare or in [brackets]."
            )
            others.append(Doubt(reason, node.start, node.stop, plainly))
        elif call and call.text in ("and", "or"):
            reason = "This is a value, where a condition is needed. For several, write x in (1, 2)."
            others.append(Doubt(reason, node.start, node.stop, plainly))
    return [*named, *others]


def _literals(
    node: Node, call: Node | None, *, is_in_fixed_test: bool
) -> Iterator[tuple[Node, Node | None, bool]]:
    """Yield each bare value, the call that takes it, and whether it is in a test of no column."""
    if node.kind in _WRAPPERS and not (call and call.text == _WRAPPERS[node.kind]):
        yield node, call, is_in_fixed_test
    is_in_fixed_test = is_in_fixed_test or (node.text in _TESTS and not _varies(node))
    for argument in node.arguments:
        yield from _literals(argument, node, is_in_fixed_test=is_in_fixed_test)


def _varies(node: Node) -> bool:
    is_row = node.kind is NodeKind.CALL and node.text == "row"
    return is_row or node.kind is NodeKind.COLUMN or any(map(_varies, node.arguments))


def _column_called(name: str, table: Table) -> Column | None:
    column = table.find(name)
    return column if column and column.name.casefold() == name.casefold() else None


def _wants_column(call: Node, text: Node) -> bool:
    """Return whether a text makes no sense in this place."""
    is_subject = call.text in (*_FALLBACKS, "contains") and text is call.arguments[0]
    return is_subject or call.text in ARITHMETIC or not _varies(call)


def _may_want_column(call: Node, text: Node, table: Table, has_single_quotes: bool) -> bool:
    """Return whether a text in double quotes is likelier to be a name, as in SQL."""
    if call.text not in COMPARISONS:
        return has_single_quotes and call.text in ("concat", "if", *_FALLBACKS)
    other = next(one for one in call.arguments if one is not text)
    column = table.find(other.text) if other.kind is NodeKind.COLUMN else None
    if column is None:
        return has_single_quotes
    return text.text.casefold() not in map(str.casefold, column.levels)
