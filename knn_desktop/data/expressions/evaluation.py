"""An expression is worked out for every row at once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from knn_desktop.data.expressions.calls import Call
from knn_desktop.data.expressions.conditions import CONDITIONS
from knn_desktop.data.expressions.days import give_days, two_readings
from knn_desktop.data.expressions.functions.arithmetic import ARITHMETIC
from knn_desktop.data.expressions.functions.bins import BINS
from knn_desktop.data.expressions.functions.date_parts import DATE_PARTS
from knn_desktop.data.expressions.functions.texts import TEXTS
from knn_desktop.data.expressions.literals import doubtful_literals
from knn_desktop.data.expressions.operands import (
    Misuse,
    Operand,
    Type,
    as_type,
    constant,
    operand_of,
    text_constant,
)
from knn_desktop.data.expressions.syntax import ExpressionError, Node, NodeKind, parse
from knn_desktop.data.expressions.writing import column_term, text_term
from knn_desktop.data.names import name_key
from knn_desktop.data.notes import quoted
from knn_desktop.data.parse.dates import write_date
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.progress import checkpoint
from knn_desktop.util.text import counted

FUNCTIONS = {**CONDITIONS, **BINS, **ARITHMETIC, **DATE_PARTS, **TEXTS}
_LEVELS_SEARCHED = 200


@dataclass(frozen=True, eq=False)
class Outcome:
    operand: Operand  # with a value for each row
    edges: Mapping[int, tuple[float, ...]]
    note: str  # what became blank and why, and other remarks


def sources_of(expression: str, table: Table) -> list[Column]:
    """Return the columns that the expression names. An unknown one raises ExpressionError."""
    found = []
    for node in _column_nodes(parse(expression)):
        if (column := table.find(node.text)) is None:
            raise ExpressionError(_no_column(node.text, table), expression, node.start, node.stop)
        found.append(column)
    return list(dict.fromkeys(found))


def _column_nodes(node: Node) -> Iterator[Node]:
    if node.kind is NodeKind.COLUMN:
        yield node
    for argument in node.arguments:
        yield from _column_nodes(argument)


def _no_column(name: str, table: Table) -> str:
    key = name_key(name)
    start = f"There is no column {quoted(name)}."
    for column in table.columns:
        for level in column.levels[:_LEVELS_SEARCHED]:
            if level.casefold() == name.casefold():
                return f"{start} Put a text in quotes: {text_term(level)}."
    names = {name_key(column.name): column.name for column in table.columns}
    near = get_close_matches(key, names, 1) or [other for other in names if key in other]
    return f"{start} Did you mean {column_term(names[near[0]])}?" if near else start


def calculate(expression: str, table: Table, *, as_condition: bool = False) -> Outcome:
    """Return the expression's value in each row of the table, or raise ExpressionError."""
    operands = {column.name: operand_of(column) for column in sources_of(expression, table)}
    if doubts := doubtful_literals(expression, table):
        raise ExpressionError(doubts[0].reason, expression, doubts[0].start, doubts[0].stop)

    def lookup(name: str) -> Operand:
        return operands[table.column(name).name]

    try:
        return evaluate_on(expression, lookup, Call(table.rows, {}), as_condition=as_condition)
    except ExpressionError as error:
        place = expression[error.start : error.stop]
        if place[:1] in ("'", '"') and (meant := table.find(place[1:-1])):
            reason = f"{error.reason} For the column, write {column_term(meant.name)}."
            raise ExpressionError(reason, expression, error.start, error.stop) from None
        raise


def evaluate_on(
    expression: str, lookup: Callable[[str], Operand], call: Call, *, as_condition: bool = False
) -> Outcome:
    """Evaluate the expression on any values. `call` may bring the training table's bin edges."""

    def fault(reason: str, node: Node) -> ExpressionError:
        return ExpressionError(reason, expression, node.start, node.stop)

    def value_of(node: Node) -> Operand:
        match node.kind:
            case NodeKind.NUMBER:
                return constant(float(node.text))
            case NodeKind.TEXT:
                return text_constant(node.text)
            case NodeKind.COLUMN:
                return lookup(node.text)
        if problem := call_problem(node):
            raise fault(problem, node)
        operands = [value_of(argument) for argument in node.arguments]
        checkpoint()
        call.place = node.start
        call.is_strict = any(
            one.kind is NodeKind.CALL and one.text == "strict" for one in node.arguments
        )
        try:
            _refuse_unclear_dates(node.text, operands)
            return run_function(node.text, call, operands)
        except Misuse as misuse:
            places = dict(zip(operands, node.arguments, strict=True))
            raise fault(str(misuse), places.get(misuse.operand or constant(0), node)) from None

    root = parse(expression)
    with np.errstate(all="ignore"):
        operand = value_of(root)
    if as_condition:
        try:
            operand = Operand(Type.TRUTH, as_type(Type.TRUTH, operand))
        except Misuse as misuse:
            raise fault(str(misuse), root) from None
    if operand.is_constant:
        operand = replace(operand, values=np.full(call.rows, operand.values))
    return Outcome(operand, call.edges, " ".join([call.blank_note, *call.remarks]).strip())


def read_as_dates(name: str, operands: Sequence[Operand]) -> list[int]:
    """Return the positions at which this call reads a text as a date."""
    has_dates = name in DATE_PARTS or any(one.type is Type.DATE for one in operands)
    if name in TEXTS or not has_dates:
        return []
    return [at for at in range(len(operands)) if (name, at) != ("merge", 1)]


def _refuse_unclear_dates(name: str, operands: Sequence[Operand]) -> None:
    for at in read_as_dates(name, operands):
        if readings := two_readings(operands[at]):
            choices = " or ".join(text_term(write_date(days)) for days in readings)
            raise Misuse(f"This date reads two ways. Write {choices}.", operands[at])


def run_function(name: str, call: Call, operands: Sequence[Operand]) -> Operand:
    result = FUNCTIONS[name].run(call, *operands)
    if result.type is Type.DATE and give_days(operands):
        return replace(result, is_days=True)
    return result


def call_problem(node: Node) -> str:
    """Return why the call cannot be made with any values, or an empty text if it can."""
    if (function := FUNCTIONS.get(node.text)) is None:
        near = get_close_matches(node.text, [n for n, f in FUNCTIONS.items() if f.usage], 1)
        hint = f"Did you mean {near[0]}?" if near else "Put a column's whole name in [brackets]."
        return f"There is no function {quoted(node.text)}. {hint}"
    count = len(node.arguments)
    if function.fewest <= count <= function.most:
        return ""
    bound = f"at least {function.fewest}" if count < function.fewest else f"at most {function.most}"
    usage = f" Write {function.usage}." if function.usage else ""
    return f"{quoted(node.text)} has {counted(count, 'value')} here, but takes {bound}.{usage}"
