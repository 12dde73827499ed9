"""This module adds, changes and removes one step, and says what the steps do."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from knn_desktop.data.expressions.evaluation import FUNCTIONS, calculate, sources_of
from knn_desktop.data.expressions.shaping import steps_of, with_steps
from knn_desktop.data.expressions.syntax import MAX_LENGTH
from knn_desktop.data.expressions.tokens import KEYWORDS
from knn_desktop.data.expressions.writing import all_of, column_term, renamed, text_term
from knn_desktop.data.notes import quoted
from knn_desktop.data.table.find import find_rows
from knn_desktop.data.table.steps import AppliedStep, Derive, DropCopies, Filter, PickRows, Step
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted


def condition_of(table: Table) -> str:
    """Return all of the table's typed filters as one expression."""
    return all_of([step.expression for step in steps_of(table) if isinstance(step, Filter)])


def with_condition(table: Table, condition: str) -> Table:
    if condition.strip() == condition_of(table).strip():
        return table
    steps: list[Step] = [step for step in steps_of(table) if not isinstance(step, Filter)]
    return with_steps(table, [Filter(condition), *steps] if condition.strip() else steps)


def with_step(table: Table, step: Step) -> Table:
    return with_steps(table, [*steps_of(table), step])


def without_step(table: Table, step: Step) -> Table:
    for applied in table.steps:
        if isinstance(step, Derive) and any(one.name == step.name for one in applied.sources):
            user = quoted(applied.step.name) if isinstance(applied.step, Derive) else "The filter"
            raise InputError(f"{user} uses {quoted(step.name)}. Change or remove that step first.")
    return with_steps(table, [one for one in steps_of(table) if one != step])


def with_derived(table: Table, step: Derive, replacing: Derive | None = None) -> Table:
    """Add a column, or change one. The steps that use a renamed column follow it."""
    steps = steps_of(table)
    if replacing is None or replacing not in steps:
        if step in steps:
            raise InputError(f"There is a column {quoted(step.name)} already. Choose another name.")
        return with_step(table, step)
    old, new = replacing.name, step.name

    def follow(one: Step) -> Step:
        if one == replacing:
            return step
        if isinstance(one, Derive | Filter) and old != new:
            return replace(one, expression=renamed(one.expression, old, new))
        return one

    columns = (replace(c, name=new) if c.expression and c.name == old else c for c in table.columns)
    return with_steps(replace(table, columns=tuple(columns)), [*map(follow, steps)])


def parse_derivation(text: str) -> Derive:
    """Parse NAME=EXPRESSION. A name that holds an equals sign goes in brackets."""
    match = re.fullmatch(r"\s*(\[(?:[^\]]|\]\])*\]\s*|[^=]+)=(.*)", text, re.DOTALL)
    if not match:
        raise InputError(f"--derive takes NAME=EXPRESSION, not {quoted(text)}.")
    name = match[1].strip()
    if name.startswith("[") and name.endswith("]"):
        name = name[1:-1].replace("]]", "]")
    return Derive(name, match[2].strip())


def steps_from(derived: Iterable[Derive], conditions: Iterable[str], copies: bool) -> list[Step]:
    return [*derived, *map(Filter, conditions), *([DropCopies()] if copies else [])]


def describe_step(step: Step) -> str:
    match step:
        case Derive(name, expression):
            return f"{name} = {expression.strip()}"
        case Filter(expression):
            return f"Keep the rows where {expression.strip()}"
        case PickRows(keep=keep):
            return f"{'Keep' if keep else 'Leave out'} {counted(len(step.rows), 'selected row')}"
        case DropCopies():
            return "Drop copies"


def describe_outcome(applied: AppliedStep) -> str:
    if applied.problem:
        return f"Not applied. {applied.problem}"
    if isinstance(applied.step, Filter) and applied.passes is not None:
        passing = f"True for {counted(int(np.count_nonzero(applied.passes)), 'row')}."
        return f"{passing} {applied.note}".strip()
    return applied.note


def picked_condition(step: PickRows) -> str:
    """Return an expression for the same rows, or raise InputError if it would be too long."""
    listed = ", ".join(map(str, (step.rows[:MAX_LENGTH] + 1).tolist()))
    condition = f"row() {'in' if step.keep else 'not in'} ({listed})"
    if len(condition) > MAX_LENGTH // 2:  # a Windows command line holds 8,191 characters
        raise InputError("Save the project first: the selected rows are too many for a command.")
    return condition


def rows_matching(table: Table, text: str) -> Ints:
    """Return the rows that meet the text as a condition, or else the rows that contain it."""
    with suppress(InputError):
        if sources_of(text, table):
            return np.flatnonzero(calculate(text, table, as_condition=True).operand.values == 1)
    return find_rows(table, text)


def completions(table: Table, start: str) -> list[str]:
    """Return the columns and functions, or after a quote the labels, that begin with `start`."""
    if start.startswith('"'):
        categories = (column for column in table.columns if len(column.levels) <= 100)
        terms = {level: text_term(level) for column in categories for level in column.levels}
    else:
        terms = {column.name: column_term(column.name) for column in table.columns}
        if not start.startswith("["):
            terms |= {f"{name}(": f"{name}(" for name, one in FUNCTIONS.items() if one.usage}
    begun = start.lstrip('["').casefold()
    matching = (term for name, term in terms.items() if name.casefold().startswith(begun))
    found = [term for term in matching if term != start]
    return found[:12] if start and start.lower() not in KEYWORDS else []
