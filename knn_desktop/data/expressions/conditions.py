"""Conditions compare and combine. As in SQL, a comparison with a blank is not true or false."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial, reduce

import numpy as np

from knn_desktop.data.expressions.calls import MAX_ARGUMENTS, Call, Function
from knn_desktop.data.expressions.closeness import are_close, snapped
from knn_desktop.data.expressions.days import compares_days, is_day
from knn_desktop.data.expressions.operands import (
    Misuse,
    Operand,
    Type,
    as_text,
    as_type,
    constant,
    in_one_type,
    in_shared_terms,
    read_as,
)
from knn_desktop.data.expressions.syntax import MAX_LENGTH
from knn_desktop.data.notes import quoted, quoted_list
from knn_desktop.util.arrays import Bools, Floats

_LEVELS_SEARCHED = 2_000


def _truth(holds: Bools, *given: Floats) -> Operand:
    values = np.array(holds, float)
    for one in given:
        blank = np.isnan(one)
        if blank.any():
            values = np.where(blank, np.nan, values)
    return Operand(Type.TRUTH, values)


def _levels_named(call: Call, text: Operand, labels: Sequence[str]) -> list[int]:
    """Return the levels that the labels name, in either letter case unless the call is strict."""
    key = str if call.is_strict else str.casefold
    index: dict[str, list[int]] = {key(label): [] for label in labels}
    for at, level in enumerate(map(key, text.levels)):
        if level in index:
            index[level].append(at)
    found = []
    for label in labels:
        matches = index[key(label)]
        if not (matches or text.is_constant or call.remarks):
            near = get_close_matches(label, text.levels[:_LEVELS_SEARCHED], 1)
            hint = f" Did you mean {quoted(near[0])}?" if near else ""
            call.remarks.append(f"No row has {quoted(label)}.{hint}")
        found += matches
    return found


def _measured(left: Operand, right: Operand) -> tuple[Floats, Floats]:
    """Return both sides in the type of the one that is not text."""
    types = {left.type, right.type}
    type = next((one for one in (Type.DATE, Type.NUMBER) if one in types), Type.TRUTH)
    return as_type(type, left), as_type(type, right)


def _compared(call: Call, left: Operand, right: Operand) -> tuple[Floats, Floats]:
    """Return both sides as numbers that are equal wherever the sides count as equal."""
    first, second = _measured(left, right)
    if call.is_strict:
        return first, second
    if compares_days(left, right):
        return np.floor(first), np.floor(second)
    return np.where(are_close(first, second), second, first), second


def _is_listed(call: Call, value: Operand, options: Sequence[Operand]) -> Bools:
    """Return where a number, a date or a condition equals one of the options."""
    wanted = [_measured(value, option)[1] for option in options]
    if call.is_strict:
        return np.isin(value.values, wanted)
    is_listed = np.isin(snapped(value.values, wanted), wanted)
    if value.type is Type.DATE:
        days = [day for day, option in zip(wanted, options, strict=True) if is_day(option)]
        return is_listed | np.isin(np.floor(value.values), days)
    return is_listed


def _refuse_blank(*operands: Operand) -> None:
    for operand in operands:
        if operand.type is Type.BLANK:
            raise Misuse("Nothing equals a blank. Write blank(column) to find blanks.", operand)


def _among(call: Call, value: Operand, *options: Operand) -> Operand:
    _refuse_blank(value, *options)
    if varying := [option for option in options if not option.is_constant]:
        raise Misuse("The list takes numbers and texts in quotes, not columns.", varying[0])
    value, *choices = in_shared_terms([value, *options])
    options = tuple(choices)
    if value.type is not Type.TEXT:
        return _truth(_is_listed(call, value, options), value.values)
    labels = [o.levels[int(o.values)] for o in options if o.type is Type.TEXT and o.values >= 0]
    matches = np.zeros(len(value.levels), bool)
    matches[_levels_named(call, value, labels)] = True
    levels = replace(value, values=np.arange(len(matches), dtype=float))
    for type in {option.type for option in options} - {Type.TEXT}:
        read = Operand(type, read_as(type, levels))
        matches |= _is_listed(call, read, [one for one in options if one.type is type])
    return Operand(Type.TRUTH, value.by_level(matches))


def _equal(call: Call, left: Operand, right: Operand) -> Operand:
    if left.is_constant:
        left, right = right, left
    if right.is_constant:
        return _among(call, left, right)
    if left.type is right.type is Type.TEXT:
        sides = [one if call.is_strict else _folded(one) for one in (left, right)]
        first, second = (one.values for one in in_one_type(sides))
    else:
        first, second = _compared(call, left, right)
    return _truth(first == second, first, second)


def _folded(text: Operand) -> Operand:
    return text.relabelled([level.casefold() for level in text.levels])


def _exact(call: Call, left: Operand, right: Operand) -> Operand:
    return _equal(replace(call, is_strict=True), left, right)


def _ordered(
    compare: Callable[[Floats, Floats], Bools], call: Call, left: Operand, right: Operand
) -> Operand:
    _refuse_blank(left, right)
    left, right = in_shared_terms([left, right], by_order=True)
    are_texts = left.type is right.type is Type.TEXT
    first, second = _ranks(left, right) if are_texts else _compared(call, left, right)
    return _truth(compare(first, second), first, second)


def _ranks(left: Operand, right: Operand) -> tuple[Floats, Floats]:
    """Return each side's places in an ordinal's order, or else in the alphabet."""
    scale = next((one for one in (left, right) if one.is_ordered), None)
    order = scale.levels if scale else sorted({*map(str.casefold, left.levels + right.levels)})
    index = {level.casefold(): at for at, level in enumerate(order)}
    for one in left, right:
        if one.is_constant and one.levels and one.levels[0].casefold() not in index:
            raise Misuse(f"The levels are {quoted_list(order, 8)}.", one)
    first, second = (
        one.by_level([index.get(level.casefold(), np.nan) for level in one.levels])
        for one in (left, right)
    )
    return first, second


def _not(call: Call, operand: Operand) -> Operand:
    return Operand(Type.TRUTH, np.asarray(1 - as_type(Type.TRUTH, operand)))


def _join(decisive: float, call: Call, *operands: Operand) -> Operand:
    """One false part decides `and`, and one true part decides `or`, whatever else is blank."""
    parts = [as_type(Type.TRUTH, operand) for operand in operands]
    joined = np.asarray(reduce(np.maximum if decisive else np.minimum, parts))
    if np.isnan(joined).any():
        decided = reduce(np.logical_or, (part == decisive for part in parts))
        joined = np.where(decided, decisive, joined)
    return Operand(Type.TRUTH, joined)


def _if(call: Call, *operands: Operand) -> Operand:
    if len(operands) % 2 == 0:
        operands = (*operands, constant(np.nan, Type.BLANK))
    *branches, last = in_one_type([*operands[1::2], operands[-1]])
    values = last.values
    for condition, branch in zip(operands[-3::-2], reversed(branches), strict=True):
        holds = as_type(Type.TRUTH, condition)
        values = np.where(holds == 1, branch.values, np.where(holds == 0, values, np.nan))
    return Operand(last.type, values, last.levels, last.is_ordered)


def _if_blank(call: Call, *operands: Operand) -> Operand:
    first, *others = in_one_type(operands)
    values = first.values
    for other in others:
        values = np.where(np.isnan(values), other.values, values)
    return Operand(first.type, values, first.levels, first.is_ordered)


def _merge(call: Call, value: Operand, name: Operand, *merged: Operand) -> Operand:
    return _if(call, _among(call, value, *merged), as_text(name), as_text(value))


def _blank(call: Call, operand: Operand | None = None) -> Operand:
    return _truth(np.isnan(operand.values)) if operand else constant(np.nan, Type.BLANK)


CONDITIONS = {
    "=": Function(_equal, 2, 2),
    "<>": Function(lambda call, a, b: _not(call, _equal(call, a, b)), 2, 2),
    "<": Function(partial(_ordered, np.less), 2, 2),
    "<=": Function(partial(_ordered, np.less_equal), 2, 2),
    ">": Function(partial(_ordered, np.greater), 2, 2),
    ">=": Function(partial(_ordered, np.greater_equal), 2, 2),
    "in": Function(_among, 2, MAX_LENGTH),
    "exact": Function(_exact, 2, 2),
    "strict": Function(
        lambda call, x: x, 1, 1, "strict(x)", "x, compared to the letter, the time and the digit."
    ),
    "not": Function(_not, 1, 1),
    "and": Function(partial(_join, 0.0), 1, MAX_ARGUMENTS),
    "or": Function(partial(_join, 1.0), 1, MAX_ARGUMENTS),
    "true": Function(lambda call: constant(1, Type.TRUTH), 0, 0),
    "false": Function(lambda call: constant(0, Type.TRUTH), 0, 0),
    "null": Function(_blank, 0, 0),
    "blank": Function(_blank, 0, 1, "blank(x)", "Whether x is blank."),
    "isblank": Function(_blank, 1, 1),
    "if": Function(
        _if, 2, MAX_ARGUMENTS, "if(condition, a, b)", "a where the condition holds, otherwise b."
    ),
    "ifblank": Function(_if_blank, 2, MAX_ARGUMENTS, "ifblank(x, a)", "x, or a where x is blank."),
    "coalesce": Function(_if_blank, 2, MAX_ARGUMENTS),
    "merge": Function(
        _merge, 3, MAX_LENGTH, 'merge(x, "new", "a", "b")', "x with the levels a and b called new."
    ),
}
