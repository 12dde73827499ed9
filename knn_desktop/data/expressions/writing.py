"""This module writes expressions, for the menus and selections that stand in for typing."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from knn_desktop.data.expressions.operands import operand_of
from knn_desktop.data.expressions.tokens import BARE_NAME, KEYWORDS, Token, TokenKind, tokens_of
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.parse.dates import write_date
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.steps import Derive


def column_term(name: str) -> str:
    if re.fullmatch(BARE_NAME, name) and name.lower() not in KEYWORDS:
        return name
    return f"[{name.replace(']', ']]')}]"


def text_term(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def level_term(column: Column, label: str) -> str:
    """A class that was a number or a date before it became the target is still one here."""
    if column.former_kind in MEASURED:
        return _value_term(column, column.rules.measure(column.former_kind)(label))
    return text_term(label)


def _value_term(column: Column, value: float) -> str:
    if column.own_kind is not ColumnKind.DATE:
        return short_number(value)
    text = write_date(value)
    is_midnight = ":" not in text and not operand_of(column).is_days
    return text_term(f"{text} 00:00" if is_midnight else text)


def range_condition(column: Column, low: float, high: float) -> str:
    """Write the condition from `low` to `high`, both included. An infinite end is left open."""
    name = column_term(column.name)
    ends = ((">=", low), ("<=", high))
    given = [(sign, _value_term(column, end)) for sign, end in ends if math.isfinite(end)]
    if len(given) == 2:
        return f"{name} between {given[0][1]} and {given[1][1]}"
    return f"{name} {given[0][0]} {given[0][1]}" if given else f"not blank({name})"


def levels_condition(column: Column, labels: Iterable[str]) -> str:
    """Write the condition for any of these labels, of which an empty one stands for blank."""
    name = column_term(column.name)
    labels = list(labels)
    terms = [level_term(column, label) for label in labels if label]
    others = {level.casefold() for level in {*column.levels} - {*labels}}
    subject = f"strict({name})" if others.intersection(map(str.casefold, labels)) else name
    parts = [f"{subject} in ({', '.join(terms)})"] if len(terms) > 1 else []
    parts = parts or [f"{subject} = {term}" for term in terms]
    return " or ".join([*parts, f"blank({name})"] if "" in labels else parts)


def all_of(conditions: Sequence[str]) -> str:
    if len(conditions) == 1:
        return conditions[0]
    bare = [condition.strip().removeprefix("=") for condition in conditions]
    return " and ".join(f"({one})" if _has_or(one) else one for one in bare)


def _has_or(condition: str) -> bool:
    return any(token.sign == "or" for token in tokens_of(condition))


def renamed(expression: str, old: str, new: str) -> str:
    """Return the expression with the column `old` called `new`."""
    for token, following in reversed([*pairwise(tokens_of(expression))]):
        if _names_column(token, following) and token.text.casefold() == old.casefold():
            expression = expression[: token.start] + column_term(new) + expression[token.stop :]
    return expression


def _names_column(token: Token, following: Token) -> bool:
    is_called = following.sign == "("
    return token.kind is TokenKind.COLUMN or (token.kind is TokenKind.WORD and not is_called)


def common_derivations(column: Column) -> dict[str, Derive]:
    """Return the columns that are often made from this one, by their words in a menu."""
    name = column.name
    term = column_term(column.name)
    kind = column.own_kind
    if kind is ColumnKind.NUMBER:
        return {
            "Group into ranges": Derive(f"{name} range", f"bin({term}, 3)"),
            "Take the logarithm": Derive(f"log {name}", f"log({term})"),
        }
    if kind is ColumnKind.DATE:
        return {
            f"Take the {part}": Derive(part, f"{part}({term})")
            for part in ("year", "month", "weekday")
        }
    merged = levels_condition(column, column.levels[:2])
    merge = Derive(f"{name} merged", f'if({merged}, "other", {term})')
    return {"Merge levels": merge} if len(column.levels) > 2 else {}
